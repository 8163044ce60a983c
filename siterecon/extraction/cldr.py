"""The words that languages use in numbers and dates, from Unicode's CLDR by way of Babel.

Each table is built when a value first needs it.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

LANGUAGES = (
    "af ar az bg bn ca cs da de el en en_IN es es_419 et fa fi fil fr gu he hi hr hu id it ja ka kk kn ko lt lv ml mr "
    "ms my nb nl pl pt pt_PT ro ru sk sl sr sr_Latn sv ta te th tr uk ur uz vi zh zh_Hant"
)
_MAX_POWER = 12
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_NAME_STYLES = list(product(("format", "stand-alone"), ("abbreviated", "wide")))  # CLDR's contexts and widths
_DIRECTIONS = {"past": -1, "future": 1}
_SCRIPTS_WITHOUT_SPACES = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA", "THAI", "MYANMAR")
_COMPACT_FORM = re.compile(r"(0+)([^0]+)(?<!mil\sM)")  # "3 mil m²" must not be read as Spanish billions

T = TypeVar("T")


class Words(Generic[T]):
    """Phrases, each with what it means in which language."""

    def __init__(self) -> None:
        self._meanings: dict[str, set[tuple[str, T]]] = {}
        self._longest = 0

    def add(self, phrase: str, language: str, meaning: T) -> None:
        phrase = " ".join(phrase.replace("’", "'").split()).rstrip(".")
        self._meanings.setdefault(_key(phrase), set()).add((language, meaning))
        self._longest = max(self._longest, len(phrase))

    def meanings(self, phrase: str, language: str) -> set[T]:
        """In that language if it has the phrase, and else in all that have it."""
        in_any = {meaning for _, meaning in self._meanings.get(_key(phrase), ())}
        return self.meanings_in(phrase, language) or in_any

    def meanings_in(self, phrase: str, language: str) -> set[T]:
        return {meaning for owner, meaning in self._meanings.get(_key(phrase), ()) if owner == language}

    def at_start(self, text: str) -> str:
        """The longest phrase that the text starts with, or nothing."""
        longest = min(len(text), self._longest)
        for end in range(longest, 0, -1):
            phrase = text[:end]
            if _key(phrase) in self._meanings and is_word_boundary(text, end):
                return phrase
        return ""

    def at_end(self, text: str) -> str:
        earliest = max(len(text) - self._longest, 0)
        for start in range(earliest, len(text)):
            phrase = text[start:]
            if _key(phrase) in self._meanings and is_word_boundary(text, start):
                return phrase
        return ""


class Period(NamedTuple):
    """A part of the day. One that runs past midnight ends after 24."""

    first_hour: float
    end_hour: float


class Distance(NamedTuple):
    """A phrase such as `3 days ago`, in lower case and split at its number."""

    before: str
    after: str
    unit: str
    sign: int
    language: str


def is_word_boundary(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return True
    left, right = text[position - 1], text[position]
    return not (_is_spaced_letter(left) and _is_spaced_letter(right))


def _is_spaced_letter(character: str) -> bool:
    """Whether it is a letter of a script that puts spaces between words."""
    is_letter = unicodedata.category(character)[0] in "LM"
    return is_letter and not unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)


def _key(phrase: str) -> str:
    """Letter case tells the shortest phrases apart: SA is morning in Vietnam, and Sa is Saturday in Germany."""
    return phrase if len(phrase) <= 2 else phrase.lower()


def _locales() -> Iterator[tuple[str, Any]]:
    from babel import localedata

    for name in LANGUAGES.split():
        data: Any = localedata.load(name)
        yield name.partition("_")[0], localedata.LocaleDataDict(data)


@cache
def multiples() -> Words[int]:
    """The power of ten that follows a number: `mil`, `만`, `млн`."""
    words = Words[int]()
    for language, data in _locales():
        for by_plural in data["compact_decimal_formats"].values():
            for by_size in by_plural.values():
                for size, form in by_size.items():
                    _add_multiple(words, language, size, form.pattern)
    return words


def _add_multiple(words: Words[int], language: str, size: str, pattern: str) -> None:
    """The size 10000 with the pattern `00 mil` says that `mil` stands for three zeros."""
    found = _COMPACT_FORM.fullmatch(re.sub("['\u200f]", "", pattern))
    if not found:
        return
    zeros, word = found.groups()
    power = len(size) - len(zeros)
    if 0 < power <= _MAX_POWER:
        words.add(word, language, power)


@cache
def day_periods() -> Words[Period]:
    words = Words[Period]()
    for language, data in _locales():
        periods = {"am": Period(0, 12), "pm": Period(12, 24)}
        for name, rules in data["day_period_rules"].get(None, {}).items():
            periods[name] = _period(rules[0])
        for context, width in _NAME_STYLES:
            for name, word in data["day_periods"][context][width].items():
                if name in periods:
                    words.add(word, language, periods[name])
    return words


def _period(rule: dict[str, int]) -> Period:
    if "at" in rule:  # noon or midnight
        hour = rule["at"] / 3600 or 24
        return Period(hour - 1, hour + 1)
    first, end = rule["from"] / 3600, rule["before"] / 3600
    if end <= first:
        end += 24
    return Period(first, end)


@cache
def months() -> Words[int]:
    words = Words[int]()
    for language, data in _locales():
        for context, width in _NAME_STYLES:
            for number, name in data["months"][context][width].items():
                if not name.isdigit():
                    words.add(name, language, number)
    return words


@cache
def named_days() -> Words[tuple[int, str]]:
    """`yesterday` and the like: the days from today, and the language."""
    words = Words[tuple[int, str]]()
    for language, data in _locales():
        for days, word in data["date_fields"]["day"].get("relative", {}).items():
            words.add(word, language, (days, language))
    return words


@cache
def distances() -> set[Distance]:
    found: set[Distance] = set()
    for language, data in _locales():
        for unit, width in product(_UNITS, ("", "-short", "-narrow")):
            found.update(_distances_in(data["date_fields"][unit + width], unit, language))
    return found


def _distances_in(phrases: Any, unit: str, language: str) -> Iterator[Distance]:
    for direction, sign in _DIRECTIONS.items():
        for phrase in phrases.get(direction, {}).values():
            before, number, after = " ".join(phrase.lower().split()).partition("{0}")
            if number and not before.startswith(("+", "-", "−")):
                yield Distance(before.strip(), after.strip(" ."), unit, sign, language)
