"""Lines that do not do what their author meant, and paths that Scrapy's parser reads differently."""

from collections.abc import Iterator

from siterecon.formats.robots import Record, Robots
from siterecon.formats.robots.file import RULE_FIELDS
from siterecon.formats.robots.limits import parse_delay, parse_window
from siterecon.model.finding import Citation, Finding, Rule, Severity
from siterecon.model.messages import msg

WELL_FORMED = Rule(
    id="robots.well-formed",
    severity=Severity.WARNING,
    reference="RFC 9309, section 2.2",
    why=msg("A line that does not parse, or can never apply, may still show what the site wants."),
    advice=msg("Read these lines, and leave out with --exclude whatever they were meant to close."),
)
PARSERS_AGREE = Rule(
    id="robots.parsers-agree",
    severity=Severity.WARNING,
    why=msg(
        "Scrapy obeys protego. Where that reads the file differently, a Scrapy crawl breaks a rule or misses pages."
    ),
    advice=msg("With Scrapy, use siterecon's middleware, or exclude these paths yourself."),
)

_MAX_CITED = 20
_MAX_COMPARED = 100
_MAX_PROTEGO_RULES = 100_000  # it keeps a copy of each rule for each agent of the group
_OTHER_FIELDS = frozenset(
    {"user-agent", "sitemap", "host", "clean-param", "noindex", "content-signal", "content-usage", "license"}
)


def review_file(robots: Robots, url: str, agent: str) -> list[Finding]:
    if not robots.all_records:
        return []
    if robots.all_records[0].text.startswith("<") and not robots.groups:
        summary = msg("robots.txt is a web page with no rules in it, so it closes nothing.")
        return [
            WELL_FORMED.failed(summary, Citation(url), advice=msg("Open it in a browser to see what the site means."))
        ]
    return [_lines_parse(robots, url), _parsers_agree(robots, url, agent)]


def _lines_parse(robots: Robots, url: str) -> Finding:
    faults = sorted(_faults(robots), key=lambda fault: fault[0].line)
    if not faults:
        return WELL_FORMED.passed(msg("Every line of robots.txt parses."))
    cited = [Citation(url, record.line, record.text[:200], why) for record, why in faults[:_MAX_CITED]]
    if len(faults) == 1:
        return WELL_FORMED.failed(msg("1 line of robots.txt has no effect."), *cited)
    return WELL_FORMED.failed(msg("{count} lines of robots.txt have no effect.", count=len(faults)), *cited)


def _faults(robots: Robots) -> Iterator[tuple[Record, str]]:
    for record in robots.ungrouped.rules:
        yield record, msg("stands before any User-agent line")
    for group in robots.groups:
        allowed = {record.value for record in group.rules if record.field == "allow"}
        for record in group.rules:
            if record.value and not record.value.startswith(("/", "*")):
                yield record, msg("can match no path, since it starts with neither / nor *")
            elif record.value and record.field == "disallow" and record.value in allowed:
                yield record, msg("loses to an Allow line for the same path")
    for record in robots.all_records:
        why = _field_fault(record)
        if why:
            yield record, why


def _field_fault(record: Record) -> str | None:
    match record.field:
        case "":
            return msg("is not of the form field: value")
        case "crawl-delay" | "request-rate":
            if parse_delay(record.field, record.value) is None:
                return msg("is not a duration or a rate")
        case "visit-time":
            if parse_window(record.value) is None:
                return msg("is not a period such as 0600-0845")
        case "user-agent" if not record.value or "allow:" in record.value.lower():
            return msg("needs one crawler's name, on a line of its own")
        case field if field not in _OTHER_FIELDS and field not in RULE_FIELDS:
            return msg("has an unknown field")
    return None


def _parsers_agree(robots: Robots, url: str, agent: str) -> Finding:
    copies = [len(group.agents) * len(group.rules) for group in robots.groups]
    if sum(copies) > _MAX_PROTEGO_RULES:
        return PARSERS_AGREE.unknown(msg("robots.txt has too many rules to be compared with Scrapy's parser, protego."))
    from protego import Protego

    theirs = Protego.parse(robots.data.decode("utf-8", "ignore"))  # as Scrapy decodes it
    rules = robots.rules(agent)
    step = len(rules) // _MAX_COMPARED + 1
    paths = dict.fromkeys(["/", *(pattern.example() for pattern, _ in rules[::step])])
    cited = []
    for path in paths:
        ours = robots.verdict(path, agent)
        if theirs.can_fetch("https://example.com" + path, agent) != ours.allowed:
            if ours.allowed:
                difference = msg("protego closes {path}", path=path[:200])
            else:
                difference = msg("protego allows {path}", path=path[:200])
            cited.append(Citation(url, ours.line, ours.rule, difference))
    if cited:
        summary = msg(
            "Scrapy's parser, protego, decides {count} of {tried} paths tried differently.",
            count=len(cited),
            tried=len(paths),
        )
        return PARSERS_AGREE.failed(summary, *cited[:_MAX_CITED])
    return PARSERS_AGREE.passed(
        msg("Scrapy's parser, protego, agrees on every path tried ({count}).", count=len(paths))
    )
