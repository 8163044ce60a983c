"""Times of day as sites write them: 15:04, 3:04 PM, 下午3:04, 오후 3시 04분, 15:04:05+08:00."""

import re
from datetime import UTC, time, timedelta, timezone

from siterecon.extraction import cldr
from siterecon.extraction.cldr import Period
from siterecon.extraction.values import DoesNotFit
from siterecon.model.messages import msg

CLOCK = re.compile(
    r"(?<![\d+:])(?P<hour>\d\d?)(?:[:时時点點h]|시 ?)(?P<minute>\d\d)(?!\d)"
    r"(?:(?:[:分]|분 ?)(?P<second>\d\d)(?:[.,]\d+)?)?(?:[分秒분초]| Uhr\b)?"
)
_HALF = re.compile(r"[ ,(]*([AaPp])\.? ?[Mm]\b\.?")
_HALVES = {"a": Period(0, 12), "p": Period(12, 24)}
_ZONE = re.compile(r" ?(?P<name>[A-Z]{1,5}\b)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?")
_MORE_PERIODS = {"傍晚": Period(16, 20), "晚间": Period(18, 24), "夜间": Period(20, 29), "深夜": Period(22, 28)}
_SHORT_WORD = re.compile("[a-z]{1,4}")
_MAX_OFFSET_HOURS = 14
_DAWN_HOUR = 5


def find_time(text: str, language: str) -> time:
    """The one time in a text whose date has been replaced by ` | `."""
    clock = CLOCK.search(text)
    if not clock:
        raise DoesNotFit(msg('it holds no time of day; use type = "date"'))
    before = text[: clock.start()]
    hour = int(clock["hour"])
    periods, after = _periods_around(before, text[clock.end() :], language)
    hours = {_hour_within(period, hour) for period in periods} or {hour}
    if len(hours) > 1:
        raise DoesNotFit(msg("it may be before or after noon"))
    zone = _ZONE.match(after)
    assert zone  # all its parts are optional
    if _is_span(clock, zone, before) or CLOCK.search(after[zone.end() :]):
        raise DoesNotFit(msg("it holds several times"))
    offset = _offset(zone)
    minute = int(clock["minute"])
    second = int(clock["second"] or 0)
    try:
        return time(hours.pop(), minute, second, tzinfo=offset)
    except ValueError:
        raise DoesNotFit(msg("there is no such time")) from None


def _is_span(clock: re.Match[str], zone: re.Match[str], before: str) -> bool:
    """09:00-11:00 is more often a span of time than an offset, unless it is written as ISO 8601 has it."""
    if int(zone["hours"] or 0) > _MAX_OFFSET_HOURS:
        return True
    is_offset = zone["name"] or clock["second"] or before.endswith("| T")
    return zone["sign"] == "-" and not is_offset


def _periods_around(before: str, after: str, language: str) -> tuple[set[Period | None], str]:
    """What the word beside the clock may mean, and the text that follows both."""
    half = _HALF.match(after)
    if half and (language, half[0].lstrip(" ,")) != ("de", "am"):  # "um 12:30 am 15. März"
        letter = half[1].lower()
        return {_HALVES[letter]}, after[half.end() :]
    before = before.rstrip(" .,")
    before_date = before.rstrip(" |")
    if not before_date[-1:].isascii():  # the date may stand between the word and the clock
        before = before_date
    if before[-2:] in _MORE_PERIODS:
        return {_MORE_PERIODS[before[-2:]]}, after
    around = before.removesuffix("| T") + after.removesuffix("Z")
    if not any(map(str.isalpha, around)):
        return set(), after  # spares the loading of every language
    words = cldr.day_periods()
    leading = words.at_end(before)
    if leading:
        return _meanings(leading, language), after
    following = after.lstrip(" ,(")
    trailing = words.at_start(following)
    if trailing:
        return _meanings(trailing, language), following[len(trailing) :]
    return set(), after


def _meanings(word: str, language: str) -> set[Period | None]:
    """None stands for no period at all: `em` is the afternoon in Sweden, and "on" in Brazil."""
    words = cldr.day_periods()
    periods: set[Period | None] = set(words.meanings(word, language))
    own = words.meanings_in(word, language or "en")
    if not own and _SHORT_WORD.fullmatch(word):
        periods.add(None)
    return periods


def _hour_within(period: Period | None, hour: int) -> int:
    """Of the hours that a 12-hour clock shows so, the one in the period or nearest to it."""
    if hour > 12 or period is None:
        return hour
    middle = (period.first_hour + period.end_hour) / 2
    candidates = [hour % 12 + shift for shift in (0, 12, 24)]
    nearest = min(candidates, key=lambda candidate: abs(candidate + 0.5 - middle))
    if 24 <= nearest < 24 + _DAWN_HOUR:
        raise DoesNotFit(msg("it may be the night before or after that day"))
    return nearest % 24


def _offset(zone: re.Match[str]) -> timezone | None:
    if zone["name"] not in (None, "Z", "UTC", "GMT"):  # CST is Beijing as well as Chicago
        raise DoesNotFit(
            msg("the time zone {clock} has no offset with it; leave it out with `pattern`", clock=zone["name"])
        )
    if not zone["sign"]:
        return UTC if zone["name"] else None
    hours = int(zone["hours"])
    minutes = int(zone["minutes"] or 0)
    offset = timedelta(hours=hours, minutes=minutes)
    if zone["sign"] == "-":
        offset = -offset
    return timezone(offset)
