"""Judges each site of a policy by a snapshot, live or saved."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from siterecon.auditor.analyzers.robots.checks import is_never_contacted
from siterecon.auditor.run import open_renderer
from siterecon.config.options import AuditOptions
from siterecon.formats.never_contact import never_contact_refusal
from siterecon.gate import rules
from siterecon.gate.baseline import Baseline, judge_drift, read_baseline, why_unusable, write_baseline
from siterecon.gate.checks import check_of
from siterecon.gate.judge import Judge
from siterecon.gate.lines import shown_path
from siterecon.gate.observe import audit_score, read_robots, read_the_rest
from siterecon.gate.policy import Policy, SitePolicy
from siterecon.gate.rules import Located
from siterecon.gate.scrapy.checks import ProjectJudge
from siterecon.gate.snapshot import PaceLimit, Snapshot
from siterecon.model.errors import InputError
from siterecon.model.finding import Finding, Outcome
from siterecon.model.gate import Basis, Check, Status
from siterecon.model.messages import msg
from siterecon.net.network import Network
from siterecon.net.visit import visiting


class SitesJudged(Struct, kw_only=True):
    checks: list[Check] = []
    unfinished: list[str] = []  # the sites for which some checks did not run
    quotas: dict[str, PaceLimit] = {}  # by site
    saved_baseline: str | None = None


class SiteGate:
    """Good for one call of `offline` or `live`."""

    def __init__(
        self, policy: Policy, project: ProjectJudge | None, baseline_path: Path, now: float, *, is_watched: bool
    ) -> None:
        """`is_watched` says that a run of the scraper will show its paths and pace."""
        self._policy = policy
        self._project = project
        self._baseline_path = baseline_path
        self._now = now
        self._is_watched = is_watched
        self._today = datetime.fromtimestamp(now, UTC).date()
        self._sites = [self._with_known_requests(site) for site in policy.sites]
        self._judged = SitesJudged()

    def offline(self) -> SitesJudged:
        baseline = read_baseline(self._baseline_path)
        for site in self._sites:
            if self._settle_unasked(site):
                continue
            saved = baseline.of(site)
            if saved is None:
                path = shown_path(self._baseline_path)
                self._give_up(site, msg("{path} holds nothing on the site for this agent.", path=path))
                continue
            problem = why_unusable(saved, self._today, self._policy.baseline_days)
            if problem:
                self._give_up(site, problem)
            else:
                self._judge(site, saved, whole=True)
        return self._judged

    def live(self, network: Network, options: AuditOptions, *, update: bool, whole: bool) -> SitesJudged:
        """Unless the `whole` of each site is wanted, one whose robots.txt fails the scraper is asked no more."""
        baseline = self._baseline_to_compare()
        kept: list[Snapshot] = []
        for site in self._sites:
            saved = baseline.of(site)
            if self._settle_unasked(site):
                if saved:
                    kept.append(saved)
                continue
            fresh = self._observe(site, network, options, whole=whole or update)
            self._judge(site, fresh, whole=fresh.terms is not None)
            if saved and fresh.robots and not update:
                self._add(site, judge_drift(saved, fresh))
            is_down = any(found.outcome is Outcome.UNKNOWN for found in fresh.findings)
            if update and not is_down:  # an outage must not wipe out what was known
                saved = fresh
            if saved:
                kept.append(saved)
        if update and kept:
            write_baseline(self._baseline_path, kept)
            self._judged.saved_baseline = shown_path(self._baseline_path)
        return self._judged

    def _add(self, site: SitePolicy, finding: Finding) -> None:
        self._judged.checks.append(check_of(site.url, Located(finding, site.place())))

    def _baseline_to_compare(self) -> Baseline:
        try:
            return read_baseline(self._baseline_path)
        except InputError as error:
            raise InputError(
                msg("{error} To make it again, delete it and use --update-baseline.", error=error)
            ) from None

    def _with_known_requests(self, site: SitePolicy) -> SitePolicy:
        if self._is_watched and not site.lists_paths:
            site = replace(site, requests={})
        if self._project:
            site = self._project.with_starts(site)
        return site

    def _settle_unasked(self, site: SitePolicy) -> bool:
        """Whether the site needs no snapshot, since it is left out or may not be contacted."""
        if not self._is_left_out(site):
            refusal = never_contact_refusal(self._policy.settings.never_contact, site.url)
            if refusal is None:
                return False
            self._add(site, is_never_contacted(site.url, refusal.detail))
        self._judged.unfinished.append(site.url)
        return True

    def _is_left_out(self, site: SitePolicy) -> bool:
        """Whether some spiders were chosen, and none of them goes there."""
        if self._project is None or self._project.is_whole:
            return False
        return not self._project.spiders_on(site)

    def _observe(self, site: SitePolicy, network: Network, options: AuditOptions, *, whole: bool) -> Snapshot:
        snapshot = Snapshot(url=site.url, agent=site.identity.agent, purpose=site.purpose, taken=self._today)
        urls = [site.url, *site.requests]
        options = replace(options, agent=site.identity.agent, contact=site.identity.contact, purpose=site.purpose)
        with visiting(site.url, options, network, named=urls) as visitor:
            client = visitor.under(replace(visitor.limits, budget=None))
            read_robots(client, snapshot, urls)
            if snapshot.findings:
                return snapshot
            if not whole and self._fails_by_robots(site, snapshot):
                return snapshot
            with open_renderer(options.render) as renderer:
                read_the_rest(client, snapshot, site, renderer)
        if site.min_score is not None and snapshot.terms:
            snapshot.score = audit_score(site.url, options, network)
        return snapshot

    def _judge_of(self, site: SitePolicy, snapshot: Snapshot) -> Judge:
        return Judge(site, snapshot, self._policy.settings.grants, self._now)

    def _fails_by_robots(self, site: SitePolicy, snapshot: Snapshot) -> bool:
        checks = self._by_robots(site, self._judge_of(site, snapshot))
        return any(check.status is Status.FAILED for check in checks)

    def _by_robots(self, site: SitePolicy, judge: Judge) -> Iterator[Check]:
        has_spiders = bool(self._project and self._project.spiders_on(site))
        yield from _checks(site, judge.by_robots(pace_is_read_elsewhere=has_spiders or self._is_watched))
        limit = judge.pace_limit
        if self._project and limit:
            yield from self._project.pace_checks(site, limit)

    def _judge(self, site: SitePolicy, snapshot: Snapshot, *, whole: bool) -> None:
        judge = self._judge_of(site, snapshot)
        checks = self._judged.checks
        checks += _checks(site, judge.problems())
        if snapshot.robots:
            checks += self._by_robots(site, judge)
        if snapshot.quota:
            self._judged.quotas[site.url] = snapshot.quota
        if whole:
            checks += _checks(site, judge.by_the_rest())
            return
        self._judged.unfinished.append(site.url)
        if not snapshot.findings:
            summary = msg(
                "Only robots.txt was read, since the gate fails already. The terms and signals were not checked."
            )
            self._add(site, rules.COMPLETE.unknown(summary))

    def _give_up(self, site: SitePolicy, summary: str) -> None:
        """Points at the first site, so that all which the baseline lacks make one finding."""
        self._judged.unfinished.append(site.url)
        found = Located(rules.BASELINE_COVERS.unknown(summary), self._sites[0].place())
        self._judged.checks.append(check_of(site.url, found))


def _checks(site: SitePolicy, found: Iterable[Located]) -> Iterator[Check]:
    for located in found:
        if located.url in site.started_by:
            yield check_of(site.url, located, Basis.PROJECT, site.started_by[located.url])
        else:
            yield check_of(site.url, located)
