"""What one site says to one agent about one purpose. The gate judges only this, whether it is fresh or saved."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from siterecon.auditor.analyzers.robots.report import rule_lines
from siterecon.formats.robots import Robots
from siterecon.model.finding import Citation, Finding
from siterecon.model.grant import Grant
from siterecon.model.purpose import Purpose
from siterecon.model.terms import Terms
from siterecon.model.usage import Declared, Remark, Signal, Stance, UnreadFile
from siterecon.permission import Permission
from siterecon.permission.rules import SiteRules

NumberedLine = Annotated[str, Meta(pattern=r"^\d{1,9}: [^\r\n]*$")]  # "12: Disallow: /cart"


class Excerpt:
    """The lines of a robots.txt that bind one agent, read as a file of their own whose one group is `*`."""

    def __init__(self, origin: str, lines: list[str]) -> None:
        self._url = f"{origin}/robots.txt"
        self._numbers = [int(line.partition(": ")[0]) for line in lines]
        self.texts = [line.partition(": ")[2] for line in lines]
        self.rules = SiteRules.of_text(self._url, "\n".join(["User-agent: *", *self.texts]).encode())
        self.robots = self.rules.robots

    def cite(self, line: int) -> Citation:
        """From a line of the excerpt to the site's own."""
        index = line - 2  # lines count from 1, and the first is the User-agent line that was put in front
        return Citation(self._url, self._numbers[index], self.texts[index])


def excerpt_lines(robots: Robots, agent: str) -> list[str]:
    lines = [(line.number, line.text) for line in rule_lines(robots, agent)]
    records = [record for _, record in robots.visit_times(agent)]
    stated_delay = robots.stated_delay(agent)
    if stated_delay:
        records.append(stated_delay[1])
    lines += [(record.line, record.text) for record in records]
    return [f"{number}: {text}" for number, text in sorted(lines, key=lambda line: line[0])]


class PageSeen(Struct, frozen=True, kw_only=True, omit_defaults=True):
    signals: list[Signal] = []  # the reservations and conditions in force, given the page's own reply
    leads_to: str | None = None  # a redirect's target that robots.txt closes
    refusal: str | None = None  # how it turns crawlers away, as a clause
    problem: str | None = None  # why its reply says nothing, as a clause
    is_closed_to_us: bool = False  # open to the scraper, and not to the gate


class UsageSeen(Struct, frozen=True, kw_only=True, omit_defaults=True):
    files: list[list[Declared]] = []
    pages: dict[str, PageSeen] = {}
    unread: list[UnreadFile] = []
    closed: list[UnreadFile] = []
    faults: list[Remark] = []


def limiting(signals: Iterable[Signal]) -> list[Signal]:
    return [signal for signal in dict.fromkeys(signals) if signal.stance is Stance.RESERVED or signal.condition]


class PaceLimit(Struct, frozen=True):
    seconds: float  # the least between requests
    citation: Citation


class Snapshot(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    url: str
    agent: str
    purpose: Purpose
    taken: date
    robots: dict[str, list[NumberedLine]] = {}  # by origin
    moved_to: str | None = None  # the origin on the same site to which the start page redirects
    quota: PaceLimit | None = None
    findings: list[Finding] = []  # what went wrong with robots.txt or the start page
    usage: UsageSeen | None = None
    terms: Terms | None = None
    score: int | None = None

    def page(self, url: str) -> PageSeen | None:
        if self.usage is None:
            return None
        return self.usage.pages.get(url)

    def permission(self, excerpt: Excerpt, purpose: Purpose, grants: tuple[Grant, ...]) -> Permission:
        """For one of its origins."""
        permission = Permission(excerpt.rules, ("*",), purpose, grants)
        if self.usage is None or purpose is not self.purpose:
            return permission
        return replace(permission, declared=tuple(tuple(file) for file in self.usage.files))
