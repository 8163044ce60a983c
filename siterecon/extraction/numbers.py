"""Numbers as sites write them: 1,234.5, 1.234,5, 1 234, ¥3.2万, 2 Mio. €."""

import re
from decimal import Decimal
from functools import cache

from siterecon.extraction.multiples import read_multiple
from siterecon.extraction.values import DoesNotFit, narrowed
from siterecon.model.messages import msg

POINT, COMMA = "1,234.5", "1.234,5"  # the two formats, as the rules name them
MAX_DIGITS = 15  # what a double, and so JSON, a database or a spreadsheet, keeps exactly

_DECIMAL_MARKS = {POINT: ".", COMMA: ","}
_TOO_LARGE = 10**18  # for a database's integers
_CURRENCY = "[$€£¥￥₩₹₽₺₫฿₱₪₴]"
_CURRENCY_NAMES = ("RMB", "RM", "TL", "NIS", "Rp", "Rs", "R", "Kr", "kr", "zł", "Kč", "Ft", "S/")  # beside ISO's codes
_NUMBER = re.compile(
    r"(?P<before>[^0-9]*?)(?P<digits>(?:(?<![^\W\u4e00-\u9fff])\.)?[0-9]+(?:[.,' ][0-9]+)*)"
    r"(?:[eE](?P<exponent>[-+]?[0-9]{1,2}))?(?P<after>[^0-9]*)"
)
_PLAIN = re.compile(r"[0-9]{1,15}")
# Whole numbers: ungrouped, in groups of three, or in India's groups of two.
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}([., '])(?:[0-9]{3}\1)*[0-9]{3}|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_CHINESE = re.compile(r"[¥￥\u4e00-\u9fff]")
_MONEY = re.compile(_CURRENCY)
_MINUS = re.compile(
    rf"(?:(?:^|[\s:(=\u4e00-\u9fff]|{_CURRENCY})[-–]|^[-–] |[负負]|零下)(?:[A-Z]{{0,3}}{_CURRENCY} ?)?$"
)
_WORD_AFTER_DASH = re.compile(r"(?<![A-Za-z])[-–—] ?(?P<word>[^\W\d]{1,3}|S/)\.? ?$")
_DASH_AND_UNKNOWN_CODE = re.compile(r"(?:^|[:=] ?)[-–][A-Z]{2,3} ?$")  # -BTC 2
_DASH_BEFORE = re.compile(rf"[-–—] ?(?:{_CURRENCY} ?)?$")
_BOUND_BEFORE = re.compile(r"(?:[<>≤≥]=?|超过|不足|不到) ?$")
_NOT_THE_END = re.compile(r" ?(?:[-+]$|[多余餘半一二三四五六七八九]|以[上下]|[½¼¾⅓⅔⁰¹²³⁴⁵⁶⁷⁸⁹])|\+")
_ORDINAL_MARKS = ("제", "제 ")  # 제2조 is Article 2
_RAISED_CENTS = re.compile(r" ?([⁰¹²³⁴⁵⁶⁷⁸⁹]{2})(?![⁰¹²³⁴⁵⁶⁷⁸⁹])")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def parse_number(text: str, format: str | None = None, language: str = "") -> int | float:
    """The one number in a text. Currencies, units and labels around it are left out."""
    if _PLAIN.fullmatch(text):
        return int(text)
    text = narrowed(text)
    found = _NUMBER.fullmatch(text)
    if not found and re.search("[0-9]", text):
        raise DoesNotFit(msg("it holds several numbers; pick one with `pattern`"))
    if not found:
        raise DoesNotFit(msg("it holds no number"))
    before, digits, exponent, after = found.groups()
    is_money = bool(_MONEY.search(text))
    cents = _RAISED_CENTS.match(after)
    if cents and is_money and _GROUPED.fullmatch(digits):
        raised = cents[1].translate(_LOWERED)
        digits = f"{_only_digits(digits)}.{raised}"
        after = after[cents.end() :]
        format = POINT
    power, after = read_multiple(after, is_money, language)
    is_ordinal = power and before.endswith(_ORDINAL_MARKS)
    if is_ordinal or _NOT_THE_END.match(after) or _BOUND_BEFORE.search(before):
        raise DoesNotFit(msg("it is not an exact number; to take the digits as they are, use `pattern`"))
    if not format and _CHINESE.search(text):
        format = POINT
    plain = _without_groups(digits, format)
    power += int(exponent or 0)
    number = _exactly(plain, power)
    if _is_negative(before, plain, after):
        return -number
    return number


def _exactly(plain: str, power: int) -> int | float:
    value = Decimal(plain).scaleb(power)
    significant = plain.replace(".", "").strip("0")
    is_short = len(significant) <= MAX_DIGITS
    if value == value.to_integral_value():
        if is_short and value < _TOO_LARGE:
            return int(value)
    elif is_short or _is_a_double(value):
        return float(value)
    raise DoesNotFit(
        msg(
            "it has over {max_digits} digits, which a number would not keep; make the field text", max_digits=MAX_DIGITS
        )
    )


def _is_a_double(value: Decimal) -> bool:
    """Programs print one with up to 17 digits, as in an API's latitudes. Reading it back loses nothing."""
    return Decimal(repr(float(value))) == value


def _is_negative(before: str, plain: str, after: str) -> bool:
    before = _with_currency_sign(before)
    if _MINUS.search(before):
        return True
    has_unclear_dash = _DASH_BEFORE.search(before) or _DASH_AND_UNKNOWN_CODE.search(before)
    if has_unclear_dash or _is_amount_in_brackets(before, plain, after):
        raise DoesNotFit(msg("it may or may not be negative; pick the number out with `pattern`"))
    return False


def _with_currency_sign(before: str) -> str:
    """A dash means the same before `CHF` as before `$`."""
    found = _WORD_AFTER_DASH.search(before)
    if found and found["word"] in _currencies():
        return before[: found.start("word")] + "$"
    return before


@cache
def _currencies() -> set[str]:
    from babel.numbers import list_currencies

    return {*list_currencies(), *_CURRENCY_NAMES}


def _is_amount_in_brackets(before: str, plain: str, after: str) -> bool:
    """Accountants write a loss as ($12.50), whereas (12) is usually a count."""
    if not (before.startswith("(") and after.endswith(")")):
        return False
    return "." in plain or bool(_MONEY.search(before + after))


def _without_groups(digits: str, format: str | None) -> str:
    mark = _decimal_mark(digits, format)
    whole, fraction = digits, ""
    if mark:
        whole, _, fraction = digits.partition(mark)
    has_broken_fraction = fraction and not fraction.isdigit()
    if has_broken_fraction or not _GROUPED.fullmatch(whole):
        if format:
            raise DoesNotFit(msg("it is not written like {format}", format=format))
        raise DoesNotFit(msg("it is not written like {point} or {comma}", point=POINT, comma=COMMA))
    whole = _only_digits(whole)
    return f"{whole}.{fraction}" if fraction else whole


def _decimal_mark(digits: str, format: str | None) -> str | None:
    if format:
        return _DECIMAL_MARKS[format]
    if _AMBIGUOUS.fullmatch(digits):
        raise DoesNotFit(
            msg(
                'its separator may mark thousands or decimals; set format = "{point}" or "{comma}"',
                point=POINT,
                comma=COMMA,
            )
        )
    last = max(".,", key=digits.rfind)
    return last if digits.count(last) == 1 else None


def _only_digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
