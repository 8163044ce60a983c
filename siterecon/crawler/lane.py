"""One host's threads, and no more of them than its replies keep busy."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

Errand = Callable[[], None]

BEHIND_SECONDS = 0.01  # with errands waiting for this long, more threads would help
_QUICK_SECONDS = 0.001


class Lane:
    """Starts with one thread, adds the rest when it falls behind, and lets them go when errands are quick again.

    Quick replies come no sooner side by side. Their threads would pass the GIL around at every system call, which
    costs a ninth of a crawl's CPU.
    """

    def __init__(self, most_threads: int) -> None:
        self._most_threads = most_threads
        self._errands: SimpleQueue[Errand | None] = SimpleQueue()
        self._waiting_since = 0.0
        self._threads = 0
        self._lock = threading.Lock()
        self._grow_to(1)

    def put(self, errand: Errand) -> None:
        if self._errands.empty():
            self._waiting_since = time.monotonic()
        self._errands.put(errand)

    def catch_up(self) -> None:
        """Call it often while errands are under way."""
        waited = time.monotonic() - self._waiting_since
        if waited >= BEHIND_SECONDS and not self._errands.empty():
            self._grow_to(self._most_threads)

    def close(self) -> None:
        for _ in range(self._most_threads):
            self._errands.put(None)

    def _grow_to(self, threads: int) -> None:
        with self._lock:
            while self._threads < threads:
                threading.Thread(target=self._work, daemon=True).start()
                self._threads += 1

    def _work(self) -> None:
        for errand in iter(self._errands.get, None):
            began = time.monotonic()
            errand()
            was_quick = time.monotonic() - began < _QUICK_SECONDS
            if was_quick and self._may_leave():
                return

    def _may_leave(self) -> bool:
        with self._lock:
            if self._threads == 1:
                return False
            self._threads -= 1
            return True
