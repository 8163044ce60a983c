"""Durations, moments, sizes and counts as people read them."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

from siterecon.model.messages import msg

LATEST_MOMENT = 253_402_214_400  # the year 9999, where datetime ends

_TIME_UNITS = (
    (msg("{number} years"), 31_557_600),
    (msg("{number} days"), 86_400),
    (msg("{number} hours"), 3600),
    (msg("{number} min"), 60),
)
_SIZE_UNITS = (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3))


def duration_text(seconds: float) -> str:
    for wording, length in _TIME_UNITS:
        if seconds >= 2 * length:
            return wording.format(number=_rounded(seconds / length).removesuffix(".0"))
    if seconds < 0.001:  # it would be shown with an exponent
        seconds = 0
    return msg("{seconds:.3g} s", seconds=seconds)


def bytes_text(count: float) -> str:
    for unit, size in _SIZE_UNITS:
        if count >= size:
            return f"{_rounded(count / size)} {unit}"
    return f"{count:.0f} B"


def counted(count: int, noun: str) -> str:
    """The noun must be a literal, for Babel to find it."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def listed_text(names: Iterable[str], most: int) -> str:
    """Each name once, and no more than `most` of them."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(distinct[:most])
    if len(distinct) > most:
        return msg("{shown} and more", shown=shown)
    return shown


def utc_moment(moment: float) -> datetime:
    """Rounded up, so that whoever waits until then has waited long enough."""
    return datetime.fromtimestamp(math.ceil(min(moment, LATEST_MOMENT)), UTC)


def utc_text(moment: float) -> str:
    return utc_moment(moment).strftime("%Y-%m-%d %H:%M:%S UTC")


def _rounded(number: float) -> str:
    return f"{number:.1f}" if number < 10 else f"{number:,.0f}"
