"""Notices that a login has lapsed, and logs in again."""

import logging
import re

from siterecon.config.options import CrawlOptions
from siterecon.crawler.login import NoLoginForm, log_in
from siterecon.crawler.store.frontier import Job
from siterecon.formats.html import Page
from siterecon.formats.logins import find_login_form, is_login_url
from siterecon.formats.own_content import own_content
from siterecon.formats.urls import origin_of, path_of, resolve
from siterecon.model.exchange import Exchange, Role
from siterecon.model.messages import msg
from siterecon.net.client import Client
from siterecon.net.redirects import redirect_target

MAX_VAIN_LOGINS = 3  # in a row

_PASSWORD = re.compile(r"type\s*=\s*[\"']?password", re.IGNORECASE)
_MOST_TEXT_OF_A_LOGIN_PAGE = 600

log = logging.getLogger(__name__)


class Lapses:
    def __init__(self, client: Client, options: CrawlOptions, site: str) -> None:
        self._client = client
        self._options = options
        self._site = site
        self._login_url = resolve(site, options.login) if options.login else None
        self._vain_logins = 0
        self._has_logged_in_again = False
        self._sent_before_login: set[int] = set()  # this and the next hold ids of jobs
        self._asked_again: set[int] = set()

    def sign_in(self, exchange: Exchange, page: Page | None) -> str | None:
        """How the reply asks for a login that the crawl should have, as a clause."""
        credentials = self._client.credentials
        if not credentials.has_session or origin_of(exchange.url) not in credentials.origins:
            return None
        target = redirect_target(exchange)
        if target and self._is_login_url(target) and not self._is_login_url(exchange.url):
            return msg("it redirects to the login page, so the login may have lapsed")
        if page and _is_login_page(page) and not self._is_login_url(exchange.url):
            return msg("it shows a login form, so the login may have lapsed")
        return None

    def mends(self, job: Job, exchange: Exchange, sign: str | None, under_way: list[int]) -> bool:
        """Whether there is a newer login, under which the URL is worth another request. May raise CrawlEnded."""
        if self._login_url is None:
            return False
        was_early = job.id in self._sent_before_login
        self._sent_before_login.discard(job.id)
        was_asked_again = job.id in self._asked_again
        self._asked_again.discard(job.id)
        if sign is None and exchange.status not in (401, 403):
            if was_asked_again:
                self._vain_logins = 0
            return False
        is_from_audit = exchange.role is not Role.PAGE
        if was_early or (is_from_audit and self._has_logged_in_again):
            return True
        if was_asked_again or self._vain_logins >= MAX_VAIN_LOGINS or self._is_beyond_a_login(job, exchange):
            return False
        self._vain_logins += 1  # until the URL answers
        log.warning(msg("The login may have lapsed. Logging in again."))
        try:
            log_in(self._client, self._options, self._site)
        except NoLoginForm:  # the site shows none to somebody who is still logged in
            return False
        self._has_logged_in_again = True
        self._sent_before_login.update(under_way)
        self._asked_again.add(job.id)
        return True

    def _is_beyond_a_login(self, job: Job, exchange: Exchange) -> bool:
        """A challenge, another origin's refusal, or one that an earlier run met too."""
        earlier = job.earlier
        if earlier and earlier.status == exchange.status and exchange.status in (401, 403):
            return True
        return bool(self._client.walls) or origin_of(job.url) not in self._client.credentials.origins

    def _is_login_url(self, url: str) -> bool:
        if is_login_url(url):
            return True
        own = self._login_url
        if own is None or "?" in own or path_of(own) == "/":  # such an address serves other pages too
            return False
        return url.partition("?")[0] == own


def _is_login_page(page: Page) -> bool:
    """An article with a form beside it is none."""
    has_login_form = _PASSWORD.search(page.source) and find_login_form(page)
    if not has_login_form:
        return False
    return sum(map(len, own_content(page).lines)) < _MOST_TEXT_OF_A_LOGIN_PAGE
