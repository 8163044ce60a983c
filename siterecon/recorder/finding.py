"""Finds the results below a folder, and hands each to its reader."""

from pathlib import Path

from siterecon.crawler.store.database import STATE_NAME
from siterecon.fleet.ledger import Ledger, latest_run
from siterecon.formats.urls import site_of, site_url
from siterecon.model.errors import InputError
from siterecon.model.fleet import Command
from siterecon.model.messages import msg
from siterecon.model.record import Visit
from siterecon.model.run import DECISIONS_NAME
from siterecon.recorder.audits import read_audits
from siterecon.recorder.checks import read_checks
from siterecon.recorder.crawls import read_crawl_folder
from siterecon.recorder.notes import Notes
from siterecon.recorder.runs import read_run_folder
from siterecon.storage.checks import CHECK_NAME
from siterecon.storage.history import HISTORY_FOLDER
from siterecon.storage.results import AUDIT_NAME, SUMMARY_NAME


def read_below(folder: Path, notes: Notes, seen: set[Path]) -> None:
    """`seen` keeps a folder from being read twice, and a loop of links from being followed."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        paths = list(folder.iterdir())
        folders = [path.name for path in paths if path.is_dir()]
    except OSError as error:
        notes.problem(folder, msg("The folder cannot be read: {cause}.", cause=error.strerror))
        return
    names = {path.name for path in paths}
    below = {name for name in folders if not name.startswith(".")}
    if CHECK_NAME in names:
        notes.visits.extend(read_checks(folder, notes))
        return
    if DECISIONS_NAME in names:
        notes.visits.extend(read_run_folder(folder, notes))
    if SUMMARY_NAME in names or STATE_NAME in names:
        notes.visits.extend(read_crawl_folder(folder, notes))
        below -= {"audit", "mirror", "files"}  # the last two hold the site's own files, whatever their names
    if AUDIT_NAME in names or {HISTORY_FOLDER, "evidence"} <= below:
        notes.visits.extend(read_audits(folder, notes))
        below -= {HISTORY_FOLDER, "evidence"}
    if ".fleet" in names:
        _read_list(folder, "audit", notes)
        _read_list(folder, "crawl", notes)
    for name in sorted(below):
        read_below(folder / name, notes, seen)


def _read_list(folder: Path, command: Command, notes: Notes) -> None:
    """Of a run over many sites, what no site's folder tells."""
    try:
        run = latest_run(folder, command)
    except InputError as error:
        notes.problem(folder, str(error))
        return
    if run is None:
        return
    if run.finished_at is None:
        notes.remark(folder, msg("A run over many sites has not finished. Its sites are here as far as it came."))
    for result in Ledger(folder, command, run.id).unreported():
        visit = Visit(
            kind=command,
            site=site_of(site_url(result.site)),
            folder=str(folder),
            agent=result.agent,
            purpose=result.purpose,
            started_at=result.finished_at,
            ended_at=result.finished_at,
            outcome=result.outcome,
            reason=result.reason,
        )
        notes.visits.append(visit)
