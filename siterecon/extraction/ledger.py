"""The rows of every page, kept in the crawl's state and committed with the page."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from siterecon.crawler.store import Store
from siterecon.extraction.fields import Value
from siterecon.extraction.reader import TableReader, Tally
from siterecon.extraction.source import Source
from siterecon.extraction.tables import SOURCE_URL
from siterecon.formats.url_keys import url_key
from siterecon.model.crawl import PageRecord
from siterecon.model.extraction import FieldSummary, Misfit, TableSummary
from siterecon.model.messages import msg
from siterecon.version import __version__

MAX_EXAMPLES = 3

_PAGE_URL = re.compile("https?://[^/]+/")
# A page that no longer gives rows stays listed, with `warc` NULL, so that its rows are known to be ours to delete.
_TABLES = (
    """CREATE TABLE IF NOT EXISTS extracted_pages (
        name TEXT, page INTEGER, warc INTEGER, offset INTEGER, tally BLOB, PRIMARY KEY (name, page)
    ) WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS extracted_rows (
        name TEXT, page INTEGER, position INTEGER, key TEXT, content TEXT, digest TEXT, keyless INTEGER, cells BLOB,
        PRIMARY KEY (name, page, position)
    )""",
    """CREATE TABLE IF NOT EXISTS extracted_files (
        name TEXT, page INTEGER, position INTEGER, cell INTEGER, url TEXT, PRIMARY KEY (name, page, position, cell)
    ) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS extracted_keys ON extracted_rows (name, key, page, position, content)",
    "CREATE TEMP TABLE IF NOT EXISTS held (key TEXT PRIMARY KEY, digest TEXT, url TEXT) WITHOUT ROWID",
)
_SAME_PLACE = "pages.page = kept.id AND pages.warc = kept.warc AND pages.offset = kept.offset"
# Of the items with one key, the row is that of the page which was found first.
_ROWS = """
SELECT key, digest, cells FROM extracted_rows AS this WHERE name = :name AND NOT EXISTS (
    SELECT 1 FROM extracted_rows AS other INDEXED BY extracted_keys
    WHERE other.name = :name AND other.key = this.key AND (other.page, other.position) < (this.page, this.position)
)
"""

_encode = msgspec.json.Encoder().encode
_decode_cells = msgspec.json.Decoder(list[Value]).decode
_decode_tally = msgspec.json.Decoder(Tally).decode


class Row(NamedTuple):
    key: str
    digest: str  # of the cells
    cells: list[Value]  # the fields, the source URL and the fetch time


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


