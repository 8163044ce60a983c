"""Visits, gathered by site and ranked by size."""

import math
from collections import defaultdict

from msgspec.structs import replace

from siterecon.model.record import Source, Visit


def sources_of(visits: list[Visit]) -> list[Source]:
    by_site: dict[str, list[Visit]] = defaultdict(list)
    for visit in _without_copies(visits):
        by_site[visit.site].append(visit)
    sources = sorted((_source(site, visits) for site, visits in by_site.items()), key=_rank)
    with_content = [source for source in sources if source.items]
    top_tenth = math.ceil(len(with_content) / 10)
    return [replace(source, is_in_top_tenth=place < top_tenth) for place, source in enumerate(sources)]


def _without_copies(visits: list[Visit]) -> list[Visit]:
    """A backup, or a folder that is named beside its parent, holds the same visits again."""
    distinct: dict[object, Visit] = {}
    for visit in visits:
        key = (visit.kind, visit.site, visit.started_at, visit.ended_at, visit.agent, visit.purpose, visit.reason)
        known = distinct.get(key)
        if known is None or visit.is_part_of_crawl or visit.content.items > known.content.items:
            distinct[key] = visit
    return list(distinct.values())


def _source(site: str, visits: list[Visit]) -> Source:
    return Source(
        site=site,
        items=sum(visit.content.items for visit in visits),
        bytes=sum(visit.content.bytes for visit in visits),
        unsized=sum(visit.content.unsized for visit in visits),
        requests=sum(visit.load.requests or 0 for visit in visits if not visit.is_part_of_crawl),
        visits=sorted(visits, key=lambda visit: visit.ended_at),
    )


def _rank(source: Source) -> tuple[int, int, int, str]:
    records = max((visit.dataset.total for visit in source.visits if visit.dataset), default=0)
    return -source.bytes, -source.items, -records, source.site
