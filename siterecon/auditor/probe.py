"""An analyzer's view of the site: what is known already, and a way to ask for more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from siterecon.auditor.links import LinkRules
from siterecon.auditor.observations import Fetched
from siterecon.config.options import AuditOptions
from siterecon.formats.exclusions import Exclusions
from siterecon.formats.html import Page
from siterecon.formats.media import is_not_media
from siterecon.formats.robots import Robots
from siterecon.formats.urls import folder_of, in_scope, origin_of, same_site, site_of
from siterecon.model.bodies import body_size
from siterecon.model.exchange import Exchange, Fetch, Refusal, Role
from siterecon.model.messages import msg
from siterecon.model.plan import Exclusion, IgnoredParameter
from siterecon.model.statuses import GONE_STATUSES, is_failure, is_transient
from siterecon.net.client import MAX_BAD_IN_A_ROW, Client
from siterecon.net.lookups import Lookups
from siterecon.net.permissions import Admit
from siterecon.net.redirects import Step, follow_redirects
from siterecon.net.transport import MAX_PAGE_BYTES, Request
from siterecon.permission import Permission
from siterecon.permission.files import WELL_KNOWN_FILES
from siterecon.permission.readings import Reply
from siterecon.permission.rules import SiteRules, is_robots_url

if TYPE_CHECKING:
    from siterecon.auditor.rendering import Renderings
    from siterecon.browser.renderer import Renderer

_MOST_FORWARDS = 3
_DECIDING_REQUESTS = 3 + len(WELL_KNOWN_FILES)  # as a rule: robots.txt, the start page, the terms and the signal files


class AuditProgress(Struct, frozen=True):
    """Given before each request. What is left is an estimate, and counts that request."""

    why: str
    requests_done: int
    requests_left: int
    seconds_left: float


OnProgress = Callable[[AuditProgress], None]


class Sampling(Struct, frozen=True):
    """What a crawl that follows the audit asks of it."""

    wanted: Callable[[str], bool] | None = None  # the user's own filters on ordinary pages
    is_on: bool = True  # False where the crawl must choose its pages itself
    keeps_trees: bool = False  # for the crawl to reuse. A tree takes many times the memory of its page


class Probe:
    """`start_url` and `scope` follow the site's redirects once `enter` has been called.

    `known` are replies from an earlier phase. Without `remembers`, nothing is added to them.
    """

    def __init__(
        self,
        client: Client,
        start_url: str,
        options: AuditOptions | None = None,
        *,
        lookups: Lookups | None = None,
        sampling: Sampling | None = None,
        known: Fetched | None = None,
        remembers: bool = True,
        on_progress: OnProgress | None = None,
        renderer: "Renderer | None" = None,
    ) -> None:
        known = known or Fetched()
        self.client = client
        self._timed_client = client
        self._on_progress = on_progress
        self.options = options or AuditOptions()
        self.lookups = lookups
        self.purpose = client.visitor.purpose
        self.agent = client.identity.agent
        self.links = LinkRules(client, known.acting)
        self.replies = dict(known.replies)
        self.left_out: list[Refusal] = []
        self.renderings = _renderings_by(renderer)
        self.entry = known.entry or Fetch([], Refusal(start_url, "unwanted", msg("it was not asked for")))
        self.home: Page | None = None
        self.first_url = start_url
        self.exclusions: list[Exclusion] = []
        self.ignored_parameters: list[IgnoredParameter] = []
        self._excluded = Exclusions()
        self._sampling = sampling or Sampling()
        self._remembers = remembers
        self._pages: dict[str, tuple[Exchange, Page | None]] = {}
        self._sampled: set[str] = set()
        self._plainly_linked: set[str] = set()  # URLs that some page has linked to with no mark against following
        self._bad_samples = 0  # the latest requests in a row that failed
        self.move_to(start_url, folder_of(start_url))

    def move_to(self, start_url: str, scope: str, home: Page | None = None) -> None:
        self.start_url = start_url
        self.scope = scope
        self.origin = origin_of(start_url)
        self.home = home or self.home
        self._permission: Permission | None = None

    def enter(self) -> None:
        """Fetch the start URL. The scope is the origin where that ends, below the start URL's folder."""
        self.entry = self._fetch(Request(url=self.start_url), msg("start page"))
        if self.entry.refusal and self.entry.refusal.reason == "redirects":
            return
        self.entry = self._forwarded(self.entry)
        url = self._end_of_entry()
        self.move_to(url, self._scope_for(url), self._page_of(self.entry))
        if self.entry.found:
            self.follow(self.entry.found)  # to learn which links act before any is asked for

    def leave_out(self, exclusions: list[Exclusion], ignored: list[IgnoredParameter]) -> None:
        """These go into the plan, and from now on the audit's own sample keeps to them."""
        self.exclusions = exclusions
        self.ignored_parameters = ignored
        self._excluded = Exclusions(exclusions, ignored)

    # What is known

    @property
    def permission(self) -> Permission:
        """For our own requests to the start origin."""
        if self._permission is None:
            self._permission = self.client.permission(self.start_url)
        return self._permission

    @property
    def audited(self) -> Permission:
        """For the agent that the audit answers for."""
        return self.permission.answering_for(self.agent)

    @property
    def rules(self) -> SiteRules:
        return self.permission.rules

    @property
    def robots(self) -> Robots:
        return self.rules.robots

    @property
    def robots_url(self) -> str:
        return self.rules.url

    @cached_property
    def now(self) -> float:
        """When the visit began, from its first exchange so that a replay has the same."""
        first = self.exchanges or self.rules.fetch.hops
        if not first:
            return self.client.clock.now()
        return first[0].started_at

    @property
    def exchanges(self) -> list[Exchange]:
        budget = self.client.limits.budget
        return list(budget.exchanges) if budget else []

    @property
    def remaining(self) -> int:
        if self.renderings and not self.renderings.has_room:
            return 0
        return self.client.remaining(self.start_url)

    def allowed(self, url: str) -> bool:
        """Whether the start origin's robots.txt lets us fetch this path. Makes no request."""
        return self.permission.refusal(url, self.now) is None

    def action_of(self, url: str) -> str | None:
        return self.links.action_of(url, self.start_url)

    def may_sample(self, url: str) -> bool:
        if not in_scope(url, self.scope) or not self._is_wanted(url):
            return False
        return self.allowed(url) and not self.action_of(url)

    def may_follow(self, exchange: Exchange) -> bool:
        """Whether the page as a whole lets crawlers follow its links, or a grant does."""
        if self.links.is_granted(exchange.url):
            return True
        return not self.links.says_nofollow(exchange, self.page(exchange))

    def page(self, exchange: Exchange) -> Page | None:
        """With a renderer, a page that is empty without JavaScript is rendered, which makes requests."""
        known, page = self._pages.get(exchange.url, (None, None))
        if known is exchange:
            return page
        page = Page.of(exchange)
        if page and self.renderings:
            page = self._as_shown(self.renderings, exchange, page)
        if self._remembers:
            if not self._sampling.keeps_trees:
                self._pages = {url: kept for url, kept in self._pages.items() if kept[1] is self.home}
            self._pages[exchange.url] = exchange, page
        return page

    def follow(self, exchange: Exchange) -> list[str]:
        """The links of a page that may be sampled."""
        page = exchange.ok and self.page(exchange)
        if not page:
            return []
        unread = set(page.links) - {page.url}
        if not self.client.credentials.in_use and not self.links.says_nofollow(exchange, page):
            unread -= self._plainly_linked  # reading a link's label is slow, so each URL's is read once
        marks = self.links.marks(exchange, page, unread)
        self.links.acting.update(marks.acting)
        avoided = marks.forms | marks.nofollow
        self._plainly_linked |= unread - avoided
        urls = dict.fromkeys(self._excluded.stripped(url) for url in page.links if url not in avoided)
        return [url for url in urls if self.may_sample(url) and not self._excluded.excluding(url)]

    def nofollow_links(self) -> list[str]:
        """The start page's links in scope, if nofollow keeps a crawl from every one of them."""
        start = self.entry.found
        if start is None or self.home is None:
            return []
        if any(url != start.url for url in self.follow(start)):
            return []
        links = [url for url in self.home.links if url != start.url and self.may_sample(url)]
        marked = self.links.marks(start, self.home, links).nofollow
        return [url for url in links if url in marked]

    def fetched(self) -> Fetched:
        pages = {}
        for url, (exchange, page) in self._pages.items():
            if page and exchange is self.replies.get(url):
                pages[url] = page
        rendered: dict[str, Exchange] = {}
        if self.renderings:
            rendered = {url: rendering.page for url, rendering in self.renderings.whole.items()}
        return Fetched(
            replies=dict(self.replies),
            pages=pages,
            sampled=frozenset(self._sampled),
            acting=dict(self.links.acting),
            entry=self.entry,
            rendered=rendered,
        )

    # Asking for more

    def get(
        self,
        url: str,
        why: str,
        *,
        offsite: bool = False,
        spare: int = 0,
        headers: dict[str, str] | None = None,
        max_bytes: int = MAX_PAGE_BYTES,
        spills: Callable[[bytes], bool] | None = None,
    ) -> Fetch:
        """Fetch a file. `offsite` is for a URL that the site named; `spare` leaves that many requests to others."""

        def admit(hop: str) -> Refusal | None:
            is_on_site = site_of(hop) == site_of(self.start_url)
            if not (is_on_site or offsite):
                return Refusal(hop, "scope", msg("it is on another site"))
            if spare and self._timed_client.remaining(self.start_url) <= spare:
                return Refusal(hop, "budget", msg("the audit's budget was kept for more telling requests"))
            return None

        return self._fetch(Request(url=url, headers=headers or {}, max_bytes=max_bytes, spills=spills), why, admit)

    def sample(self, url: str, why: str, *, decides: bool = False) -> Fetch:
        """Fetch an ordinary page, as the crawl would. One that the decision needs is fetched even with sampling off."""

        def admit(hop: str) -> Refusal | None:
            if not in_scope(hop, self.scope):
                return Refusal(hop, "scope", msg("it is outside the scope"))
            if not ((self._sampling.is_on or decides) and self._is_wanted(hop)):
                return Refusal(hop, "unwanted", msg("the crawl's own limits leave it out"))
            if self._bad_samples >= MAX_BAD_IN_A_ROW:
                return Refusal(hop, "budget", msg("the site refused or failed one page after another"))
            self._sampled.add(hop)
            return None

        fetch = self._fetch(Request(url=url, role=Role.SAMPLE, wants_type=is_not_media), why, admit)
        if fetch.final and is_failure(fetch.final):
            self._bad_samples += 1
            if is_transient(fetch.final):  # the client has tried it twice
                self._bad_samples += 1
        elif fetch.final:
            self._bad_samples = 0
        return fetch

    def read_signals(self) -> Permission:
        """`audited`, with the site-wide signal files."""
        self._permission = self.client.whole_permission(self.start_url, self._fetch)
        return self.audited

    def reply_of(self, exchange: Exchange) -> Reply:
        return self.client.reply_of(exchange, self.page(exchange), self._fetch)

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """The decision needs the requests of the block, so the budget's time does not limit them."""
        limits = self._timed_client.limits
        if limits.budget:
            self.client = self._timed_client.under(replace(limits, budget=limits.budget.untimed()))
        try:
            yield
        finally:
            self.client = self._timed_client

    @property
    def is_stopped(self) -> bool:
        return self.client.stop.is_set()

    def stop(self) -> None:
        """Every later request is refused."""
        self.client.stop.set()
        if self.lookups:
            self.lookups.stop.set()

    def _as_shown(self, renderings: "Renderings", exchange: Exchange, sent: Page) -> Page:
        from siterecon.browser.traffic import Terms

        spare = _DECIDING_REQUESTS if self.home is None else 0  # the start page may not take what the rest needs
        return renderings.page(exchange, sent, Terms(self.client, self.action_of, spare))

    def _report_progress(self, url: str, why: str) -> None:
        if self._on_progress is None:
            return
        done = len(self.exchanges)
        left = max(1, _DECIDING_REQUESTS - done, self._timed_client.remaining(url))
        gap_seconds = self.client.pacers.for_url(url).gap_seconds(self.client.limits.pace)
        self._on_progress(AuditProgress(why, done, left, left * gap_seconds))

    def _is_wanted(self, url: str) -> bool:
        wanted = self._sampling.wanted
        if wanted and not wanted(url):
            return False
        refusal = self.permission.use_refusal(url, self.now)
        return refusal is None or refusal.reason != "reserved"

    def _page_of(self, fetch: Fetch) -> Page | None:
        return self.page(fetch.found) if fetch.found else None

    def _forwarded(self, fetch: Fetch) -> Fetch:
        """A page that only sends its visitors on within the site is taken for a redirect, unless that is a dead end."""
        for _ in range(_MOST_FORWARDS):
            page = self._page_of(fetch)
            if page is None or page.forwards_to is None:
                break
            reply = fetch.hops[-1]
            if not same_site(page.forwards_to, reply.url) or not self.may_follow(reply):
                break
            onward = self._fetch(Request(url=page.forwards_to), msg("start page"))
            if onward.final is None or onward.final.status in GONE_STATUSES:
                break
            fetch = Fetch(fetch.hops + onward.hops)
        return fetch

    def _end_of_entry(self) -> str:
        refusal, hops = self.entry.refusal, self.entry.hops
        if refusal is None or (hops and refusal.reason == "unwanted"):  # a link that acts is no place to start from
            return hops[-1].url
        if hops:
            return refusal.url
        # A closed site shows its move to HTTPS or www only in the redirect of robots.txt.
        robots = self.rules.fetch.final
        if robots and is_robots_url(robots.url) and site_of(robots.url) == site_of(refusal.url):
            return origin_of(robots.url) + refusal.url.removeprefix(self.origin)
        return refusal.url

    def _scope_for(self, url: str) -> str:
        """`url` is where the start URL has ended. The user's folder stays the scope as long as it holds that."""
        origin = origin_of(url)
        scope = origin + self.scope.removeprefix(self.origin)
        start_url = origin + self.start_url.removeprefix(self.origin)
        became_folder = url == start_url + "/"
        if became_folder or not in_scope(url, scope):
            return folder_of(url)
        return scope

    def _route(self, url: str, step: Step, admit: Admit | None) -> Exchange | Refusal:
        """A route of an application, such as `/#/about`, is answered by that application's shell."""
        refusal = admit and admit(url)
        if refusal:
            return refusal
        shell = step(url.partition("#")[0])
        if isinstance(shell, Exchange) and shell.ok:
            return replace(shell, url=url)
        return shell

    def _fetch(self, request: Request, why: str, admit: Admit | None = None) -> Fetch:
        is_plain = not request.headers
        visited = set()

        def step(url: str) -> Exchange | Refusal:
            is_first_visit = url not in visited  # a site that redirects back here means to answer differently
            visited.add(url)
            known = self.replies.get(url)
            if known and is_plain and is_first_visit and _is_long_enough(known, request):
                return known
            action = self.action_of(url)
            if action:
                return Refusal(url, "unwanted", msg("it would act on the site: {action}", action=action))
            if "#" in url:
                return self._route(url, step, admit)
            self._report_progress(url, why)
            outcome = self.client.request(replace(request, url=url), why, admit)
            if is_plain and self._remembers and isinstance(outcome, Exchange):
                self.replies[url] = outcome
            return outcome

        fetch = follow_redirects(request.url, step)
        if fetch.refusal:
            self.left_out.append(replace(fetch.refusal, why=why))
        return fetch


def _is_long_enough(known: Exchange, request: Request) -> bool:
    return not known.truncated or body_size(known) >= request.max_bytes


def _renderings_by(renderer: "Renderer | None") -> "Renderings | None":
    if renderer is None:
        return None
    from siterecon.auditor.rendering import Renderings

    return Renderings(renderer)
