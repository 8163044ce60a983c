"""What an assistant may ask for. It gives only a URL: the agent, the purpose and the grants are the configuration's."""

import threading
from contextlib import ExitStack
from typing import Any

import msgspec
from msgspec.structs import replace

from siterecon.auditor.planning.plan import conclude
from siterecon.auditor.run import observe_site
from siterecon.config.options import AuditOptions
from siterecon.content.documents import content_of
from siterecon.formats.decoding import decode_plain
from siterecon.formats.html import Page
from siterecon.formats.urls import origin_of, site_of, site_url
from siterecon.integrations.mcp_network import AssistantNetwork
from siterecon.model.content import MainContent
from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.exchange import Exchange, Refusal, Role
from siterecon.model.finding import Outcome, Severity
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.model.purpose import Purpose
from siterecon.net.client import Client
from siterecon.net.pacing import Pace
from siterecon.net.permissions import refusal_as_action
from siterecon.net.transport import Request
from siterecon.net.visit import refusal_for_purpose, visiting

PART_CHARACTERS = 40_000
PATIENCE_SECONDS = 45.0

_MAX_OPEN_SITES = 64
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/csv", "application/json")


class Tools:
    """One call runs at a time. A site's rules are read once, and its pace holds across calls."""

    def __init__(self, options: AuditOptions) -> None:
        options.visitor().identity.check_is_own()
        purpose = options.settings.purpose or Purpose.AI_INPUT
        self._options = replace(options, settings=replace(options.settings, purpose=purpose))
        self._network = AssistantNetwork([site.url for site in options.settings.sites])
        self._visits: dict[str, ExitStack] = {}  # by origin, the oldest first
        self._clients: dict[str, Client] = {}  # of those visits
        self._last_read: dict[str, tuple[str, MainContent]] = {}  # so that a text's next part costs no request
        self._lock = threading.Lock()

    def may_fetch(self, url: str) -> dict[str, Any]:
        url = site_url(url)
        with self._lock:
            client = self._client_for(url)
            refusal = refusal_as_action(url) or client.refusal(url)
        return {
            "url": url,
            "allowed": refusal is None,
            "reason": refusal and refusal.reason,
            "detail": refusal and refusal.detail,
            "agent": client.identity.agent,
            "purpose": client.visitor.purpose.value,
        }

    def audit_site(self, url: str) -> dict[str, Any]:
        refusal = refusal_as_action(site_url(url))
        if refusal:
            raise _not_requested(refusal)
        with self._lock:
            audit = conclude(observe_site(url.strip(), self._options, self._network))
        pressing = [
            finding
            for finding in audit.findings
            if finding.outcome is not Outcome.PASSED and finding.severity in (Severity.BLOCKER, Severity.CAUTION)
        ]
        names = ("site", "agent", "purpose", "decision", "reason", "delay_seconds", "expected_pages")
        answer = {name: getattr(audit.plan, name) for name in names}
        return dict(msgspec.to_builtins(answer | {"findings": pressing}))

    def fetch_markdown(self, url: str, start: int = 0) -> dict[str, Any]:
        url = site_url(url)
        if start < 0:
            raise InputError(msg("start is {start}. Use 0, or the next_start of the last answer.", start=start))
        with self._lock:
            if not start or url not in self._last_read:
                self._last_read = {url: self._read(url)}
            final_url, content = self._last_read[url]
        end = start + PART_CHARACTERS
        return {
            "url": final_url,
            "title": content.title,
            "author": content.author,
            "published": content.published,
            "markdown": content.markdown[start:end],
            "next_start": end if end < len(content.markdown) else None,
            "error": content.error,
        }

    def close(self) -> None:
        for visit in self._visits.values():
            visit.close()

    def _read(self, url: str) -> tuple[str, MainContent]:
        client = self._client_for(url)

        def admit(hop: str) -> Refusal | None:
            return refusal_as_action(hop) or refusal_for_purpose(hop, self._options, client.visitor.purpose)

        fetch = client.fetch(Request(url=url, role=Role.PAGE), admit=admit)
        if fetch.refusal:
            raise _not_requested(fetch.refusal)
        exchange = fetch.hops[-1]
        if site_of(exchange.url) in client.walls:
            raise SiteReconError(msg("{url} answers with a challenge, which siterecon does not solve.", url=url))
        if not exchange.ok:
            raise SiteReconError(msg("{url} gave no page: {problem}.", url=url, problem=fetch.problem))
        page = Page.of(exchange)
        reserved = client.reservation(exchange, page)
        if reserved:
            raise SiteReconError(
                msg(
                    "{url} is withheld, since it reserves the purpose {purpose}: {words}",
                    url=exchange.url,
                    purpose=client.visitor.purpose,
                    words=reserved.words,
                )
            )
        content = content_of(exchange, page) or _plain_content(exchange)
        if content.error and not content.markdown:
            raise SiteReconError(msg("{url} gave no text: {problem}.", url=url, problem=content.error))
        if exchange.truncated:
            content = replace(content, error=msg("it was cut off at {count} MB", count=len(exchange.body) >> 20))
        return exchange.url, content

    def _client_for(self, url: str) -> Client:
        origin = origin_of(url)
        if origin in self._clients and self._clients[origin].permission(url).rules.problem:
            self._end_visit(origin)  # rules that could not be read are asked for again
        if origin not in self._clients:
            self._begin_visit(url)
        return self._clients[origin]

    def _begin_visit(self, url: str) -> None:
        if len(self._visits) >= _MAX_OPEN_SITES:
            oldest = next(iter(self._visits))
            self._end_visit(oldest)
        delay_seconds = self._options.delay
        if delay_seconds is None:
            delay_seconds = DEFAULT_DELAY_SECONDS
        visit = ExitStack()
        client = visit.enter_context(visiting(url, self._options, self._network))
        limits = replace(client.limits, pace=Pace(delay_seconds), budget=None, patience_seconds=PATIENCE_SECONDS)
        origin = origin_of(url)
        self._visits[origin] = visit
        self._clients[origin] = client.under(limits)

    def _end_visit(self, origin: str) -> None:
        del self._clients[origin]
        self._visits.pop(origin).close()


def _not_requested(refusal: Refusal) -> SiteReconError:
    return SiteReconError(msg("{url} was not requested: {detail}.", url=refusal.url, detail=refusal.detail))


def _plain_content(exchange: Exchange) -> MainContent:
    if exchange.media_type not in _PLAIN_TYPES:
        return MainContent(error=msg("it is {type}, and not a page, a PDF or text", type=exchange.media_type))
    _, text = decode_plain(exchange.body, exchange.url)
    return MainContent(markdown=text, text=text)
