"""Tell a bot challenge or block page from the page that was asked for.

This runs on every reply, so it has two steps: one scan of a bounded part of the body for any known sign, and only
after a hit or a refusal a parse, which tells a wall from a page that quotes one or has a captcha in a form.
A page with no known sign is judged by its form, in `challenge_form`.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import re2

from siterecon.formats import wall_signs as signs
from siterecon.formats.challenge_form import form_evidence, may_have_the_form
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.model.exchange import REDIRECT_STATUSES, Headers, header_values, media_type_in
from siterecon.model.messages import msg

MAX_WALL_BYTES = 512 * 1024  # inlined images and fonts make some walls large
MAX_WALL_TEXT = 2500  # characters that a visitor reads; a vendor's wall explains itself in fewer
MAX_WALL_LINKS = 40
MAX_TERSE_TEXT = 400
_EDGE_BYTES = 4096  # of a long reply with an ordinary status, only this much of each end is scanned

# 202 and 412 are how AWS WAF and Ruishu send a challenge; 468 is SafeLine's and 521 is Jiasule's.
_REFUSING = frozenset({202, 400, 401, 403, 405, 406, 412, 418, 419, 428, 429, 444, 468, 503, 521, 567})
_BODY_IGNORED = REDIRECT_STATUSES | {404, 410, 500, 502, 504}
_TELLING_FIELDS = frozenset({*signs.HEADERS, *signs.HEADERS_WHEN_REFUSED, "location"})
_CJK_START = "\u3000"
_MARKUP_OR_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*([<{])")
_CLOUDFLARE_BAN = re.compile(rb"error code: 10(?:0[5-9]|10|12|20)\s*\Z")
_TITLE_SEPARATOR = re.compile(r" [-–—·] |[|_]")
_ORDINARY_FIELDS = (
    "[type=password], [type=email], [type=tel], form select, textarea:not([name*=captcha], [style*=none], [hidden])"
)
_TYPED_FIELDS = "input:not([type]), input[type=text]"


def find_wall(status: int, headers: Headers, body: bytes) -> str | None:
    """A clause that says why the reply is a challenge or block page, or None."""
    content_type = ""
    for field, value in headers:
        name = field.lower()
        if name == "content-type":
            content_type = value
        elif name in _TELLING_FIELDS:
            evidence = _header_evidence(status, name, value)
            if evidence:
                return evidence
    if status == 999:
        return msg("it answered 999, which is how LinkedIn refuses a robot")
    if status == 403 and _CLOUDFLARE_BAN.match(body):
        return msg('Cloudflare answered "{body}"', body=body.decode().strip())
    if len(body) > MAX_WALL_BYTES or status in _BODY_IGNORED:
        return None
    return _body_evidence(status, headers, body, content_type)


def _body_evidence(status: int, headers: Headers, body: bytes, content_type: str) -> str | None:
    opening = _MARKUP_OR_JSON.match(body)
    if not opening:
        return None
    refused = status in _REFUSING
    if opening[1] == b"{":
        return _json_evidence(body, refused)
    media_type = media_type_in(content_type)
    if not refused and media_type and media_type not in HTML_TYPES:
        return None
    has_sign = refused or _has_known_sign(body)
    if not has_sign and not may_have_the_form(body):
        return None
    page = Page("", body, content_type)
    if has_sign:
        evidence = _page_evidence(status, page)
        if evidence:
            return evidence
    sends_cookie = bool(header_values(headers, "set-cookie"))
    return form_evidence(status, sends_cookie, page)


def _has_known_sign(body: bytes) -> bool:
    # A long page with links in its middle is most likely an ordinary one, so only its two ends are scanned.
    # Without links, the middle may be the styles and scripts of a wall, with its signs among them.
    scanned = body
    is_long = len(body) > 3 * _EDGE_BYTES
    if is_long and body.rfind(b"</a>", _EDGE_BYTES, -_EDGE_BYTES) > 0:
        scanned = body[:_EDGE_BYTES] + body[-_EDGE_BYTES:]
    if not _sign_scanner()(scanned.lower()):
        return False
    return body.count(b"</a>") <= MAX_WALL_LINKS


def _header_evidence(status: int, name: str, value: str) -> str | None:
    value = value.strip().lower()
    if name == "location":
        place = _first(signs.LOCATIONS, value)
        if place and status in REDIRECT_STATUSES:
            return msg("it redirects to {locations}'s challenge", locations=signs.LOCATIONS[place])
        return None
    if name in signs.HEADERS_WHEN_REFUSED:
        if status in (401, 403, 429):
            return msg(
                "{headers_when_refused} answered {status} with {name}",
                headers_when_refused=signs.HEADERS_WHEN_REFUSED[name],
                status=status,
                name=name,
            )
        return None
    vendor, actions = signs.HEADERS[name]
    for action in actions:
        if value.startswith(action):
            return f"{vendor} sent {name}: {action}".removesuffix(": ")
    return None


@cache
def _sign_scanner() -> Callable[[bytes], object]:
    markup = [sign for table in (signs.MARKUP, signs.SENSORS) for group in table.values() for sign in group]
    phrases = [sign for group in signs.NOTICES.values() for sign in group]
    phrases += [*signs.TITLES, *signs.DEMANDS, *signs.THROTTLES]
    # Tags and entities interrupt these phrases in the source, and `bytes.lower` leaves Cyrillic as it is.
    fragments = ["reference&#32;&#35;", "reference #", "requested url was rejected", "your support id is", "не робот"]
    # Pages write an apostrophe in many ways, so each phrase is found by its longest part without one.
    fragments += [max(phrase.split("'"), key=len) for phrase in phrases]
    words = [*markup, *fragments, *signs.CAPTCHAS]
    literals = {word.encode() for word in words}
    chinese_words = [word for word in words if max(word) > _CJK_START]
    literals |= {word.encode("gbk").lower() for word in chinese_words}
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    pattern = b"|".join(map(re2.escape, sorted(literals)))
    scanner: Callable[[bytes], object] = re2.compile(pattern, options).search
    return scanner


def _json_evidence(body: bytes, refused: bool) -> str | None:
    """An API's wall names its challenge. A long or successful reply may just be data about one."""
    if len(body) > _EDGE_BYTES:
        return None
    text = body.decode("latin-1").lower()
    found = _vendor_sign(signs.JSON, text)
    if refused and not found:
        found = _vendor_sign(signs.MARKUP, text)
    return found and msg("it names {found}'s challenge ({other_found})", found=found[0], other_found=found[1])


