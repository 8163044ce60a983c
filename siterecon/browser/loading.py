"""Waits for one page to settle, within its deadline."""

import time
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from playwright.async_api import Error

from siterecon.browser.tab import Tab
from siterecon.browser.traffic import Traffic
from siterecon.model.messages import msg
from siterecon.net.client import Client

QUIET_SECONDS = 0.3

_EMPTY_SECONDS = 5.0  # of quiet, for which a page that shows nothing may yet be waiting on a timer
_RESTLESS_SECONDS = 2.0  # of quiet, after which a page is taken as it is, even one that keeps changing
_GRACE_SECONDS = 3.0  # to write out a page that has reached its deadline
_TICK_SECONDS = 0.1

T = TypeVar("T")


class Snapshot(Struct, frozen=True):
    html: str | None  # None if it is too large
    is_empty: bool
    sets_cookie: bool
    leaves_for: str | None  # where it tried to navigate


class _Progress(Struct, frozen=True):
    is_loading: bool
    is_empty: bool
    has_placeholder: bool  # such as "Loading…"
    is_leaving: bool
    still_seconds: float


class PageLost(Exception):
    """The page hung or crashed. The argument is a clause for people."""


class Stopped(Exception):
    """The run was stopped, or its time is over."""


class Loading:
    def __init__(self, tab: Tab, traffic: Traffic, client: Client) -> None:
        self._tab = tab
        self._traffic = traffic
        self._client = client
        self._seconds_left = client.limits.timeout_seconds
        self._counted_at = time.monotonic()

    def run(self, url: str) -> Snapshot:
        failure = self._result(self._tab.go_to(url)).get("errorText")
        if failure:
            raise PageLost(msg("the browser would not load it ({error})", error=failure))
        while self._seconds_left > 0 and not self._has_settled():
            self._client.stop.wait(_TICK_SECONDS)
            self._count_time()
        snapshot = self._ask("siterecon.finish()", Snapshot)
        if snapshot is None:
            raise PageLost(msg("the browser could not write it out"))
        return snapshot

    def _has_settled(self) -> bool:
        if self._traffic.quiet_seconds() < QUIET_SECONDS:
            return False
        progress = self._ask("window.siterecon?.progress()", _Progress)
        quiet_seconds = self._traffic.quiet_seconds()
        if progress is None or quiet_seconds < QUIET_SECONDS or progress.is_loading:
            return False
        if progress.is_empty and not progress.is_leaving:
            return min(quiet_seconds, progress.still_seconds) >= _EMPTY_SECONDS
        looks_finished = progress.still_seconds >= QUIET_SECONDS and not progress.has_placeholder
        return looks_finished or quiet_seconds >= _RESTLESS_SECONDS

    def _ask(self, expression: str, kind: type[T]) -> T | None:
        """The page's own scripts may have changed what answers."""
        reply = self._result(self._tab.evaluate(expression))
        try:
            return msgspec.convert(reply["result"].get("value"), kind)
        except msgspec.ValidationError:
            return None

    def _result(self, call: Future[Any]) -> Any:
        while not wait([call], _TICK_SECONDS).done:
            self._count_time()
            if self._seconds_left < -_GRACE_SECONDS:
                seconds = self._client.limits.timeout_seconds
                raise PageLost(
                    msg("it hung or crashed the browser, and was given up after {seconds:g} s", seconds=seconds)
                )
        try:
            return call.result()
        except Error as error:
            raise PageLost(msg("it crashed the browser")) from error

    def _count_time(self) -> None:
        """Waits for the pace do not count."""
        client = self._client
        if client.stop.is_set() or client.clock.now() >= client.limits.ends_at:
            raise Stopped
        now = time.monotonic()
        if not self._traffic.is_paced:
            self._seconds_left -= now - self._counted_at
        self._counted_at = now
