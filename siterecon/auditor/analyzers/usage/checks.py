"""Judges what the usage signals say."""

from collections.abc import Iterable, Iterator

from siterecon.auditor.analyzers.usage.coverage import Coverage
from siterecon.formats.quantities import listed_text
from siterecon.formats.robots import Robots
from siterecon.formats.signals.reading import cite
from siterecon.model.finding import Citation, Finding, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Remark, ShutOutCrawler, Signal, Stance, Statement, UnreadFile, Usage

MAX_NAMED = 10  # paths, files or citations in one finding

PURPOSE_PERMITTED = Rule(
    id="usage.purpose-permitted",
    severity=Severity.BLOCKER,
    why=msg("A site can let its pages be fetched and still reserve what they are used for."),
    advice=msg("Ask the owner for written permission, and record it as a grant in siterecon.toml."),
)
ALL_PATHS_PERMITTED = Rule(
    id="usage.all-paths-permitted",
    severity=Severity.CAUTION,
    why=msg("A reservation binds the paths that it covers, so a crawl for that purpose is incomplete."),
    advice=msg("The crawler leaves these out. To include them, ask the owner for written permission."),
)
NOTHING_RESERVED = Rule(
    id="usage.nothing-reserved",
    severity=Severity.CAUTION,
    why=msg("With no purpose given, nobody has checked that the reserved uses are not yours."),
    advice=msg("Audit again with --purpose."),
)
UNCONDITIONAL = Rule(
    id="usage.unconditional",
    severity=Severity.CAUTION,
    why=msg(
        "A licence can be limited to classes of user or to countries, and only you know whether you belong to them."
    ),
    advice=msg("Check that the licence covers you."),
)
WELL_FORMED = Rule(
    id="usage.signals-well-formed",
    severity=Severity.CAUTION,
    why=msg("A malformed signal permits nothing, and is often a refusal that was spelt wrongly."),
    advice=msg("Read it, and do as it was meant. If the site is yours, correct it."),
)
FILES_OPEN = Rule(
    id="usage.files-open",
    severity=Severity.CAUTION,
    why=msg("A signal file that robots.txt closes is never requested, so a reservation in it would go unseen."),
    advice=msg("Open these addresses in a browser, or ask the owner."),
)
FILES_READ = Rule(
    id="usage.files-read",
    severity=Severity.WARNING,
    why=msg("The table of purposes lacks whatever these files say."),
    advice=msg("Audit again with --purpose before you rely on the table."),
)
SIGNALS_AGREE = Rule(
    id="usage.signals-agree",
    severity=Severity.WARNING,
    why=msg("Where one signal allows what another reserves, the reservation is followed."),
    advice=msg("If the site is yours, make the signals say the same."),
)
SIGNALS_ADDRESS_US = Rule(
    id="usage.signals-address-us",
    severity=Severity.WARNING,
    why=msg("A line in a robots.txt group binds only the crawlers of that group, though its author often means all."),
    advice=msg("Read these lines, and consider following them."),
)
NO_OPERATOR_SHUT_OUT = Rule(
    id="usage.no-operator-shut-out",
    severity=Severity.CAUTION,
    why=msg(
        "To shut out one company's crawlers may be meant for that company, or for the job that they share with you."
    ),
    advice=msg("Ask the owner whether your crawler is welcome."),
)
CRAWLERS_WELCOME = Rule(
    id="usage.known-crawlers-welcome",
    severity=Severity.WARNING,
    why=msg("Groups for well-known crawlers show what the owner does not want. Two operators' reserve an AI purpose."),
    advice=msg("If your crawl does the same job as these, ask the owner first."),
)


def purpose_is_permitted(coverage: Coverage, unread: list[UnreadFile]) -> Finding:
    start = coverage.start
    purpose = start.purpose
    if purpose is Purpose.GENERAL:
        return PURPOSE_PERMITTED.passed(msg("No purpose was given, so no reservation blocks the crawl."))
    closed = start.reserved and not coverage.granted
    if closed and not coverage.open_paths and not start.is_presumed:
        summary = msg("The site reserves {purpose} ({signals}).", purpose=purpose, signals=_families(start))
        return PURPOSE_PERMITTED.failed(_with_notes(summary, start), *start.citations[:MAX_NAMED])
    if unread:
        summary = msg("Whether {purpose} is reserved is not known.", purpose=purpose) + " " + _unread(unread)
        return PURPOSE_PERMITTED.unknown(summary, *_files(unread), advice=msg("Audit again later."))
    if closed:
        summary = msg(
            "The site reserves {purpose} for the start page, but not for {open_paths}.",
            purpose=purpose,
            open_paths=_listed(coverage.open_paths),
        )
    elif start.reserved:
        summary = msg(
            "The site reserves {purpose}, and the owner's grant lifts that for the start page.", purpose=purpose
        )
    elif start.stance is Stance.ALLOWED:
        summary = msg("The site allows {purpose} ({signals}).", purpose=purpose, signals=_families(start))
        summary = _with_notes(summary, start)
    else:
        summary = msg(
            "The site makes no statement on {purpose} for the start page. Silence is not a permission.", purpose=purpose
        )
    return PURPOSE_PERMITTED.passed(summary, *start.citations[:MAX_NAMED])


