"""From findings to the gate's checks, one for each cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from siterecon.gate.rules import Located
from siterecon.model.finding import Outcome, Severity
from siterecon.model.gate import NO_SITE, Basis, Check, Status

MAX_CITATIONS = 20  # in one merged check


def check_of(site: str, located: Located, basis: Basis = Basis.POLICY, spider: str | None = None) -> Check:
    finding = located.finding
    if finding.outcome is Outcome.PASSED:
        status = Status.PASSED
    elif finding.severity in (Severity.WARNING, Severity.INFO):
        status = Status.WARNING
    elif finding.outcome is Outcome.FAILED:
        status = Status.FAILED
    else:
        status = Status.UNDETERMINED
    return Check(
        status=status,
        site=site,
        at=located.at,
        finding=finding,
        basis=basis,
        spiders=[spider] if spider else [],
        requests=[located.url] if located.url else [],
        overstep=located.overstep,
    )


def merged(checks: Iterable[Check]) -> list[Check]:
    """The most pressing first."""
    by_cause: dict[Hashable, list[Check]] = defaultdict(list)
    for check in checks:
        by_cause[_cause(check)].append(check)
    order = list(Status)
    return sorted(map(_as_one, by_cause.values()), key=lambda check: order.index(check.status))


def _cause(check: Check) -> Hashable:
    """One line of ours, and for requests one line of the site's too."""
    finding = check.finding
    if check.requests:
        sites_words = tuple((each.line, each.quote) for each in finding.citations if each.quote)
        return check.status, finding.id, check.at, check.waiver, check.site, finding.advice, sites_words
    return check.status, finding.id, check.at, check.waiver, finding.summary


def _as_one(checks: list[Check]) -> Check:
    first = checks[0]
    if len(checks) == 1:
        return first
    sites = list(dict.fromkeys(check.site for check in checks if check.site))
    citations = list(dict.fromkeys(cited for check in checks for cited in check.finding.citations))
    is_on_one_site = all(check.site == first.site for check in checks)
    return replace(
        first,
        site=first.site if is_on_one_site else NO_SITE,
        sites=[] if is_on_one_site else sites,
        finding=replace(first.finding, citations=citations[:MAX_CITATIONS]),
        spiders=list(dict.fromkeys(name for check in checks for name in check.spiders)),
        requests=list(dict.fromkeys(url for check in checks for url in check.requests)),
    )
