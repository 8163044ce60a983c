"""A crawl's folder: each run's load, and what it holds now. Its database is not opened, since that would change it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from siterecon.crawler.skips import SKIP_MEANINGS
from siterecon.crawler.store import PAGES_NAME
from siterecon.formats.urls import site_of
from siterecon.model.crawl import SUMMARY_SCHEMA, CrawlSummary
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.record import Content, Load, Omission, Visit
from siterecon.recorder.archives import ArchivedRun, unlisted_runs
from siterecon.recorder.audits import read_audits
from siterecon.recorder.notes import Notes, count_item
from siterecon.storage.crawl_runs import CrawlRun, read_runs, run_of
from siterecon.storage.files import file_sha256, read_json_lines, read_versioned
from siterecon.storage.results import SUMMARY_NAME

_ROUNDING = timedelta(seconds=1)  # a page's time is stored in whole seconds


class _Page(Struct, gc=False):
    """What a record needs of a line of pages.jsonl. The page's text is passed over."""

    url: str
    status: int | None
    fetched_at: datetime
    content_type: str | None = None
    language: str | None = None
    sha256: str | None = None
    size: int | None = None
    reserved: str | None = None

    @property
    def is_kept(self) -> bool:
        if self.status is None or self.sha256 is None:
            return False
        return 200 <= self.status < 300 and not self.reserved


def read_crawl_folder(folder: Path, notes: Notes) -> list[Visit]:
    audits = read_audits(folder / "audit", notes, has_evidence=False)
    try:
        summary = _summary(folder)
        listed = read_runs(folder)
        if summary and not listed:
            listed = [run_of(summary)]
        unlisted = unlisted_runs(folder, listed)
        runs: list[CrawlRun | ArchivedRun] = [*listed, *unlisted]
        visits = [_unlisted_visit(run, summary, folder, audits) for run in unlisted]
        if summary:
            visits += _listed_visits(listed, summary, _contents(folder, runs, notes), folder, audits)
    except InputError as error:
        notes.problem(folder, str(error))
        return audits
    if summary is None and not _never_began(folder, audits):
        notes.problem(folder, msg("This crawl has not ended, so its pages are left out. Resume it, or let it end."))
    if summary and not audits:
        notes.remark(folder, msg("This crawl has no audit of its own. The rules that it read are in its WARC files."))
    own_audits = [replace(audit, is_part_of_crawl=_is_during(audit.started_at, runs)) for audit in audits]
    return own_audits + visits


def _summary(folder: Path) -> CrawlSummary | None:
    if not (folder / SUMMARY_NAME).is_file():
        return None
    return read_versioned(folder / SUMMARY_NAME, CrawlSummary, msg("a crawl's summary"), SUMMARY_SCHEMA)


def _never_began(folder: Path, audits: list[Visit]) -> bool:
    if not audits or (folder / PAGES_NAME).is_file():
        return False
    return audits[-1].outcome in ("stop", "unknown")


def _listed_visits(
    runs: list[CrawlRun], summary: CrawlSummary, contents: dict[str, Content], folder: Path, audits: list[Visit]
) -> list[Visit]:
    """The latest run stands for all that the folder holds."""
    visits = [_visit(run, summary, folder, audits) for run in runs]
    digest = file_sha256(folder / PAGES_NAME)
    latest = replace(visits.pop(), evidence_sha256=digest)
    own_content = contents.pop(latest.site, Content())
    visits.append(replace(latest, content=own_content, omissions=_omissions(summary)))
    for site, content in contents.items():
        reason = msg("Fetched in the crawl of {site}, whose load includes these requests.", site=latest.site)
        visits.append(replace(latest, site=site, reason=reason, content=content, load=Load(), is_part_of_crawl=True))
    return visits


