"""A crawl's summary for people."""

from typing import TYPE_CHECKING

from siterecon.formats.quantities import bytes_text, counted, duration_text
from siterecon.model.crawl import CrawlSummary, Ending, Problem
from siterecon.model.messages import msg
from siterecon.net.visit import VISIT_DELAY_SECONDS
from siterecon.report import document as d
from siterecon.report.audit import byline, site_name
from siterecon.report.extraction import extraction_sections
from siterecon.report.html import to_html
from siterecon.report.markdown import to_markdown
from siterecon.report.sections.findings import status_badge
from siterecon.report.sections.plan import NOT_LEGAL_ADVICE, grant_note, plan_section

if TYPE_CHECKING:
    from rich.console import RenderableType

_TONES: dict[Ending, d.Tone] = {
    Ending.COMPLETE: "good",
    Ending.PARTIAL: "caution",
    Ending.LIMIT: "good",
    Ending.INTERRUPTED: "caution",
    Ending.PAUSED: "caution",
    Ending.REFUSED: "bad",
    Ending.UNKNOWN: "unknown",
}


def render_crawl_markdown(summary: CrawlSummary) -> str:
    return to_markdown(crawl_document(summary))


def render_crawl_html(summary: CrawlSummary) -> str:
    return to_html(crawl_document(summary))


def crawl_view(summary: CrawlSummary) -> "RenderableType":
    from siterecon.report.console import LABEL_WIDTH, Page, blocks_view, verdict_view

    verdict = _verdict(summary)
    lines = d.facts(*((section.title, section.summary) for section in _results(summary)))
    tables = [[*d.facts((section.title, section.summary)), *section.blocks] for section in _tables(summary)]
    groups = (blocks_view(blocks, LABEL_WIDTH) for blocks in (verdict.blocks, lines, *tables) if blocks)
    return Page(verdict_view(verdict, site_name(summary.plan.site)), *groups)


def crawl_document(summary: CrawlSummary) -> d.Document:
    plan = summary.plan
    sections = [*_results(summary), *_tables(summary)]
    if not plan.blockers:
        sections.append(plan_section(plan))
    return d.Document(
        kind=msg("Crawl report"),
        subject=site_name(plan.site),
        byline=byline(plan, summary.started_at),
        verdict=_verdict(summary),
        figures=_figures(summary),
        sections=sections,
        footer=msg(
            "{not_legal_advice} Every URL is in pages.jsonl or skipped.jsonl.", not_legal_advice=NOT_LEGAL_ADVICE
        ),
    )


def _figures(summary: CrawlSummary) -> list[d.Figure]:
    if not summary.pages:
        return []
    gap = msg("none")
    if summary.shortest_gap_seconds is not None:
        gap = duration_text(summary.shortest_gap_seconds)
    requests = counted(summary.requests, "request")
    return [
        d.Figure(msg("Pages"), f"{summary.pages:,}", msg("kept, over all runs")),
        d.Figure(msg("Duration"), duration_text(summary.seconds), msg("this run, {requests}", requests=requests)),
        d.Figure(msg("Download"), bytes_text(summary.bytes), msg("this run")),
        d.Figure(msg("Shortest gap"), gap, msg("from a reply to the next request")),
    ]


def _verdict(summary: CrawlSummary) -> d.Verdict:
    notes = []
    if not summary.plan.blockers:
        notes += [d.Note(d.Badge("caution", "caution"), caution.summary) for caution in summary.plan.cautions]
    notes += [d.Note(d.Badge(msg("left out"), "caution"), gap.sentence) for gap in summary.gaps]
    if summary.resume_at:
        notes.append(
            d.Note(
                d.Badge("resume", "neutral"),
                msg("After {resume_at:%Y-%m-%d %H:%M:%S} UTC.", resume_at=summary.resume_at),
            )
        )
    word = msg("Limit reached") if summary.ending is Ending.LIMIT else summary.ending.capitalize()
    badge = d.Badge(word, _TONES[summary.ending])
    return d.Verdict(badge, summary.reason, [*notes, *map(grant_note, summary.plan.grants)])


def _results(summary: CrawlSummary) -> list[d.Section]:
    if not (summary.statuses or summary.failed or summary.skipped):
        return [d.Section(msg("Fetched"), msg("No page was fetched."))]
    sections = [_fetched(summary), _pace(summary), _skipped(summary)]
    broken = msg("No link was broken.")
    if summary.broken:
        broken = msg("{urls} answered 404 or 410.", urls=counted(summary.broken, "URL"))
    sections.append(d.Section(msg("Broken"), broken, _problems(summary.broken_links, summary.broken)))
    if summary.failed:
        failed = msg("{urls} failed, and will be tried again on the next run.", urls=counted(summary.failed, "URL"))
        sections.append(d.Section(msg("Failed"), failed, _problems(summary.failures, summary.failed)))
    if summary.changes:
        sections.append(_changes(summary))
    if summary.mirror:
        sections.append(d.Section(msg("Mirror"), summary.mirror.sentence))
    return sections


