"""Findings with their evidence and advice, and the requests that they rest on."""

from collections.abc import Sequence

from siterecon.formats.quantities import bytes_text, counted, duration_text
from siterecon.model.audit import Audit, RequestRecord
from siterecon.model.finding import Citation, Finding, Outcome, Severity
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.language import translate

QUOTED_IN_VERDICT = 2

_TONES: dict[Severity, d.Tone] = {
    Severity.BLOCKER: "bad",
    Severity.CAUTION: "caution",
    Severity.WARNING: "caution",
    Severity.INFO: "neutral",
}
_MOST_QUOTED = 20
_QUOTE_THEIR_LINE = ("robots.permits-crawl", "robots.start-open")  # in the summary, when they fail
_STATUS_TONES: dict[int, d.Tone] = {2: "good", 5: "bad"}  # by a status's first digit


def finding_badge(finding: Finding) -> d.Badge:
    if finding.outcome is Outcome.PASSED:
        return d.Badge(msg("ok"), "good")
    if finding.outcome is Outcome.UNKNOWN:
        return d.Badge(msg("unknown"), "neutral" if finding.severity is Severity.INFO else "unknown")
    return d.Badge(finding.severity, _TONES[finding.severity])


def quotation(citation: Citation) -> d.Quote:
    source = _place(citation)
    if citation.quote is None:  # then the heading says what is wrong
        return d.Quote(translate(citation.heading or ""), source, is_code=True)
    if citation.heading:
        source += [" · ", _heading(citation)]
    return d.Quote(citation.quote, source, is_code=bool(citation.line))


def _place(citation: Citation) -> list[d.Inline]:
    if not citation.line:
        return [d.link(citation.url)]
    if citation.url.endswith("robots.txt"):
        return [msg("robots.txt line {line}", line=citation.line)]
    return [msg("line {line} of ", line=citation.line), d.link(citation.url)]


def _heading(citation: Citation) -> d.Inline:
    """Over a passage of a page, the heading is the site's. Beside a line of a file, it is our remark."""
    heading = citation.heading or ""
    if citation.line or citation.url.endswith("robots.txt"):
        return heading
    return d.verbatim(heading)


def finding_note(finding: Finding, most_quoted: int, traceable: bool = False) -> d.Note:
    """`traceable` adds the finding's id, and the addresses that it cites."""
    shown, more = d.at_most(most_quoted, _quoted(finding), msg("not shown here"))
    blocks: list[d.Block] = [*map(quotation, shown), *more]
    if finding.advice:
        blocks.append(d.Paragraph(d.muted(msg("→ {advice}", advice=finding.advice))))
    if traceable:
        blocks.append(_trace(finding))
    return d.Note(finding_badge(finding), finding.summary, blocks)


def _quoted(finding: Finding) -> list[Citation]:
    if finding.id in _QUOTE_THEIR_LINE and finding.outcome is Outcome.FAILED:
        return []
    return [citation for citation in finding.citations if citation.quote or citation.heading]


def _trace(finding: Finding) -> d.Paragraph:
    urls = list(dict.fromkeys(citation.url for citation in finding.citations))
    links = [d.link(url) for url in urls[:3]]
    return d.Paragraph(d.joined([d.code(finding.id), *links], " · "))


def summary_of(audit: Audit, finding_id: str) -> str:
    return next((finding.summary for finding in audit.findings if finding.id == finding_id), "")


def start_page_was_read(audit: Audit) -> bool:
    passed = [finding.id for finding in audit.findings if finding.outcome is Outcome.PASSED]
    return "entry.admits-crawlers" in passed


def deciding_findings(audit: Audit) -> list[Finding]:
    """What the decision rests on: the blockers or, with none, the cautions."""
    severity = Severity.BLOCKER if audit.plan.blockers else Severity.CAUTION
    not_passed = [finding for finding in audit.findings if finding.outcome is not Outcome.PASSED]
    return [finding for finding in not_passed if finding.severity is severity]


