"""From files to one timeline, noting each robots.txt on the way."""

import io
from collections.abc import Iterator

from siterecon.formats.pacing import parse_time, retry_after_seconds
from siterecon.formats.quantities import LATEST_MOMENT
from siterecon.formats.robots.body import MAX_ROBOTS_BYTES
from siterecon.formats.traffic.access_log import LogLine, read_access_log
from siterecon.formats.traffic.entries import Capture, Unreadable
from siterecon.formats.traffic.har import read_har
from siterecon.formats.traffic.json_log import read_json_log
from siterecon.formats.traffic.opening import DamagedFile, open_traffic
from siterecon.formats.traffic.subrequests import is_subrequest
from siterecon.formats.urls import origin_of, target_of
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.statuses import OVERLOAD_STATUSES
from siterecon.model.verification import TrafficFile
from siterecon.storage.files import PathLike
from siterecon.verifier.rulebook import Rulebook
from siterecon.verifier.timeline import Hold, Timeline, Visit

_COMBINED_EXAMPLE = '192.0.2.1 - - [02/Jan/2027:10:00:53 +0000] "GET / HTTP/1.1" 200 512 "-" "acmebot/1.0"'
_MAX_CITED = 5
_GIVE_UP_AFTER = 1000  # unreadable lines, with none that is readable
_REPLY_SECONDS = 1.0  # allowed for a reply's journey, where the file does not say when it arrived
_SANE_REPLY_SECONDS = 300.0  # a Date further from the request than this comes from a wrong clock
_UNRECORDED_WAIT_SECONDS = 3600.0  # how long a Retry-After that the log leaves out casts doubt


class Reader:
    def __init__(self, timeline: Timeline, rulebook: Rulebook, pages_only: bool) -> None:
        self._timeline = timeline
        self._rulebook = rulebook
        self._pages_only = pages_only
        self.files: list[TrafficFile] = []
        self.unreadable: list[Citation] = []
        self.subrequests = 0  # that were left out

    def read(self, path: PathLike) -> None:
        index = len(self.files)
        file = TrafficFile(name=str(path).encode(errors="replace").decode())
        self.files.append(file)
        number = 0
        try:
            for entry in self._entries(path, file):
                number = entry.number
                if not isinstance(entry, Unreadable):
                    self._add(index, file, entry)
                    continue
                self._note(file, entry)
                if file.format == "log" and file.unreadable == _GIVE_UP_AFTER and not file.requests:
                    break
        except (DamagedFile, UnicodeError) as error:
            self._note(file, Unreadable(number + 1, msg("{error}, so nothing from there on was read", error=error)))
            return
        if file.format == "log" and file.unreadable and not file.requests:
            raise InputError(
                msg(
                    "{path} is not a WARC, a HAR or an access log. "
                    "A log's lines must be JSON, or in the combined format: {example}",
                    path=path,
                    example=_COMBINED_EXAMPLE,
                )
            )

    def _add(self, index: int, file: TrafficFile, entry: LogLine | Capture) -> None:
        if isinstance(entry, LogLine):
            visit = _logged(index, entry)
        else:
            visit = self._captured(index, entry)
        if not 0 <= visit.at < LATEST_MOMENT:
            self._note(file, Unreadable(entry.number, msg("its time is not valid")))
            return
        file.requests += 1
        if self._pages_only and not visit.reads_rules and is_subrequest(visit.target, entry.destination, entry.referer):
            self.subrequests += 1
        else:
            self._timeline.add(visit)

    def _entries(self, path: PathLike, file: TrafficFile) -> Iterator[LogLine | Capture | Unreadable]:
        with open_traffic(path) as (file.format, stream, encoding):
            if file.format == "log":
                yield from read_access_log(io.TextIOWrapper(stream, encoding, "backslashreplace"))
            elif file.format == "json-log":
                yield from read_json_log(io.TextIOWrapper(stream, encoding, "surrogateescape"))
            elif file.format == "har":
                try:
                    yield from read_har(stream, encoding, self._rulebook.wants_body)
                except InputError as error:
                    raise InputError(msg("{path} cannot be used: {error}.", path=path, error=error)) from None
            else:
                from siterecon.formats.traffic.warc import read_warc

                yield from read_warc(stream, self._rulebook.wants_body, MAX_ROBOTS_BYTES)

    def _note(self, file: TrafficFile, entry: Unreadable) -> None:
        file.unreadable += 1
        if len(self.unreadable) < _MAX_CITED:
            self.unreadable.append(Citation(file.name, quote=f"{file.place(entry.number)}: {entry.why}"))

    def _captured(self, index: int, capture: Capture) -> Visit:
        exchange = capture.exchange
        resolution = capture.resolution_seconds
        origin = origin_of(exchange.url)
        target = target_of(exchange.url)
        visit = Visit(exchange.started_at, index, capture.number, resolution, origin, target, "", capture.user_agent)
        visit.hold = _hold(exchange, resolution, capture.end_is_known)
        if not capture.has_bodies:
            visit.reads_rules = target == "/robots.txt"
        elif self._rulebook.wants_body(exchange.url):
            self._rulebook.take(visit, exchange)
        return visit


def _logged(index: int, line: LogLine) -> Visit:
    at = line.at
    visit = Visit(
        at, index, line.number, line.resolution_seconds, line.origin, line.target, line.address, line.user_agent
    )
    visit.reads_rules = line.target == "/robots.txt"
    if line.status < 300:
        return visit
    stated = line.retry_after()
    if stated:
        headers = [("Retry-After", stated)]
        reply = Exchange(
            url="", started_at=at, elapsed_seconds=line.elapsed_seconds, status=line.status, headers=headers
        )
        visit.hold = _hold(reply, line.resolution_seconds, end_is_known=False)
    elif stated is None and line.status in OVERLOAD_STATUSES:
        visit.hold = Hold(at, at + _UNRECORDED_WAIT_SECONDS, None)
    return visit


def _hold(reply: Exchange, resolution_seconds: float, end_is_known: bool) -> Hold | None:
    if reply.status is None or reply.status < 300:
        return None
    seconds = retry_after_seconds(reply)
    if not seconds:
        return None
    stated = (reply.header("retry-after") or "").strip()
    until = reply.ended_at + seconds
    if not stated.isdecimal():  # a date is counted from the reply's Date, which is cut to whole seconds
        until -= 1
    return Hold(_surely_received_at(reply, resolution_seconds, end_is_known), until, stated)


def _surely_received_at(reply: Exchange, resolution_seconds: float, end_is_known: bool) -> float:
    if end_is_known:
        if reply.elapsed_seconds:
            return reply.ended_at + resolution_seconds
        return reply.ended_at
    dated = parse_time(reply.header("date") or "")
    if dated and 0 <= dated - reply.ended_at < _SANE_REPLY_SECONDS:
        return dated + 1 + _REPLY_SECONDS  # Date is cut to whole seconds
    return reply.ended_at + resolution_seconds + _REPLY_SECONDS
