"""Learns which URLs of a site are worth a request, from how the pages of their families turned out.

A page is *idle* if it has no new content and no new lead. A family is the URLs that vary in one way, or share a kind
of path. Variants are left out once their family has only repeated other pages, and a series is cut where idle
pages lead only to idle pages. docs/choosing.md has the rules in full.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from siterecon.crawler.reading import Reader, Reading
from siterecon.crawler.skips import Objection
from siterecon.crawler.store.frontier import Frontier, Job
from siterecon.crawler.store.memory import Tally
from siterecon.formats import shapes
from siterecon.formats.html import Page
from siterecon.formats.revisions import hashes_in, numbers_a_revision
from siterecon.formats.shapes import Variation
from siterecon.formats.traits import trait
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import path_of, target_of
from siterecon.model.messages import msg

MAX_REPEATS = 6  # in a row, and two more for each further useful page that the family has had
MAX_REPEATS_PAST_IDLE = 2  # the same, for a URL that only idle pages link to
MAX_IDLE_CHAIN = 25  # idle pages, each found on the one before: a calendar
MAX_IDLE_OF_A_KIND = 40  # in a row at one path: facets, tokens
MAX_IDLE_IN_ALL = 120
MAX_FOLDER_REPEATS = 3
MAX_FOLDERS = 32

_SITE = ""  # the family of all URLs
_STALE_LEADS = 10  # after so many pages without content, a link to one more of a family that can multiply is no lead
_STALE_PLAIN_LEADS = 1000
_SHORT_CHAIN = 5
_FEW = 3
_SAMPLED = 8  # of the plain pages that lead nowhere, one in so many is read
_SAMPLED_LARGE = 32
_LARGE_PAGE = 50_000  # characters
_REMEMBERED = 100_000
_FEED = re.compile(r"(?:^|[=/])(?:rss2?|atom|feed)$", re.IGNORECASE)
_DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}/?$")


class Lesson(NamedTuple):
    chain: int = 0  # the idle pages in a row that lead to the page's links
    is_soft_404: bool = False


class Learning:
    """`is_open` tells the URLs that the crawl may request."""

    def __init__(self, frontier: Frontier, is_open: Callable[[str], bool]) -> None:
        self._frontier = frontier
        self._memory = frontier.memory
        self._reader = Reader(frontier.memory)
        self._is_open = is_open
        self._met: Counter[str] = Counter()  # in this run: pages by kind, by variation and by title
        self._stale: set[str] = set()  # the families whose latest page in this run had no new content
        self._has_indexed_pages = False
        self._most_repeats: int | None = None  # of any family. While it is low, no URL needs a look-up

    def objection(self, job: Job) -> Objection | None:
        return self._as_variant(job) or self._as_trap(job)

    def learn(self, job: Job, page: Page, new_links: list[str]) -> Lesson:
        variations = shapes.variations_of(page.url)
        if not self._is_worth_reading(job, page, variations, new_links):
            return Lesson()
        applying = [each for each in variations if self._applies(each, page.url)]
        is_revision = any(each.is_revision for each in applying)
        is_noindex = self._is_noindex(page)
        is_folded = canonical_of(page) is not None
        is_disowned = is_noindex or is_folded or is_revision
        reading = self._reader.read(page, job.referrer, variations, is_disowned)
        if is_noindex and numbers_a_revision(page.url):
            reading = reading._replace(is_new=False)  # a diff or an old text, which the site calls no page
        is_idle = not reading.is_new and not self._has_lead(page, applying, reading, new_links)
        if job.stored is None:  # a page that is fetched again repeats only itself
            for family in (_SITE, _kind_family(page.url), _shape_family(page.url)):
                self._count(family, reading.is_new, is_idle)
            # A listing may have shown all of an article, but not under the article's title.
            has_own_name = reading.has_new_title or reading.has_new_hash
            for variation in self._to_blame(applying, reading, is_idle):
                is_own_page = has_own_name and not variation.is_view and not is_noindex
                is_marked = is_folded or is_revision or (is_noindex and variation.is_view)
                self._count_variation(variation, reading, is_idle and not is_own_page, is_marked)
            if reading.is_new and job.chain > 0 and job.referrer:
                self._revive(job.referrer)
        if not is_idle:
            return Lesson()
        if reading.is_soft_404 and job.referrer and job.stored is None:
            self._drop_copies(job.referrer, reading)
        step = 0 if _is_archive_folder(page) else 1
        return Lesson(max(job.chain, 0) + step, reading.is_soft_404)

    def learn_from_feed(self, job: Job) -> None:
        """The feed of a page or a listing only repeats it."""
        for variation in shapes.variations_of(job.url):
            if _is_feed(variation) and job.stored is None:
                self._count(variation.name, is_new=False, is_idle=True, is_repeat=True)

    # Before a request

    def _as_variant(self, job: Job) -> Objection | None:
        if self._most_repeats is None:
            self._most_repeats = self._memory.most_repeats()
        if self._most_repeats < MAX_REPEATS_PAST_IDLE:
            return None
        for variation in shapes.variations_of(job.url):
            tally = self._memory.tally(variation.name)
            is_given_up = _is_spent(tally, job.chain) and self._applies(variation, job.url)
            if not is_given_up:
                continue
            if self._may_be_another_file(job.url, variation):
                continue
            if not job.chain and self._is_spot_check(variation.name, tally):
                return None
            detail = msg(
                "{count} URLs in a row with {variation} only repeated other pages",
                count=tally.repeats,
                variation=variation.name,
            )
            return Objection("variant", detail)
        return None

    def _may_be_another_file(self, url: str, variation: Variation) -> bool:
        """Where a family has had pages of their own, it may be the one way to a file at any revision."""
        if variation.plainer is not None or not hashes_in(url):
            return False
        return self._has_had_own_titles(variation.name) and not self._reader.has_read_at_any_revision(url)

    def _is_spot_check(self, family: str, tally: Tally) -> bool:
        """The gap grows by one with each check that finds a repeat."""
        passed_over = (tally.passed_over + 1) % (tally.repeats + 1)
        self._memory.set_tally(family, replace(tally, passed_over=passed_over))
        return passed_over == 0

    def _as_trap(self, job: Job) -> Objection | None:
        url = job.url
        folders = path_of(url).count("/")
        if folders > MAX_FOLDERS or shapes.folder_repeats(url) > MAX_FOLDER_REPEATS:
            return Objection("trap", msg("the path keeps growing"))
        if job.chain >= MAX_IDLE_CHAIN:
            shape = shapes.shape_of(url)
            return Objection(
                "trap", msg("{chain} pages like {url} in a row brought nothing new", chain=job.chain, url=shape)
            )
        if not job.chain:
            return None
        is_kind_idle = self._memory.tally(_kind_family(url)).idle >= MAX_IDLE_OF_A_KIND
        if not is_kind_idle and self._memory.tally(_SITE).idle < MAX_IDLE_IN_ALL:
            return None
        if shapes.can_multiply(url) or job.chain > _SHORT_CHAIN or self._is_idle_view(url):
            return Objection("trap", msg("variations of {kind} bring nothing new", kind=shapes.kind_of(url)))
        return None

    def _applies(self, variation: Variation, url: str) -> bool:
        """A URL is a variant only of what the crawl has. Otherwise it may be the one way to a page."""
        if variation.is_revision:
            return self._reader.has_read_revision(url)
        if variation.plainer is None:
            return True
        if "?" in url and _is_feed(variation):
            return True
        if variation.spans and self._has_had_pages(variation.spans):
            return False
        if variation.is_view:
            return self._frontier.covers(variation.plainer)
        return self._reader.has_read(variation.plainer)

    def _has_had_pages(self, family: str) -> bool:
        return self._memory.tally(family).useful > 0 or self._has_had_own_titles(family)

    def _has_had_own_titles(self, family: str) -> bool:
        return self._memory.has(trait("own", family))

    def _is_idle_view(self, url: str) -> bool:
        for variation in shapes.variations_of(url):
            is_idle = variation.is_view and self._memory.tally(variation.name).idle > 1
            if is_idle and self._applies(variation, url):
                return True
        return False

    # After a reply

    def _is_worth_reading(self, job: Job, page: Page, variations: list[Variation], new_links: list[str]) -> bool:
        """Reading the text costs as much as parsing did, and most pages of a plain site can teach nothing."""
        if len(self._met) > _REMEMBERED:
            self._met.clear()
            self._stale.clear()
        families = [_kind_family(page.url), *(each.name for each in variations), f"title {page.title}"]
        self._met.update(set(families))
        if job.chain > 0 or shapes.can_multiply(page.url):
            return True
        met = max(self._met[family] for family in families)
        is_small = len(page.source) < _LARGE_PAGE
        is_common = met > 2
        sampled = _SAMPLED if is_small else _SAMPLED_LARGE
        if is_common and met % sampled == 0:
            return True
        if not self._stale.isdisjoint(families):
            return True
        telling = new_links
        if not (is_common and is_small):  # then only links that could start an endless series call for a reading
            below = page.url.removesuffix("/") + "/"
            telling = [url for url in new_links if "?" in url or url.startswith(below)]
        return any(map(self._is_open, telling))

    def _drop_copies(self, found_on: str, reading: Reading) -> None:
        """The first of them all stays, since a site may answer unknown URLs with a real page."""
        for url in self._frontier.fetched_from(found_on):
            if self._reader.says(url, reading.whole):
                self._frontier.drop(url, "soft-404", msg("it gave the page that the site shows for any unknown URL"))

    def _to_blame(self, applying: list[Variation], reading: Reading, is_idle: bool) -> list[Variation]:
        """A family that spans paths counts only the first page from each."""
        if is_idle and reading.in_vain:
            applying = reading.in_vain + [each for each in applying if each.is_revision]
        return [variation for variation in applying if self._is_first_at_its_path(variation)]

    def _is_first_at_its_path(self, variation: Variation) -> bool:
        return not variation.spans or self._memory.tally(variation.spans) == Tally()

    def _is_noindex(self, page: Page) -> bool:
        """On a site that says it everywhere, as staging sites do, it tells nothing about a page."""
        directives = ",".join(page.meta_values("robots")).lower()
        if "noindex" not in directives:
            self._has_indexed_pages |= page.title is not None
            return False
        return self._has_indexed_pages and "?" in page.url

    def _is_placeholder(self, variation: Variation, reading: Reading) -> bool:
        """Many URLs that all say "deleted" or "no reviews yet" show nothing about the rest of their family."""
        if variation in reading.in_vain and self._memory.tally(variation.name).repeats >= _FEW:
            return False  # it has changed nothing on several different pages
        wording = trait(variation.name, reading.wording)
        is_known = self._memory.has(wording)
        self._memory.add([wording])
        return is_known

    def _has_lead(self, page: Page, variations: list[Variation], reading: Reading, new_links: list[str]) -> bool:
        """A second listing of the same items is as real as the first, so its links need only be new to its kind."""
        if reading.is_soft_404:
            return False
        is_view = any(each.is_view for each in variations)
        links: Iterable[str] = self._frontier.never_found(new_links) + reading.relisted
        if ("?" in page.url or hashes_in(page.url)) and variations:  # variants that link to one another list nothing
            links = filter(self._is_promising, links)
        return any(self._is_lead(url, page.url, is_view) for url in links)

    def _is_promising(self, url: str) -> bool:
        """A plain URL, or one whose families' latest pages were new. If this judges too harshly, `_revive` mends it."""
        if "?" not in url and not hashes_in(url):
            return True
        families = [each.name for each in shapes.variations_of(url) if self._applies(each, url)]
        if not families and shapes.count_options(url):
            families = [_shape_family(url)]
        tallies = map(self._memory.tally, families)
        return all(tally.useful and not tally.stale for tally in tallies)

    def _revive(self, url: str) -> None:
        """A page that seemed idle has led to a new one, so the rest of its families may too."""
        for variation in shapes.variations_of(url):
            tally = self._memory.tally(variation.name)
            if tally.repeats:
                self._memory.set_tally(variation.name, Tally(useful=tally.useful + 1))
                self._frontier.reopen_variants()

    def _is_lead(self, url: str, found_on: str, is_found_on_view: bool) -> bool:
        """A link to another sort of page, whose family has lately had content."""
        is_same_sort = shapes.shape_of(url) == shapes.shape_of(found_on)
        if is_same_sort or shapes.is_growing(url):
            return False
        patience = _STALE_LEADS if shapes.can_multiply(url) else _STALE_PLAIN_LEADS
        if self._memory.tally(_shape_family(url)).stale >= patience:
            return False
        for variation in shapes.variations_of(url):
            if variation.is_view and shapes.narrows(url, found_on):
                return False
            tally = self._memory.tally(variation.name)
            if variation.is_view:
                is_doubtful = is_found_on_view or tally.stale > 0
            else:
                is_doubtful = variation.may_be_session or tally.stale >= _FEW
            if is_doubtful and self._applies(variation, url):
                return False
        return self._is_open(url)

    def _count_variation(self, variation: Variation, reading: Reading, is_idle: bool, is_marked: bool) -> None:
        """`is_marked`: the site or the URL itself says that the page is a variant, so it is no placeholder."""
        if reading.has_new_title:
            self._memory.add([trait("own", variation.name)])
        is_repeat = is_idle and (is_marked or reading.is_copy or not self._is_placeholder(variation, reading))
        self._count(variation.name, reading.is_new, is_idle, is_repeat)

    def _count(self, family: str, is_new: bool, is_idle: bool, is_repeat: bool = False) -> None:
        before = self._memory.tally(family)
        if is_new:
            after = Tally(useful=before.useful + 1)
        elif is_idle:
            after = replace(before, stale=before.stale + 1, idle=before.idle + 1, repeats=before.repeats + is_repeat)
        else:
            after = Tally(useful=before.useful, stale=before.stale + 1)
        self._memory.set_tally(family, after)
        if after.stale:
            self._stale.add(family)
        else:
            self._stale.discard(family)
        if self._most_repeats is not None:
            self._most_repeats = max(self._most_repeats, after.repeats)
        if _is_spent(before, chain=1) and not is_idle:
            self._frontier.reopen_variants()


def canonical_of(page: Page) -> str | None:
    """The other URL that a page with a query names as its own. Templates that name the home page say nothing."""
    if "?" not in page.url:
        return None
    for url, _ in page.related("canonical"):
        is_another = url_key(url) != url_key(page.url)
        if is_another and target_of(url) != "/":
            return url
    return None


def _is_feed(variation: Variation) -> bool:
    return variation.is_view and bool(_FEED.search(variation.name))


def _is_spent(tally: Tally, chain: int) -> bool:
    least = MAX_REPEATS_PAST_IDLE if chain > 0 else MAX_REPEATS
    further_useful = max(0, tally.useful - 1)
    return tally.repeats >= least + 2 * further_useful


def _kind_family(url: str) -> str:
    return f"kind {shapes.kind_of(url)}"


def _shape_family(url: str) -> str:
    return f"shape {shapes.shape_of(url)}"


def _is_archive_folder(page: Page) -> bool:
    """A year or a month that leads down to its months or days, and unlike a calendar's not on to its neighbours."""
    dated = [url for url in page.links if _DATE_FOLDER.search(url)]
    onward = [url for url in dated if not page.url.startswith(url)]
    if not onward:
        return False
    return all(url.startswith(page.url) for url in onward)
