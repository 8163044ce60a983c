"""`diff_audits` and `diff_runs`: what changed for one site, or for many."""

from pathlib import Path

from siterecon.auditor.planning.diff import compare_audits
from siterecon.fleet.comparing import compare_runs, compare_with_previous, previous_audit
from siterecon.formats.urls import site_of, site_url
from siterecon.model.audit import Audit
from siterecon.model.diff import AuditDiff, RunDiff
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.storage.files import PathLike
from siterecon.storage.results import AUDIT_NAME, load_audit


def diff_audits(old: Audit | PathLike, new: Audit | PathLike | None = None) -> AuditDiff:
    """Each is an audit, its `audit.json` or its folder. A folder alone is compared with its previous audit."""
    if new is None:
        return _since_previous(old)
    before = _loaded(old)
    after = _loaded(new)
    if _hosts(before).isdisjoint(_hosts(after)):
        raise InputError(
            msg(
                "These are audits of {site} and of {other_site}. Give two audits of one site.",
                site=before.site,
                other_site=after.site,
            )
        )
    return compare_audits(before, after)


def diff_runs(old: PathLike, new: PathLike | None = None) -> RunDiff:
    """Each is a folder that was given to `--out`. In a folder alone, each site is compared with its previous audit."""
    if new is not None:
        return compare_runs(Path(old), Path(new))
    diff = compare_with_previous(Path(old))
    if not (diff.sites or diff.unchanged or diff.uncompared):
        raise _no_history(old)
    return diff


def holds_many(path: PathLike) -> bool:
    is_one_audit = Path(path, AUDIT_NAME).exists()
    return Path(path).is_dir() and not is_one_audit


def _since_previous(latest: Audit | PathLike) -> AuditDiff:
    if isinstance(latest, Audit):
        raise InputError(msg("One audit has nothing to be compared with. Give two, or the site's folder."))
    after = load_audit(latest)
    folder = Path(latest)
    if folder.is_file():
        folder = folder.parent
    before = previous_audit(folder)
    if before is None:
        raise _no_history(folder)
    return compare_audits(before, after)


def _no_history(folder: PathLike) -> InputError:
    return InputError(msg("{folder} holds no earlier audit. Audit into it again, or give two folders.", folder=folder))


def _loaded(audit: Audit | PathLike) -> Audit:
    return audit if isinstance(audit, Audit) else load_audit(audit)


def _hosts(audit: Audit) -> set[str]:
    return {site_of(site_url(audit.site)), site_of(audit.plan.site)}
