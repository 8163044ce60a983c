"""Blockers decide. Unknown never passes."""

from siterecon.model.finding import Finding, Outcome, Severity
from siterecon.model.plan import Decision, Reason

_SEVERITIES = list(Severity)
_OUTCOMES = list(Outcome)
_DECISIONS = {
    (Severity.BLOCKER, Outcome.FAILED): Decision.STOP,
    (Severity.BLOCKER, Outcome.UNKNOWN): Decision.UNKNOWN,
    (Severity.CAUTION, Outcome.FAILED): Decision.CAUTION,
    (Severity.CAUTION, Outcome.UNKNOWN): Decision.CAUTION,
}


def by_urgency(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=_urgency)


def _urgency(finding: Finding) -> tuple[bool, int, int]:
    return finding.outcome is Outcome.PASSED, _SEVERITIES.index(finding.severity), _OUTCOMES.index(finding.outcome)


def reasons(findings: list[Finding], severity: Severity) -> list[Reason]:
    return [
        Reason(finding.id, finding.summary)
        for finding in by_urgency(findings)
        if finding.severity is severity and finding.outcome is not Outcome.PASSED
    ]


def deciding_finding(findings: list[Finding]) -> Finding | None:
    """The most urgent of those that stand against a plain go."""
    against = [finding for finding in findings if (finding.severity, finding.outcome) in _DECISIONS]
    return min(against, key=_urgency, default=None)


def decide(findings: list[Finding]) -> tuple[Decision, str]:
    """The decision, and the sentence that says why."""
    deciding = deciding_finding(findings)
    if deciding:
        return _DECISIONS[deciding.severity, deciding.outcome], deciding.summary
    return Decision.GO, next(finding.summary for finding in findings if finding.id == "robots.permits-crawl")