def _page_evidence(status: int, page: Page) -> str | None:
    refused = status in _REFUSING
    text = _plain(" ".join(page.text_runs))
    is_short = len(text) <= MAX_WALL_TEXT and _count_links(page) <= MAX_WALL_LINKS
    if not is_short and not refused:
        return None
    source = ""
    if refused or not _is_application(page):  # an application has the code of challenges that its API may send later
        source = page.source.lower()
    evidence = _vendor_evidence(status, page, text, source)
    if evidence:
        return evidence

    if not is_short or _has_ordinary_form(page):
        return None
    widget = _captcha_widget(page, source)
    if widget and page.tree.select_one(_TYPED_FIELDS):  # the captcha guards a form
        return None
    return _title_evidence(status, page, text, widget) or _wording_evidence(status, page, text, widget)


def _vendor_evidence(status: int, page: Page, text: str, source: str) -> str | None:
    found = _vendor_sign(signs.MARKUP, source, unless_in=text + _mentions(page))
    if found and (status in _REFUSING or not _has_ordinary_form(page)):  # a site may wrap a challenge in its own layout
        return msg("it has the markup of {found}'s challenge ({other_found})", found=found[0], other_found=found[1])
    found = _vendor_sign(signs.SENSORS, source)
    if found and not text and _holds_only_a_sensor(status, page):
        return msg("it holds nothing but {found}'s script", found=found[0])
    title = _plain(page.title or "")
    found = _vendor_sign(signs.NOTICES, f"{title} {text or _noscript_text(page)}")
    if found and (status >= 400 or _stands_alone(page)):
        return msg('{found}\'s block page says "{other_found}"', found=found[0], other_found=found[1])
    return None


