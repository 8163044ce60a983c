"""A text file of addresses as rows of cells. It may be a table, or have an address a line."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from siterecon.formats.delimited import delimited_rows
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

SAMPLE_ROWS = 200

_SEPARATORS = "\t;,|，；、 "
_HOST = r"(?:[\w-]{1,63}[.。．]){1,20}[^\W\d_][\w-]{1,62}\.?|\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:.]{2,45}\]|localhost"
_ADDRESS = re.compile(
    rf"(?:[a-z]{{2,9}}[:：]//(?:[^\s/@]{{1,200}}@)?(?:{_HOST}|[\w-]{{1,63}})|{_HOST})(?::\d+)?(?:[/?#].*)?", re.I
)
# A URL may hold a space or a comma. In these places, though, they end it and begin another cell.
_END_OF_ADDRESS = re.compile(r"\t|[,;|，；、](?: |\Z)|/[ ,;|，；、]|[ ,;|，；、\"](?:https?://|www\.)|[ ,;]/", re.I)
# A cell may start with "#" too: the heading of the ranks, a rank, or a spreadsheet's error such as #N/A.
_COMMENT = re.compile(r"\s*#(?![A-Z/\d]*[!?]?[,;\t])")
_PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x00\x1a'\"“”‘’"


class Row(NamedTuple):
    line: int
    cells: list[str]


def is_address(cell: str, paths: bool) -> bool:
    """One domain or URL. With `paths`, also one such as `/news/`."""
    is_path = paths and cell.startswith("/")
    if not (is_path or _ADDRESS.fullmatch(cell)):
        return False
    return not _END_OF_ADDRESS.search(cell)


def trimmed(rows: Iterator[Row]) -> Iterator[Row]:
    """Without padding, and without the empty ones."""
    for row in rows:
        cells = [cell.strip(_PADDING) for cell in row.cells]
        if any(cells):
            yield Row(row.line, cells)


def text_rows(text: str, source: str, paths: bool) -> Iterator[Row]:
    if _is_binary(text):
        raise InputError(
            msg("{source} is not plain text. Unpack it, or save it from the spreadsheet as CSV UTF-8.", source=source)
        )
    filled_lines = filter(None, map(_uncommented, _lines(text)))
    sample = list(islice(filled_lines, SAMPLE_ROWS))
    separator = _separator_of_table(sample, source.lower().endswith(".csv"), paths)
    if separator:
        return trimmed(_table_rows(_lines(text), separator, source))
    lines = enumerate(map(_uncommented, _lines(text)), 1)
    return trimmed(Row(number, _cells_of_line(line, paths)) for number, line in lines)


def _is_binary(text: str) -> bool:
    is_zip_or_gzip = text.startswith(("PK\x03\x04", "\x1f\ufffd"))
    return is_zip_or_gzip or "\x00" in text[:1000].rstrip("\x00")


def _lines(text: str) -> Iterator[str]:
    """A comment comes as an empty line, which keeps the line numbers right."""
    for line in io.StringIO(text, newline=None):
        yield "" if _COMMENT.match(line) else line


def _uncommented(line: str) -> str:
    for comment_mark in (" #", "\t#"):
        line = line.partition(comment_mark)[0]
    return line.strip(" \n")


def _separator_of_table(lines: list[str], is_csv: bool, paths: bool) -> str | None:
    """The sign between the columns, or None if the lines form no table."""
    counts = {separator: _lines_parted(lines, separator, paths) for separator in _SEPARATORS.strip(" ")}
    separator = max(counts, key=counts.__getitem__)
    with_separator = {line for line in lines if separator in line}
    lone_addresses = {line for line in lines if is_address(line, paths)}
    parted = counts[separator]
    if parted == 0 or len(lone_addresses - with_separator) > parted:
        return None
    if with_separator <= lone_addresses:
        # `/map?at=1,2` is one address and `/news/1,Tea` is two cells. Only the file's name can tell them apart.
        is_table = is_csv and with_separator == set(lines)
    else:
        first = lines[0]
        has_heading = separator in first and not _parts_an_address(separator, first, paths)
        is_table = has_heading or is_csv or not lone_addresses or separator == "\t"
    return separator if is_table else None


def _lines_parted(lines: list[str], separator: str, paths: bool) -> int:
    return sum(_parts_an_address(separator, line, paths) for line in lines)


def _parts_an_address(separator: str, line: str, paths: bool) -> bool:
    """Whether the separator splits the line so that one of the cells is an address."""
    if separator not in line:
        return False
    cells = [cell.strip(_PADDING) for cell in line.split(separator)]
    return any(is_address(cell, paths) for cell in cells)


def _cells_of_line(line: str, paths: bool) -> list[str]:
    if not is_address(line.strip(_PADDING), paths):
        for separator in (", ", "; ", *_SEPARATORS):
            if _parts_an_address(separator, line, paths):
                return line.split() if separator == " " else line.split(separator)
    return [line]


def _table_rows(lines: Iterator[str], separator: str, source: str) -> Iterator[Row]:
    for row in delimited_rows(lines, separator, source):
        yield Row(row.line, [_uncommented(cell) for cell in row.cells])
