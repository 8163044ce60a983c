"""How much of the crawl's scope a reservation covers, judged on an example URL for each path that a signal names."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from siterecon.auditor.probe import Probe
from siterecon.formats.robots import PathPattern
from siterecon.formats.signals.reading import Declaration
from siterecon.formats.urls import canonical, target_of
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import PathReservation, Stance, Statement
from siterecon.permission import Permission
from siterecon.permission.grants import grants_for_site

MAX_PATHS = 50  # tried for each file, purpose and stance; the permission itself applies them all
MAX_LINKS = 200  # of the start page, tried against the site-wide files
MAX_PAGES = 2  # requested to learn whether the start page's own reservation is on the other pages too


class Coverage(Struct, frozen=True):
    """The user's purpose across the scope."""

    start: Statement
    granted: bool  # a grant covers the start URL
    reserved_paths: list[PathReservation]  # those that no grant lifts
    open_paths: list[str]  # examples, sought only when the start URL is reserved


def cover(probe: Probe, permission: Permission, start: Statement, url: str) -> Coverage:
    granted = permission.is_use_granted(url, probe.now)
    paths = reserved_paths(probe, permission, (start.purpose,), less_grants=True)
    open_paths = []
    if start.reserved and not granted:
        open_paths = _open_paths(probe, permission, url)
    return Coverage(start, granted, paths, open_paths)


def reserved_paths(
    probe: Probe, permission: Permission, purposes: tuple[Purpose, ...], *, less_grants: bool = False
) -> list[PathReservation]:
    """The reservations of site-wide files that decide for some URL that could otherwise be crawled."""
    found: dict[tuple[str, Citation], dict[Purpose, None]] = {}
    for purpose in purposes:
        for declaration, url in _examples(probe, permission, purpose, (Stance.RESERVED,)):
            signal = declaration.signal
            if signal.presumed or (less_grants and permission.is_use_granted(url, probe.now)):
                continue
            if signal in permission.statement(url, purpose=purpose).signals:
                found.setdefault((declaration.path or "/", signal.citation), {})[purpose] = None
    return [PathReservation(path, list(reserved), citation) for (path, citation), reserved in found.items()]


def _open_paths(probe: Probe, permission: Permission, start_url: str) -> list[str]:
    """What a grant or a site-wide file leaves open or, failing that, a linked page that reserves nothing."""
    found = []
    for grant in grants_for_site(permission.grants, start_url):
        for path in grant.paths:
            urls = _urls_in_scope(probe, PathPattern(path))
            if any(permission.is_use_granted(url, probe.now) for url in urls):
                found.append(path)
    if permission.statement(start_url).reserved:
        examples = _examples(probe, permission, probe.purpose, (Stance.ALLOWED, Stance.NO_STATEMENT))
        found += [declaration.path or "/" for declaration, url in examples if not permission.statement(url).reserved]
    return list(dict.fromkeys(found)) or _open_page(probe, permission, start_url)


def _open_page(probe: Probe, permission: Permission, start_url: str) -> list[str]:
    if probe.entry.found is None:
        return []
    links = [url for url in probe.follow(probe.entry.found) if url != start_url][:MAX_LINKS]
    unreserved = (url for url in links if not permission.reservation(url, probe.now))
    for url in islice(unreserved, MAX_PAGES):
        if permission.is_use_granted(url, probe.now):
            return [target_of(url)]
        exchange = probe.sample(url, msg("whether other pages reserve the purpose too"), decides=True).found
        if exchange and not permission.statement(exchange.url, probe.reply_of(exchange)).reserved:
            return [target_of(exchange.url)]
    return []


def _examples(
    probe: Probe, permission: Permission, purpose: Purpose, stances: tuple[Stance, ...]
) -> Iterator[tuple[Declaration, str]]:
    """Declarations that reach into the scope, highest rank first, each with a URL there."""
    for reading in permission.readings:
        declarations = [found for found in reading.declarations.get(purpose, ()) if found.signal.stance in stances]
        declarations.sort(key=lambda found: -found.rank)
        examples = ((found, url) for found in declarations for url in _urls_in_scope(probe, found.pattern))
        yield from islice(examples, 2 * MAX_PATHS)


def _urls_in_scope(probe: Probe, pattern: PathPattern) -> list[str]:
    """Two URLs that match, less those that robots.txt closes. A narrower rule may hold for just the shorter one."""
    target = pattern.example()
    folder = target_of(probe.scope)
    if not target.startswith(folder):
        after_wildcard = "x".join(pattern.parts[1:])
        target = folder + after_wildcard.removeprefix("/")
    targets = filter(pattern.matches, (target, target + "x"))
    urls = [canonical(probe.origin + matching) for matching in targets]
    return [url for url in urls if url and probe.allowed(url)]
