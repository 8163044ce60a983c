"""Every request waits at a pacer, so that is where a fleet stops its sites and counts what they do."""

import copy
import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakSet

from siterecon.fleet.context import current_site
from siterecon.model.exchange import Exchange
from siterecon.net.clock import Clock
from siterecon.net.network import Network
from siterecon.net.pacing import HostPacer, Pace, Pacers
from siterecon.net.shared_pace import SharedPace

if TYPE_CHECKING:
    from siterecon.fleet.metrics import Metrics


class Halted(BaseException):
    """Like KeyboardInterrupt, it passes the analyzers' handlers, so that half an audit is never written as a whole."""


class Brake:
    def __init__(self) -> None:
        self.engaged = False
        self._stops: WeakSet[threading.Event] = WeakSet()
        self._lock = threading.Lock()

    def connect(self, stop: threading.Event) -> None:
        with self._lock:
            self._stops.add(stop)
        if self.engaged:
            stop.set()

    def engage(self) -> None:
        self.engaged = True
        with self._lock:
            for stop in self._stops:
                stop.set()


class FleetPacer(HostPacer):
    def __init__(
        self, clock: Clock, brake: Brake, metrics: "Metrics | None" = None, shared: SharedPace | None = None
    ) -> None:
        super().__init__(clock, shared)
        self._brake = brake
        self._metrics = metrics
        self._pace = Pace(0.0)  # the latest caller's

    @property
    def owed_seconds(self) -> float:
        return max(0.0, self.seconds_until_turn(self._pace))

    @property
    def owed_on_leaving_seconds(self) -> float:
        """A request may still be under way, so it is a whole gap at least."""
        return max(self.owed_seconds, self.gap_seconds(self._pace))

    def begin(self, pace: Pace, stop: threading.Event, patience_seconds: float = math.inf) -> float:
        self._brake.connect(stop)
        self._pace = pace
        asked_at = self._clock.monotonic()
        wait = self._take_turn(pace, stop, patience_seconds)
        if self._metrics:
            self._metrics.waited(self._clock.monotonic() - asked_at)
        # Only the site's own thread is unwound. Those that it started are just refused their turn.
        if wait and self._brake.engaged and current_site.get():
            raise Halted
        return wait

    def end(self, exchange: Exchange | None) -> None:
        super().end(exchange)
        if self._metrics and exchange:
            self._metrics.requested(exchange)

    def _take_turn(self, pace: Pace, stop: threading.Event, patience_seconds: float) -> float:
        return super().begin(pace, stop, patience_seconds)


class _Supplied(Pacers):
    def __init__(self, clock: Clock, supply: Callable[[str], HostPacer]) -> None:
        super().__init__(clock)
        self._supply = supply

    def new_pacer(self, host: str) -> HostPacer:
        return self._supply(host)


def paced_by(supply: Callable[[str], HostPacer], network: Network) -> Network:
    """A network for one site. `supply` is asked once for each host, and for each registry as `lookup:HOST`."""
    own = copy.copy(network)
    clock = network.pacers.clock
    own.pacers = _Supplied(clock, supply)
    own.lookup_pacers = _Supplied(clock, lambda host: supply(f"lookup:{host}"))
    return own
