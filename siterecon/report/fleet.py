"""The index of a run over many sites, as HTML, Markdown and CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import asdict

from siterecon.formats.quantities import counted, duration_text
from siterecon.formats.spreadsheet import CSV_ENCODING, safe_cell
from siterecon.model.errors import ExitCode
from siterecon.model.fleet import FleetSummary, SiteResult
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.html import to_html
from siterecon.report.markdown import to_markdown
from siterecon.report.sections.plan import NOT_LEGAL_ADVICE

TONES: dict[str, d.Tone] = {
    "go": "good",
    "complete": "good",
    "limit": "good",
    "caution": "caution",
    "partial": "caution",
    "paused": "caution",
    "interrupted": "caution",
    "unknown": "unknown",
    "stop": "bad",
    "refused": "bad",
    "failed": "bad",
}
MAX_ROWS = 5000  # in a page; the CSV has them all

_COLUMNS = (
    "site", "outcome", "decision", "score", "pages", "delay_seconds", "reason", "finished_at", "report",
    "agent", "purpose", "signal", "evidence_sha256",
)  # fmt: skip
_SHOWN_HASH = 12  # characters; the CSV has it whole


def render_index_html(summary: FleetSummary) -> str:
    return to_html(index_document(summary, ".html"))


def render_index_markdown(summary: FleetSummary) -> str:
    return to_markdown(index_document(summary, ".md"))


def render_index_csv(summary: FleetSummary) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(_COLUMNS)
    for result in summary.results:
        row = asdict(result)
        row["outcome"] = result.outcome
        row["finished_at"] = result.finished_at.isoformat(timespec="seconds")
        if result.report:
            row["report"] = f"{result.report}.html"
        table.writerow(safe_cell(row[column]) for column in _COLUMNS)
    return text.getvalue().encode(CSV_ENCODING, "replace")


def badge(outcome: str) -> d.Badge:
    return d.Badge(outcome, TONES[outcome])


def tally(outcomes: Counter[str]) -> d.Text:
    return d.joined([d.Badge(f"{count:,} {name}", TONES[name]) for name, count in _best_first(outcomes)])


def _best_first(outcomes: Counter[str]) -> list[tuple[str, int]]:
    return [(name, outcomes[name]) for name in TONES if outcomes[name]]


def index_verdict(summary: FleetSummary) -> d.Verdict:
    sites = counted(summary.run.sites, "site")
    blocks = [d.Paragraph(note) for note in _notes(summary)]
    finished = len(summary.results)
    if finished < summary.run.sites:
        headline = msg(
            "Stopped after {finished:,} of {sites}. The same command resumes.", finished=finished, sites=sites
        )
        return d.Verdict(d.Badge(msg("Unfinished"), "unknown"), headline, blocks)
    passed = sum(result.exit_code is ExitCode.OK for result in summary.results)
    if summary.run.command == "audit":
        headline = msg("{passed:,} of {sites} may be crawled.", passed=passed, sites=sites)
    else:
        headline = msg("{passed:,} of {sites} crawled.", passed=passed, sites=sites)
    tone: d.Tone = "good" if summary.exit_code is ExitCode.OK else "caution"
    return d.Verdict(d.Badge(msg("Finished"), tone), headline, blocks)


def _notes(summary: FleetSummary) -> Iterator[str]:
    if summary.kept:
        yield msg("Kept from before the run was resumed: the results of {sites}.", sites=counted(summary.kept, "site"))
    if summary.duplicates:
        yield msg("Left out: {duplicates}.", duplicates=counted(summary.duplicates, "duplicate"))
    if summary.bad_entries:
        yield msg("Left out: {bad_lines}.", bad_lines=counted(len(summary.bad_entries), "bad line"))


def index_document(summary: FleetSummary, suffix: str) -> d.Document:
    """`suffix` is that of the reports to link to."""
    run = summary.run
    outcomes = Counter(result.outcome for result in summary.results)
    agents = sorted({result.agent for result in summary.results if result.agent})
    purposes = sorted({result.purpose for result in summary.results if result.purpose})
    byline = msg(
        "Begun {started_at:%Y-%m-%d %H:%M} UTC · crawler {agent} · purpose {purpose}",
        started_at=run.started_at,
        agent=", ".join(agents) or run.options.get("agent", "siterecon"),
        purpose=", ".join(purposes) or run.options.get("purpose", "general"),
    )
    return d.Document(
        kind=msg("Index of audits") if run.command == "audit" else msg("Index of crawls"),
        subject=counted(run.sites, "site"),
        byline=byline,
        verdict=index_verdict(summary),
        figures=[d.Figure(name.capitalize(), f"{count:,}") for name, count in _best_first(outcomes)],
        sections=list(_sections(summary, suffix)),
        footer=NOT_LEGAL_ADVICE,
    )


def _sections(summary: FleetSummary, suffix: str) -> Iterator[d.Section]:
    results, more = d.at_most(MAX_ROWS, summary.results, msg("in the CSV file beside this one"))
    headings = [msg("Site"), msg("Result"), msg("Score"), msg("Pages"), msg("Delay"), msg("Why"), msg("Done (UTC)")]
    table = d.Table(headings, [_row(result, suffix) for result in results], numeric=[2, 3, 4])
    yield d.Section(msg("Sites"), msg("By decision, then score."), [table, *more])

    grounds = [_grounds_row(result) for result in results if result.agent]
    if grounds:
        headings = [msg("Site"), msg("Crawler"), msg("Purpose"), msg("Deciding signal"), msg("Evidence")]
        about = msg("Who asked for what, the site's words that decided, and the start of the evidence's SHA-256.")
        yield d.Section(msg("Grounds"), about, [d.Table(headings, grounds)])

    if summary.bad_entries:
        entries, more = d.at_most(MAX_ROWS, summary.bad_entries, msg("like these"))
        table = d.Table([msg("Where"), msg("Problem")], [(entry.where, entry.problem) for entry in entries])
        yield d.Section(msg("Bad lines"), msg("These were not run."), [table, *more])


def cells(result: SiteResult) -> list[d.Text]:
    """The result, score, pages and delay."""
    delay = ""
    if result.delay_seconds is not None:
        delay = duration_text(result.delay_seconds)
    return [badge(result.outcome), _number_text(result.score), _number_text(result.pages), delay]


def _number_text(number: int | None) -> str:
    return "" if number is None else f"{number:,}"


def _grounds_row(result: SiteResult) -> list[d.Text]:
    evidence: d.Text = ""
    if result.evidence_sha256:
        evidence = d.code(result.evidence_sha256[:_SHOWN_HASH])
    return [
        result.site,
        result.agent or "",
        result.purpose or "",
        d.verbatim(d.readable(result.signal or "")),
        evidence,
    ]


def _row(result: SiteResult, suffix: str) -> list[d.Text]:
    site: d.Text = result.site
    if result.report:
        # "./" keeps the link in the folder, whatever a result read from the folder or the broker holds.
        site = d.Link(result.site, f"./{result.report}{suffix}")
    return [site, *cells(result), result.reason, d.muted(f"{result.finished_at:%Y-%m-%d %H:%M}")]
