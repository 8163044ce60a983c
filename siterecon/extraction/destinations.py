"""Where a table's `output` leads: to a file, or to a database."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from siterecon.crawler.login import VARIABLE_REFERENCE, required_variable
from siterecon.crawler.store import CHANGES_NAME, PAGES_NAME, SKIPPED_NAME
from siterecon.crawler.store.database import STATE_NAME
from siterecon.extraction.database import Database, DatabaseError
from siterecon.extraction.files import FILE_SUFFIXES
from siterecon.extraction.parquet import PAGES_PARQUET_NAME, require_parquet
from siterecon.extraction.sqlite import SQLITE_SUFFIXES, SqliteTable
from siterecon.extraction.tables import Table
from siterecon.model.errors import InputError, install_advice
from siterecon.model.messages import msg
from siterecon.storage.crawl_runs import RUNS_NAME

_CRAWLS_OWN = (STATE_NAME, PAGES_NAME, SKIPPED_NAME, CHANGES_NAME, RUNS_NAME, PAGES_PARQUET_NAME)


def destination_of(table: Table, where: str) -> Path | Database:
    """A relative path is meant within the crawl's folder, which is not known yet."""
    output = _expanded(table.output.strip()).replace("{table}", table.name)
    if "://" in output:
        return _connected(output, table, where)
    path = Path(os.path.normpath(os.path.expanduser(output)))  # noqa: PTH111  # Path's raises for an unknown user
    suffix = path.suffix.lower()
    if suffix not in FILE_SUFFIXES + SQLITE_SUFFIXES or "\x00" in output:
        # Not quoted: it may be a mistyped URL with a password in it.
        raise InputError(
            msg(
                "{where}: output must end in .jsonl, .csv, .parquet or .sqlite, or be a database URL. Correct it.",
                where=where,
            )
        )
    if suffix == ".parquet":
        require_parquet()
    if path.name.lower() in _CRAWLS_OWN and not _is_in_subfolder(path):
        raise InputError(
            msg(
                "{where}: {name} is the name of one of the crawl's own files. Choose another output.",
                where=where,
                name=path.name,
            )
        )
    if path.is_absolute():
        if not _can_be_written(path):
            raise InputError(
                msg("{where}: {path} cannot be written to. Choose another output.", where=where, path=path)
            )
        return within(path.parent, path, table, where)
    return path


def _is_in_subfolder(path: Path) -> bool:
    if path.is_absolute() or path.parts[0] == "..":
        return False
    return len(path.parts) > 1


def _can_be_written(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112  # Path's raises where a folder may not be entered
        return False
    nearest = next(parent for parent in path.parents if os.access(parent, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def within(folder: Path, path: Path, table: Table, where: str) -> Path | Database:
    if path.suffix.lower() in FILE_SUFFIXES:
        return folder / path
    return _created(SqliteTable(folder / path, table), where)


def _expanded(output: str) -> str:
    """A variable that stands for the user or the password may hold any character."""

    def expand(reference: re.Match[str]) -> str:
        value = required_variable(reference[1])
        before, after = output[: reference.start()], output[reference.end() :]
        if "://" in before and "@" in after:
            return quote(value, safe="")
        return value

    return VARIABLE_REFERENCE.sub(expand, output)


def _connected(url: str, table: Table, where: str) -> Database:
    try:
        from siterecon.extraction.alchemy import AlchemyTable
    except ImportError:
        raise InputError(
            msg("{where}: a database URL needs SQLAlchemy. {value}", where=where, value=install_advice("db"))
        ) from None
    try:
        return _created(AlchemyTable(url, table), where)
    except DatabaseError as error:
        raise InputError(
            msg("{where}: the database cannot be used: {error}. Correct that and try again.", where=where, error=error)
        ) from None


def _created(database: Database, where: str) -> Database:
    """Making the table proves the address, the password and the right to write."""
    try:
        database.create()
    except DatabaseError as error:
        raise InputError(
            msg(
                "{where}: {label} cannot be used: {error}. Correct that and try again.",
                where=where,
                label=database.label,
                error=error,
            )
        ) from None
    finally:
        database.close()
    return database
