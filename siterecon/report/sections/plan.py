"""The verdict, the plan that follows from it, and what to do when there is none."""

from collections import defaultdict
from collections.abc import Callable

from siterecon.formats.quantities import bytes_text, counted, duration_text
from siterecon.model.audit import Audit
from siterecon.model.grant import Grant
from siterecon.model.messages import msg
from siterecon.model.plan import CrawlPlan, Decision
from siterecon.model.size import WayIn
from siterecon.report import document as d
from siterecon.report.sections.findings import QUOTED_IN_VERDICT, deciding_findings, finding_note
from siterecon.report.sections.size import ways_in_table

NOT_LEGAL_ADVICE = msg("This report states what the site said when it was asked. It is not legal advice.")

_VERDICTS: dict[Decision, tuple[d.Tone, str]] = {
    Decision.GO: ("good", msg("The site's rules permit this crawl, within the plan.")),
    Decision.CAUTION: ("caution", msg("Not a clear yes. A person should read this before the crawl starts.")),
    Decision.STOP: ("bad", msg("The site refuses this crawl. Do not go ahead.")),
    Decision.UNKNOWN: ("unknown", msg("What the site permits could not be established. Do not crawl until it is.")),
}


def verdict(audit: Audit) -> d.Verdict:
    plan = audit.plan
    tone, headline = _VERDICTS[plan.decision]
    if any(finding.id == "site.may-be-contacted" for finding in audit.findings):
        headline = msg("Your own list rules this site out. Do not go ahead.")
    reasons: list[d.Block] = [finding_note(finding, QUOTED_IN_VERDICT) for finding in deciding_findings(audit)]
    reasons = reasons or [d.Note(d.Badge(msg("ok"), "good"), plan.reason)]
    reasons += map(grant_note, plan.grants)
    return d.Verdict(
        d.Badge(plan.decision.capitalize(), tone), headline, reasons, None if plan.blockers else plan.score
    )


def grant_note(grant: Grant) -> d.Note:
    opening = msg(
        "Relies on the written permission of {by} ({reference}) to fetch", by=grant.by, reference=grant.reference
    )
    paths = d.codes(grant.paths)
    if grant.purposes:
        purposes = ", ".join(grant.purposes)
        closing = msg(", also for {purposes}, until {expires}.", purposes=purposes, expires=grant.expires)
    else:
        closing = msg(" until {expires}.", expires=grant.expires)
    return d.Note(d.Badge(msg("grant"), "neutral"), [opening, " ", *paths, closing])


def plan_figures(audit: Audit) -> list[d.Figure]:
    plan = audit.plan
    if plan.blockers:
        return []
    pause = d.Figure(msg("Pause"), duration_text(plan.delay_seconds), msg("between requests"))
    return [pause, *_expectations(audit)]


def known_expectations(audit: Audit) -> list[d.Figure]:
    plan = audit.plan
    amounts = (plan.expected_pages, plan.expected_seconds, plan.expected_bytes)
    return [figure for figure, amount in zip(_expectations(audit), amounts, strict=True) if amount is not None]


def _expectations(audit: Audit) -> list[d.Figure]:
    """The pages, the duration and the download."""
    plan = audit.plan
    size = audit.size
    capped = plan.expected_pages == plan.max_pages
    unbounded = size.high is None and not capped

    def expected(amount: float | None, in_words: Callable[[float], str]) -> str:
        if amount is None:
            return msg("unknown")
        if unbounded:
            return msg("at least {amount}", amount=in_words(amount))
        return in_words(amount)

    pages = expected(plan.expected_pages, "{:,}".format)
    is_exact = size.low == size.high and not size.other_urls
    if plan.expected_pages is not None and not (unbounded or capped or is_exact):
        pages = msg("about {amount}", amount=pages)
    which_pages = msg("the page budget") if capped else msg("open and in scope")
    page_size = ""
    if size.mean_page_bytes:
        page_size = msg("{amount} a page", amount=bytes_text(size.mean_page_bytes))
    return [
        d.Figure(msg("Pages"), pages, which_pages),
        d.Figure(msg("Duration"), expected(plan.expected_seconds, duration_text), msg("at that pace")),
        d.Figure(msg("Download"), expected(plan.expected_bytes, bytes_text), page_size),
    ]


def pace_text(plan: CrawlPlan) -> str:
    if plan.concurrency == 1:
        parts = [msg("One request at a time")]
    else:
        parts = [msg("Up to {count} requests at a time", count=plan.concurrency)]
    if plan.delay_seconds:
        parts.append(msg("{duration} apart", duration=duration_text(plan.delay_seconds)))
    else:
        parts.append(msg("with no pause"))
    if plan.visit_times:
        parts.append(msg("only {hours} UTC", hours=", ".join(plan.visit_times)))
    return ", ".join(parts) + "."


