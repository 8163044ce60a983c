"""A whole robots.txt: its groups, and what they say to each agent."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from siterecon.formats.decoding import decode_plain
from siterecon.formats.robots.body import readable_text
from siterecon.formats.robots.limits import Window, parse_delay, parse_window
from siterecon.formats.robots.lines import Record, printable, read_records, split_lines
from siterecon.formats.robots.matching import (
    NO_RULE,
    PLAIN_CHARACTERS,
    Matcher,
    PathPattern,
    PathRule,
    Verdict,
    normalise,
)
from siterecon.formats.urls import resolve, target_of

RULE_FIELDS = ("allow", "disallow")
_OTHER_BINDING_FIELDS = ("crawl-delay", "request-rate", "visit-time", "content-signal", "content-usage", "license")
UNREADABLE = Verdict(False)  # unknown rules permit nothing
MAX_OPENINGS_TRIED = 500  # each may be held against every wildcard rule

_TOKEN = re.compile(r"\*(?=\s|$)|[\w.-]*")
_RFC_TOKEN = re.compile(r"[a-z_-]*")
_TARGET = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*)?([^#]*)")
_PLAIN_URL = re.compile(rf"https?://[a-z0-9.:-]+(/[{PLAIN_CHARACTERS}]*)").fullmatch
# Not <br> or <b>, in which PHP wraps the warnings that it prints above a real file.
_PAGE_MARKUP = re.compile(r"<(?:!doctype|html|head|title|body|div|h[1-6]|p|pre|code|textarea)[\s>]", re.IGNORECASE)
_DOT_SEGMENT = re.compile(r"/\.\.?(?:/|\?|$)")


def product_token(agent: str) -> str:
    """`acmebot` for `AcmeBot/2.1 (+https://example.com)`."""
    found = _TOKEN.match(agent.strip().lower())
    return found[0] if found else ""


class Group:
    """User-agent lines and what follows them, up to the next User-agent line that follows a rule."""

    def __init__(self) -> None:
        self.agents: list[Record] = []
        self.rules: list[Record] = []
        self.others: list[Record] = []

    def lines_of(self, field: str) -> list[Record]:
        """For a field other than User-agent, Allow and Disallow. The values are fit to print."""
        records = [record for record in self.others if record.field == field]
        return [Record(record.line, field, printable(record.value), record.text) for record in records]


class Robots:
    def __init__(self, data: bytes) -> None:
        text = readable_text(data)
        self.unreadable = text is None
        self.data = text or b""
        self.all_records = read_records(split_lines(self.data.replace(BOM_UTF8, b"")))
        self.ungrouped = Group()  # the lines above the first User-agent
        self.groups: list[Group] = []
        self._by_name: dict[str, dict[Group, int]] = {}  # the groups that name an agent, and the line that does
        self._matchers: dict[str, Matcher] = {}
        self._shared_matchers: dict[tuple[Group, ...], Matcher] = {}  # many agents may head one long group
        self._compiled_rules: dict[Group, list[PathRule]] = {}
        self._read_groups()

    def _read_groups(self) -> None:
        group = self.ungrouped
        for record in self.all_records:
            if record.field in RULE_FIELDS:
                group.rules.append(record)
            elif record.field == "user-agent":
                if group.rules or not self.groups:
                    group = Group()
                    self.groups.append(group)
                group.agents.append(record)
                for name in _names_in(record.value.lower()):
                    self._by_name.setdefault(name, {}).setdefault(group, record.line)
            else:
                group.others.append(record)

    @cached_property
    def has_rules(self) -> bool:
        """Whether a group states a rule, a limit or a usage signal. An example shown on an HTML page states nothing."""
        if not any(map(_states_something, self.groups)):
            return False
        first_line = self.groups[0].agents[0].line
        above = [record.text for record in self.all_records if record.line < first_line]
        return not any(map(_PAGE_MARKUP.search, above))

    def _own_groups(self, agent: str) -> dict[Group, int] | None:
        name = agent.strip().lower()
        return self._by_name.get(name) or self._by_name.get(product_token(name))

    def verdict(self, url: str, agent: str) -> Verdict:
        """Whether `agent` may fetch `url` (a URL or a path), and the line that decides."""
        if self.unreadable:
            return UNREADABLE
        matcher = self._matchers.get(agent)
        if matcher is None:
            matcher = self._make_matcher(agent)
        plain = _PLAIN_URL(url)
        if plain and "/." not in url:  # most URLs have nothing to normalise
            target = plain[1]
        else:
            target = _normalised_target(url)
        if target == "/robots.txt":
            return NO_RULE
        return matcher.verdict(target)

    def _make_matcher(self, agent: str) -> Matcher:
        groups = tuple(self.groups_for(agent))
        matcher = self._shared_matchers.get(groups) or Matcher(self.rules(agent))
        self._shared_matchers[groups] = matcher
        self._matchers[agent] = matcher
        return matcher

    def delay(self, agent: str) -> float | None:
        """The seconds to leave between requests, from Crawl-delay and Request-rate."""
        stated = self.stated_delay(agent)
        return stated[0] if stated else None

    def stated_delay(self, agent: str) -> tuple[float, Record] | None:
        """The longest delay that applies, and its line. A rate tied to certain hours is kept all day."""
        stated = []
        for field in ("crawl-delay", "request-rate"):
            for record in self.records(agent, field) + self.global_records(field):
                seconds = parse_delay(field, record.value)
                if seconds is not None:
                    stated.append((seconds, record))
        return max(stated, key=lambda pair: pair[0], default=None)

    def visit_times(self, agent: str) -> list[tuple[Window, Record]]:
        windows = []
        for record in self.records(agent, "visit-time") + self.global_records("visit-time"):
            window = parse_window(record.value)
            if window:
                windows.append((window, record))
        return windows

    @cached_property
    def sitemaps(self) -> list[str]:
        values = (record.value for record in self.all_records if record.field == "sitemap" and record.value)
        return list(dict.fromkeys(map(printable, values)))

    @cached_property
    def agents(self) -> list[str]:
        """Every agent that the file names, as first spelt."""
        spellings: dict[str, str] = {}
        for group in self.groups:
            for record in group.agents:
                spellings.setdefault(record.value.lower(), printable(record.value))
        return [agent for agent in spellings.values() if agent]

    def names(self, agent: str) -> bool:
        """Whether a group names `agent` itself, so that the `*` group does not apply."""
        return self._own_groups(agent) is not None

    def groups_for(self, agent: str) -> dict[Group, int]:
        """The groups that apply, each with the line that names the agent."""
        return self._own_groups(agent) or self._by_name.get("*", {})

    def records(self, agent: str, field: str) -> list[Record]:
        """Lines other than Allow and Disallow. Each speaks to the agents named above it in its group."""
        records = []
        for group, named_at in self.groups_for(agent).items():
            records += [record for record in group.lines_of(field) if record.line > named_at]
        return records

    def global_records(self, field: str) -> list[Record]:
        """Lines that stand before the first group."""
        return self.ungrouped.lines_of(field)

    def rules(self, agent: str) -> list[PathRule]:
        return [rule for group in self.groups_for(agent) for rule in self._compiled(group)]

    def _compiled(self, group: Group) -> list[PathRule]:
        if group in self._compiled_rules:
            return self._compiled_rules[group]
        rules = []
        for record in group.rules:
            if not record.value.startswith(("/", "*")):
                continue
            verdict = Verdict(record.field == "allow", record.text, record.line)
            for spelling in self._spellings(record.value):
                rules.append((PathPattern(spelling), verdict))
        self._compiled_rules[group] = rules
        return rules

    def _spellings(self, path: str) -> list[str]:
        """A path in a GBK or Latin-1 file stands for its bytes, and for the UTF-8 that browsers send for its text."""
        if path == printable(path):
            return [path]
        as_sent = path.encode("utf-8", "surrogateescape")
        return [path, as_sent.decode(self._legacy_encoding, "replace")]

    @cached_property
    def _legacy_encoding(self) -> str:
        return decode_plain(self.data)[0]

    def openings(self, agent: str, folder: str = "/") -> list[tuple[str, Verdict]]:
        """For each Allow line that opens something below `folder`, a path that it opens."""
        found: dict[Verdict, str] = {}
        for path, rule in islice(self._allowed_examples(agent, folder), MAX_OPENINGS_TRIED):
            if self.verdict(path, agent) == rule:
                found.setdefault(rule, path)
        return [(path, rule) for rule, path in found.items()]

    def _allowed_examples(self, agent: str, folder: str) -> Iterator[tuple[str, Verdict]]:
        """Paths below `folder` that match an Allow line. A longer Disallow may still close them."""
        for pattern, rule in self.rules(agent):
            if not rule.allowed:
                continue
            example = pattern.example()
            for path in dict.fromkeys([example, folder + example[1:]]):
                if path.startswith(folder) and pattern.matches_normalised(path):
                    yield path, rule

    def closes_everything(self, agent: str, folder: str = "/") -> bool:
        samples = (folder, folder + "0", folder + "zq/x")
        if any(self.verdict(path, agent).allowed for path in samples):
            return False
        return not self.openings(agent, folder)


def _names_in(value: str) -> set[str]:
    """The names that a User-agent line answers to: as written, as a product token, and as the RFC's grammar cuts it."""
    letters = _RFC_TOKEN.match(value)[0]  # type: ignore[index]  # the pattern matches any text
    return {value, product_token(value), letters} - {""}


def _states_something(group: Group) -> bool:
    if group.rules:
        return True
    return any(record.field in _OTHER_BINDING_FIELDS for record in group.others)


def _normalised_target(url: str) -> str:
    target = normalise(_TARGET.match(url)[1])  # type: ignore[index]  # the pattern matches any text
    if target[:1] != "/":
        target = "/" + target
    if _DOT_SEGMENT.search(target):
        absolute = "http://host" + target  # any host will do, for the URL parser to remove `.` and `..`
        return target_of(resolve("http://host/", absolute) or absolute)
    return target


def parse_robots(data: bytes) -> Robots:
    """Read a robots.txt as audits, crawls and the gate do.

    Beyond RFC 9309's grammar, this honours what a site plainly means: agents with digits or spaces in their names
    (360Spider), a line after a stray BOM, and a file that is gzipped or in UTF-16.
    """
    return Robots(data)
