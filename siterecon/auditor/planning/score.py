"""The score orders sites that may be crawled. It never decides, and only a finding that passed earns points."""

from siterecon.model.finding import Finding, Outcome
from siterecon.model.messages import msg
from siterecon.model.plan import Points, ScorePart

WEIGHTS = {
    msg("permission"): {
        "robots.permits-crawl": 15,
        "entry.admits-crawlers": 10,
        "usage.purpose-permitted": 5,
        "terms.no-restriction": 10,
    },
    msg("discoverability"): {
        "sitemap.found": 10,
        "size.bounded": 6,
        "size.shortcut-offered": 4,
    },
    msg("pace"): {
        "pace.one-a-second": 8,
        "pace.ends-within-a-day": 8,
        "pace.any-hour": 4,
    },
    msg("technical ease"): {
        "technology.readable-without-javascript": 8,
        "technology.no-bot-manager": 5,
        "headers.responsive": 3,
        "headers.revalidates": 2,
        "headers.charset-correct": 2,
    },
}


def score_parts(findings: list[Finding]) -> list[ScorePart]:
    parts = []
    for name, weights in WEIGHTS.items():
        points = [_points(rule_id, weight, findings) for rule_id, weight in weights.items()]
        earned = sum(line.earned for line in points)
        parts.append(ScorePart(name, earned, sum(weights.values()), points))
    return parts


def _points(rule_id: str, weight: int, findings: list[Finding]) -> Points:
    found = [finding for finding in findings if finding.id == rule_id]
    if not found:
        return Points(rule_id, 0, weight, msg("Not known."))
    for finding in found:
        if finding.outcome is not Outcome.PASSED:
            return Points(rule_id, 0, weight, finding.summary)
    return Points(rule_id, weight, weight, found[0].summary)
