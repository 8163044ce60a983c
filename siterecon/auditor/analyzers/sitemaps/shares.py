"""Sections, freshness and the closed share, from entries that each stand for some pages."""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from siterecon.formats.sitemaps import SitemapEntry
from siterecon.formats.urls import path_of
from siterecon.model.size import Freshness, SiteSection

Weighted = list[tuple[SitemapEntry, float]]

_MOST_SECTIONS = 12
_DAY = 86_400
_FIRST_WEB_PAGE = 662_688_000  # 1991: an earlier date is a placeholder


def first_folder(url: str, scope: str) -> str:
    """Below the scope's. Empty for a page that lies in the scope's own folder."""
    below_scope = path_of(url)[len(path_of(scope)) :]
    folder, slash, _ = below_scope.removesuffix("/").partition("/")
    return folder if slash else ""


def first_folders(sample: Weighted, scope: str) -> Counter[str]:
    pages: dict[str, float] = {}
    for entry, weight in sample:
        name = first_folder(entry.url, scope)
        pages[name] = pages.get(name, 0) + weight
    return Counter({name: round(count) for name, count in pages.items()})


def sections(folders: Counter[str], scope: str) -> list[SiteSection]:
    largest = []
    for folder, pages in folders.most_common(_MOST_SECTIONS):
        path = path_of(scope)
        if folder:
            path += f"{folder}/"
        if pages > 0:
            largest.append(SiteSection(path, pages))
    return largest


def share_of(sample: Weighted, holds: Callable[[str], bool]) -> float | None:
    total = sum(weight for _, weight in sample)
    if not total:
        return None
    holding = sum(weight for entry, weight in sample if holds(entry.url))
    return round(holding / total, 4)


def freshness(sample: Weighted, now: float) -> Freshness | None:
    dated = []
    for entry, weight in sample:
        moment = entry.lastmod
        if moment and _FIRST_WEB_PAGE < moment < now + 2 * _DAY:
            dated.append((moment, weight))
    if not dated:
        return None
    moments = [moment for moment, _ in dated]
    dated_pages = sum(weight for _, weight in dated)

    def share_within(days: int) -> float:
        since = now - days * _DAY
        recent_pages = sum(weight for moment, weight in dated if moment >= since)
        return round(recent_pages / dated_pages, 4)

    return Freshness(
        dated_share=round(dated_pages / sum(weight for _, weight in sample), 4),
        week_share=share_within(7),
        month_share=share_within(30),
        year_share=share_within(365),
        newest=_day_of(max(moments)),
        oldest=_day_of(min(moments)),
    )


def _day_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()
