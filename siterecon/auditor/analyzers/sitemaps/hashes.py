"""The hashes of the URLs counted so far. However many they are, few of them are in memory."""

from array import array
from collections.abc import Iterable

from siterecon.net.spool import Spool

_MOST_IN_MEMORY = 50_000


class Hashes:
    """Each question reads all of them, so ask about a whole sitemap at once."""

    def __init__(self) -> None:
        self._recent = array("q")
        self._on_disk: Spool | None = None

    def add(self, hashes: Iterable[int]) -> None:
        self._recent.extend(hashes)
        if len(self._recent) > _MOST_IN_MEMORY:
            self._on_disk = self._on_disk or Spool.open()
            self._on_disk.write(self._recent.tobytes())
            self._recent = array("q")

    def among(self, hashes: set[int]) -> set[int]:
        """Those of `hashes` that were added."""
        found = hashes.intersection(self._recent)
        if self._on_disk:
            for piece in self._on_disk.pieces():
                found |= hashes.intersection(array("q", piece))
        return found
