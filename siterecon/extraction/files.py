"""Rows as JSON Lines, CSV or Parquet. The file takes the old one's place when it is complete."""

import codecs
import csv
from collections.abc import Iterable
from pathlib import Path

import msgspec

from siterecon.extraction.database import column_types
from siterecon.extraction.ledger import Row
from siterecon.extraction.parquet import write_parquet
from siterecon.extraction.tables import Table
from siterecon.formats.spreadsheet import CSV_ENCODING, safe_cell
from siterecon.storage.files import replacing

FILE_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".parquet")


def write_rows(path: Path, table: Table, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = table.columns
    if path.suffix.lower() == ".parquet":
        kinds = column_types(table)
        write_parquet(path, {name: kinds[name] for name in columns}, (row.cells for row in rows))
        return
    with replacing(path) as file:
        if path.suffix.lower() == ".csv":
            writer = csv.writer(codecs.getwriter(CSV_ENCODING)(file))
            writer.writerow(columns)
            writer.writerows(map(safe_cell, row.cells) for row in rows)
        else:
            encode = msgspec.json.Encoder().encode
            for row in rows:
                record = dict(zip(columns, row.cells, strict=True))
                file.write(encode(record) + b"\n")
