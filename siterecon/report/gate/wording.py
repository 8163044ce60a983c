"""What every format says about a check. Each line is free of control characters."""

from collections import Counter
from collections.abc import Callable

from siterecon.formats.quantities import counted
from siterecon.model.finding import Citation
from siterecon.model.gate import Check, GateReport, Status
from siterecon.model.messages import msg
from siterecon.report.text import clean

MAX_LISTED = 5  # spiders, sites or requests under one check; JSON has them all


def headline(report: GateReport) -> str:
    counts = Counter(check.status for check in report.checks)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    if report.offline:
        return msg("Gate {status} (offline): {tally}.", status=report.status, tally=tally)
    return msg("Gate {status}: {tally}.", status=report.status, tally=tally)


def basis_text(report: GateReport) -> str:
    """What the verdict rests on."""
    sentences = []
    if report.run:
        requests = counted(report.run.requests, "request")
        sentences.append(msg("This rests on a run of the scraper, which made {requests}.", requests=requests))
    if report.project:
        sentences.append(
            msg(
                "This rests on the project's settings and start requests, known for {understood:,} of {spiders}. "
                "No callback was run.",
                understood=report.project.understood,
                spiders=counted(report.project.spiders, "spider"),
            )
        )
    if not sentences:
        return msg("This rests only on what the policy declares. To judge the scraper, run `siterecon gate -- CMD`.")
    return " ".join(sentences)


def site_label(check: Check) -> str:
    if check.site:
        return check.site
    if check.sites:
        return msg("Several sites")
    return msg("No particular site")


def details(check: Check, worded: Callable[[str], str] = str) -> list[str]:
    """Whom it concerns, the site's own words, then the waiver or the fix. `worded` translates our own."""
    lines = []
    if check.requests:
        lines.append(msg("Requests: {listed}", listed=_listed(check.requests)))
    if check.spiders:
        lines.append(msg("Spiders: {listed}", listed=_listed(check.spiders)))
    if check.sites:
        lines.append(msg("Sites: {listed}", listed=_listed(check.sites)))
    lines = [worded(line) for line in lines]
    lines += [_cited(citation, worded) for citation in check.finding.citations]
    if check.waiver:
        waiver = check.waiver
        lines.append(worded(msg("Waived until {expires}: {quote}", expires=waiver.expires, quote=waiver.reason)))
    elif check.finding.advice:
        lines.append(worded(msg("Fix: {advice}", advice=check.finding.advice)))
    return list(map(clean, lines))


def message(check: Check) -> str:
    summary = check.finding.summary
    if check.site:
        summary = f"{check.site}: {summary}"
    return "\n".join([clean(summary), *details(check)])


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:MAX_LISTED])
    if len(names) <= MAX_LISTED:
        return shown
    return msg("{shown} and {count:,} more", shown=shown, count=len(names) - MAX_LISTED)


def _cited(citation: Citation, worded: Callable[[str], str]) -> str:
    text = citation.url
    if citation.line:
        text = worded(msg("{url} line {line}", url=citation.url, line=citation.line))
    if citation.heading:
        text += f" ({citation.heading})"
    if citation.quote:
        text += f": {citation.quote}"
    return text


def by_site(report: GateReport) -> dict[str, list[Check]]:
    """The site with the most pressing check first."""
    groups: dict[str, list[Check]] = {}
    for check in report.checks:
        groups.setdefault(site_label(check), []).append(check)
    return groups
