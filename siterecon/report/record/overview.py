"""The parts of a record that speak of all sites together."""

from collections import Counter, defaultdict

from siterecon.formats.quantities import listed_text
from siterecon.model.messages import msg
from siterecon.model.record import Record, Remark, Visit, VisitKind
from siterecon.report import document as d
from siterecon.report.record.wording import KINDS, first_and_last, long_table, period, size_text

NO_CLAIM = msg(
    "This record sets out what siterecon stored. It is not legal advice, "
    "and it does not say that any law, licence or contract was complied with."
)

_NOT_RECORDED = msg("not recorded")
_SHOWN_KINDS = 12
_SHOWN_USER_AGENTS = 5
_METHODS: dict[VisitKind, str] = {
    "audit": msg(
        "Reads a site's robots.txt (its instructions to crawlers), its machine-readable reservations of rights, "
        "its terms and a few pages, to learn what it permits. Those pages are evidence, and do not count as content."
    ),
    "crawl": msg(
        "Follows links and sitemaps, and stores the pages. Each URL is first judged by robots.txt and by the "
        "reservations for the stated purpose. It stops at a challenge such as a captcha, and solves none."
    ),
    "run": msg(
        "Another program made the requests, through siterecon, which refused or delayed them by the site's rules. "
        "What that program did with the replies is not known."
    ),
    "check": msg(
        "Judges the URLs of an existing dataset by each site's rules on the day of the check. "
        "It says nothing of how or when the dataset was collected."
    ),
}


def agents_text(record: Record) -> str:
    return listed_text(sorted(visit.agent for visit in record.visits if visit.agent), 3) or _NOT_RECORDED


def headline(record: Record) -> str:
    return msg(
        "Content was collected from {collected:,} of the {sites:,} sites in this record. Period: {period}.",
        collected=sum(source.items > 0 for source in record.sources),
        sites=len(record.sources),
        period=period(first_and_last(record.visits)),
    )


def verdict(record: Record) -> d.Verdict:
    blocks: list[d.Block] = [d.Paragraph(NO_CLAIM)]
    if not record.problems:
        return d.Verdict(d.Badge(msg("Statement of facts"), "neutral"), headline(record), blocks)
    warning = msg("Some files are damaged, unfinished or altered, so the figures may be wrong. See Limits.")
    blocks.insert(0, d.Paragraph(d.strong(warning)))
    return d.Verdict(d.Badge(msg("Incomplete record"), "caution"), headline(record), blocks)


def figures(record: Record) -> list[d.Figure]:
    sources = record.sources
    known_bytes = sum(source.bytes for source in sources)
    unsized = sum(source.unsized for source in sources)
    items = sum(source.items for source in sources)
    requests = sum(source.requests for source in sources)
    omitted = sum(omission.count for visit in record.visits for omission in visit.omissions)
    visits = msg("visits: {count:,}", count=len(record.visits))
    return [
        d.Figure(msg("Sites"), f"{len(sources):,}", visits),
        d.Figure(msg("Collected"), size_text(known_bytes, unsized), msg("pages and files: {count:,}", count=items)),
        d.Figure(msg("Left out"), f"{omitted:,}", msg("URLs and dataset records")),
        d.Figure(msg("Requests"), f"{requests:,}", msg("sent to the sites")),
    ]


def crawlers(record: Record) -> d.Section:
    groups: dict[tuple[str, str], list[Visit]] = defaultdict(list)
    for visit in record.visits:
        groups[visit.agent or _NOT_RECORDED, visit.purpose or _NOT_RECORDED].append(visit)
    operator: d.Text = msg("not stated")
    if record.operator:
        operator = d.verbatim(record.operator)
    blocks = d.facts((msg("Operator"), operator))
    for (agent, purpose), visits in sorted(groups.items()):
        contacts = sorted({visit.contact for visit in visits if visit.contact})
        user_agents = sorted({visit.user_agent for visit in visits if visit.user_agent})
        shown_as = [d.code(name) for name in user_agents[:_SHOWN_USER_AGENTS]]
        blocks.append(d.Heading(msg("Crawler {agent}, purpose {purpose}", agent=agent, purpose=purpose)))
        blocks += d.facts(
            (msg("Period"), period(first_and_last(visits))),
            (msg("Sites"), f"{len({visit.site for visit in visits}):,}"),
            (msg("Contact"), ", ".join(contacts) or _NOT_RECORDED),
            (msg("Shown to sites as"), d.joined(shown_as) or _NOT_RECORDED),
        )
        if purpose == "general":
            warning = msg("No particular purpose was stated, so reservations against particular uses were not applied.")
            blocks.append(d.Paragraph(warning))
    return d.Section(msg("Who and why"), msg("The names and purposes are as the operator stated them."), blocks)


