"""Markdown for each page of a crawl, without what the site's pages share.

A page is read when it arrives, with as much of the template as is known by then. When the run ends, the pages for which
more has been learned are read again from the store. So the result does not depend on the order, or on interruptions.
"""

from collections import Counter

from msgspec.structs import replace

from siterecon.content.documents import content_of
from siterecon.content.ledger import MIN_PAGES, SAMPLE_PAGES, Ledger
from siterecon.content.pages import Repeats, Traits, read_page
from siterecon.content.pdf import is_pdf
from siterecon.crawler.outputs import Output
from siterecon.crawler.store import Store
from siterecon.formats.html import Page
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import site_of
from siterecon.model.content import MainContent
from siterecon.model.crawl import CrawlSummary, Ending, PageRecord
from siterecon.model.exchange import Exchange

_RELEARN_PAGES = 2 * MIN_PAGES  # while the sample grows, the template is worked out again after so many pages


class Corpus(Output):
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger
        self._templates: dict[str, frozenset[int]] = {}  # by site
        self._pages_read: Counter[str] = Counter()
        self._links: dict[str, list[str]] = {}  # of the last PDF that was read, by its URL

    @classmethod
    def start(cls, store: Store) -> "Corpus":
        return cls(store, Ledger.open(store.db))

    def describe(self, record: PageRecord, exchange: Exchange, page: Page | None) -> PageRecord:
        site = site_of(record.url)
        self._pages_read[site] += 1
        count = self._pages_read[site]
        if count % _RELEARN_PAGES == 0 and count <= SAMPLE_PAGES:
            self._templates.pop(site, None)
        return self._read(record, exchange, page, Repeats(self._template_of(site)))

    def links_of(self, record: PageRecord) -> list[str]:
        return self._links.pop(record.url, [])

    def finish(self, summary: CrawlSummary) -> CrawlSummary:
        if summary.ending is not Ending.INTERRUPTED:
            self.settle()
        return summary

    def start_over(self) -> None:
        self._ledger.forget_all()

    def settle(self) -> None:
        """Read the stored pages that have no Markdown yet, and then those that hold what is now known to repeat."""
        self._ledger.forget_outdated()
        for record, exchange in self._store.pages.kept(self._is_unread):
            self._store.pages.rewrite(self.describe(record, exchange, Page.of(exchange)))
        self._templates.clear()
        # Copies and teasers are known by the paragraphs that pages keep, and those change with the template.
        if self._read_outdated():
            self._read_outdated()
        self._store.database.commit()
        self._store.write_pages()

    def _read_outdated(self) -> bool:
        """Whether any page was read again."""
        has_read = False
        for record, exchange in self._store.pages.kept(self._is_outdated):
            repeats = self._repeats_in(record)
            if repeats:
                self._store.pages.rewrite(self._read(record, exchange, Page.of(exchange), repeats))
                has_read = True
        return has_read

    def _read(self, record: PageRecord, exchange: Exchange, page: Page | None, repeats: Repeats) -> PageRecord:
        if page and not is_pdf(exchange):
            content, traits = read_page(page, repeats)
            self._ledger.note(record, traits, replace(repeats, template=repeats.template & traits.marks))
            return _with_content(record, content)
        self._ledger.note(record)
        document = content_of(exchange, None)
        if document is None:
            return record
        self._links = {record.url: document.links}
        return replace(_with_content(record, document), title=document.title)

    def _is_unread(self, record: PageRecord) -> bool:
        return not self._ledger.knows(record.url)

    def _is_outdated(self, record: PageRecord) -> bool:
        return self._repeats_in(record) != self._ledger.left_out(record.url)

    def _repeats_in(self, record: PageRecord) -> Repeats | None:
        traits = self._ledger.traits(record.url)
        if traits is None:
            return None
        teased = [teaser.url for teaser in traits.teasers if teaser.openings & self._openings_of(teaser.url)]
        template = self._template_of(site_of(record.url)) & traits.marks
        return Repeats(template, frozenset(teased), self._is_copy(record, traits))

    def _is_copy(self, record: PageRecord, traits: Traits) -> bool:
        """Sites often name a wrong canonical URL, so the text has to agree."""
        original = record.canonical
        if not original:
            return False
        if url_key(original) == url_key(record.url):
            return False
        original_traits = self._ledger.traits(original)
        if original_traits is None or not original_traits.is_canonical:  # two pages may name each other
            return False
        return bool(traits.paragraphs) and traits.paragraphs <= original_traits.paragraphs

    def _openings_of(self, url: str) -> frozenset[int]:
        traits = self._ledger.traits(url)
        return traits.openings if traits else frozenset()

    def _template_of(self, site: str) -> frozenset[int]:
        if site not in self._templates:
            self._templates[site] = self._ledger.template_of(site)
        return self._templates[site]


def _with_content(record: PageRecord, content: MainContent) -> PageRecord:
    return replace(
        record,
        markdown=content.markdown,
        author=content.author,
        published=content.published,
        error=record.error or content.error,
    )
