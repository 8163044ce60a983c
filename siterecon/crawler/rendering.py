"""A crawl's use of the browser: a reply that is empty without JavaScript gives way to the rendered page."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.auditor.links import LinkRules
from siterecon.auditor.observations import Fetched
from siterecon.browser.cache import ReplyCache
from siterecon.browser.renderer import Renderer
from siterecon.browser.traffic import Terms
from siterecon.crawler.endings import wall_in
from siterecon.crawler.meter import Meter
from siterecon.crawler.store import Store
from siterecon.crawler.store.frontier import FIRST, LAST, Frontier
from siterecon.crawler.workers import Task
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.formats.routes import without_route
from siterecon.model.crawl import PageRecord
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, Refusal
from siterecon.net.client import Client
from siterecon.net.transport import Request

_SHELLS_BYTES = 4 << 20


class RenderingFetcher:
    """`fetch` runs on the workers' threads. What was really sent for a rendered page is set aside for the WARC."""

    def __init__(
        self, renderer: Renderer, client: Client, links: LinkRules, meter: Meter, site: str, has_own_pace: bool
    ) -> None:
        self._renderer = renderer
        self._client = client
        self._meter = meter
        self._terms = Terms(client, partial(links.action_of, start_url=site), paces_others_alike=has_own_pace)
        self._shells = ReplyCache(_SHELLS_BYTES)  # for their routes
        self._from_audit: dict[str, Exchange] = {}

    def take_over(self, fetched: Fetched) -> Fetched:
        """The audit's replies without its shells. Those, and what it has rendered, now come from `fetch`."""
        shells = {url: reply for url, reply in fetched.replies.items() if _is_shell(reply)}
        for shell in shells.values():
            self._shells.add(shell)
        self._from_audit = shells | fetched.rendered
        return replace(fetched, replies={url: reply for url, reply in fetched.replies.items() if url not in shells})

    def fetch(self, task: Task) -> Exchange | Refusal:
        job = task.job
        if job.asset:
            return self._renderer.cache.get(job.url) or self._client.request(task.request, "page")
        reply = self._from_audit.pop(job.url, None)
        if reply is None and "#" in job.url:
            reply = self._shells.get(without_route(job.url))
        if reply is None:
            outcome = self._client.request(_as_sent(task.request), "page")
            if isinstance(outcome, Refusal):
                return outcome
            if wall_in(outcome, self._client) or not _is_shell(outcome):
                return outcome
            reply = outcome
            self._meter.aside.append(reply)
            self._shells.add(reply)
        if reply.is_rendered:
            return reply
        rendering = self._renderer.render(job.url, reply, self._terms)
        if isinstance(rendering, Refusal):
            return rendering
        return rendering.page


def queue_unfinished(store: Store, frontier: Frontier) -> None:
    """The pages that earlier runs rendered only in part, or not at all. Call it before this run's plan is stored."""
    for record in store.pages.unread(store.pages.count_unread()):
        if record.rendered:
            frontier.requeue(store.secret_urls.as_sent(record.url), LAST)
    if store.plan and not store.plan.render:
        _queue_stored_shells(store, frontier)


def _queue_stored_shells(store: Store, frontier: Frontier) -> None:
    """Those that runs without the browser kept as they were sent."""

    def is_unrendered(record: PageRecord) -> bool:
        return record.content_type in HTML_TYPES and not record.rendered

    with suppress(InputError):  # the WARC files may have been moved away
        shells = [record for record, exchange in store.pages.kept(is_unrendered) if _is_shell(exchange)]
        for record in shells:
            store.pages.rewrite(replace(record, etag=None, last_modified=None, sha256=None))
            frontier.requeue(store.secret_urls.as_sent(record.url), FIRST + record.depth)


def _is_shell(exchange: Exchange) -> bool:
    if exchange.truncated or not exchange.ok:
        return False
    page = Page.of(exchange)
    return page is not None and find_shell(page) is not None


def _as_sent(request: Request) -> Request:
    headers = dict(request.headers)
    if "Referer" in headers:
        headers["Referer"] = without_route(headers["Referer"])
    return replace(request, url=without_route(request.url), headers=headers)
