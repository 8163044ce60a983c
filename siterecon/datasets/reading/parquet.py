"""Parquet, a batch of rows at a time."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from arro3.core import Array, DataType, RecordBatch, RecordBatchReader, struct_field
from arro3.io import read_parquet, write_parquet

from siterecon.datasets.reading.records import SAMPLE_RECORDS, Record, choose_column, no_urls, record_of
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_BATCH_ROWS = 1024
_GROUP_ROWS = 16_384  # the writer holds a whole group in memory
_TEXT_KINDS = (DataType.is_string, DataType.is_large_string, DataType.is_string_view, DataType.is_dictionary)
_READ_ALL = f"""
import sys, arro3.io
for batch in arro3.io.read_parquet(sys.argv[1], batch_size={_BATCH_ROWS}):
    pass
"""


def check_parquet(path: Path) -> None:
    """Read it once in another process. On some kinds of damage arro3 raises nothing, and aborts the process."""
    if not path.is_file():
        raise InputError(msg("Parquet cannot be read from a pipe. Save {path} as a file first.", path=path))
    trial = subprocess.run([sys.executable, "-P", "-c", _READ_ALL, path.resolve()], capture_output=True)
    if trial.returncode:
        raise InputError(msg("{path} is a damaged Parquet file, or none at all. Get a whole copy of it.", path=path))


def parquet_column(path: Path, asked: str | None) -> str:
    batch = next(_batches(path), None)
    if batch is None:
        raise no_urls(path)
    sample = batch.slice(0, min(SAMPLE_RECORDS, batch.num_rows))
    columns = {name: _texts(column) for name, column in _columns(sample)}
    rows = []
    for row in range(sample.num_rows):
        rows.append({name: values[row] for name, values in columns.items()})
    return choose_column(rows, asked, path)


def parquet_records(path: Path, column: str) -> Iterator[Record]:
    for _, records in _records_by_batch(path, column):
        yield from records


def copy_parquet(path: Path, column: str, is_kept: Callable[[Record], bool], out: IO[bytes]) -> None:
    failures: list[InputError] = []

    def kept_batches() -> Iterator[RecordBatch]:
        try:
            for batch, records in _records_by_batch(path, column):
                rows = [row for row, record in enumerate(records) if is_kept(record)]
                if rows:
                    yield batch.take(Array(rows, DataType.uint32()))
        except InputError as error:  # arro3 would turn it into an error of its own
            failures.append(error)

    batches = RecordBatchReader.from_batches(read_parquet(path).schema, kept_batches())
    write_parquet(batches, out, compression="snappy", max_row_group_size=_GROUP_ROWS)
    if failures:
        raise failures[0]


def _records_by_batch(path: Path, column: str) -> Iterator[tuple[RecordBatch, list[Record]]]:
    first_row = 1
    for batch in _batches(path):
        values = _texts(dict(_columns(batch))[column])
        yield batch, [record_of(row, value) for row, value in enumerate(values, first_row)]
        first_row += batch.num_rows


def _columns(batch: RecordBatch) -> Iterator[tuple[str, Array]]:
    for name, column in zip(batch.column_names, batch.columns, strict=True):
        yield from _leaves(name, column)


def _leaves(name: str, column: Array) -> Iterator[tuple[str, Array]]:
    """A struct's fields are named with dots."""
    if not DataType.is_struct(column.type):
        yield name, column
        return
    for index, field in enumerate(column.type.fields):
        yield from _leaves(f"{name}.{field.name}", struct_field(column, [index]))


def _texts(column: Array) -> list[object]:
    """None for each value of a column that is not text, since not every type has a Python form."""
    if not any(is_kind(column.type) for is_kind in _TEXT_KINDS):
        return [None] * len(column)
    return list(column.cast(DataType.large_string()).to_pylist())


def _batches(path: Path) -> Iterator[RecordBatch]:
    return iter(read_parquet(path, batch_size=_BATCH_ROWS))
