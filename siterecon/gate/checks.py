"""From findings to the gate's checks, one for each cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from siterecon.gate.rules import Located
from siterecon.model.finding import Outcome, Severity
from siterecon.model.gate import NO_SITE, Basis, Check, Status

MAX_CITATIONS = 20  # in one merged check

T = TypeVar("T")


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
    one_for_each = [_as_one(group) for group in by_cause.values()]
    return sorted(one_for_each, key=lambda check: order.index(check.status))


def _cause(check: Check) -> Hashable:
    """Equal for checks that point at one line of the user's and, for requests, at the same lines of the site's."""
    finding = check.finding
    if check.requests:
        sites_words = tuple((cited.line, cited.quote) for cited in finding.citations if cited.quote)
        return check.status, finding.id, check.at, check.waiver, check.site, finding.advice, sites_words
    return check.status, finding.id, check.at, check.waiver, finding.summary


def _as_one(checks: list[Check]) -> Check:
    first = checks[0]
    if len(checks) == 1:
        return first
    citations = _distinct(cited for check in checks for cited in check.finding.citations)
    one = replace(
        first,
        finding=replace(first.finding, citations=citations[:MAX_CITATIONS]),
        spiders=_distinct(name for check in checks for name in check.spiders),
        requests=_distinct(url for check in checks for url in check.requests),
    )
    sites = _distinct(check.site for check in checks)
    if len(sites) == 1:
        return one
    return replace(one, site=NO_SITE, sites=[site for site in sites if site])


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
