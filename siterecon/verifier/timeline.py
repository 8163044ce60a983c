"""Requests from any number of files, in order of time, in flat memory."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec import Struct

_RUN = 20_000  # visits that are sorted in memory at once
_BLOCK = 1000  # visits that are written and read back together


class Hold(Struct, array_like=True, order=True, gc=False):
    """What a reply's Retry-After forbids for certain."""

    known_at: float  # a request made before this may have been on its way already
    until: float
    stated: str | None  # None where the log does not record the field


class Visit(Struct, array_like=True, order=True, gc=False):
    """One request. It was made at `at`, or less than `resolution_seconds` later."""

    at: float
    file: int
    number: int
    resolution_seconds: float
    origin: str
    target: str
    address: str
    user_agent: str | None
    hold: Hold | None = None
    reads_rules: bool = False  # robots.txt, or where it redirects


class Timeline:
    """A merge sort through `spool`. A block is read back only when its time comes, so few are open at once."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._run: list[Visit] = []
        self._blocks: list[tuple[Visit, int, int]] = []  # the first visit, the offset and the size

    def add(self, visit: Visit) -> None:
        self._run.append(visit)
        if len(self._run) == _RUN:
            self._write_run()

    def __iter__(self) -> Iterator[Visit]:
        self._write_run()
        decode = msgspec.msgpack.Decoder(list[Visit]).decode
        pending: list[Visit] = []
        for first, offset, size in sorted(self._blocks):
            due = bisect_left(pending, first)
            yield from pending[:due]
            self._spool.seek(offset)
            block = decode(self._spool.read(size))
            pending = sorted(pending[due:] + block)
        yield from pending

    def _write_run(self) -> None:
        self._run.sort()
        for start in range(0, len(self._run), _BLOCK):
            offset = self._spool.tell()
            size = self._spool.write(msgspec.msgpack.encode(self._run[start : start + _BLOCK]))
            self._blocks.append((self._run[start], offset, size))
        self._run = []
