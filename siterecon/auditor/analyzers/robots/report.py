"""The robots.txt section of an audit."""

from collections.abc import Iterable
from typing import Literal

from siterecon.formats.robots import Robots
from siterecon.formats.robots.lines import printable, split_lines
from siterecon.model.finding import Finding
from siterecon.model.robots import AgentAccess, Line, RobotsReport
from siterecon.permission.rules import SiteRules

_SHOWN_LINES = 400
_SHOWN_AGENTS = 60
_SHOWN_GROUPS = 10  # of each agent
_LINE_LENGTH = 500


def describe(
    rules: SiteRules, agents: list[str], deciding: Iterable[int | None], findings: list[Finding]
) -> RobotsReport:
    status = rules.fetch.final.status if rules.fetch.final else None
    if rules.problem:
        return RobotsReport(url=rules.url, state="unknown", status=status)
    robots = rules.robots
    lines = split_lines(robots.data)
    if not lines[-1]:
        lines.pop()
    decided = sorted({line for line in deciding if line})
    cited = [citation.line for finding in findings for citation in finding.citations if citation.line]
    group_heads = []
    for agent in agents:
        group_heads += list(robots.groups_for(agent).values())[:_SHOWN_GROUPS]
    asked = {agent.lower() for agent in agents}
    others = [agent for agent in robots.agents if agent.lower() not in asked]
    return RobotsReport(
        url=rules.url,
        state="read" if rules.is_stated else "missing",
        status=status,
        line_count=len(lines),
        lines=_shown_lines(lines, [*decided, *cited, *group_heads]),
        deciding_lines=decided,
        rules={agent: rule_lines(robots, agent) for agent in agents},
        access=[_access(robots, agent) for agent in [*agents, *others[:_SHOWN_AGENTS]]],
        sitemaps=robots.sitemaps,
    )


def _shown_lines(lines: list[str], telling: list[int]) -> list[Line]:
    """The start of the file, and the `telling` lines with their neighbours."""
    numbers = set(range(1, _SHOWN_LINES + 1))
    for number in telling:
        numbers.update((number - 1, number, number + 1))
    shown = []
    for number in sorted(numbers):
        if 0 < number <= len(lines):
            text = printable(lines[number - 1])
            shown.append(Line(number, text[:_LINE_LENGTH]))
    return shown


def rule_lines(robots: Robots, agent: str) -> list[Line]:
    """Lines that decide as the file does when parsed again. Bytes that are not UTF-8 are kept as percent-escapes."""
    undecodable = {record.line: record for record in robots.all_records if record.value != printable(record.value)}
    lines = []
    for pattern, rule in robots.rules(agent):
        number = rule.line or 0
        text = rule.rule or ""
        if number in undecodable:
            text = f"{undecodable[number].field.title()}: {pattern.text()}"
        lines.append(Line(number, text))
    return lines


def _access(robots: Robots, agent: str) -> AgentAccess:
    verdicts = {verdict for _, verdict in robots.rules(agent)}
    closing = sum(not verdict.allowed for verdict in verdicts)
    reach: Literal["everything", "part", "nothing"] = "everything"
    if closing:
        reach = "nothing" if robots.closes_everything(agent) else "part"
    return AgentAccess(
        agent=agent,
        named=robots.names(agent),
        reach=reach,
        allow_rules=len(verdicts) - closing,
        disallow_rules=closing,
        delay_seconds=robots.delay(agent),
        line=min(robots.groups_for(agent).values(), default=None),
    )
