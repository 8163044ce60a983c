"""The checks of a dataset, the earlier ones included."""

from pathlib import Path

from siterecon.formats.citations import quoted
from siterecon.formats.urls import site_of, site_url
from siterecon.model.check import Answer, CheckedSite
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.record import Load, Omission, Visit
from siterecon.recorder.notes import Notes
from siterecon.storage.checks import SITES_NAME, VERDICTS_NAME, Check, load_check
from siterecon.storage.files import file_sha256
from siterecon.storage.history import HISTORY_FOLDER, entries_in

_MEANINGS = {
    Answer.CLOSED: msg("in a dataset, and closed when it was checked"),
    Answer.RESERVED: msg("in a dataset, and reserved when it was checked"),
    Answer.UNKNOWN: msg("in a dataset, and could not be judged"),
}


def read_checks(dataset_folder: Path, notes: Notes) -> list[Visit]:
    """Only the latest check gives omissions, or each record would be counted once for every check."""
    folders = entries_in(dataset_folder / HISTORY_FOLDER) or [dataset_folder]
    visits = []
    for folder in folders:
        is_latest = folder == folders[-1]
        try:
            check = load_check(folder)
            visits += [_visit(check, site, is_latest) for site in check.sites()]
            _compare_hashes(check)
        except (InputError, OSError) as error:
            notes.problem(folder, str(error))
            continue
        if check.summary.bad_lines:
            text = msg("Lines of the dataset that held no URL: {count:,}.", count=check.summary.bad_lines)
            notes.remark(folder, text)
    return visits


def _compare_hashes(check: Check) -> None:
    stated = {SITES_NAME: check.summary.sites_sha256, VERDICTS_NAME: check.summary.verdicts_sha256}
    for name, digest in stated.items():
        if file_sha256(check.folder / name) != digest:
            raise InputError(msg("{name} does not match its SHA-256. Restore it, or check again.", name=name))


def _visit(check: Check, site: CheckedSite, is_latest: bool) -> Visit:
    summary = check.summary
    read_at = [rules.read_at for rules in site.rules] or [summary.started_at]
    delays = [rules.delay_seconds for rules in site.rules if rules.delay_seconds]
    statements = [quoted(citation) for rules in site.rules for citation in rules.reservations]
    statements += [cause.source for cause in site.left_out if cause.verdict is not Answer.UNKNOWN]
    reason = msg(
        "{allowed:,} of this site's {total:,} records in {file} were allowed.",
        allowed=site.counts.allowed,
        total=site.counts.total,
        file=summary.file,
    )
    load = Load(
        stated_delay_seconds=max(delays, default=None),
        planned_delay_seconds=summary.delay_seconds,
        requests=site.requests,
        bytes=site.bytes,
    )
    return Visit(
        kind="check",
        site=site_of(site_url(site.site)),
        folder=str(check.folder),
        version=summary.version,
        agent=site.agent,
        user_agent=summary.user_agent if site.agent == summary.agent else None,
        contact=summary.contact,
        purpose=site.purpose,
        started_at=min(read_at),
        ended_at=summary.finished_at if summary.pages else max(read_at),
        outcome="checked",
        reason=reason,
        rule_files=[file for rules in site.rules for file in rules.files],
        statements=list(dict.fromkeys(statements)),
        cautions=[rules.problem for rules in site.rules if rules.problem],
        grants=site.grants,
        omissions=_omissions(site) if is_latest else [],
        dataset=site.counts,
        load=load,
        evidence_sha256=summary.sites_sha256,
    )


def _omissions(site: CheckedSite) -> list[Omission]:
    omissions = []
    for answer, meaning in _MEANINGS.items():
        count = getattr(site.counts, answer)
        causes = [cause.source for cause in site.left_out if cause.verdict is answer]
        if count:
            omissions.append(Omission(f"dataset-{answer}", meaning, count, next(iter(causes), "")))
    return omissions
