"""What numbers and dates have in common."""

import re
import unicodedata
from datetime import datetime, tzinfo

from msgspec import Struct

from siterecon.model.messages import msg

MAX_LENGTH = 200

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NARROW: dict[int, int | str] = {
    **_FULL_WIDTH,
    **str.maketrans("’٫٬", "'.,"),
    **dict.fromkeys(map(ord, "\u2212\u2010\u2011\u2012\ufe63"), "-"),  # minus signs and hyphens
    **dict.fromkeys(map(ord, "\xa0\u202f\u2009"), " "),
    **dict.fromkeys(map(ord, "\u200e\u200f\u061c"), ""),  # marks of the writing's direction
}
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")


class DoesNotFit(ValueError):
    """Says why a value is not of its type, and what the rules can do about it."""


class PlainNumber(str):
    """A number as JSON or XPath writes it, so its point is known to be a decimal point."""


class Setting(Struct, frozen=True):
    """What is known about a value besides its text."""

    language: str = ""  # the page's, such as "pt"
    fetched_at: datetime | None = None
    zone: tzinfo | None = None  # the site's, if the rules name it


NO_SETTING = Setting()


def narrowed(text: str) -> str:
    """Digits and signs of any script as ASCII. NFKC would also turn 10² into 102."""
    if len(text) > MAX_LENGTH:
        raise DoesNotFit(msg("it is a long text; pick the value out with `pattern`"))
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(_ascii_digit, text.translate(_NARROW))


def _ascii_digit(digit: re.Match[str]) -> str:
    return str(unicodedata.decimal(digit[0]))
