"""Fetches what a `Permission` is made of, and keeps one for each origin."""

import threading
from collections.abc import Callable

from msgspec.structs import replace

from siterecon.formats.actions import action_in_url
from siterecon.formats.html import Page
from siterecon.formats.urls import origin_of, path_of, site_of
from siterecon.model.exchange import HELD_BACK, Exchange, Fetch, Refusal, Role
from siterecon.model.identity import Visitor
from siterecon.model.messages import msg
from siterecon.net.pacing import Pacers
from siterecon.net.redirects import Step, follow_redirects
from siterecon.net.transport import Request
from siterecon.permission import Permission
from siterecon.permission.files import (
    MAX_FILE_BYTES,
    MAX_LICENCES,
    WELL_KNOWN_FILES,
    SignalFiles,
    has_moved,
    licences_named,
    why_unread,
)
from siterecon.permission.readings import Reply, licences_linked
from siterecon.permission.rules import MAX_ROBOTS_REDIRECTS, SiteRules, is_robots_url

Admit = Callable[[str], Refusal | None]  # a caller's own test of each hop, such as scope
Fetcher = Callable[[Request, str, Admit | None], Fetch]

_REMEMBERED_LICENCES = 100


def refusal_as_action(url: str, logged_in: bool = False) -> Refusal | None:
    action = action_in_url(url, logged_in)
    if action is None:
        return None
    return Refusal(url, "unwanted", msg("it would act on the site: {action}", action=action))


class Permissions:
    """Safe to share between threads: each file is fetched once, for all who wait for it."""

    def __init__(self, visitor: Visitor, pacers: Pacers, logged_in: bool) -> None:
        self._visitor = visitor
        self._pacers = pacers
        self._logged_in = logged_in
        self._known: dict[str, Permission] = {}
        self._licences: dict[str, Fetch] = {}
        self._locks: dict[tuple[str, str], threading.RLock] = {}

    def for_access(self, url: str, fetch_robots: Step) -> Permission:
        """With robots.txt, which is read on first use and again after 24 hours."""
        origin = origin_of(url)
        known = self._known.get(origin)
        if known and known.is_fresh(self._pacers.clock.now()):
            return known
        with self._lock("robots.txt", origin):
            if self._known.get(origin) is known:
                return self._read_rules(origin, fetch_robots)
            return self._known[origin]

    def for_use(self, permission: Permission, fetcher: Fetcher) -> Permission:
        """The same with the site-wide signal files: three requests, and one for each licence that robots.txt names."""
        if permission.files is not None:
            return permission
        origin = origin_of(permission.rules.url)
        with self._lock("signals", origin):
            known = self._known.get(origin)
            if known and known.rules is permission.rules and known.files is not None:
                return known
            agents = (permission.agents[0], self._visitor.identity.agent)  # these differ for a well-known crawler
            urls = dict.fromkeys(url for agent in agents for url in licences_named(permission.rules, agent))
            licences = {url: self._fetch_licence(url, fetcher) for url in urls}
            well_known = {origin + path: self._fetch_well_known(origin + path, fetcher) for path in WELL_KNOWN_FILES}
            whole = replace(permission, files=SignalFiles(well_known, licences))
            fetches = [*licences.values(), *well_known.values()]
            if not any(map(_was_held_back, fetches)):
                self._known[origin] = whole
            return whole

    def reply(self, exchange: Exchange, page: Page | None, fetcher: Fetcher) -> Reply:
        """With the licences that it names."""
        urls = list(licences_linked(exchange, page))[:MAX_LICENCES]
        return Reply(exchange, page, {url: self._licence(url, fetcher) for url in urls})

    def _licence(self, url: str, fetcher: Fetcher) -> Fetch:
        with self._lock("licences", origin_of(url)):
            fetch = self._licences.get(url)
            if fetch is None:
                fetch = self._fetch_licence(url, fetcher)
            if len(self._licences) >= _REMEMBERED_LICENCES:
                self._licences.clear()
            if not (fetch.refusal and why_unread(fetch)):
                self._licences[url] = fetch
            return fetch

    def _read_rules(self, origin: str, fetch_robots: Step) -> Permission:
        def step(hop: str) -> Exchange | Refusal:
            if path_of(hop).endswith("/robots.txt"):  # a token there only signs the download
                return fetch_robots(hop)
            return self._harmless(hop) or fetch_robots(hop)

        url = origin + "/robots.txt"
        fetch = follow_redirects(url, step, MAX_ROBOTS_REDIRECTS)
        permission = self._permission_from(url, fetch)
        if _was_held_back(fetch):
            return permission
        self._known[origin] = permission
        if fetch.refusal is None:
            for index, hop in enumerate(fetch.hops):  # another origin's own file need not be fetched again
                hop_origin = origin_of(hop.url)
                if is_robots_url(hop.url) and hop_origin not in self._known:
                    self._known[hop_origin] = self._permission_from(hop.url, Fetch(fetch.hops[index:]))
        return permission

    def _permission_from(self, url: str, fetch: Fetch) -> Permission:
        permission = Permission.of(SiteRules(url, fetch, self._pacers.clock.now()), self._visitor)
        if not permission.rules.problem:
            seconds = permission.stated_delay[0] if permission.stated_delay else 0.0
            self._pacers.for_url(url).state_delay((url, *permission.agents), seconds)
        return permission

    def _fetch_licence(self, url: str, fetcher: Fetcher) -> Fetch:
        return fetcher(_file_request(url), msg("RSL licence"), self._harmless)

    def _fetch_well_known(self, url: str, fetcher: Fetcher) -> Fetch:
        def on_site(hop: str) -> Refusal | None:
            if site_of(hop) != site_of(url):
                return Refusal(hop, "scope", msg("it is on another site"))
            return self._harmless(hop)

        fetch = fetcher(_file_request(url), msg("usage signals"), on_site)
        if fetch.refusal and fetch.refusal.reason == "scope" and has_moved(url, fetch):
            return fetcher(_file_request(fetch.refusal.url), msg("usage signals"), self._harmless)
        return fetch

    def _harmless(self, url: str) -> Refusal | None:
        return refusal_as_action(url, self._logged_in)

    def _lock(self, what: str, origin: str) -> threading.RLock:
        return self._locks.setdefault((what, origin), threading.RLock())


def _was_held_back(fetch: Fetch) -> bool:
    """Then the site was not asked, and there is nothing to remember."""
    return fetch.refusal is not None and fetch.refusal.reason in HELD_BACK


def _file_request(url: str) -> Request:
    return Request(url=url, role=Role.RULES, max_bytes=MAX_FILE_BYTES)
