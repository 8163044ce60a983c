"""The text of a robots.txt, from the bytes that a server sends for it."""

import gzip
import io
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from w3lib.encoding import read_bom

from siterecon.model.bodies import GZIP_MAGIC

MAX_ROBOTS_BYTES = 10 << 20
_MAX_GZIP_LAYERS = 2  # a stored .gz file that a server or a CDN compressed again
_SAMPLE_BYTES = 4096
_MAX_CONTROL_SHARE = 0.02  # about a tenth of the bytes of compressed data are control characters

_UTF16_LE = re.compile(rb"(?:[\t-~]\0){2}")
_UTF16_BE = re.compile(rb"(?:\0[\t-~]){2}")
# Some hosts answer every unknown path with a picture. Like an error page, it can hide no rules.
_IMAGE_MAGIC = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\0\0\1\0", b"RIFF")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# A comment or a field, perhaps after a damaged BOM.
_OPENS_AS_TEXT = re.compile(rb"(?:\xef..)?[\s\0]*(?:#[ -~\t]*[\r\n]|[A-Za-z][\w -]{3,20}:)")


def readable_text(data: bytes) -> bytes | None:
    """`data` without its gzip layers. None for binary data, and for a stream that is cut, damaged or too large."""
    for _ in range(_MAX_GZIP_LAYERS):
        if not data.startswith(GZIP_MAGIC):
            break
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_ROBOTS_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            return None
        if len(data) > MAX_ROBOTS_BYTES:
            return None
    if _UTF16_LE.match(data):
        return BOM_UTF16_LE + data
    if _UTF16_BE.match(data):
        return BOM_UTF16_BE + data
    if _is_binary(data):
        return None
    return data


def _is_binary(data: bytes) -> bool:
    sample = data[:_SAMPLE_BYTES].replace(BOM_UTF8, b"")
    encoding, _ = read_bom(sample)
    if encoding or sample.startswith(_IMAGE_MAGIC) or _OPENS_AS_TEXT.match(sample):
        return False
    control_characters = len(_CONTROL.findall(sample))
    return control_characters > _MAX_CONTROL_SHARE * len(sample)
