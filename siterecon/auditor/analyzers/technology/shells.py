"""Tell a page that is empty without JavaScript from one that is merely short."""

import re

from turbohtml import Element

from siterecon.formats.html import Page, without_unread
from siterecon.formats.page_scripts import is_counter
from siterecon.formats.wall_signs import MOUNTS
from siterecon.model.messages import msg

MAX_SHELL_TEXT = 600  # bytes of UTF-8, so that a Chinese character counts for about a short word
_A_TITLE = 80  # bytes
_A_SENTENCE = 160  # bytes
_A_NOTICE = 200  # characters
_MUCH_CODE = 20_000  # characters of inline script
_LINKS = "a[href]:not([href^='#'])"
_CONTENT = "img[alt]:not([alt='']), video, input:not([type=hidden]), frame"
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?|without|needs?|activ\w+|启用|开启|打开|支持|включите).{0,30}java ?script"
    r"|java ?script.{0,30}(?:enabled|required|disabled|turned off|aktivier|有効)",
    re.IGNORECASE,
)
_LOADING = re.compile(
    r"loading|please wait|加载|载入|请稍[候后等]|読み込み|загрузка|cargando|chargement", re.IGNORECASE
)
_SKIP_LINK = re.compile(r"skip to (?:main )?(?:content|navigation)|skip navigation", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}")
_BUNDLE = re.compile(
    r"[./-](?:chunk|bundle)[.-]|/(?:main|app|index|runtime|vendor)[.-](?=[a-zA-Z_-]{0,20}\d)[\w-]{8,20}\.js"
)
_BUILDS_THE_PAGE = re.compile(r"document\.write|innerHTML|appendChild|createElement|\blocation\b|\bimport\b")


def find_shell(page: Page) -> str | None:
    """A clause that says why the page is taken to be empty without JavaScript, or None."""
    scripts = [script for script in page.tree.select("script") if not _is_json(script)]
    if not scripts:
        return None
    shown = " ".join(page.text_runs)
    text, placeholders = _PLACEHOLDER.subn("", shown)
    text = text.strip()
    size = len(text.encode())
    if size > MAX_SHELL_TEXT:
        return None
    fallback = _noscript_text(page)
    if _stands_in_for_page(fallback, page):
        return None
    amount = msg("no text")
    if shown:
        amount = msg("{count} characters of text", count=len(shown))
    mount = _empty_mount(page, size)
    if mount:
        return msg("it has {amount}, and scripts fill its empty {mount}", amount=amount, mount=mount)
    if placeholders >= 3 and not page.tree.select_one("pre, code"):
        return msg(
            "it has {amount}, with {placeholders} template placeholders", amount=amount, placeholders=placeholders
        )
    if size < _A_SENTENCE and _needs_scripts_for_content(fallback, page):
        return msg("it has {amount}, and asks for JavaScript", amount=amount)
    return _sign_in_scripts(page, scripts, text, amount)


def _sign_in_scripts(page: Page, scripts: list[Element], text: str, amount: str) -> str | None:
    code = sum(len(script.text) for script in scripts)
    if code > _MUCH_CODE and not page.tree.select_one(f"p, h1, h2, li, td, pre, {_CONTENT}"):
        return msg("it has {amount}, and {code} KB of inline scripts", amount=amount, code=code // 1000)
    if not any(map(_may_build_the_page, scripts)):
        return None
    if _is_blank(page, text) and not page.meta_values("refresh"):
        return msg("it has {amount}, only scripts", amount=amount)
    has_only_title = len(text.encode()) < _A_TITLE
    if not has_only_title or page.tree.select_one(f"{_LINKS}, p, h1, {_CONTENT}"):
        return None
    if any(map(_is_bundle, scripts)):
        return msg("it has {amount}, and loads an application's bundle", amount=amount)
    return None


def _is_json(script: Element) -> bool:
    return "json" in (script.attr("type") or "")


def _is_bundle(script: Element) -> bool:
    return bool(_BUNDLE.search(script.attr("src") or ""))


def _noscript_text(page: Page) -> str:
    words = [word for element in page.tree.select("noscript") for word in element.text.split()]
    return " ".join(words)


def _stands_in_for_page(fallback: str, page: Page) -> bool:
    """Some forums put each page's whole text and links into `noscript`."""
    if len(fallback.encode()) > 2 * MAX_SHELL_TEXT:
        return True
    return len(page.tree.select("noscript a")) >= 10


def _needs_scripts_for_content(fallback: str, page: Page) -> bool:
    """As opposed to needing them for its comments or a form."""
    if not _ASKS_FOR_SCRIPTS.search(fallback) or "comments" in fallback:
        return False
    return not page.tree.select_one("form input:not([type=hidden])")


def _may_build_the_page(script: Element) -> bool:
    if is_counter(script):
        return False
    return bool(script.attr("src") or _BUILDS_THE_PAGE.search(script.text))


def _empty_mount(page: Page, page_text_size: int) -> str | None:
    """A widget's mount beside a page's own paragraphs does not make that page a shell."""
    if page_text_size > _A_SENTENCE and page.tree.select_one("article p, main p, h1 ~ p"):
        return None
    for element in page.tree.select(MOUNTS)[:10]:
        inner = without_unread(element)
        if _says_nothing(inner.text) and not inner.select_one(f"{_LINKS}, input, frame"):
            identifier = element.attr("id")
            return f"#{identifier}" if identifier else f"<{element.tag}>"
    return None


def _says_nothing(text: str) -> bool:
    """It is empty, or only asks the visitor to wait or to turn scripts on."""
    text = _SKIP_LINK.sub("", text).strip()
    if not text:
        return True
    if len(text) >= _A_NOTICE:
        return False
    if _ASKS_FOR_SCRIPTS.search(text):
        return True
    is_short = len(text.encode()) < _A_SENTENCE
    return is_short and bool(_LOADING.search(text))


def _is_blank(page: Page, text: str) -> bool:
    """Nothing to read, look at, fill in or follow. What is in `noscript` only stands in for a script."""

    def count(selector: str) -> int:
        return len(page.tree.select(selector))

    if not _says_nothing(text):
        return False
    if count("a[href], area") - count("noscript a[href]") > 1:
        return False
    if text:  # a picture beside "Loading" is a spinner or a logo
        return True
    return count(_CONTENT) <= count("noscript img[alt]:not([alt=''])")
