"""HAR 1.2, as browsers, Playwright and proxies save it."""

import base64
from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec import Raw, Struct, field

from siterecon.formats.pacing import parse_time
from siterecon.formats.traffic.entries import FINEST_SECONDS, Capture, Unreadable, WantsBody
from siterecon.formats.urls import canonical
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

MAX_HAR_BYTES = 512 << 20

_OTHER_SCHEMES = ("data:", "blob:", "about:", "file:", "ws", "chrome", "moz-")
_NEVER_SENT = ("BLOCKED", "ERR_INTERNET_DISCONNECTED", "ERR_NAME_NOT_RESOLVED")
_REPLY_WAS_BLOCKED = ("ERR_BLOCKED_BY_RESPONSE", "ERR_BLOCKED_BY_ORB")  # the server did get these requests


class _Header(Struct):
    name: str
    value: str


class _Request(Struct):
    url: str
    method: str = "GET"
    headers: list[_Header] = []


class _Content(Struct):
    size: float | None = None
    text: str | None = None
    encoding: str | None = None


class _Response(Struct):
    status: int = 0
    headers: list[_Header] = []
    content: _Content = field(default_factory=_Content)
    chrome_error: str | None = field(default=None, name="_error")
    playwright_error: str | None = field(default=None, name="_failureText")


class _Timings(Struct):
    blocked: float | None = None


class _Entry(Struct):
    started: str = field(name="startedDateTime")
    request: _Request
    response: _Response | None = None
    time: float | None = None
    timings: _Timings = field(default_factory=_Timings)
    from_cache: str | bool | None = field(default=None, name="_fromCache")
    resource_type: str | None = field(default=None, name="_resourceType")  # Chrome's and Playwright's


class _Start(Struct):
    started: object = field(default=None, name="startedDateTime")


class _Log(Struct):
    entries: list[Raw]


class _Har(Struct):
    log: _Log


def read_har(file: IO[bytes], encoding: str, wants_body: WantsBody) -> Iterator[Capture | Unreadable]:
    """Leaves out what never reached a server: replies from the cache, blocked requests and `data:` URLs."""
    data = file.read(MAX_HAR_BYTES + 1)
    if len(data) > MAX_HAR_BYTES:
        raise InputError(
            msg("it is larger than {max_har_bytes} MB. Save the HAR without bodies", max_har_bytes=MAX_HAR_BYTES >> 20)
        )
    try:
        entries = msgspec.json.decode(data.decode(encoding, "replace"), type=_Har).log.entries
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(msg("it is JSON but not a whole HAR ({error}). Save it again", error=error)) from None
    # Some tools write `.000` after whole seconds.
    resolution = FINEST_SECONDS if any(map(_has_fraction, entries)) else 1.0
    for number, raw in enumerate(entries, 1):
        try:
            entry = msgspec.json.decode(raw, type=_Entry, strict=False)
            if _was_sent(entry):
                yield _capture(number, entry, resolution, wants_body)
        except (msgspec.DecodeError, ValueError) as error:
            yield Unreadable(number, str(error))


def _has_fraction(raw: Raw) -> bool:
    try:
        start = msgspec.json.decode(raw, type=_Start)
    except msgspec.DecodeError:  # reported when the entry is read
        return False
    moment = parse_time(str(start.started))
    return moment is not None and moment % 1 != 0


def _was_sent(entry: _Entry) -> bool:
    if entry.response and _failed_in_browser(entry.response):
        return False
    is_local = entry.request.url.strip().lower().startswith(_OTHER_SCHEMES)
    return not (is_local or entry.from_cache or entry.request.method == "CONNECT")


def _failed_in_browser(response: _Response) -> bool:
    error = response.chrome_error or response.playwright_error or ""
    if response.status > 0 or any(code in error for code in _REPLY_WAS_BLOCKED):
        return False
    return any(code in error for code in _NEVER_SENT)


def _capture(number: int, entry: _Entry, resolution: float, wants_body: WantsBody) -> Capture:
    url = canonical(entry.request.url)
    if url is None:
        raise ValueError(msg("its URL is not valid"))
    started = parse_time(entry.started)
    if started is None:
        raise ValueError(msg("its time is not valid"))
    response = entry.response or _Response()
    end_is_known = entry.time is not None and 0 <= entry.time < 1e9
    took = _seconds(entry.time) if end_is_known else 0.0
    queued = min(_seconds(entry.timings.blocked), took)
    exchange = Exchange(
        url=url,
        method=entry.request.method.strip().upper(),
        started_at=started + queued,
        elapsed_seconds=took - queued,
        status=response.status if 0 < response.status < 1000 else None,
        headers=[(header.name, header.value) for header in response.headers],
    )
    if wants_body(url):
        text = response.content.text or ""
        exchange.body = base64.b64decode(text) if response.content.encoding == "base64" else text.encode()
        exchange.truncated = not text and response.content.size != 0
    sent = {header.name.lower(): header.value for header in reversed(entry.request.headers)}
    return Capture(
        number=number,
        exchange=exchange,
        user_agent=sent.get("user-agent"),
        resolution_seconds=resolution,
        end_is_known=end_is_known,
        destination=sent.get("sec-fetch-dest") or entry.resource_type,
        referer=sent.get("referer"),
    )


def _seconds(milliseconds: float | None) -> float:
    """A HAR has -1, or nothing, for a time that is not known."""
    return max(0.0, milliseconds or 0.0) / 1000