def _unlisted_visit(run: ArchivedRun, summary: CrawlSummary | None, folder: Path, audits: list[Visit]) -> Visit:
    duration = run.ended_at - run.started_at
    load = Load(
        requests=run.requests, bytes=run.bytes, seconds=round(duration.total_seconds(), 3), overloads=run.overloads
    )
    visit = Visit(
        kind="crawl",
        site=site_of(run.first_url),
        folder=str(folder),
        user_agent=run.user_agent,
        started_at=run.started_at,
        ended_at=run.ended_at,
        outcome="unfinished",
        reason=msg("This run recorded no ending. Its load is counted from its WARC file."),
        load=load,
    )
    if summary:  # a folder is resumed only for the same agent and purpose
        plan = summary.plan
        return replace(visit, site=site_of(plan.site), agent=plan.agent, contact=plan.contact, purpose=plan.purpose)
    if audits:
        audit = audits[-1]
        return replace(visit, site=audit.site, agent=audit.agent, contact=audit.contact, purpose=audit.purpose)
    return visit


def _visit(run: CrawlRun, summary: CrawlSummary, folder: Path, audits: list[Visit]) -> Visit:
    user_agent = None
    stated_delay = None
    for audit in audits:
        if audit.started_at <= run.ended_at:
            stated_delay = audit.load.stated_delay_seconds
            if (audit.agent, audit.contact) == (run.agent, run.contact):
                user_agent = audit.user_agent
    load = Load(
        stated_delay_seconds=stated_delay,
        planned_delay_seconds=run.delay_seconds,
        planned_concurrency=run.concurrency,
        planned_pages=summary.plan.expected_pages,
        requests=run.requests,
        bytes=run.bytes,
        seconds=run.seconds,
        shortest_gap_seconds=run.shortest_gap_seconds,
    )
    return Visit(
        kind="crawl",
        site=site_of(summary.plan.site),
        folder=str(folder),
        agent=run.agent,
        user_agent=user_agent,
        contact=run.contact,
        purpose=run.purpose,
        started_at=run.started_at,
        ended_at=run.ended_at,
        outcome=run.ending.value,
        reason=run.reason,
        grants=run.grants,
        load=load,
    )


def _contents(folder: Path, runs: Sequence[CrawlRun | ArchivedRun], notes: Notes) -> dict[str, Content]:
    contents: dict[str, Content] = defaultdict(Content)
    outside_runs = 0
    for page in read_json_lines(folder / PAGES_NAME, _Page):
        if page.is_kept:
            count_item(contents[site_of(page.url)], page.fetched_at, page.size, page.content_type, page.language)
        if not _is_during(page.fetched_at, runs):
            outside_runs += 1
    if outside_runs:
        text = msg(
            "The load is understated. URLs fetched in a run that recorded no ending, "
            "and whose WARC file is gone: {count:,}.",
            count=outside_runs,
        )
        notes.remark(folder, text)
    return contents


def _is_during(moment: datetime, runs: Sequence[CrawlRun | ArchivedRun]) -> bool:
    earliest = moment - _ROUNDING
    latest = moment + _ROUNDING
    return any(run.started_at <= latest and earliest <= run.ended_at for run in runs)


def _omissions(summary: CrawlSummary) -> list[Omission]:
    omissions = []
    for skipped in summary.skipped:
        example = ""
        if skipped.examples:
            example = f"{skipped.examples[0].url}: {skipped.examples[0].detail}"
        meaning = SKIP_MEANINGS.get(skipped.reason, skipped.meaning)
        omissions.append(Omission(skipped.reason, meaning, skipped.count, example))
    if summary.reserved:
        meaning = msg("fetched, but not kept because the reply reserved the purpose")
        omissions.append(Omission("withheld", meaning, summary.reserved))
    if summary.failed:
        omissions.append(Omission("failed", msg("requested, but the request failed"), summary.failed))
    if summary.queued:
        omissions.append(Omission("queued", msg("not yet requested when the crawl stopped"), summary.queued))
    return omissions