class Ledger:
    """The rows of one table."""

    def __init__(self, store: Store, reader: TableReader) -> None:
        self.table = reader.table
        self.wants = reader.wants
        self._reader = reader
        self._db = store.db
        self._pages = store.pages
        self._name = reader.table.name
        self._key_columns = [self.table.columns.index(name) for name in self.table.key]
        self.file_columns = [column for column, rule in enumerate(self.table.fields.values()) if rule.type == "file"]

    @classmethod
    def open(cls, store: Store, reader: TableReader) -> "Ledger":
        """Rows that were made by other rules are forgotten."""
        for statement in _TABLES:
            store.db.execute(statement)
        ledger = cls(store, reader)
        fact = f"rules of {reader.table.name}"
        rules = _digest(_encode([__version__, replace(reader.table, output="")]))
        if store.fact(fact, str) != rules:
            ledger._forget("TRUE")
            store.remember(fact, rules)
        return ledger

    def add(self, record: PageRecord, source: Source | None) -> list[Row]:
        """In place of the rows that the URL gave before. A file's cell stays empty until `place_files`."""
        query = "SELECT id, warc, offset FROM kept_pages WHERE key = ?"
        page_id, *place = self._db.execute(query, (url_key(record.url),)).fetchone()
        page = (self._name, page_id)
        found: list[list[Value]] = []
        tally = None
        if source and self._reader.can_read(source):
            found, tally = self._reader.read(source)
        origin: list[Value] = [record.url, record.fetched_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")]
        rows = []
        entries = []
        files = []
        for position, values in enumerate(found):
            cells = values + origin
            for column in self.file_columns:
                if cells[column]:
                    file_url = str(cells[column]).partition("#")[0]
                    files.append((*page, position, column, file_url))
                cells[column] = None
            keyless = self._is_keyless(values)
            identity = [None, record.url, position] if keyless else [cells[column] for column in self._key_columns]
            line = _encode(cells)
            row = Row(_digest(_encode([self._site, identity])), _digest(line), cells)
            rows.append(row)
            entries.append((*page, position, row.key, _digest(_encode(values)), row.digest, keyless, line))
        self._db.execute("DELETE FROM extracted_rows WHERE name = ? AND page = ?", page)
        self._db.executemany("INSERT INTO extracted_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)
        if self.file_columns:
            self._db.execute("DELETE FROM extracted_files WHERE name = ? AND page = ?", page)
            self._db.executemany("INSERT INTO extracted_files VALUES (?, ?, ?, ?, ?)", files)
        self._db.execute(
            "REPLACE INTO extracted_pages VALUES (?, ?, ?, ?, ?)", (*page, *place, tally and _encode(tally))
        )
        return rows

    def _is_keyless(self, values: list[Value]) -> bool:
        if self.table.key == [SOURCE_URL]:
            return False
        key_values = [values[column] for column in self._key_columns if column < len(values)]
        return all(value is None for value in key_values)

    def file_urls(self, page_url: str | None = None) -> list[str]:
        """What the fields of type `file` point to, on one page or on all."""
        if not self.file_columns:
            return []
        query = "SELECT url FROM extracted_files WHERE name = ?"
        if page_url is None:
            return [url for (url,) in self._db.execute(query, (self._name,))]
        query += " AND page = (SELECT id FROM kept_pages WHERE key = ?)"
        return [url for (url,) in self._db.execute(query, (self._name, url_key(page_url)))]

    def place_files(self, paths: Mapping[str, str]) -> None:
        """Write each file's path into its cell, and empty the cells of those that have none."""
        one_row = "WHERE name = ? AND page = ? AND position = ?"
        files = self._db.execute("SELECT * FROM extracted_files WHERE name = ?", (self._name,)).fetchall()
        for *row, column, url in files:
            (line,) = self._db.execute(f"SELECT cells FROM extracted_rows {one_row}", row).fetchone()
            cells = _decode_cells(line)
            if cells[column] != paths.get(url):
                cells[column] = paths.get(url)
                line = _encode(cells)
                self._db.execute(
                    f"UPDATE extracted_rows SET cells = ?, digest = ? {one_row}", (line, _digest(line), *row)
                )

    @cached_property
    def _site(self) -> str:
        """Part of every key, so that crawls of several sites can fill one table."""
        return self._pages.first_host()

    def drop_outdated(self) -> None:
        """The rows of pages that are gone, reserved, or stored anew since they were read."""
        self._forget(f"NOT EXISTS (SELECT 1 FROM kept_pages AS kept WHERE {_SAME_PLACE})")

    def _forget(self, condition: str) -> None:
        chosen = (
            f"name = :name AND page IN (SELECT page FROM extracted_pages AS pages WHERE name = :name AND {condition})"
        )
        for change in (
            "DELETE FROM extracted_rows",
            "DELETE FROM extracted_files",
            "UPDATE extracted_pages SET warc = NULL, tally = NULL",
        ):
            self._db.execute(f"{change} WHERE {chosen}", {"name": self._name})

    def unread(self) -> set[str]:
        """The URLs of stored pages that the table wants and lacks."""
        found = self._db.execute(
            "SELECT json_extract(CAST(record AS TEXT), '$.url') FROM kept_pages AS kept"
            f" WHERE NOT EXISTS (SELECT 1 FROM extracted_pages AS pages WHERE name = ? AND {_SAME_PLACE})",
            (self._name,),
        )
        return {url for (url,) in found if self.wants(url)}

    def rows(self) -> Iterator[Row]:
        return self._select(_ROWS)

    def _select(self, query: str) -> Iterator[Row]:
        for key, digest, cells in self._db.execute(f"{query} ORDER BY page, position", {"name": self._name}):
            yield Row(key, digest, _decode_cells(cells))

    def differences(self, held: Iterable[tuple[str, str, str]]) -> tuple[Iterator[Row], Iterator[str]]:
        """Given the key, digest and source URL of a database's rows: the rows to write, and the keys to delete."""
        self._db.execute("DELETE FROM held")
        self._db.executemany("REPLACE INTO held VALUES (?, ?, ?)", held)
        due = f"{_ROWS} AND NOT EXISTS (SELECT 1 FROM held WHERE held.key = this.key AND held.digest = this.digest)"
        return self._select(due), self._surplus()

    def _surplus(self) -> Iterator[str]:
        unknown = "SELECT key, url FROM held WHERE key NOT IN (SELECT key FROM extracted_rows WHERE name = ?)"
        return (key for key, url in self._db.execute(unknown, (self._name,)) if self._is_own_page(url))

    def _is_own_page(self, url: str | None) -> bool:
        """Rows from pages that this crawl has not seen are another crawl's, and stay."""
        if not url or not _PAGE_URL.match(url):  # others may have written to the table
            return False
        known = self._pages.find(url)
        if known is None:
            return False
        query = "SELECT 1 FROM extracted_pages WHERE name = ? AND page = ?"
        gave_rows = self._db.execute(query, (self._name, known.id)).fetchone() is not None
        return gave_rows or (known.is_settled and self.wants(url))

    def summarise(self, output: str, paths: Mapping[str, str]) -> TableSummary:
        """`paths` has the files that were saved."""
        totals = _Totals(len(self.table.fields))
        name = (self._name,)
        query = "SELECT url, tally FROM extracted_pages JOIN kept_pages ON id = page WHERE name = ? AND tally NOT NULL"
        for url, tally in self._db.execute(query, name):
            totals.add_page(url, _decode_tally(tally))
        query = "SELECT cell, kept.url, files.url FROM extracted_files AS files JOIN kept_pages AS kept ON id = page"
        for column, page_url, url in self._db.execute(f"{query} WHERE name = ?", name):
            if url not in paths:
                reason = msg(
                    "the file is not stored; skipped.jsonl or pages.jsonl says why, if a crawl has asked for it"
                )
                totals.add_misfits(column, 1, Misfit(page_url, url, reason))
        found, fruitful, keyless = self._db.execute(
            "SELECT count(*), count(DISTINCT page), total(keyless) FROM extracted_rows WHERE name = ?", name
        ).fetchone()
        rows, conflicts = self._db.execute(
            "SELECT count(*), total(differs) FROM"
            " (SELECT min(content) != max(content) AS differs FROM extracted_rows WHERE name = ? GROUP BY key)",
            name,
        ).fetchone()
        return TableSummary(
            name=self._name,
            output=output,
            pages=totals.pages,
            barren_pages=totals.pages - fruitful,
            cut_pages=totals.cut_pages,
            items=totals.items,
            rows=rows,
            repeats=found - rows,
            conflicts=int(conflicts),
            keyless=int(keyless) if self.table.key else 0,
            fields=[totals.of_field(column, field) for column, field in enumerate(self.table.fields)],
        )


class _Totals:
    """The tallies of a table's pages, added up."""

    def __init__(self, fields: int) -> None:
        self.pages = 0
        self.cut_pages = 0
        self.items = 0
        self._empty = [0] * fields
        self._misfits = [0] * fields
        self._examples: list[list[Misfit]] = [[] for _ in range(fields)]

    def add_page(self, url: str, tally: Tally) -> None:
        self.pages += 1
        self.cut_pages += tally.is_cut
        self.items += tally.items
        for column, count in enumerate(tally.empty):
            self._empty[column] += count
        for column, example in tally.examples.items():
            self.add_misfits(column, tally.misfits[column], Misfit(url, *example))

    def add_misfits(self, column: int, count: int, example: Misfit) -> None:
        self._misfits[column] += count
        if len(self._examples[column]) < MAX_EXAMPLES:
            self._examples[column].append(example)

    def of_field(self, column: int, name: str) -> FieldSummary:
        return FieldSummary(
            name=name, empty=self._empty[column], misfits=self._misfits[column], examples=self._examples[column]
        )
