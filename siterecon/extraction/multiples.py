"""The word after a number that multiplies it: 3.2万, 4.1만, 1.2k, 2 Mio., 1,5 jt."""

import re

from siterecon.extraction import cldr
from siterecon.extraction.values import DoesNotFit
from siterecon.model.messages import msg

_CHINESE = re.compile(r" ?((?:[十百千](?![克米瓦卡焦帕伏赫分])|[万萬亿億])+)")
_KOREAN = re.compile(r" ?([십백천]?[만억조]|[십백천])")
_CHARACTER_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_CHARACTER_POWERS |= {"십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
_WORD = re.compile(r"[^\W\d_\u4e00-\u9fff]+")
_LONE_LETTER = re.compile("[a-jl-zA-JL-Z]")
_METRES = ("m²", "m³", "m/")
# Usual spellings that CLDR lacks.
_MORE_POWERS = {"k": 3, "tsd": 3, "lakhs": 5, "crores": 7, "bn": 9, "billions": 9, "trillions": 12}
_POWERS_OF_MONEY = {"m": 6, "mn": 6, "mm": 6, "b": 9, "tn": 12}
_DOUBTFUL_LETTERS = frozenset({"m", "b", "w"})  # metres, bytes and watts; w is also short for 万
# These are units or plain words too, so they multiply only on a page in their own language.
_DOUBTFUL_WORDS = frozenset(
    {"mi", "mil", "mill", "mia", "mie", "mm", "mn", "mr", "tn", "tr", "tri", "tis", "nt", "cr", "ming", "兆"}
    | {"bin", "bil", "bill", "bio", "bln"}
)
_COMMON_UNITS = frozenset({"min", "L"})  # and multiples in Azerbaijan and India


def read_multiple(after: str, is_money: bool, language: str) -> tuple[int, str]:
    """The power of ten that the text after a number starts with, and the rest of that text."""
    found = _CHINESE.match(after) or _KOREAN.match(after)
    if found:
        powers = [_CHARACTER_POWERS[character] for character in found[1]]
        return sum(powers), after[found.end() :]
    text = after.lstrip()
    phrase = _leading_phrase(text)
    if not phrase or text.lower().startswith(_METRES):
        return 0, after
    # Money makes a multiple of a letter only if no space lies between: "€ 5 m" may be a price by the metre.
    is_attached = text == after or phrase == "L"
    power = _power(phrase, is_money and is_attached, language)
    if not power:
        return 0, after
    rest = text[len(phrase) :]
    if len(phrase) <= 2:
        return power, rest
    further, rest = read_multiple(rest, False, language)  # as in "2 lakh crore"
    return power + further, rest


def _leading_phrase(text: str) -> str:
    """The multiple that the text starts with, or its first word if that is longer and in plain letters."""
    found = _WORD.match(text)
    word = found[0] if found else ""
    if not word and not text.startswith("兆"):
        return ""
    phrase = cldr.multiples().at_start(text)
    if word.isascii() and len(word) > len(phrase):
        return word
    return phrase


def _power(phrase: str, is_money: bool, language: str) -> int:
    """0 for a unit or a label."""
    words, lower = cldr.multiples(), phrase.lower()
    own = words.meanings_in(phrase, language)
    if phrase in _COMMON_UNITS and not is_money and language != "az":
        return 0
    if is_money and lower in _POWERS_OF_MONEY and own <= {_POWERS_OF_MONEY[lower]}:
        return _POWERS_OF_MONEY[lower]
    if lower in _MORE_POWERS and not own:
        return _MORE_POWERS[lower]
    powers = own or words.meanings_in(phrase, "en") or words.meanings(phrase, language)
    if _is_doubtful(phrase, powers, is_own=bool(own)):
        raise DoesNotFit(msg("{found} may be a unit or a multiple; leave it out with `pattern`", found=phrase))
    if _is_lone_letter(phrase):
        return 0
    return max(powers, default=0)


def _is_doubtful(phrase: str, powers: set[int], is_own: bool) -> bool:
    """`powers` are what the phrase may mean, and `is_own` says that the page's language has it."""
    lower = phrase.lower()
    if _is_lone_letter(phrase):
        if is_own or lower in _DOUBTFUL_LETTERS:
            return True
        return phrase.isupper() and bool(powers)
    if len(powers) != 1:
        return len(powers) > 1
    return lower in _DOUBTFUL_WORDS and not is_own


def _is_lone_letter(phrase: str) -> bool:
    """Each of them is some unit too, except k."""
    return _LONE_LETTER.fullmatch(phrase) is not None
