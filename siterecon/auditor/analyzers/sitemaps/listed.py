"""Count the pages that sitemaps list: all of them if the budget allows, or else a stratified sample of the files."""

import math
import threading
import zlib
from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

import msgspec

from siterecon.auditor.analyzers.sitemaps import walk
from siterecon.auditor.analyzers.sitemaps.estimate import Estimate, on_origin, seeded
from siterecon.auditor.analyzers.sitemaps.families import by_name, spread
from siterecon.auditor.analyzers.sitemaps.hashes import Hashes
from siterecon.auditor.probe import Probe
from siterecon.formats.quantities import counted
from siterecon.formats.sitemaps import Sitemap, SitemapEntry
from siterecon.model.messages import msg
from siterecon.model.size import SitemapFile

MAX_ENTRIES = 2_000_000  # an audit reads no further file past so many

_KEPT = 4000  # entries of a file from which shares are worked out
_CLOSE_ENOUGH = 0.01  # the relative standard error at which more files are not worth the site's effort

# Counting a file takes some 10 MB and waits for nothing, so the audits of a list lose no time by taking turns.
_COUNTING = threading.Lock()


@dataclass
class _File:
    """A sitemap that was read: its own pages, or the families of the sitemaps that it names."""

    pages: int = 0
    place: int = 0
    kept: bytes = b""  # a sample of its entries, packed
    families: list["_Family"] = field(default_factory=list)


@dataclass
class _Family:
    """Sitemaps that are named alike, and so are expected to be of a size."""

    size: int
    depth: int
    waiting: list[tuple[int, str]]  # with their places in the order of names; the next one to read is the last
    read: list[_File] = field(default_factory=list)


def _packed(entries: list[SitemapEntry]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(entries), 1)


def _unpacked(data: bytes) -> list[SitemapEntry]:
    return msgspec.msgpack.decode(zlib.decompress(data), type=list[SitemapEntry])


def _hashes_of_spellings(url: str) -> set[int]:
    """A sitemap may name a folder with its index file, with only its slash, or with neither."""
    folder = url.removesuffix("index.html")
    spellings = (url, folder, folder.removesuffix("/"), url + "/", url + "index.html")
    return set(map(hash, spellings))


