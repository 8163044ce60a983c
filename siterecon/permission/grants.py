"""The owners' written permissions. One for a domain also covers its `www.` twin."""

from collections.abc import Iterable
from functools import lru_cache

from siterecon.formats.robots import PathPattern
from siterecon.formats.urls import same_site, target_of
from siterecon.model.grant import Grant
from siterecon.model.purpose import Purpose

_pattern = lru_cache(maxsize=4096)(PathPattern)


def grants_for_site(grants: Iterable[Grant], url: str) -> list[Grant]:
    return [grant for grant in grants if same_site(grant.site, url)]


def grant_covering(grants: Iterable[Grant], url: str, now: float, purpose: Purpose | None = None) -> Grant | None:
    """The grant in force that opens `url` or, given a purpose, lifts its reservation there."""
    for grant in grants_for_site(grants, url):
        if purpose is not None and purpose not in grant.purposes:
            continue
        patterns = map(_pattern, grant.paths)
        target = target_of(url)
        if grant.in_force(now) and any(pattern.matches(target) for pattern in patterns):
            return grant
    return None
