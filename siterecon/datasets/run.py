"""A check: the dataset is sorted by site, the sites are run as a fleet, and the results are stored."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from isal import igzip
from msgspec import Struct

from siterecon.config.checking import CheckOptions
from siterecon.datasets.journal import Judged, journal_folder, urls_folder
from siterecon.datasets.keeping import check_keep, keep_allowed
from siterecon.datasets.reading import open_dataset
from siterecon.datasets.reading.records import Dataset, no_urls
from siterecon.datasets.site import time_text
from siterecon.datasets.spool import Spool, spooling
from siterecon.datasets.tally import SiteTally, bad_verdicts
from siterecon.fleet.listing import Listing
from siterecon.fleet.run import Fleet, Runner
from siterecon.model.check import Answer, CheckSummary, Counts
from siterecon.model.fleet import Entry, FleetSummary
from siterecon.model.messages import msg
from siterecon.signing.files import sign_results
from siterecon.signing.http import load_signer
from siterecon.storage.checks import CHECK_NAME, SITES_NAME, VERDICTS_NAME, Check, load_check, read_verdicts
from siterecon.storage.files import file_sha256, make_folder, pretty_json, write_file
from siterecon.storage.history import HISTORY_FOLDER, next_entry
from siterecon.version import __version__

if TYPE_CHECKING:
    from siterecon.fleet.metrics import Metrics

_LINES_A_WRITE = 4096


class CheckJob(Struct, frozen=True, kw_only=True):
    dataset: Path
    column: str | None
    keep: Path | None
    folder: Path
    options: CheckOptions


class _Totals(Struct):
    counts: Counts
    requests: int = 0
    bytes: int = 0

    def add(self, site: SiteTally) -> None:
        for answer in Answer:
            self.counts.add(answer, getattr(site.counts, answer))
        self.requests += site.requests
        self.bytes += site.bytes


def run_check(
    job: CheckJob,
    new_runner: Callable[[], Runner],
    metrics: "Metrics | None",
    on_progress: Callable[[int, int], None],
) -> Check:
    """The whole file is read before the first request, so a fault in it costs no site anything."""
    load_signer(job.options.signing)  # the verdicts are signed here, also where workers make them
    if job.keep:
        check_keep(job.dataset, job.keep)
    with spooling() as spool:
        with open_dataset(job.dataset, job.column) as dataset:
            spool.add(dataset.records, job.dataset)
        entries = spool.write_urls(urls_folder(make_folder(job.folder)))
        if not (entries or spool.bad_lines):
            raise no_urls(job.dataset)
        results = _Results(job, dataset, spool, entries)
        listing = Listing(list(entries.values()), [], 0)
        fleet = Fleet(listing, job.folder, job.options, new_runner, results.store, metrics)
        on_progress(0, fleet.sites)
        with closing(iter(fleet)) as sites:
            for done, _ in enumerate(sites, 1):
                on_progress(done, fleet.sites)
    assert fleet.index and fleet.summary
    shutil.rmtree(journal_folder(job.folder, fleet.summary.run.id), ignore_errors=True)
    return load_check(fleet.index)


class _Results:
    def __init__(self, job: CheckJob, dataset: Dataset, spool: Spool, entries: dict[str, Entry]) -> None:
        self._job = job
        self._dataset = dataset
        self._spool = spool
        self._entries = entries

    def store(self, fleet: FleetSummary, folder: Path) -> Path | None:
        """Once every site is done, add the check to the folder's history. Until this has succeeded, it can resume."""
        if fleet.run.finished_at is None:
            return None
        draft = folder / HISTORY_FOLDER / "writing"
        draft.mkdir(parents=True, exist_ok=True)
        totals = self._write_sites(fleet, draft / SITES_NAME)
        self._write_verdicts(draft / VERDICTS_NAME)
        if self._job.keep:
            keep_allowed(self._job.dataset, self._job.column, read_verdicts(draft), self._job.keep)
        summary = pretty_json(self._summary(fleet, totals, draft))
        write_file(draft / CHECK_NAME, summary)
        sign_results(draft, self._job.options.signing)
        entry = draft.rename(next_entry(draft.parent, fleet.run.started_at))
        write_file(folder / CHECK_NAME, summary)
        latest = [f"{HISTORY_FOLDER}/{entry.name}/{name}" for name in (CHECK_NAME, SITES_NAME, VERDICTS_NAME)]
        sign_results(folder, self._job.options.signing, [CHECK_NAME, *latest])
        shutil.rmtree(urls_folder(folder), ignore_errors=True)
        return entry

    def _write_sites(self, fleet: FleetSummary, path: Path) -> _Totals:
        now = time_text(int(time.time()))
        journals = journal_folder(self._job.folder, fleet.run.id)
        failures = {result.name: result.reason for result in fleet.results if result.failed}
        totals = _Totals(Counts(unknown=self._spool.bad_lines))
        with path.open("wb") as file:
            for site, rows in self._spool.by_site():
                if not site:
                    self._spool.add_verdicts(bad_verdicts(rows, now))
                    continue
                entry = self._entries[site]
                why = failures.get(entry.name) or msg("its verdict is not in the folder, which every worker must share")
                tally = SiteTally()
                unknown = Judged(0, Answer.UNKNOWN, why, now)
                self._spool.add_verdicts(tally.verdicts(rows, journals / entry.name, unknown))
                result = tally.result(site, entry.site, self._job.options.visitor(entry.site))
                file.write(msgspec.json.encode(result) + b"\n")
                totals.add(tally)
        return totals

    def _write_verdicts(self, path: Path) -> None:
        verdicts = self._spool.verdicts()
        with igzip.open(path, "wb") as file:  # type: ignore[no-untyped-call]
            while lines := list(islice(verdicts, _LINES_A_WRITE)):
                file.write(b"\n".join(lines) + b"\n")

    def _summary(self, fleet: FleetSummary, totals: _Totals, folder: Path) -> CheckSummary:
        job = self._job
        visitor = job.options.visitor()
        return CheckSummary(
            version=__version__,
            file=job.dataset.name,
            format=self._dataset.format,
            column=self._dataset.column,
            agent=visitor.identity.agent,
            user_agent=visitor.identity.user_agent,
            contact=visitor.identity.contact,
            purpose=visitor.purpose,
            pages=job.options.pages,
            delay_seconds=job.options.delay,
            started_at=fleet.run.started_at,
            finished_at=datetime.now(UTC),
            counts=totals.counts,
            bad_lines=self._spool.bad_lines,
            sites=len(self._entries),
            requests=totals.requests,
            bytes=totals.bytes,
            kept_in=job.keep.name if job.keep else None,
            verdicts_sha256=file_sha256(folder / VERDICTS_NAME),
            sites_sha256=file_sha256(folder / SITES_NAME),
        )
