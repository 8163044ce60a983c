"""The policy's waivers, applied to the checks and themselves judged."""

import difflib
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from siterecon.auditor.analyzers.terms.checks import NO_RESTRICTION
from siterecon.formats.urls import host_of, origin_of, same_site
from siterecon.gate import rules
from siterecon.gate.checks import check_of
from siterecon.gate.policy import Policy
from siterecon.gate.rules import Located
from siterecon.gate.run import SitesJudged
from siterecon.gate.scrapy.answers import Spider
from siterecon.model.finding import Citation, Finding, Outcome
from siterecon.model.gate import (
    ALL_SITES,
    NO_SITE,
    Check,
    Status,
    Waiver,
    marks_text,
    unseen_citations,
)
from siterecon.model.messages import msg


class Waivers:
    """Call `apply` on every check, and then `problems`."""

    def __init__(self, policy: Policy, sites: SitesJudged, spiders: Mapping[str, Spider], now: float) -> None:
        self._policy = policy
        self._sites = sites
        self._spiders = spiders
        self._in_force = [waiver for waiver in policy.settings.waivers if waiver.in_force(now)]
        self._used: set[Waiver] = set()
        self._refused: set[Waiver] = set()  # they match a finding that no waiver can lift
        self._unseen: dict[Waiver, list[Citation]] = {}

    def apply(self, check: Check) -> Check:
        matching = [waiver for waiver in self._in_force if self._matches(waiver, check)]
        if not matching:
            return check
        if not _is_waivable(check.finding):
            self._refused.update(matching)
            return check
        self._used.update(matching)
        unseen = unseen_citations(check.finding, matching)
        if unseen:
            self._unseen.setdefault(matching[-1], []).extend(unseen)
            return check
        return replace(check, status=Status.WAIVED, waiver=matching[0])

    def problems(self) -> Iterator[Check]:
        for index, waiver in enumerate(self._policy.settings.waivers):
            table = self._policy.lines.table("waiver", index)
            site = NO_SITE if waiver.site == ALL_SITES else waiver.site
            if waiver not in self._in_force:
                yield check_of(site, Located(_expired(waiver), table.place("expires")))
            elif waiver in self._refused:
                yield check_of(site, Located(_refused(waiver), table.place("id")))
            elif waiver in self._unseen:
                finding = _outgrown(waiver, self._unseen[waiver])
                yield check_of(site, Located(finding, table.place("seen")))
            elif self._is_unused(waiver):
                yield check_of(site, Located(_unused(waiver), table.place("id")))

    def _matches(self, waiver: Waiver, check: Check) -> bool:
        if waiver.id != check.finding.id or not check.status.exit_code:
            return False
        if check.site:
            return waiver.covers(check.site, same_site)
        if waiver.site == ALL_SITES:
            return True
        if not check.spiders or check.spiders[0] not in self._spiders:
            return False
        # A spider that is charged to no site can be waived under any site that it may visit.
        spider = self._spiders[check.spiders[0]]
        return not spider.domains or spider.may_follow_links_to(host_of(waiver.site))

    def _is_unused(self, waiver: Waiver) -> bool:
        """One for a site that was not read to the end may be for a check that never ran."""
        if waiver in self._used:
            return False
        return not any(waiver.covers(url, same_site) for url in self._sites.unfinished)


def offering_waiver(check: Check) -> Check:
    """With how to waive it in its advice, if it stops the pipeline and can be waived."""
    finding = check.finding
    if not (check.status.exit_code and _is_waivable(finding)):
        return check
    site = origin_of(check.site) if check.site else ALL_SITES
    if _rests_on_the_sites_words(finding):
        offer = msg(
            'To accept it, add a [[waiver]] with id = "{id}", site = "{site}", seen = {marks}, '
            "a reason and an expires date.",
            id=finding.id,
            site=site,
            marks=marks_text(finding.citations),
        )
    else:
        offer = msg(
            'To accept it, add a [[waiver]] with id = "{id}", site = "{site}", a reason and an expires date.',
            id=finding.id,
            site=site,
        )
    return replace(check, finding=replace(finding, advice=f"{finding.advice} {offer}"))


def _rests_on_the_sites_words(finding: Finding) -> bool:
    """Terms that cannot be read today count too: their waiver must not cover a ban that can be read tomorrow."""
    return finding.id == NO_RESTRICTION.id or any(citation.quote for citation in finding.citations)


def _is_waivable(finding: Finding) -> bool:
    waivable = list(rules.WAIVABLE)
    if finding.outcome is Outcome.UNKNOWN:
        waivable += rules.WAIVABLE_IF_UNKNOWN
    return any(rule.id == finding.id for rule in waivable)


def _expired(waiver: Waiver) -> Finding:
    summary = msg("The waiver of {id} expired on {expires}.", id=waiver.id, expires=waiver.expires)
    return rules.WAIVER_IN_FORCE.failed(summary)


def _refused(waiver: Waiver) -> Finding:
    advice = msg("Remove it. Only a [[grant]] opens a path or a purpose, and nothing lowers a site's pace.")
    return rules.WAIVER_USED.failed(msg("A waiver cannot lift this finding of {id}.", id=waiver.id), advice=advice)


def _outgrown(waiver: Waiver, unseen: list[Citation]) -> Finding:
    cited = list(dict.fromkeys(unseen))
    summary = msg("The waiver of {id} does not cover what is cited here.", id=waiver.id)
    advice = msg("Read it. If it does not bind you, add {marks} to the waiver's `seen`.", marks=marks_text(cited))
    return rules.WAIVER_USED.failed(summary, *cited, advice=advice)


def _unused(waiver: Waiver) -> Finding:
    summary = msg("The waiver of {id} is unused: it matches no finding.", id=waiver.id)
    close = difflib.get_close_matches(waiver.id, rules.RULES, 1)
    if waiver.id in rules.RULES or not close:
        return rules.WAIVER_USED.failed(summary)
    return rules.WAIVER_USED.failed(summary, advice=msg("Did you mean `{close}`?", close=close[0]))
