"""What the site says: its robots.txt, its usage signals and its terms."""

from siterecon.formats.quantities import counted, duration_text
from siterecon.model.audit import Audit
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.robots import AgentAccess, RobotsReport
from siterecon.model.terms import Clause
from siterecon.model.usage import Stance, Statement, Usage
from siterecon.report import document as d
from siterecon.report.sections.findings import deciding_findings, quotation, start_page_was_read, summary_of

_REACH_TONES: dict[str, d.Tone] = {"everything": "good", "part": "caution", "nothing": "bad"}
_STANCE_TONES: dict[Stance, d.Tone] = {Stance.ALLOWED: "good", Stance.RESERVED: "bad", Stance.NO_STATEMENT: "neutral"}
_OPEN_LINES = 40
_OPEN_AGENTS = 8
_MOST_CLAUSES = 30
_MOST_FACTS = 10  # of each kind


def access_table(access: list[AgentAccess]) -> d.Table:
    headings = [msg("Agent"), msg("May fetch"), msg("Allow"), msg("Disallow"), msg("Delay"), msg("Group")]
    return d.Table(headings, list(map(_access_row, access)), numeric=(2, 3, 4, 5))


def _access_row(access: AgentAccess) -> list[d.Text]:
    return [
        d.verbatim(access.agent),
        d.Badge(access.reach, _REACH_TONES[access.reach]),
        f"{access.allow_rules:,}",
        f"{access.disallow_rules:,}",
        duration_text(access.delay_seconds) if access.delay_seconds else "",
        _group_text(access),
    ]


def _group_text(access: AgentAccess) -> str:
    if not access.line:
        return msg("none")
    if access.named:
        return msg("line {line}", line=access.line)
    return msg("line {line} (*)", line=access.line)


def robots_section(audit: Audit) -> d.Section | None:
    robots = audit.robots
    if robots.state == "unknown":
        return None
    if not robots.lines:
        empty = msg("robots.txt is empty, so the site states no rules.")
        return d.Section("robots.txt", empty if robots.state == "read" else summary_of(audit, "robots.reachable"))
    blocks: list[d.Block] = [access_table(robots.access[:_OPEN_AGENTS])]
    others = robots.access[_OPEN_AGENTS:]
    if others:
        title = counted(len(others), "more agent")
        blocks.append(d.Details(title, [access_table(others)]))
    citations = [citation for finding in deciding_findings(audit) for citation in finding.citations]
    against = [citation.line for citation in citations if citation.line and citation.url == robots.url]
    marked = sorted({*robots.deciding_lines, *against})
    tone: d.Tone = "neutral"
    if against:
        tone = "bad" if audit.plan.blockers else "caution"
    blocks += _listings(robots, marked, tone)
    summary = [d.link(robots.url), " ", msg("has {lines}.", lines=counted(robots.line_count, "line"))]
    if marked:
        summary += [" ", msg("The lines that decide are marked.")]
    return d.Section("robots.txt", summary, blocks)


def _listings(robots: RobotsReport, marked: list[int], tone: d.Tone) -> list[d.Block]:
    """A long file shows its start and the deciding lines, and folds the rest."""
    lines = [(line.number, line.text) for line in robots.lines]
    whole = d.Listing(lines, marked, tone)
    if len(lines) <= _OPEN_LINES:
        return [whole]
    wanted = {*range(1, 6), robots.access[0].line}  # the file's start, and that of our crawler's group
    for number in marked[:10]:
        wanted.update(range(number - 2, number + 2))
    excerpt = d.Listing([(number, text) for number, text in lines if number in wanted], marked, tone)
    title = msg("The whole file")
    if len(lines) != robots.line_count:
        title = msg(
            "{count:,} of {line_count:,} lines (the evidence holds all)", count=len(lines), line_count=robots.line_count
        )
    return [excerpt, d.Details(title, [whole])]


def purposes_section(audit: Audit) -> d.Section | None:
    usage = audit.usage
    if usage is None:
        return None
    was_read = start_page_was_read(audit)
    has_signals = any(statement.signals for statement in usage.statements)
    if not (was_read or has_signals):
        return None
    is_complete = was_read and not usage.unread
    blocks: list[d.Block] = []
    if has_signals:
        rows = [_purpose_row(statement, audit.plan.purpose, is_complete) for statement in usage.statements]
        headings = [msg("Purpose"), msg("The site says"), msg("Where")]
        blocks.append(d.Table(headings, rows))
    if usage.reserved_paths:
        shown, more = d.at_most(20, usage.reserved_paths, msg("are in audit.json"))
        paths = [(d.code(path.path), ", ".join(path.purposes), _cited(path.citation)) for path in shown]
        blocks += [d.Table([msg("Path"), msg("Reserved"), msg("Where")], paths), *more]
    summary = stances_text(usage) or _silence(usage, is_complete)
    return d.Section(msg("Purposes"), summary, [*blocks, *_usage_facts(usage)])


