"""Counts a run's decisions for its summary, in memory that does not grow with their number."""

import threading

from msgspec.structs import replace

from siterecon.formats.urls import site_of
from siterecon.model.run import DecisionRecord, RefusedRequests, RunCounts


class Tally:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts = RunCounts()
        self._refused: dict[str, RefusedRequests] = {}
        self._hosts: set[str] = set()

    def add(self, record: DecisionRecord) -> None:
        with self._lock:
            self._counts.requests += 1
            self._hosts.add(site_of(record.url))
            if record.reason:
                first = RefusedRequests(record.reason, 0, record.url, record.detail or "")
                self._refused.setdefault(record.reason, first).count += 1
            if record.sent_at is not None:
                self._add_sent(record, record.sent_at - record.arrived_at)

    def counts(self) -> RunCounts:
        with self._lock:
            refused = sorted(self._refused.values(), key=lambda requests: requests.count, reverse=True)
            return replace(self._counts, hosts=len(self._hosts), refused=refused)

    def _add_sent(self, record: DecisionRecord, wait_seconds: float) -> None:
        counts = self._counts
        counts.sent += 1
        counts.longest_wait_seconds = max(counts.longest_wait_seconds, wait_seconds)
        if record.user_agent != record.original_user_agent:
            counts.renamed += 1
        if record.status is None:
            counts.failed += 1
            counts.first_error = counts.first_error or record.error
        else:
            counts.statuses[record.status] = counts.statuses.get(record.status, 0) + 1
