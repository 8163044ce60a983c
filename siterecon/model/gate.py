"""What the gate concluded about a policy, and where each conclusion points."""

import hashlib
import json
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from enum import StrEnum

from msgspec import Struct

from siterecon.model.errors import ExitCode
from siterecon.model.finding import Citation, Finding, Rule
from siterecon.model.grant import Text

GATE_SCHEMA = 1
DEFAULT_MAX_REQUESTS = 50  # of a run
ALL_SITES = "*"  # as the site of a waiver
NO_SITE = ""  # as the site of a check that is about none, or about several

_MARK_DIGITS = 12


class Status(StrEnum):
    """The most pressing first."""

    FAILED = "failed"
    UNDETERMINED = "undetermined"
    WARNING = "warning"
    WAIVED = "waived"
    ACCEPTED = "accepted"
    PASSED = "passed"

    @property
    def exit_code(self) -> ExitCode:
        return {Status.FAILED: ExitCode.REFUSED, Status.UNDETERMINED: ExitCode.UNDETERMINED}.get(self, ExitCode.OK)


class Basis(StrEnum):
    """What is known of the scraper."""

    RUN = "run"  # the requests that it was seen to make
    PROJECT = "project"  # its settings and start requests, as Scrapy gives them
    POLICY = "policy"  # only what the policy declares


class Place(Struct, frozen=True):
    """A line of the policy, or of a scraper's source."""

    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Waiver(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: Text  # of the finding
    site: Text  # or ALL_SITES
    reason: Text
    expires: date  # its last day, in UTC
    seen: tuple[Text, ...] | None = None  # the marks of the citations that its writer has read

    def in_force(self, now: float) -> bool:
        return datetime.fromtimestamp(now, UTC).date() <= self.expires

    def covers(self, url: str, same_site: Callable[[str, str], bool]) -> bool:
        """The caller brings `formats.urls.same_site`, which the model may not import."""
        return self.site == ALL_SITES or same_site(self.site, url)


def mark_of(citation: Citation) -> str:
    """Stands for a citation in a waiver, and changes with the site's words. Users keep these, so it must not change."""
    words = " ".join((citation.quote or citation.url).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:_MARK_DIGITS]


def marks_text(citations: Iterable[Citation]) -> str:
    """As a TOML array, to paste into a waiver."""
    marks = dict.fromkeys(map(mark_of, citations))
    return json.dumps(list(marks))


def unseen_citations(finding: Finding, waivers: list[Waiver]) -> list[Citation]:
    """What the finding cites and none of its waivers covers. One without `seen` covers the whole finding."""
    seen: set[str] = set()
    for waiver in waivers:
        if waiver.seen is None:
            return []
        seen.update(waiver.seen)
    return [citation for citation in finding.citations if mark_of(citation) not in seen]


class Overstep(Struct, frozen=True):
    """Tells apart the ways in which one rule can be broken, so that accepting one does not accept a worse one."""

    cause: str
    extent: float = 0  # how far the limit is overstepped; larger is worse


class Check(Struct, frozen=True, kw_only=True):
    status: Status
    site: str
    at: Place
    finding: Finding
    waiver: Waiver | None = None
    basis: Basis = Basis.POLICY
    sites: list[str] = []  # where one cause bears on several
    spiders: list[str] = []
    requests: list[str] = []  # the URLs at fault
    overstep: Overstep | None = None


class ProjectRead(Struct, frozen=True):
    spiders: int  # a module that cannot be imported counts as one
    understood: int  # those whose settings and start requests are known


class RunSeen(Struct, frozen=True):
    requests: int
    is_isolated: bool  # nothing could get round the proxy


class GateReport(Struct, frozen=True, kw_only=True):
    schema: int = GATE_SCHEMA
    version: str  # of siterecon
    status: Status  # failed, undetermined or passed
    policy: str
    offline: bool
    project: ProjectRead | None = None
    run: RunSeen | None = None
    saved_baseline: str | None = None
    saved_accepted: str | None = None
    checks: list[Check]  # the most pressing first
    rules: list[Rule]  # those that the checks answer