def all_paths_are_permitted(coverage: Coverage, start_path: str) -> Iterator[Finding]:
    """For a crawl that may go ahead."""
    start = coverage.start
    paths = {reserved.citation: reserved.path for reserved in coverage.reserved_paths}
    if start.reserved and not coverage.granted:
        for citation in start.citations:
            paths.setdefault(citation, msg("the page {path}", path=start_path))
    if paths:
        summary = msg("The site reserves {purpose} for {paths}.", purpose=start.purpose, paths=_listed(paths.values()))
        if coverage.open_paths:
            summary += " " + msg("Open: {paths}.", paths=_listed(coverage.open_paths))
        yield ALL_PATHS_PERMITTED.failed(summary, *_cited(paths))


def licence_is_unconditional(start: Statement) -> Iterator[Finding]:
    limited = [signal for signal in start.deciding if signal.condition]
    if limited:
        citations = [Citation(signal.citation.url, quote=signal.condition) for signal in limited]
        yield UNCONDITIONAL.failed(
            msg("The licence allows {purpose} only to some users.", purpose=start.purpose), *_cited(citations)
        )


def no_operator_is_shut_out(purpose: Purpose, shut_out: list[Signal]) -> Iterator[Finding]:
    if shut_out:
        summary = msg(
            "robots.txt shuts out the crawlers that {operator} uses for {purpose}.",
            operator=shut_out[0].operator,
            purpose=purpose,
        )
        yield NO_OPERATOR_SHUT_OUT.failed(summary, *_cited(signal.citation for signal in shut_out))


def nothing_is_reserved(usage: Usage) -> Finding:
    reserved = [statement for statement in usage.statements if statement.reserved and not statement.is_presumed]
    named: list[str] = [statement.purpose for statement in reserved]
    named += [
        msg("{purpose} on {path}", purpose=purpose, path=path.path)
        for path in usage.reserved_paths
        for purpose in path.purposes
    ]
    if not named:
        return NOTHING_RESERVED.passed(msg("No signal that was read reserves any purpose."))
    citations = [citation for statement in reserved for citation in statement.citations]
    citations += [path.citation for path in usage.reserved_paths]
    summary = msg("The site reserves {purposes}.", purposes=_listed(named))
    if len(named) == 1 and reserved:  # "reserves search" alone says little to most people
        summary = _with_notes(summary, reserved[0])
    return NOTHING_RESERVED.failed(summary, *_cited(citations))


def files_were_read(purpose: Purpose, unread: list[UnreadFile], closed: list[UnreadFile]) -> Iterator[Finding]:
    files = unread + closed
    if purpose is Purpose.GENERAL and files:
        yield FILES_READ.unknown(_unread(files), *_files(files))
    elif closed:
        summary = msg(
            "robots.txt closes {urls}, where {purpose} could be reserved.",
            urls=_listed(file.url for file in closed),
            purpose=purpose,
        )
        yield FILES_OPEN.unknown(summary, *_files(closed))


def signals_are_well_formed(faults: list[Remark]) -> Iterator[Finding]:
    if faults:
        summary = " ".join([*dict.fromkeys(fault.text for fault in faults)][:MAX_NAMED])
        yield WELL_FORMED.failed(summary, *_cited(fault.citation for fault in faults))


def signals_agree(statements: list[Statement]) -> Iterator[Finding]:
    conflicts = [statement for statement in statements if statement.conflict]
    if conflicts:
        summary = msg(
            "Signals disagree on {purposes}; the reservation stands.",
            purposes=_listed(found.purpose for found in conflicts),
        )
        yield SIGNALS_AGREE.failed(summary, *_cited(signal.citation for found in conflicts for signal in found.signals))


def signals_address_us(robots: Robots, url: str, agent: str) -> Iterator[Finding]:
    missed = []
    for field in ("content-signal", "content-usage"):
        ours = robots.records(agent, field) + robots.global_records(field)
        if not ours:
            missed += [record for record in robots.all_records if record.field == field]
    if missed:
        summary = msg("robots.txt has usage signals in groups that do not apply to {agent}.", agent=agent)
        yield SIGNALS_ADDRESS_US.failed(summary, *_cited(cite(url, record.text, record.line) for record in missed))


def known_crawlers_are_welcome(shut_out: list[ShutOutCrawler], url: str) -> Iterator[Finding]:
    by_role: dict[str, list[str]] = {}
    for crawler in shut_out:
        by_role.setdefault(crawler.role, []).append(crawler.name)
    if by_role:
        groups = "; ".join(f"{role}: {_listed(names)}" for role, names in by_role.items())
        summary = msg("robots.txt shuts out crawlers for {groups}.", groups=groups)
        yield CRAWLERS_WELCOME.failed(summary, Citation(url))


def _families(statement: Statement) -> str:
    return _listed(signal.family for signal in statement.deciding)


def _with_notes(summary: str, statement: Statement) -> str:
    notes = [signal.note for signal in statement.deciding if signal.note]
    return " ".join(dict.fromkeys([summary, *notes]))


def _unread(files: list[UnreadFile]) -> str:
    by_cause: dict[str, list[str]] = {}
    for file in files[:MAX_NAMED]:
        by_cause.setdefault(file.why, []).append(file.url)
    sentences = []
    for why, urls in by_cause.items():
        if len(urls) == 1:
            sentences.append(msg("{url} was not read: {problem}.", url=urls[0], problem=why))
        else:
            sentences.append(msg("{urls} were not read: {problem}.", urls=_listed(urls), problem=why))
    return " ".join(sentences)


def _files(files: list[UnreadFile]) -> list[Citation]:
    return _cited(Citation(file.url) for file in files)


def _cited(citations: Iterable[Citation]) -> list[Citation]:
    return [*dict.fromkeys(citations)][:MAX_NAMED]


def _listed(names: Iterable[str]) -> str:
    return listed_text(names, MAX_NAMED)
