"""The parts of a reply that can be evidence of a technology. Prose, links and commented-out tags are not."""

import re
from collections import defaultdict

from siterecon.formats.html import Page, attributes_of
from siterecon.model.exchange import Headers
from siterecon.model.messages import msg

Clues = dict[tuple[str, str], list[str]]  # by place and name, as `Fingerprint.patterns` gives them

INLINE_SCRIPT = msg("inline script")  # a place

_LOADING_RELATIONS = frozenset({"stylesheet", "preload", "modulepreload"})
_SOURCE_ATTRIBUTES = ("data-src", "data-rocket-src", "data-lazy-src", "data-litespeed-src", "data-cmp-src", "src")
_DATA_TYPES = ("json", "template", "html")
# Every part is optional after its opening, so an unclosed tag or comment is read once and not again from each `<`.
_SCRIPT_OR_COMMENT = re.compile(
    r"<(?:(script|textarea|xmp)\b([^>]*+)(?:[^<]++|<(?!/\1))*+|!--(?:-?>|((?:[^-]++|-(?!->))*+)))", re.IGNORECASE
)
_WRITTEN_SCRIPT = re.compile(r"""script (?:[^<>\n]{0,60} )?src=\\?["']([^"'\\\s]{1,300})""")
_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.MULTILINE)


def gather_clues(url: str, headers: Headers, page: Page | None) -> Clues:
    clues: Clues = defaultdict(list, {("URL", ""): [url]})
    for field, value in headers:
        clues["header", field.lower()].append(value.strip())
        if field.lower() == "set-cookie":
            name, _, content = value.partition(";")[0].partition("=")
            clues["cookie", name.strip().lower()].append(content)
    if page:
        for name, content in page.meta:
            clues["meta", name].append(content.strip())
        scripts, inline = _scripts(page)
        clues["script", ""] = scripts
        clues["asset", ""] = list(dict.fromkeys(scripts + _other_assets(page)))
        clues[INLINE_SCRIPT, ""] = inline
        clues["markup", ""] = [_SCRIPT_OR_COMMENT.sub(_emptied, page.source)]
    return clues


def _scripts(page: Page) -> tuple[list[str], list[str]]:
    """The addresses of the scripts that the page loads, and the code of those that it holds."""
    sources, inline = [], []
    for element in page.tree.select("script"):
        attributes = attributes_of(element)
        # Consent managers and lazy loaders park the address in a data attribute.
        source = next(filter(None, map(attributes.get, _SOURCE_ATTRIBUTES)), None)
        kind = (attributes.get("type") or "").lower()
        if source:
            sources.append(source.strip())
        elif not kind.endswith(_DATA_TYPES):
            code = element.text.strip()
            if not code.startswith("self.__next_f.push"):  # Next.js repeats the page's prose in these
                inline.append(_without_comment_lines(code))
    for code in inline:
        if "document.write" in code:
            sources += _WRITTEN_SCRIPT.findall(code)
    return list(dict.fromkeys(sources)), inline


def _without_comment_lines(code: str) -> str:
    if "//" not in code:  # far quicker than the pattern
        return code
    return _COMMENT_LINE.sub("", code)


def _other_assets(page: Page) -> list[str]:
    addresses = []
    for link in map(attributes_of, page.tree.select("link")):
        relations = (link.get("rel") or "").lower().split()
        if _LOADING_RELATIONS.intersection(relations):
            addresses.append(link.get("href"))
    addresses += [frame.attr("src") for frame in page.tree.select("iframe")]
    return [address.strip() for address in addresses if address]


def _emptied(found: re.Match[str]) -> str:
    """A script's tag stays. So does a comment without tags, where generators sign their work."""
    tag, attributes, comment = found.groups()
    if tag:
        return f"<{tag}{attributes}>"
    if comment and "<" in comment:
        return "<!--"
    return found[0]


def is_markup(markup: bytes, start: int, end: int) -> bool:
    """Whether a match takes in a tag, or lies in a style sheet or in a tag other than a link or description."""
    if markup.find(b"<", start, end) >= 0:
        return True
    opening = max(markup.rfind(b"<", 0, start), 0)
    tag = markup[opening : opening + 6].lower()
    if tag == b"<style":
        return True
    is_inside_tag = markup.find(b">", opening, start) < 0
    return is_inside_tag and not tag.startswith((b"<a ", b"<meta"))
