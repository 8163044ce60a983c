"""What is asked of a database, and how one is kept in step with the ledger."""

import logging
import queue
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Protocol, TypeVar

from siterecon.extraction.ledger import Ledger, Row
from siterecon.extraction.tables import DIGEST, FETCHED_AT, KEY, SOURCE_URL, Table
from siterecon.model.messages import msg

TIMEOUT_SECONDS = 20
BATCH_ROWS = 500

_BATCH_SECONDS = 1.0
_WAITING_PAGES = 200
_REST_SECONDS = 5.0  # after a failure

T = TypeVar("T")
log = logging.getLogger(__name__)


class DatabaseError(Exception):
    """Its message holds no password."""


class Database(Protocol):
    """One table in a database. Each method connects for itself, and may raise DatabaseError."""

    label: str

    def create(self) -> None:
        """Make the table, or add the columns that it lacks."""

    def held(self) -> Iterator[tuple[str, str, str]]:
        """Each row's key, digest and source URL."""

    def write(self, rows: list[Row]) -> None:
        """In one transaction, in place of any rows with their keys."""

    def delete(self, keys: list[str]) -> None: ...

    def close(self) -> None: ...


def column_types(table: Table) -> dict[str, str]:
    """In the order of a row's key, cells and digest."""
    fields = {name: rule.type if rule.type in ("number", "date") else "text" for name, rule in table.fields.items()}
    return {KEY: "hash", **fields, SOURCE_URL: "text", FETCHED_AT: "time", DIGEST: "hash"}


def missing_columns(table: Table, wanted: Mapping[str, object], found: Mapping[str, object]) -> list[str]:
    """Both map names to the database's own types. A table that something else made is never changed."""
    found = {name.lower(): kind for name, kind in found.items()}
    if not {KEY, DIGEST} <= found.keys():
        raise DatabaseError(
            msg("it has a table {name} that siterecon did not make, so ours needs another name", name=table.name)
        )
    for name in table.fields:
        found_type = found.get(name.lower())
        if found_type is not None and found_type != wanted[name]:
            raise DatabaseError(
                msg(
                    "the column {name}.{other_name} has another type than its field, and must be dropped",
                    name=table.name,
                    other_name=name,
                )
            )
    return [name for name in wanted if name.lower() not in found]


def synchronise(database: Database, ledger: Ledger) -> None:
    """Goes by what the database really holds, so it mends whatever a crash or an outage left."""
    database.create()
    due, surplus = ledger.differences(database.held())
    for rows in batches(due):
        database.write(rows)
    for keys in batches(surplus):
        database.delete(keys)


def batches(items: Iterable[T], size: int = BATCH_ROWS) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class Feed:
    """Sends rows while the crawl runs, and never holds it up. What it has to drop, `synchronise` sends."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting = queue.Queue[list[Row]](_WAITING_PAGES)
        self._due = threading.Event()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def offer(self, rows: list[Row]) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(rows)
        if self._waiting.qsize() > _WAITING_PAGES // 2:
            self._due.set()
        if self._thread is None:
            self._thread = threading.Thread(target=self._send, name="siterecon-rows", daemon=True)
            self._thread.start()

    def stop(self, wait_seconds: float) -> bool:
        """False if a write is still under way."""
        self._stopped.set()
        self._due.set()
        if self._thread is None:
            return True
        self._thread.join(wait_seconds)
        return not self._thread.is_alive()

    def _take_waiting(self) -> Iterable[Row]:
        """One row for each key: that of the page which came first."""
        pages = [self._waiting.get() for _ in range(self._waiting.qsize())]
        by_key = {row.key: row for page in reversed(pages) for row in page}
        return by_key.values()

    def _send(self) -> None:
        is_away = False
        while not self._stopped.is_set():
            self._due.wait(_BATCH_SECONDS)
            self._due.clear()
            try:
                for rows in batches(self._take_waiting()):
                    if self._stopped.is_set():
                        return
                    self._database.write(rows)
                    is_away = False
            except DatabaseError as error:
                if not is_away:
                    log.warning(
                        msg(
                            "{database} takes no rows now: {error}. They are kept for later.",
                            database=self._database.label,
                            error=error,
                        )
                    )
                is_away = True
                self._stopped.wait(_REST_SECONDS)
