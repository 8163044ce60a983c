"""CSV and its kin, whose cells may hold whole documents."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile, zip_longest
from pathlib import Path

from msgspec import Struct

from siterecon.datasets.reading.lines import Piece
from siterecon.datasets.reading.records import (
    MAX_RECORD_CHARACTERS,
    SAMPLE_RECORDS,
    Record,
    choose_column,
    is_address,
    is_whole_url,
    names_urls,
    record_of,
    trimmed,
)
from siterecon.formats.delimited import DelimitedRow, delimited_rows
from siterecon.formats.domains import registered_domain
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_SEPARATORS = "\t,;|"
_DOTTED_NAME = re.compile(r"[\w.-]+")
_RESERVED_SUFFIXES = (".example", ".internal", ".local", ".localhost", ".test")  # not public, yet meant for hosts


class Layout(Struct, frozen=True):
    separator: str
    index: int  # of the column of URLs
    column: str  # its heading, or its number
    header_line: int  # 0 without a header
    width: int | None  # of the header


def layout_of(sample: list[str], asked: str | None, path: Path, is_named_as_table: bool) -> Layout | None:
    """None for a plain list. A comma or semicolon inside some of its URLs does not make a table."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    readings = {separator: _sample_rows(sample, separator, path) for separator in _SEPARATORS}
    separator = max(readings, key=lambda separator: _merit(readings[separator]))
    rows = readings[separator]
    with_urls = [row for row in rows if _holds_url(row)]
    above = _above_records(rows, asked)
    header = _header(above, with_urls, asked)
    is_table = asked or _is_table(with_urls, header, is_named_as_table)
    if is_table or is_named_as_table:
        _refuse_doubtful_heading(above, rows[len(above) :], asked, path)
    if not is_table:
        return None
    headings = header.cells if header else []
    header_line = header.line if header else 0
    names = _names(headings, max((len(row.cells) for row in rows), default=0))
    below = [row for row in rows if row.line > header_line]
    records = [dict[str, object](zip_longest(names, row.cells)) for row in below]
    column = choose_column(records, asked, path)
    return Layout(separator, names.index(column), column, header_line, len(headings) or None)


def table_pieces(lines: Iterable[str], layout: Layout, path: Path) -> Iterator[Piece]:
    for row in delimited_rows(lines, layout.separator, path):
        if row.line <= layout.header_line:
            yield row.source, None
        elif any(map(trimmed, row.cells)):
            yield row.source, _record(row, layout)


def _record(row: DelimitedRow, layout: Layout) -> Record:
    text = row.cells[layout.index] if layout.index < len(row.cells) else ""
    record = record_of(row.line, text)
    if layout.width and any(map(trimmed, row.cells[layout.width :])):  # the URL may have been cut at a separator
        return Record(row.line, record.text, msg("The row has more cells than the header."))
    return record


def _holds_url(row: DelimitedRow) -> bool:
    return any(map(is_whole_url, row.cells))


def _merit(rows: list[DelimitedRow]) -> tuple[int, int]:
    """The right separator sets a URL apart in the most rows, and splits the header too."""
    split = [row for row in rows if len(row.cells) > 1]
    return sum(map(_holds_url, split)), len(split)


def _is_table(with_urls: list[DelimitedRow], header: DelimitedRow | None, is_named_as_table: bool) -> bool:
    if header and len(header.cells) > 1:
        is_headed_as_table = is_named_as_table or _has_url_heading(header)
        if is_headed_as_table:
            return True
    if not with_urls:
        return False
    more_than_a_url = [row for row in with_urls if not is_whole_url(row.source)]
    if len(more_than_a_url) > len(with_urls) / 2:
        return True
    if not is_named_as_table:
        return False
    if any(row.source.startswith('"') for row in with_urls):
        return True
    return all(len(row.cells) > 1 for row in with_urls)


def _above_records(rows: list[DelimitedRow], asked: str | None) -> list[DelimitedRow]:
    """Only these can be titles or the header, which `--keep` copies without a verdict."""
    columns = _url_columns(rows, asked)

    def is_header(row: DelimitedRow) -> bool:
        return not _holds_url(row) and any(_heads_urls(cell, asked) for cell in _cells_in(columns, row))

    def is_record(row: DelimitedRow) -> bool:
        has_address = _holds_url(row) or any(map(is_address, _cells_in(columns, row)))
        return has_address and not is_header(row)

    titles = list(takewhile(_may_be_title, rows))
    rest = rows[len(titles) :]
    if not (rest and is_header(rest[0])):  # only a header below shows that `example.com/report` is a title
        titles, rest = [], rows
    return titles + list(takewhile(lambda row: not is_record(row), rest))


