"""Lists of URLs and JSON Lines: a record a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from siterecon.datasets.reading.records import (
    MAX_RECORD_CHARACTERS,
    SAMPLE_RECORDS,
    Record,
    choose_column,
    is_address,
    names_urls,
    no_urls,
    record_of,
    trimmed,
)
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

Piece = tuple[str, Record | None]  # a stretch of the file as it stands, and its record unless it is a header or comment

_MAX_DEPTH = 3  # of the fields in which URLs are looked for
_MAX_SAMPLE_CHARACTERS = 16 << 20

_decode = json.JSONDecoder().decode  # unlike msgspec it takes NaN, which Python and pandas write


def lines_of(file: IO[str], path: Path) -> Iterator[str]:
    while True:
        line = file.readline(MAX_RECORD_CHARACTERS)
        if not line:
            return
        if len(line) == MAX_RECORD_CHARACTERS:
            raise InputError(
                msg(
                    "{path} has a line of more than {size} MB. Check that it is the right file.",
                    path=path,
                    size=MAX_RECORD_CHARACTERS >> 20,
                )
            )
        yield line


def first_lines(lines: Iterator[str], most: int) -> list[str]:
    sample = []
    size = 0
    for line in islice(lines, most):
        sample.append(line)
        size += len(line)
        if size > _MAX_SAMPLE_CHARACTERS:
            break
    return sample


def text_pieces(sample: list[str], rest: Iterator[str], path: Path) -> Iterator[Piece]:
    header = _header_line(sample, path)
    for number, line in enumerate(chain(sample, rest), 1):
        text = _uncommented(line)
        if number <= header or line.lstrip().startswith("#"):
            yield line, None
        elif text:
            yield line, record_of(number, text)


def _header_line(sample: list[str], path: Path) -> int:
    """The number of the last heading such as `URL` above the first address, or 0."""
    header = 0
    for number, line in enumerate(sample, 1):
        if is_address(_uncommented(line)):
            return header
        if names_urls(line):
            header = number
    raise no_urls(path)


def _uncommented(line: str) -> str:
    return trimmed(line.partition(" #")[0])


def json_field(sample: list[str], asked: str | None, path: Path) -> str:
    """A field inside another is named with dots, as in `metadata.url`."""
    records = [_parsed(line) for line in sample[:SAMPLE_RECORDS]]
    objects = [record for record in records if record is not None]
    if not objects and any(map(trimmed, sample)):
        raise InputError(msg("{path} is not JSON Lines. Write one whole object on each line.", path=path))
    return choose_column((dict(_fields(record)) for record in objects), asked, path)


def json_pieces(lines: Iterable[str], field: str) -> Iterator[Piece]:
    for number, line in enumerate(lines, 1):
        record = _parsed(line)
        if record is not None:
            yield line, record_of(number, _value_at(record, field))
        elif trimmed(line):
            yield line, Record(number, "", msg("The line is not a JSON object."))


def _value_at(record: object, field: str) -> object:
    if not isinstance(record, dict):
        return None
    if field in record or "." not in field:
        return record.get(field)
    outer, _, inner = field.partition(".")
    return _value_at(record.get(outer), inner)


def _fields(record: dict[str, object], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            yield from _fields(value, f"{prefix}{name}.", depth + 1)
        else:
            yield prefix + name, value


def _parsed(line: str) -> dict[str, object] | None:
    try:
        record = _decode(trimmed(line))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
