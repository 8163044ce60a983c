"""Count the pages that sitemaps list: all of them if the budget allows, or else a stratified sample of the files."""

import math
import threading
import zlib
from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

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
_FEWEST_FILES = 4  # of a family, before their spread is trusted
_CLOSE_ENOUGH = 0.01  # the relative standard error at which more files are not worth the site's effort

# Counting a file takes some 10 MB and waits for nothing, so the audits of a list lose no time by taking turns.
_COUNTING = threading.Lock()


@dataclass
class _File:
    """A sitemap that was read: its own pages, or the families of the sitemaps that it names."""

    pages: int = 0
    place: int = 0  # among its family, in the order of names
    kept: bytes = b""  # a sample of its entries, packed
    families: list["_Family"] = field(default_factory=list)


@dataclass
class _Family:
    """Sitemaps that are named alike, and so are expected to be of a size."""

    size: int
    depth: int
    waiting: list[tuple[int, str]]  # with their places in the order of names; the next one to read is the last
    read: list[_File] = field(default_factory=list)

    @property
    def is_barely_sampled(self) -> bool:
        return bool(self.waiting) and len(self.read) < _FEWEST_FILES

    @property
    def is_read(self) -> bool:
        return len(self.read) == self.size


class _Spread(NamedTuple):
    """Of the pages in a family's members."""

    mean: float
    variance: float
    variance_within: float  # what it adds that a member is an index, of which only a sample was read


def _packed(entries: list[SitemapEntry]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(entries), 1)


def _unpacked(data: bytes) -> list[SitemapEntry]:
    return msgspec.msgpack.decode(zlib.decompress(data), type=list[SitemapEntry])


def _hashes_of_spellings(url: str) -> set[int]:
    """A sitemap may name a folder with its index file, with only its slash, or with neither."""
    folder = url.removesuffix("index.html")
    spellings = (url, folder, folder.removesuffix("/"), url + "/", url + "index.html")
    return set(map(hash, spellings))


