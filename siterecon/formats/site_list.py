"""The addresses in a list of sites or URLs. Where a file could mean two things, it is refused with the choice."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from siterecon.formats.decoding import decode_plain
from siterecon.formats.list_rows import SAMPLE_ROWS, Row, is_address, text_rows, trimmed
from siterecon.formats.urls import site_url
from siterecon.formats.workbooks import is_workbook, read_sheets
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_NAME = r"(?:domain|url|(?:web ?)?site|host|origin|link|homepage)s?(?:[ _-]?(?:name|url)s?)?"
_CHINESE_NAME = r"(?:域名|网址|網址|网站|網站|站点|链接|官网)(?:地址)?"
_PLAIN_HEADING = re.compile(f"{_NAME}|{_CHINESE_NAME}", re.IGNORECASE)
_HEADING = re.compile(rf"(?:\w{{1,20}}[ _-])?{_NAME}|.{{0,6}}{_CHINESE_NAME}", re.IGNORECASE)


class Cell(Struct, frozen=True, gc=False):
    line: int
    text: str
    kind: Literal["address", "title", "other"]  # a title stands above the first address, and is no column's name


def file_cells(data: bytes, source: str, paths: bool = False, column: str | None = None) -> Iterator[Cell]:
    """As `address_cells`, for a text file or a workbook."""
    if not is_workbook(data):
        return address_cells(decode_plain(data)[1], source, paths, column)
    sheets = {}
    for name, sheet in read_sheets(data, source).items():
        numbered = (Row(line, cells) for line, cells in enumerate(sheet, 1))
        rows = list(trimmed(numbered))
        if any(_address_columns(row, paths) for row in rows[:SAMPLE_ROWS]):
            sheets[name] = rows
    if len(sheets) > 1:
        raise InputError(
            msg(
                "{source} has several sheets of addresses: {names}. Save the one that you mean as CSV.",
                source=source,
                names=", ".join(sheets),
            )
        )
    return _cells(chain(*sheets.values()), source, paths, column)


def address_cells(text: str, source: str, paths: bool = False, column: str | None = None) -> Iterator[Cell]:
    """Each row's cell in the column of addresses, less headings, comments and empty rows.

    With `paths`, a cell such as `/news/` counts as an address too. `column` is a heading, or a number from 1.
    """
    return _cells(text_rows(text, source, paths), source, paths, column)


def site_in(cell: Cell) -> str:
    """The site's URL. Stricter than `site_url`, which would take a rank or a stray word for a host's name."""
    if not cell.text:
        raise InputError(msg("The row has no site. Fill it in, or remove the row."))
    if "\ufffd" in cell.text:
        raise InputError(msg("The address is not in UTF-8. Save the file as CSV UTF-8."))
    if cell.kind != "address" and "@" not in cell.text:
        raise InputError(
            msg("{text!r} is not a web address. Give a domain or URL, such as example.com.", text=cell.text[:80])
        )
    return site_url(cell.text)


def _cells(rows: Iterator[Row], source: str, paths: bool, column: str | None) -> Iterator[Cell]:
    sample = list(islice(rows, SAMPLE_ROWS))
    start = next((at for at, row in enumerate(sample) if _address_columns(row, paths)), 0)
    above = sample[:start]
    body = sample[start:]
    header = _header(above, column)
    index = None
    if column:
        index = _named_column(column, header, source)
    elif not _is_plain_list(header, body, paths):
        index = _only_column(header, body, source, paths)
    began = header is not None
    for row in chain(sample, rows):
        if header and (row.line <= header.line or row.cells == header.cells):
            continue
        for text in _texts(row, index):
            if is_address(text, paths):
                began = True
                yield Cell(row.line, text, "address")
            elif not _HEADING.fullmatch(text):
                is_title = not began and "//" not in text and "@" not in text
                yield Cell(row.line, text, "title" if is_title else "other")


def _address_columns(row: Row, paths: bool) -> list[int]:
    return [index for index, cell in enumerate(row.cells) if is_address(cell, paths)]


def _texts(row: Row, index: int | None) -> Iterable[str]:
    """The cell in the column or, in a list without columns, all."""
    if index is None:
        return filter(None, row.cells)
    if len(row.cells) == 1:
        return row.cells
    if index >= len(row.cells):
        return [""]
    return [row.cells[index]]


def _header(above: list[Row], column: str | None) -> Row | None:
    """The row that names the columns. Titles may stand above it."""
    for row in reversed(above):
        is_named = column and _place_of(column, row) is not None
        if is_named or any(map(_HEADING.fullmatch, row.cells)):
            return row
    for row in above:  # a title fills only one cell
        if sum(map(bool, row.cells)) > 1:
            return row
    return None


def _is_plain_list(header: Row | None, body: list[Row], paths: bool) -> bool:
    """Whether the lines are like `a.com, b.com, c.com`, and form no columns."""
    if header and len(header.cells) > 1:
        return False
    wide_rows = [row for row in body if len(row.cells) > 1]
    for row in wide_rows:
        if not all(is_address(cell, paths) for cell in row.cells if cell):
            return False
    widths = {len(row.cells) for row in body}
    are_columns = bool(wide_rows) and len(widths) == 1
    return len(body) == 1 or not are_columns


def _place_of(heading: str, row: Row) -> int | None:
    wanted = heading.strip().casefold()
    for index, cell in enumerate(row.cells):
        if cell.casefold() == wanted:
            return index
    return None


def _named_column(name: str, header: Row | None, source: str) -> int:
    place = _place_of(name, header) if header else None
    if place is not None:
        return place
    if name.isdecimal() and int(name) > 0:
        return int(name) - 1
    raise InputError(
        msg(
            "{source} has no column {name!r}. Give --column one of its headings, or a number from 1.",
            source=source,
            name=name,
        )
    )


def _only_column(header: Row | None, body: list[Row], source: str, paths: bool) -> int:
    """The column of addresses. Of several, one is taken only if it alone has a heading such as `Domain` or `URL`."""
    headings = dict(enumerate(header.cells)) if header else {}
    addresses = Counter(index for row in body for index in _address_columns(row, paths))
    filled = Counter(index for row in body for index, cell in enumerate(row.cells) if cell)
    plainly_headed = {index for index, heading in headings.items() if _PLAIN_HEADING.fullmatch(heading)}
    candidates = set()
    for index, count in addresses.items():
        # A few addresses among names, as in a column of companies, make no column of addresses.
        if index in plainly_headed or 2 * count >= filled[index]:
            candidates.add(index)
    candidates |= plainly_headed.difference(filled)  # an empty "Domain" column may be filled further down
    headed = [index for index in candidates if _HEADING.fullmatch(headings.get(index, ""))]
    if len(headed) == 1:
        [index] = headed
        if index in plainly_headed and index in addresses:
            return index
    choices = sorted(candidates or addresses or [0])
    if len(choices) == 1:
        return choices[0]
    labels = [headings.get(index) or f"{index + 1}" for index in choices]
    names = ", ".join(labels)
    if paths:
        raise InputError(
            msg(
                "{source} has several columns of addresses: {names}. Keep one of them, or write one URL a line.",
                source=source,
                names=names,
            )
        )
    raise InputError(
        msg(
            "{source} has several columns of addresses: {names}. Choose one with --column, or write one site a line.",
            source=source,
            names=names,
        )
    )
