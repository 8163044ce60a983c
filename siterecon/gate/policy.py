"""The policy: what a team declares about its scrapers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from siterecon.config.file import CONFIG_NAME, SettingsFile, find_config, read_config, read_settings
from siterecon.config.settings import Settings, SiteSettings
from siterecon.formats.robots.limits import Window, parse_window
from siterecon.formats.urls import has_scheme, origin_of, path_of, resolve, same_site, site_url
from siterecon.gate.lines import PolicyLines, Table, read_lines
from siterecon.model.errors import InputError
from siterecon.model.gate import ALL_SITES, Place
from siterecon.model.identity import Identity
from siterecon.model.messages import msg
from siterecon.model.plan import MAX_DELAY_SECONDS
from siterecon.model.purpose import Purpose
from siterecon.storage.files import PathLike
from siterecon.storage.validation import Invalid, Mistake, convert

_EXAMPLES = {
    "agent": 'agent = "acmebot"',
    "contact": 'contact = "crawl@example.com"',
    "purpose": f'purpose = "research", or any of {", ".join(Purpose)}',
    "min_score": "min_score = 60",
    "baseline_days": "baseline_days = 30",
    "url": 'url = "https://example.com"',
    "paths": 'paths = ["/products/1"]',
    "delay": "delay = 2.0, in seconds",
    "concurrency": "concurrency = 1",
    "hours": 'hours = "01:00-05:00", in UTC',
    "expires": "expires = 2030-12-31",
    "seen": 'seen = ["3b1f07c29ad4"]',
    "id": 'id = "terms.no-restriction"',
    **{name: msg("[[{name}]] on a line of its own, above its keys", name=name) for name in ("site", "waiver", "grant")},
}


_Score = Annotated[int, Meta(ge=0, le=100)]


class _Site(SiteSettings, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """It takes `agent`, `purpose` and `min_score` from the top of the file unless it has its own."""

    min_score: _Score | None = None
    paths: Annotated[list[str], Meta(min_length=1)] | None = None
    delay: Annotated[float, Meta(ge=0, le=MAX_DELAY_SECONDS)] | None = None
    concurrency: Annotated[int, Meta(ge=1)] = 1
    hours: str | None = None


class _File(SettingsFile, kw_only=True, forbid_unknown_fields=True):
    min_score: _Score | None = None
    baseline_days: Annotated[int, Meta(ge=1)] = 30
    site: Sequence[_Site] = ()


class SitePolicy(Struct, frozen=True, kw_only=True):
    url: str
    identity: Identity
    purpose: Purpose
    requests: dict[str, Place]  # the canonical URLs that the scraper asks for
    lists_paths: bool  # otherwise `requests` holds `url`, for want of anything better
    delay_seconds: float | None
    concurrency: int
    hours: Window | None
    min_score: int | None
    table: Table
    top: Table
    started_by: dict[str, str] = {}  # the spider of each request that is a start request
    left_unread: frozenset[str] = frozenset()  # start requests that the gate does not make itself, such as a POST

    def place(self, key: str = "url") -> Place:
        if self.top.has(key) and not self.table.has(key):
            return self.top.place(key)
        return self.table.place(key)


class Policy(Struct, frozen=True, kw_only=True):
    path: Path
    sites: list[SitePolicy]
    settings: Settings
    baseline_days: int
    lines: PolicyLines


def read_policy(named: PathLike | None) -> Policy:
    path = Path(named) if named else find_config()
    if path is None:
        raise InputError(
            msg(
                "There is no {config_name} here. Run `siterecon gate --init`, or name one with --policy.",
                config_name=CONFIG_NAME,
            )
        )
    table = read_config(path)
    lines = read_lines(path)
    file = _validated(table, lines)
    if not file.site:
        raise InputError(
            msg(
                "{value}: `site` lists no site, so there is nothing to check. Add a [[site]] table with {examples}.",
                value=lines.top.place("site"),
                examples=_EXAMPLES["url"],
            )
        )
    with _blaming(lines.top.place("contact")):
        Identity(contact=file.contact)
    for index, waiver in enumerate(file.waiver):
        if waiver.site != ALL_SITES:
            with _blaming(lines.table("waiver", index).place("site")):
                site_url(waiver.site)
    return Policy(
        path=path,
        sites=[_site(site, file, lines.table("site", index), lines.top) for index, site in enumerate(file.site)],
        settings=read_settings(path),
        baseline_days=file.baseline_days,
        lines=lines,
    )


def _validated(table: dict[str, Any], lines: PolicyLines) -> _File:
    try:
        return convert(table, _File, "")
    except Invalid as error:
        raise InputError(_explained(error.mistake, lines)) from None


def _explained(mistake: Mistake, lines: PolicyLines) -> str:
    """With the line, and an example of the key."""
    match mistake.path:
        case (str(table_name), int(index), str(key), *_):
            at = lines.table(table_name, index).place(key)
            # In a waiver or a grant, `site` is a URL. Our example is of the table.
            example = None if key == "site" else _EXAMPLES.get(key)
        case _:
            key = str(mistake.path[0])
            at = lines.top.place(key)
            example = _EXAMPLES.get(key)
    problem = mistake.problem
    if mistake.meant == key:
        explanation = msg("{value} It belongs in another table: move it there.", value=f"{problem}.")
    elif example and not mistake.is_unknown_key:
        explanation = msg("{value}. Write, for example, {examples}.", value=problem, examples=example)
    else:
        explanation = f"{problem}. {mistake.advice}"
    return f"{at}: {explanation}"


@contextmanager
def _blaming(at: Place) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{at}: {error}") from None


def _site(site: _Site, file: _File, table: Table, top: Table) -> SitePolicy:
    with _blaming(table.place("url")):
        url = site_url(site.url)
    with _blaming((top if site.agent is None else table).place("agent")):
        identity = _identity(site, file)
    with _blaming(table.place("hours")):
        hours = _hours(site)
    requests = {} if site.paths else {url: table.place("url")}
    for path in site.paths or ():
        at = table.place("paths", path)
        with _blaming(at):
            requests.setdefault(_request_url(url, path.strip()), at)
    return SitePolicy(
        url=url,
        identity=identity,
        purpose=site.purpose or file.purpose or Purpose.GENERAL,
        requests=requests,
        lists_paths=bool(site.paths),
        delay_seconds=site.delay,
        concurrency=site.concurrency,
        hours=hours,
        min_score=file.min_score if site.min_score is None else site.min_score,
        table=table,
        top=top,
    )


def _identity(site: _Site, file: _File) -> Identity:
    agent = file.agent if site.agent is None else site.agent
    if agent is None:
        raise InputError(
            msg("`agent` is missing. Name your crawler above the first site: {example}.", example=_EXAMPLES["agent"])
        )
    return Identity(agent.strip(), file.contact)


def _hours(site: _Site) -> Window | None:
    if site.hours is None:
        return None
    hours = parse_window(site.hours)
    if hours is None:
        raise InputError(msg("`hours` is not a period. Write, for example, {example}.", example=_EXAMPLES["hours"]))
    return hours


def _request_url(site: str, path: str) -> str:
    address = origin_of(site) + path if path.startswith("/") else path
    url = resolve(site, address) if has_scheme(address) else None
    if url is None:
        raise InputError(
            msg(
                "`paths` holds {path!r}, which is not a path. Start it with a slash: {examples}.",
                path=path,
                examples=_EXAMPLES["paths"],
            )
        )
    if not same_site(url, site):
        raise InputError(
            msg("`paths` holds {path}, which is on another site. Give that site a [[site]] of its own.", path=path)
        )
    if "*" in path_of(url):
        raise InputError(
            msg("`paths` holds the pattern {path}, which cannot be checked. List real paths, one of a kind.", path=path)
        )
    return url
