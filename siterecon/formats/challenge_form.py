"""Tell a challenge of unknown make by its form: next to no text, and a script that sets a cookie or reloads."""

import re
from functools import cached_property

import re2
from turbohtml import Element

from siterecon.formats import wall_signs as signs
from siterecon.formats.html import Page, attributes_of
from siterecon.formats.page_scripts import PageScripts
from siterecon.model.messages import msg

MAX_TEXT_BYTES = 400  # of UTF-8, so that a Chinese character counts for about a short word
MAX_LINKS = 3
# A site's own code hardly ever sends a page with these. 521 is Jiasule's and 412 is Ruishu's.
FIREWALL_STATUSES = frozenset({202, 412, 468, 521, 567})

_LATIN1 = re2.Options()
_LATIN1.encoding = re2.Options.Encoding.LATIN1
_ANY_SIGN = re2.compile(
    rb"(?i)cookie|location|refresh|history\.go|eval|atob|_0x|_\$|!\+\[\]|\\x[67]|\\u00[67]", _LATIN1
)

_CONTENT = "article, nav, blockquote, frameset, video, audio, object, embed, pre, select, [type=password], [type=email]"
_APPLICATION = "script[type=module][src], link[rel=manifest], link[rel=modulepreload], meta[name=csrf-token]"
_HIDDEN_FRAME = re.compile(r"display: ?none|visibility: ?hidden|(?<![-\w])(?:width|height): ?[01](?:px)?(?:;|$)")
_WAITING = re.compile("|".join(signs.WAITING))
_TOKEN = re.compile(r"""["'=](?=[a-zA-Z]{0,40}\d)(?=\d{0,40}[a-zA-Z])[a-zA-Z\d]{16}""")
_PROOF_IN_ADDRESS = re.compile(r"[?&]\w{0,30}(?:verify|challenge|clearance|waf|attempt)\w{0,12}=", re.IGNORECASE)


def has_few_links(body: bytes) -> bool:
    """Nearly every ordinary page fails this within its first menu."""
    position = 0
    for _ in range(MAX_LINKS + 1):
        position = body.find(b"</a>", position) + 1
        if not position:
            return True
    return False


def may_have_the_form(body: bytes) -> bool:
    return has_few_links(body) and _ANY_SIGN.search(body) is not None


class Outline:
    """How little a page shows, and what it does by itself."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.title = (page.title or "").lower()
        self.text = " ".join(page.text_runs).lower()

    @cached_property
    def scripts(self) -> PageScripts:
        return PageScripts(self.page)

    @property
    def is_nearly_empty(self) -> bool:
        tree = self.page.tree
        if len(self.text.encode()) > MAX_TEXT_BYTES or tree.select_one(_CONTENT):
            return False
        links = tree.select("a")
        images = tree.select("img")
        if len(links) > MAX_LINKS or len(images) > 2:
            return False
        return all(map(_is_hidden, tree.select("iframe")))

    @property
    def is_application(self) -> bool:
        tree = self.page.tree
        if tree.select_one(_APPLICATION):
            return True
        return bool(tree.select_one(signs.MOUNTS) and tree.select_one("script[src]"))

    @property
    def is_blank(self) -> bool:
        """Nothing to read or look at."""
        return not self.text and not self.page.tree.select_one("img, canvas, svg, a, input:not([type=hidden])")

    @property
    def asks_to_wait(self) -> bool:
        return bool(_WAITING.search(f"{self.title} {self.text}"))

    @property
    def is_anonymous(self) -> bool:
        """It has no title that names a page."""
        return not self.title or bool(_WAITING.search(self.title))


def form_evidence(status: int, sends_cookie: bool, page: Page) -> str | None:
    """A clause that says why the page has the form of a challenge, or None. `sends_cookie`: it came with Set-Cookie."""
    outline = Outline(page)
    if not outline.is_nearly_empty or outline.is_application:
        return None
    deed = _cookie_deed(status, outline) or _hidden_deed(status, outline) or _return_deed(status, sends_cookie, outline)
    return deed and msg("it has next to no text, and {deed}", deed=deed)


def _cookie_deed(status: int, outline: Outline) -> str | None:
    scripts = outline.scripts
    if not scripts.sets_cookie:
        return None
    stands_in = outline.is_blank or outline.asks_to_wait or status in FIREWALL_STATUSES or status == 403
    # A real page that stores a time zone and reloads must look at the cookie first, or it would reload for ever.
    if scripts.reloads and (stands_in or not scripts.reads_cookie):
        return msg("a script that sets a cookie and reloads")
    if not stands_in:
        return None
    # A challenge's cookie holds a token. One that stores a language or a theme does not.
    if _TOKEN.search(scripts.code) or scripts.is_obfuscated or _PROOF_IN_ADDRESS.search(scripts.code):
        if scripts.navigates or (outline.is_anonymous and not scripts.files):
            return msg("a script that puts a token in a cookie")
    elif outline.is_blank and outline.is_anonymous and not (scripts.navigates or scripts.files):
        return msg("a script that sets a cookie")
    return None


def _hidden_deed(status: int, outline: Outline) -> str | None:
    """What an obfuscated script does cannot be read, so the rest of the reply has to be unlike a page."""
    scripts = outline.scripts
    if status in FIREWALL_STATUSES and outline.is_blank and (scripts.code or scripts.files):
        return msg("a script sent with status {status}", status=status)
    if not (outline.is_blank or outline.asks_to_wait):
        return None
    if not (scripts.is_obfuscated or scripts.is_packed):
        return None
    if status >= 400 or (outline.is_anonymous and "cookie" in scripts.code):
        return msg("an obfuscated script")
    has_another_job = scripts.is_packed or scripts.navigates or "document.write" in scripts.code
    if outline.is_anonymous and not has_another_job:
        return msg("an obfuscated script")
    return None


def _return_deed(status: int, sends_cookie: bool, outline: Outline) -> str | None:
    """The cookie may come with the reply or with a hidden frame, and the proof may go into the address."""
    scripts = outline.scripts
    if status == 403 and sends_cookie and scripts.reloads and outline.asks_to_wait:
        return msg("reloads with a new cookie")
    # A page that tells of a queue or an outage reloads too, but it has something to say.
    if not outline.is_blank or not outline.is_anonymous:
        return None
    if scripts.reloads and sends_cookie and status not in (429, 503):
        return msg("reloads with a new cookie")
    if scripts.reloads and outline.page.tree.select("iframe"):
        return msg("reloads after loading a hidden frame")
    if scripts.reloads and scripts.code and not scripts.files and status not in (429, 503):
        return msg("a script that reloads")
    if scripts.navigates and _PROOF_IN_ADDRESS.search(f"{scripts.code} {scripts.destinations}"):
        return msg("comes back with a proof in the address")
    return None


def _is_hidden(frame: Element) -> bool:
    attributes = attributes_of(frame)
    sizes = {attributes.get("width"), attributes.get("height")}
    if "hidden" in attributes or sizes & {"0", "1"}:
        return True
    style = attributes.get("style") or ""
    return bool(_HIDDEN_FRAME.search(style.lower()))
