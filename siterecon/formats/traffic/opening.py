"""Tells the formats apart by their content, through gzip."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any

from siterecon.model.bodies import GZIP_MAGIC
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.verification import FileFormat

_OTHER_PACKINGS = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh": "bzip2", b"\xfd7zXZ": "xz"}
_KEY_OF_A_LOG = re.compile(r'"(status|request|request_uri|ur[il]|remote_addr|msec|time_\w+|@?timestamp)"\s*:')
_KEY_OF_A_HAR = re.compile(r'"(log|entries)"\s*:\s*[{\[]')


class DamagedFile(Exception):
    """Nothing more can be read. Not an EOFError, which warcio takes for a proper end."""


class _Gunzipped(RawIOBase):
    def __init__(self, file: BufferedReader) -> None:
        self._gzip = gzip.GzipFile(fileobj=file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._gzip.readinto1(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise DamagedFile(msg("its compression is damaged or cut short")) from None


@contextmanager
def open_traffic(path: str | os.PathLike[str]) -> Iterator[tuple[FileFormat, BufferedReader, str]]:
    """The format, the bytes, and their encoding if they are text. A pipe will do."""
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(
                msg("{path} cannot be read: {strerror}. Check the path.", path=path, strerror=error.strerror)
            ) from None
        if stream.peek().startswith(GZIP_MAGIC):
            stream = BufferedReader(_Gunzipped(stream), 1 << 16)
        head = stream.peek()[:1024]
        for magic, packing in _OTHER_PACKINGS.items():
            if head.startswith(magic):
                raise InputError(
                    msg(
                        "{path} is packed with {packing}. Unpack it first: only gzip is read directly.",
                        path=path,
                        packing=packing,
                    )
                )
        encoding = json.detect_encoding(head)
        yield _format_of(head.decode(encoding, "replace").lstrip()), stream, encoding


def _format_of(start: str) -> FileFormat:
    if start.startswith("WARC/"):
        return "warc"
    if not start.startswith("{"):
        return "log"
    first_line = start.partition("\n")[0]
    if _KEY_OF_A_LOG.search(first_line) and not _KEY_OF_A_HAR.search(first_line):
        return "json-log"
    return "har"
