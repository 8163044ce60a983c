"""A reply becomes the rows of one table."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from turbohtml import Element

from siterecon.crawler.selection import url_pattern
from siterecon.extraction.fields import MAX_VALUE_CHARACTERS, Allowance, FieldMisfit, FieldReader, Value
from siterecon.extraction.grids import MAX_PLACES, Grid, GridRow
from siterecon.extraction.paths import follow, listed, parse_path
from siterecon.extraction.selectors import Selector, XPath
from siterecon.extraction.source import HtmlSource, JsonSource, Source
from siterecon.extraction.tables import Table
from siterecon.formats.urls import target_of

MAX_ITEMS = 50_000  # of a page
MAX_READINGS = 20  # of a page's length, by each field


class Tally(Struct, array_like=True):
    """How one page went. The lists and the keys follow the table's fields."""

    empty: list[int]
    misfits: list[int]
    examples: dict[int, tuple[str, str]] = {}  # the first misfit, and why it is one
    items: int = 0
    is_cut: bool = False


class TableReader:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._include = list(map(url_pattern, table.urls))
        self._exclude = list(map(url_pattern, table.exclude))
        self._fields = [FieldReader(rule, table) for rule in table.fields.values()]
        self._reads_json = table.reads_json
        self._path = parse_path(table.json_item or table.json_ld_item or table.microdata_item or "") or ()
        self._selector: Selector | XPath | None = None
        if table.xpath_item:
            self._selector = XPath(table.xpath_item)
        elif table.item or table.table_item:
            self._selector = Selector(table.item or table.table_item or "")

    def wants(self, url: str) -> bool:
        target = target_of(url)
        if any(pattern.matches(target) for pattern in self._exclude):
            return False
        if not self._include:
            return True
        return any(pattern.matches(target) for pattern in self._include)

    def can_read(self, source: Source) -> bool:
        return isinstance(source, JsonSource) == self._reads_json

    def read(self, source: Source) -> tuple[list[list[Value]], Tally]:
        """An item in which nothing is found is counted, but gives no row."""
        count = len(self._fields)
        allowance = Allowance(MAX_READINGS * count * source.length + MAX_VALUE_CHARACTERS)
        items, is_cut = self._items(source)
        tally = Tally([0] * count, [0] * count, is_cut=is_cut)
        rows = []
        for item in items:
            if tally.items == MAX_ITEMS or allowance.is_spent:
                tally.is_cut = True
                break
            tally.items += 1
            row = self._row(item, source, allowance, tally)
            if row.count(None) < count:
                rows.append(row)
        return rows, tally

    def _row(self, item: Any, source: Source, allowance: Allowance, tally: Tally) -> list[Value]:
        row: list[Value] = []
        for column, reader in enumerate(self._fields):
            value = None
            try:
                value = reader.read(item, source, allowance)
                if value is None:
                    tally.empty[column] += 1
            except FieldMisfit as misfit:
                tally.misfits[column] += 1
                tally.examples.setdefault(column, misfit.example)
            row.append(value)
        return row

    def _items(self, source: Source) -> tuple[Sequence[Any], bool]:
        """Also whether a limit left some out."""
        if isinstance(source, JsonSource):
            if self._path:
                return follow([source.document], self._path), False
            return listed(source.document), False
        is_cut = not source.page.is_whole
        if self.table.table_item:
            rows, are_rows_cut = self._grid_rows(self._elements(source))
            return rows, is_cut or are_rows_cut
        if self.table.json_ld_item:
            return source.json_ld.find(self._path), is_cut
        if self.table.microdata_item:
            return source.microdata.find(self._path), is_cut
        return self._elements(source), is_cut

    def _elements(self, source: HtmlSource) -> list[Element]:
        tree = source.page.tree
        found = self._selector.all(tree) if self._selector else [tree.root]
        return [node for node in found if isinstance(node, Element)]

    def _grid_rows(self, tables: list[Element]) -> tuple[list[GridRow], bool]:
        by_heading = any(isinstance(rule.column, str) for rule in self.table.fields.values())
        rows: list[GridRow] = []
        places_left = MAX_PLACES
        for table in tables:
            grid = Grid(table, places_left)
            rows += grid.rows(by_heading)
            places_left -= grid.places
            if places_left < 0:
                return rows, True
        return rows, False
