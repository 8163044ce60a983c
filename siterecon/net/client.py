"""The one path of every request: scope, then permission, then pace."""

import copy
import logging
import math
import threading
from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from siterecon.formats.html import Page
from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.quantities import utc_text
from siterecon.formats.robots.body import MAX_ROBOTS_BYTES
from siterecon.formats.robots.limits import DAY_SECONDS
from siterecon.formats.same_replies import SameReplies
from siterecon.formats.urls import canonical, site_of
from siterecon.formats.user_agent import naming_agent
from siterecon.formats.walls import find_wall
from siterecon.model.exchange import Exchange, Fetch, Refusal, Role
from siterecon.model.identity import Visitor
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.statuses import OVERLOAD_STATUSES, is_transient
from siterecon.model.usage import Statement
from siterecon.net.budget import Budget
from siterecon.net.credentials import Credentials
from siterecon.net.pacing import HostPacer, Pace, Pacers
from siterecon.net.permissions import Admit, Fetcher, Permissions
from siterecon.net.redirects import follow_redirects
from siterecon.net.transport import Request, Transport
from siterecon.permission import Permission
from siterecon.permission.readings import Reply
from siterecon.signing.http import RequestSigner

MAX_BAD_IN_A_ROW = 10
PATIENCE_SECONDS = 900.0

_RETRY_SECONDS = 0.25
_LONG_WAIT_SECONDS = 30
_SHORT_WAIT_SECONDS = 5

log = logging.getLogger(__name__)


class Limits(Struct, frozen=True):
    """Our own limits for one phase of work. The site's come on top."""

    pace: Pace
    timeout_seconds: float = 30.0
    patience_seconds: float = PATIENCE_SECONDS  # a longer wait is refused, and not sat out
    budget: Budget | None = None
    ends_at: float = math.inf  # nor is a wait that would end after this moment


class Wall(Struct, frozen=True):
    """A challenge page that a host has shown."""

    exchange: Exchange
    evidence: str


