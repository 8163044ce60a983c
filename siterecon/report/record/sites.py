"""The parts of a record that list sites."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from siterecon.formats.quantities import listed_text
from siterecon.model.check import RuleFile
from siterecon.model.messages import msg
from siterecon.model.record import Omission, Record, Source, Visit
from siterecon.report import document as d
from siterecon.report.record import wording as w

_DETAILED_SITES = 1000
_DETAILED_VISITS = 10  # of a site
_SHOWN_STATEMENTS = 8
_SHOWN_HASH = 16  # characters; visits.csv has it whole
_SHOWN_WORDS = 400  # characters


def sources(record: Record) -> d.Section:
    rows: list[list[d.Text]] = []
    for source in record.sources:
        name: d.Text = w.site_name(source.site)
        if source.is_in_top_tenth:
            name = [w.site_name(source.site), " ", d.Badge(msg("top 10%"), "neutral")]
        size = w.size_text(source.bytes, source.unsized)
        collected = w.period(w.collection_times(source))
        latest = w.latest_result(source)
        result: d.Text = [w.outcome(latest), " ", d.muted(w.day(latest.ended_at))]
        rows.append([name, size, f"{source.items:,}", collected, result])
    headings = [msg("Site"), msg("Size"), msg("Items"), msg("Collected"), msg("Latest result")]
    blocks = w.long_table(headings, rows, [1, 2], "record.csv")
    if any(source.unsized for source in record.sources):
        blocks.append(d.Paragraph(msg("The size of some replies was not recorded, so a site may rank too low.")))
    about = msg("By the size of what was collected. The top 10% are counted among the sites that gave content.")
    return d.Section(msg("Sources"), about, blocks)


def left_out(record: Record) -> d.Section:
    counts: Counter[str] = Counter()
    sites: dict[str, set[str]] = defaultdict(set)
    for visit in record.visits:
        for omission in visit.omissions:
            counts[omission.meaning] += omission.count
            sites[omission.meaning].add(visit.site)
    blocks: list[d.Block] = []
    if counts:
        rows = [(meaning, f"{count:,}", f"{len(sites[meaning]):,}") for meaning, count in counts.most_common()]
        blocks.append(d.Table([msg("URLs that were"), msg("Count"), msg("Sites")], rows, [1, 2]))
    blocks += _objections(record)
    if record.never_contact:
        blocks.append(d.Heading(msg("The operator's list of sites never to contact, on the day of this record")))
        blocks += w.long_table([msg("Site")], [[w.site_name(host)] for host in record.never_contact], [], "record.json")
    if not blocks:
        return d.Section(msg("Left out"), msg("Nothing that was found was left out."))
    return d.Section(msg("Left out"), msg("What was found and not collected, and why."), blocks)


def _objections(record: Record) -> list[d.Block]:
    rows: list[list[d.Text]] = []
    for source in record.sources:
        adverse = [visit for visit in source.visits if visit.outcome in ("stop", "refused", "unknown", "failed")]
        if not adverse:
            continue
        visit = adverse[-1]
        why: list[d.Inline] = [visit.reason]
        if source.items:
            collected = w.period(w.collection_times(source))
            why += [" ", d.strong(msg("This record also has content from this site, of {dates}.", dates=collected))]
        rows.append([w.site_name(source.site), w.day(visit.ended_at), w.outcome(visit), why])
    if not rows:
        return []
    table = w.long_table([msg("Site"), msg("Date"), msg("Result"), msg("Why")], rows, [], "visits.csv")
    return [d.Heading(msg("Sites that were closed or reserved, or whose rules could not be learnt")), *table]


def grants(record: Record) -> d.Section:
    distinct = {repr(grant): grant for visit in record.visits for grant in visit.grants}
    if not distinct:
        return d.Section(msg("Permissions"), msg("No written permission of a site's owner is recorded."))
    rows: list[list[d.Text]] = []
    for grant in distinct.values():
        covers = ", ".join([*grant.paths, *grant.purposes])
        rows.append(
            [
                d.readable(grant.site),
                d.verbatim(grant.by),
                d.verbatim(grant.reference),
                covers,
                grant.expires.isoformat(),
            ]
        )
    headings = [msg("Site"), msg("Given by"), msg("Filed as"), msg("Covers"), msg("Until")]
    about = msg("These override a site's published rules. The operator declared them; siterecon has not seen them.")
    return d.Section(msg("Permissions"), about, w.long_table(headings, rows, [], "record.json"))


def load(record: Record) -> d.Section:
    visits = [visit for visit in record.visits if visit.load.requests and not visit.is_part_of_crawl]
    if not visits:
        return d.Section(msg("Load"), msg("No request is recorded."))
    visits.sort(key=lambda visit: -(visit.load.requests or 0))
    rows = [_load_row(visit) for visit in visits]
    headings = [
        msg("Visit"), msg("Requests"), msg("Received"), msg("Took"),
        msg("Pause asked"), msg("Planned"), msg("Shortest"),
    ]  # fmt: skip
    explanation = msg(
        "The last three columns are pauses between requests: the one that the site asked for, the one that was "
        "planned, and the shortest that was measured. A crawl's figures include its audit, which comes before the "
        "plan and can be quicker where the site asks for no pause. A dash means not stated or not recorded."
    )
    blocks = [*w.long_table(headings, rows, range(1, 7), "visits.csv"), d.Paragraph(d.muted(explanation))]
    return d.Section(msg("Load"), msg("What each visit asked of its site, the heaviest first."), blocks)


def _load_row(visit: Visit) -> list[d.Text]:
    kind = d.muted(w.KINDS[visit.kind])
    day = d.muted(w.day(visit.started_at))
    return [
        [w.site_name(visit.site), " ", kind, " ", day],
        w.count_text(visit.load.requests),
        w.size_text(visit.load.bytes),
        w.seconds_text(visit.load.seconds),
        w.seconds_text(visit.load.stated_delay_seconds),
        w.seconds_text(visit.load.planned_delay_seconds),
        w.seconds_text(visit.load.shortest_gap_seconds),
    ]


def site_by_site(record: Record) -> d.Section:
    shown, more = d.at_most(_DETAILED_SITES, record.sources, msg("in {file}", file="visits.csv"))
    blocks = [d.Details(w.site_name(source.site), _history(source)) for source in shown]
    about = msg("Each visit, the latest first, with the rules in force and the place of its evidence.")
    return d.Section(msg("Site by site"), about, [*blocks, *more])


def _history(source: Source) -> list[d.Block]:
    visits, more = d.at_most(_DETAILED_VISITS, source.visits[::-1], msg("in {file}", file="visits.csv"))
    return [block for visit in visits for block in _visit(visit)] + more


def _visit(visit: Visit) -> list[d.Block]:
    rows: list[tuple[str, d.Text | None]] = [(msg("Result"), [w.outcome(visit), " ", visit.reason])]
    if visit.agent:
        rows.append((msg("Crawler, purpose"), f"{visit.agent}, {visit.purpose}"))
    if visit.content.items:
        size = w.size_text(visit.content.bytes, visit.content.unsized)
        rows.append((msg("Collected"), msg("Items: {count:,}. Size: {size}.", count=visit.content.items, size=size)))
    statements: list[d.Text] = [d.verbatim(_shortened(words)) for words in visit.statements[:_SHOWN_STATEMENTS]]
    if len(visit.statements) > _SHOWN_STATEMENTS:
        statements.append(msg("{count:,} more in record.json.", count=len(visit.statements) - _SHOWN_STATEMENTS))
    rows += _labelled(msg("The site said"), statements)
    rows += _labelled(msg("To read"), [caution for caution in visit.cautions if caution not in visit.reason])
    present = [_rule_file(file) for file in visit.rule_files if file.status != 404]
    rows += _labelled(msg("Rules read"), present)
    absent = [d.readable(file.url) for file in visit.rule_files if file.status == 404]
    rows.append((msg("Not present"), listed_text(absent, 6)))
    omissions = [_omission(omission) for omission in visit.omissions]
    rows += _labelled(msg("Left out"), omissions)
    evidence: list[d.Inline] = [d.code(visit.folder)]
    if visit.evidence_sha256:
        evidence += [" ", d.muted(f"SHA-256 {visit.evidence_sha256[:_SHOWN_HASH]}…")]
    rows.append((msg("Evidence"), evidence))
    return [d.Heading(f"{w.KINDS[visit.kind]}, {w.moment(visit.started_at)}"), *d.facts(*rows)]


def _omission(omission: Omission) -> d.Text:
    return [f"{omission.count:,} {omission.meaning}.", " ", _shortened(omission.example)]


def _labelled(label: str, texts: Sequence[d.Text]) -> list[tuple[str, d.Text | None]]:
    return [(label, text) for text in texts]


def _shortened(words: str) -> str:
    words = d.readable(words)
    if len(words) > _SHOWN_WORDS:
        return words[:_SHOWN_WORDS] + "…"
    return words


def _rule_file(file: RuleFile) -> str:
    url = d.readable(file.url)
    if file.sha256:
        return f"{url}, SHA-256 {file.sha256[:_SHOWN_HASH]}…"
    if file.status is None:
        return msg("{url} gave no reply.", url=url)
    return msg("{url} answered with status {status}.", url=url, status=file.status)
