"""Undoes a Content-Encoding, and says whether the stream reached its end. urllib3's decoders do not."""

import io
import zlib
from collections.abc import Iterable, Iterator

import brotli  # type: ignore[import-untyped]
from msgspec import Struct

from siterecon.model.bodies import GZIP_MAGIC
from siterecon.model.messages import msg
from siterecon.net.failures import DamagedCompression

MAX_CODINGS = 5

_INPUT_BYTES = 1 << 16
_OUTPUT_BYTES = 1 << 20


class CutShort(Exception):
    """The compressed stream has no end."""


class TooLarge(CutShort):
    """The stream was left at the size cap."""


class Decoded(Struct, frozen=True):
    body: bytes
    whole: bool  # False if the stream was cut, or was left at the size cap


def decode(body: bytes, content_encoding: str, max_bytes: int) -> Decoded:
    """All of the content, or a little more than `max_bytes` of it. A damaged stream raises DamagedCompression."""
    content = []
    size = 0
    try:
        for piece in decoded_pieces([body], content_encoding, max_bytes):
            content.append(piece)
            size += len(piece)
            if size > max_bytes:
                return Decoded(b"".join(content)[: max_bytes + 1], False)
    except CutShort:
        return Decoded(b"".join(content), False)
    return Decoded(b"".join(content), True)


def decoded_pieces(pieces: Iterable[bytes], content_encoding: str, max_bytes: int) -> Iterator[bytes]:
    """Raises CutShort after the last piece of a cut stream, and DamagedCompression for a damaged one."""
    codings = content_encoding.lower().split(",")
    if len(codings) > MAX_CODINGS:
        raise DamagedCompression(msg("too many codings"))
    for coding in reversed(codings):
        pieces = _up_to(max_bytes, _undo(pieces, coding.strip()))
    try:
        yield from pieces
    except (zlib.error, brotli.error) as error:
        raise DamagedCompression(str(error)) from error


def _up_to(max_bytes: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each layer has the cap, or an inner one could grow without end and yield nothing."""
    for piece in pieces:
        yield piece
        max_bytes -= len(piece)
        if max_bytes < 0:
            raise TooLarge


def _undo(pieces: Iterable[bytes], coding: str) -> Iterable[bytes]:
    match coding:
        case "gzip" | "x-gzip":
            return _gunzip(_small(pieces))
        case "deflate":
            return _inflate(_small(pieces))
        case "br":
            return _unbrotli(pieces)
        case "zstd":
            return _unzstd(pieces)
    return pieces  # such as "identity", or a charset in the wrong field


def _small(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """zlib copies the input that it has not used, which each of many tiny gzip members would repeat."""
    for piece in pieces:
        for start in range(0, len(piece), _INPUT_BYTES):
            yield piece[start : start + _INPUT_BYTES]


def _drain(stream: "zlib._Decompress", piece: bytes) -> Iterator[bytes]:
    while True:
        content = stream.decompress(piece, _OUTPUT_BYTES)
        yield content
        if stream.eof or len(content) < _OUTPUT_BYTES:
            return
        piece = stream.unconsumed_tail


def _inflate(pieces: Iterator[bytes]) -> Iterator[bytes]:
    stream = None
    for piece in pieces:
        stream = stream or zlib.decompressobj(_window_bits(piece))
        yield from _drain(stream, piece)
        if stream.eof:
            return
    raise CutShort


def _window_bits(start: bytes) -> int:
    """Some servers leave out the zlib wrapper."""
    try:
        zlib.decompressobj().decompress(start[:2])
    except zlib.error:
        return -zlib.MAX_WBITS
    return zlib.MAX_WBITS


def _gunzip(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """A gzip stream may have several members. Other bytes after the last one are ignored, as in browsers."""
    member = zlib.decompressobj(16 + zlib.MAX_WBITS)
    rest = b""
    for piece in pieces:
        rest += piece
        while rest:
            if member.eof:
                if len(rest) < len(GZIP_MAGIC):
                    break
                if not rest.startswith(GZIP_MAGIC):
                    return
                member = zlib.decompressobj(16 + zlib.MAX_WBITS)
            yield from _drain(member, rest)
            rest = member.unused_data
    if not member.eof:
        raise CutShort


def _unbrotli(pieces: Iterable[bytes]) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    for piece in pieces:
        content = stream.process(piece, output_buffer_limit=_OUTPUT_BYTES)
        while content:
            yield content
            content = stream.process(b"", output_buffer_limit=_OUTPUT_BYTES)
    if not stream.is_finished():
        raise CutShort


def _unzstd(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Never asked for, so it need not stream. urllib3 reads it where Python can, and raises for a cut stream."""
    import urllib3

    body = io.BytesIO(b"".join(pieces))
    reply = urllib3.HTTPResponse(body, {"content-encoding": "zstd"}, preload_content=False)
    try:
        yield from reply.stream(_OUTPUT_BYTES)
    except urllib3.exceptions.DecodeError as error:
        raise DamagedCompression(str(error)) from error
