"""A body too large for memory, held in a temporary file."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Self

import platformdirs

from siterecon.model.messages import msg
from siterecon.net.failures import ExchangeFailed

PIECE_BYTES = 1 << 18


class Spool:
    """The file has no name, so it goes with this object or with the process."""

    def __init__(self, file: IO[bytes]) -> None:
        self.size = 0
        self._file = file
        weakref.finalize(self, file.close)

    @classmethod
    def open(cls, folder: Path | None = None) -> Self:
        """By default in the user's cache. The system's temporary folder comes last, since it is often in memory."""
        return cls(tempfile.TemporaryFile(dir=folder or _writable_cache_folder(), buffering=0))

    def write(self, piece: bytes) -> None:
        rest = memoryview(piece)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            cause = msg("it could not be written to disk: {cause}", cause=error.strerror)
            raise ExchangeFailed("protocol", cause) from error
        self.size += len(piece)

    def pieces(self) -> Iterator[bytes]:
        for position in range(0, self.size, PIECE_BYTES):
            self._file.seek(position)
            yield self._file.read(PIECE_BYTES)


def _writable_cache_folder() -> Path | None:
    try:
        folder = platformdirs.user_cache_path("siterecon", appauthor=False, ensure_exists=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
