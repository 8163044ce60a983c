"""One URL's verdict: by the site-wide files, and if asked by the page's own reply too."""

from functools import lru_cache

from msgspec import Struct

from siterecon.auditor.analyzers.entry import DEMANDS
from siterecon.config.options import VisitOptions
from siterecon.formats.citations import quoted
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.formats.robots import Verdict
from siterecon.formats.urls import origin_of
from siterecon.formats.walls import find_wall
from siterecon.model.check import Answer
from siterecon.model.exchange import Exchange, Refusal, Role
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.statuses import is_failure
from siterecon.model.usage import Stance, Statement
from siterecon.net.client import MAX_BAD_IN_A_ROW, Client
from siterecon.net.permissions import refusal_as_action
from siterecon.net.transport import Request
from siterecon.net.visit import refusal_for_purpose
from siterecon.permission import Permission
from siterecon.permission.grants import grant_covering


class Ruling(Struct, frozen=True, gc=False):
    answer: Answer
    source: str


class Judge:
    """Reads each origin's files with `files_client`, and its pages with `pages_client` if there is one."""

    def __init__(self, files_client: Client, pages_client: Client | None, options: VisitOptions) -> None:
        self._options = options
        self._client = files_client
        self._pages = pages_client
        self._permissions: dict[str, Permission] = {}
        self._failures_in_a_row = 0

    def permission(self, url: str) -> Permission:
        """Without pages an origin is read once: what went unanswered is not asked again for each of its URLs."""
        origin = origin_of(url)
        known = self._permissions.get(origin)
        if known and self._pages is None:
            return known
        if known and known.is_fresh(self._client.clock.now()):
            return known
        permission = self._client.permission(url)
        if self._client.visitor.purpose is not Purpose.GENERAL and not permission.rules.problem:
            permission = self._client.whole_permission(url)
        self._permissions[origin] = permission.answering_for(self._client.identity.agent)
        return self._permissions[origin]

    def ruling(self, url: str) -> Ruling:
        ruling, is_final = self._by_files(url)
        if self._pages is None or is_final:
            return ruling
        return self._by_page(self._pages, url)

    def _by_files(self, url: str) -> tuple[Ruling, bool]:
        """The ruling, and whether it stands whatever the page says."""
        permission = self.permission(url)
        now = self._client.clock.now()
        refusal = permission.refusal(url, now)
        if refusal:
            if refusal.reason == "robots":
                return Ruling(Answer.CLOSED, _robots_source(permission, url)), True
            if refusal.reason == "never-contact":
                return Ruling(Answer.CLOSED, refusal.detail), True
            return Ruling(Answer.UNKNOWN, refusal.detail), True
        statement = permission.statement(url)
        ruling = _ruling_of(permission, statement, url, now)
        if ruling.answer is Answer.RESERVED:  # in TDMRep a page may lift what the file reserves
            return ruling, statement.final or bool(permission.unread)
        return ruling, ruling.answer is Answer.UNKNOWN

    def _by_page(self, client: Client, url: str) -> Ruling:
        if self._failures_in_a_row >= MAX_BAD_IN_A_ROW:
            why = msg("it was not requested, since {count} pages in a row had failed", count=MAX_BAD_IN_A_ROW)
            return Ruling(Answer.UNKNOWN, why)
        request = Request(url=url, role=Role.PAGE, wants_type=_may_be_html)
        stopped_by: list[Ruling] = []

        def admit(hop: str) -> Refusal | None:
            ruling = self._stops_request(hop)
            if ruling is None:
                return None
            stopped_by.append(ruling)
            return Refusal(hop, "unwanted", ruling.source)

        fetch = client.fetch(request, msg("the page's own reservations"), admit)
        if stopped_by:
            return stopped_by[0]
        if fetch.final is None:
            return Ruling(Answer.UNKNOWN, fetch.problem)
        if is_failure(fetch.final):
            self._failures_in_a_row += 1
        else:
            self._failures_in_a_row = 0
        return self._by_reply(client, fetch.final, fetch.problem)

    def _stops_request(self, url: str) -> Ruling | None:
        ruling, is_final = self._by_files(url)
        if is_final:
            return ruling
        refusal = refusal_as_action(url) or refusal_for_purpose(url, self._options, self._client.visitor.purpose)
        if refusal:
            return Ruling(Answer.UNKNOWN, refusal.detail)
        return None

    def _by_reply(self, client: Client, reply: Exchange, problem: str) -> Ruling:
        wall = reply.status and find_wall(reply.status, reply.headers, reply.body)
        if wall:
            return Ruling(Answer.UNKNOWN, msg("it answered with a challenge ({wall})", wall=wall))
        if reply.status in DEMANDS:
            return Ruling(Answer.CLOSED, quoted(Citation(reply.url, quote=f"HTTP {reply.status}")))
        if not reply.ok:
            return Ruling(Answer.UNKNOWN, problem)
        permission = self.permission(reply.url)
        if permission.purpose is Purpose.GENERAL:
            statement = permission.statement(reply.url)
        else:
            statement = permission.statement(reply.url, client.reply_of(reply, Page.of(reply)))
        return _ruling_of(permission, statement, reply.url, client.clock.now())


def _ruling_of(permission: Permission, statement: Statement, url: str, now: float) -> Ruling:
    """For a URL that may be requested."""
    if statement.reserved or permission.unread:
        if permission.is_use_granted(url, now):
            return Ruling(Answer.ALLOWED, _grant_source(permission, url, now))
        if statement.reserved and not statement.is_presumed:
            stated = next(signal for signal in statement.deciding if not signal.presumed)
            return Ruling(Answer.RESERVED, quoted(stated.citation))
        refusal = permission.use_refusal(url, now)
        if refusal:
            return Ruling(Answer.UNKNOWN, refusal.detail)
        if statement.reserved:
            return Ruling(Answer.UNKNOWN, msg("a licence could not be read: {source}", source=statement.words))
    if permission.grants and not permission.verdict(url).allowed:
        return Ruling(Answer.ALLOWED, _grant_source(permission, url, now))
    if statement.stance is Stance.ALLOWED:
        return Ruling(Answer.ALLOWED, quoted(statement.citations[0]))
    return Ruling(Answer.ALLOWED, _robots_source(permission, url))


def _robots_source(permission: Permission, url: str) -> str:
    return _rule_source(permission.rules.url, permission.verdict(url))


@lru_cache(maxsize=1024)
def _rule_source(robots_url: str, verdict: Verdict) -> str:
    return quoted(Citation(robots_url, verdict.line, verdict.rule))


def _grant_source(permission: Permission, url: str, now: float) -> str:
    grant = grant_covering(permission.grants, url, now, permission.purpose) or permission.grant_for(url, now)
    assert grant is not None
    return f"grant: {grant.by} ({grant.reference})"


def _may_be_html(media_type: str) -> bool:
    """Of any other file the headers say all."""
    return not media_type or media_type in HTML_TYPES
