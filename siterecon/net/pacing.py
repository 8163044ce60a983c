"""Spaces the requests to one host, and yields to what the host says and shows."""

import math
import threading
from collections.abc import Hashable

from msgspec import Struct

from siterecon.formats.pacing import Quota, quotas, retry_after_seconds
from siterecon.formats.urls import site_of
from siterecon.model.exchange import Exchange
from siterecon.model.statuses import OVERLOAD_STATUSES
from siterecon.net.clock import Clock, SystemClock
from siterecon.net.pace_store import PaceStore, store_for
from siterecon.net.shared_pace import Limit, SharedPace

_MAX_PENALTY_SECONDS = 60.0
_LEAST_PENALTY_SECONDS = 0.01
_RECOVERY = 0.97  # what each good reply leaves of the penalty
_SLOW_REPLY_SECONDS = 0.25  # below this, a rise is noise


class Pace(Struct, frozen=True):
    """What the user asks for. The site's limits come on top."""

    delay_seconds: float
    concurrency: int = 1


class HostPacer:
    """Every `begin` that returns 0 must be followed by one `end`.

    With `shared`, what the site itself asks for also binds the user's other processes, and theirs binds this one.
    """

    def __init__(self, clock: Clock, shared: SharedPace | None = None) -> None:
        self._clock = clock
        self.shared = shared
        self._changed = threading.Condition(threading.Lock())
        self._stated: dict[Hashable, float] = {}
        self.stated_delay_seconds = 0.0
        self._counts_requests = False
        self._penalty = 0.0
        self.overloads = 0  # 429 and 503 replies in a row
        # Moving averages of the seconds that a reply takes: a slow one and a quick one.
        self._usual_reply = 0.0
        self._recent_reply = 0.0
        self._in_flight = 0
        self._started_at = -math.inf
        self._ended_at = -math.inf
        self._paused_until = -math.inf
        self._overloaded_at = -math.inf

    def state_delay(self, source: Hashable, seconds: float) -> None:
        """Record a delay that the site states. The longest of all sources holds."""
        with self._changed:
            self._state_delay(source, seconds)
            if self.shared:
                self.shared.state(self._limit(), self._seconds_idle())

    def pause(self, seconds: float) -> None:
        """A pause of the caller's own. Only those that a reply asks for reach other processes."""
        with self._changed:
            self._pause(seconds)

    def gap_seconds(self, pace: Pace) -> float:
        """The pause that will follow each reply."""
        return max(pace.delay_seconds, self.stated_delay_seconds, self._penalty, self._strain())

    def rest_seconds(self, pace: Pace) -> float:
        """The pause that follows the latest reply. Other processes do not count, so that a replay gets the same."""
        if self._ended_at == -math.inf:
            return 0.0
        return max(self.gap_seconds(pace), self._paused_until - self._ended_at)

    def seconds_until_turn(self, pace: Pace) -> float:
        wait = self._own_wait(pace)
        if self.shared:
            return max(wait, self.shared.seconds_until_turn())
        return wait

    def begin(self, pace: Pace, stop: threading.Event, patience_seconds: float = math.inf) -> float:
        """Wait for a turn and return 0. If it is more than `patience_seconds` away, or on `stop`, return the wait."""
        while not stop.is_set():
            # Read before the lock is taken: a system call lets other threads run, and they would all queue at it.
            record = self.shared.read() if self.shared else None
            with self._changed:
                if self._in_flight >= self._slots(pace):
                    self._changed.wait(0.2)
                    continue
                wait = self._own_wait(pace)
                nap = wait
                if wait <= 0 and self.shared:
                    wait, nap = self.shared.take_turn(record, self._limit(), self._in_flight, patience_seconds)
                if nap <= 0:
                    self._in_flight += 1
                    self._started_at = self._clock.monotonic()
                    return 0.0
            if wait > patience_seconds:
                return max(wait, self.seconds_until_turn(pace))
            self._clock.sleep(nap, stop)
        return math.inf

    def end(self, exchange: Exchange | None) -> None:
        """None gives back a turn that was not used."""
        with self._changed:
            self._in_flight -= 1
            self._changed.notify()
            if exchange is None:
                if self.shared:
                    self.shared.give_back()
                return
            self._ended_at = self._clock.monotonic()  # a request that failed still cost the host something
            pause_seconds = max(self._heed_fields(exchange), self._heed_load(exchange))
            self._pause(pause_seconds)
            if self.shared:
                self.shared.end_turn(self._limit(), exchange.url, pause_seconds)

    def _own_wait(self, pace: Pace) -> float:
        since = self._ended_at if self._slots(pace) == 1 else self._started_at
        due = max(since + self.gap_seconds(pace), self._paused_until)
        return due - self._clock.monotonic()

    def _seconds_idle(self) -> float:
        if self._in_flight:
            return 0.0
        return self._clock.monotonic() - self._ended_at

    def _limit(self) -> Limit:
        """The gap that the site asks for. A quota gives 0, which still means one request at a time."""
        if self.stated_delay_seconds or self._counts_requests:
            return self.stated_delay_seconds
        return None

    def _slots(self, pace: Pace) -> int:
        if self._limit() is not None or self._penalty or self._strain():
            return 1
        return pace.concurrency

    def _strain(self) -> float:
        """A host whose replies take three times as long as usual rests for as long as it worked."""
        if self._recent_reply > max(3 * self._usual_reply, _SLOW_REPLY_SECONDS):
            return self._recent_reply
        return 0.0

    def _state_delay(self, source: Hashable, seconds: float) -> None:
        self._stated[source] = seconds
        self.stated_delay_seconds = max(self._stated.values())

    def _pause(self, seconds: float) -> None:
        if seconds > 0:
            self._paused_until = max(self._paused_until, self._clock.monotonic() + seconds)

    def _heed_fields(self, exchange: Exchange) -> float:
        """Returns the pause that the reply asks for."""
        announced = quotas(exchange)
        if announced:
            self._counts_requests = True  # with one request at a time, the site's count is always current
        if all(quota.remaining is None for quota in announced):  # with no count to go by, spread the requests evenly
            for quota in announced:
                if quota.limit and quota.window_seconds and quota.unit == "requests":
                    self._state_delay((quota.limit, quota.window_seconds), quota.window_seconds / quota.limit)
        retry_after = retry_after_seconds(exchange)
        if retry_after is not None:
            return retry_after
        return max(map(_seconds_until_refill, announced), default=0.0)

    def _heed_load(self, exchange: Exchange) -> float:
        """Returns the pause that an overloaded host needs, if it has named none."""
        if exchange.status in OVERLOAD_STATUSES:
            return self._back_off(exchange)
        if exchange.status is not None:
            self._recover(exchange.elapsed_seconds)
        return 0.0

    def _back_off(self, exchange: Exchange) -> float:
        if self._started_at < self._overloaded_at:  # requests that were under way together count as one
            return 0.0
        self._overloaded_at = self._ended_at
        self.overloads += 1
        self._penalty = min(max(2 * self._penalty, 0.125), _MAX_PENALTY_SECONDS)
        if retry_after_seconds(exchange):
            return 0.0
        doublings = min(self.overloads - 2, 6)
        return min(2.0**doublings, _MAX_PENALTY_SECONDS)

    def _recover(self, reply_seconds: float) -> None:
        self.overloads = 0
        if self._penalty > _LEAST_PENALTY_SECONDS:
            self._penalty *= _RECOVERY
        else:
            self._penalty = 0.0
        # One slow reply, such as a large file, moves the average by a bounded step.
        seconds = min(reply_seconds, 4 * self._recent_reply + _SLOW_REPLY_SECONDS)
        if not self._usual_reply:
            self._usual_reply = reply_seconds
            self._recent_reply = reply_seconds
        self._recent_reply += 0.3 * (seconds - self._recent_reply)
        weight = 0.005 if self._strain() else 0.02  # or replies under strain would soon count as usual
        self._usual_reply += weight * (seconds - self._usual_reply)


