"""The analyzers, the most telling first. A new one is a module and a line here."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from siterecon.auditor.analyzers import entry, headers, ownership, robots, sitemaps, technology, terms, usage
from siterecon.auditor.probe import Probe
from siterecon.config.loading import one_of
from siterecon.model.finding import Analysis

Pending = Callable[[], Analysis[Any]]  # from an analyzer that waits for something; it is called after all the others


class Weight(Enum):
    """What is missing from an audit in which the analyzer did not run."""

    ESSENTIAL = auto()  # it always runs
    PURPOSE = auto()  # whether the purpose is reserved
    PERMISSION = auto()  # something that may restrict a crawl
    EXTRA = auto()


class Analyzer(NamedTuple):
    name: str
    analyze: Callable[[Probe], Analysis[Any] | Pending]
    weight: Weight
    section: str | None = None  # the field of `Audit` that it fills


ANALYZERS = (
    Analyzer("robots", robots.analyze, Weight.ESSENTIAL, "robots"),
    Analyzer("entry", entry.analyze, Weight.ESSENTIAL),
    Analyzer("usage", usage.analyze, Weight.PURPOSE, "usage"),
    Analyzer("terms", terms.analyze, Weight.PERMISSION, "terms"),
    Analyzer("technology", technology.analyze, Weight.EXTRA, "technologies"),
    Analyzer("headers", headers.analyze, Weight.EXTRA, "headers"),
    Analyzer("ownership", ownership.analyze, Weight.EXTRA, "owner"),
    Analyzer("sitemaps", sitemaps.analyze, Weight.EXTRA, "size"),  # it spends all that is left of the budget
    Analyzer("course", entry.analyze_course, Weight.ESSENTIAL),
)

_OTHER_NAMES = {"sitemap": "sitemaps", "size": "sitemaps", "tech": "technology", "owner": "ownership"}


def skipped_analyzers(skip: Iterable[str]) -> list[str]:
    """From the values of --skip, each of which may name several."""
    skippable = [analyzer.name for analyzer in ANALYZERS if analyzer.weight is not Weight.ESSENTIAL]
    written = [name for value in skip for name in value.split(",")]
    names = [name.strip().lower() for name in written]
    return [one_of(_OTHER_NAMES.get(name, name), skippable, "--skip") for name in names]
