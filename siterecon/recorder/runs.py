"""The folder of a `siterecon run`: a scraper's requests, by site."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from siterecon.crawler.skips import SKIP_MEANINGS
from siterecon.formats.urls import canonical, site_of
from siterecon.model.check import RuleFile
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.record import Content, Load, Omission, Visit
from siterecon.model.run import (
    DECISIONS_NAME,
    RUN_SCHEMA,
    RUN_SUMMARY_NAME,
    SENDING_NAME,
    DecisionRecord,
    RuleRequest,
    RunSummary,
    Sending,
)
from siterecon.model.statuses import OVERLOAD_STATUSES
from siterecon.recorder.notes import Notes, count_item, shortest_gap
from siterecon.storage.files import file_sha256, read_json_lines, read_versioned

T = TypeVar("T")


class _Traffic:
    """A run's requests to one site."""

    def __init__(self) -> None:
        self.first_at = math.inf
        self.last_at = -math.inf
        self.spans: list[tuple[float, float]] = []  # of the requests that were sent
        self.sent = 0  # of those, the scraper's own
        self.overloads = 0
        self.bytes = 0
        self.delays: set[float] = set()  # those that were in force
        self.user_agent: str | None = None
        self.named: DecisionRecord | None = None  # one that states the agent and the purpose
        self.rule_files: dict[str, RuleFile] = {}  # by URL
        self.content = Content()
        self.refused: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def add(self, decision: DecisionRecord) -> None:
        self.first_at = min(self.first_at, decision.arrived_at)
        self.last_at = max(self.last_at, decision.ended_at)
        if decision.agent:
            self.named = decision
        if decision.sent_at is not None:
            self.spans.append((decision.sent_at, decision.ended_at))
            self.sent += 1
            self.user_agent = self.user_agent or decision.user_agent
            self.bytes += decision.bytes or 0
            if decision.delay_seconds is not None:
                self.delays.add(decision.delay_seconds)
        if decision.status in OVERLOAD_STATUSES:
            self.overloads += 1
        if not decision.allowed:
            reason = decision.reason or "refused"
            self.refused[reason] += 1
            self.examples.setdefault(reason, f"{decision.url}: {decision.detail}")
        elif 200 <= (decision.status or 0) < 300:
            at = datetime.fromtimestamp(decision.ended_at, UTC)
            count_item(self.content, at, decision.bytes, decision.content_type)

    def add_rule_request(self, request: RuleRequest) -> None:
        self._add_span(request.sent_at, request.ended_at)
        self.bytes += request.bytes
        if request.status in OVERLOAD_STATUSES:
            self.overloads += 1
        self.rule_files[request.url] = RuleFile(request.url, request.status, request.sha256)

    def add_unfinished(self, sending: Sending) -> None:
        """A request of which a killed run has left nothing more."""
        self._add_span(sending.sent_at, sending.sent_at)
        if not sending.is_for_rules:
            self.sent += 1

    def _add_span(self, sent_at: float, ended_at: float) -> None:
        self.first_at = min(self.first_at, sent_at)
        self.last_at = max(self.last_at, ended_at)
        self.spans.append((sent_at, ended_at))

    def omissions(self) -> list[Omission]:
        omissions = []
        for reason, count in self.refused.most_common():
            meaning = SKIP_MEANINGS.get(reason) or msg("refused to the scraper ({reason})", reason=reason)
            omissions.append(Omission(reason, meaning, count, self.examples[reason]))
        return omissions


def read_run_folder(folder: Path, notes: Notes) -> list[Visit]:
    traffic: dict[str, _Traffic] = defaultdict(_Traffic)
    under_way = _sendings(folder, notes)
    for decision in _lines(folder / DECISIONS_NAME, DecisionRecord, notes):
        under_way.pop(decision.arrived_at, None)
        traffic[_site_of(decision.url)].add(decision)
    for sending in under_way.values():
        traffic[_site_of(sending.origin)].add_unfinished(sending)
    if not traffic:
        notes.remark(folder, msg("This run holds no request."))
    summary = _summary(folder, notes)
    if summary:
        for request in summary.rule_requests:
            traffic[_site_of(request.url)].add_rule_request(request)
    digest = file_sha256(folder / DECISIONS_NAME)
    return [_visit(site, seen, summary, folder, digest) for site, seen in traffic.items()]


def _site_of(logged_url: str) -> str:
    url = canonical(logged_url)
    if url is None:
        return logged_url
    return site_of(url)


def _sendings(folder: Path, notes: Notes) -> dict[float, Sending]:
    """By their time of arrival. Only a killed run leaves any."""
    if not (folder / SENDING_NAME).is_file():
        return {}
    return {sending.arrived_at: sending for sending in _lines(folder / SENDING_NAME, Sending, notes)}


def _lines(path: Path, kind: type[T], notes: Notes) -> Iterator[T]:
    """Up to the first that is damaged."""
    try:
        yield from read_json_lines(path, kind)
    except InputError as error:
        notes.problem(path.parent, str(error))


def _summary(folder: Path, notes: Notes) -> RunSummary | None:
    if not (folder / RUN_SUMMARY_NAME).is_file():
        notes.problem(folder, msg("This run was killed or is still going, so it has no summary."))
        return None
    try:
        summary = read_versioned(folder / RUN_SUMMARY_NAME, RunSummary, msg("a run's summary"), RUN_SCHEMA)
    except InputError as error:
        notes.problem(folder, str(error))
        return None
    if not summary.isolated:
        notes.remark(folder, msg("The scraper was not isolated, so it could make requests that are not recorded."))
    if summary.allowed_services:
        services = ", ".join(summary.allowed_services)
        notes.remark(folder, msg("Traffic with these was neither judged nor recorded: {services}.", services=services))
    return summary


def _visit(site: str, seen: _Traffic, summary: RunSummary | None, folder: Path, digest: str) -> Visit:
    reason = msg(
        "Requests of {program} that were sent: {sent:,}. Refused or withheld: {refused:,}.",
        program=summary.program if summary else msg("the scraper"),
        sent=seen.sent,
        refused=seen.refused.total(),
    )
    load = Load(
        planned_delay_seconds=min(seen.delays, default=None),
        requests=len(seen.spans),
        bytes=seen.bytes,
        seconds=round(seen.last_at - seen.first_at, 3),
        shortest_gap_seconds=shortest_gap(seen.spans),
        overloads=seen.overloads,
    )
    visit = Visit(
        kind="run",
        site=site,
        folder=str(folder),
        user_agent=seen.user_agent,
        started_at=datetime.fromtimestamp(seen.first_at, UTC),
        ended_at=datetime.fromtimestamp(seen.last_at, UTC),
        outcome="refused" if seen.refused and not seen.sent else "ran",
        reason=reason,
        rule_files=list(seen.rule_files.values()),
        omissions=seen.omissions(),
        content=seen.content,
        load=load,
        evidence_sha256=digest,
    )
    named = seen.named or summary
    if named is None:
        return visit
    return replace(visit, agent=named.agent, contact=named.contact, purpose=named.purpose)
