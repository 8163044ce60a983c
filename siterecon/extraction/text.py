"""An element's text as a visitor reads it, on one line."""

import re

from turbohtml import Element

from siterecon.formats.blocks import BREAKING_TAGS, SKIPPED_TAGS, walk

_NOT_INLINE_MARKUP = re.compile(f"<(?:{'|'.join(sorted(BREAKING_TAGS | SKIPPED_TAGS))})[ >]")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ENDS_IN_DECIMAL_MARK = re.compile(r"[0-9][.,]\Z")


def readable(element: Element, markup: str | None = None) -> str:
    """With a space where a browser would break it, and without scripts. `markup` is its inner HTML, if known."""
    if not _NOT_INLINE_MARKUP.search(element.inner_html if markup is None else markup):
        return " ".join(element.text.split())
    runs = [" " if tag in BREAKING_TAGS else run for tag, _, run in walk(element)]
    return " ".join("".join(runs).split())


def readable_number(element: Element) -> str:
    """Digits that markup sets apart stay apart, so `17<sup>49</sup>` is not 1749."""
    runs = [" "]
    raised = 0
    has_digits = False
    follows_tag = False
    for tag, step, run in walk(element):
        if tag == "sup":
            raised += step
        if tag in BREAKING_TAGS:
            runs.append(" ")
        if not run:
            follows_tag = follows_tag or tag != "wbr"
            continue
        if raised and has_digits and not _is_fraction(run, runs):
            run = run.translate(_RAISED)
        elif follows_tag and _digits_meet(runs[-1], run):
            runs.append("|")
        runs.append(run)
        has_digits = has_digits or any(map(str.isdecimal, run))
        follows_tag = False
    return " ".join("".join(runs).split())


def _is_fraction(run: str, runs_before: list[str]) -> bool:
    if run.startswith((".", ",")):
        return True
    return bool(_ENDS_IN_DECIMAL_MARK.search("".join(runs_before[-2:])))


def _digits_meet(left: str, right: str) -> bool:
    return left[-1].isdecimal() and right[0].isdecimal()
