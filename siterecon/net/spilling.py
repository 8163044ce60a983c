"""Keeps a large reply on disk as it arrives, cut at the size cap as one in memory would be."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from msgspec.structs import asdict, replace

from siterecon.model.exchange import Exchange, LargeBody, StreamedExchange
from siterecon.net.compression import CutShort, TooLarge, decode, decoded_pieces
from siterecon.net.spool import PIECE_BYTES, Spool

SMALL_BYTES = 64 << 10  # a reply up to this size stays in memory

_FULL_BYTES = 256 << 20  # the next reply starts a new file, so that the disk of a long walk is freed as it goes
_of_thread = threading.local()


class _SharedSpool(Spool):
    """One reply after another, so that an audit holds one open file and not forty."""

    def add(self, pieces: Iterable[bytes]) -> Callable[[], Iterator[bytes]]:
        start = self._file.seek(0, os.SEEK_END)
        for piece in pieces:
            self.write(piece)
        return partial(self._between, start, self._file.tell())

    def _between(self, start: int, end: int) -> Iterator[bytes]:
        for position in range(start, end, PIECE_BYTES):
            self._file.seek(position)
            yield self._file.read(min(PIECE_BYTES, end - position))


def spill(
    head: Exchange, pieces: Iterator[bytes], max_bytes: int, is_wanted: Callable[[bytes], bool]
) -> StreamedExchange | bytes:
    """The reply on disk if it is large and `is_wanted` takes its decoded start. Otherwise its body as it was sent.

    Raises CutShort for a compressed stream that has no end.
    """
    start = b"".join(_past(SMALL_BYTES, pieces))
    whole = _past(max_bytes, chain([start], pieces))
    coding = head.header("content-encoding")
    sample = start
    if start and coding:
        sample = decode(start, coding, PIECE_BYTES).body
    if len(sample) <= SMALL_BYTES or not is_wanted(sample):
        return b"".join(whole)

    sent = _spool().add(whole)
    encoded = None
    content = sent
    is_cut = False
    if coding:
        encoded = LargeBody.measured(sent)
        is_cut = encoded.size > max_bytes
        content = partial(_decoded, sent, coding, max_bytes, is_cut)
    body = LargeBody.measured(content)
    if body.size > max_bytes:
        is_cut = True
        body = LargeBody.measured(partial(_first, max_bytes, content))
    return StreamedExchange(**asdict(replace(head, truncated=is_cut)), content=body, encoded=encoded)


def _past(count: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """All of them, or a little more than `count` bytes."""
    for piece in pieces:
        yield piece
        count -= len(piece)
        if count < 0:
            return


def _first(count: int, pieces: Callable[[], Iterable[bytes]]) -> Iterator[bytes]:
    for piece in _past(count, pieces()):
        yield piece[:count]
        count -= len(piece)


def _decoded(sent: Callable[[], Iterable[bytes]], coding: str, max_bytes: int, is_cut: bool) -> Iterator[bytes]:
    with suppress(CutShort if is_cut else TooLarge):
        yield from decoded_pieces(sent(), coding, max_bytes)


def _spool() -> _SharedSpool:
    """The file lives as long as a reply in it does."""
    spool: _SharedSpool | None = None
    if hasattr(_of_thread, "spool"):
        spool = _of_thread.spool()
    if spool is None or spool.size > _FULL_BYTES:
        spool = _SharedSpool.open()
        _of_thread.spool = weakref.ref(spool)
    return spool
