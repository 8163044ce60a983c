"""A run over many sites: begun or resumed, followed, and recorded as finished."""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import msgspec
from msgspec.structs import replace

from siterecon.config.loading import is_stored_form, stored_form
from siterecon.fleet.attempt import log_finished
from siterecon.fleet.ledger import Ledger, latest_run, run_folder, sole_driver
from siterecon.fleet.listing import Listing
from siterecon.fleet.order import Order, SiteOptions, command_of
from siterecon.formats.quantities import counted
from siterecon.model.fleet import Entry, FleetSummary, Run, SiteResult
from siterecon.model.messages import msg
from siterecon.report.language import current_language
from siterecon.storage.evidence import sha256
from siterecon.storage.files import make_folder

if TYPE_CHECKING:
    from siterecon.fleet.metrics import Metrics

log = logging.getLogger(__name__)


class Runner(Protocol):
    def results(self, run: Run, order: Order, entries: list[Entry]) -> Generator[SiteResult, None, None]: ...

    def running(self) -> list[str]: ...


class Fleet:
    """Iterate over it for each site's result as it arrives, or call `run`. Leaving the loop stops the sites.

    A resumed run first gives the results that it kept. `summary` is set, and the index written, however the run ends.
    """

    def __init__(
        self,
        listing: Listing,
        out: Path,
        options: SiteOptions,
        new_runner: Callable[[], Runner],
        write_index: Callable[[FleetSummary, Path], Path | None],
        metrics: "Metrics | None",
    ) -> None:
        self.command = command_of(options)
        self.folder = out
        self.sites = len(listing.entries)
        self.results: list[SiteResult] = []  # in the order in which they came
        self.outcomes: Counter[str] = Counter()
        self.kept = 0
        self.summary: FleetSummary | None = None
        self.index: Path | None = None
        self._listing = listing
        self._options = options
        self._metrics = metrics
        self._new_runner = new_runner
        self._write_index = write_index
        self._runner: Runner | None = None

    def __iter__(self) -> Generator[SiteResult, None, None]:
        runner = self._new_runner()
        self._runner = runner
        served: AbstractContextManager[object] = nullcontext()
        if self._metrics:
            served = self._metrics.served(self.queued, lambda: len(self.running()))
        with served, sole_driver(make_folder(self.folder), self.command):
            run, ledger = self._begin()
            order = Order(
                run=run.id, out=str(self.folder.resolve()), options=self._options, language=current_language()
            )
            done = {result.name for result in self.results}
            pending = [entry for entry in self._listing.entries if entry.name not in done]
            try:
                yield from self.results.copy()
                with closing(runner.results(run, order, pending)) as results:
                    for result in results:
                        self._count(result)
                        yield result
            finally:
                if len(self.results) == self.sites:
                    run = replace(run, finished_at=datetime.now(UTC))
                self._report(run)
                if run.finished_at:  # only now, so that a run whose index could not be written is resumed
                    ledger.save(run)

    def run(self) -> FleetSummary:
        deque(self, maxlen=0)
        assert self.summary is not None
        return self.summary

    def running(self) -> list[str]:
        return self._runner.running() if self._runner else []

    def queued(self) -> int:
        left = self.sites - len(self.results)
        return max(0, left - len(self.running()))

    def _begin(self) -> tuple[Run, Ledger]:
        """Only an unfinished run with the same options is resumed, so no result passes for newer than it is."""
        run = latest_run(self.folder, self.command)
        settings = sha256(msgspec.json.encode(self._options.settings))
        if run and not run.finished_at and not self._asked_the_same(run, settings):
            log.warning(
                msg(
                    "The unfinished run in {folder} had other options, so every site is done afresh.",
                    folder=self.folder,
                )
            )
            run = None
        if run is None or run.finished_at:
            now = datetime.now(UTC)
            options = stored_form(self._options)
            run = Run(id=os.urandom(8).hex(), command=self.command, options=options, sites=0, started_at=now)
        ledger = Ledger(self.folder, self.command, run.id)
        run = replace(run, sites=self.sites, settings_sha256=settings)
        ledger.save(run)
        self.results = ledger.keep_only(self._listing.entries)
        self.kept = len(self.results)
        self.outcomes = Counter(result.outcome for result in self.results)
        if self.kept:
            log.warning(
                msg(
                    "Resuming the run begun {time:%Y-%m-%d %H:%M} UTC: keeping the results of {sites}. "
                    "To start afresh, delete {folder}.",
                    time=run.started_at,
                    sites=counted(self.kept, "site"),
                    folder=run_folder(self.folder, self.command),
                )
            )
        return run, ledger

    def _asked_the_same(self, run: Run, settings_sha256: str) -> bool:
        return run.settings_sha256 in (None, settings_sha256) and is_stored_form(run.options, self._options)

    def _count(self, result: SiteResult) -> None:
        self.results.append(result)
        self.outcomes[result.outcome] += 1
        log_finished(result)
        if self._metrics:
            self._metrics.finished(result)

    def _report(self, run: Run) -> None:
        self.summary = FleetSummary(
            run=run,
            results=sorted(self.results, key=lambda result: result.rank),
            bad_entries=self._listing.bad,
            duplicates=self._listing.duplicates,
            kept=self.kept,
        )
        self.index = self._write_index(self.summary, self.folder)
