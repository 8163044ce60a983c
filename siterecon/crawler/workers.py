"""The threads that wait on the network. Everything else in a crawl happens on the caller's thread."""

import threading
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue

from msgspec import Struct

from siterecon.crawler.lane import BEHIND_SECONDS, Lane
from siterecon.crawler.store.frontier import Job
from siterecon.model.exchange import Exchange, Refusal
from siterecon.net.client import Client
from siterecon.net.transport import MAX_PAGE_BYTES, Request, in_memory


class Task(Struct, frozen=True):
    job: Job
    request: Request
    not_before: float = 0.0  # on the monotonic clock


Result = tuple[Job, Exchange | Refusal]


class Workers:
    """Each host has threads of its own, so that one that is resting holds up no other."""

    def __init__(self, client: Client, fetch: Callable[[Task], Exchange | Refusal] | None = None) -> None:
        self._client = client
        self._fetch = fetch or self._request
        self._lanes: dict[str, Lane] = {}
        self._results: SimpleQueue[tuple[Job, Exchange | Refusal | Exception]] = SimpleQueue()
        self._untaken = 0  # tasks whose results the caller has yet to take
        self._all_arrived = threading.Event()

    def submit(self, task: Task) -> None:
        host = task.job.host
        if host not in self._lanes:
            self._lanes[host] = Lane(self._client.limits.pace.concurrency)
        self._untaken += 1
        self._all_arrived.clear()
        self._lanes[host].put(partial(self._carry_out, task))

    def gather(self) -> None:
        """Wait a moment for all replies, so that the caller's work on quick ones does not compete for the GIL."""
        self._all_arrived.wait(BEHIND_SECONDS)

    def result(self, timeout_seconds: float) -> Result | None:
        for lane in self._lanes.values():
            lane.catch_up()
        try:
            job, outcome = self._results.get(timeout=timeout_seconds)
        except Empty:
            return None
        self._untaken -= 1
        if isinstance(outcome, Exception):
            raise outcome
        if isinstance(outcome, Refusal):
            return job, outcome
        return job, in_memory(outcome, MAX_PAGE_BYTES)

    def close(self) -> None:
        """Waits for nobody: a reply that is still under way is fetched again on the next run."""
        self._client.stop.set()
        for lane in self._lanes.values():
            lane.close()

    def _request(self, task: Task) -> Exchange | Refusal:
        return self._client.request(task.request, "page")

    def _carry_out(self, task: Task) -> None:
        clock = self._client.clock
        try:
            wait = task.not_before - clock.monotonic() if task.not_before else 0
            if wait > 0:
                clock.sleep(wait, self._client.stop)
            self._results.put((task.job, self._fetch(task)))
        except Exception as error:
            self._results.put((task.job, error))
        if self._results.qsize() >= self._untaken:
            self._all_arrived.set()
