"""Streams a dataset's records, and copies those that may stay. The format is told by the content."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from siterecon.datasets.reading.lines import Piece, first_lines, json_field, json_pieces, lines_of, text_pieces
from siterecon.datasets.reading.records import Dataset, Record, trimmed
from siterecon.datasets.reading.table import layout_of, table_pieces
from siterecon.datasets.reading.warc import copy_warc, warc_records
from siterecon.formats.traffic.opening import DamagedFile, open_traffic
from siterecon.model.check import DatasetFormat
from siterecon.model.errors import InputError, install_advice
from siterecon.model.messages import msg

_SAMPLE_LINES = 5000  # a table's cells may hold many lines each
_LOSSLESS = "surrogateescape"  # text in another encoding is copied as it stands


@contextmanager
def open_dataset(path: Path, column: str | None) -> Iterator[Dataset]:
    with _opened(path) as (container, stream, encoding):
        if container == "parquet":
            from siterecon.datasets.reading.parquet import check_parquet, parquet_column, parquet_records

            check_parquet(path)
            column = parquet_column(path, column)
            yield Dataset("parquet", column, parquet_records(path, column))
        elif container == "warc":
            yield Dataset("warc", None, warc_records(stream))
        else:
            kind, column, pieces = _pieces(stream, encoding, column, path)
            yield Dataset(kind, column, (record for _, record in pieces if record))


def copy_records(
    path: Path, column: str | None, is_kept: Callable[[Record], bool], out: IO[bytes], is_packed: bool
) -> None:
    """`is_kept` is asked once for each record, in order. Headers stay. `is_packed` asks for gzip."""
    with _opened(path) as (container, stream, encoding), ExitStack() as stack:
        if container == "parquet":
            from siterecon.datasets.reading.parquet import copy_parquet, parquet_column

            copy_parquet(path, parquet_column(path, column), is_kept, out)
        elif container == "warc":
            copy_warc(stream, is_kept, out, is_packed)
        else:
            packed = stack.enter_context(gzip.GzipFile("", "wb", 6, out, mtime=0)) if is_packed else out
            text = stack.enter_context(io.TextIOWrapper(packed, encoding, _LOSSLESS, newline=""))
            _, _, pieces = _pieces(stream, encoding, column, path)
            for source, record in pieces:
                if record is None or is_kept(record):
                    text.write(source)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, io.BufferedReader, str]]:
    try:
        with open_traffic(path) as (kind, stream, encoding):
            is_named_so = path.suffix.lower() == ".parquet"
            if is_named_so or stream.peek().startswith(b"PAR1"):
                yield "parquet", stream, encoding
            else:
                yield kind, stream, encoding
    except (DamagedFile, UnicodeError) as error:
        raise InputError(msg("{path} is damaged: {error}. Get a whole copy of it.", path=path, error=error)) from None
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("arro3"):
            raise
        raise InputError(msg("Parquet needs arro3. {advice}", advice=install_advice("parquet"))) from None


def _pieces(
    stream: IO[bytes], encoding: str, asked: str | None, path: Path
) -> tuple[DatasetFormat, str | None, Iterator[Piece]]:
    lines = lines_of(io.TextIOWrapper(stream, encoding, _LOSSLESS, newline=""), path)
    sample = first_lines(lines, _SAMPLE_LINES)
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    start = next(filter(None, map(trimmed, sample)), "")
    if start.startswith("{") or suffixes & {".jsonl", ".ndjson", ".json"}:
        field = json_field(sample, asked, path)
        return "jsonl", field, json_pieces(chain(sample, lines), field)
    layout = layout_of(sample, asked, path, is_named_as_table=bool(suffixes & {".csv", ".tsv"}))
    if layout:
        return "csv", layout.column, table_pieces(chain(sample, lines), layout, path)
    return "text", None, text_pieces(sample, lines, path)
