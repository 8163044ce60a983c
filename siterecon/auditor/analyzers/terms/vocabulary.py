"""The words of each language by the part that they play in a clause. `words/en.toml` explains the parts."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import re2

LANGUAGES = ("en", "zh", "ja", "de", "fr", "es")
UNSPACED = frozenset({"zh", "ja"})

Span = tuple[int, int]

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b\ud800-\udfff]")  # and what cannot be seen or encoded
# Such wide ranges are slow to compile, so these two wait for a text that reaches up to them.
_CJK = "[\u3040-\u9fff]"
_SPACE_IN_CJK = "(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])"

_NOTHING = r"[^\x00-\x{10ffff}]"  # for a part that a language has no words for
_BULLET = re.compile(r"^[\W_]+")  # a part begins at a word, so `^` would not match before one
_REFERENCE = re.compile(r"<(\w+)>")


@cache
def _words(name: str) -> dict[str, str]:
    file = Path(__file__).with_name("words") / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8"))


@cache
def _variants() -> dict[int, int]:
    pairs = "".join(_words("variants")["pairs"].split())
    return str.maketrans(pairs[::2], pairs[1::2])


def has_cjk(text: str) -> bool:
    return _reaches_cjk(text) and re.search(_CJK, text) is not None


def _reaches_cjk(text: str) -> bool:
    return not text.isascii() and max(text) >= "\u3000"


def fold(text: str) -> str:
    """Without case, accents, full-width forms and traditional characters, so that a word is listed once."""
    if text.isascii():
        return text.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    plain = unicodedata.normalize("NFC", unaccented).casefold().translate(_variants())
    if _reaches_cjk(plain):
        return re.sub(_SPACE_IN_CJK, "", plain)
    return plain


def _expression(language: str, part: str) -> str:
    own = _words(language).get(part, "")
    shared = _words("shared").get(part, "")
    lines = f"{own}\n{shared}".splitlines()
    choices = "|".join(line for line in lines if line) or _NOTHING
    return _REFERENCE.sub(lambda found: f"(?:{_expression(language, found[1])})", choices)


@cache
def _pattern(language: str, part: str) -> Any:
    expression = fold(_expression(language, part).replace(r"\W", r"[^\w]"))  # folding would make it \w
    options = re2.Options()
    options.never_capture = options.longest_match = True
    options.max_mem = 32 << 20  # with the default, the English forces fall back to a slow matcher
    options.log_errors = False
    if language not in UNSPACED:
        expression = rf"\b(?:{expression})\b"
    return re2.compile(expression.encode(), options)


class Wording:
    """A sentence read in one language. Spans count UTF-8 bytes, which evens out Chinese and Latin distances."""

    def __init__(self, folded: str, language: str) -> None:
        self.language = language
        self._text = _BULLET.sub("", folded).encode()
        self._spans: dict[str, list[Span]] = {}

    def has(self, part: str) -> bool:
        return _pattern(self.language, part).search(self._text) is not None

    def spans(self, part: str) -> list[Span]:
        if part not in self._spans:
            matches = _pattern(self.language, part).finditer(self._text)
            self._spans[part] = [found.span() for found in matches]
        return self._spans[part]

    def blank(self, part: str) -> None:
        """Take out the words that play `part`, leaving the others where they are."""
        for start, end in self.spans(part):
            filler = b"_".center(end - start)
            self._text = self._text[:start] + filler + self._text[end:]
        self._spans.clear()


def wordings(text: str) -> Iterator[Wording]:
    """`text` in each language that it could be in."""
    folded = fold(text)
    is_cjk = has_cjk(folded)
    for language in LANGUAGES:
        if is_cjk or language not in UNSPACED:
            yield Wording(folded, language)


def plays(text: str, part: str) -> bool:
    return any(wording.has(part) for wording in wordings(text))
