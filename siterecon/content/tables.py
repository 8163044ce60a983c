"""Tables, made fit for Markdown, which has only a plain grid."""

from itertools import chain

from turbohtml import Element, Text

_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
_MAX_ADDED_A_CELL = 8  # on average. A table that would grow by more loses its spans
_MAX_REPEATED_LENGTH = 200


def flatten(table: Element) -> None:
    """Its rows and cells become plain boxes. Tables within it stay as they are."""
    parts = [table]
    while parts:
        part = parts.pop()
        part.tag = "div"
        parts += [child for child in part.children if isinstance(child, Element) and child.tag in _PARTS]


def spread_spans(table: Element) -> None:
    """A cell that spans rows is repeated in each, and one that spans columns is followed by empty cells."""
    if table.select_one("[rowspan], [colspan]") is None:
        return
    rows = {row: row.select("td, th") for row in table.select("tr")}
    spans = {cell: _take_spans(cell, len(rows)) for cell in chain.from_iterable(rows.values())}
    places = sum(down * across for down, across in spans.values())
    added = places - len(spans)
    if added > _MAX_ADDED_A_CELL * len(spans):
        return
    from_above: list[dict[int, str]] = [{} for _ in rows]  # for each row, the texts by column
    for number, (row, cells) in enumerate(rows.items()):
        grid = {column: _text_cell(text) for column, text in from_above[number].items()}
        column = 0
        for cell in cells:
            while column in grid:
                column += 1
            down, across = spans[cell]
            grid[column] = cell
            for covered in range(column + 1, column + across):
                grid.setdefault(covered, Element("td"))
            repeated = _repeated_text(cell)
            for below in from_above[number + 1 : number + down]:
                below.update(dict.fromkeys(range(column, column + across), ""))
                below[column] = repeated
        row.extend([grid[column] for column in sorted(grid)])


def _text_cell(text: str) -> Element:
    return Element("td", children=[Text(text)])


def _repeated_text(cell: Element) -> str:
    text = cell.text
    return text if len(text) <= _MAX_REPEATED_LENGTH else ""


def _take_spans(cell: Element, rows: int) -> tuple[int, int]:
    return min(_take_span(cell, "rowspan"), rows), _take_span(cell, "colspan")


def _take_span(cell: Element, name: str) -> int:
    stated = (cell.attr(name) or "").strip()
    cell.attrs.pop(name, None)
    if stated.isdecimal() and len(stated) < 5:
        return max(int(stated), 1)
    return 1
