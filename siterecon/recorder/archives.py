"""The load of a crawl's run that left no line in runs.jsonl, counted from the WARC file that it wrote."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import Struct
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from siterecon.model.statuses import OVERLOAD_STATUSES
from siterecon.storage.crawl_runs import CrawlRun

_ROUNDING = timedelta(milliseconds=1)  # of a run's duration
_OVERLOADS = frozenset(map(str, OVERLOAD_STATUSES))


class ArchivedRun(Struct, kw_only=True):
    first_url: str
    started_at: datetime
    ended_at: datetime  # when its last request began
    user_agent: str | None = None
    requests: int = 0
    bytes: int = 0
    overloads: int = 0


def unlisted_runs(folder: Path, listed: list[CrawlRun]) -> list[ArchivedRun]:
    """Each run begins a WARC file of its own. Of those that a listed run began, only the first record is read."""
    runs = []
    for path in sorted(folder.glob("crawl-*.warc.gz")):
        with suppress(OSError), path.open("rb") as file:
            run = _unlisted_run(_dated_records(file), listed)
            if run:
                runs.append(run)
    return runs


def _unlisted_run(records: Iterator[tuple[Any, datetime]], listed: list[CrawlRun]) -> ArchivedRun | None:
    _, opened_at = next(records, (None, None))
    if opened_at is None:
        return None
    if any(_was_going(run, opened_at) for run in listed):
        return None
    run = None
    for record, sent_at in records:
        if record.http_headers is None:  # a rendered page
            continue
        if run is None:
            url = record.rec_headers.get_header("WARC-Target-URI")
            run = ArchivedRun(first_url=url, started_at=sent_at, ended_at=sent_at)
        run.started_at = min(run.started_at, sent_at)
        run.ended_at = max(run.ended_at, sent_at)
        _count(record, run)
    return run


def _count(record: Any, run: ArchivedRun) -> None:
    if record.rec_type == "request":
        run.requests += 1
        run.user_agent = run.user_agent or record.http_headers.get_header("User-Agent")
        return
    run.bytes += max(record.payload_length, 0)
    if record.http_headers.get_statuscode() in _OVERLOADS:
        run.overloads += 1


def _was_going(run: CrawlRun, moment: datetime) -> bool:
    return run.started_at - _ROUNDING <= moment <= run.ended_at + _ROUNDING


def _dated_records(file: BinaryIO) -> Iterator[tuple[Any, datetime]]:
    """Up to the first that is not whole, since a kill may have cut the last one short."""
    with suppress(ArchiveLoadFailed, EOFError, zlib.error, ValueError, AttributeError):  # the last, for a cut head
        for record in ArchiveIterator(file):
            yield record, datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
