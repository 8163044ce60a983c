"""Judges requests in order of time. A breach is reported only if no times within the file's resolution excuse it."""

import math
from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache

from msgspec import Struct

from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.robots import Record
from siterecon.formats.user_agent import claimed_names
from siterecon.model.identity import Visitor
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.verification import Breach, BreachKind, TrafficFile
from siterecon.net.masking import MASK
from siterecon.permission import Permission
from siterecon.permission.files import WELL_KNOWN_FILES
from siterecon.verifier.rulebook import Rulebook
from siterecon.verifier.selection import Selection
from siterecon.verifier.timeline import Hold, Visit

MAX_NAMED_CLIENTS = 1000

_ROUNDING_SECONDS = 1e-4
_NO_ORIGIN = "http://unnamed.invalid"


class _Track(Struct, gc=False):
    """One client at one origin."""

    earliest: float = -math.inf  # the soonest that its last request can have been, had it kept the delay
    last_at: float = -math.inf
    forget_at: float = -math.inf
    hold: Hold | None = None
    held_target: str = ""


class Judge:
    def __init__(
        self, files: list[TrafficFile], rulebook: Rulebook, selection: Selection, visitor: Visitor, limit: int
    ) -> None:
        self._files = files
        self._rulebook = rulebook
        self._selection = selection
        self._visitor = visitor
        self._limit = limit
        self._tracks: dict[tuple[str, str], _Track] = {}
        self._sweep_at_size = 10_000
        self._permission = lru_cache(4096)(self._permission_for)
        self.breaches: list[Breach] = []
        self.counts: Counter[BreachKind] = Counter()
        self.clients: Counter[str] = Counter()
        self.without_rules: Counter[str] = Counter()  # by origin
        self.checked = 0
        self.left_out = 0
        self.nameless = 0
        self.masked = 0
        self.unrecorded_waits = 0
        self.unchecked_purposes = 0
        self.resolution_seconds = 0.0

    def see(self, visit: Visit) -> None:
        selected = self._selection.client(visit.origin, visit.address, visit.user_agent)
        if selected is None:
            self.left_out += 1
            return
        client, user_agent = selected
        if visit.resolution_seconds > self.resolution_seconds:
            self.resolution_seconds = visit.resolution_seconds
        if self._visitor.never_contact and self._is_never_contacted(visit):
            self.checked += 1
            return
        track = self._tracks.get((client, visit.origin)) or self._new_track(client, visit)
        if track.hold or visit.hold:
            self._check_wait(visit, track)
        if visit.reads_rules:  # always open, and asked for before the delay can be known
            self.checked += 1
            return
        site = self._rulebook.rules_for(visit)
        if site is None:
            self.without_rules[visit.origin] += 1
            return
        permission = self._permission(site, user_agent)
        if permission is None:
            self.nameless += 1
            return
        self.checked += 1
        self._check_rules(visit, permission)
        if permission.stated_delay:
            self._check_delay(visit, track, *permission.stated_delay)

    def _is_never_contacted(self, visit: Visit) -> bool:
        origin = visit.origin or self._selection.origin
        if not origin:
            return False
        refusal = never_contact_refusal(self._visitor.never_contact, f"{origin}/")
        if refusal:
            self._breach("never-contact", visit, refusal.detail)
        return refusal is not None

    def _permission_for(self, site: Permission, user_agent: str | None) -> Permission | None:
        """None where the answer depends on a name that the file does not hold."""
        robots = site.rules.robots
        if user_agent is None and set(robots.agents) - {"*"}:
            return None
        claimed = claimed_names(user_agent or "")
        agents = tuple(name for name in claimed if robots.names(name))
        return Permission(site.rules, agents or ("*",), site.purpose, self._visitor.grants, site.files)

    def _check_rules(self, visit: Visit, permission: Permission) -> None:
        url = (visit.origin or self._selection.origin or _NO_ORIGIN) + visit.target
        refusal = permission.refusal(url, visit.at)
        if refusal and refusal.reason == "robots" and MASK in url:  # an Allow line may have named the hidden part
            self.masked += 1
        elif refusal:
            self._breach("robots" if refusal.reason == "robots" else "robots-unknown", visit, refusal.detail)
        elif permission.purpose is not Purpose.GENERAL and visit.target not in WELL_KNOWN_FILES:
            self._check_use(visit, permission, url)
        if permission.visit_times:
            self._check_hours(visit, permission, url)

    def _check_hours(self, visit: Visit, permission: Permission, url: str) -> None:
        refusal = permission.outside_hours(url, visit.at)
        if refusal is None:
            return
        opens_at = refusal.until or math.inf
        if opens_at - visit.at >= visit.resolution_seconds:
            self._breach("visit-time", visit, refusal.detail)

    def _check_use(self, visit: Visit, permission: Permission, url: str) -> None:
        if permission.files and url in permission.files.licences:
            return
        statement = permission.reservation(url, visit.at)
        if statement and statement.final and not statement.is_presumed:
            self._breach("reserved", visit, statement.words)
            return
        lacks_files = permission.files is None or permission.unread
        if lacks_files and not permission.is_use_granted(url, visit.at):
            self.unchecked_purposes += 1

    def _check_delay(self, visit: Visit, track: _Track, delay: float, line: Record) -> None:
        """Places each request as early as its time and the delay allow. One that then no longer fits is a breach."""
        at = visit.at
        earliest = track.earliest + delay
        if earliest > at + visit.resolution_seconds - _ROUNDING_SECONDS:
            self._breach("delay", visit, _haste_text(visit, at - track.last_at, delay, line))
            earliest = track.earliest
        if earliest < at:  # this runs for each line of a log, and `max` is slower
            earliest = at
        track.earliest = earliest
        track.last_at = at
        if track.forget_at < earliest + delay:
            track.forget_at = earliest + delay

    def _check_wait(self, visit: Visit, track: _Track) -> None:
        hold = track.hold
        if hold:
            if visit.at + visit.resolution_seconds > hold.until + _ROUNDING_SECONDS:
                track.hold = None
            elif hold.stated is None:
                self.unrecorded_waits += 1
                track.hold = None
            elif visit.at >= hold.known_at or visit.target == track.held_target:  # a retry has seen the reply
                early = hold.until - visit.at
                self._breach(
                    "retry-after",
                    visit,
                    msg("{early:.3g} s too soon after Retry-After: {stated}", early=early, stated=hold.stated),
                )
        new = visit.hold
        if new:
            if track.hold and new.stated is not None:  # the earlier reply was known first, and the later end holds
                longer = max(track.hold, new, key=lambda hold: hold.until)
                new = Hold(min(new.known_at, track.hold.known_at), longer.until, longer.stated)
            track.hold = new
            track.held_target = visit.target
            track.forget_at = max(track.forget_at, new.until)

    def _new_track(self, client: str, visit: Visit) -> _Track:
        if len(self._tracks) >= self._sweep_at_size:
            self._tracks = {key: track for key, track in self._tracks.items() if track.forget_at > visit.at}
            self._sweep_at_size = max(10_000, 2 * len(self._tracks))
        track = self._tracks[client, visit.origin] = _Track()
        return track

    def _breach(self, kind: BreachKind, visit: Visit, detail: str) -> None:
        self.counts[kind] += 1
        name = self._selection.name(visit.address, visit.user_agent)
        is_named = name in self.clients or len(self.clients) < MAX_NAMED_CLIENTS
        self.clients[name if is_named else "others"] += 1
        if self.counts[kind] <= self._limit:
            breach = Breach(
                kind=kind,
                file=self._files[visit.file].name,
                number=visit.number,
                time=_time_text(visit),
                client=name,
                url=(visit.origin or self._selection.origin) + visit.target,
                detail=detail,
            )
            self.breaches.append(breach)


def _haste_text(visit: Visit, gap: float, delay: float, line: Record) -> str:
    if gap + visit.resolution_seconds - _ROUNDING_SECONDS >= delay:  # this gap alone would be excused
        seen = msg("one more than fits into these seconds")
    else:
        seen = msg("{gap:.3g} s after the one before", gap=gap)
    return msg(
        "{seen}; robots.txt line {line} asks for {delay:g} s ({text})",
        seen=seen,
        line=line.line,
        delay=delay,
        text=line.text,
    )


def _time_text(visit: Visit) -> str:
    precision = "seconds" if visit.resolution_seconds >= 1 else "milliseconds"
    return datetime.fromtimestamp(visit.at, UTC).isoformat(timespec=precision).replace("+00:00", "Z")
