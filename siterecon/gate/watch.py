"""Runs a scraper behind the proxy, cuts it short, and keeps what it tried."""

import io
import os
import threading
from collections.abc import Sequence

from msgspec import Struct

from siterecon.formats.urls import site_key
from siterecon.gate.policy import Policy, SitePolicy
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.run import DecisionRecord
from siterecon.permission.rules import is_robots_url
from siterecon.proxy.attempts import Attempt, Decision
from siterecon.proxy.clients import Clients
from siterecon.proxy.command import Ended
from siterecon.proxy.log import DecisionLog
from siterecon.proxy.running import check_command, run_command
from siterecon.proxy.services import parse_services

_STANDARD_ERROR = 2  # standard output is the report's


class Seen(Struct, frozen=True):
    decision: Decision
    record: DecisionRecord  # the same without secrets, for the report


class Watched(Struct, frozen=True):
    seen: list[Seen]  # in the order of arrival
    ended: Ended
    was_cut_short: bool


def check_run(
    command: Sequence[str], policy: Policy, max_requests: int, allow: Sequence[str], *, offline: bool
) -> None:
    """Bad input is reported before any site is asked."""
    if offline:
        raise InputError(msg("A run makes requests, so it cannot be --offline. Give one or the other."))
    if max_requests < 1:
        raise InputError(msg("--max-requests is {count}. Give 1 or more.", count=max_requests))
    check_command(command, os.environ)
    parse_services(allow, [site.url for site in policy.sites])
    for site in policy.sites:
        site.identity.check_is_own()


def watch(command: Sequence[str], policy: Policy, clients: Clients, max_requests: int, allow: Sequence[str]) -> Watched:
    for site in policy.sites:
        _read_rules(site, clients)
    for site in policy.sites:
        _sit_out_delay(site, clients)
    witness = _Witness({site_key(site.url) for site in policy.sites}, clients, max_requests)
    ended = run_command(
        command,
        clients.for_url,
        allow=allow,
        sites=[site.url for site in policy.sites],
        screen=witness.screen,
        on_decision=witness.note,
        stop=witness.has_seen_enough,
        stdout=_STANDARD_ERROR,
    )
    seen = sorted(witness.seen, key=lambda request: request.record.arrived_at)
    return Watched(seen, ended, was_cut_short=ended.was_stopped or witness.has_turned_away)


def _read_rules(site: SitePolicy, clients: Clients) -> None:
    for url in (site.url, *site.requests):
        client = clients.for_url(url)
        if site.purpose is not Purpose.GENERAL:
            client.whole_permission(url)


def _sit_out_delay(site: SitePolicy, clients: Clients) -> None:
    """If the proxy had to hold the scraper's first request, all later ones would look spaced out, however hasty."""
    client = clients.for_url(site.url)
    seconds = client.pacers.for_url(site.url).seconds_until_turn(client.limits.pace)
    if 0 < seconds <= client.limits.patience_seconds:
        client.clock.sleep(seconds, client.stop)


class _Witness:
    """Called on the threads of the proxy's connections."""

    def __init__(self, declared: set[str], clients: Clients, max_requests: int) -> None:
        self._declared = declared
        self._clients = clients
        self._max_requests = max_requests
        self._lock = threading.Lock()
        self._log = DecisionLog(io.BytesIO())
        self._admitted = 0
        self._under_way: set[int] = set()  # the ids of attempts, since equal ones may come at once
        self.seen: list[Seen] = []
        self.has_turned_away = False
        self.has_seen_enough = threading.Event()

    def screen(self, attempt: Attempt) -> Refusal | Exchange | None:
        is_declared = site_key(attempt.url) in self._declared
        if is_declared and is_robots_url(attempt.url):
            return self._remembered_robots(attempt)
        with self._lock:
            if self._admitted == self._max_requests:
                self.has_turned_away = True
                return Refusal(attempt.url, "stopped", msg("the gate has seen enough requests"))
            self._admitted += 1
            self._under_way.add(id(attempt))
        if is_declared:
            return None
        return Refusal(attempt.url, "scope", msg("the policy does not list this site"))

    def _remembered_robots(self, attempt: Attempt) -> Exchange | None:
        """Sending it again would make the proxy hold the scraper's first page, and hide its pace."""
        fetch = self._clients.for_url(attempt.url).permission(attempt.url).rules.fetch
        if attempt.method != "GET" or fetch.final is None or fetch.final.status is None:
            return None
        return fetch.final

    def note(self, decision: Decision) -> None:
        with self._lock:
            if id(decision.attempt) not in self._under_way:
                return
            self._under_way.remove(id(decision.attempt))
            self.seen.append(Seen(decision, self._log.write(decision)))
            if len(self.seen) == self._max_requests:
                self.has_seen_enough.set()
