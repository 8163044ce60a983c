"""The crawl's loop: hand queued URLs to the workers, and their replies to the keeper."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from siterecon.auditor.links import LinkRules
from siterecon.auditor.observations import Fetched
from siterecon.auditor.probe import Probe
from siterecon.config.options import CrawlOptions
from siterecon.crawler import refresh
from siterecon.crawler.crawled_page import CrawledPage
from siterecon.crawler.endings import CrawlEnded, at_limit, failure_in
from siterecon.crawler.follower import Follower
from siterecon.crawler.gaps import final_ending, find_gaps
from siterecon.crawler.handover import Handover
from siterecon.crawler.health import Health
from siterecon.crawler.keeper import Keeper
from siterecon.crawler.lapses import Lapses
from siterecon.crawler.meter import Meter
from siterecon.crawler.outputs import Output
from siterecon.crawler.pauses import save_pauses
from siterecon.crawler.requests import Requests
from siterecon.crawler.screen import Screen
from siterecon.crawler.seeds import SITEMAPS_READ, SitemapSeeds
from siterecon.crawler.selection import Selection, host_roots
from siterecon.crawler.shells import ShellWatch
from siterecon.crawler.skips import Objection
from siterecon.crawler.steering import Steering
from siterecon.crawler.store import Store
from siterecon.crawler.store.frontier import FIRST, LAST, Frontier, Job
from siterecon.crawler.workers import Task, Workers
from siterecon.formats.html import Page
from siterecon.formats.quantities import bytes_text, counted, duration_text
from siterecon.formats.urls import resolve, site_of
from siterecon.model.crawl import Gap
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS, CrawlPlan
from siterecon.model.statuses import is_transient
from siterecon.net.client import Client

if TYPE_CHECKING:
    from siterecon.browser.renderer import Renderer

MAX_ATTEMPTS = 3  # for each URL in one run

_IDLE_SECONDS = 0.1
_GRACE_SECONDS = 0.3

log = logging.getLogger(__name__)


class _Retry(NamedTuple):
    attempts: int = 0
    not_before: float = 0.0  # on the monotonic clock


class Engine:
    """Call `prepare`, iterate over `pages` or `wind_down`, `close`, write the results, and call `end_round`."""

    def __init__(
        self,
        plan: CrawlPlan,
        options: CrawlOptions,
        fetched: Fetched,
        client: Client,
        store: Store,
        meter: Meter,
        outputs: list[Output],
        steering: Steering,
        renderer: "Renderer | None" = None,
    ) -> None:
        self.ended: CrawlEnded | None = None
        self._plan = plan
        self._options = options
        self._client = client
        self._store = store
        self._meter = meter
        self._outputs = outputs
        self._steering = steering

        self._selection = Selection(plan.scope, options, plan)
        self._links = LinkRules(client, fetched.acting, remembers=renderer is not None)
        self._frontier = Frontier(store.database, store.secret_urls, self._selection)
        self._screen = Screen(plan, options, client, self._selection, self._links, self._frontier)
        logged_in = client.credentials.in_use
        self._follower = Follower(self._frontier, self._selection, self._links, self._screen.learning, logged_in)
        self._keeper = Keeper(client, store, self._frontier, self._follower, options, outputs)
        self._shells = ShellWatch(store)
        self._health = Health(client, plan.site)
        self._lapses = Lapses(client, options, plan.site)
        self._requests = Requests(options, store.folder, store.secrets)
        if renderer:
            from siterecon.crawler.rendering import RenderingFetcher

            has_own_pace = options.delay is not None or plan.delay_seconds == DEFAULT_DELAY_SECONDS
            fetcher = RenderingFetcher(renderer, client, self._links, meter, plan.site, has_own_pace)
            self._handover = Handover(fetcher.take_over(fetched))
            self._workers = Workers(client, fetcher.fetch)
        else:
            self._handover = Handover(fetched)
            self._workers = Workers(client)
        probe = Probe(client, plan.site, options, known=fetched, remembers=False)
        probe.move_to(plan.site, plan.scope, fetched.pages.get(plan.site))
        self._seeds = SitemapSeeds(probe, store, self._frontier, options)

        self._roots = [plan.scope, *host_roots(options)]
        self._taken: dict[str, dict[int, Job]] = {site_of(root): {} for root in self._roots}  # by host and id
        self._retries: dict[int, _Retry] = {}  # by the job's id
        self._earlier = deque(meter.take_aside())  # the exchanges from before the crawl began
        self._requested = 0  # over all runs
        self._round_is_over = False

    def prepare(self) -> None:
        store = self._store
        frontier = self._frontier
        store.begin_run()
        if frontier.begin_round(self._options.refresh):
            store.remember(SITEMAPS_READ, False)
            store.replaced.clear()
        frontier.reopen(self._taken, self._options.follow_traps)
        frontier.lift_nofollow(self._links.is_granted)
        self._follower.read_stored_labels(store)
        frontier.add([*self._plan.entry_points, *self._start_urls()], 0, priority=FIRST)
        for output in self._outputs:
            for record, assets in output.stored_assets():
                frontier.add_assets(assets, record)
        if self._plan.render:
            from siterecon.crawler.rendering import queue_unfinished

            queue_unfinished(store, frontier)
        self._shells.prepare(self._plan.render)
        store.remember_plan(self._plan)
        store.commit()
        self._requested = store.pages.count("fetched")

    def pages(self) -> Iterator[CrawledPage]:
        try:
            yield from self._crawl()
        except CrawlEnded as ended:
            self._end(ended)
        if not self.ended:
            refresh.settle(self._store)
        ending = self.ended or self._shells.ending() or final_ending(self._store.pages, self.gaps())
        yield from self.wind_down(ending)

    def wind_down(self, ended: CrawlEnded) -> Iterator[CrawledPage]:
        """Ask for nothing more, and keep what has arrived or is about to."""
        self._end(ended)
        deadline = time.monotonic() + _GRACE_SECONDS
        while self._busy:
            result = self._workers.result(max(0.0, deadline - time.monotonic()))
            if result is None:
                break
            yield from self._receive(*result)
        with suppress(CrawlEnded):  # without the site's rules and signals, nothing more may be kept
            yield from self._take_over_audit()
            self._archive_aside()

    def close(self) -> None:
        self._workers.close()
        save_pauses(self._store, self._client, self._roots, running=bool(self._busy))
        self._queue_added()
        refresh.settle(self._store)
        self._store.end_run()

    def end_round(self) -> None:
        """Until then the same command goes on with a refresh, and so keeps its list of changes."""
        if self._round_is_over:
            self._frontier.end_round()
            self._store.commit()

    def gaps(self) -> list[Gap]:
        return find_gaps(self._store.pages, self._selection, self._seeds, self._options.sitemap_only)

    def progress(self) -> tuple[int, int]:
        return self._requested, self._store.pages.count("queued")

    @property
    def _busy(self) -> int:
        return sum(map(len, self._taken.values()))

    def _start_urls(self) -> list[str]:
        resolved = (resolve(self._plan.site, reference) for reference in self._options.start_urls)
        urls = [url for url in resolved if url]
        outside = [url for url in urls if not self._selection.in_scope(url)]
        if outside:
            scope = self._plan.scope
            example = self._store.secrets.masked(outside[0])
            log.warning(
                msg(
                    "Start URLs outside the scope, {scope}, are skipped: {count}, such as {url}.",
                    scope=scope,
                    count=len(outside),
                    url=example,
                )
            )
        return urls

    def _end(self, ended: CrawlEnded | None) -> None:
        if ended and not self.ended:
            self.ended = ended
            self._client.stop.set()

    def _crawl(self) -> Iterator[CrawledPage]:
        yield from self._take_over_audit()
        if self._frontier.is_refreshing or self._options.focus:  # both need to know all the pages first
            while self._seeds.add_more():
                self._upkeep()
        while not self.ended:
            self._upkeep()
            busy_before = self._busy
            found_any = False
            for host, taken in self._taken.items():
                for job in self._next_jobs(host, taken):
                    found_any = True
                    yield from self._start(job)
            newly_busy = self._busy - busy_before
            if newly_busy > 1:
                self._workers.gather()
            if self._busy:
                yield from self._receive_all(0 if found_any else _IDLE_SECONDS)
            elif not found_any and not self._seeds.add_more():
                self._round_is_over = True
                return

    def _queue_added(self) -> None:
        """A program's URLs count as links from the start."""
        added = self._steering.take_added()
        if added:
            self._frontier.add(added, 1)

    def _upkeep(self) -> None:
        self._queue_added()
        self._archive_aside()
        if self._store.commit_is_due:
            save_pauses(self._store, self._client, self._roots, running=True)
            self._store.commit()
        max_seconds = self._options.max_time
        if max_seconds and self._client.clock.now() - self._meter.started_at >= max_seconds:
            raise at_limit(msg("--max-time, {duration}", duration=duration_text(max_seconds)))

    def _take_over_audit(self) -> Iterator[CrawledPage]:
        """Archive the earlier exchanges in their order, keeping those that are pages of the crawl."""
        while self._earlier:
            exchange = self._earlier.popleft()
            is_reusable = self._handover.holds(exchange)
            job = self._job_for(exchange.url) if is_reusable else None
            known = None
            if job and not self._objection(job):
                known = self._handover.take(job.url)
            if job and known:
                yield from self._keep(job, *known)
            else:
                self._keeper.archive_aside(exchange, may_be_linked=is_reusable)

    def _job_for(self, url: str) -> Job | None:
        if self._handover.was_sampled(url) and not self._frontier.queued(url):  # a sitemap named it
            self._frontier.add([url], 1)
        if self._requested >= self._plan.max_pages:
            return None
        return self._frontier.queued(url)

    def _archive_aside(self) -> None:
        for exchange in self._meter.take_aside():
            self._keeper.archive_aside(exchange)

    def _next_jobs(self, host: str, taken: dict[int, Job]) -> list[Job]:
        concurrency = self._client.limits.pace.concurrency
        # Side by side, each worker has its next job waiting. One at a time, each choice sees the last page's links.
        most_taken = 1 if concurrency == 1 else 2 * concurrency
        room = most_taken - len(taken)
        pages_left = self._plan.max_pages - self._requested - self._busy
        if room < concurrency or (self._busy and pages_left <= 0):
            return []
        jobs = self._frontier.next_jobs(host, max(1, min(room, pages_left)), taken)
        if self._options.max_depth is None or not jobs:
            return jobs
        # One depth is finished before the next begins, or a URL could be found by a longer way and count as too deep.
        level = min(job.depth for job in (*jobs, *taken.values()))
        return [job for job in jobs if job.depth <= level]

    def _start(self, job: Job) -> Iterator[CrawledPage]:
        if self.ended:
            return
        if self._health.puts_off(job):
            self._frontier.requeue(job.url, LAST)
            return
        objection = self._objection(job)
        if objection:
            self._frontier.skip_job(job, *objection)
            return
        if self._requested >= self._plan.max_pages:
            self._round_is_over = True
            raise at_limit(msg("the page budget, {pages}", pages=counted(self._plan.max_pages, "page")))
        known = self._handover.take(job.url)
        if known:
            yield from self._keep(job, *known)
            return
        max_bytes = self._options.max_bytes
        if max_bytes and self._meter.bytes >= max_bytes:
            raise at_limit(msg("--max-bytes, {size}", size=bytes_text(max_bytes)))
        self._taken[job.host][job.id] = job
        # Only the page itself can lift a reservation, and a 304 would not show it.
        is_conditional = job.stored is not None and not self._screen.is_reserved_so_far(job.url)
        request = self._requests.for_job(job, is_conditional)
        self._workers.submit(Task(job, request, self._retries.get(job.id, _Retry()).not_before))

    def _objection(self, job: Job) -> Objection | None:
        objection = self._screen.objection(job)
        if objection:
            return objection
        is_start = job.depth == 0
        if is_start or self._steering.wants(job.url):
            return None
        return Objection("filter")

    def _receive_all(self, timeout_seconds: float) -> Iterator[CrawledPage]:
        result = self._workers.result(timeout_seconds)
        while result:
            yield from self._receive(*result)
            result = self._workers.result(0)

    def _receive(self, job: Job, outcome: Exchange | Refusal) -> Iterator[CrawledPage]:
        del self._taken[job.host][job.id]
        try:
            if isinstance(outcome, Refusal):
                self._frontier.skip_job(job, *self._screen.objection_in(outcome))
            else:
                yield from self._keep(job, outcome, self._page_in(outcome))
        except CrawlEnded as ended:
            self._end(ended)

    def _page_in(self, exchange: Exchange) -> Page | None:
        if not exchange.is_rendered:
            return Page.of(exchange) if exchange.ok else None
        from siterecon.formats.routes import RenderedPage

        self._archive_aside()  # what it was built from goes first
        return RenderedPage(exchange)

    def _keep(self, job: Job, exchange: Exchange, page: Page | None) -> Iterator[CrawledPage]:
        if page and job.url == self._plan.site:
            self._seeds.see_home(page)
        self._requests.see(exchange)
        lapse = self._lapses.sign_in(exchange, page)
        if self._logs_in_again(job, exchange, lapse):
            self._keeper.archive_aside(exchange)
            return  # the job is still queued
        failure = failure_in(exchange, self._client) or lapse
        kept = self._keeper.keep(job, exchange, page, failure)
        attempts = self._retries.pop(job.id, _Retry()).attempts + 1
        if not self.ended:
            self._end(self._health.judge(job, exchange, failure))
        if is_transient(exchange) and attempts < MAX_ATTEMPTS and not self.ended:
            self._retries[job.id] = _Retry(attempts, self._client.clock.monotonic() + attempts)
            self._frontier.requeue(job.url, LAST + attempts)
        elif kept:
            self._shells.see(job, exchange, page)
            self._requested += 1
            yield kept

    def _logs_in_again(self, job: Job, exchange: Exchange, lapse: str | None) -> bool:
        if self.ended or not self._options.login:
            return False
        under_way = [job_id for taken in self._taken.values() for job_id in taken]
        return self._lapses.mends(job, exchange, lapse, under_way)
