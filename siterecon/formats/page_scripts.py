"""What a page's own scripts do while it loads, as far as their text shows. Nothing is run."""

import re
from collections import Counter

from turbohtml import Element

from siterecon.formats.html import Page, refresh_target

_COUNTER = re.compile(r"google-analytics\.com|googletagmanager\.com|hm\.baidu\.com|cnzz\.com|cloudflareinsights\.com")
_MAX_COUNTER_CHARACTERS = 1000
_MIN_OBFUSCATED_NAMES = 20

_ESCAPE = re.compile(r"\\(?:x|u00)([2-7][0-9a-fA-F])")
_JOINED_STRINGS = re.compile(r"""["']\s?\+\s?["']""")
_QUOTED_MEMBER = re.compile(r"""\[["'](\w+)["']\]""")
_NAME = re.compile(r"[\w$]+")
_BRACE = re.compile(r"[{}]")
_FUNCTION_HEAD = r"(?:async )?(?:function[\w $]{0,40}\([^()]{0,80}\)|\(?[\w $,]{0,40}\)? ?=>) ?"
_LATER_EVENT = r"(?:click|change|submit|key\w{2,5}|resize|\w{4,11}change|pageshow|popstate|message|error|online)"
_HANDLER = re.compile(rf"""(?:\.on{_LATER_EVENT} ?=|["']{_LATER_EVENT}["'],|\.{_LATER_EVENT}\() ?{_FUNCTION_HEAD}\{{""")
_NAMED_FUNCTION = re.compile(r"(?<![(!=,:+~])(?<![=,:] )function ([\w$]{1,60}) ?\([^()]{0,80}\) ?\{")

_SETS_COOKIE = re.compile(r"\.cookie ?\+?=(?!=)|\b(?:[sS]et_?[cC]ookie|Cookies\.set|cookieStore\.set)\(")
_READS_COOKIE = re.compile(r"\.cookie\b(?! ?\+?=(?!=))|\b(?:[gG]et_?[cC]ookie|Cookies\.get)\(")
_GOES_TO = r"\blocation(?:(?:\.href)? ?=(?!=)|\.(?:replace|assign)\() ?"
_OWN_ADDRESS = r"(?:(?:window|document|self|top)\.){0,2}(?:location(?:\.href|\.pathname)?|URL)(?![\w.])"
_RELOADS = re.compile(
    rf"""(?<!opener\.)\blocation\.reload\(|\bhistory\.go\(0?\)|{_GOES_TO}(?:{_OWN_ADDRESS}|""|'')(?! ?\+ ?["'][^?&])"""
)
_NAVIGATES = re.compile(rf"{_GOES_TO}|\.submit\(\)|\bhistory\.(?:back|go)\(")
_EVALUATES = re.compile(r"\beval\b|\bFunction\(")
_DECODES = re.compile(r"\b(?:fromCharCode|atob|unescape)\b|\.toString\(36\)")
_PACKED = re.compile(r"\(p, ?a, ?c, ?k, ?e, ?[dr]\)")
_OBFUSCATED_NAME = re.compile(r"\b_0x[0-9a-f]{3,}|\b_\$[\w$]{2}\b|!!\[\]|!\+\[\]")


class PageScripts:
    """Counters, data blocks and code that waits for a click are left out."""

    def __init__(self, page: Page) -> None:
        scripts = [script for script in page.tree.select("script") if _is_own_code(script)]
        self.files = list(filter(None, (script.attr("src") for script in scripts)))
        pieces = [script.text for script in scripts]
        pieces += [element.attr("onload") or "" for element in page.tree.select("[onload]")]
        pieces += [frame.attr("srcdoc") or "" for frame in page.tree.select("iframe")]
        self.code = _without_idle_functions(_spelt_plainly(" ".join(pieces)))

        refresh_targets = [refresh_target(content) for content in page.meta_values("refresh")]
        self.reloads = None in refresh_targets or bool(_RELOADS.search(self.code))
        self.navigates = any(refresh_targets) or bool(_NAVIGATES.search(self.code))
        self.destinations = " ".join(filter(None, refresh_targets))

    @property
    def sets_cookie(self) -> bool:
        return bool(_SETS_COOKIE.search(self.code))

    @property
    def reads_cookie(self) -> bool:
        return bool(_READS_COOKIE.search(self.code))

    @property
    def is_packed(self) -> bool:
        """Dean Edwards's packer shuffles the code, but leaves its words readable."""
        return bool(_PACKED.search(self.code))

    @property
    def is_obfuscated(self) -> bool:
        if _EVALUATES.search(self.code) and _DECODES.search(self.code):
            return True
        return len(_OBFUSCATED_NAME.findall(self.code)) >= _MIN_OBFUSCATED_NAMES


def _is_own_code(script: Element) -> bool:
    kind = (script.attr("type") or "javascript").lower()
    is_code = "script" in kind or kind == "module"
    return is_code and not is_counter(script)


def is_counter(script: Element) -> bool:
    text = script.attr("src") or script.text
    return len(text) < _MAX_COUNTER_CHARACTERS and bool(_COUNTER.search(text))


def _spelt_plainly(code: str) -> str:
    """`document['\\x63oo' + 'kie']` becomes `document.cookie`."""
    code = " ".join(code.split())
    code = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), code)
    code = _JOINED_STRINGS.sub("", code)
    return _QUOTED_MEMBER.sub(r".\1", code)


def _without_idle_functions(code: str) -> str:
    """Leave out handlers of later events, and functions that no other code names."""
    mentions = Counter(_NAME.findall(code))
    openings = {found.end() - 1 for found in _HANDLER.finditer(code)}
    for function in _NAMED_FUNCTION.finditer(code):
        name = function[1]
        if mentions[name] == 1:
            openings.add(function.end() - 1)
    kept = []
    kept_from = 0
    depth = 0  # of the braces inside a function that is being left out
    for brace in _BRACE.finditer(code):
        if depth == 0:
            if brace.start() in openings:
                kept.append(code[kept_from : brace.start()])
                depth = 1
        elif brace[0] == "{":
            depth += 1
        else:
            depth -= 1
            kept_from = brace.end()
    if depth == 0:
        kept.append(code[kept_from:])
    return " ".join(kept)