def _refuse_doubtful_heading(
    above: list[DelimitedRow], records: list[DelimitedRow], asked: str | None, path: Path
) -> None:
    """Above whole URLs, `dc.identifier` may be a heading, or a private host that needs a verdict."""
    has_wide_header = any(_filled(row) > 1 for row in above)
    if has_wide_header or _rows_heading_urls(above, asked) or not records or _holds_url(records[0]):
        return
    first, *rest = records
    if not any(map(_holds_url, rest)):
        return
    for name in map(trimmed, _cells_in(_url_columns(rest, asked), first)):
        if _has_unknown_suffix(name):
            raise InputError(
                msg(
                    "{path}, line {line}: {name!r} could be a heading or a site. Give a heading to --column, or put "
                    "https:// before a site.",
                    path=path,
                    line=first.line,
                    name=name,
                )
            )


def _has_unknown_suffix(cell: str) -> bool:
    if not (_DOTTED_NAME.fullmatch(cell) and is_address(cell)):
        return False
    if cell.lower().endswith(_RESERVED_SUFFIXES):
        return False
    _, has_public_suffix = registered_domain(cell)
    return not has_public_suffix


def _url_columns(rows: list[DelimitedRow], asked: str | None) -> set[int]:
    """Headings such as `user.name` and `Avg.Time/Visit` look like addresses, so other columns tell nothing."""
    if asked and asked.isdecimal():
        return {int(asked) - 1}
    cells = [(index, cell) for row in rows for index, cell in enumerate(row.cells)]
    with_whole_urls = {index for index, cell in cells if is_whole_url(cell)}
    headed = {index for index, cell in cells if _heads_urls(cell, asked)}
    with_paths = {index for index, cell in cells if _is_address_with_path(cell)}
    return with_whole_urls or headed | with_paths


def _cells_in(columns: set[int], row: DelimitedRow) -> list[str]:
    return [cell for index, cell in enumerate(row.cells) if index in columns]


def _may_be_title(row: DelimitedRow) -> bool:
    return _filled(row) == 1 and not _holds_url(row)


def _heads_urls(cell: str, asked: str | None) -> bool:
    is_asked_by_name = asked and not asked.isdecimal() and trimmed(cell).casefold() == trimmed(asked).casefold()
    if is_asked_by_name:
        return True
    return names_urls(cell) and not _is_address_with_path(cell)


def _rows_heading_urls(rows: list[DelimitedRow], asked: str | None) -> list[DelimitedRow]:
    return [row for row in rows if any(_heads_urls(cell, asked) for cell in row.cells)]


def _is_address_with_path(cell: str) -> bool:
    return "/" in cell and is_address(cell)


def _header(above: list[DelimitedRow], with_urls: list[DelimitedRow], asked: str | None) -> DelimitedRow | None:
    """The row that names a column of URLs, or else the first that is as wide as the records. Titles may be above it."""
    named = _rows_heading_urls(above, asked)
    if named:
        return max(named, key=_filled)
    width = len(with_urls[0].cells) if with_urls else 0
    wide = [row for row in above if len(row.cells) >= width]
    return max(wide, key=_filled, default=None)


def _has_url_heading(row: DelimitedRow) -> bool:
    return any(map(names_urls, row.cells))


def _filled(row: DelimitedRow) -> int:
    return sum(1 for cell in row.cells if trimmed(cell))


def _names(headings: list[str], width: int) -> list[str]:
    """A column with no heading of its own goes by its number."""
    names: dict[str, None] = {}
    for number, heading in zip_longest(range(1, width + 1), map(trimmed, headings)):
        if not heading or heading in names or heading.isdecimal():
            heading = str(number)
        names[heading] = None
    return list(names)


def _sample_rows(sample: list[str], separator: str, path: Path) -> list[DelimitedRow]:
    rows = []
    with suppress(InputError):  # the sample may end inside a cell
        for row in islice(delimited_rows(sample, separator, path), SAMPLE_RECORDS):
            if _filled(row) and not row.source.startswith("# "):
                rows.append(row)
    return rows
