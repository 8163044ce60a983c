"""A page's own content as hashes that can be compared, blind to clocks, counters and echoes of its URL."""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote_plus
from zlib import crc32

from siterecon.formats.html import Page
from siterecon.formats.own_content import own_content
from siterecon.formats.revisions import hashes_in
from siterecon.formats.urls import folder_of, path_of, target_of

_WORD = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"(?<![a-z0-9-])(?=[a-z-]*+\d)(?=[0-9-]*+[a-z])[a-z0-9-]{7,}")  # a hash or an id
_TIME = re.compile(
    r"(?<![\d.])(?:\d\d?:\d\d(?::\d\d)?|(?:19|2\d)\d\d[-/年]\d\d?(?:[-/月]\d\d?)?"
    r"|[\d.]++ ?(?:(?:[mµ]?s|secs?|seconds?|second\(s\)|queries)(?![a-z])|毫?秒))"
)
_FIGURE = re.compile(r"(?<!\d)\d++[.,]\d+|(?<!\d)(?![12]\d{3}(?!\d))\d{3,}")  # not a day, an hour or a year
_SMALL_NUMBER = re.compile(r"(?<![\d.,])\d\d?(?![\d.,]?\d)")


def trait(*parts: object) -> int:
    """The same in every process, so that it can be stored."""
    return crc32("\0".join(map(str, parts)).encode(errors="replace"))


class Line(NamedTuple):
    words: int
    unechoed: int  # the words that are not in the page's URL
    length: int


class Figure(NamedTuple):
    label: int  # the words around it
    text: str


class Traits(NamedTuple):
    lines: list[Line]  # images and other media count as lines
    figures: list[Figure]
    codes: set[int]  # hashes and ids
    shown_hashes: list[str]  # those of its URL that it shows
    small_numbers: int  # all of them, as one trait
    wording: int  # all the lines, as one trait
    unechoed_wording: int  # the same with the small numbers, less all that echoes the URL
    whole: int  # all that it shows, with numbers and relative links, but for its own path


def traits_of(page: Page) -> Traits:
    url = page.url
    content = own_content(page)
    address = unquote_plus(target_of(url)).lower()
    echoed = set(_WORD.findall(address))
    lines = {Line(trait(source), trait(source), len(source)) for source in content.media}
    figures: list[Figure] = []
    small_numbers: list[int] = []
    codes: list[str] = []
    for written in [content.title, *content.lines]:
        text = written.lower()
        has_digits = _DIGIT.search(text)
        if has_digits:
            codes += [code for code in _CODE.findall(text) if code not in address]
            text = _TIME.sub(" ", _CODE.sub(" ", text))
        line = _line(_WORD.findall(text), echoed)
        lines.add(line)
        if has_digits:
            figures += [Figure(line.words, found) for found in _FIGURE.findall(text) if found not in address]
            small_numbers += map(int, _SMALL_NUMBER.findall(text))
    in_address = set(map(int, _SMALL_NUMBER.findall(address)))
    own_numbers = [number for number in _without_runs(small_numbers) if number not in in_address]
    folder = folder_of(url)
    relative_links = [link.removeprefix(folder) for link in page.links if link.startswith(folder)]
    shown = "\0".join([content.title, *content.lines, *content.media, *relative_links])
    all_text = "\n".join(content.lines)
    return Traits(
        lines=list(lines),
        figures=figures,
        codes=set(map(trait, codes)),
        shown_hashes=[short for short in hashes_in(url) if short in all_text],
        small_numbers=trait("numbers", _without_runs(small_numbers)),
        wording=trait(sorted({line.words for line in lines})),
        unechoed_wording=trait(sorted({line.unechoed for line in lines}), own_numbers),
        whole=trait(shown.replace(path_of(url), "")),
    )


def _line(words: list[str], echoed: set[str]) -> Line:
    text = " ".join(words)
    hashed = crc32(text.encode(errors="replace"))
    if echoed.isdisjoint(words):
        return Line(hashed, hashed, len(text))
    unechoed = " ".join(word for word in words if word not in echoed)
    return Line(hashed, trait(unechoed), len(text))


def _without_runs(numbers: list[int]) -> list[int]:
    """The days of a calendar and the numbers of a pager only count upwards."""
    in_runs: set[int] = set()
    for at, (one, other) in enumerate(pairwise(numbers)):
        if other == one + 1:
            in_runs.update((at, at + 1))
    return [number for at, number in enumerate(numbers) if at not in in_runs]
