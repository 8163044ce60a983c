"""What a page came to in the browser: a page, a way to another, a challenge, or nothing."""

from html import escape

from msgspec.structs import replace

from siterecon.browser.kinds import is_stream
from siterecon.browser.loading import Snapshot
from siterecon.browser.traffic import Traffic
from siterecon.formats.routes import without_route
from siterecon.formats.urls import canonical, site_of
from siterecon.formats.walls import find_wall
from siterecon.model.exchange import HELD_BACK, Exchange, Refusal, RenderedExchange
from siterecon.model.messages import msg
from siterecon.model.statuses import is_try_later

_HOLD_THE_SITE = ("visit-time", "wait", "deadline", "wall")
_TYPE = ("Content-Type", "text/html; charset=utf-8")
# They describe the bytes that were sent. A shell's validators also stay the same when its data changes.
_OUTDATED_FIELDS = ("content-type", "content-length", "content-encoding", "etag", "last-modified")


def challenge_in(shell: Exchange, snapshot: Snapshot, traffic: Traffic) -> str | None:
    """A clause that says why the page is taken for a challenge."""
    if snapshot.is_empty and snapshot.leaves_for:
        reloads = canonical(snapshot.leaves_for) == without_route(shell.url)
        earned_cookie = any(exchange.header("set-cookie") for exchange in traffic.exchanges)
        if snapshot.sets_cookie or (reloads and earned_cookie):
            return msg("it shows nothing, and its scripts set a cookie and navigate")
    return find_wall(200, [_TYPE], (snapshot.html or "").encode())


def interruption_of(shell: Exchange, traffic: Traffic) -> Refusal | None:
    """What held back a request to the page's own site, and would hold back any other just now."""
    for refusal in traffic.refusals:
        if refusal.reason in _HOLD_THE_SITE and site_of(refusal.url) == site_of(shell.url):
            return refusal
    return None


def lost_page(url: str, shell: Exchange, traffic: Traffic, error: str) -> RenderedExchange:
    return _page(url, shell, traffic, "", error)


def rendered_page(url: str, shell: Exchange, traffic: Traffic, snapshot: Snapshot) -> RenderedExchange:
    if snapshot.html is None:
        return lost_page(url, shell, traffic, msg("it is larger than 20 MB once rendered"))
    lack = _lack(shell, traffic)
    if not snapshot.is_empty:
        error = lack and msg("it may not be whole, since {cause}", cause=lack)
        return _page(url, shell, traffic, snapshot.html, error)
    target = canonical(snapshot.leaves_for or "")
    if target and target != without_route(shell.url):
        return _forwarding_page(url, shell, traffic, target)
    refused = [_not_requested(refusal) for refusal in traffic.refusals if refusal.reason != "unwanted"]
    cause = lack or next(iter(refused), None)
    if cause:
        return lost_page(url, shell, traffic, msg("it stayed empty in the browser, and {cause}", cause=cause))
    return lost_page(url, shell, traffic, msg("it stayed empty in the browser"))


def _forwarding_page(url: str, shell: Exchange, traffic: Traffic, target: str) -> RenderedExchange:
    if "?" not in target:
        forward = f'<meta http-equiv="refresh" content="0; url={escape(target)}">'
        return _page(url, shell, traffic, f"<!doctype html>{forward}", None)
    refusal = Refusal(target, "unwanted", msg("a script made its query, which may be the answer to a challenge"))
    page = lost_page(url, shell, traffic, msg("it only leads on to {url}", url=target.partition("?")[0]))
    return replace(page, refused=[*page.refused, refusal])


def _lack(shell: Exchange, traffic: Traffic) -> str | None:
    """What the page asked for in vain, and might get another time."""
    for refusal in traffic.refusals:
        if refusal.reason in HELD_BACK:
            return _not_requested(refusal)
    latest = {exchange.url: exchange for exchange in traffic.exchanges}
    site = site_of(shell.url)
    for exchange in latest.values():
        if is_try_later(exchange.status) and site_of(exchange.url) == site:
            problem = exchange.error or msg("it answered {status}", status=exchange.status)
            return msg("{url} failed: {problem}", url=exchange.url, problem=problem)
    for attempt in traffic.under_way:
        if not is_stream(attempt) and attempt.url not in latest:
            return msg("{url} had not arrived by the deadline", url=attempt.url)
    return None


def _not_requested(refusal: Refusal) -> str:
    return msg("{url} was not requested: {detail}", url=refusal.url, detail=refusal.detail)


def _page(url: str, shell: Exchange, traffic: Traffic, html: str, error: str | None) -> RenderedExchange:
    headers = [(name, value) for name, value in shell.headers if name.lower() not in _OUTDATED_FIELDS]
    return RenderedExchange(
        url=url,
        started_at=shell.started_at,
        status=shell.status,
        headers=[_TYPE, *headers],
        body=html.encode(),
        error=error,
        role=shell.role,
        refused=traffic.refusals,
    )
