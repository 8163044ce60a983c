"""WARC 1.0 and 1.1 from any crawler: each request with its response, whichever was written first."""

import logging
import re
from collections.abc import Iterator
from typing import IO, Any

from msgspec import Struct
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from siterecon.formats.pacing import parse_time
from siterecon.formats.traffic.entries import Capture, Unreadable, WantsBody, resolution_of
from siterecon.formats.traffic.opening import DamagedFile
from siterecon.formats.urls import canonical
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

_MAX_UNPAIRED = 256
_MAX_LINE_BYTES = 256 << 10
_LENGTH = re.compile("[0-9]{1,18}")
_STATUS = re.compile("[0-9]{3}")
_ID_FIELDS = ("warc-record-id", "warc-concurrent-to")
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)  # such as Heritrix's dns: records

logging.getLogger("warcio").addHandler(logging.NullHandler())  # it would print a file's text as it stands


class _Half(Struct):
    is_request: bool
    ids: set[str]  # its own, and those of the records that it says it goes with
    capture: Capture


def read_warc(file: IO[bytes], wants_body: WantsBody, max_body_bytes: int) -> Iterator[Capture | Unreadable]:
    """Neighbours that name each other are a pair. The rest, from writers that interleave or name nothing, go by URL."""
    unpaired: dict[str, _Half] = {}
    for half in _linked(_halves(file, wants_body, max_body_bytes)):
        if not isinstance(half, _Half):
            yield half
            continue
        other = unpaired.pop(half.capture.exchange.url, None)
        if other and other.is_request != half.is_request:
            yield _joined(other, half)
            continue
        if other:
            yield other.capture
        unpaired[half.capture.exchange.url] = half
        if len(unpaired) > _MAX_UNPAIRED:
            yield unpaired.pop(next(iter(unpaired))).capture
    yield from (half.capture for half in unpaired.values())


def _linked(halves: Iterator[_Half | Unreadable]) -> Iterator[_Half | Capture | Unreadable]:
    last = None
    for half in halves:
        if isinstance(half, Unreadable):
            yield half
        elif last and last.is_request != half.is_request and last.ids & half.ids:
            yield _joined(last, half)
            last = None
        else:
            if last:
                yield last
            last = half
    if last:
        yield last


def _halves(file: IO[bytes], wants_body: WantsBody, max_body_bytes: int) -> Iterator[_Half | Unreadable]:
    number = 0
    try:
        for number, record in enumerate(_records(file), 1):
            uri = record.rec_headers.get_header("WARC-Target-URI") or ""
            if record.rec_type in ("request", "response", "revisit") and not _OTHER_SCHEME.match(uri):
                yield _half(number, record, uri, wants_body, max_body_bytes)
    except DamagedFile as error:
        yield Unreadable(number + 1, msg("{error}, so nothing from there on was read", error=error))


def _records(file: IO[bytes]) -> Iterator[Any]:
    records = WARCIterator(file, no_record_parse=True)  # it takes a file that ends inside a head for complete
    readline = records.reader.readline  # its time is quadratic in a line's length
    records.reader.readline = lambda size=_MAX_LINE_BYTES: readline(min(size, _MAX_LINE_BYTES))
    try:
        for record in records:
            if not _LENGTH.fullmatch(record.rec_headers.get_header("Content-Length", "")):
                raise DamagedFile(msg("a record has no length"))
            uri = record.rec_headers.get_header("WARC-Target-URI") or ""
            record.http_headers = records.loader.load_http_headers(
                record.rec_type, uri, record.raw_stream, record.length
            )
            yield record
            records.read_to_end()
            if record.raw_stream.limit or records.err_count:
                raise DamagedFile(msg("a record is not as long as it says"))
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError):
        raise DamagedFile(msg("it is not a whole WARC record")) from None


def _half(number: int, record: Any, uri: str, wants_body: WantsBody, max_body_bytes: int) -> _Half | Unreadable:
    time = record.rec_headers.get_header("WARC-Date") or ""
    url = canonical(uri)
    if url is None:
        return Unreadable(number, msg("its WARC-Target-URI is not valid"))
    at = parse_time(time)
    if at is None:
        return Unreadable(number, msg("its WARC-Date is not valid"))
    exchange = Exchange(url=url, started_at=at, truncated=True)
    capture = Capture(
        number=number, exchange=exchange, user_agent=None, resolution_seconds=resolution_of(time), end_is_known=False
    )
    head = record.http_headers
    if head and record.rec_type == "request":
        sent = {name.lower(): value for name, value in reversed(head.headers)}
        exchange.method = head.protocol  # warcio's name for the first word of the line
        capture.user_agent = sent.get("user-agent", "")
        capture.destination = sent.get("sec-fetch-dest")
        capture.referer = sent.get("referer")
    elif head and _STATUS.fullmatch(head.get_statuscode()):
        exchange.status = int(head.get_statuscode())
        exchange.headers = head.headers
        if record.rec_type == "response" and wants_body(url):
            exchange.body = record.content_stream().read(max_body_bytes + 1)
            cut = record.rec_headers.get_header("WARC-Truncated") or len(exchange.body) > max_body_bytes
            exchange.truncated = bool(cut)
    ids = {value for name, value in record.rec_headers.headers if name.lower() in _ID_FIELDS}
    return _Half(record.rec_type == "request", ids, capture)


def _joined(first: _Half, second: _Half) -> Capture:
    request, response = first.capture, second.capture
    if second.is_request:
        request, response = response, request
    exchange = response.exchange
    exchange.elapsed_seconds = max(0.0, exchange.started_at - request.exchange.started_at)
    exchange.method = request.exchange.method
    exchange.started_at = request.exchange.started_at
    request.number = min(request.number, response.number)
    request.exchange = exchange
    request.end_is_known = (request.user_agent or "").startswith("Wget/1.")  # it makes one request at a time
    return request
