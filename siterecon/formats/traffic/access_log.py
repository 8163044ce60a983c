"""Access logs in the common, combined and vhost_combined formats of Apache and nginx."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache, partial
from typing import TextIO

from msgspec import Struct

from siterecon.formats.pacing import parse_time
from siterecon.formats.traffic.entries import Unreadable, resolution_of
from siterecon.formats.urls import canonical, origin_of, target_of
from siterecon.model.messages import msg

MAX_LINE_LENGTH = 1 << 16

_QUOTED = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_LINE = re.compile(
    r"\s*+(?:([\w.-]++(?::\d++)?+) (?=[^\s.:]*+[.:]))?([^\s,]++),? \S++ [^\[]*+"  # site, address, identity and user
    rf'\[([^\]]{{19,40}}+)\]\s++"({_QUOTED})"\s++(\d\d\d)\s++[\d-]++'  # time, request, status and size
    rf'(?:\s++"({_QUOTED})"\s++"({_QUOTED})"|(?!\s*+"))(.*)',  # Referer, User-Agent, and fields of the server's own
    re.ASCII,
)
_RETRY_AFTER = re.compile(r'retry[_-]after=(?:"([^"]*)"|(\S*))', re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:x([0-9A-Fa-f]{2})|(.))")
_SINCE_THE_EPOCH = re.compile(r"[0-9]{9,10}(\.[0-9]+)?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


class LogLine(Struct, gc=False):
    number: int
    at: float
    resolution_seconds: float
    origin: str  # empty where the log does not name the site
    target: str
    address: str
    user_agent: str | None  # None in the common format
    status: int
    referer: str | None
    further_fields: str
    # Only a JSON log has these.
    stated_retry_after: str | None = None
    destination: str | None = None  # Sec-Fetch-Dest
    elapsed_seconds: float = 0.0

    def retry_after(self) -> str | None:
        """The value of a `retry_after=` field; None if the log has no such field."""
        found = _RETRY_AFTER.search(self.further_fields)
        if found is None:
            return self.stated_retry_after
        return found[1] or found[2] or ""


def read_access_log(file: TextIO) -> Iterator[LogLine | Unreadable]:
    for number, line in numbered_lines(file):
        if len(line) == MAX_LINE_LENGTH:
            yield skip_long_line(file, number, line)
            continue
        found = _LINE.match(line)
        if found:
            entry = log_line(number, *found.groups())
            if entry:
                yield entry
        elif line.strip() and not line.startswith("#"):
            yield Unreadable(number, msg("it is not in the combined log format"))


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """A line of `MAX_LINE_LENGTH` was cut, and goes to `skip_long_line`."""
    return enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1)


def skip_long_line(file: TextIO, number: int, line: str) -> Unreadable:
    while line and not line.endswith("\n"):
        line = file.readline(MAX_LINE_LENGTH)
    return Unreadable(number, msg("it is longer than {max_line_length} KiB", max_line_length=MAX_LINE_LENGTH >> 10))


def log_line(
    number: int,
    host: str | None,
    address: str,
    time: str,
    request: str,
    status: str,
    referer: str | None,
    user_agent: str | None,
    rest: str,
) -> LogLine | Unreadable | None:
    """None for what asked for no URL, such as an idle connection's 408 or TLS spoken to a plain port."""
    try:
        at, resolution = _moment(time)
    except (ValueError, IndexError):
        return Unreadable(number, msg("its time, {time}, is not valid", time=time[:40]))
    target = request.partition(" ")[2]
    target = target.rpartition(" HTTP/")[0] or target
    if "\\" in target:
        target = _ESCAPE.sub(_percent_escape, target)
    if target[:1] == "/":
        origin = _origin(host) if host else ""
        return LogLine(number, at, resolution, origin, target, address, user_agent, int(status), referer, rest)
    url = canonical(target)  # a proxy's log
    if url:
        return LogLine(
            number, at, resolution, origin_of(url), target_of(url), address, user_agent, int(status), referer, rest
        )
    if target == "*" or status[0] in "45":
        return None
    return Unreadable(number, msg("its request names no path"))


def _percent_escape(escape: re.Match[str]) -> str:
    digits = escape[1] or format(ord(escape[2]), "02X")
    return f"%{digits}"


@lru_cache(256)
def _moment(time: str) -> tuple[float, float]:
    """In seconds since the epoch, and its resolution. In a busy log, many lines have the same time."""
    moment: float | None
    if time[2] == "/":
        moment = _clf_time(time)
    elif _SINCE_THE_EPOCH.fullmatch(time):
        moment = float(time)
    else:
        moment = parse_time(time)
    if moment is None:
        raise ValueError(time)
    return moment, resolution_of(time)


def _clf_time(time: str) -> float:
    """As in 02/Jan/2027:10:00:53 +0000. The seconds may have a fraction, and the zone may be missing."""
    seconds, _, zone = time[18:].partition(" ")
    if not 0 <= float(seconds) < 61:
        raise ValueError(time)
    return _minute(time[:17], zone) + float(seconds)


@lru_cache(256)
def _minute(minute: str, zone: str) -> float:
    """Not strptime, which is slow and reads months in the user's language."""
    day, month_name, year, clock = minute[:2], minute[3:6], minute[7:11], minute[12:]
    month = _MONTHS.index(month_name.lower()) + 1
    zone = zone.strip() or "Z"
    return datetime.fromisoformat(f"{year}-{month:02}-{day}T{clock}{zone}").timestamp()


@lru_cache(256)
def _origin(host: str) -> str:
    """`host` may have a scheme and a port."""
    if "://" not in host:
        scheme = "https" if host.endswith(":443") else "http"
        host = f"{scheme}://{host}"
    url = canonical(f"{host}/")
    return origin_of(url) if url else ""