def _seconds_until_refill(quota: Quota) -> float:
    """0 unless the quota is spent."""
    if quota.remaining is None or quota.remaining >= 1 or quota.unit == "concurrent-requests":
        return 0.0
    if quota.reset_seconds is None:
        return max(quota.window_seconds or 60.0, 1.0)
    return max(quota.reset_seconds, 1.0)


class Pacers:
    """One pacer a host, whatever the scheme, port or `www.`.

    On the system's clock they keep the site's pace together with all of the user's other pacers, in any process.
    On any other clock they do so only through a `store` that is given.
    """

    def __init__(self, clock: Clock | None = None, store: PaceStore | None = None) -> None:
        self.clock = clock or SystemClock()
        self.store = store or store_for(self.clock)
        self._pacers: dict[str, HostPacer] = {}
        self._lock = threading.Lock()

    def for_url(self, url: str) -> HostPacer:
        pacer = self.for_host(site_of(url))
        if pacer.shared:
            pacer.shared.serve(url)
        return pacer

    def for_host(self, host: str) -> HostPacer:
        with self._lock:
            if host not in self._pacers:
                self._pacers[host] = self.new_pacer(host)
            return self._pacers[host]

    def new_pacer(self, host: str) -> HostPacer:
        return HostPacer(self.clock, self.share(host))

    def share(self, host: str) -> SharedPace | None:
        if self.store is None:
            return None
        return SharedPace(self.store, host)