def methods(record: Record) -> d.Section:
    used = {visit.kind for visit in record.visits}
    rows = [(KINDS[kind], text) for kind, text in _METHODS.items() if kind in used]
    return d.Section(msg("How"), msg("A visit is one use of one of these on one site."), [d.Facts(rows)])


def content(record: Record) -> d.Section:
    items: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    for visit in record.visits:
        languages.update(visit.content.languages)
        for name, amount in visit.content.types.items():
            items[name] += amount.items
            sizes[name] += amount.bytes
    if not items:
        return d.Section(msg("Content"), msg("None was collected."))
    largest_first = [name for name, _ in sizes.most_common()]
    names, more = d.at_most(_SHOWN_KINDS, largest_first, msg("in {file}", file="record.json"))
    rows = []
    for name in names:
        size = size_text(sizes[name] or None)
        rows.append((name or _NOT_RECORDED, f"{items[name]:,}", size))
    spoken = listed_text((f"{code} ({count:,})" for code, count in languages.most_common()), _SHOWN_KINDS)
    blocks = [d.Table([msg("Media type"), msg("Items"), msg("Size")], rows, [1, 2]), *more]
    blocks += d.facts((msg("Languages"), spoken))
    return d.Section(msg("Content"), msg("Types and languages are as the sites declared them."), blocks)


def limits(record: Record) -> d.Section:
    signature = msg("This record is not signed.")
    if record.key_id:
        signature = msg(
            "signature.txt, beside this file, signs it with the key {key_id}. Check it with siterecon verify.",
            key_id=record.key_id,
        )
    blocks = d.facts(
        (msg("Made from"), listed_text(record.inputs, 20)),
        (msg("Signature"), signature),
        (msg("Times"), msg("They come from the clock of the machine that did the work. No third party attests them.")),
        (msg("Terms"), msg("A program picked out the quoted clauses, and can miss some.")),
    )
    if record.problems:
        blocks += [d.Heading(msg("Damaged, unfinished or altered")), *_remarks(record.problems)]
    if record.remarks:
        blocks += [d.Heading(msg("Not recorded or not counted")), *_remarks(record.remarks)]
    about = msg("It covers only these folders. Collection by other means, and any later use, are not in it.")
    return d.Section(msg("Limits"), about, blocks)


def _remarks(remarks: list[Remark]) -> list[d.Block]:
    rows: list[list[d.Text]] = [[d.code(remark.folder), remark.text] for remark in remarks]
    return long_table([msg("Folder"), msg("Remark")], rows, [], "record.json")


def guide() -> d.Section:
    rows = [
        (
            msg("EU AI Act, Article 53(1)(d): summary of training content"),
            msg("Who and why; How; Sources; Content"),
            msg("Which content was used for training, and its subject matter."),
        ),
        (
            msg("EU AI Act, Article 53(1)(c): reservations of rights"),
            msg("Left out; Permissions; Site by site"),
            msg("The operator's copyright policy, and reservations that were made by other means."),
        ),
        (
            msg("China, Network Data Security Management Regulations, Article 18"),
            msg("How; Load"),
            msg("The assessment itself, and each site's capacity."),
        ),
    ]
    table = d.Table([msg("For"), msg("See"), msg("Not in this record")], rows)
    return d.Section(msg("Where to look"), msg("A pointer only. Read each rule's own text."), [table])