def open_findings(audit: Audit) -> tuple[list[Finding], list[Finding]]:
    """The findings that did not pass: those worth reading, and those that only repeat that the site was closed."""
    shut_out = bool(audit.plan.blockers) and not start_page_was_read(audit)
    notable: list[Finding] = []
    moot: list[Finding] = []
    for finding in audit.findings:
        if finding.outcome is Outcome.PASSED:
            continue
        if shut_out and finding.outcome is Outcome.UNKNOWN and finding.severity is not Severity.BLOCKER:
            moot.append(finding)
        else:
            notable.append(finding)
    return notable, moot


def findings_section(audit: Audit) -> d.Section:
    notable, moot = open_findings(audit)
    passed = [finding for finding in audit.findings if finding.outcome is Outcome.PASSED]
    deciding = deciding_findings(audit)
    blocks: list[d.Block] = []
    for finding in notable:
        is_whole_in_verdict = finding in deciding and len(_quoted(finding)) <= QUOTED_IN_VERDICT
        if is_whole_in_verdict:
            blocks.append(d.Note(finding_badge(finding), finding.summary, [_trace(finding)]))
        else:
            blocks.append(finding_note(finding, _MOST_QUOTED, traceable=True))
    if moot:
        title = msg("{checks} had nothing to read", checks=counted(len(moot), "check"))
        blocks.append(_folded(title, moot))
    if passed:
        title = msg("{checks} passed", checks=counted(len(passed), "check"))
        blocks.append(_folded(title, passed))
    summary = msg(
        "{findings} from {checks}, the most pressing first.",
        findings=counted(len(notable), "finding"),
        checks=counted(len(audit.findings), "check"),
    )
    return d.Section(msg("Findings"), summary if notable else msg("Every check passed."), blocks)


def _folded(title: str, findings: list[Finding]) -> d.Details:
    rows = [(finding.summary, d.code(finding.id)) for finding in findings]
    return d.Details(title, [d.Table([msg("Result"), msg("Check")], rows)])


def status_badge(status: int | None) -> d.Badge:
    if not status:
        return d.Badge(msg("no reply"), "bad")
    return d.Badge(str(status), _STATUS_TONES.get(status // 100, "neutral"))


def requests_section(audit: Audit) -> d.Section:
    requests = audit.requests
    summary = msg("No request was made to the site.")
    blocks: list[d.Block] = []
    if requests:
        first, last = requests[0], requests[-1]
        seconds = (last.at - first.at).total_seconds() + last.elapsed_seconds
        size = bytes_text(sum(request.bytes for request in requests))
        summary = msg(
            "The audit made {requests} in {duration} and read {size}.",
            requests=counted(len(requests), "request"),
            duration=duration_text(seconds),
            size=size,
        )
        blocks += d.facts(("User-Agent", d.code(audit.user_agent)))
        blocks.append(d.Details(msg("Every request to the site"), [_requests(requests)]))
    if audit.lookups:
        title = msg("{look_ups} at registries", look_ups=counted(len(audit.lookups), "look-up"))
        blocks.append(d.Details(title, [_requests(audit.lookups)]))
    if audit.left_out:
        shown, more = d.at_most(50, audit.left_out, msg("are in audit.json"))
        rows = [(d.link(request.url), request.why, request.detail) for request in shown]
        table = d.Table(["URL", msg("For"), msg("Because")], rows)
        title = msg("{requests} left out", requests=counted(len(audit.left_out), "request"))
        blocks.append(d.Details(title, [table, *more]))
    return d.Section(msg("Requests"), summary, blocks)


def _why(request: RequestRecord) -> str:
    return f"{request.why}: {request.error}" if request.error else request.why


def _requests(requests: Sequence[RequestRecord]) -> d.Table:
    rows: list[list[d.Text]] = [
        [
            [d.link(request.url), d.muted(" " + _why(request))],
            status_badge(request.status),
            f"{request.at:%H:%M:%S}",
            msg("{milliseconds:,.0f} ms", milliseconds=request.elapsed_seconds * 1000),
            bytes_text(request.bytes),
            d.code(request.sha256[:10]),
        ]
        for request in requests
    ]
    return d.Table(["URL", msg("Status"), "UTC", msg("Took"), msg("Bytes"), "SHA-256"], rows, numeric=(2, 3, 4, 5))
