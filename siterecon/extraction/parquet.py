"""Rows and pages as Parquet, with arro3."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import msgspec

from siterecon.crawler.outputs import Output
from siterecon.crawler.store import Store
from siterecon.extraction.database import batches
from siterecon.model.crawl import CrawlSummary, Ending, PageRecord
from siterecon.model.errors import InputError, install_advice
from siterecon.model.messages import msg
from siterecon.storage.files import replacing

PAGES_PARQUET_NAME = "pages.parquet"

_BATCH_ROWS = 2000
_EPOCH = date(1970, 1, 1)
_PAGE_KINDS = {bool: "flag", int: "integer", float: "number", datetime: "time"}


def require_parquet() -> None:
    if not (find_spec("arro3") and find_spec("arro3.io")):
        raise InputError(msg("Parquet needs arro3. {advice}", advice=install_advice("parquet")))


def write_parquet(path: Path, kinds: dict[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """`kinds` has each column's name and kind. Dates and times are given as ISO 8601 text."""
    from arro3 import core, io

    fields = [core.Field(name, _array(kind, []).type, nullable=True) for name, kind in kinds.items()]
    schema = core.Schema(fields)
    record_batches = []
    for batch in batches(rows, _BATCH_ROWS):
        columns = zip(*batch, strict=True)
        arrays = [_array(kind, list(cells)) for kind, cells in zip(kinds.values(), columns, strict=True)]
        record_batches.append(core.RecordBatch(arrays, schema=schema))
    with replacing(path) as file:
        io.write_parquet(core.RecordBatchReader.from_batches(schema, record_batches), file, compression="zstd(3)")


def _array(kind: str, cells: list[Any]) -> Any:
    from arro3.core import Array, DataType

    if kind == "date":
        days = [cell and (date.fromisoformat(cell) - _EPOCH).days for cell in cells]
        return Array(days, DataType.int32()).cast(DataType.date32())
    if kind == "time":
        milliseconds = [cell and _unix_milliseconds(cell) for cell in cells]
        return Array(milliseconds, DataType.int64()).cast(DataType.timestamp("ms", tz="UTC"))
    types = {"number": DataType.float64(), "integer": DataType.int64(), "flag": DataType.bool()}
    if kind in types:
        return Array(cells, types[kind])
    return Array(list(map(_as_text, cells)), DataType.string())


def _unix_milliseconds(moment: str) -> int:
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


def _as_text(cell: object) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    return msgspec.json.encode(cell).decode()


class PagesParquet(Output):
    """The lines of pages.jsonl, with a column for each key."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def finish(self, summary: CrawlSummary) -> CrawlSummary:
        if summary.ending is not Ending.INTERRUPTED:
            kinds = {field.name: _page_kind(field.type) for field in msgspec.structs.fields(PageRecord)}
            records = map(msgspec.json.decode, self._store.pages.lines())
            rows = ([record.get(name) for name in kinds] for record in records)
            write_parquet(self._store.folder / PAGES_PARQUET_NAME, kinds, rows)
        return summary


def _page_kind(annotation: Any) -> str:
    for option in (annotation, *get_args(annotation)):
        if option in _PAGE_KINDS:
            return _PAGE_KINDS[option]
    return "text"