class Listed:
    """The pages in scope that the site's sitemaps list."""

    def __init__(self, probe: Probe) -> None:
        self.files: list[SitemapFile] = []
        self.feed_entries: list[SitemapEntry] = []  # feeds hold only the latest pages, so they count nothing
        self.complete = True  # no file was cut short
        self.settled = True  # every place to look gave a clear answer
        self._probe = probe
        self._random = seeded(probe.scope)
        self._root = _File()
        self._visited: set[str] = set()
        self._counted = Hashes()
        self._leaves: list[int] = []
        self._entries = 0

    def read(self, spare: int) -> None:
        """Leave `spare` requests, unless they are what it takes to have an exact count."""
        self._root.families = self._families(walk.named_sitemaps(self._probe), 0)
        self._read_families(spare)
        for guess in walk.guessed_sitemaps(self._probe):
            if self._leaves or self.unread or guess in self._visited:
                continue
            self._visited.add(guess)
            if not self._probe.remaining:
                self.settled = False
                continue
            file = self._read(guess, 0, named=False)
            if file:
                self._root.families.append(_Family(1, 0, [], [file]))
                self._read_families(spare)

    def read_feeds(self, urls: list[str]) -> None:
        for url in urls:
            self._read(url, 0, named=False)

    @property
    def unread(self) -> int:
        return sum(len(family.waiting) for family, _ in self._weighted())

    def unlisted(self, urls: list[str]) -> list[str]:
        """Those of `urls` that it is certain no sitemap lists."""
        if self.unread:
            return []
        spellings = {url: _hashes_of_spellings(url) for url in urls}
        listed = self._counted.among(set().union(*spellings.values()))
        return [url for url in urls if listed.isdisjoint(spellings[url])]

    def sample(self, size: int) -> list[tuple[SitemapEntry, float]]:
        """About `size` entries, each with the number of pages that it stands for."""
        files = [(file, weight) for family, weight in self._weighted() for file in family.read if file.kept]
        total = sum(file.pages * weight for file, weight in files)
        chosen = []
        for file, weight in files:
            kept = _unpacked(file.kept)
            count = min(len(kept), math.ceil(size * file.pages * weight / total))
            chosen += [(entry, file.pages * weight / count) for entry in self._random.sample(kept, count)]
        return chosen

    def estimate(self) -> Estimate:
        seen = sum(self._leaves)
        if not seen:
            return Estimate()
        pages, variance = self._total(self._root)
        files = counted(len(self._leaves), "sitemap")
        if not self.complete:
            basis = msg(
                "Counted {seen:,} in {files}, of which some could be read only in part.", seen=seen, files=files
            )
            return Estimate(seen, seen, None, "at-least", basis)
        if all(len(family.read) == family.size for family, _ in self._weighted()):
            return Estimate(seen, seen, seen, "counted", msg("Counted in {files}.", files=files))
        # Sizes are skewed, and a sample tends to miss the few large files: the interval is a ratio, and wider above.
        rest = max(pages - seen, 1)
        error = math.sqrt(math.log1p(variance / rest**2))
        low, high = seen + int(rest / math.exp(2.3 * error)), seen + math.ceil(rest * math.exp(3.4 * error))
        basis = msg("Counted {seen:,} in {files}, and scaled to those that were not read.", seen=seen, files=files)
        guessed = sum(weight for family, weight in self._weighted() if not family.read) * self._typical
        if guessed > pages / 3:
            basis += msg(" Many are unlike any that was read, so there is no upper bound.")
            return Estimate(round(pages), min(low, round(pages - guessed)), None, "sampled", basis)
        return Estimate(round(pages), low, high, "sampled", basis)

    def _read_families(self, spare: int) -> None:
        while self.unread and self._probe.remaining and self._entries < MAX_ENTRIES:
            if self.unread > self._probe.remaining and self._has_enough(spare):
                return
            family, _ = max(((f, weight) for f, weight in self._weighted() if f.waiting), key=self._gain)
            place, url = family.waiting.pop()
            file = self._read(url, family.depth)
            if file:
                file.place = place
                insort(family.read, file, key=lambda file: file.place)

    def _has_enough(self, spare: int) -> bool:
        if any(family.waiting and len(family.read) < min(family.size, 4) for family, _ in self._weighted()):
            return self._probe.remaining <= spare and bool(self._leaves)
        pages, variance = self._total(self._root)
        return bool(pages) and (self._probe.remaining <= spare or math.sqrt(variance) < _CLOSE_ENOUGH * pages)

    def _read(self, url: str, depth: int, named: bool = True) -> _File | None:
        """None when the file's size stays unknown."""
        fetch, sitemap = walk.fetch_sitemap(self._probe, url)
        if sitemap is None:
            if named and not (fetch.refusal and fetch.refusal.reason == "budget"):
                self.files.append(walk.unreadable(url, fetch))
            self.settled &= walk.is_absent(fetch)
            return _File() if named and walk.is_absent(fetch) else None
        if sitemap.url != url and sitemap.url in self._visited:
            return _File()
        self._visited.add(sitemap.url)
        before, kind = self._entries, "index" if walk.lists_sitemaps(sitemap) else sitemap.kind
        if kind == "index":
            file = self._index(sitemap, depth)
        elif kind == "feed":
            file = _File()
            self.feed_entries += [entry for batch in self._in_scope(sitemap) for entry in batch][:_KEPT]
        else:
            with _COUNTING:
                file = self._leaf(sitemap)
        self.complete &= sitemap.complete or kind == "feed"
        self.files.append(SitemapFile(url, kind, self._entries - before, sitemap.problems))
        return file

    def _index(self, sitemap: Sitemap, depth: int) -> _File:
        urls = [*islice(sitemap.urls, walk.MAX_SITEMAPS)]
        self._entries += len(urls)
        if depth >= walk.MAX_NESTING:
            sitemap.give_up(msg("it is more than {max_nesting} indexes deep", max_nesting=walk.MAX_NESTING))
            return _File()
        return _File(families=self._families(urls, depth + 1))

    def _leaf(self, sitemap: Sitemap) -> _File:
        """Counts the pages that no earlier file listed."""
        hashes, kept = self._scan(sitemap)
        hashes -= self._counted.among(hashes)
        self._counted.add(hashes)
        self._leaves.append(len(hashes))
        kept = [entry for entry in kept if hash(entry.url) in hashes]
        return _File(pages=len(hashes), kept=_packed(kept) if kept else b"")

    def _scan(self, sitemap: Sitemap) -> tuple[set[int], list[SitemapEntry]]:
        """The hashes of a file's URLs, and a random sample of its entries."""
        hashes: set[int] = set()
        kept: list[SitemapEntry] = []
        kept_share = 1.0
        for batch in self._in_scope(sitemap):
            by_hash = {hash(entry.url): entry for entry in batch}
            fresh = [entry for key, entry in by_hash.items() if key not in hashes]
            hashes.update(by_hash)
            if kept_share < 1:
                fresh = self._random.sample(fresh, round(len(fresh) * kept_share))
            kept += fresh
            while len(kept) > 2 * _KEPT:
                kept = self._random.sample(kept, len(kept) // 2)
                kept_share /= 2
        return hashes, kept

    def _in_scope(self, sitemap: Sitemap) -> Iterator[list[SitemapEntry]]:
        origin, scope = self._probe.origin, self._probe.scope
        for batch in sitemap.batches():
            inside = [entry for entry in batch if entry.url.startswith(scope)]
            if len(inside) < len(batch):
                others = (entry for entry in batch if not entry.url.startswith(origin + "/"))
                moved = (SitemapEntry(on_origin(entry.url, origin), entry.modified) for entry in others)
                inside += [entry for entry in moved if entry.url.startswith(scope)]
            self._entries += len(batch)
            yield inside

    def _families(self, urls: list[str], depth: int) -> list[_Family]:
        urls = [url for url in dict.fromkeys(urls) if url not in self._visited]
        self._visited.update(urls)
        room = max(1, self._probe.remaining // (2 if depth < 2 else 8))
        return [_Family(len(part), depth, spread(part, self._random.random())) for part in by_name(urls, room)]

    def _weighted(self, file: _File | None = None, weight: float = 1) -> Iterator[tuple[_Family, float]]:
        """Each family, and the number of files that each one read in it stands for."""
        for family in (file or self._root).families:
            each = weight * family.size / max(len(family.read), 1)
            yield family, each
            for child in family.read:
                yield from self._weighted(child, each)

    def _total(self, file: _File) -> tuple[float, float]:
        """The pages in and below a file, and the variance of that figure."""
        pages, variance = float(file.pages), 0.0
        for family in file.families:
            mean, scatter, inner = self._moments(family)
            read = len(family.read)
            pages += family.size * mean
            variance += family.size * (family.size - read) * scatter / max(read, 1) + inner
        return pages, variance

    def _moments(self, family: _Family) -> tuple[float, float, float]:
        """The mean and variance of the members' sizes, and the variance that sampling within members adds."""
        if not family.read:
            typical = self._typical
            return typical, 2 * typical**2, 0
        totals = [self._total(file) for file in family.read]
        sizes = [pages for pages, _ in totals]
        mean, count = sum(sizes) / len(sizes), len(sizes)
        # A few files understate the spread, so one made-up deviation joins theirs. Equal sizes are full shards.
        doubt = 0.5 / count if count > 1 and min(sizes) == max(sizes) > 0 else 1
        made_up = doubt * (mean or self._typical / count)
        # The sample is spread evenly, so a steady trend adds no error: only the steps between neighbours do.
        scatter = (sum((a - b) ** 2 for a, b in pairwise(sizes)) / 2 + made_up**2) / max(count - 1, 1)
        return mean, scatter, family.size / count * sum(variance for _, variance in totals)

    @property
    def _typical(self) -> float:
        return sum(self._leaves) / len(self._leaves) if self._leaves else 1

    def _gain(self, weighted: tuple[_Family, float]) -> tuple[bool, float]:
        """First a file of each family, then the one that narrows the interval most."""
        family, weight = weighted
        read = len(family.read)
        return not read, weight**2 * self._moments(family)[1] * max(read, 1) / (read + 1)
