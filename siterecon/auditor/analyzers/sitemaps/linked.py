"""Estimate the number of pages from links, for a site without a useful sitemap.

Pages that list others are read first, and then a sample of the rest. `recapture.py` says what that leaves unseen.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from siterecon.auditor.analyzers.sitemaps.estimate import Estimate, evenly, page_key, seeded
from siterecon.auditor.analyzers.sitemaps.pagination import Listing, first_page, page_number, stated_last
from siterecon.auditor.analyzers.sitemaps.recapture import Group, Kind, Node, live_shares, unseen_pages
from siterecon.auditor.analyzers.sitemaps.shares import first_folder
from siterecon.auditor.analyzers.sitemaps.views import Views, is_named_as_view
from siterecon.auditor.probe import Probe
from siterecon.formats.html import Page
from siterecon.formats.media import is_file_url, is_media_url
from siterecon.formats.own_content import own_content
from siterecon.formats.quantities import counted
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.messages import msg

MAX_BYTES = 8_000_000  # of HTML to parse
MAX_KNOWN = 200_000

_NOTHING_NEW = 10  # so many pages in a row without a new link end the sampling
_FEWEST_PAGES = 5  # nothing is extrapolated from fewer
_HUB = re.compile(
    r"(?:contents?|toc|site_?-?map|archives?|all|a-?z|catalog(?:ue)?|directory|categories|annotated|classes|files"
    r"|modules|pages|doclist|docs|documentation|reference|all-?(?:classes|pages|posts|products)[\w-]*"
    r"|(?:gen|book|mod|py-mod|doc|keyword_|site|api-?|concept-|\w{1,20}_)index|index-all)(?:\.\w{2,5}|/)?$",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_LEADS_NOWHERE = ("robots", "scope", "unwanted", "redirects")  # refusals of a redirect; any other ends the sampling


def looks_like_a_page(url: str) -> bool:
    """Not a file to download, nor another view of a page, such as a listing in another order."""
    return not (is_file_url(url) or is_named_as_view(url))


def _distance_from_top(node: Node) -> tuple[int, bool, int]:
    """In one folder, a table of contents comes before an index of words."""
    return node.url.count("/"), "index" in page_key(node.url), node.kind.depth


class Linked:
    """The pages that a crawl could reach from the start page. Those closed to it are left out."""

    def __init__(self, probe: Probe, home: Exchange) -> None:
        self.fetches: list[Fetch] = []
        self._probe = probe
        self._shift = seeded(probe.scope).random()
        self._nodes: dict[str, Node] = {}
        self._listings: dict[str, Node] = {}
        self._groups: defaultdict[Kind, Group] = defaultdict(Group)
        self._digests_by_title: dict[str | None, set[str]] = {}
        self._views = Views(is_known=lambda url: page_key(url) in self._nodes)
        self._files: set[str] = set()
        self._hubs: list[Node] = []
        self._hub_requests = probe.remaining // 3
        self._bytes = 0
        self._nothing_new = 0  # the latest pages in a row that had no new link
        self._missed_links = False  # some page's links could not be seen
        self._home = Node(home.url, self._kind(home.url, 0), is_read=True)
        self._nodes[page_key(home.url)] = self._home
        self._groups[self._home.kind].live += 1
        if not self._links_of(self._home, home) and probe.home:
            self._missed_links = bool(probe.home.tree.select_one("script") or probe.home.links)

    def add(self, urls: Iterable[str]) -> None:
        """Pages known from elsewhere, such as a feed."""
        for url in urls:
            is_new = page_key(url) not in self._nodes
            if is_new and looks_like_a_page(url) and self._probe.may_sample(url):
                self._discover(url, self._home)

    def read(self) -> None:
        while self._probe.remaining and self._bytes < MAX_BYTES and len(self._nodes) < MAX_KNOWN:
            if self._nothing_new >= _NOTHING_NEW and self._unread > self._probe.remaining:
                return
            chosen = self._next_hub() or self._next_last_page()
            node = chosen or self._next_at_random()
            if node is None:
                return
            if not self._visit(node, at_random=chosen is None):
                return

    def estimate(self) -> Estimate:
        read = self._live_pages_read
        if not self._unread and not self._missed_links:
            return Estimate(read, read, read, "crawled", msg("Every page that a crawl may reach by links was read."))
        live = live_shares(self._groups)
        live_unread = sum(group.unread * live[kind] for kind, group in self._groups.items())
        known = read + round(live_unread)
        figures = {"pages": counted(read, "page"), "known": known}
        if not self._can_extrapolate():
            basis = msg("Links on {pages} lead to {known:,}, and nothing shows how many more there are.", **figures)
            return Estimate(known, known, None, "at-least", basis)
        unseen = unseen_pages(self._groups)
        live_unseen = sum(count * live[node.kind] for node, count in unseen.items())
        pages = known + round(live_unseen)
        low = max(read, math.ceil(pages / 2))
        if any(listing.unlinked for group in self._groups.values() for listing in group.listings):
            basis = msg(
                "Links on {pages} lead to {known:,}; the rest is scaled from the last-page numbers of listings.",
                **figures,
            )
            return Estimate(pages, low, 2 * pages, "pagination", basis)
        basis = msg("Links on {pages} lead to {known:,}; the rest is estimated from how often links recur.", **figures)
        return Estimate(pages, low, 2 * pages, "links", basis)

    def void_links(self) -> int:
        """Links that cost a crawl a request and give it no page."""
        live = live_shares(self._groups)
        dead = 0.0
        for kind, group in self._groups.items():
            dead += group.void + group.unread * (1 - live[kind])
        read = self._live_pages_read
        pages = self.estimate().pages or read
        views = self._views.requests(scale=pages / read)
        return round(dead) + len(self._files) + views

    def sections(self) -> Counter[str]:
        """The estimate by first folder."""
        estimate = self.estimate()
        weights: defaultdict[Node, float] = defaultdict(float)
        if estimate.high:
            weights.update(unseen_pages(self._groups))
        for node in set(map(self._listing_of, self._nodes.values())):
            weights[node] += node.pages
        live = live_shares(self._groups)
        folders: defaultdict[str, float] = defaultdict(float)
        for node, weight in weights.items():
            folders[first_folder(node.url, self._probe.scope)] += weight * live[node.kind]
        scale = (estimate.pages or 0) / sum(folders.values())
        pages = {folder: round(weight * scale) for folder, weight in sorted(folders.items())}
        return Counter(pages)

    @property
    def _live_pages_read(self) -> int:
        return sum(group.live for group in self._groups.values())

    @property
    def _unread(self) -> int:
        return sum(group.unread for group in self._groups.values())

    # What the pages show

    def _kind(self, url: str, depth: int, is_paged: bool = False) -> Kind:
        """A URL's shape is its first folder, the number of its folders, and the names in its query."""
        key = page_key(url)
        path, _, query = key.partition("?")
        parameters = [pair.partition("=")[0] for pair in query.split("&")]
        folder = _DIGITS.sub("*", first_folder(key, self._probe.scope))
        return Kind(depth, is_paged, f"{folder} {path.count('/')} {path.endswith('/')} {sorted(parameters)}")

    def _discover(self, url: str, parent: Node) -> Node:
        key = page_key(url)
        depth = parent.kind.depth + 1
        numbered = page_number(url)
        if numbered:
            node = Node(url, self._join_listing(url, depth, *numbered))
        else:
            node = Node(url, self._kind(url, depth))
            file_name = key.removesuffix("/").rpartition("/")[2]
            if _HUB.match(file_name):
                self._hubs.append(node)
        self._nodes[key] = node
        self._groups[node.kind].waiting.append(node)
        return node

    def _join_listing(self, url: str, depth: int, name: str, number: int, counts_items: bool) -> Kind:
        if name not in self._listings:
            kind = self._kind(first_page(name), depth, is_paged=True)
            listing = Listing(counts_items)
            self._groups[kind].listings.append(listing)
            self._listings[name] = Node(url, kind, listing=listing)
        whole = self._listings[name]
        if whole.listing:
            whole.listing.urls[number] = url
        return whole.kind

    def _links_of(self, source: Node, exchange: Exchange) -> list[Node]:
        """The pages that `source` links to, each once. All the later pages of a listing count as one."""
        own = self._listing_of(source)
        targets = []
        self._nothing_new += 1
        for url in self._probe.follow(exchange):
            node = self._nodes.get(page_key(url))
            if node is None and self._is_page(url):
                node = self._discover(url, source)
                self._nothing_new = 0
            if node:
                targets.append(self._listing_of(node))
        links = [node for node in dict.fromkeys(targets) if node is not own]
        for node in links:
            node.holders += 1
        listings = [node.listing for node in (own, *links) if node.listing]
        page = self._probe.page(exchange)
        if page and len(listings) == 1:
            listings[0].stated_last = listings[0].stated_last or stated_last(page.source)
        self._bytes += len(exchange.body)
        return links

    def _is_page(self, url: str) -> bool:
        """A link that is no page is noted here, since a crawl may still spend a request on it."""
        if is_media_url(url) or self._views.takes(url):
            return False
        if is_file_url(url):
            self._files.add(url)
            return False
        return True

    def _listing_of(self, node: Node) -> Node:
        """The node for the whole listing of which `node` is a later page, or else `node` itself."""
        numbered = node.kind.is_paged and page_number(node.url)
        if not numbered:
            return node
        name, _, _ = numbered
        return self._listings[name]

    def _visit(self, node: Node, at_random: bool) -> bool:
        """False if no more can be asked for."""
        fetch = self._probe.sample(node.url, msg("sample page"))
        if fetch.refusal and not (fetch.hops and fetch.refusal.reason in _LEADS_NOWHERE):
            return False
        self.fetches.append(fetch)
        group = self._groups[node.kind]
        group.waiting.remove(node)
        node.is_read = True
        if fetch.final and not fetch.found and fetch.final.status not in (401, 403, 404, 410):
            self._missed_links = True
            group.live += 1
            return True
        listing = self._listing_of(node).listing
        seemed_last = listing is not None and listing.last == node.url
        links = []
        if fetch.found and self._is_new_page(node, fetch.found):
            group.live += 1
            links = self._links_of(node, fetch.found)
        else:
            group.void += 1
        is_typical = at_random
        if listing:
            is_typical = listing.last != node.url  # the last page is not full
            listing.end_tried |= seemed_last
            listing.slides |= seemed_last and is_typical and not listing.stated_last
        if is_typical:
            group.samples.append(links)
        return True

    def _is_new_page(self, node: Node, exchange: Exchange) -> bool:
        page = self._probe.page(exchange)
        if page is None:
            return False
        return self._claim(node, page.url) and not self._is_copy(page)

    def _claim(self, node: Node, final_url: str) -> bool:
        """False if the page redirected to one that was read already."""
        other = self._nodes.setdefault(page_key(final_url), node)
        if other is node:
            return True
        if other.is_read:
            return False
        other.is_read = True
        self._groups[other.kind].waiting.remove(other)
        return True

    def _is_copy(self, page: Page) -> bool:
        """Such as a soft 404, whose relative links lead to ever more. Only pages that share a title are compared."""
        if page.title not in self._digests_by_title:
            self._digests_by_title[page.title] = set()
            return False
        digests = self._digests_by_title[page.title]
        digest = own_content(page).digest()
        is_copy = digest in digests
        digests.add(digest)
        return is_copy

    # What to read next

    def _next_hub(self) -> Node | None:
        """A page whose name says that it lists others, the nearest to the top first."""
        hubs = [node for node in self._hubs if not node.is_read]
        if not hubs or not self._hub_requests:
            return None
        self._hub_requests -= 1
        return min(hubs, key=_distance_from_top)

    def _next_last_page(self) -> Node | None:
        """The highest page number on show may be the end of a listing, or only of a window that slides along it."""
        for group in self._groups.values():
            for listing in group.listings:
                # Every third request is left to the rest of the site.
                if listing.slides and not self._last(listing).is_read and self._probe.remaining % 3:
                    return self._last(listing)
            if group.samples and group.listings and not any(listing.end_tried for listing in group.listings):
                last = self._last(max(group.listings, key=lambda listing: max(listing.urls)))
                if not last.is_read:
                    return last
        return None

    def _next_at_random(self) -> Node | None:
        groups = [group for group in self._groups.values() if group.waiting]
        if not groups:
            return None
        group = max(groups, key=lambda group: group.promise)
        ends = {listing.last for listing in group.listings}
        choice = [node for node in group.waiting if node.url not in ends] or group.waiting
        point = evenly(self._shift, len(group.samples))
        return choice[int(point * len(choice))]

    def _last(self, listing: Listing) -> Node:
        return self._nodes[page_key(listing.last)]

    # Sites with no end in sight

    def _can_extrapolate(self) -> bool:
        if self._live_pages_read < _FEWEST_PAGES or not self._unread:
            return False
        return not (self._has_unknown_ends() or self._is_chain())

    def _has_unknown_ends(self) -> bool:
        """Where one listing hid its last page, so may the others of its kind."""
        for group in self._groups.values():
            if not any(listing.slides for listing in group.listings):
                continue
            if not all(self._last(listing).is_read for listing in group.listings):
                return True
        return False

    def _is_chain(self) -> bool:
        """Most pages led one step further, and nothing tells how many steps there are."""
        deepest = max(kind.depth for kind, group in self._groups.items() if group.waiting)
        return deepest > len(self.fetches) / 2
