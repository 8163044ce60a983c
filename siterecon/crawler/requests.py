"""The request for a queued URL."""

from pathlib import Path

from siterecon.config.options import CrawlOptions
from siterecon.crawler.fields import lacks_text
from siterecon.crawler.records import validators
from siterecon.crawler.store.frontier import Job
from siterecon.formats.media import is_not_media
from siterecon.formats.urls import origin_of
from siterecon.model.exchange import Exchange, Role, header_values
from siterecon.net.masking import MASK, Secrets
from siterecon.net.redirects import redirect_target
from siterecon.net.transport import Downloads, Request

MAX_FILE_BYTES = 200 << 20
MAX_MEDIA_BYTES = 4 << 30  # with --media

_REMEMBERED_REDIRECTS = 1000


class Requests:
    def __init__(self, options: CrawlOptions, folder: Path, secrets: Secrets) -> None:
        self._options = options
        self._secrets = secrets
        self._downloads = Downloads(folder, max_file_bytes(options))
        self._behind_redirect: dict[str, str | None] = {}  # the page that led to a redirect, by the redirect's URL

    def for_job(self, job: Job, may_be_conditional: bool) -> Request:
        headers = {}
        earlier = job.earlier
        if earlier and may_be_conditional and not lacks_text(earlier, self._options):
            headers = validators(earlier)
        referer = self._referer(job)
        if referer:
            headers["Referer"] = referer
        return Request(
            url=job.url,
            role=Role.PAGE,
            headers=headers,
            retry=False,
            downloads=self._downloads,
            wants_type=None if takes_any_type(job, self._options) else is_not_media,
        )

    def see(self, exchange: Exchange) -> None:
        """A redirect passes its own Referer on, as in a browser."""
        if redirect_target(exchange) is None:
            return
        if len(self._behind_redirect) > _REMEMBERED_REDIRECTS:
            self._behind_redirect.clear()
        sent = header_values(exchange.request_headers, "referer")
        self._behind_redirect[self._secrets.masked(exchange.url)] = sent[0] if sent else None

    def _referer(self, job: Job) -> str | None:
        """By browsers' default policy, strict-origin-when-cross-origin. A URL with a secret gives only its origin."""
        if job.referrer is None:
            return None
        page = self._behind_redirect.get(job.referrer, job.referrer)
        if page is None:
            return None
        if page.startswith("https:") and job.url.startswith("http:"):
            return None
        origin = origin_of(page)
        holds_secret = MASK in self._secrets.masked(page)
        if holds_secret or origin != origin_of(job.url):
            return origin + "/"
        return page


def takes_any_type(job: Job, options: CrawlOptions) -> bool:
    return options.media or job.asset or job.depth == 0


def max_file_bytes(options: CrawlOptions) -> int:
    return MAX_MEDIA_BYTES if options.media else MAX_FILE_BYTES
