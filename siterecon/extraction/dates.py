"""Dates as sites write them: 2024-01-02, 2024年1月2日, 二〇二四年一月二日, 13.01.2024, 2 janvier 2024."""

import re
from datetime import UTC, date, datetime

from siterecon.extraction import cldr
from siterecon.extraction.relative_dates import find_relative
from siterecon.extraction.times import find_time
from siterecon.extraction.values import NO_SETTING, DoesNotFit, Setting, narrowed
from siterecon.model.messages import msg

NAMED_FORMATS = ("dmy", "mdy", "unix")

# English, German, French, Spanish, Italian, Portuguese and Dutch, with the short forms that CLDR lacks.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"  # juin or juillet
}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_NAME = r"(?P<name>[a-zà-ÿ]{3,10})\.?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4})",
        rf"{_DAY}[ -]?(?:de |of )?{_NAME},?[ -]?(?:de )?(?P<year>\d{{4}})",
        rf"(?<![a-z]){_NAME} {_DAY},? (?P<year>\d{{4}})",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)$",
    )
]
_RANGE_BEFORE = re.compile(r"(?<![\d:])\d\d?\.? ?(?:[-–~]|to|bis|au) ?$")
_RANGE_AFTER = re.compile(r"[日号]? ?[-–~至到] ?\d\d?[日号月]")
_WITH_ANY_NAME = re.compile(
    r"(?<![\d:])(?=(?P<day>\d\d?)\.? ?(?:de )?(?P<name>[^\d\s].{0,18}?)[.,]{0,2} "
    r"(?:de |năm |[พค]\.ศ\. ?)?(?P<year>\d{4})(?!\d))"
)
_NUMERALS = re.compile(
    r"(?<![百千万萬〇○零一二两兩三四五六七八九十])[〇○零一二两兩三四五六七八九十]++(?=[年月日号天周秒]|个|個|小[时時]|分[钟鐘])"
)
_DIGITS = str.maketrans("〇○零一二两兩三四五六七八九", "00012223456789")
_THAI = re.compile("[\u0e01-\u0e5b]")
_ARABIC = re.compile("[\u0600-\u06ff]")
_BUDDHIST_YEARS = range(2400, 2700)
_BUDDHIST_LEAD_YEARS = 543
_HIJRI_YEARS = range(1300, 1500)  # solar in Iran and Afghanistan, lunar elsewhere
_HIJRI_LANGUAGES = ("ar", "fa", "ps", "ur")


def parse_date(text: str, format: str | None = None, setting: Setting = NO_SETTING) -> str:
    """The one date in a text, as YYYY-MM-DD. A time beside it is left out."""
    day, _ = _read(narrowed(text), format, setting)
    return day.isoformat()[:10]


def parse_datetime(text: str, format: str | None = None, setting: Setting = NO_SETTING) -> str:
    """ISO 8601 to the second, with an offset only if the site gives one or the time is counted from the fetch."""
    day, rest = _read(narrowed(text), format, setting)
    if not isinstance(day, datetime):
        day = datetime.combine(day, find_time(rest, setting.language))
    return day.isoformat(timespec="seconds")


def is_date_format(format: str) -> bool:
    """Whether it is one of the named ones, or a `strptime` pattern that gives a whole date."""
    if format in NAMED_FORMATS:
        return True
    sample = datetime(2024, 11, 23, tzinfo=UTC)
    try:
        read_back = datetime.strptime(sample.strftime(format), format)
    except (ValueError, re.error):
        return False
    return read_back.date() == sample.date()


def _read(text: str, format: str | None, setting: Setting) -> tuple[date, str]:
    """A moment, or a day and the text around it."""
    if format == "unix":
        return _unix_time(text), ""
    if format and format not in NAMED_FORMATS:
        return _by_pattern(text, format, setting.language), ""
    text = _NUMERALS.sub(_in_digits, text)
    found = _written_date(text, format, setting.language) or find_relative(text, setting)
    if not found:
        raise DoesNotFit(
            msg("it holds no day, month and four-digit year; for another way of writing them set `format`")
        )
    return found


