"""Who fetched what from which sites, under which rules. `None` always means that a figure was not recorded."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from siterecon.model.check import Counts, RuleFile
from siterecon.model.errors import ExitCode
from siterecon.model.grant import Grant
from siterecon.model.purpose import Purpose

RECORD_SCHEMA = 1

VisitKind = Literal["audit", "crawl", "run", "check"]


class Amount(Struct):
    items: int = 0
    bytes: int = 0  # decoded


class Content(Struct):
    """What a crawl keeps, or what a scraper was handed."""

    items: int = 0
    bytes: int = 0
    unsized: int = 0  # those of the items whose size is not in `bytes`
    first_at: datetime | None = None
    last_at: datetime | None = None
    types: dict[str, Amount] = {}  # by media type
    languages: dict[str, int] = {}  # as the pages declare them


class Omission(Struct, frozen=True):
    """URLs that were left out for one reason."""

    reason: str  # as in skipped.jsonl
    meaning: str
    count: int
    example: str = ""


class Load(Struct, frozen=True, kw_only=True):
    stated_delay_seconds: float | None = None  # by the site
    planned_delay_seconds: float | None = None
    planned_concurrency: int | None = None
    planned_pages: int | None = None
    requests: int | None = None
    bytes: int | None = None  # on the wire
    seconds: float | None = None
    shortest_gap_seconds: float | None = None  # from a reply's end to the next request
    overloads: int | None = None  # replies with status 429 or 503


class Visit(Struct, frozen=True, kw_only=True):
    """One command's dealings with one site."""

    kind: VisitKind
    site: str
    folder: str  # that holds the evidence
    version: str | None = None  # of siterecon
    agent: str | None = None
    user_agent: str | None = None
    contact: str | None = None
    purpose: Purpose | None = None
    started_at: datetime
    ended_at: datetime
    outcome: str  # a decision, an ending, or "unfinished", "failed", "ran" or "checked"
    reason: str = ""
    rule_files: list[RuleFile] = []
    statements: list[str] = []  # the site's words that bear on the purpose, each with its place
    cautions: list[str] = []
    grants: list[Grant] = []
    omissions: list[Omission] = []
    content: Content = field(default_factory=Content)
    dataset: Counts | None = None  # of a check
    load: Load = Load()
    is_part_of_crawl: bool = False  # so its requests are in that crawl's load
    evidence_sha256: str | None = None


class Source(Struct, frozen=True, kw_only=True):
    """HTTP, HTTPS and the `www.` twin are one site."""

    site: str
    items: int
    bytes: int
    unsized: int
    requests: int
    is_in_top_tenth: bool = False  # by size, of the sites from which content came
    visits: list[Visit]  # the oldest first


class Remark(Struct, frozen=True):
    folder: str
    text: str


class Record(Struct, frozen=True, kw_only=True):
    """`record.json`."""

    schema: int = RECORD_SCHEMA
    version: str  # of siterecon
    created: datetime
    operator: str | None = None
    inputs: list[str]
    sources: list[Source]  # the largest first
    never_contact: list[str] = []  # as it stood when the record was made
    problems: list[Remark] = []  # what is damaged or altered
    remarks: list[Remark] = []  # what was not recorded, or is not counted
    key_id: str | None = None

    @property
    def visits(self) -> list[Visit]:
        return [visit for source in self.sources for visit in source.visits]

    @property
    def exit_code(self) -> ExitCode:
        if self.problems:
            return ExitCode.UNDETERMINED
        return ExitCode.OK
