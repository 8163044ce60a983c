"""Tell a challenge that no single reply gives away, since its code is in a file: every URL gets the same page."""

import re
import threading

from siterecon.formats.challenge_form import FIREWALL_STATUSES, Outline, has_few_links
from siterecon.formats.html import Page, is_html
from siterecon.formats.urls import target_of
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

MIN_PATHS = 4
_MAX_BYTES = 64 * 1024
_JUDGED_STATUSES = FIREWALL_STATUSES | {200, 403}
_SCRIPT_OR_FRAME = re.compile(rb"<(?:script|iframe)", re.IGNORECASE)
_CHANGING = re.compile(rb"[\w+/=%.-]{8,}|\d+")
_SHOWS_SOMETHING = re.compile(r"\b(?:alert|document\.write(?:ln)?)\(")
_BUNDLE = re.compile(r"\b(?:app|main|index|bundle|vendors?|chunk|runtime|umi)\b")
_NOT_FOUND = re.compile(r"\b404\b|not.?found|不存在|找不到", re.IGNORECASE)


class SameReplies:
    """Watches one host's replies, from any thread. A page of any other kind starts the count afresh."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shape: bytes | None = None
        self._bodies: dict[str, bytes] = {}  # by path

    def see(self, exchange: Exchange) -> str | None:
        """A clause that says why the host is taken to be challenging, or None."""
        is_page = bool(exchange.body) and is_html(exchange)
        if exchange.status not in _JUDGED_STATUSES or not is_page:
            return None
        if not _may_stand_in(exchange):
            with self._lock:
                self._shape = None
            return None

        target = target_of(exchange.url)
        body = exchange.body
        if target != "/":
            body = body.replace(target.encode(), b"/")  # many challenges name the address to come back to
        shape = _CHANGING.sub(b"", body)
        with self._lock:
            if shape != self._shape:
                self._shape = shape
                self._bodies = {}
            if len(self._bodies) < MIN_PATHS:
                self._bodies[target.partition("?")[0]] = body
            bodies = list(self._bodies.values())
        if len(bodies) < MIN_PATHS:
            return None

        # An application's shell is a file: it is sent unchanged, with status 200 and no cookie.
        has_tokens = len(set(bodies)) == len(bodies)
        is_personal = has_tokens or exchange.header("set-cookie")
        if exchange.status == 200 and not is_personal:
            return None
        return msg(
            "{min_paths} addresses in a row got the same scripted page with next to no text", min_paths=MIN_PATHS
        )


def _may_stand_in(exchange: Exchange) -> bool:
    """Neither an application, a redirect, nor an error page with words or a picture."""
    body = exchange.body
    is_small = len(body) <= _MAX_BYTES and has_few_links(body)
    if not (is_small and _SCRIPT_OR_FRAME.search(body)):
        return False
    page = Page(exchange.url, body, exchange.header("content-type"))
    outline = Outline(page)
    if not outline.is_nearly_empty or outline.is_application or not outline.is_anonymous:
        return False
    if not (outline.is_blank or outline.asks_to_wait):
        return False
    # An application without a known mount still has an element to fill or a style sheet, and may say "loading".
    if exchange.status == 200 and page.tree.select_one("link[rel=stylesheet], div[id], script[type*=json]"):
        return False
    scripts = outline.scripts
    if any(map(_BUNDLE.search, scripts.files)):
        return False
    if (scripts.navigates and not scripts.reloads) or _SHOWS_SOMETHING.search(scripts.code):
        return False
    if _NOT_FOUND.search(" ".join([outline.title, outline.text, *scripts.files])):
        return False
    return bool(scripts.code or scripts.files or page.tree.select("iframe"))
