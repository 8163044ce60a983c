"""Compares a page with all that the crawl has read before."""

from typing import NamedTuple

from siterecon.crawler.store.memory import Memory
from siterecon.formats.html import Page
from siterecon.formats.revisions import hashes_in, title_without_hashes, without_hashes
from siterecon.formats.shapes import Variation, is_numbered, kind_of, section_of
from siterecon.formats.traits import Figure, Traits, trait, traits_of
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import path_of

_TEMPLATE_PAGES = 3  # a line on this many different pages belongs to the site's template
_LEAST_NEW_SHARE = 0.25  # of the own text of a page that the site itself calls a variant
_COUNTER_STEP = 20  # a whole number that rises by no more than this from page to page counts visitors
_MOST_DIGITS = 18  # of a counter
_FEWEST_CODES = 4  # fewer may name the request or the build
_REMEMBERED = 10_000


class Reading(NamedTuple):
    is_new: bool  # it has text, media or figures that no earlier page had
    has_new_title: bool
    has_new_hash: bool  # it is the first to show a hash that its URL names, as the page of a commit is
    is_soft_404: bool
    is_copy: bool  # of the page at a plainer URL, or under another session id
    in_vain: list[Variation]  # without these, or with another value in them, the URL gave the same words
    wording: int
    whole: int
    relisted: list[str]  # the links that no earlier page of its kind had


class Reader:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._latest_numbers: dict[int, int] = {}  # by their label

    def has_read(self, url: str) -> bool:
        """That URL, or one that only adds an id or a token to it."""
        return self._memory.has(trait("read", url_key(url)))

    def has_read_revision(self, url: str) -> bool:
        """Any page under one of the URL's hashes."""
        revisions = [trait("hash", short) for short in hashes_in(url)]
        return any(map(self._memory.has, revisions))

    def has_read_at_any_revision(self, url: str) -> bool:
        return self._memory.has(trait("at any revision", without_hashes(url)))

    def read(self, page: Page, referrer: str | None, variations: list[Variation], is_disowned: bool) -> Reading:
        """The page is remembered from then on."""
        traits = traits_of(page)
        kind = kind_of(page.url)
        lines = {hashed for line in traits.lines for hashed in (line.words, line.unechoed)}
        figures = {trait(*figure) for figure in traits.figures if not self._is_counter(figure)}
        links = {trait(kind, url): url for url in page.links}
        # A permalink by hash may come first, and must not take the title from the page under its proper name.
        proper_title = trait("title", page.title)
        title = _title_at_revision(page) if hashes_in(page.url) else proper_title
        marks = {title, traits.whole, traits.small_numbers, trait("kind", kind), *figures, *traits.codes, *links}
        shown_hashes = {trait("shown", short) for short in traits.shown_hashes}
        marks |= shown_hashes
        seen = self._memory.counts(lines | marks | {proper_title})

        is_in_series = trait("kind", kind) in seen
        share = _new_share(traits, seen)
        if is_disowned:
            is_new = share > _LEAST_NEW_SHARE
        else:
            if is_in_series and is_numbered(page.url):
                figures.add(traits.small_numbers)  # scores or lottery draws; elsewhere they count a filter's hits
            new_figures = figures - seen.keys()
            new_codes = traits.codes - seen.keys()
            is_new = bool(share or new_figures) or len(new_codes) >= _FEWEST_CODES
        reading = Reading(
            is_new=is_new,
            has_new_title=title not in seen and proper_title not in seen,
            has_new_hash=not shown_hashes <= seen.keys(),
            is_soft_404=seen.get(traits.whole, 0) > 1 and self._is_below_its_copy(page.url, referrer, traits),
            is_copy=any(self.says(each.plainer, traits.wording) for each in variations),
            in_vain=[each for each in variations if self.says(each.plainer, trait("near", traits.wording))],
            wording=traits.unechoed_wording,
            whole=traits.whole,
            relisted=[url for hashed, url in links.items() if is_in_series and hashed not in seen],
        )
        # A page that only repeats a line does not make it a part of the template.
        most_pages = _TEMPLATE_PAGES if is_new else 1
        counted = {hashed for hashed in lines if seen.get(hashed, 0) < most_pages}
        unseen = marks - seen.keys()
        places = _places(page.url, variations, traits)
        self._memory.add({*counted, *unseen, *places, traits.whole})
        return reading

    def _is_counter(self, figure: Figure) -> bool:
        is_whole_number = figure.text.isdecimal() and len(figure.text) <= _MOST_DIGITS
        if not is_whole_number:
            return False
        if len(self._latest_numbers) > _REMEMBERED:
            self._latest_numbers.clear()
        number = int(figure.text)
        latest = self._latest_numbers.get(figure.label)
        self._latest_numbers[figure.label] = number
        return latest is not None and 0 < number - latest <= _COUNTER_STEP

    def _is_below_its_copy(self, url: str, referrer: str | None, traits: Traits) -> bool:
        """A relative link has led from a page to the same page, one folder down."""
        if referrer is None or _depth(url) <= _depth(referrer):
            return False
        return self.says(referrer, traits.whole)

    def says(self, url: str | None, hashed: int) -> bool:
        """Whether the page at `url` was read, and had this trait."""
        if url is None:
            return False
        return self._memory.has(trait(url_key(url), hashed))


def _title_at_revision(page: Page) -> int:
    """Where the URL names more than the revision, such as a file, another hash makes no other title."""
    title = page.title or ""
    section = section_of(page.url)
    if "…" in section or section.count("*") > 1:
        title = title_without_hashes(title)
    return trait("title at a revision", title)


def _depth(url: str) -> int:
    return path_of(url).removesuffix("/").count("/")


def _new_share(traits: Traits, seen: dict[int, int]) -> float:
    """Of the page's text without the site's template."""
    new = own = 0
    for line in traits.lines:
        pages = seen.get(line.words, 0) or seen.get(line.unechoed, 0)
        if pages < _TEMPLATE_PAGES:
            own += line.length
        if not pages:
            new += line.length
    return new / max(own, 1)


def _places(url: str, variations: list[Variation], traits: Traits) -> set[int]:
    """Traits that say what was read where."""
    own_key = url_key(url)
    places = {trait(own_key, traits.whole), trait(own_key, traits.wording)}
    if hashes_in(url):
        places.update(trait("hash", short) for short in hashes_in(url))
        places.add(trait("at any revision", without_hashes(url)))
    near = [own_key]
    for variation in variations:
        if variation.plainer and not variation.is_view:
            near.append(url_key(variation.plainer))
            if variation.may_be_session:
                places.add(trait(near[-1], traits.wording))
    for key in near:
        places |= {trait("read", key), trait(key, trait("near", traits.wording))}
    return places
