"""Dates that count from the time of the fetch: 3天前, 2 hours ago, 昨天 15:04, gestern."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

from siterecon.extraction import cldr
from siterecon.extraction.cldr import Distance
from siterecon.extraction.times import CLOCK
from siterecon.extraction.values import DoesNotFit, Setting
from siterecon.model.messages import msg

# Languages whose sites nearly all keep one time, all year.
_OFFSET_HOURS = {"zh": 8, "ja": 9, "ko": 9, "th": 7, "vi": 7}
# Usual phrases that CLDR lacks, in words that it has.
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), wording)
    for pattern, wording in (
        ("刚刚|剛剛|刚才", "0秒前"),
        ("半(?:个|個)?小[时時]", "30分钟"),
        ("个小时|個小時", "小时"),
        (r"\bjust now\b", "0 seconds ago"),
        (r"\b(?:an?|one) (?=(?:second|minute|hour|day|week|month|year) ago)", "1 "),
        (r"\b(min|hr|sec)s?\.? ago", r"\1. ago"),
    )
]
_ONE_NUMBER = re.compile(r"(\D*)(\d{1,4})(\D*)")
_LABEL = re.compile(r".*?(?:\D:|[于於]|\b(?:posted|published|updated)\b:?) ?", re.IGNORECASE)
_INEXACT = re.compile(r"(?:[<>几数多]|超过|\b(?:over|than|almost))$")
_MAX_WORDS_BEFORE_CLOCK = 2  # as in "hier, à 15:04" and "ayer a las 15:04"


def find_relative(text: str, setting: Setting) -> tuple[date, str] | None:
    """A moment, or a day and the text after it."""
    if setting.fetched_at is None:
        return None
    for pattern, wording in _REWORDINGS:
        text = pattern.sub(wording, text)
    return _counted(text, setting) or _named(text, setting)


def _counted(text: str, setting: Setting) -> tuple[date, str] | None:
    number = _ONE_NUMBER.fullmatch(CLOCK.sub("", text).lower())
    if not number:
        return None
    before, after = number[1].strip(), number[3].strip()
    distance = _distance_around(before, after, setting.language)
    if distance is None or _INEXACT.search(before):
        return None
    if distance.unit in ("week", "month", "year"):
        raise DoesNotFit(msg("it counts weeks, months or years, so it names no one day"))
    step = timedelta(**{f"{distance.unit}s": int(number[2])})
    moment = _now(setting, distance.language, distance.sign * step)
    if distance.unit != "day":
        return moment, text
    if CLOCK.search(text):  # that time is on the site's clock, so the day must be too
        _require_zone(setting, distance.language)
    return moment.date(), text


def _distance_around(before: str, after: str, language: str) -> Distance | None:
    """The longest phrase that the words around a number make, unless it has several meanings."""
    fitting = [distance for distance in cldr.distances() if _fits(distance, before, after)]
    if not fitting:
        return None
    longest = max(map(_length, fitting))
    fitting = [distance for distance in fitting if _length(distance) == longest]
    fitting = [distance for distance in fitting if distance.language == language] or fitting
    meanings = {(distance.unit, distance.sign) for distance in fitting}
    if len(meanings) > 1:
        return None
    return max(fitting)  # a phrase that Chinese and Japanese share counts as Chinese


def _fits(distance: Distance, before: str, after: str) -> bool:
    if not (before.endswith(distance.before) and after.startswith(distance.after)):
        return False
    starts_a_word = cldr.is_word_boundary(before, len(before) - len(distance.before))
    return starts_a_word and cldr.is_word_boundary(after, len(distance.after))


def _length(distance: Distance) -> int:
    return len(distance.before) + len(distance.after)


def _named(text: str, setting: Setting) -> tuple[date, str] | None:
    """The word must stand alone or lead to a time: USA Today and 今日头条 are no dates."""
    label = _LABEL.match(text)
    if label:
        text = text[label.end() :]
    word = cldr.named_days().at_start(text)
    rest = text[len(word) :]
    if not word or not _is_empty_or_a_time(rest):
        return None
    meanings = cldr.named_days().meanings(word, setting.language)
    if len({days for days, _ in meanings}) > 1:  # कल is both yesterday and tomorrow
        return None
    days, language = max(meanings)
    if word in ("今日", "昨日", "明日") and setting.language != "ja":  # CLDR has them only as Japanese
        language = "zh"
    _require_zone(setting, language)
    return _now(setting, language).date() + timedelta(days=days), f" | {rest}"


def _is_empty_or_a_time(text: str) -> bool:
    clock = CLOCK.search(text)
    if not clock:
        return not text.strip(" ,.").strip()
    lead = text[: clock.start()]
    words = lead.strip(" ,.").split()
    return len(words) <= _MAX_WORDS_BEFORE_CLOCK and not re.search(r"\d", lead)


def _require_zone(setting: Setting, language: str) -> None:
    if setting.zone is None and language not in _OFFSET_HOURS:
        raise DoesNotFit(msg("the day that it means depends on the site's time zone; set `timezone`"))


def _now(setting: Setting, language: str, shift: timedelta = timedelta()) -> datetime:
    """On the site's clock."""
    assert setting.fetched_at
    zone = setting.zone or timezone(timedelta(hours=_OFFSET_HOURS.get(language, 0)))
    return (setting.fetched_at.astimezone(UTC) + shift).astimezone(zone)
