"""Sorts a dataset's records by site, and their verdicts back into the file's order, on disk."""

import hashlib
import logging
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from siterecon.datasets.reading.records import Record, url_in
from siterecon.formats.urls import origin_of, site_key, site_url
from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.fleet import Entry
from siterecon.model.messages import msg

MAX_WARNINGS = 100

_MAX_SHOWN_CHARACTERS = 200  # of a bad line
_SCHEME = re.compile(r"((?<![a-z])[a-z]++://)", re.IGNORECASE)
_USER_AND_COLON = re.compile(r"(?<!\S)(?!mailto:)/*+[^\s:/]*+:\S")
_USER = re.compile(r"(?<=://)[^/?#\s]*@")
_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE records (site TEXT, url TEXT, line INTEGER, text TEXT);
CREATE TABLE verdicts (line INTEGER, json BLOB);
"""

# The site, or "" for a bad line; the canonical URL, or the line's problem; the line; its text where that differs.
Row = tuple[str, str, int, str | None]

log = logging.getLogger(__name__)


@contextmanager
def spooling() -> Iterator["Spool"]:
    """With no name, SQLite keeps the database in a temporary file that is gone however the process ends."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.executescript(_TABLES)
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise SiteReconError(
            msg("The URLs could not be sorted: {error}. Point TMPDIR at a disk with more room.", error=error)
        ) from None


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.bad_lines = 0

    def add(self, records: Iterable[Record], path: Path) -> None:
        self._database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", self._rows(records, path))
        if self.bad_lines > MAX_WARNINGS:
            log.warning(msg("{count:,} more bad lines are among the verdicts.", count=self.bad_lines - MAX_WARNINGS))

    def by_site(self) -> Iterator[tuple[str, Iterator[Row]]]:
        """Each site's rows by URL. The bad lines come first."""
        return groupby(self._database.execute("SELECT * FROM records ORDER BY site, url"), itemgetter(0))

    def write_urls(self, folder: Path) -> dict[str, Entry]:
        """A file for each site, with each of its URLs once."""
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{os.urandom(4).hex()}.part"
        entries = {}
        for site, rows in self.by_site():
            if site:
                urls = (url for url, _ in groupby(rows, itemgetter(1)))
                entries[site] = _write_site(urls, draft)
        return entries

    def add_verdicts(self, verdicts: Iterable[tuple[int, bytes]]) -> None:
        self._database.executemany("INSERT INTO verdicts VALUES (?, ?)", verdicts)

    def verdicts(self) -> Iterator[bytes]:
        return map(itemgetter(0), self._database.execute("SELECT json FROM verdicts ORDER BY line"))

    def _rows(self, records: Iterable[Record], path: Path) -> Iterator[Row]:
        for record in records:
            url = None if record.problem else url_in(record.text)
            site = url and _site_at(origin_of(url))
            if url and site:
                text = _shown_text(record, url)
                yield site, url, record.line, None if text == url else text
                continue
            problem = record.problem or msg("It is not an http or https URL.")
            self.bad_lines += 1
            if self.bad_lines <= MAX_WARNINGS:
                log.warning(msg("{path}, line {line}: {problem}", path=path, line=record.line, problem=problem))
            yield "", problem, record.line, _shown_bad_text(record.text)


def _shown_text(record: Record, url: str) -> str:
    """The URL as the file has it, unless it holds a user name or password."""
    if record.text.count("@") > url.count("@"):
        return url
    return record.text


def _shown_bad_text(text: str) -> str:
    shown = "".join(map(_without_password, _SCHEME.split(text)))
    return _USER.sub("", shown)[:_MAX_SHOWN_CHARACTERS]


def _without_password(address: str) -> str:
    """A password that was not escaped may hold any character, so all from `user:` to the last `@` goes."""
    login, _, rest = address.rpartition("@")
    user = _USER_AND_COLON.search(login)
    if user is None:
        return address
    return login[: user.start()] + rest


@lru_cache(maxsize=16_384)
def _site_at(origin: str) -> str | None:
    """The host without `www.`, and any port. None if no host can have that name."""
    try:
        url = site_url(origin)
    except InputError:
        return None
    return site_key(url)


def _write_site(urls: Iterator[str], draft: Path) -> Entry:
    digest = hashlib.sha256()
    with draft.open("wb") as file:
        for url in urls:
            line = f"{url}\n".encode()
            digest.update(line)
            file.write(line)
    name = digest.hexdigest()[:32]
    draft.replace(draft.with_name(name))
    return Entry(origin_of(url) + "/", name)
