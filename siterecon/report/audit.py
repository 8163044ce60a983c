"""An audit as a document, and so as Markdown and HTML."""

from collections.abc import Sequence
from datetime import datetime

from siterecon.formats.urls import origin_of
from siterecon.model.audit import Audit
from siterecon.model.messages import msg
from siterecon.model.plan import CrawlPlan, Decision
from siterecon.report import document as d
from siterecon.report.html import to_html
from siterecon.report.markdown import to_markdown
from siterecon.report.sections import findings, permissions, plan, settings, site, size


def render_markdown(audit: Audit) -> str:
    return to_markdown(audit_document(audit))


def render_html(audit: Audit) -> str:
    return to_html(audit_document(audit))


def site_name(url: str) -> str:
    """`example.com/docs/` for `https://example.com/docs/`."""
    origin = origin_of(url)
    if url == f"{origin}/":
        url = origin
    return d.readable(url).partition("://")[2]


def byline(crawl: CrawlPlan, moment: datetime) -> d.Text:
    asked = msg(
        "{moment:%Y-%m-%d %H:%M} UTC · crawler {agent} · purpose {purpose}",
        moment=moment,
        agent=crawl.agent,
        purpose=crawl.purpose,
    )
    return [d.link(crawl.site, crawl.site), " · ", asked]


def audit_document(audit: Audit) -> d.Document:
    crawl = audit.plan
    examined = {
        msg("purposes"): permissions.purposes_section(audit),
        "robots.txt": permissions.robots_section(audit),
        msg("terms"): permissions.terms_section(audit),
        msg("size"): size.size_section(audit),
        msg("technology"): site.technology_section(audit),
        msg("owner"): site.owner_section(audit),
        msg("headers"): site.headers_section(audit),
    }
    sections = []
    if crawl.decision is Decision.STOP:
        sections.append(plan.instead_section(audit))
    if not crawl.blockers:
        sections += [plan.plan_section(crawl), plan.score_section(crawl)]
    if crawl.decision is not Decision.STOP:  # for a stop, the ways in stand under "Instead"
        sections += filter(None, [size.ways_in_section(audit.size)])
    sections += filter(None, examined.values())
    missing = [name for name, section in examined.items() if section is None]
    if missing:
        sections.append(_not_examined(missing, audit.skipped))
    sections.append(findings.findings_section(audit))
    if not crawl.blockers:
        sections.append(settings.settings_section(audit))
    return d.Document(
        kind=msg("Crawl audit"),
        subject=site_name(crawl.site),
        byline=byline(crawl, crawl.created),
        verdict=plan.verdict(audit),
        figures=plan.plan_figures(audit),
        sections=[*sections, findings.requests_section(audit)],
        footer=[
            plan.NOT_LEGAL_ADVICE,
            " ",
            msg("Made by siterecon {version}, which keeps every reply as evidence:", version=audit.version),
            " ",
            d.code("siterecon audit SITE --replay FOLDER"),
            " ",
            msg("judges it again."),
        ],
    )


def _not_examined(missing: list[str], skipped: Sequence[str]) -> d.Section:
    summary = msg("Nothing is known of: {subjects}.", subjects=", ".join(missing))
    if skipped:
        summary += " " + msg("Skipped on request: {analyzers}.", analyzers=", ".join(skipped))
    return d.Section(msg("Not examined"), summary)
