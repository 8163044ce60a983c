"""WARC, WET and WAT. The records are copied byte for byte, which warcio's reader and writer do not promise."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import IO

from msgspec import Struct

from siterecon.datasets.reading.records import Record, record_of
from siterecon.formats.traffic.opening import DamagedFile
from siterecon.model.messages import msg

_MAX_HEAD_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 20
_LENGTH = re.compile(rb"[0-9]{1,18}")
_FIELD = re.compile(rb"^(warc-type|warc-target-uri|content-length):[ \t]*<?(.*?)>?[ \t]*\r?$", re.I | re.M)


class _Head(Struct, frozen=True):
    source: bytes
    is_info: bool
    url: str | None  # None unless it is http or https
    length: int


def warc_records(file: IO[bytes]) -> Iterator[Record]:
    """Neighbours with one URL, such as a request, its response and their metadata, are one record."""
    for _, record in _heads(file):
        if record:
            yield record


def copy_warc(file: IO[bytes], is_kept: Callable[[Record], bool], out: IO[bytes], is_packed: bool) -> None:
    """Of the records without a web URL, only `warcinfo` stays: the others may describe what was left out."""
    keeps_url = False
    for head, record in _heads(file, copying=True):
        if record:
            keeps_url = is_kept(record)
        if not (head.is_info or (head.url and keeps_url)):
            _copy_block(file, head.length, None)
            continue
        packing = gzip.GzipFile("", "wb", 6, out, mtime=0) if is_packed else nullcontext(out)  # a member a record
        with packing as member:
            member.write(head.source)
            _copy_block(file, head.length, member.write)
            member.write(b"\r\n\r\n")


def _heads(file: IO[bytes], copying: bool = False) -> Iterator[tuple[_Head, Record | None]]:
    """Each head, with a record where the URL changes. When `copying`, the caller reads each block."""
    last_url = None
    for number, head in enumerate(iter(lambda: _read_head(file), None), 1):
        if head.url and head.url != last_url:
            last_url = head.url
            yield head, record_of(number, head.url)
        else:
            yield head, None
        if not copying:
            _copy_block(file, head.length, None)


def _read_head(file: IO[bytes]) -> _Head | None:
    line = file.readline(_MAX_HEAD_BYTES)
    while line.isspace():
        line = file.readline(_MAX_HEAD_BYTES)
    if not line:
        return None
    source = bytearray(line)
    while line.strip() and len(source) < _MAX_HEAD_BYTES:
        line = file.readline(_MAX_HEAD_BYTES)
        source += line
    fields = {name.lower(): value for name, value in _FIELD.findall(bytes(source))}
    length = fields.get(b"content-length", b"")
    is_whole = source.startswith(b"WARC/") and line.isspace()  # a blank line ends a head
    if not (is_whole and _LENGTH.fullmatch(length)):
        raise DamagedFile(msg("it is not a whole WARC record"))
    is_info = fields.get(b"warc-type") == b"warcinfo"
    url = _web_url(fields.get(b"warc-target-uri", b""))
    return _Head(bytes(source), is_info, url, int(length))


def _web_url(uri: bytes) -> str | None:
    if uri.lower().startswith((b"http://", b"https://")):
        return uri.decode("utf-8", "surrogateescape")
    return None


def _copy_block(file: IO[bytes], length: int, write: Callable[[bytes], object] | None) -> None:
    while length:
        chunk = file.read(min(length, _CHUNK_BYTES))
        if not chunk:
            raise DamagedFile(msg("a record is not as long as it says"))
        if write:
            write(chunk)
        length -= len(chunk)
