"""What a site is built with, and whether its pages can be read without JavaScript."""

from pathlib import Path
from typing import TYPE_CHECKING

from siterecon.auditor.analyzers.technology import checks
from siterecon.auditor.analyzers.technology.fingerprints import load_fingerprints
from siterecon.auditor.analyzers.technology.matcher import match_technologies
from siterecon.auditor.analyzers.technology.programs import known_non_pages
from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.formats.html import Page
from siterecon.formats.urls import origin_of
from siterecon.formats.walls import find_wall
from siterecon.model.exchange import Exchange, Fetch, Headers
from siterecon.model.finding import Analysis, Finding, Outcome
from siterecon.model.technology import PageKind, Technology, TechnologyReport

if TYPE_CHECKING:  # a program that only reads saved pages need not import the HTTP client
    from siterecon.auditor.probe import Probe


def detect_technologies(url: str, headers: Headers, body: bytes, fingerprints: Path | None = None) -> list[Technology]:
    """The technologies that one reply gives evidence of, by name. Makes no request."""
    return match_technologies(load_fingerprints(fingerprints), url, headers, _saved_page(url, headers, body))


def classify_page(status: int, headers: Headers, body: bytes) -> PageKind:
    """Whether a reply is a bot challenge or block page, or is empty without JavaScript."""
    wall = find_wall(status, headers, body)
    if wall:
        return PageKind(wall=wall)
    page = _saved_page("", headers, body)
    if page is None:
        return PageKind()
    return PageKind(shell=find_shell(page))


def _saved_page(url: str, headers: Headers, body: bytes) -> Page | None:
    """Pages are often saved without their headers, and many begin in a way that sniffing does not take for HTML."""
    reply = Exchange(url=url, headers=headers, body=body)
    return Page.of(reply) if reply.media_type else Page(url, body)


def analyze(probe: "Probe") -> Analysis[list[Technology]]:
    report = examine_site(probe)
    if probe.home:
        names = [technology.name for technology in report.technologies]
        probe.leave_out(*known_non_pages(names, probe.home, probe.scope))
    return Analysis(report.technologies, _with_rendering(probe, report.findings))


def _with_rendering(probe: "Probe", findings: list[Finding]) -> list[Finding]:
    """A page that went to the browser earns no points for being readable, and calls for no --render."""
    renderings = probe.renderings
    url = probe.start_url
    if renderings is None:
        return findings
    if url not in renderings.whole and url not in renderings.problems:
        return findings
    others = [finding for finding in findings if finding.id != checks.READABLE.id]
    return [checks.rendered(url, renderings.problems.get(url)), *others]


def examine_site(probe: "Probe") -> TechnologyReport:
    """Read the replies that the probe has already. Where the entry is closed, robots.txt's still names the server."""
    entry = _answered_by(probe.origin, probe.entry)
    replies = entry or _answered_by(probe.origin, probe.rules.fetch)
    if not replies:
        return TechnologyReport(source=probe.start_url)
    *redirects, reply = replies
    page = probe.page(reply) if entry else None
    fingerprints = None
    if probe.options.fingerprints:
        fingerprints = Path(probe.options.fingerprints)
    earlier_headers = [field for hop in redirects for field in hop.headers]
    return examine_reply(reply, page, fingerprints, earlier_headers)


def _answered_by(origin: str, fetch: Fetch) -> list[Exchange]:
    return [hop for hop in fetch.hops if hop.status and origin_of(hop.url) == origin]


def examine_reply(
    reply: Exchange, page: Page | None, fingerprints: Path | None = None, earlier_headers: Headers | None = None
) -> TechnologyReport:
    known = load_fingerprints(fingerprints)
    technologies = match_technologies(known, reply.url, reply.headers + (earlier_headers or []), page)
    kind = PageKind(wall=find_wall(reply.status or 0, reply.headers, reply.body))
    findings = []
    if page and reply.ok and not kind.wall:
        kind = PageKind(shell=find_shell(page))
        findings.append(checks.readable_without_javascript(reply.url, kind.shell))
    bot_manager = checks.no_bot_manager(reply.url, technologies)
    if (page and not kind.wall) or bot_manager.outcome is Outcome.FAILED:  # only a page let through is good news
        findings.append(bot_manager)
    if known.unusable:
        findings.append(checks.fingerprints_unusable(known.unusable))
    return TechnologyReport(
        source=reply.url, status=reply.status, kind=kind, technologies=technologies, findings=findings
    )
