"""Logs with a JSON object on each line: nginx's `escape=json`, and the decisions.jsonl of `siterecon run`."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec
from msgspec import Struct

from siterecon.formats.traffic.access_log import MAX_LINE_LENGTH, LogLine, log_line, numbered_lines, skip_long_line
from siterecon.formats.traffic.entries import FINEST_SECONDS, Capture, Unreadable
from siterecon.formats.urls import canonical
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

# nginx has no fixed JSON format. These are its variables' names, and then what people often call them.
_TIME = ("msec", "time_iso8601", "time_local", "@timestamp", "timestamp", "time", "ts")
_TARGET = ("request_uri", "url", "uri", "path")
_ADDRESS = ("remote_addr", "client_ip", "clientip", "client", "ip")
_HOST = ("http_host", "host", "server_name", "vhost", "domain")
_USER_AGENT = ("http_user_agent", "user_agent", "useragent", "agent", "ua")
_REFERER = ("http_referer", "http_referrer", "referer", "referrer")
_RETRY_AFTER = ("sent_http_retry_after", "retry_after")
_DESTINATION = ("http_sec_fetch_dest", "sec_fetch_dest")
_QUERY = ("args", "query_string")

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_SECONDS = re.compile(r"[0-9]{1,6}(\.[0-9]+)?")
_STATUS = re.compile(r"[0-9]{1,3}")
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


class _Decision(Struct):
    url: str
    method: str
    ended_at: float
    sent_at: float | None = None
    status: int | None = None
    user_agent: str | None = None
    retry_after: str | None = None
    destination: str | None = None


def read_json_log(file: TextIO) -> Iterator[LogLine | Capture | Unreadable]:
    """Leaves out what the proxy refused, since no site saw that."""
    for number, line in numbered_lines(file):
        if len(line) == MAX_LINE_LENGTH:
            yield skip_long_line(file, number, line)
        elif line.strip():
            entry = _entry(number, line)
            if entry:
                yield entry


def _entry(number: int, line: str) -> LogLine | Capture | Unreadable | None:
    try:
        # nginx copies bytes beyond ASCII as they came, in any encoding.
        fields = _decode_object(line if line.isascii() else _percent_escaped(line))
        if "allowed" in fields and "arrived_at" in fields:
            return _decided(number, msgspec.convert(fields, _Decision))
    except (msgspec.DecodeError, RecursionError):
        return Unreadable(number, msg("it is not a whole JSON object. In nginx, write `log_format NAME escape=json`"))
    return _logged(number, fields)


def _percent_escaped(line: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in found[0].encode(errors="surrogateescape"))

    return _NON_ASCII.sub(escaped, line)


def _decided(number: int, decision: _Decision) -> Capture | Unreadable | None:
    if decision.sent_at is None:
        return None
    url = canonical(decision.url)
    if url is None:
        return Unreadable(number, msg("its URL is not valid"))
    exchange = Exchange(
        url=url,
        method=decision.method,
        started_at=decision.sent_at,
        elapsed_seconds=max(0.0, decision.ended_at - decision.sent_at),
        status=decision.status,
    )
    if decision.retry_after:
        exchange.headers = [("Retry-After", decision.retry_after)]
    return Capture(
        number=number,
        exchange=exchange,
        user_agent=decision.user_agent,
        resolution_seconds=FINEST_SECONDS,
        end_is_known=True,
        destination=decision.destination,
        has_bodies=False,
    )


def _logged(number: int, fields: dict[str, Any]) -> LogLine | Unreadable | None:
    time = _first(fields, _TIME)
    request = _request(fields)
    status = _first(fields, ("status",)) or ""
    if time is None or request is None or not _STATUS.fullmatch(status):
        return Unreadable(number, msg("it lacks one of the keys time_iso8601 (or msec), request_uri and status"))
    if isinstance(fields.get("msec"), float):
        time = f"{fields['msec']:.3f}"  # as a number it has lost its final zeros
    address = _first(fields, _ADDRESS) or "-"
    referer = _first(fields, _REFERER)
    line = log_line(number, _host(fields), address, time, request, status, referer, _first(fields, _USER_AGENT), "")
    if isinstance(line, LogLine):
        line.stated_retry_after = _first(fields, _RETRY_AFTER)
        line.destination = _first(fields, _DESTINATION)
        _move_to_start(line, _first(fields, ("request_time",)) or "")
    return line


def _move_to_start(line: LogLine, request_time: str) -> None:
    """nginx writes the time at which the reply ended."""
    if _SECONDS.fullmatch(request_time) and float(request_time):
        line.elapsed_seconds = float(request_time)
        line.at -= line.elapsed_seconds + FINEST_SECONDS  # both times are cut to milliseconds
        line.resolution_seconds += 2 * FINEST_SECONDS


def _request(fields: dict[str, Any]) -> str | None:
    """The request line, as a combined log writes it."""
    request = _first(fields, ("request",))
    if request is None or request.startswith("/"):
        target = request or _first(fields, _TARGET)
        if target is None:
            return None
        query = _first(fields, _QUERY)
        if query and query != "-" and "?" not in target:  # nginx's $uri has no query
            target += f"?{query}"
        request = f"GET {target}"
    return request.replace("\\", "%5C")


def _host(fields: dict[str, Any]) -> str | None:
    host = _first(fields, _HOST)
    if host in (None, "", "-", "_"):
        return None
    scheme = fields.get("scheme")
    if scheme in ("http", "https"):
        return f"{scheme}://{host}"
    return host


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        value = fields.get(name)
        if value is not None:
            return str(value)
    return None
