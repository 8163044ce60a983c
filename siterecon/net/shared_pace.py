"""One host's stated pace and pauses, kept together with the user's other processes."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from siterecon.formats.urls import ip_address_of, origin_of
from siterecon.model.messages import msg
from siterecon.net.pace_store import HostRecord, PaceStore

if TYPE_CHECKING:
    from filelock import BaseFileLock

Limit = float | None  # the gap between requests that a site has stated to this process, if any

_POLL_SECONDS = 0.02
_LONGEST_NAP_SECONDS = 0.5  # a waiter wakes to keep its place
_PLACE_SECONDS = 2.0  # how long a waiter that was killed or suspended holds up the queue
_LONGEST_REQUEST_SECONDS = 600.0  # how long a killed process is taken to have been at its request, at most
_STUCK_SECONDS = 60.0
_LONGEST_GAP_SECONDS = 1e11
_DURABLE_SECONDS = 30.0  # a shorter pause is over before the machine is up again

# How long a gap that only another process was told outlives that process's last turn.
_INHERITED_SECONDS = 2.0
_INHERITED_BEFORE_RULES_SECONDS = 60.0


class Wait(NamedTuple):
    known_seconds: float  # the turn is at least this far away
    nap_seconds: float  # when to ask again; 0 if the turn was taken


_GO = Wait(0.0, 0.0)
_SOON = Wait(0.0, _POLL_SECONDS)


class SharedPace:
    """Belongs to one `HostPacer`, whose lock guards it."""

    def __init__(self, store: PaceStore, host: str) -> None:
        self._store = store
        self._host = host.removeprefix("lookup:")  # a fleet's name for a registry, which is the same server to all
        self._path = store.path_of(self._host)
        self._is_loopback = _is_loopback(self._host)
        self._origins: frozenset[str] = frozenset()
        self._has_read_rules = False
        self._takes_turns = False
        self._turn_lock: BaseFileLock | None = None
        self._token = os.urandom(8).hex()

    @property
    def _name(self) -> str:
        return f"{os.getpid()}-{self._token}"  # a forked child needs a place of its own

    def serve(self, url: str) -> None:
        """Servers on this machine's ports are unrelated, so each one's limits bind only those who visit it."""
        if self._is_loopback:
            self._origins |= {origin_of(url)}

    def state(self, limit: Limit, idle_seconds: float) -> None:
        """Tell the others what robots.txt says. The gap counts from the request that fetched it."""
        self._has_read_rules = True
        if limit is None:
            return
        with self._unless_unwritable(), self._store.edit(self._path) as record:
            self._confirm(record, limit)
            record.ended_at = max(record.ended_at, record.now - idle_seconds)

    def read(self) -> HostRecord | None:
        """Needs no lock."""
        return self._store.read(self._path)

    def seconds_until_turn(self) -> float:
        """As far as it is known: others may be ahead in the queue."""
        record = self.read()
        if record is None:
            return -math.inf
        return max(self._pause_left(record), self._gap_left(record))

    def take_turn(self, record: HostRecord | None, limit: Limit, in_flight: int, patience_seconds: float) -> Wait:
        """Never waits for the turn. Once it is taken, `end_turn` or `give_back` must follow."""
        pause = self._pause_left(record) if record else 0.0
        if pause > 0:
            return Wait(pause, pause)
        others_are_limited = record is not None and self._is_limited(record)
        self._takes_turns = limit is not None or others_are_limited
        if not self._takes_turns:
            return _GO
        if in_flight:
            return _SOON
        with self._unless_unwritable():
            try:
                with self._store.edit(self._path) as record:
                    return self._queue_up(record, limit, patience_seconds)
            except TimeoutError:
                return self._stuck()
            except BaseException:
                self._release()
                raise
        gap = self.seconds_until_turn()  # what can still be read is still kept
        return Wait(gap, gap) if gap > 0 else _GO

    def end_turn(self, limit: Limit, url: str, pause_seconds: float) -> None:
        if limit is None and not self._takes_turns and not pause_seconds:
            return
        durable = max(pause_seconds, limit or 0.0) > _DURABLE_SECONDS
        with self._unless_unwritable(), self._store.edit(self._path, durable) as record:
            self._leave(record)
            record.ended_at = record.now
            if pause_seconds:
                self._add_pause(record, url, pause_seconds)
            self._confirm(record, limit)
        self._release()

    def give_back(self) -> None:
        if self._turn_lock is None:
            return
        with self._unless_unwritable(), self._store.edit(self._path) as record:
            self._leave(record)
        self._release()

    def _queue_up(self, record: HostRecord, limit: Limit, patience_seconds: float) -> Wait:
        lock = self._store.try_turn_lock(self._path)
        try:
            if lock:
                _close_killed_turn(record)
            wait = self._wait_in(record, limit, is_free=lock is not None)
            if wait.known_seconds > patience_seconds:  # it gives up
                record.queue.pop(self._name, None)
            elif wait != _GO:
                self._keep_place(record, limit)
            else:
                record.queue.pop(self._name, None)
                record.busy_since = record.now
                self._confirm(record, limit)
                self._turn_lock = lock
            return wait
        finally:
            if lock and lock is not self._turn_lock:
                lock.release()

    def _wait_in(self, record: HostRecord, limit: Limit, is_free: bool) -> Wait:
        gap = limit or 0.0
        if self._is_limited(record):
            gap = max(gap, record.gap_seconds)
        if not is_free:
            busy_seconds = 0.0 if record.busy_since is None else record.now - record.busy_since
            if busy_seconds > _STUCK_SECONDS:
                return self._stuck(busy_seconds)
            return Wait(gap, min(max(gap, _POLL_SECONDS), _LONGEST_NAP_SECONDS))
        left = max(self._pause_left(record), record.ended_at + gap - record.now)
        if left > 0:
            return Wait(left, min(left, _LONGEST_NAP_SECONDS))
        record.queue = {name: lapses_at for name, lapses_at in record.queue.items() if lapses_at > record.now}
        first = next(iter(record.queue), self._name)
        return _GO if first == self._name else _SOON

    def _keep_place(self, record: HostRecord, limit: Limit) -> None:
        lapses_at = record.queue.get(self._name, record.now)
        if lapses_at - record.now < _PLACE_SECONDS / 2:  # not at every poll, which would be a write each time
            record.queue[self._name] = record.now + _PLACE_SECONDS
            self._confirm(record, limit)

    def _confirm(self, record: HostRecord, limit: Limit) -> None:
        """The longest gap holds, for as long as a process that was told it is at work."""
        if limit is None:
            return
        gap_seconds = min(limit, _LONGEST_GAP_SECONDS)
        if gap_seconds >= record.gap_seconds or not self._is_limited(record):
            record.gap_seconds = gap_seconds
            record.gap_origins = self._origins
            record.confirmed_at = record.now + max(0.0, self._pause_left(record))  # its work resumes after a pause

    def _is_limited(self, record: HostRecord) -> bool:
        if record.gap_origins and record.gap_origins.isdisjoint(self._origins):
            return False
        if record.busy_since is not None:
            return True
        lingers = _INHERITED_SECONDS if self._has_read_rules else _INHERITED_BEFORE_RULES_SECONDS
        return record.now < record.confirmed_at + record.gap_seconds + lingers

    def _gap_left(self, record: HostRecord) -> float:
        if not self._is_limited(record):
            return -math.inf
        return record.ended_at + record.gap_seconds - record.now

    def _pause_left(self, record: HostRecord) -> float:
        ends = list(record.pauses.values())
        if self._origins:  # on loopback, only those of the servers that this process visits
            ends = [end for origin, end in record.pauses.items() if origin in self._origins]
        return max(ends, default=-math.inf) - record.now

    def _add_pause(self, record: HostRecord, url: str, seconds: float) -> None:
        origin = origin_of(url) if self._origins else ""
        record.pauses = {other: end for other, end in record.pauses.items() if end > record.now}
        record.pauses[origin] = max(record.pauses.get(origin, record.now), record.now + seconds)

    def _stuck(self, seconds: float = _STUCK_SECONDS) -> Wait:
        message = msg(
            "Waiting for another siterecon process to finish with {host}. If it is suspended, end it.", host=self._host
        )
        self._store.warn_once(self._host, message)
        return Wait(seconds, _LONGEST_NAP_SECONDS)

    def _leave(self, record: HostRecord) -> None:
        """Under the record's lock, so that nobody finds the turn free and the record still busy."""
        if self._turn_lock:
            record.busy_since = None
            self._release()

    def _release(self) -> None:
        if self._turn_lock:
            self._turn_lock.release()
            self._turn_lock = None

    @contextmanager
    def _unless_unwritable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = msg(
                "Other siterecon processes will not learn of this one's pace and pauses: {error}. "
                "Set XDG_STATE_HOME to a folder that you can write to.",
                error=error,
            )
            self._store.warn_once("unwritable", message)


def _close_killed_turn(record: HostRecord) -> None:
    """A busy record whose lock is free was left by a kill. Its gap counts from the latest that it can have ended."""
    if record.busy_since is None:
        return
    record.ended_at = min(record.now, record.busy_since + _LONGEST_REQUEST_SECONDS)
    record.confirmed_at = max(record.confirmed_at, record.ended_at)
    record.busy_since = None


def _is_loopback(host: str) -> bool:
    address = ip_address_of(host)
    if address:
        return address.is_loopback
    return host == "localhost" or host.endswith(".localhost")