def _changes(summary: CrawlSummary) -> d.Section:
    counts = ", ".join(f"{group.count:,} {group.change}" for group in summary.changes)
    lists = []
    for group in summary.changes:
        if group.examples:
            rows = [[d.link(url)] for url in group.examples]
            lists.append(d.Details(group.change.capitalize(), [d.Table(["URL"], rows)]))
    return d.Section(msg("Changes"), f"{counts}.", lists)


def _tables(summary: CrawlSummary) -> list[d.Section]:
    return extraction_sections(summary.extraction) if summary.extraction else []


def _fetched(summary: CrawlSummary) -> d.Section:
    text = msg("{pages} kept.", pages=counted(summary.pages, "page"))
    if summary.assets:
        text = msg(
            "{pages} and {assets} kept.", pages=counted(summary.pages, "page"), assets=counted(summary.assets, "asset")
        )
    if summary.reserved:
        text += msg(
            " {reserved:,} not kept, as the site reserves {purpose} there.",
            reserved=summary.reserved,
            purpose=summary.plan.purpose,
        )
    if summary.queued:
        text += msg(" {urls} still queued.", urls=counted(summary.queued, "URL"))
    most = max(summary.statuses.values(), default=1)
    bars = [
        d.Bar(msg("Status {status}", status=status), count / most, f"{count:,}", status_badge(status).tone)
        for status, count in sorted(summary.statuses.items())
    ]
    return d.Section(msg("Fetched"), text, [d.Bars("", bars)] if bars else [])


def _pace(summary: CrawlSummary) -> d.Section:
    delay = summary.delay_seconds
    gap = summary.shortest_gap_seconds
    requests = counted(summary.requests, "request")
    sentences = [msg("{requests} in {duration}.", requests=requests, duration=duration_text(summary.seconds))]
    if delay:
        sentences.append(msg("The delay in force was {duration}.", duration=duration_text(delay)))
    else:
        sentences.append(msg("No delay was in force."))
    if summary.concurrency > 1:
        sentences.append(msg("Up to {concurrency} requests ran at a time.", concurrency=summary.concurrency))
    if gap is not None:
        sentences.append(msg("The shortest gap kept was {duration}.", duration=duration_text(gap)))
    rate = 1 / delay if delay else None
    if _is_gap_from_the_audit(summary):
        sentences.append(
            msg("The site states no delay, and the audit's requests, counted here too, go faster than the crawl's.")
        )
        rate = None
    charts = []
    if len(summary.timeline) > 1:
        charts.append(d.Timeline(msg("Requests over time"), summary.timeline, msg("Made"), rate, msg("Permitted")))
    return d.Section(msg("Pace"), " ".join(sentences), charts)


def _is_gap_from_the_audit(summary: CrawlSummary) -> bool:
    """Whether the shortest gap is below the delay only because the audit has a shorter default than the crawl."""
    plan = summary.plan
    gap = summary.shortest_gap_seconds
    set_by = [limit.set_by for limit in plan.limits if limit.name == "delay"]
    if gap is None or "default" not in set_by:
        return False
    return summary.delay_seconds == plan.delay_seconds and VISIT_DELAY_SECONDS <= gap < plan.delay_seconds


def _skipped(summary: CrawlSummary) -> d.Section:
    if not summary.skipped:
        return d.Section(msg("Skipped"), msg("Nothing was skipped."))
    rows = [(d.link(skip.url), skip.detail) for group in summary.skipped for skip in group.examples]
    counts = "; ".join(f"{group.count:,} {group.meaning}" for group in summary.skipped)
    examples = []
    if rows:
        examples.append(d.Table([msg("For example"), msg("Because")], rows))
    return d.Section(msg("Skipped"), f"{counts}.", examples)


def _problems(problems: list[Problem], total: int) -> list[d.Block]:
    if not problems:
        return []
    rows = [_problem_row(problem) for problem in problems]
    blocks: list[d.Block] = [d.Table(["URL", msg("Answer"), msg("Linked from")], rows)]
    more = total - len(rows)
    if more > 0:
        blocks.append(d.Paragraph(d.muted(msg("{total:,} more are in pages.jsonl.", total=more))))
    return blocks


def _problem_row(problem: Problem) -> list[d.Text]:
    answer = problem.error or status_badge(problem.status)
    referrer = d.link(problem.referrer) if problem.referrer else ""
    return [d.link(problem.url), answer, referrer]
