"""One extraction, from checked rules to outputs that are up to date."""

import time
from pathlib import Path

from msgspec.structs import replace

from siterecon.crawler.outputs import Output
from siterecon.crawler.store import Store
from siterecon.extraction.database import TIMEOUT_SECONDS, Database, DatabaseError, Feed, synchronise
from siterecon.extraction.destinations import destination_of, within
from siterecon.extraction.files import FILE_SUFFIXES, write_rows
from siterecon.extraction.ledger import Ledger
from siterecon.extraction.reader import TableReader
from siterecon.extraction.rules import read_rules
from siterecon.extraction.saved_files import save_files
from siterecon.extraction.source import source_of
from siterecon.formats.html import Page
from siterecon.model.crawl import CrawlSummary, Ending, PageRecord
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from siterecon.model.extraction import ExtractionSummary
from siterecon.model.messages import msg
from siterecon.storage.files import PathLike

_RETRY_PAUSES_SECONDS = (0.5, 2.0)
_COMMIT_PAGES = 200
_HURRIED_BYTES = 4 << 20  # of state; a larger one is not written out after Ctrl-C
_NEXT_STEP = msg("No row is lost: `siterecon extract` on the crawl's folder, or the same crawl again, writes them.")


class Job:
    """Rules that have been checked."""

    def __init__(self, source: str, tables: list[tuple[TableReader, Path | Database]]) -> None:
        self._source = source
        self._tables = tables

    def start(self, store: Store) -> "Extraction":
        outlets = []
        for reader, destination in self._tables:
            if isinstance(destination, Path):
                destination = within(store.folder, destination, reader.table, self._source)
            outlets.append(_Outlet(Ledger.open(store, reader), destination))
        return Extraction(store, outlets)


def prepare(path: PathLike) -> Job:
    """Raises InputError for whatever is wrong with the rules or their databases."""
    readers = [TableReader(table) for table in read_rules(path)]
    destinations = [
        destination_of(reader.table, msg("{path}, table {name}", path=path, name=reader.table.name))
        for reader in readers
    ]
    paths = [str(destination).lower() for destination in destinations if isinstance(destination, Path)]
    files = [name for name in paths if name.endswith(FILE_SUFFIXES)]
    if len(set(files)) < len(files):
        raise InputError(
            msg("{path}: two tables have the same file as their output. Put {{table}} in its name.", path=path)
        )
    return Job(str(path), list(zip(readers, destinations, strict=True)))


class _Outlet:
    """A table's rows and where they go."""

    def __init__(self, ledger: Ledger, destination: Path | Database) -> None:
        self.ledger = ledger
        self._destination = destination
        self.feed: Feed | None = None
        if isinstance(destination, Path):
            self.label = str(destination)
        else:
            self.label = destination.label
            self.feed = Feed(destination)

    def deliver(self, hurry: bool) -> str | None:
        """What went wrong, if anything did."""
        destination = self._destination
        try:
            if isinstance(destination, Path):
                write_rows(destination, self.ledger.table, self.ledger.rows())
            elif hurry:
                return msg("The crawl was stopped before {label} had every row.", label=self.label)
            else:
                self._synchronise(destination)
        except (DatabaseError, OSError) as error:
            return msg(
                "{label} could not be written to: {error}.",
                label=self.label,
                error=error.strerror if isinstance(error, OSError) else error,
            )
        return None

    def _synchronise(self, database: Database) -> None:
        if self.feed and not self.feed.stop(3 * TIMEOUT_SECONDS):
            raise DatabaseError(msg("it does not answer"))
        deadline = time.monotonic() + TIMEOUT_SECONDS
        pauses = list(_RETRY_PAUSES_SECONDS)
        while True:
            try:
                return synchronise(database, self.ledger)
            except DatabaseError:
                if not pauses or time.monotonic() > deadline:
                    raise
                time.sleep(pauses.pop(0))
            finally:
                database.close()


