"""Rows of CSV and its kin, each with the line where it starts and its text as written."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from siterecon.model.errors import InputError
from siterecon.model.messages import msg


class DelimitedRow(Struct, gc=False):
    line: int
    cells: list[str]
    source: str


def delimited_rows(lines: Iterable[str], separator: str, path: Path | str) -> Iterator[DelimitedRow]:
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noting(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            source = "".join(taken)
            spans_lines = len(taken) > 1
            if spans_lines and source.count('"') % 2:
                raise csv.Error
            yield DelimitedRow(line, cells, source)
            line += len(taken)
            taken.clear()
    except csv.Error:  # the cell would swallow the rows below it
        raise InputError(
            msg("{path}, line {line}: a quotation mark is never closed. Close or remove it.", path=path, line=line)
        ) from None