def _unix_time(text: str) -> datetime:
    if not re.fullmatch(r"\d{9,10}|\d{12,13}", text):
        raise DoesNotFit(msg("it is not a Unix time in seconds or milliseconds"))
    seconds = int(text)
    if len(text) > 10:
        seconds //= 1000
    return datetime.fromtimestamp(seconds, UTC)


def _by_pattern(text: str, format: str, language: str) -> datetime:
    try:
        moment = datetime.strptime(text, narrowed(format))
    except ValueError:
        raise DoesNotFit(msg("it is not written like {format}", format=format)) from None
    return datetime.combine(_day(moment.year, moment.month, moment.day, text, language), moment.timetz())


def _written_date(text: str, order: str | None, language: str) -> tuple[date, str] | None:
    found = _find_dates(text, language)
    if not found:
        return None
    match = found[0]
    end = max(match.end(), match.end("year"))  # a match of `_WITH_ANY_NAME` is empty, and only looks ahead
    before, after = text[: match.start()], text[end:]
    is_range = _RANGE_BEFORE.search(before) or _RANGE_AFTER.match(after)
    if is_range or len(found) > 1:
        raise DoesNotFit(msg("it holds several dates; pick one with `pattern`"))
    day, month = _day_and_month(match.groupdict(), order, language)
    return _day(int(match["year"]), month, day, text, language), f"{before} | {after}"


def _find_dates(text: str, language: str) -> list[re.Match[str]]:
    """The usual forms are tried first, since they need none of CLDR's tables."""
    found = [match for form in _FORMS for match in form.finditer(text) if _has_known_month(match)]
    if found:
        return found
    for match in _WITH_ANY_NAME.finditer(text):
        if cldr.months().meanings(match["name"], language):
            found.append(match)
    return found


def _has_known_month(match: re.Match[str]) -> bool:
    name = match.groupdict().get("name")
    return name is None or name.lower() in _MONTHS


def _day_and_month(parts: dict[str, str], order: str | None, language: str) -> tuple[int, int]:
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        if _is_month_first(first, second, order):
            return second, first
        return first, second
    day = int(parts["day"])
    if "name" in parts:
        return day, _month_named(parts["name"], language)
    return day, int(parts["month"])


def _is_month_first(first: int, second: int, order: str | None) -> bool:
    if order:
        return order == "mdy"
    if first != second and max(first, second) <= 12:
        raise DoesNotFit(msg('the day or the month may come first; set format = "dmy" or "mdy"'))
    return second > 12


def _month_named(name: str, language: str) -> int:
    if name.lower() in _MONTHS:
        return _MONTHS[name.lower()]
    numbers = cldr.months().meanings(name, language)
    if len(numbers) > 1:  # listopad is October in Croatia and November in Poland
        raise DoesNotFit(msg("{name} is not the same month in every language", name=name))
    return numbers.pop()


def _day(year: int, month: int, day: int, text: str, language: str) -> date:
    year = _gregorian_year(year, text, language)
    try:
        return date(year, month, day)
    except ValueError:
        raise DoesNotFit(msg("there is no such day")) from None


def _gregorian_year(year: int, text: str, language: str) -> int:
    if year in _BUDDHIST_YEARS:
        if language == "th" or _THAI.search(text):
            return year - _BUDDHIST_LEAD_YEARS
    elif year not in _HIJRI_YEARS or not _may_be_hijri(text, language):
        return year
    raise DoesNotFit(msg("its year seems to be of another calendar"))


def _may_be_hijri(text: str, language: str) -> bool:
    if language in _HIJRI_LANGUAGES or "/" in text:
        return True
    return _ARABIC.search(text) is not None


def _in_digits(numeral: re.Match[str]) -> str:
    tens, ten, units = numeral[0].translate(_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens
