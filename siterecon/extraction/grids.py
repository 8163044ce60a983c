"""An HTML table as a grid, in which a cell stands in every place that it spans.

The parser's own `rows()` gives only text, so it would lose a cell's links and line breaks.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct
from turbohtml import Element

from siterecon.extraction.text import readable

MAX_COLUMNS = 1000  # HTML's own limit on colspan
MAX_PLACES = 1_000_000  # in the grids of one page

_SPAN = re.compile(r"\s*\+?0*([0-9]{1,6})")

Cells = list[Element | None]


class Grid:
    def __init__(self, table: Element, max_places: int) -> None:
        rows: list[tuple[Element, Cells]] = []
        self.places = 0
        for row, cells in _laid_out(table):
            self.places += len(cells)
            if self.places > max_places:
                break
            rows.append((row, cells))
        rows = [(row, cells) for row, cells in rows if not _is_banner(cells)]
        head = list(takewhile(_is_heading_row, rows))
        self._has_head = bool(head)
        # Tables from word processors have their headings in plain cells.
        self._head = [cells for _, cells in head or rows[:1]]
        self._rows = rows[len(head) :]
        self._columns: dict[str, list[int]] = {}

    def rows(self, by_heading: bool) -> list["GridRow"]:
        """Without headings, repeated ones too, and without the footer."""
        rows = self._rows[1:] if by_heading and not self._has_head else self._rows
        return [GridRow(self, row, cells) for row, cells in rows if not _is_heading_row((row, cells))]

    def columns_headed(self, heading: str) -> list[int]:
        """`Sales > 2024` names a heading under another."""
        if heading not in self._columns:
            width = max(map(len, self._head), default=0)
            self._columns[heading] = [column for column in range(width) if self._is_headed(column, heading)]
        return self._columns[heading]

    def _is_headed(self, column: int, heading: str) -> bool:
        cells = [row[column] for row in self._head if column < len(row)]
        titles = {_folded(readable(cell)) for cell in cells if cell}
        if _folded(heading) in titles:
            return True
        return titles.issuperset(map(_folded, heading.split(">")))


class GridRow(Struct, frozen=True):
    grid: Grid
    element: Element
    cells: Cells

    def cells_in(self, column: str | int) -> list[Element]:
        columns = [column - 1] if isinstance(column, int) else self.grid.columns_headed(column)
        cells = [self.cells[number] for number in columns if number < len(self.cells)]
        return [cell for cell in dict.fromkeys(cells) if cell]


def _laid_out(table: Element) -> Iterator[tuple[Element, Cells]]:
    for section in _children(table, "thead", "tbody"):
        rows = _children(section, "tr")
        hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell from above, and the row that it ends before
        for number, row in enumerate(rows):
            hanging = {column: held for column, held in hanging.items() if held[1] > number}
            column = 0
            for cell in _children(row, "td", "th"):
                while column in hanging:
                    column += 1
                end_row = number + (_span(cell, "rowspan") or len(rows))
                end_column = min(column + (_span(cell, "colspan") or 1), MAX_COLUMNS)
                hanging.update(dict.fromkeys(range(column, end_column), (cell, end_row)))
            cells: Cells = [None] * (max(hanging, default=-1) + 1)
            for column, (cell, _) in hanging.items():
                cells[column] = cell
            yield row, cells


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element) and child.tag in tags]


def _span(cell: Element, attribute: str) -> int:
    found = _SPAN.match(cell.attr(attribute) or "")
    return int(found[1]) if found else 1


def _is_banner(cells: Cells) -> bool:
    """An empty row, or a title or a note that runs across the table."""
    if len(cells) <= 1:
        return not cells
    return len(set(cells)) == 1


def _is_heading_row(laid_out: tuple[Element, Cells]) -> bool:
    row, cells = laid_out
    if isinstance(row.parent, Element) and row.parent.tag == "thead":
        return True
    filled = [cell for cell in cells if cell and cell.text.strip()]
    if len(filled) < min(len(cells), 2):
        return False
    return all(cell.tag == "th" for cell in filled)


def _folded(heading: str) -> str:
    """Chinese headings are often padded with spaces, and Wikipedia's carry marks of footnotes."""
    return re.sub(r"\s|\[\w{1,8}\]", "", heading).casefold()