def plan_section(plan: CrawlPlan) -> d.Section:
    rows: list[tuple[d.Text, ...]] = [
        (limit.name.capitalize(), d.link(limit.value) if limit.name == "scope" else limit.value, limit.source)
        for limit in plan.limits
    ]
    blocks: list[d.Block] = [d.Table([msg("Limit"), msg("Value"), msg("Set by")], rows)]
    if plan.entry_points != [plan.site]:
        shown, more = d.at_most(10, plan.entry_points, msg("are in plan.json"))
        blocks += d.facts((msg("Starts from"), d.links(shown)))
        blocks += more
    blocks += _left_out(plan)
    return d.Section(msg("Plan"), pace_text(plan), blocks)


def left_out_text(plan: CrawlPlan) -> str:
    """What the plan's exclusions and ignored parameters are for, in one line."""
    parts = list(dict.fromkeys(line.source or line.pattern for line in plan.exclusions))
    if plan.ignored_parameters:
        parts.append(msg("parameters: {names}", names=", ".join(line.name for line in plan.ignored_parameters)))
    return " · ".join(parts)


def _left_out(plan: CrawlPlan) -> list[d.Block]:
    by_source: defaultdict[str, list[str]] = defaultdict(list)
    for line in plan.exclusions:
        by_source[line.source].append(line.pattern)
    for parameter in plan.ignored_parameters:
        by_source[parameter.source].append(f"{parameter.name}=")
    if not by_source:
        return []
    rows = [(source, d.codes(texts)) for source, texts in by_source.items()]
    table = d.Table([msg("Left out"), msg("URLs and parameters")], rows)
    note = msg("plan.json has these lines with their exceptions. Delete a line there to crawl what it leaves out.")
    return [table, d.Paragraph(d.muted(note))]


def score_section(plan: CrawlPlan) -> d.Section:
    bars = [
        d.Bar(part.name.capitalize(), part.earned / part.possible, _earned_text(part.earned, part.possible))
        for part in plan.score_parts
    ]
    meaning = d.muted(" " + msg("It ranks sites by how easy they are to crawl, and never decides."))
    summary: d.Text = [msg("{score} of 100.", score=plan.score), meaning]
    return d.Section(msg("Score"), summary, [d.Bars("", bars), _point_by_point(plan)])


def _point_by_point(plan: CrawlPlan) -> d.Details:
    checks = [check for part in plan.score_parts for check in part.points]
    lost = sum(check.earned < check.possible for check in checks)
    title = msg("Point by point")
    if lost:
        title = msg("Point by point: {checks} of {count} earned none", checks=counted(lost, "check"), count=len(checks))
    rows = [(check.summary, d.code(check.id), _earned_text(check.earned, check.possible)) for check in checks]
    table = d.Table([msg("Result"), msg("Check"), msg("Points")], rows, numeric=[2])
    return d.Details(title, [table])


def _earned_text(earned: int, possible: int) -> str:
    return msg("{earned} of {possible}", earned=earned, possible=possible)


def whom_to_ask(audit: Audit) -> list[tuple[str, d.Text | None]]:
    """Without the domain's holder, whom the terminal names in its line on the owner."""
    pointers = audit.usage.licences + audit.usage.pointers if audit.usage else []
    licences = [pointer.url for pointer in pointers if pointer.kind != "llms.txt"]
    rows: list[tuple[str, d.Text | None]] = [(msg("Licence"), d.links(licences))]
    owner = audit.owner
    if owner is None:
        return rows
    contacts = owner.security_txt.contacts[:3] if owner.security_txt else []
    if contacts:
        remark = d.muted(" " + msg("(from security.txt)"))
        rows.append((msg("Contact"), [*d.links(contacts), remark]))
    if owner.icp_licences:
        number = msg("{licence} at ", licence=owner.icp_licences[0])
        rows.append((msg("ICP licence"), [number, d.link("https://beian.miit.gov.cn/")]))
    if owner.registrar and not contacts:
        remark = d.muted(" " + msg("(may pass a message to the holder)"))
        rows.append((msg("Registrar"), [d.verbatim(owner.registrar), remark]))
    return rows


def alternatives(audit: Audit) -> list[WayIn]:
    """Structured data is left out, since it takes a crawl to get it."""
    return [way for way in audit.size.ways_in if way.kind != "json-ld"]


def instead_section(audit: Audit) -> d.Section:
    """What a stop offers in place of a plan."""
    rows = whom_to_ask(audit)
    if audit.owner and audit.owner.organization:
        rows.insert(0, (msg("Holder"), d.verbatim(audit.owner.organization)))
    people = d.facts(*rows)
    if people:
        summary = msg("Whom to ask for permission:")
    else:
        summary = msg("The audit found nobody to ask. Look on the site itself.")
    ways = alternatives(audit)
    offered: d.Block = d.Paragraph(d.muted(msg("No API or feed was seen in what could be read.")))
    if ways:
        offered = ways_in_table(ways)
    return d.Section(msg("Instead"), summary, [*people, offered])
