"""Time, behind an interface so that tests and replays need not wait."""

import platform
import sys
import threading
import time
from functools import cache
from pathlib import Path
from typing import Protocol

from msgspec import Struct

_STEP_SECONDS = 0.5  # Python handles a Ctrl-C that comes just before a wait only when that wait ends


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the epoch."""

    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, stop: threading.Event) -> None:
        """May return early, and does so once `stop` is set."""


class SystemClock:
    now = staticmethod(time.time)
    monotonic = staticmethod(time.monotonic)

    def sleep(self, seconds: float, stop: threading.Event) -> None:
        ends_at = time.monotonic() + min(seconds, 3600)
        while True:
            left = ends_at - time.monotonic()
            if left <= 0 or stop.wait(min(left, _STEP_SECONDS)):
                return


class SimulatedClock:
    """Moves only when it is told to."""

    def __init__(self, now: float) -> None:
        self.seconds = now

    def now(self) -> float:
        return self.seconds

    def monotonic(self) -> float:
        return self.seconds

    def sleep(self, seconds: float, stop: threading.Event) -> None:
        self.seconds += max(seconds, 1e-6)  # anything less would vanish in rounding


class Stamp(Struct, frozen=True):
    """A moment that another process can measure from, also after a reboot or a change of the date."""

    machine: str
    boot: str  # empty where the system does not name its boots
    uptime_seconds: float
    epoch_seconds: float

    def seconds_since(self, earlier: "Stamp") -> float:
        by_uptime = self.uptime_seconds - earlier.uptime_seconds
        by_date = self.epoch_seconds - earlier.epoch_seconds
        if self.boot and self.boot == earlier.boot:
            return max(0.0, by_uptime)
        if self.machine != earlier.machine:  # a home folder on a network drive
            return max(0.0, by_date)
        # The date may have been set back, but no less time has passed than the uptime shows.
        if self.boot or by_uptime < 0:
            return max(by_date, self.uptime_seconds)
        return max(by_date, by_uptime)


def system_stamp() -> Stamp:
    if sys.platform == "linux":
        uptime = time.clock_gettime(time.CLOCK_BOOTTIME)  # unlike monotonic(), it counts a laptop's sleep
    else:
        uptime = time.monotonic()
    return Stamp(platform.node(), _boot_id(), uptime, time.time())


@cache
def _boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return ""
