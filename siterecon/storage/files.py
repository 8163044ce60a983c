"""Files that users hand in or keep: reading with clear errors, and writing all or nothing."""

import hashlib
import os
import re
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from siterecon.formats.decoding import decode_plain
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.storage.validation import convert

MAX_FILE_BYTES = 64 << 20

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class Locked(InputError):
    """Another process holds the lock."""


def read_bytes(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(data) > max_bytes:
        raise InputError(
            msg(
                "{path} is larger than {max_bytes} MB. Check that it is the right file.",
                path=path,
                max_bytes=max_bytes >> 20,
            )
        )
    return data


def _unreadable(path: PathLike, error: OSError) -> InputError:
    return InputError(msg("{path} cannot be read: {strerror}. Check the path.", path=path, strerror=error.strerror))


def file_sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from None


def has_sha256(path: Path, digest: str | None) -> bool:
    """False also for a file that is missing."""
    return path.is_file() and file_sha256(path) == digest


def has_content(path: Path, content: bytes) -> bool:
    """False also for a file that is missing."""
    if not path.is_file() or path.stat().st_size != len(content):
        return False
    return path.read_bytes() == content


def read_json_lines(path: Path, kind: type[T]) -> Iterator[T]:
    """A file that siterecon wrote, a line at a time."""
    decode = msgspec.json.Decoder(kind).decode
    number = 0
    try:
        with path.open("rb") as lines:
            for line in lines:
                number += 1
                if not line.isspace():
                    yield decode(line)
    except OSError as error:
        raise _unreadable(path, error) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise InputError(msg("{path} is damaged at line {number}. Restore it.", path=path, number=number)) from None


def read_text(path: PathLike) -> str:
    """In whatever encoding an editor or a spreadsheet saved it."""
    return decode_plain(read_bytes(path))[1]


def is_file(name: PathLike) -> bool:
    """Whether an argument that may be a site or a file is a file."""
    return os.path.isfile(name)  # noqa: PTH113  # unlike Path.is_file, takes a URL of any length


def read_toml(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:  # a number of thousands of digits gives a plain ValueError
        raise InputError(
            msg(
                "{path} is not valid TOML: {error}. Correct that line; text needs straight quotes.",
                path=path,
                error=error,
            )
        ) from None


def read_versioned(path: PathLike, kind: type[T], name: str, schema: int) -> T:
    """A JSON file that siterecon wrote. `name` is what users call it, such as "a plan"."""
    source = read_text(path).encode()
    try:
        data = msgspec.json.decode(source)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = _with_line_numbers(str(error), source)
        raise InputError(
            msg("{path} is not {name}: {problem}. Correct it, or make it again.", path=path, name=name, problem=problem)
        ) from None
    found = data.get("schema") if isinstance(data, dict) else None
    if not isinstance(found, int) or found < 1:
        raise InputError(
            msg(
                '{path} is not {name}: it has no "schema" number. Check that it is the right file.',
                path=path,
                name=name,
            )
        )
    if found > schema:
        raise InputError(
            msg(
                "{path} is in format {found}, from a newer siterecon. Upgrade siterecon to read it.",
                path=path,
                found=found,
            )
        )
    return convert(data, kind, str(path))


def _with_line_numbers(problem: str, source: bytes) -> str:
    """msgspec counts bytes, and an editor shows lines."""

    def line_of(found: re.Match[str]) -> str:
        offset = int(found[1])
        lines = source[: offset + 1].splitlines()
        return f"line {len(lines)}"

    return re.sub(r"byte (\d+)", line_of, problem)


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def make_folder(path: PathLike) -> Path:
    """Make sure, before any request, that results have somewhere to go."""
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / ".writable"):
            pass
        (folder / ".writable").unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            msg(
                "{folder} cannot be written to: {strerror}. Name another folder with --out.",
                folder=folder,
                strerror=error.strerror,
            )
        ) from None
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Readers see the old file or the whole new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exclusive(path: Path, wait_seconds: float) -> Iterator[None]:
    """SQLite's lock works on every system, and dies with the process."""
    with closing(sqlite3.connect(path, timeout=wait_seconds, check_same_thread=False)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError:
            raise Locked(
                msg("Another siterecon is writing to {folder}. Let it end, or name another --out.", folder=path.parent)
            ) from None
        yield


def write_file(path: Path, content: bytes | str) -> None:
    if isinstance(content, str):
        content = content.encode("utf-8", "replace")
    with replacing(path) as file:
        file.write(content)
