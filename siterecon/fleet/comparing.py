"""Compares stored audits: two runs over many sites, or each site with its own history."""

from collections.abc import Callable, Collection
from pathlib import Path

from siterecon.auditor.planning.diff import compare_audits
from siterecon.fleet.ledger import Ledger, latest_run
from siterecon.model.audit import Audit
from siterecon.model.diff import AuditDiff, RunDiff, Uncompared
from siterecon.model.errors import ExitCode, InputError
from siterecon.model.messages import msg
from siterecon.model.plan import Decision
from siterecon.storage.history import earlier_audits
from siterecon.storage.results import AUDIT_NAME, load_audit


def previous_audit(audit_folder: Path) -> Audit | None:
    """The latest that reached a decision, if any did: a day on which the site was down would hide what changed."""
    undecided = None
    for folder in reversed(earlier_audits(audit_folder)):
        audit = load_audit(folder)
        if audit.plan.decision is not Decision.UNKNOWN:
            return audit
        undecided = undecided or audit
    return undecided


def compare_runs(old: Path, new: Path) -> RunDiff:
    before = set(_audited_sites(old))

    def earlier(name: str) -> Audit | None:
        if name not in before:
            return None
        return load_audit(old / name)

    return _compared(new, earlier, before)


def compare_with_previous(out: Path) -> RunDiff:
    return _compared(out, lambda name: previous_audit(out / name))


def _compared(out: Path, earlier: Callable[[str], Audit | None], earlier_names: Collection[str] = ()) -> RunDiff:
    names = _audited_sites(out)
    uncompared = _gaps(out)
    changed: list[AuditDiff] = []
    unchanged = 0
    added = []
    for name in names:
        try:
            before = earlier(name)
            after = load_audit(out / name)
        except InputError as error:
            uncompared.append(Uncompared(name, str(error)))
            continue
        if before is None:
            added.append(name)
            continue
        if before.plan.agent != after.plan.agent:
            problem = msg("It was audited for {old}, and now for {new}.", old=before.plan.agent, new=after.plan.agent)
            uncompared.append(Uncompared(name, problem))
            continue
        diff = compare_audits(before, after)
        if diff.changes or diff.exit_code:
            changed.append(diff)
        else:
            unchanged += 1
    changed.sort(key=lambda diff: diff.exit_code is not ExitCode.REFUSED)
    removed = set(earlier_names).difference(names, [site.name for site in uncompared])
    return RunDiff(sites=changed, unchanged=unchanged, added=added, removed=sorted(removed), uncompared=uncompared)


def _audited_sites(out: Path) -> list[str]:
    """Those of the folder's latest run. Without the record of a run, every site that has an audit there."""
    run = latest_run(out, "audit")
    if run:
        results = Ledger(out, "audit", run.id).results()
        return sorted(result.name for result in results if not result.failed)
    names = sorted(path.parent.name for path in out.glob(f"*/{AUDIT_NAME}"))
    if not names:
        raise InputError(msg("{out} holds no audits. Name the folder that was given to --out.", out=out))
    return names


def _gaps(out: Path) -> list[Uncompared]:
    """What the latest run did not audit. Any audit of those sites in the folder is from before it."""
    run = latest_run(out, "audit")
    if run is None:
        return []
    results = Ledger(out, "audit", run.id).results()
    gaps = [Uncompared(result.name, result.reason) for result in results if result.failed]
    if len(results) < run.sites:
        problem = msg("The run stopped after {done:,} of {sites:,} sites.", done=len(results), sites=run.sites)
        gaps.append(Uncompared(str(out), problem))
    return gaps
