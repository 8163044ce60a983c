"""What `run` records: a line for each request, and a summary."""

from datetime import datetime

from msgspec import Struct

from siterecon.model.purpose import Purpose

RUN_SCHEMA = 1

DECISIONS_NAME = "decisions.jsonl"
RUN_SUMMARY_NAME = "run.json"
SENDING_NAME = "sending.jsonl"  # a `Sending` for each request. It is removed when the run ends


class DecisionRecord(Struct, kw_only=True):
    """A line of decisions.jsonl. Times are seconds since the epoch."""

    schema: int = RUN_SCHEMA
    url: str  # with secrets masked
    method: str
    allowed: bool  # False too where the request was sent and its reply withheld
    reason: str | None = None  # a `RefusalReason`
    detail: str | None = None
    arrived_at: float
    sent_at: float | None = None  # None if the site never saw it
    ended_at: float
    status: int | None = None  # the site's
    bytes: int | None = None  # of the reply's body, as it was sent
    content_type: str | None = None
    delay_seconds: float | None = None  # the pause that was in force for the host
    retry_after: str | None = None  # as the site sent it
    destination: str | None = None  # a browser's Sec-Fetch-Dest
    error: str | None = None
    user_agent: str | None = None  # as the site saw it
    original_user_agent: str = ""
    # Those of the site's table in siterecon.toml, where it has one.
    agent: str | None = None
    contact: str | None = None
    purpose: Purpose | None = None


class Sending(Struct, frozen=True):
    """Written before a request leaves. A run that is killed meanwhile writes no decision for it."""

    origin: str
    arrived_at: float  # the same as in its decision
    sent_at: float
    is_for_rules: bool = False  # siterecon's own request, and not the scraper's
    schema: int = RUN_SCHEMA


class RuleRequest(Struct, frozen=True, kw_only=True):
    """One of siterecon's own, for robots.txt, a signal file or a licence."""

    url: str
    sent_at: float
    ended_at: float
    status: int | None
    bytes: int  # of the body, as it was sent
    sha256: str | None  # of a 2xx reply's decoded body


class RefusedRequests(Struct):
    """Those with one reason, and the first of them."""

    reason: str
    count: int
    url: str
    detail: str


class RunCounts(Struct, kw_only=True):
    requests: int = 0
    hosts: int = 0
    sent: int = 0
    statuses: dict[int, int] = {}
    failed: int = 0
    first_error: str | None = None
    refused: list[RefusedRequests] = []
    renamed: int = 0  # requests whose User-Agent was changed
    longest_wait_seconds: float = 0.0


class RunSummary(Struct, frozen=True, kw_only=True):
    """run.json. It holds none of the command's arguments, which may be secret."""

    schema: int = RUN_SCHEMA
    program: str
    agent: str
    contact: str | None = None
    purpose: Purpose
    started_at: datetime
    seconds: float
    exit_code: int
    interrupted: bool
    isolated: bool
    why_not_isolated: str | None
    went_direct: bool  # something tried to connect without the proxy, and failed
    distrusted_at: str | None  # a host for which the command turned down the proxy's certificate
    allowed_services: list[str]
    counts: RunCounts  # of the command's requests
    rule_requests: list[RuleRequest] = []
    folder: str
