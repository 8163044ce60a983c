"""A table in any database that SQLAlchemy reaches."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import mysql
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.schema import CreateColumn

from siterecon.extraction.database import TIMEOUT_SECONDS, DatabaseError, column_types, missing_columns
from siterecon.extraction.ledger import Row
from siterecon.extraction.tables import DIGEST, KEY, SOURCE_URL, Table
from siterecon.model.messages import msg

_SECRET = re.compile("pass|pwd|secret|token|odbc_connect", re.IGNORECASE)  # among a URL's parameters
_MYSQL = ("mysql", "mariadb")
_TYPES: dict[str, sql.types.TypeEngine[Any]] = {
    "hash": sql.String(32),
    "text": sql.UnicodeText().with_variant(mysql.LONGTEXT(), *_MYSQL),  # its TEXT ends at 64 kB
    "number": sql.Double(),
    "date": sql.Date(),
    "time": sql.DateTime(),
}
_FAMILIES: dict[str, Any] = {"text": sql.String, "number": (sql.Numeric, sql.Float, sql.Integer), "date": sql.Date}
_PARSERS: dict[str, Callable[[str], date]] = {
    "date": date.fromisoformat,
    "time": lambda text: datetime.fromisoformat(text).replace(tzinfo=None),
}
_MYSQL_TIMEOUTS = ("connect_timeout", "read_timeout", "write_timeout")
_TIMEOUTS = {
    "pymysql": _MYSQL_TIMEOUTS,
    "mysqldb": _MYSQL_TIMEOUTS,
    "psycopg": ("connect_timeout",),
    "psycopg2": ("connect_timeout",),
}


class AlchemyTable:
    def __init__(self, address: str, table: Table) -> None:
        url = _parse(address)
        self.label = sql.URL.create(
            url.drivername, host=url.host, port=url.port, database=url.database
        ).render_as_string()
        self._secrets = _secrets_in(url)
        self._engine = self._connect(url)
        self._rules = table
        self._kinds = column_types(table)
        # Parameters are named by number, since not every driver takes Chinese there.
        self._columns = {
            name: sql.Column(name, _TYPES[kind], key=f"c{number}", primary_key=name == KEY, quote=True)
            for number, (name, kind) in enumerate(self._kinds.items())
        }
        charsets: dict[str, Any] = {f"{dialect}_charset": "utf8mb4" for dialect in _MYSQL}  # utf8 has no emoji there
        self._table = sql.Table(table.name, sql.MetaData(), *self._columns.values(), quote=True, **charsets)

    def _connect(self, url: sql.URL) -> sql.Engine:
        if url.drivername in _MYSQL:
            url = url.set(drivername=f"{url.drivername}+pymysql")
        if url.get_backend_name() in _MYSQL:
            url = url.update_query_dict({"charset": "utf8mb4"})
        try:
            if url.get_dialect().is_async:
                raise DatabaseError(msg("its driver is asynchronous, and a plain one is needed"))
            timeouts = {
                name: TIMEOUT_SECONDS for name in _TIMEOUTS.get(url.get_driver_name(), ()) if name not in url.query
            }
            return sql.create_engine(url, connect_args=timeouts, pool_pre_ping=True, hide_parameters=True)
        except ImportError as error:
            raise DatabaseError(msg("its driver, {name}, is not installed", name=error.name)) from None
        except (ArgumentError, ValueError, TypeError) as error:
            raise self._failure(error) from None

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (SQLAlchemyError, OSError, TypeError, ValueError, RuntimeError) as error:  # drivers raise them all
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> DatabaseError:
        cause = getattr(error, "orig", None) or error
        detail = cause
        if cause.args and not isinstance(cause, UnicodeError):
            detail = cause.args[-1]  # drivers put an error's number first, and its text last
        message = " ".join(str(detail).split())
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return DatabaseError(message.rstrip(".") or msg("the connection was lost"))

    def create(self) -> None:
        with self._transaction() as connection:
            self._table.create(connection, checkfirst=True)
            columns = sql.inspect(connection).get_columns(self._table.name)
            found = {column["name"]: _kind_of(column["type"]) for column in columns}
            table = connection.dialect.identifier_preparer.format_table(self._table)
            for name in missing_columns(self._rules, self._kinds, found):
                column = CreateColumn(self._columns[name]).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table} ADD {column}")

    def held(self) -> Iterator[tuple[str, str, str]]:
        query = sql.select(*(self._columns[name] for name in (KEY, DIGEST, SOURCE_URL)))
        with self._transaction() as connection:
            yield from map(tuple, connection.execute(query.execution_options(yield_per=1000)))

    def write(self, rows: list[Row]) -> None:
        values = [self._parameters(row) for row in rows]
        with self._transaction() as connection:  # every database spells an upsert differently; all take this
            connection.execute(self._deletion([row.key for row in rows]))
            connection.execute(self._table.insert(), values)

    def _parameters(self, row: Row) -> dict[str, object]:
        parameters: dict[str, object] = {}
        for (name, kind), cell in zip(self._kinds.items(), (row.key, *row.cells, row.digest), strict=True):
            key = self._columns[name].key
            if cell and kind in _PARSERS:
                parameters[key] = _PARSERS[kind](str(cell))
            else:
                parameters[key] = cell
        return parameters

    def delete(self, keys: list[str]) -> None:
        with self._transaction() as connection:
            connection.execute(self._deletion(keys))

    def _deletion(self, keys: list[str]) -> sql.Delete:
        return self._table.delete().where(self._columns[KEY].in_(keys))

    def close(self) -> None:
        self._engine.dispose()


def _secrets_in(url: sql.URL) -> list[str]:
    secrets = [url.password]
    for name, values in url.normalized_query.items():
        if _SECRET.search(name):
            secrets += values
    return [secret for secret in secrets if secret]


def _kind_of(column_type: object) -> str:
    for kind, family in _FAMILIES.items():
        if isinstance(column_type, family):
            return kind
    return ""


def _parse(address: str) -> sql.URL:
    """The messages quote nothing: in a malformed URL, any part may be the password."""
    if address.count("@") > 1:
        raise DatabaseError(msg("its URL has more than one @, and one in a password is written %40"))
    try:
        url = sql.make_url(address)
    except (ArgumentError, ValueError):
        raise DatabaseError(msg("its URL is not like mysql://USER:${PASSWORD}@HOST:3306/DATABASE")) from None
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise DatabaseError(msg("its URL names no file, so the rows would be lost"))
    if url.drivername == "postgres":
        return url.set(drivername="postgresql")
    return url
