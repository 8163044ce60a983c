"""Which sites of a run are running, done or failed. A file each, since SQLite is unsafe on a network drive."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

import msgspec

from siterecon.model.errors import InputError
from siterecon.model.fleet import FLEET_SCHEMA, Command, Entry, Run, RunState, RunStatus, SiteResult
from siterecon.model.messages import msg
from siterecon.storage.files import Locked, exclusive, pretty_json, read_versioned, write_file

SHOWN_SITES = 20

_STATES = ("running", "done", "failed")


def run_folder(out: Path, command: Command) -> Path:
    return out / ".fleet" / command


def latest_run(out: Path, command: Command) -> Run | None:
    path = run_folder(out, command) / "run.json"
    if not path.exists():
        return None
    return read_versioned(path, Run, msg("the record of a run"), FLEET_SCHEMA)


@contextmanager
def sole_driver(out: Path, command: Command) -> Iterator[None]:
    run_folder(out, command).mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(exclusive(run_folder(out, command) / "lock", 0.5))
        except Locked:
            raise InputError(
                msg(
                    "Another {command} of many sites is using {out}. Let it end, or name another --out.",
                    command=command,
                    out=out,
                )
            ) from None
        yield


class Ledger:
    def __init__(self, out: Path, command: Command, run_id: str) -> None:
        self._out = out
        self.folder = run_folder(out, command) / run_id

    def save(self, run: Run) -> None:
        """Make this the folder's run, in place of any earlier one."""
        for state in _STATES:
            (self.folder / state).mkdir(parents=True, exist_ok=True)
        write_file(self.folder.parent / "run.json", pretty_json(run))
        for other in self.folder.parent.iterdir():
            if other.is_dir() and other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def unreported(self) -> list[SiteResult]:
        """The sites that ended with no report of their own."""
        return [result for result in self.results() if result.report is None]

    def keep_only(self, entries: list[Entry]) -> list[SiteResult]:
        """The results that a resumed run keeps. Failed sites, and those whose report is gone, are done again."""
        wanted = {entry.name for entry in entries}
        kept = []
        for path in self._finished_files():
            result = _read(path)
            if result and result.name in wanted and self._is_whole(result):
                kept.append(result)
            else:
                path.unlink(missing_ok=True)
        return kept

    def results(self) -> list[SiteResult]:
        return _read_all(self._finished_files())

    def begin(self, entry: Entry, seconds: float) -> None:
        self._path("running", entry.name).write_text(entry.site, "utf-8", "replace")
        self.extend(entry, seconds)

    def extend(self, entry: Entry, seconds: float) -> None:
        """The mark's time says when it lapses, so that a killed process leaves no site running for ever."""
        now = time.time()
        with suppress(OSError):
            os.utime(self._path("running", entry.name), (now, now + seconds))

    def leave(self, entry: Entry) -> None:
        with suppress(OSError):
            self._path("running", entry.name).unlink()

    def finish(self, result: SiteResult) -> None:
        write_file(self._path("failed" if result.failed else "done", result.name), msgspec.json.encode(result))

    def result(self, entry: Entry) -> SiteResult | None:
        done = _read(self._path("done", entry.name))
        return done or _read(self._path("failed", entry.name))

    def save_pauses(self, until: dict[str, float]) -> None:
        with suppress(OSError):
            write_file(self.folder / "pauses.json", msgspec.json.encode(until))

    def pauses(self) -> dict[str, float]:
        """By host, the moment until which the stopped run owed it a rest."""
        try:
            return msgspec.json.decode((self.folder / "pauses.json").read_bytes(), type=dict[str, float])
        except (FileNotFoundError, msgspec.DecodeError):
            return {}

    def status(self, run: Run) -> RunStatus:
        running = self._running_sites()
        done = sum(1 for _ in self._files("done"))
        failed = sum(1 for _ in self._files("failed"))
        left = run.sites - done - failed
        queued = max(0, left - len(running))
        state: RunState = "finished"
        if running:
            state = "running"
        elif queued:
            state = "stopped"
        return RunStatus(
            command=run.command,
            folder=str(self._out),
            started_at=run.started_at,
            state=state,
            queued=queued,
            running=len(running),
            done=done,
            failed=failed,
            running_sites=sorted(running)[:SHOWN_SITES],
            failures=_read_all(islice(self._files("failed"), SHOWN_SITES)),
        )

    def _running_sites(self) -> list[str]:
        now = time.time()
        sites = []
        for path in self._files("running"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime > now:
                    sites.append(path.read_text("utf-8"))
        return sites

    def _is_whole(self, result: SiteResult) -> bool:
        if result.failed:
            return False
        return not result.report or (self._out / f"{result.report}.html").exists()

    def _path(self, state: str, name: str) -> Path:
        digest = hashlib.sha256(name.encode()).hexdigest()  # a site's name may be too long for a file's
        return self.folder / state / digest[:32]

    def _finished_files(self) -> list[Path]:
        return [*self._files("done"), *self._files("failed")]

    def _files(self, state: str) -> Iterator[Path]:
        return (self.folder / state).glob("[!.]*")


def _read_all(paths: Iterable[Path]) -> list[SiteResult]:
    return [result for result in map(_read, paths) if result]


def _read(path: Path) -> SiteResult | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=SiteResult)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
