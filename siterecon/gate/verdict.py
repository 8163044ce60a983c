"""From all the checks to the report: waivers first, then accepted findings, then one check for each cause."""

from pathlib import Path

from siterecon.auditor.analyzers.robots.checks import judge_grants
from siterecon.formats.quantities import counted
from siterecon.gate import rules
from siterecon.gate.accepted import Extents, Known, apply_accepted, extents_of, write_accepted
from siterecon.gate.checks import check_of, merged
from siterecon.gate.lines import shown_path
from siterecon.gate.policy import Policy
from siterecon.gate.rules import Located
from siterecon.gate.run import SitesJudged
from siterecon.gate.scrapy.checks import ProjectJudge
from siterecon.gate.waivers import Waivers, offering_waiver
from siterecon.model.gate import NO_SITE, Basis, Check, GateReport, Place, RunSeen, Status
from siterecon.model.messages import msg
from siterecon.version import __version__


class Verdict:
    def __init__(self, policy: Policy, project: ProjectJudge | None, sites: SitesJudged, now: float) -> None:
        self._policy = policy
        self._project = project
        self._sites = sites
        self._now = now
        self._checks = list(sites.checks)
        self._run: RunSeen | None = None

    def add_run(self, run: RunSeen, checks: list[Check]) -> None:
        self._run = run
        self._checks += checks

    def report(self, accepted: Extents, accepted_path: Path, *, accept: bool, offline: bool) -> GateReport:
        """With `accept`, today's findings are saved as accepted."""
        checks = self._waived_checks()
        found = extents_of(checks)
        gone = {known for known in accepted if known not in found and self._was_checked(known)}
        saved_accepted = None
        if accept:
            kept = {known: extent for known, extent in accepted.items() if known not in gone}
            accepted = kept | found
            write_accepted(accepted_path, accepted)
            saved_accepted = shown_path(accepted_path)
        elif gone:
            checks.append(_no_longer_found(len(gone), accepted_path))
        checks = merged(apply_accepted(check, accepted) for check in checks)
        checks = [offering_waiver(check) for check in checks]
        stopping = (check.status for check in checks if check.status.exit_code)
        answered = {check.finding.id for check in checks}
        return GateReport(
            version=__version__,
            status=next(stopping, Status.PASSED),
            policy=shown_path(self._policy.path),
            offline=offline,
            project=self._project.coverage() if self._project else None,
            run=self._run,
            saved_baseline=self._sites.saved_baseline,
            saved_accepted=saved_accepted,
            checks=checks,
            rules=[rule for rule in rules.RULES.values() if rule.id in answered],
        )

    def _waived_checks(self) -> list[Check]:
        checks = list(self._checks)
        spiders = {}
        if self._project:
            checks = [*self._project.checks(), *checks]
            spiders = self._project.spiders
        grants = self._policy.settings.grants
        for index, finding in enumerate(judge_grants(list(grants), self._now)):
            at = self._policy.lines.table("grant", index).at
            checks.append(check_of(grants[index].site, Located(finding, at)))
        waivers = Waivers(self._policy, self._sites, spiders, self._now)
        checks = [waivers.apply(check) for check in checks]
        return [*checks, *waivers.problems()]

    def _was_checked(self, known: Known) -> bool:
        """Whether it would have been found again. A run is only a sample, so it never shows that a finding is gone."""
        if known.basis is Basis.RUN or known.site in self._sites.unfinished:
            return False
        if known.basis is Basis.POLICY:
            return True
        if self._project is None:
            return False
        return self._project.is_whole or known.spider in self._project.spiders


def _no_longer_found(count: int, accepted_path: Path) -> Check:
    summary = msg("What was accepted includes {findings} no longer found.", findings=counted(count, "finding"))
    at = Place(shown_path(accepted_path))
    return check_of(NO_SITE, Located(rules.ACCEPTED_OCCURS.failed(summary), at))
