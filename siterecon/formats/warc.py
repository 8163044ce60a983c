"""WARC 1.1 records, each a gzip member of its own.

warcio reads them back. Its writer hashes and buffers each record several times over, which would double a crawl's cost.
"""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from uuid import uuid4

from isal import isal_zlib
from msgspec import Struct

from siterecon.formats.urls import authority_of, target_of
from siterecon.model.exchange import Exchange, Headers, StreamedExchange
from siterecon.version import __version__

_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
_RESPONSE_TYPE = "Content-Type: application/http;msgtype=response\r\n"
_PIECE_BYTES = 1 << 20  # a larger body is compressed in pieces, which spares two copies of it
_END = b"\r\n\r\n"


class Original(Struct, frozen=True):
    """The response record that a revisit refers to."""

    record_id: str
    url: str
    date: str
    payload_digest: str


def info_record(filename: str, user_agent: str, moment: float) -> bytes:
    fields = f"software: siterecon/{__version__}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n"
    block = f"{fields}http-header-user-agent: {user_agent}\r\n".encode()
    head = f"WARC-Date: {_date(moment)}\r\nWARC-Filename: {filename}\r\nContent-Type: application/warc-fields\r\n"
    return _record("warcinfo", _new_id(), head, block)


def exchange_records(exchange: Exchange) -> Iterator[bytes]:
    """The response, where one came, and then the request. A large body comes in pieces."""
    if exchange.is_rendered:
        yield conversion_record(exchange)
        return
    if exchange.status is None:
        yield _request_record(exchange)
        return
    response_id = _new_id()
    fields = f"{_shared_fields(exchange)}WARC-Payload-Digest: {payload_digest(exchange)}\r\n{_RESPONSE_TYPE}"
    if exchange.truncated:
        fields += "WARC-Truncated: length\r\n"
    block = _response_head(exchange)
    request = _request_record(exchange, response_id)
    if isinstance(exchange, StreamedExchange) or exchange.wire_bytes > _PIECE_BYTES:
        member = isal_zlib.compressobj(1, wbits=31)
        head = _warc_head("response", response_id, fields, len(block) + exchange.wire_bytes)
        yield member.compress(head + block)
        for piece in _payload(exchange):
            for start in range(0, len(piece), _PIECE_BYTES):
                yield member.compress(piece[start : start + _PIECE_BYTES])
        yield member.compress(_END) + member.flush() + request
    else:
        yield _record("response", response_id, fields, block, *_payload(exchange)) + request


def conversion_record(page: Exchange) -> bytes:
    """A page as the browser built it. The replies that it was built from have records of their own."""
    fields = f"{_shared_fields(page)}Content-Type: {page.header('content-type')}\r\n"
    return _record("conversion", _new_id(), fields, page.body)


def revisit_records(exchange: Exchange, original: Original) -> bytes:
    """For a 304, or a reply with the original's payload: its head alone, and the request."""
    revisit_id = _new_id()
    profile = "server-not-modified" if exchange.status == 304 else "identical-payload-digest"
    fields = (
        f"{_shared_fields(exchange)}WARC-Profile: {_PROFILES}{profile}\r\n"
        f"WARC-Refers-To: {original.record_id}\r\n"
        f"WARC-Refers-To-Target-URI: {original.url}\r\n"
        f"WARC-Refers-To-Date: {original.date}\r\n"
        f"WARC-Payload-Digest: {original.payload_digest}\r\n{_RESPONSE_TYPE}"
    )
    revisit = _record("revisit", revisit_id, fields, _response_head(exchange))
    return revisit + _request_record(exchange, revisit_id)


def payload_digest(exchange: Exchange) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for piece in _payload(exchange):
        digest.update(piece)
    return "sha1:" + base64.b32encode(digest.digest()).decode()


def _payload(exchange: Exchange) -> Iterable[bytes]:
    """As it was sent."""
    if isinstance(exchange, StreamedExchange) and exchange.encoded:
        return exchange.encoded.pieces()
    return exchange.pieces() if exchange.encoded_body is None else (exchange.encoded_body,)


def _shared_fields(exchange: Exchange) -> str:
    return f"WARC-Date: {_date(exchange.started_at)}\r\nWARC-Target-URI: {exchange.url}\r\n"


def _request_record(exchange: Exchange, response_id: str | None = None) -> bytes:
    host = ("Host", authority_of(exchange.url))
    block = _http_head(f"{exchange.method} {target_of(exchange.url)} HTTP/1.1", [host, *exchange.request_headers])
    fields = f"{_shared_fields(exchange)}Content-Type: application/http;msgtype=request\r\n"
    if response_id:
        fields += f"WARC-Concurrent-To: {response_id}\r\n"
    return _record("request", _new_id(), fields, block)


def _response_head(exchange: Exchange) -> bytes:
    """A field that no longer describes the stored payload is renamed, as Common Crawl does."""
    encoded = exchange.encoded if isinstance(exchange, StreamedExchange) else exchange.encoded_body

    stale = ["transfer-encoding"]
    if encoded is None:
        stale.append("content-encoding")
    length = str(exchange.wire_bytes)
    headers = []
    for name, value in exchange.headers:
        key = name.lower()
        if key in stale or (key == "content-length" and value != length):
            name = f"X-Crawler-{name}"
        headers.append((name, value))
    return _http_head(f"HTTP/1.1 {exchange.status} {exchange.reason}", headers)


def _http_head(first_line: str, headers: Headers) -> bytes:
    lines = [first_line, *[f"{name}: {value}" for name, value in headers], "\r\n"]
    return "\r\n".join(lines).encode("latin-1", "replace")


def _record(kind: str, record_id: str, fields: str, block: bytes, payload: bytes = b"") -> bytes:
    head = _warc_head(kind, record_id, fields, len(block) + len(payload))
    return isal_zlib.compress(b"".join([head, block, payload, _END]), 1, wbits=31)


def _warc_head(kind: str, record_id: str, fields: str, length: int) -> bytes:
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {record_id}\r\n{fields}Content-Length: {length}\r\n\r\n"
    return head.encode()


def _new_id() -> str:
    return f"<{uuid4().urn}>"


@lru_cache(maxsize=1)  # a response and its request have the same
def _date(moment: float) -> str:
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="microseconds")
    return text.replace("+00:00", "Z")
