"""How large a site is, how that was learned, and the ways in that spare it a crawl."""

from typing import Literal

from msgspec import Struct

from siterecon.model.exchange import Refusal
from siterecon.model.finding import Finding

SitemapKind = Literal["urlset", "index", "text", "feed", "none"]
Method = Literal[
    "counted",  # every sitemap was read
    "sampled",  # some files of a sitemap index were read, and scaled
    "crawled",  # there is no useful sitemap, and every page that a crawl may reach by links was read
    "links",  # estimated from the links on a sample of pages
    "pagination",  # estimated from the last-page numbers of listings
    "at-least",  # only a lower bound is known
    "unknown",
]


class SitemapFile(Struct, frozen=True):
    """A sitemap that was read, or that the site names and could not be read."""

    url: str
    kind: SitemapKind
    entries: int = 0
    problems: list[str] = []
    closed: bool = False  # by robots.txt


class SiteSection(Struct, frozen=True):
    path: str  # a first-level folder of the scope, such as `/news/`
    pages: int


class Freshness(Struct, frozen=True, kw_only=True):
    """What `lastmod` says. The `*_share` of a period is among dated pages, from 0 to 1."""

    dated_share: float  # of all pages
    week_share: float
    month_share: float
    year_share: float
    newest: str  # an ISO date, among the entries examined
    oldest: str


class Link(Struct, frozen=True):
    name: str
    url: str


class WayIn(Struct, frozen=True):
    """Something that the site advertises and that may spare it a crawl. It was not requested."""

    kind: Literal["feed", "api", "download", "json-ld"]
    name: str
    url: str
    allowed: bool | None = None  # by robots.txt; None on another host


class Size(Struct, frozen=True, kw_only=True):
    """The pages inside the crawl's scope. None stands for unknown throughout."""

    pages: int | None = None
    low: int | None = None
    high: int | None = None  # None beside a `low` means "at least"
    method: Method = "unknown"
    basis: str = ""  # a sentence that says what the figures rest on
    other_urls: int = 0  # what a crawl requests besides: dead links, redirects, files, views and unlisted pages
    sections: list[SiteSection] = []  # the largest first
    freshness: Freshness | None = None
    closed_share: float | None = None  # of `pages`, closed by robots.txt
    dead_share: float | None = None  # of `sampled_pages`, answering 404 or 410
    sampled_pages: int = 0
    mean_page_bytes: int | None = None  # on the wire
    sitemaps: list[SitemapFile] = []
    sitemaps_unread: int = 0  # named by the site, and left out for the budget
    search_links: list[Link] = []  # `site:` queries for a person to open
    ways_in: list[WayIn] = []


class SizeReport(Struct, frozen=True, kw_only=True):
    """What `siterecon sitemap` prints."""

    schema: int = 1
    source: str  # the scope, or the saved file
    size: Size
    findings: list[Finding]
    refusal: Refusal | None = None  # why the start page was not requested
