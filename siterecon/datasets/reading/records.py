"""What the readers of all formats share: a record, and the choice of the column that holds its URL."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from siterecon.formats.robots.matching import PLAIN_CHARACTERS
from siterecon.formats.urls import canonical
from siterecon.model.check import DatasetFormat
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

SAMPLE_RECORDS = 200
MAX_RECORD_CHARACTERS = 64 << 20

_PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x00\x1a"
_WHOLE_URL = re.compile(r"https?://[^/\s]+(?:[/?#][^\t\r\n]*)?", re.IGNORECASE)
_PLAIN_URL = re.compile(rf"(https?://[A-Za-z0-9.:-]{{1,300}}/)([%{PLAIN_CHARACTERS}]{{0,2000}})")
_BARE_ADDRESS = re.compile(r"(?:[\w-]{1,63}\.){1,20}[^\W\d_][\w-]{1,62}(?::\d+)?(?:[/?#]\S*)?")
_PLAIN_NAMES = ("url", "网址", "網址")
_LIKELY_NAME = re.compile(r"(?:.{0,40}[ _.-])?(?:ur[li]|link|address|href)s?|.{0,6}(?:网址|網址|链接|地址)")
_SECOND_URL = re.compile(r" https?://", re.IGNORECASE)
_NOT_UTF8 = re.compile("[\ud800-\udfff]")

_canonical_root = lru_cache(maxsize=16_384)(canonical)


class Record(Struct, gc=False):
    line: int
    text: str  # its URL, as the file has it
    problem: str | None = None  # why it has none


class Dataset(Struct, frozen=True):
    """An open file. Its records can be gone through once."""

    format: DatasetFormat
    column: str | None
    records: Iterator[Record]


def trimmed(text: str) -> str:
    return text.strip(_PADDING)


def is_whole_url(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return _WHOLE_URL.fullmatch(trimmed(value)) is not None


def is_address(text: str) -> bool:
    text = trimmed(text)
    return bool(_WHOLE_URL.fullmatch(text) or _BARE_ADDRESS.fullmatch(text))


def names_urls(heading: str) -> bool:
    return _LIKELY_NAME.fullmatch(trimmed(heading).casefold()) is not None


def record_of(line: int, value: object) -> Record:
    if value is None or value == "":
        return Record(line, "", msg("The record has no URL."))
    text = trimmed(str(value))
    if not text.isascii() and _NOT_UTF8.search(text):
        return Record(line, _NOT_UTF8.sub("\ufffd", text), msg("The URL is not in UTF-8."))
    if " " in text and _SECOND_URL.search(text):  # the verdict on the first would keep them all
        return Record(line, text, msg("The record has several URLs."))
    return Record(line, text)


def url_in(text: str) -> str | None:
    """The canonical URL. An address without a scheme is taken to be HTTPS, as everywhere."""
    plain = _PLAIN_URL.fullmatch(text)
    if plain and "/." not in text and "/%2" not in text:  # the parser would change nothing but the origin
        root = _canonical_root(plain[1])
        return root and root + plain[2]
    if _WHOLE_URL.fullmatch(text):
        return canonical(text)
    if _BARE_ADDRESS.fullmatch(text):
        return canonical(f"https://{text}")
    return None


def choose_column(sample: Iterable[dict[str, object]], asked: str | None, path: Path) -> str:
    """The one that was asked for; else the only one with URLs; else the one whose name says so."""
    counts: Counter[str] = Counter()
    for row in sample:
        for name, value in row.items():
            counts[name] += _looks_like_url(name, value)
    if asked:
        return _asked_column(list(counts), asked, path)
    holding = [name for name, count in counts.items() if count]
    plain = [name for name in holding if name.casefold() in _PLAIN_NAMES]
    candidates = plain or list(filter(names_urls, holding)) or holding
    if not candidates:
        raise no_urls(path)
    if len(candidates) > 1:
        names = ", ".join(candidates[:10])
        raise InputError(
            msg("{path} has several columns of URLs: {names}. Choose one with --column.", path=path, names=names)
        )
    return candidates[0]


def _looks_like_url(column: str, value: object) -> bool:
    """An address without a scheme could be a file's name, so it counts only under a heading that promises URLs."""
    if is_whole_url(value):
        return True
    return names_urls(column) and is_address(str(value))


def no_urls(path: Path) -> InputError:
    return InputError(
        msg(
            "{path} has no column of URLs in its first {count} records. Give a file with whole URLs, such as "
            "https://example.com/page, or name the column with --column.",
            path=path,
            count=SAMPLE_RECORDS,
        )
    )


def _asked_column(names: list[str], asked: str, path: Path) -> str:
    if asked in names:
        return asked
    for name in names:
        if name.casefold() == trimmed(asked).casefold():
            return name
    if asked.isdecimal() and 0 < int(asked) <= len(names):
        return names[int(asked) - 1]
    raise InputError(
        msg(
            "{path} has no column {asked!r}. Give --column one of these, or a number from 1: {names}.",
            path=path,
            asked=asked,
            names=", ".join(names[:20]),
        )
    )
