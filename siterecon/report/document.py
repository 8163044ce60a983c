"""A report in no format yet. Every string in it is plain text: `html`, `markdown` and `console` escape it."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypeVar
from urllib.parse import unquote

from msgspec import Struct

from siterecon.model.messages import msg

Tone = Literal["good", "caution", "bad", "unknown", "neutral"]
T = TypeVar("T")

_ESCAPED_BEYOND_ASCII = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")
_PUNYCODE_HOST = re.compile(r"(?<=://)[a-z0-9.-]{0,253}xn--[a-z0-9.-]{1,253}")
_WEB_URL = re.compile(r"https?://[!-~]+", re.IGNORECASE)


class Span(Struct, frozen=True):
    text: str
    style: Literal["code", "strong", "muted", "verbatim"]


class Badge(Struct, frozen=True):
    text: str
    tone: Tone


class Link(Struct, frozen=True):
    """Make one with `link`, which admits only http and https."""

    text: str
    url: str


Inline: TypeAlias = str | Span | Badge | Link
Text: TypeAlias = Inline | Sequence[Inline]


class Paragraph(Struct):
    text: Text


class Heading(Struct):
    text: str


class Quote(Struct):
    """The site's own words, and where they stand."""

    text: str
    source: Text
    is_code: bool = False


class Facts(Struct):
    rows: Sequence[tuple[str, Text]]
    has_verbatim_labels: bool = False  # such as the names of the user's fields


class Table(Struct):
    headings: Sequence[str]
    rows: Sequence[Sequence[Text]]
    numeric: Sequence[int] = ()  # the columns that are aligned to the right


class Figure(Struct):
    label: str
    value: str
    detail: str = ""


class Figures(Struct):
    figures: Sequence[Figure]


class Bar(Struct):
    label: str
    share: float  # of the full length, from 0 to 1
    value: str
    tone: Tone = "neutral"


class Bars(Struct):
    title: str
    bars: Sequence[Bar]


class Interval(Struct):
    low: int
    estimate: int
    high: int


class Timeline(Struct):
    """A count that grows with time, against a straight line that it may not cross."""

    title: str
    points: Sequence[tuple[float, int]]  # seconds, and the count by then
    name: str
    limit_per_second: float | None
    limit_name: str


class Listing(Struct):
    """Numbered lines of a file. Gaps in the numbers are shown as such."""

    lines: Sequence[tuple[int, str]]
    marked: Sequence[int]
    tone: Tone


class Snippet(Struct):
    lines: Sequence[str]
    language: str


class Note(Struct):
    badge: Badge
    text: Text
    blocks: "Sequence[Block]" = ()


class Details(Struct):
    """Folded until the reader opens it."""

    summary: str
    blocks: "Sequence[Block]"


Block: TypeAlias = (
    Paragraph
    | Heading
    | Quote
    | Facts
    | Table
    | Figures
    | Bars
    | Interval
    | Timeline
    | Listing
    | Snippet
    | Note
    | Details
)


class Section(Struct):
    """With no blocks it takes one line."""

    title: str
    summary: Text
    blocks: Sequence[Block] = ()


class Verdict(Struct):
    badge: Badge
    headline: str
    blocks: Sequence[Block]
    score: int | None = None


class Document(Struct, kw_only=True):
    kind: str  # such as "Crawl audit"
    subject: str
    byline: Text
    verdict: Verdict
    figures: Sequence[Figure] = ()
    sections: Sequence[Section]
    footer: Text


def code(text: str) -> Span:
    return Span(text, "code")


def strong(text: str) -> Span:
    return Span(text, "strong")


def muted(text: str) -> Span:
    return Span(text, "muted")


def verbatim(text: str) -> Span:
    """The words of a site or of the user: shown as plain text, and never translated."""
    return Span(text, "verbatim")


def link(url: str, text: str = "") -> Inline:
    if _WEB_URL.fullmatch(url):
        return Link(text or readable(url), url)
    return code(text or url)


def readable(url: str) -> str:
    """A URL or path with its Chinese, or any other script, as people read it. Escaped ASCII stays escaped."""

    def unescaped(found: re.Match[str]) -> str:
        text = unquote(found[0])
        if text.isprintable() and "\ufffd" not in text:
            return text
        return found[0]

    def in_unicode(found: re.Match[str]) -> str:
        from ada_url import idna_to_unicode

        return idna_to_unicode(found[0])

    if "xn--" in url:
        url = _PUNYCODE_HOST.sub(in_unicode, url)
    return _ESCAPED_BEYOND_ASCII.sub(unescaped, url)


def inlines(text: Text) -> Sequence[Inline]:
    if isinstance(text, Inline):
        return [text]
    return text


def joined(parts: Sequence[Inline], separator: str = ", ") -> list[Inline]:
    text: list[Inline] = []
    for part in parts:
        text += [separator, part]
    return text[1:]


def links(urls: Iterable[str]) -> list[Inline]:
    return joined([link(url) for url in urls])


def codes(texts: Iterable[str], separator: str = ", ") -> list[Inline]:
    return joined([code(text) for text in texts], separator)


def facts(*rows: tuple[str, Text | None]) -> list[Block]:
    """Only the rows that have a value, and no block if none has."""
    known = [(label, value) for label, value in rows if value]
    return [Facts(known)] if known else []


def at_most(count: int, items: Sequence[T], rest: str) -> tuple[Sequence[T], list[Block]]:
    """The first items, and a line on those left out. `rest` says where they are, such as "in audit.json"."""
    more = len(items) - count
    if more <= 0:
        return items, []
    return items[:count], [Paragraph(muted(msg("{more:,} more {rest}.", more=more, rest=rest)))]