class Extraction(Output):
    def __init__(self, store: Store, outlets: list[_Outlet]) -> None:
        self._store = store
        self._outlets = outlets
        self._ledgers = [outlet.ledger for outlet in outlets]
        self._saves_files = any(ledger.file_columns for ledger in self._ledgers)

    def take(self, record: PageRecord, exchange: Exchange, page: Page | None) -> None:
        outlets = [outlet for outlet in self._outlets if outlet.ledger.wants(record.url)]
        if not outlets:
            return
        source = source_of(exchange, page, record.fetched_at)
        for outlet in outlets:
            rows = outlet.ledger.add(record, source)
            if rows and outlet.feed:
                outlet.feed.offer(rows)

    def assets_of(self, record: PageRecord, exchange: Exchange, page: Page | None) -> list[str]:
        return self._files_to_fetch(record) if self._saves_files else []

    def stored_assets(self) -> list[tuple[PageRecord, list[str]]]:
        if not self._saves_files:
            return []
        self._read_stored(self._unread())
        found = ((record, self._files_to_fetch(record)) for record in self._store.pages.kept_records())
        return [(record, urls) for record, urls in found if urls]

    def _files_to_fetch(self, record: PageRecord) -> list[str]:
        """A file that turns out to be a page leads to no more, or the crawl could leave its scope without end."""
        pages = self._store.pages
        urls = [url for ledger in self._ledgers for url in ledger.file_urls(record.url)]
        if not urls or pages.is_asset(record.url):
            return []
        return [url for url in urls if not pages.is_unfollowed(url)]

    def finish(self, summary: CrawlSummary) -> CrawlSummary:
        return replace(summary, extraction=self.deliver(hurry=summary.ending is Ending.INTERRUPTED))

    def deliver(self, hurry: bool) -> ExtractionSummary:
        """In a hurry no database is waited for, and files are written only if that is quick."""
        for outlet in self._outlets:
            if outlet.feed:
                outlet.feed.stop(0)
        problem = msg("The crawl was stopped before the output had every row.")
        stopped = ExtractionSummary(tables=[], error=f"{problem} {_NEXT_STEP}")
        if hurry and (self._saves_files or self._state_bytes() > _HURRIED_BYTES):
            return stopped
        unread = self._unread()
        if unread and hurry:
            return stopped
        self._read_stored(unread)
        paths = self._save_files()
        problems = dict.fromkeys(filter(None, [outlet.deliver(hurry) for outlet in self._outlets]))
        tables = [outlet.ledger.summarise(outlet.label, paths) for outlet in self._outlets]
        if problems:
            return ExtractionSummary(tables=tables, error=" ".join([*problems, _NEXT_STEP]))
        return ExtractionSummary(tables=tables)

    def _unread(self) -> dict[Ledger, set[str]]:
        for ledger in self._ledgers:
            ledger.drop_outdated()
        self._store.commit()
        unread = {ledger: ledger.unread() for ledger in self._ledgers}
        return {ledger: urls for ledger, urls in unread.items() if urls}

    def _save_files(self) -> dict[str, str]:
        if not self._saves_files:
            return {}
        paths = save_files(self._store, {url for ledger in self._ledgers for url in ledger.file_urls()})
        for ledger in self._ledgers:
            ledger.place_files(paths)
        self._store.commit()
        return paths

    def _state_bytes(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._store.db.execute(query).fetchone()[0])

    def _read_stored(self, unread: dict[Ledger, set[str]]) -> None:
        """The pages of runs that had other rules, or none."""
        if not unread:
            return
        wanted = set[str]().union(*unread.values())
        stored = self._store.pages.kept(lambda record: record.url in wanted)
        for number, (record, exchange) in enumerate(stored, 1):
            source = source_of(exchange, Page.of(exchange), record.fetched_at)
            for ledger, urls in unread.items():
                if record.url in urls:
                    ledger.add(record, source)
            if number % _COMMIT_PAGES == 0:
                self._store.commit()
        self._store.commit()
