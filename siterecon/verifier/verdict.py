"""From the judge's counts to findings, and one outcome."""

from collections.abc import Iterator
from typing import get_args

from siterecon.formats.quantities import counted
from siterecon.model.finding import Citation, Finding, Outcome, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.verification import BreachKind, Verification
from siterecon.verifier.judge import Judge
from siterecon.verifier.reading import Reader
from siterecon.verifier.rulebook import Rulebook

_MAX_CITED = 20


def _rule(name: str, why: str, advice: str) -> Rule:
    return Rule(id=f"verify.{name}", severity=Severity.BLOCKER, why=why, advice=advice)


LIST_KEPT = _rule(
    "never-contact-kept",
    msg("siterecon.toml lists sites that no request may go to."),
    msg("Run the crawler under `siterecon run`, which refuses them."),
)
PATHS_OPEN = _rule(
    "paths-open",
    msg("robots.txt says which paths a crawler may request."),
    msg("Stop requesting them, or record the owner's permission as a grant."),
)
RULES_READ = _rule(
    "rules-read",
    msg("While robots.txt fails, every path is closed (RFC 9309, 2.3.1.4)."),
    msg("Have the crawler stop until robots.txt can be read."),
)
PURPOSE_OPEN = _rule(
    "purpose-open",
    msg("A site can let its pages be fetched and still reserve what they are used for."),
    msg("Leave those pages out, or record the owner's permission as a grant."),
)
HOURS_KEPT = _rule(
    "hours-kept", msg("Visit-time says when a crawler is welcome."), msg("Crawl within those hours, in UTC.")
)
DELAY_KEPT = _rule(
    "delay-kept",
    msg("Crawl-delay and Request-rate set the least time between requests."),
    msg("Make one request at a time, with at least that delay and no jitter below it."),
)
WAIT_KEPT = _rule(
    "retry-after-kept",
    msg("Retry-After says when the site can take the next request."),
    msg("Pause every request to the host for as long as it says."),
)
FILES_READABLE = _rule(
    "files-readable",
    msg("What could not be read may hold breaches."),
    msg("Verify a whole copy, or remove those parts if they are not requests."),
)
RULES_KNOWN = _rule(
    "rules-known",
    msg("A request cannot be judged without the site's rules."),
    msg("Give --robots FILE or --site URL. --site also leaves other sites out."),
)
AGENT_KNOWN = _rule(
    "agent-known", msg("robots.txt may have rules for each crawler."), msg("Name the crawler with --agent.")
)
REQUESTS_FOUND = _rule(
    "requests-found", msg("An empty record proves nothing."), msg("Check the file, and --site, --agent and --client.")
)


def _breach_finding(kind: BreachKind, requests: str) -> Finding:
    match kind:
        case "never-contact":
            return LIST_KEPT.failed(msg("{requests} went to sites in your never_contact list.", requests=requests))
        case "robots":
            return PATHS_OPEN.failed(msg("{requests} went to paths that robots.txt closes.", requests=requests))
        case "robots-unknown":
            return RULES_READ.failed(msg("{requests} followed a robots.txt that could not be read.", requests=requests))
        case "reserved":
            summary = msg("{requests} went to paths on which the site reserves the purpose.", requests=requests)
            return PURPOSE_OPEN.failed(summary)
        case "visit-time":
            return HOURS_KEPT.failed(msg("{requests} fell outside the site's hours.", requests=requests))
        case "delay":
            return DELAY_KEPT.failed(msg("{requests} came sooner than the site's delay allows.", requests=requests))
        case "retry-after":
            return WAIT_KEPT.failed(msg("{requests} came before a Retry-After had run out.", requests=requests))


def conclude(reader: Reader, rulebook: Rulebook, judge: Judge) -> Verification:
    kinds = [kind for kind in get_args(BreachKind) if judge.counts[kind]]
    failed = [_breach_finding(kind, counted(judge.counts[kind], "request")) for kind in kinds]
    unknown = list(_gaps(reader, rulebook, judge))
    return Verification(
        outcome=outcome_of(failed + unknown),
        files=reader.files,
        checked=judge.checked,
        unchecked=judge.without_rules.total() + judge.nameless,
        left_out=judge.left_out,
        subrequests=reader.subrequests,
        resolution_seconds=judge.resolution_seconds,
        rules={origin or msg("the log's site"): source for origin, source in rulebook.sources.items()},
        counts=dict(judge.counts),
        clients=dict(judge.clients.most_common()),
        breaches=judge.breaches,
        findings=failed + unknown,
    )


def outcome_of(findings: list[Finding]) -> Outcome:
    """The worst."""
    outcomes = {finding.outcome for finding in findings}
    return next((outcome for outcome in Outcome if outcome in outcomes), Outcome.PASSED)


def _gaps(reader: Reader, rulebook: Rulebook, judge: Judge) -> Iterator[Finding]:
    unreadable = sum(file.unreadable for file in reader.files)
    if unreadable:
        yield FILES_READABLE.unknown(
            msg("The input could not be read in {places}.", places=counted(unreadable, "place")), *reader.unreadable
        )
    if judge.without_rules:
        cited = [
            Citation(origin, quote=f"{origin or 'The log'}: {rulebook.problems[origin]}")
            for origin, _ in judge.without_rules.most_common(_MAX_CITED)
        ]
        yield RULES_KNOWN.unknown(
            msg("No rules are known for {requests}.", requests=counted(judge.without_rules.total(), "request")), *cited
        )
    if judge.nameless:
        requests = counted(judge.nameless, "request")
        yield AGENT_KNOWN.unknown(
            msg("robots.txt names crawlers, and no User-Agent is recorded for {requests}.", requests=requests)
        )
    if judge.masked:
        requests = counted(judge.masked, "request")
        yield RULES_KNOWN.unknown(
            msg("robots.txt may close {requests}, of whose URL a part is masked.", requests=requests),
            advice=msg("Look for [secret] in the file, and compare those URLs with the site's Allow lines."),
        )
    if judge.unchecked_purposes:
        yield PURPOSE_OPEN.unknown(
            msg(
                "The site's signal files are not known for {requests}.",
                requests=counted(judge.unchecked_purposes, "request"),
            ),
            advice=msg("Give --site URL, so that they are fetched."),
        )
    if judge.unrecorded_waits:
        yield WAIT_KEPT.unknown(
            msg(
                "{requests} followed a 429 or 503 whose Retry-After is not in the log.",
                requests=counted(judge.unrecorded_waits, "request"),
            ),
            advice=msg('End the log format with retry_after="$sent_http_retry_after" (Apache: "%{Retry-After}o").'),
        )
    if not (judge.checked or judge.without_rules or judge.nameless):
        summary = msg("There is no request to check.")
        if judge.left_out:
            summary = msg(
                "There is no request to check, only {count:,} of other clients or sites.", count=judge.left_out
            )
        yield REQUESTS_FOUND.unknown(summary)
