"""The values of Crawl-delay, Request-rate and Visit-time."""

import re

from msgspec import Struct

DAY_SECONDS = 86_400

_DURATION = r"(\d{1,12}(?:[.,]\d{0,12})?|\.\d{1,12})?\s*(ms|millis\w*|s|sec\w*|秒|m|min\w*|h|hours?|d|days?)?"
_DELAY = re.compile(rf"\+?{_DURATION}(?:[\s;/].*)?", re.IGNORECASE)
_RATE = re.compile(rf"(\d{{1,12}})\s*/\s*{_DURATION}(?:\s.*)?", re.IGNORECASE)
_TIME = r"([01]?\d|2[0-4]):?([0-5]\d)"
_WINDOW = re.compile(rf"{_TIME}(?:\s*[-–—~]\s*|\s+){_TIME}(?:\s*(?:utc|gmt|z))?", re.IGNORECASE)
_UNIT_SECONDS = {"m": 60, "h": 3600, "d": DAY_SECONDS}


class Window(Struct, frozen=True):
    """A daily period in UTC, in minutes after midnight. It may cross midnight."""

    opens: int
    closes: int

    def seconds_until_open(self, now: float) -> float:
        since_opening = (now - self.opens * 60) % DAY_SECONDS
        length = (self.closes - self.opens) * 60 % DAY_SECONDS
        is_all_day = length == 0
        if is_all_day or since_opening < length:
            return 0.0
        return DAY_SECONDS - since_opening

    def __str__(self) -> str:
        return "-".join(f"{minutes // 60:02}:{minutes % 60:02}" for minutes in (self.opens, self.closes))


def _seconds(number: str | None, unit: str | None) -> float:
    unit = (unit or "s").lower()
    amount = float((number or "1").replace(",", "."))
    if unit.startswith(("ms", "milli")):
        return amount / 1000
    return amount * _UNIT_SECONDS.get(unit[0], 1)


def parse_delay(field: str, value: str) -> float | None:
    """The seconds between requests that a `crawl-delay` or `request-rate` line asks for."""
    value = " ".join(value.split())
    if field == "crawl-delay":
        found = _DELAY.fullmatch(value)
        if not found or not found[1]:
            return None
        return _seconds(found[1], found[2])
    found = _RATE.fullmatch(value)
    if not found:
        return None
    requests, number, unit = found.groups()
    has_period = number or unit
    if int(requests) == 0 or not has_period:
        return None
    return _seconds(number, unit) / int(requests)


def parse_window(value: str) -> Window | None:
    found = _WINDOW.fullmatch(" ".join(value.split()))
    if not found:
        return None
    from_hour, from_minute, to_hour, to_minute = map(int, found.groups())
    opens = from_hour * 60 + from_minute
    closes = to_hour * 60 + to_minute
    return Window(opens, closes)
