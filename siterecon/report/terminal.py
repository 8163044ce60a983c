"""An audit in the terminal: the verdict and its reasons, then a line for each subject."""

from rich.console import RenderableType

from siterecon.model.audit import Audit
from siterecon.model.finding import Severity
from siterecon.model.messages import msg
from siterecon.model.plan import Decision, ScorePart
from siterecon.report import document as d
from siterecon.report.audit import site_name
from siterecon.report.console import LABEL_WIDTH, Page, blocks_view, verdict_view
from siterecon.report.language import translate
from siterecon.report.sections import findings, permissions, plan, site, size


def audit_view(audit: Audit) -> RenderableType:
    verdict = plan.verdict(audit)
    notes = _other_findings(audit)
    groups = [verdict.blocks, _overview(audit), notes, [d.Paragraph(d.muted(plan.NOT_LEGAL_ADVICE))]]
    return Page(
        verdict_view(verdict, site_name(audit.plan.site)),
        *(blocks_view(blocks, LABEL_WIDTH) for blocks in groups if blocks),
    )


def _other_findings(audit: Audit) -> list[d.Block]:
    deciding = findings.deciding_findings(audit)
    notable, _ = findings.open_findings(audit)
    notes: list[d.Block] = []
    for finding in notable:
        if finding in deciding:
            continue
        if finding.severity is Severity.INFO:
            notes.append(d.Note(findings.finding_badge(finding), finding.summary))
        else:
            notes.append(findings.finding_note(finding, 2))
    return notes


def _part_text(part: ScorePart) -> str:
    return msg("{part} {earned:d}/{possible:d}", part=part.name, earned=part.earned, possible=part.possible)


def _rendering_text(audit: Audit) -> str | None:
    cost = audit.plan.render_cost
    if cost is None or not cost.sampled_pages:
        return None
    return msg(
        "{share:.0%} of the pages need the browser, at {requests:g} requests each.",
        share=cost.share,
        requests=cost.requests_a_page,
    )


def _overview(audit: Audit) -> list[d.Block]:
    rows: list[tuple[str, d.Text | None]] = []
    if not audit.plan.blockers:
        expected = [f"{translate(figure.label)} {translate(figure.value)}" for figure in plan.known_expectations(audit)]
        parts = ", ".join(_part_text(part) for part in audit.plan.score_parts)
        rows += [
            (msg("Plan"), plan.pace_text(audit.plan)),
            ("", " · ".join(expected)),
            (msg("Rendering"), _rendering_text(audit)),
            (msg("Leaves out"), plan.left_out_text(audit.plan)),
            (msg("Score"), [msg("{score} of 100", score=audit.plan.score), d.muted(" · "), d.muted(parts)]),
        ]
    rows.append((msg("Purposes"), permissions.stances_text(audit.usage) if audit.usage else None))
    sections = [size.size_section(audit), site.technology_section(audit), site.owner_section(audit)]
    rows += [(section.title, section.summary) for section in sections if section]
    if audit.plan.decision is Decision.STOP:
        rows += plan.whom_to_ask(audit)
    label = msg("Instead") if audit.plan.decision is Decision.STOP else msg("Ways in")
    for way in plan.alternatives(audit):
        rows.append((label, [size.way_in_name(way), ": ", *size.way_in_address(way)]))
        label = ""
    return d.facts(*rows)
