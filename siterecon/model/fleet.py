"""Many sites in one run: what is asked, how each site ended, and how far the run is."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from siterecon.model.crawl import Ending
from siterecon.model.errors import ExitCode
from siterecon.model.plan import Decision
from siterecon.model.purpose import Purpose

FLEET_SCHEMA = 1

Command = Literal["audit", "crawl", "check"]
RunState = Literal["running", "stopped", "finished"]

INDEX_NAMES = {"audit": "index", "crawl": "crawl-index"}

_BEST_FIRST = (ExitCode.OK, ExitCode.USAGE, ExitCode.UNDETERMINED, ExitCode.REFUSED)
_DECISIONS = (Decision.GO, Decision.CAUTION, Decision.UNKNOWN, Decision.STOP, None)


class Entry(Struct, frozen=True, gc=False):
    site: str  # as the user gave it
    name: str  # of its folder; entries with one name are duplicates
    plan: str | None = None  # the file to crawl from


class BadEntry(Struct, frozen=True):
    where: str  # such as "sites.csv, line 7"
    problem: str


class Run(Struct, frozen=True, kw_only=True):
    """`run.json`."""

    schema: int = FLEET_SCHEMA
    id: str
    command: Command
    options: dict[str, Any]  # less those that may hold a secret
    settings_sha256: str | None = None  # of what siterecon.toml said; 0.1.0 did not store it
    sites: int
    started_at: datetime
    finished_at: datetime | None = None


class SiteResult(Struct, frozen=True, kw_only=True, gc=False):
    schema: int = FLEET_SCHEMA
    site: str
    name: str
    finished_at: datetime
    exit_code: ExitCode
    reason: str
    failed: bool = False  # we could not do the work; a site that refuses or is down is done, not failed
    checked: bool = False  # its part of a check is done; the verdicts are in the check's files
    decision: Decision | None = None
    score: int | None = None
    ending: Ending | None = None  # of a crawl
    pages: int | None = None  # an audit's estimate, or what a crawl kept
    delay_seconds: float | None = None
    report: str | None = None  # below the run's folder, with no suffix: there is an .html and an .md
    agent: str | None = None
    purpose: Purpose | None = None
    signal: str | None = None  # the site's words that decided, and where they stand
    evidence_sha256: str | None = None  # of an audit's manifest

    @property
    def outcome(self) -> str:
        if self.failed:
            return "failed"
        if self.checked:
            return "checked"
        return str(self.ending or self.decision or Decision.UNKNOWN)

    @property
    def rank(self) -> tuple[int, int, str]:
        return _DECISIONS.index(self.decision), -(self.score or 0), self.name


class RunStatus(Struct, frozen=True, kw_only=True):
    schema: int = FLEET_SCHEMA
    command: Command
    folder: str
    started_at: datetime
    state: RunState
    queued: int
    running: int
    done: int
    failed: int
    running_sites: list[str] = []  # the first of them
    failures: list[SiteResult] = []  # the first of them
    workers: int | None = None  # alive on the broker


class FleetSummary(Struct, frozen=True, kw_only=True):
    run: Run
    results: list[SiteResult]  # by decision, then score
    bad_entries: list[BadEntry]
    duplicates: int
    kept: int  # results from before the run was resumed

    @property
    def exit_code(self) -> ExitCode:
        codes = [result.exit_code for result in self.results]
        if self.bad_entries:
            codes.append(ExitCode.USAGE)
        return worst(codes)


def worst(codes: Iterable[ExitCode]) -> ExitCode:
    return max(codes, key=_BEST_FIRST.index, default=ExitCode.OK)