def _interval(pages: float, variance: float) -> tuple[int, int]:
    """Sizes are skewed, and a sample tends to miss the few large files: the interval is a ratio, and wider above."""
    log_error = math.sqrt(math.log1p(variance / pages**2))
    low = pages / math.exp(2.3 * log_error)
    high = pages * math.exp(3.4 * log_error)
    return int(low), math.ceil(high)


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
        self._leaves: list[int] = []  # the pages in each file read that is no index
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

    def read_feed(self) -> None:
        feed = walk.advertised_feed(self._probe)
        if feed:
            self._read(feed, 0, named=False)

    @property
    def unread(self) -> int:
        return sum(len(family.waiting) for family in self._all_families())

    def unlisted(self, urls: list[str]) -> list[str]:
        """Those of `urls` that it is certain no sitemap lists."""
        if self.unread:
            return []
        spellings = {url: _hashes_of_spellings(url) for url in urls}
        listed = self._counted.among(set().union(*spellings.values()))
        return [url for url in urls if listed.isdisjoint(spellings[url])]

    def sample(self, size: int) -> list[tuple[SitemapEntry, float]]:
        """About `size` entries, each with the number of pages that it stands for."""
        files = [
            (file, file.pages * weight) for family, weight in self._weighted() for file in family.read if file.kept
        ]
        total = sum(pages for _, pages in files)
        chosen = []
        for file, pages in files:
            kept = _unpacked(file.kept)
            fair_count = math.ceil(size * pages / total)
            count = min(len(kept), fair_count)
            chosen += [(entry, pages / count) for entry in self._random.sample(kept, count)]
        return chosen

    def estimate(self) -> Estimate:
        seen = sum(self._leaves)
        if not seen:
            return Estimate()
        files = counted(len(self._leaves), "sitemap")
        if not self.complete:
            basis = msg(
                "Counted {seen:,} in {files}, of which some could be read only in part.", seen=seen, files=files
            )
            return Estimate(seen, seen, None, "at-least", basis)
        if all(family.is_read for family in self._all_families()):
            return Estimate(seen, seen, seen, "counted", msg("Counted in {files}.", files=files))
        pages, variance = self._total(self._root)
        fewest_more, most_more = _interval(max(pages - seen, 1), variance)
        low = seen + fewest_more
        basis = msg("Counted {seen:,} in {files}, and scaled to those that were not read.", seen=seen, files=files)
        unlike_any_read = sum(weight for family, weight in self._weighted() if not family.read)
        guessed = unlike_any_read * self._typical
        if guessed > pages / 3:
            basis += msg(" Many are unlike any that was read, so there is no upper bound.")
            low = min(low, round(pages - guessed))
            return Estimate(round(pages), low, None, "sampled", basis)
        return Estimate(round(pages), low, seen + most_more, "sampled", basis)

    def _read_families(self, spare: int) -> None:
        while self.unread and self._probe.remaining and self._entries < MAX_ENTRIES:
            if self.unread > self._probe.remaining and self._has_enough(spare):
                return
            unfinished = [(family, weight) for family, weight in self._weighted() if family.waiting]
            family, _ = max(unfinished, key=self._gain)
            place, url = family.waiting.pop()
            file = self._read(url, family.depth)
            if file:
                file.place = place
                insort(family.read, file, key=lambda file: file.place)

    def _has_enough(self, spare: int) -> bool:
        is_out_of_requests = self._probe.remaining <= spare
        if any(family.is_barely_sampled for family in self._all_families()):
            return is_out_of_requests and bool(self._leaves)
        pages, variance = self._total(self._root)
        is_close_enough = math.sqrt(variance) < _CLOSE_ENOUGH * pages
        return pages > 0 and (is_out_of_requests or is_close_enough)

    def _read(self, url: str, depth: int, named: bool = True) -> _File | None:
        """None when the file's size stays unknown."""
        fetch, sitemap = walk.fetch_sitemap(self._probe, url)
        if sitemap is None:
            if named and not (fetch.refusal and fetch.refusal.reason == "budget"):
                self.files.append(walk.unreadable(url, fetch))
            self.settled &= walk.is_absent(fetch)
            if named and walk.is_absent(fetch):
                return _File()
            return None
        if sitemap.url != url and sitemap.url in self._visited:
            return _File()
        self._visited.add(sitemap.url)
        entries_before = self._entries
        kind = walk.kind_of(sitemap)
        if kind == "index":
            file = self._index(sitemap, depth)
        elif kind == "feed":
            file = _File()
            self.feed_entries += [entry for batch in self._in_scope(sitemap) for entry in batch][:_KEPT]
        else:
            with _COUNTING:
                file = self._leaf(sitemap)
        self.complete &= sitemap.complete or kind == "feed"
        self.files.append(SitemapFile(url, kind, self._entries - entries_before, sitemap.problems))
        return file

    def _index(self, sitemap: Sitemap, depth: int) -> _File:
        named = sitemap.urls
        urls = list(islice(named, walk.MAX_SITEMAPS))
        if next(named, None):
            sitemap.give_up(msg("it names more than {max_sitemaps:,} sitemaps", max_sitemaps=walk.MAX_SITEMAPS))
        self._entries += len(urls)
        if depth >= walk.MAX_NESTING:
            sitemap.give_up(msg("it is more than {max_nesting} indexes deep", max_nesting=walk.MAX_NESTING))
            return _File()
        return _File(families=self._families(urls, depth + 1))

    def _leaf(self, sitemap: Sitemap) -> _File:
        """Counts the pages that no earlier file listed."""
        random_state, entries = self._random.getstate(), self._entries
        hashes, kept = self._scan(sitemap, set())
        repeats = self._counted.among(hashes)
        if repeats:
            # The sample is of the new URLs alone. A replay needs the draws that one scan without the repeats makes.
            del hashes, kept
            self._random.setstate(random_state)
            self._entries = entries
            hashes, kept = self._scan(sitemap, repeats)
        self._counted.add(hashes)
        self._leaves.append(len(hashes))
        if not kept:
            return _File(pages=len(hashes))
        return _File(pages=len(hashes), kept=_packed(kept))

    def _scan(self, sitemap: Sitemap, left_out: set[int]) -> tuple[set[int], list[SitemapEntry]]:
        """The hashes of a file's URLs, and a random sample of its entries."""
        hashes: set[int] = set()
        kept: list[SitemapEntry] = []
        kept_share = 1.0
        for batch in self._in_scope(sitemap):
            by_hash = {hash(entry.url): entry for entry in batch}
            for key in left_out.intersection(by_hash):
                del by_hash[key]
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
        requests_a_family = 2 if depth < 2 else 8  # a deeper index has siblings that need requests too
        room = max(1, self._probe.remaining // requests_a_family)
        families = []
        for members in by_name(urls, room):
            waiting = spread(members, self._random.random())
            families.append(_Family(len(members), depth, waiting))
        return families

    def _all_families(self) -> list[_Family]:
        return [family for family, _ in self._weighted()]

    def _weighted(self, file: _File | None = None, weight: float = 1) -> Iterator[tuple[_Family, float]]:
        """Each family, and the number of files that each one read in it stands for."""
        for family in (file or self._root).families:
            member_weight = weight * family.size / max(len(family.read), 1)
            yield family, member_weight
            for member in family.read:
                yield from self._weighted(member, member_weight)

    def _total(self, file: _File) -> tuple[float, float]:
        """The pages in and below a file, and the variance of that figure."""
        pages = float(file.pages)
        variance = 0.0
        for family in file.families:
            sizes = self._spread(family)
            read = len(family.read)
            unread = family.size - read
            pages += family.size * sizes.mean
            variance += family.size * unread * sizes.variance / max(read, 1)
            variance += sizes.variance_within
        return pages, variance

    def _spread(self, family: _Family) -> _Spread:
        if not family.read:
            return _Spread(self._typical, 2 * self._typical**2, 0)
        totals = [self._total(file) for file in family.read]
        sizes = [pages for pages, _ in totals]
        count = len(sizes)
        mean = sum(sizes) / count
        # A few files understate the spread, so one made-up deviation joins theirs.
        made_up = mean or self._typical / count
        are_full_shards = count > 1 and min(sizes) == max(sizes) > 0
        if are_full_shards:
            made_up *= 0.5 / count
        # The sample is spread evenly, so a steady trend adds no error: only the steps between neighbours do.
        squared_steps = [(earlier - later) ** 2 for earlier, later in pairwise(sizes)]
        squared_deviations = sum(squared_steps) / 2 + made_up**2
        within = family.size / count * sum(variance for _, variance in totals)
        return _Spread(mean, squared_deviations / max(count - 1, 1), within)

    @property
    def _typical(self) -> float:
        """The pages to expect of a file that is unlike any that was read."""
        if not self._leaves:
            return 1
        return sum(self._leaves) / len(self._leaves)

    def _gain(self, weighted: tuple[_Family, float]) -> tuple[bool, float]:
        """How much one more file of a family is worth. Any first file beats the one that narrows the interval most."""
        family, weight = weighted
        read = len(family.read)
        variance = weight**2 * self._spread(family).variance
        narrowing = variance * max(read, 1) / (read + 1)
        return read == 0, narrowing