def _title_evidence(status: int, page: Page, text: str, widget: str | None) -> str | None:
    refused = status in _REFUSING
    has_script = page.tree.select_one("script") is not None
    challenges = bool(widget) or status == 403 or (refused and has_script)
    replaces_page = challenges or refused or _is_bare(page, text)
    parts = [_plain(page.title or "")]
    if challenges or not _is_application(page):
        parts = _TITLE_SEPARATOR.split(parts[0])
    for part in parts:
        title = part.strip(" .!?…！？。")
        is_challenges_title = challenges and title in signs.TITLES_WHEN_REFUSED
        if is_challenges_title or (replaces_page and title in signs.TITLES):
            return msg('its title is "{title}"', title=title)
    return None


def _demand_replaces_page(status: int, page: Page, is_bare: bool, has_widget: bool) -> bool:
    """Whether words such as "verify that you are human" are the point of the page, and not a part of it."""
    if has_widget and not page.tree.select_one("article, nav"):
        return True
    # 429 and 503 ordinarily mean "not now", whatever reason they give.
    if status == 429:
        return has_widget
    if status in _REFUSING and status != 503:
        return True
    return is_bare and (has_widget or page.tree.select_one("script, form") is not None)


def _wording_evidence(status: int, page: Page, text: str, widget: str | None) -> str | None:
    refused = status in _REFUSING
    bare = _is_bare(page, text)
    demand = _first(signs.DEMANDS, text + _noscript_text(page))
    if demand and _demand_replaces_page(status, page, bare, bool(widget)):
        return msg('it says "{demand}" in place of the page', demand=demand)
    if widget and bare and (refused or len(text) < 100):
        return msg("it holds nothing but a captcha ({widget})", widget=widget)
    accusation = _first(signs.ACCUSATIONS, text)
    if accusation and status in (403, 405, 406) and _stands_alone(page):
        return msg('it refuses with the words "{accusation}"', accusation=accusation)
    throttle = _first(signs.THROTTLES, text)
    if throttle and status == 200 and bare:
        return msg('it says "{throttle}" in place of the page', throttle=throttle)
    return None


def _mentions(page: Page) -> str:
    """The page's links and metadata. A challenge's token shows there after a pass too, so it is no sign of a wall."""
    addresses = [element.attr("href") or "" for element in page.tree.select("a, link[rel=canonical]")]
    metadata = [content for name, content in page.meta if name != "refresh"]
    return " ".join(addresses + metadata).lower()


def _captcha_widget(page: Page, source: str) -> str | None:
    """The name of a captcha that the page shows, and does not merely load."""
    for name in signs.CAPTCHAS:
        if name not in source:
            continue
        for element in page.tree.select(f"[class*={name}], [id*={name}], {name}"):
            if element.tag not in ("script", "link", "style"):
                return name
    return None


def _is_application(page: Page) -> bool:
    mount = page.tree.select_one(signs.MOUNTS)
    if mount is None or mount.text.strip():
        return False
    return page.tree.select_one("script[src]") is not None


def _noscript_text(page: Page) -> str:
    runs = [run for element in page.tree.select("noscript") for run in element.strings]
    return _plain(" ".join(runs))


def _has_ordinary_form(page: Page) -> bool:
    """A login, comment or contact form, whose captcha guards the form and not the page."""
    if page.tree.select_one(_ORDINARY_FIELDS):
        return True
    return len(page.tree.select(_TYPED_FIELDS)) > 1


def _stands_alone(page: Page) -> bool:
    """Without the menus of a site, or the marks of an article that quotes a wall."""
    return _count_links(page) <= 8 and not page.tree.select_one("article, nav, blockquote")


def _is_bare(page: Page, text: str) -> bool:
    is_terse = len(text) <= MAX_TERSE_TEXT and _count_links(page) <= 3
    return is_terse and _stands_alone(page)


def _count_links(page: Page) -> int:
    return len(page.tree.select("a"))


def _holds_only_a_sensor(status: int, page: Page) -> bool:
    """An application's shell is empty too, but it has a title or an element to fill, and a frameset has frames."""
    if status in _REFUSING:
        return True
    return not page.title and not page.tree.select_one("frame, body :not(script, noscript)")


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _first(candidates: Iterable[str], text: str) -> str | None:
    return next((candidate for candidate in candidates if candidate in text), None)


def _vendor_sign(table: Mapping[str, Iterable[str]], text: str, unless_in: str = "") -> tuple[str, str] | None:
    for vendor, group in table.items():
        for sign in group:
            if sign in text and sign not in unless_in:
                return vendor, sign
    return None
