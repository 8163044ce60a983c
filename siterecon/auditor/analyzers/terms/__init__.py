"""Find the terms of service from the home page's links, and quote the clauses that restrict automated access."""

from __future__ import annotations

from typing import TYPE_CHECKING

from siterecon.auditor.analyzers.terms.checks import terms_are_found, terms_set_no_restriction
from siterecon.model.finding import Analysis
from siterecon.model.terms import Terms

if TYPE_CHECKING:
    from siterecon.auditor.probe import Probe


def robots_comments_only(probe: Probe) -> Terms:
    """The terms of a host that has no page to link to any, such as an API's."""
    from siterecon.auditor.analyzers.terms.gather import with_robots_comments

    return with_robots_comments(Terms(state="not found"), probe)


def analyze(probe: Probe) -> Analysis[Terms]:
    # Imported here, so that `find_restrictions` loads no network code.
    from siterecon.auditor.analyzers.terms.gather import gather

    terms = gather(probe)
    return Analysis(terms, [terms_are_found(terms), *terms_set_no_restriction(terms, probe.purpose)])
