"""Watches each host's replies for a sign that it wants no more."""

import re
from collections import Counter, defaultdict

from siterecon.auditor.analyzers.entry import DEMANDS, refusal_in
from siterecon.crawler.endings import CrawlEnded, wall_in
from siterecon.crawler.store.frontier import Job
from siterecon.formats.html import is_html
from siterecon.formats.urls import site_of, target_of
from siterecon.model.crawl import Ending
from siterecon.model.exchange import REDIRECT_STATUSES, Exchange
from siterecon.model.messages import msg
from siterecon.model.statuses import REFUSING_STATUSES
from siterecon.net.client import MAX_BAD_IN_A_ROW, Client
from siterecon.net.transport import Request

MAX_REFUSALS_IN_A_ROW = 50  # while a page that was open before still is

# With the pacer's growing pauses, about two minutes of 429 and fifteen seconds of 503.
_MAX_OVERLOADS = {429: 9, 503: 6}
_SECTION = re.compile(r"/[^/?]*(?:/|\?[^=]*)?")


class Health:
    def __init__(self, client: Client, start_url: str) -> None:
        self._client = client
        self._start_url = start_url
        self._failures: Counter[str] = Counter()  # in a row, by host
        self._refused: dict[str, list[str]] = defaultdict(list)  # the sections of the refusals in a row, by host
        self._open_page = {site_of(start_url): start_url}  # the latest, by host
        self._closed_sections: set[tuple[str, str]] = set()
        self._put_off: set[int] = set()

    def puts_off(self, job: Job) -> bool:
        """True once for each URL in a section that keeps refusing, so that the rest of the site comes first."""
        if not self._closed_sections or job.id in self._put_off:
            return False
        if (job.host, _section_of(job.url)) not in self._closed_sections:
            return False
        self._put_off.add(job.id)
        return True

    def judge(self, job: Job, exchange: Exchange, failure: str | None) -> CrawlEnded | None:
        wall = wall_in(exchange, self._client)
        if wall:
            reason = msg(
                "{url} is a bot challenge ({evidence}). Ask the owner for access.",
                url=exchange.url,
                evidence=wall.evidence,
            )
            return CrawlEnded(Ending.REFUSED, reason)
        if job.url == self._start_url and exchange.status in DEMANDS:
            reason = msg("{url} {exchange}. Ask the owner for access.", url=exchange.url, exchange=refusal_in(exchange))
            return CrawlEnded(Ending.REFUSED, reason)
        if failure is None:
            self._failures[job.host] = 0
            self._refused[job.host].clear()
            if exchange.status == 304 or (exchange.ok and is_html(exchange)):
                self._open_page[job.host] = job.url
            return None
        earlier = job.earlier
        if earlier and earlier.error:  # a URL that had failed before says nothing new about the host
            return None
        if exchange.ok or exchange.status in REFUSING_STATUSES | REDIRECT_STATUSES:  # a 2xx is a login form
            return self._count_refusal(job, exchange, failure)
        return self._count_failure(job, exchange, failure)

    def _count_refusal(self, job: Job, exchange: Exchange, failure: str) -> CrawlEnded | None:
        sections = self._refused[job.host]
        sections.append(_section_of(job.url))
        if len(sections) % MAX_BAD_IN_A_ROW:
            return None
        asks_for_login = exchange.status not in REFUSING_STATUSES
        may_be_one_section = len(sections) < MAX_REFUSALS_IN_A_ROW and not asks_for_login
        if may_be_one_section and self._is_still_open(job.host):
            self._closed_sections.update((job.host, section) for section in sections)
            return None
        reason = msg(
            "{host} refused {count} requests in a row. As for the last, {failure}. The same command goes on.",
            host=job.host,
            count=len(sections),
            failure=failure,
        )
        return CrawlEnded(Ending.REFUSED, reason)

    def _is_still_open(self, host: str) -> bool:
        """One request tells a part for members from a site that has shut us out."""
        url = self._open_page.get(host)
        if url is None:
            return False
        reply = self._client.request(Request(url=url, retry=False), msg("is the site still open"))
        return isinstance(reply, Exchange) and reply.ok

    def _count_failure(self, job: Job, exchange: Exchange, failure: str) -> CrawlEnded | None:
        if exchange.status in _MAX_OVERLOADS:
            count = self._client.pacers.for_url(job.url).overloads
            limit = _MAX_OVERLOADS[exchange.status]
        else:
            self._failures[job.host] += 1
            count = self._failures[job.host]
            limit = MAX_BAD_IN_A_ROW
        if count < limit:
            return None
        reason = msg(
            "{count} requests in a row failed. As for the last, {failure}. The same command resumes.",
            count=count,
            failure=failure,
        )
        return CrawlEnded(Ending.UNKNOWN, reason)


def _section_of(url: str) -> str:
    """The first folder, or a script with its first parameter."""
    found = _SECTION.match(target_of(url))
    return found[0] if found else "/"
