"""Compares two audits. What either of them could not read is not compared."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from siterecon.auditor.planning.decision import deciding_finding
from siterecon.formats.quantities import duration_text
from siterecon.formats.robots import PathPattern, Robots, Verdict, parse_robots
from siterecon.formats.robots.matching import PathRule
from siterecon.model.audit import Audit
from siterecon.model.diff import AuditDiff, Change, Direction
from siterecon.model.finding import Outcome
from siterecon.model.messages import msg
from siterecon.model.plan import Decision
from siterecon.model.terms import Terms
from siterecon.model.usage import Usage

_DIRECTIONS = get_args(Direction)
_STRICTNESS = {Decision.GO: 0, Decision.CAUTION: 1, Decision.STOP: 2}
_MOST_CROSSINGS = 20_000  # pairs of a changed rule and an opposite one that are tried, so that the time stays linear


class _Place(NamedTuple):
    """The same for a rule in the old file and in the new."""

    group: int
    meaning: object


class _Edit(NamedTuple):
    is_new: bool  # or else removed
    group: Robots  # that holds the rule
    pattern: PathPattern
    verdict: Verdict

    @property
    def closes(self) -> bool:
        """A new Disallow, or a removed Allow."""
        return self.is_new != self.verdict.allowed


def compare_audits(old: Audit, new: Audit) -> AuditDiff:
    changes: list[Change] = []
    for compare in (_decision, _robots, _usage, _terms, _other_facts, _findings):
        changes += compare(old, new)
    return AuditDiff(
        site=new.plan.site,
        old_created=old.plan.created,
        new_created=new.plan.created,
        decision=new.plan.decision,
        changes=sorted(changes, key=lambda change: _DIRECTIONS.index(change.direction)),
    )


def rules_by_meaning(robots: Robots) -> dict[object, PathRule]:
    """The rules of the `*` group, keyed so that one which has only moved or been respelt is the same."""
    return {(rule.allowed, pattern.anchored, *pattern.parts): (pattern, rule) for pattern, rule in robots.rules("*")}


def compare_rules(old: Sequence[Iterable[str]], new: Sequence[Iterable[str]]) -> list[Change]:
    """Judge Allow and Disallow lines by their effect: order, spelling and redundancy tighten nothing.

    Each side has the lines of one group or more, and a path is open only if every group permits it.
    """
    before = _groups_of(old)
    after = _groups_of(new)
    had = _placed_rules(before)
    has = _placed_rules(after)
    edits = [_Edit(True, after[key.group], *rule) for key, rule in has.items() if key not in had]
    edits += [_Edit(False, before[key.group], *rule) for key, rule in had.items() if key not in has]
    most = _MOST_CROSSINGS // max(len(edits), 1)
    rules = (had | has).values()
    allowing = [pattern for pattern, verdict in rules if verdict.allowed]
    closing = [pattern for pattern, verdict in rules if not verdict.allowed]
    changes = []
    for edit in edits:
        opposite = closing if edit.verdict.allowed else allowing
        path = _turned_path(edit, opposite[:most], before, after)
        changes.append(_change_of(edit, path))
    return list(dict.fromkeys(changes))  # one group may name both agents


def _groups_of(groups: Sequence[Iterable[str]]) -> list[Robots]:
    return [parse_robots("\n".join(["User-agent: *", *lines]).encode()) for lines in groups]


def _placed_rules(groups: list[Robots]) -> dict[_Place, PathRule]:
    rules = {}
    for number, group in enumerate(groups):
        for meaning, rule in rules_by_meaning(group).items():
            rules[_Place(number, meaning)] = rule
    return rules


def _turned_path(edit: _Edit, opposite: list[PathPattern], before: list[Robots], after: list[Robots]) -> str | None:
    """A path that the edit has closed or opened, if one is found."""
    for path in _paths_under(edit.pattern, opposite):
        was_open = _is_open(before, path)
        if was_open != edit.closes:  # only an open path can be closed, and only a closed one opened
            continue
        if _is_open(after, path) == was_open:
            continue
        if edit.group.verdict(path, "*").allowed == edit.verdict.allowed:  # else another rule is the cause
            return path
    return None


def _change_of(edit: _Edit, path: str | None) -> Change:
    if edit.is_new:
        what = msg("New rule “{rule}”.", rule=edit.verdict.rule)
    else:
        what = msg("Removed rule “{rule}”.", rule=edit.verdict.rule)
    direction: Direction = "changed"
    effect = msg("No path tried is decided differently.")
    if path and edit.closes:
        direction = "tightened"
        effect = msg("{path} is now closed.", path=path)
    elif path:
        direction = "loosened"
        effect = msg("{path} is now open.", path=path)
    return Change(direction, "robots.txt", f"{what} {effect}")


def _is_open(groups: list[Robots], path: str) -> bool:
    return all(group.verdict(path, "*").allowed for group in groups)


def _paths_under(pattern: PathPattern, others: list[PathPattern]) -> Iterator[str]:
    """Paths that `pattern` matches, among them those where it meets one of `others`."""
    own = pattern.example()
    yield from filter(pattern.matches, (own, own + "zq"))
    for other in others:
        theirs = other.example()
        joined = (theirs + own[1:], own + theirs[1:])
        yield from filter(pattern.matches, (theirs, *joined))


def _decision(old: Audit, new: Audit) -> Iterator[Change]:
    was = old.plan.decision
    now = new.plan.decision
    if was is now:
        return
    direction = _direction(was, now)
    if old.plan.purpose is not new.plan.purpose:  # the user asked another question; the site may be as it was
        direction = "changed"
    yield Change(direction, "decision", msg("From {was} to {now}. {reason}", was=was, now=now, reason=new.plan.reason))


def _direction(was: Decision, now: Decision) -> Direction:
    if now is Decision.STOP:
        return "tightened"
    if Decision.UNKNOWN in (was, now):
        return "changed"
    return "tightened" if _STRICTNESS[now] > _STRICTNESS[was] else "loosened"


def _restrictions(topic: str, had: Iterable[str], has: Iterable[str], complete: bool = True) -> Iterator[Change]:
    """One that the new audit did not see is lifted only if that audit is `complete`."""
    before = dict.fromkeys(had)
    after = dict.fromkeys(has)
    for quote in after:
        if quote not in before:
            yield Change("tightened", topic, msg("New: {quote}", quote=quote))
    for quote in before:
        if complete and quote not in after:
            yield Change("loosened", topic, msg("Gone: {quote}", quote=quote))


def _robots(old: Audit, new: Audit) -> Iterator[Change]:
    if "unknown" in (old.robots.state, new.robots.state):
        return
    yield from compare_rules(_rule_lines(old), _rule_lines(new))
    was = _stated_delay(old)
    now = _stated_delay(new)
    if was != now:
        summary = msg("The site's delay went from {was} to {now}.", was=duration_text(was), now=duration_text(now))
        yield Change("tightened" if now > was else "loosened", "pace", summary)
    yield from _restrictions("pace", _quotas_and_hours(old), _quotas_and_hours(new), new.headers is not None)


def _rule_lines(audit: Audit) -> list[list[str]]:
    return [[line.text for line in lines] for lines in audit.robots.rules.values()]


def _stated_delay(audit: Audit) -> float:
    robots = audit.robots
    return max((access.delay_seconds or 0 for access in robots.access if access.agent in robots.rules), default=0)


def _quotas_and_hours(audit: Audit) -> list[str]:
    return [f"{limit.name} {limit.value}." for limit in audit.plan.limits if limit.name in ("quota", "hours")]


def _usage(old: Audit, new: Audit) -> Iterator[Change]:
    if old.usage and new.usage:
        yield from _restrictions("purposes", _reservations(old.usage), _reservations(new.usage), not new.usage.unread)


def _reservations(usage: Usage) -> Iterator[str]:
    for statement in usage.statements:
        if statement.reserved:
            yield msg("{purpose} is reserved.", purpose=statement.purpose)
    for path in usage.reserved_paths:
        for purpose in path.purposes:
            yield msg("{purpose} is reserved on {path}.", purpose=purpose, path=path.path)


def _terms(old: Audit, new: Audit) -> Iterator[Change]:
    if not (old.terms and new.terms):
        return
    has_gaps = any(document.problem for document in new.terms.documents)
    complete = new.terms.state != "not read" and new.robots.state != "unknown" and not has_gaps
    yield from _restrictions("terms", _quotes(old.terms), _quotes(new.terms), complete)


def _quotes(terms: Terms) -> list[str]:
    return [f"“{sentence.quote}”" for sentence in [*terms.clauses, *terms.unsure]]


def _facts(audit: Audit) -> dict[str, str]:
    """Leaves out what the audit did not learn."""
    plan = audit.plan
    grants = [msg("{by} until {expires}", by=grant.by, expires=grant.expires) for grant in plan.grants]
    facts: dict[str, object] = {
        "crawler": plan.agent,
        "purpose": plan.purpose,
        "scope": plan.scope,
        "grants": "; ".join(grants) or "none",
    }
    if not plan.blockers:
        facts["score"] = plan.score
    if audit.size.pages is not None:
        facts["pages"] = f"{audit.size.pages:,}"
    if audit.technologies:
        facts["technology"] = ", ".join(technology.full_name for technology in audit.technologies)
    if audit.owner:
        facts["holder"] = audit.owner.organization
        facts["registrar"] = audit.owner.registrar
        facts["expiry"] = audit.owner.expires
    return {topic: str(fact) for topic, fact in facts.items() if fact is not None}


def _other_facts(old: Audit, new: Audit) -> Iterator[Change]:
    before = _facts(old)
    for topic, now in _facts(new).items():
        if before.get(topic, now) != now:
            yield Change("changed", topic, msg("From {before} to {now}.", before=before[topic], now=now))


def _findings(old: Audit, new: Audit) -> Iterator[Change]:
    failed = {finding.id for finding in old.findings if finding.outcome is Outcome.FAILED}
    quoted = None  # in the line on a changed decision, and so not again here
    if new.plan.decision is not old.plan.decision:
        quoted = deciding_finding(new.findings)
    for finding in new.findings:
        if finding.outcome is Outcome.FAILED and finding.id not in failed and finding is not quoted:
            yield Change("changed", "finding", msg("New: {summary}", summary=finding.summary))
        elif finding.outcome is Outcome.PASSED and finding.id in failed:
            yield Change("changed", "finding", msg("Resolved: {summary}", summary=finding.summary))