def _usage_facts(usage: Usage) -> list[d.Block]:
    rows: list[tuple[str, d.Text]] = []
    for pointer in [*usage.licences, *usage.pointers][:_MOST_FACTS]:
        rows.append((pointer.kind, d.link(pointer.url)))
    for remark in usage.remarks[:_MOST_FACTS]:
        rows.append((msg("Also"), [f"{remark.text} ", *_cited(remark.citation)]))
    for file in usage.unread[:_MOST_FACTS]:
        rows.append((msg("Not read"), [d.link(file.url), d.muted(f" {file.why}")]))
    return d.facts(*rows)


def stances_text(usage: Usage) -> str:
    reserved = [statement.purpose for statement in usage.statements if statement.stance is Stance.RESERVED]
    allowed = [statement.purpose for statement in usage.statements if statement.stance is Stance.ALLOWED]
    sentences = []
    if reserved:
        sentences.append(msg("Reserved: {purposes}.", purposes=", ".join(reserved)))
    if allowed:
        sentences.append(msg("Allowed: {purposes}.", purposes=", ".join(allowed)))
    if usage.reserved_paths:
        sentences.append(msg("Some paths have reservations of their own."))
    return " ".join(sentences)


def _silence(usage: Usage, is_complete: bool) -> str:
    *most, last = (statement.purpose for statement in usage.statements)
    names = {"purposes": ", ".join(most), "last": last}
    if is_complete:
        silence = msg("The site makes no statement on {purposes} or {last}.", **names)
    else:
        silence = msg("In what could be read, the site makes no statement on {purposes} or {last}.", **names)
    return silence + " " + msg("Silence is not a permission.")


def _purpose_row(statement: Statement, our_purpose: Purpose, is_complete: bool) -> list[d.Text]:
    badge = d.Badge(statement.stance, _STANCE_TONES[statement.stance])
    if statement.stance is Stance.NO_STATEMENT and not is_complete:
        badge = d.Badge(msg("unknown"), "unknown")
    grounds: list[d.Inline] = []
    for signal in statement.deciding[:3]:
        remarks = " ".join(filter(None, [signal.note, signal.condition]))
        grounds += [*_cited(signal.citation), f" {remarks} " if remarks else " "]
    if statement.conflict:
        grounds.append(msg("Another signal allows it; the reservation stands."))
    if statement.purpose is our_purpose:
        return [[d.strong(statement.purpose), " ", msg("(yours)")], badge, grounds]
    return [statement.purpose, badge, grounds]


def _cited(citation: Citation) -> list[d.Inline]:
    quote = quotation(citation)
    source = list(d.inlines(quote.source))
    if not quote.text:
        return source
    return [d.code(quote.text), " · ", *source]


def terms_section(audit: Audit) -> d.Section | None:
    terms = audit.terms
    if terms is None:
        return None
    has_found_any = terms.documents or terms.clauses or terms.unsure
    if not has_found_any and not start_page_was_read(audit):
        return None
    purpose = audit.plan.purpose
    binding = [_clause(clause) for clause in terms.clauses if clause.bears_on(purpose)]
    unsure = [_clause(sentence, msg("Unsure")) for sentence in terms.unsure]
    others = [
        _clause(clause, msg("Does not bear on {purpose}", purpose=purpose))
        for clause in terms.clauses
        if not clause.bears_on(purpose)
    ]
    quotes, more = d.at_most(_MOST_CLAUSES, [*binding, *others, *unsure], msg("are in audit.json"))
    documents = []
    for document in terms.documents:
        label = msg("Not read") if document.problem else msg("Read")
        documents.append((label, [d.verbatim(f"{document.label} "), d.link(document.url)]))
    summary = summary_of(audit, "terms.no-restriction") or summary_of(audit, "terms.found")
    return d.Section(msg("Terms"), summary, [*quotes, *more, *d.facts(*documents)])


def _clause(clause: Clause, remark: str | None = None) -> d.Quote:
    words = " … ".join(filter(None, [clause.lead_in, clause.quote]))
    quote = quotation(Citation(clause.url, quote=words, heading=clause.heading))
    if remark:
        return d.Quote(quote.text, [*d.inlines(quote.source), " · ", remark])
    return quote
