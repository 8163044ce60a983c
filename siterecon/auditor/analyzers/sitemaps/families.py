"""Sort the sitemaps of an index by name into families, whose members are expected to be of a size."""

import re
from collections import defaultdict

from siterecon.auditor.analyzers.sitemaps.estimate import evenly
from siterecon.formats.urls import target_of

_NUMBER = re.compile(r"\d{1,18}")
_LAST_NUMBER = re.compile(r"\d{1,18}(?=\D*+$)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_SERIAL = re.compile(r"[0-9a-f]{8,}|\d+")
_WORD = re.compile(r"(?!sitemap|xml|map)(?<![a-z])[a-z]{3,}")


def by_name(urls: list[str], room: int) -> list[list[str]]:
    """About `room` families at most, each in the order of its numbers."""
    families = []
    for members in _grouped(urls, room):
        members.sort(key=_natural_order)
        if room > 3:
            families += _split_off_last_shards(members)
        else:
            families.append(members)
    return families


def _natural_order(url: str) -> tuple[str, list[int]]:
    return _without_serials(url), list(map(int, _NUMBER.findall(url)))


def _without_serials(url: str) -> str:
    return _SERIAL.sub("#", url)


def _grouped(urls: list[str], room: int) -> list[list[str]]:
    """By name without numbers, then the smaller ones by first word, then all the rest."""
    groups: list[list[str]] = []
    for name_of in (_without_serials, _first_word):
        named = defaultdict(list)
        for url in urls:
            named[name_of(url)].append(url)
        ranked = sorted(named.values(), key=len, reverse=True)
        if len(groups) + len(ranked) <= room:
            return groups + ranked
        fair_share = len(urls) / room
        large = [group for group in ranked if len(group) > 2 * max(1, fair_share)]
        groups += large
        urls = [url for group in ranked[len(large) :] for url in group]
    if urls:
        groups.append(urls)
    return groups


def _split_off_last_shards(members: list[str]) -> list[list[str]]:
    """The last file of a numbered run is seldom full. `members` is in order."""
    counters = [_LAST_NUMBER, _SERIAL]
    if _YEAR.search(target_of(members[0])):  # the last number is a month, and December is no smaller than November
        counters = [_SERIAL]
    for counter in counters:
        last_of_run = {counter.sub("#", url): url for url in members}
        lasts = dict.fromkeys(last_of_run.values())
        if 2 * len(lasts) < len(members):
            full = [url for url in members if url not in lasts]
            return [full, list(lasts)]
    return [members]


def _first_word(url: str) -> str:
    file_name = target_of(url).rpartition("/")[2]
    found = _WORD.search(file_name.lower())
    return found[0] if found else ""


def spread(members: list[str], shift: float) -> list[tuple[int, str]]:
    """Each with its place in `members`, reordered so that the last few, however many, lie evenly over that list."""
    turns = sorted(range(len(members)), key=lambda turn: evenly(shift, turn))
    places = sorted(range(len(members)), key=turns.__getitem__, reverse=True)
    return [(place, members[place]) for place in places]