class Client:
    """Safe to share between threads. `on_exchange` sees every attempt, on the thread that made it."""

    def __init__(
        self,
        transport: Transport,
        pacers: Pacers,
        visitor: Visitor,
        limits: Limits,
        *,
        credentials: Credentials | None = None,
        signer: RequestSigner | None = None,
        on_exchange: Callable[[Exchange], None] = lambda exchange: None,
    ) -> None:
        self.pacers = pacers
        self.clock = pacers.clock
        self.visitor = visitor
        self.identity = visitor.identity
        self.limits = limits
        self.credentials = credentials or Credentials()
        self.signer = signer
        self.stop = threading.Event()
        self.walls: dict[str, Wall] = {}  # by host; nothing more is asked of it
        self._same_replies: dict[str, SameReplies] = defaultdict(SameReplies)
        self.transport = transport
        self._on_exchange = on_exchange
        self._permissions = Permissions(visitor, pacers, self.credentials.in_use)
        self._headers = {
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate, br",
        }

    def under(self, limits: Limits) -> "Client":
        """A client for another phase. It shares this one's connections, cookies and all that it knows of each site."""
        other = copy.copy(self)
        other.limits = limits
        return other

    def over(self, transport: Transport) -> "Client":
        """The same client, with other connections."""
        other = copy.copy(self)
        other.transport = transport
        return other

    def until(self, stop: threading.Event) -> "Client":
        """The same client, whose waits end on another event."""
        other = copy.copy(self)
        other.stop = stop
        return other

    def identity_headers(self, url: str, user_agent: str = "", method: str = "GET") -> dict[str, str]:
        """Who is asking. Call it once the turn has begun. `user_agent` is what a scraper or a browser calls itself."""
        headers = {"User-Agent": naming_agent(user_agent, self.identity)}
        if self.signer:
            headers |= self.signer.headers(method, url, self.clock.now())
        return headers

    def fetch(self, request: Request, why: str = "", admit: Admit | None = None) -> Fetch:
        """Follow redirects, each hop as a request of its own. A form is posted once."""
        unsent = [request]

        def step(url: str) -> Exchange | Refusal:
            if unsent:
                return self.request(unsent.pop(), why, admit)
            return self.request(replace(request, url=url, form=None, headers={}), why, admit)

        return follow_redirects(request.url, step)

    def request(self, request: Request, why: str = "", admit: Admit | None = None) -> Exchange | Refusal:
        """One hop, tried a second time if its failure may pass."""
        # `admit` goes first so that a host outside the scope is not even asked for its robots.txt.
        refusal = admit(request.url) if admit else None
        return refusal or self._with_retry(request, why, lambda: self.take_turn(request.url, request.role))

    def take_turn(self, url: str, role: Role = Role.PAGE) -> HostPacer | Refusal:
        """Check `url` and wait until it may be sent. The caller sends it, and then calls `end` on the pacer."""
        while True:
            permission = self.permission(url)
            outcome = self._judge(permission, url, role) or self._wait_for_turn(url, permission)
            if not isinstance(outcome, Refusal):
                return outcome
            if outcome.reason != "stale-rules" and not self._sits_out(outcome):
                return outcome

    def refusal(self, url: str, role: Role = Role.PAGE) -> Refusal | None:
        """Why the site does not permit this request now. Its rules are fetched if they are not known."""
        return self._judge(self.permission(url), url, role)

    def refusal_as_served(self, url: str) -> Refusal | None:
        """For a URL that a scraper sends as it wrote it: a server reads /open/../closed as /closed."""
        as_served = canonical(url) or url
        if as_served == url:
            return None
        refusal = self.refusal(as_served)
        if refusal is None or refusal.reason == "visit-time":  # `take_turn` may wait for the hours
            return None
        return replace(refusal, url=url)

    def permission(self, url: str) -> Permission:
        """Enough to judge access to the origin of `url`."""
        return self._permissions.for_access(url, self._fetch_robots)

    def whole_permission(self, url: str, fetcher: Fetcher | None = None) -> Permission:
        """Enough to judge use too."""
        return self._permissions.for_use(self.permission(url), fetcher or self.fetch)

    def reply_of(self, exchange: Exchange, page: Page | None, fetcher: Fetcher | None = None) -> Reply:
        return self._permissions.reply(exchange, page, fetcher or self.fetch)

    def reservation(self, exchange: Exchange, page: Page | None) -> Statement | None:
        """What keeps a reply's content from serving the purpose. A licence that it names is fetched."""
        if self.visitor.purpose is Purpose.GENERAL:
            return None
        permission = self.whole_permission(exchange.url)
        return permission.reservation(exchange.url, self.clock.now(), self.reply_of(exchange, page))

    def withheld(self, exchange: Exchange, page: Page | None) -> Refusal | None:
        """Why a scraper may not have a reply. If it names a licence, its turn must have ended."""
        statement = self.reservation(exchange, page)
        return Refusal(exchange.url, "reserved", statement.words) if statement else None

    def record(self, exchange: Exchange) -> None:
        """Every attempt comes here before its turn ends."""
        self.heed_wall(exchange.url, exchange)
        if self.limits.budget:
            self.limits.budget.exchanges.append(exchange)
        self._on_exchange(exchange)

    def heed_wall(self, url: str, exchange: Exchange) -> None:
        """After a challenge, nothing more is asked of the host."""
        if exchange.status is None:
            return
        host = site_of(url)
        evidence = find_wall(exchange.status, exchange.headers, exchange.body) or self._same_replies[host].see(exchange)
        if evidence:
            self.walls.setdefault(host, Wall(exchange, evidence))

    def note_challenge(self, exchange: Exchange, evidence: str) -> None:
        """For one that only a browser could tell."""
        self.walls.setdefault(site_of(exchange.url), Wall(exchange, evidence))

    def remaining(self, url: str) -> int:
        """How many more requests the budget has room for, at this host's pace."""
        pace = self.limits.pace
        budget = self.limits.budget
        if budget is None:
            return 1 << 30
        pacer = self.pacers.for_url(url)
        return budget.remaining(pacer.rest_seconds(pace), pacer.gap_seconds(pace))

    def _judge(self, permission: Permission, url: str, role: Role) -> Refusal | None:
        now = self.clock.now()
        refusal = permission.refusal(url, now) or permission.outside_hours(url, now)
        if refusal is None and role.is_content and self.visitor.purpose is not Purpose.GENERAL:
            return self._permissions.for_use(permission, self.fetch).use_refusal(url, now)
        return refusal

    def _fetch_robots(self, url: str) -> Exchange | Refusal:
        request = Request(url=url, role=Role.RULES, max_bytes=MAX_ROBOTS_BYTES)
        return self._with_retry(request, "robots.txt", lambda: self._wait_for_turn(url, None))

    def _with_retry(
        self, request: Request, why: str, get_turn: Callable[[], HostPacer | Refusal]
    ) -> Exchange | Refusal:
        outcome = self._use_turn(get_turn(), request, why)
        if isinstance(outcome, Refusal):
            return outcome
        if not (request.retry and is_transient(outcome)):
            return outcome
        if outcome.status not in OVERLOAD_STATUSES:  # for those, the pacer pauses the whole host
            self.clock.sleep(_RETRY_SECONDS, self.stop)
        again = self._use_turn(get_turn(), request, why)
        return outcome if isinstance(again, Refusal) else again

    def _sits_out(self, refusal: Refusal) -> bool:
        """Wait for the site's hours, if the user has asked for that."""
        if refusal.reason != "visit-time" or refusal.until is None:
            return False
        if self.limits.patience_seconds < math.inf or self.stop.is_set() or refusal.until > self.limits.ends_at:
            return False
        log.warning(msg("Waiting until {time}: {reason}.", time=utc_text(refusal.until), reason=refusal.detail))
        self.clock.sleep(refusal.until - self.clock.now(), self.stop)
        return True

    def _wait_for_turn(self, url: str, permission: Permission | None) -> HostPacer | Refusal:
        pacer = self.pacers.for_url(url)
        refusal = self._held_back(url) or self._begin(url, pacer)
        if refusal:
            return refusal
        refusal = self._held_back(url) or self._lapsed(url, permission)  # either may have come about during the wait
        if refusal:
            pacer.end(None)
        return refusal or pacer

    def _begin(self, url: str, pacer: HostPacer) -> Refusal | None:
        pace = self.limits.pace
        patience = self.limits.patience_seconds
        wait = pacer.seconds_until_turn(pace)
        if 0 < wait <= patience:
            turn_at = self.clock.now() + wait
            if turn_at >= self.limits.ends_at:
                return Refusal(url, "deadline", msg("the time that was allowed would be over first"))
            if _could_look_like_a_hang(wait, pacer.gap_seconds(pace)):
                log.warning(msg("Waiting until {time}, as {site} asks.", time=utc_text(turn_at), site=site_of(url)))
        wait = pacer.begin(pace, self.stop, patience)
        if not wait:
            return None
        if wait == math.inf:
            return Refusal(url, "stopped", msg("the run was stopped"))
        until = self.clock.now() + wait
        return Refusal(url, "wait", msg("the site asks for no request before {time}", time=utc_text(until)), until)

    def _held_back(self, url: str) -> Refusal | None:
        """Every request passes here, those for robots.txt too."""
        listed = never_contact_refusal(self.visitor.never_contact, url)
        if listed:
            return listed
        wall = self.walls.get(site_of(url))
        if wall:
            return Refusal(url, "wall", msg("the site showed a challenge at {url}", url=wall.exchange.url))
        if self.limits.budget and not self.remaining(url):
            return Refusal(url, "budget", msg("the audit's budget of requests and time was spent"))
        return None

    def _lapsed(self, url: str, permission: Permission | None) -> Refusal | None:
        if permission is None:
            return None
        now = self.clock.now()
        if not permission.rules.is_fresh(now):
            gap_seconds = self.pacers.for_url(url).gap_seconds(self.limits.pace)
            if gap_seconds < DAY_SECONDS / 2:  # under a longer delay, reading robots.txt again would take every turn
                return Refusal(url, "stale-rules", msg("robots.txt is due to be read again"))
        return permission.outside_hours(url, now)

    def _use_turn(self, turn: HostPacer | Refusal, request: Request, why: str) -> Exchange | Refusal:
        if isinstance(turn, Refusal):
            return turn
        exchange = None
        try:
            exchange = self._send(request, why)
        finally:
            turn.end(exchange)
        return exchange or Refusal(request.url, "evidence", msg("the saved evidence does not hold it"))

    def _send(self, request: Request, why: str) -> Exchange | None:
        method = "GET" if request.form is None else "POST"
        public = self.identity_headers(request.url, method=method) | self._headers | request.headers
        headers = public | self.credentials.headers_for(request.url)
        sent = self.transport.send(replace(request, headers=headers, timeout_seconds=self.limits.timeout_seconds))
        if sent is None:
            return None
        exchange = replace(sent, why=why, role=request.role, request_headers=list(public.items()))
        self.credentials.take_cookies(exchange)
        self.record(exchange)
        return exchange


def _could_look_like_a_hang(wait_seconds: float, usual_gap_seconds: float) -> bool:
    """A long wait, or one that is longer than the usual gap between requests."""
    if wait_seconds <= _SHORT_WAIT_SECONDS:
        return False
    return wait_seconds > min(_LONG_WAIT_SECONDS, usual_gap_seconds)
