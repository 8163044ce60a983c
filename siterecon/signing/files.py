"""Signatures on results: a list of SHA-256 sums that `sha256sum -c` reads, whose last line signs all before it."""

import base64
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from siterecon.model.signing import Signing
from siterecon.signing.keys import Key, PublicKey, load_key
from siterecon.storage.files import PathLike, file_sha256, write_file
from siterecon.storage.results import SIGNATURE_NAME

_HEAD = re.compile(rb"# siterecon signature 1\n# key: (\S+)\n# signed: (\S+)\n# covers: (folder|files)\n")
_SUM = re.compile(rb"^\\?([0-9a-f]{64})  (.+)$", re.MULTILINE)
_LAST_LINE = re.compile(rb"^# signature: ([A-Za-z0-9+/]{86}==)\s*\Z", re.MULTILINE)
_ESCAPES = {b"\\": b"\\\\", b"\n": b"\\n", b"\r": b"\\r"}  # as sha256sum writes them


class Manifest(Struct, frozen=True):
    """What a valid signature vouches for."""

    key_id: str
    signed_at: datetime
    is_whole_folder: bool  # so a file that it does not list was added later
    sums: dict[str, str]  # by path from the signature's folder


def sign_path(path: PathLike, key: Key, only: Iterable[str] | None = None) -> Path:
    """Sign a file, or a folder's files or `only` some of them. Returns the signature's file."""
    path = Path(path)
    signature = signature_of(path)
    covers = "files"
    if not path.is_dir():
        only = [path.name]
    elif only is None:
        covers = "folder"
        only = files_in(path)
    head = f"# siterecon signature 1\n# key: {key.id}\n# signed: {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}\n"
    lines = [f"{head}# covers: {covers}\n".encode()]
    for name in sorted(only):
        lines.append(_sum_line(name, file_sha256(signature.parent / name)))
    signed = b"".join(lines)
    last_line = b"# signature: %b\n" % base64.b64encode(key.sign(signed))
    write_file(signature, signed + last_line)
    return signature


def sign_results(folder: Path, signing: Signing | None, only: Iterable[str] | None = None) -> None:
    """For a command that has written into `folder`. An earlier run's signature goes, since it no longer holds."""
    if signing:
        sign_path(folder, load_key(signing.key_path), only)
    elif _is_ours(folder / SIGNATURE_NAME):
        (folder / SIGNATURE_NAME).unlink()


def signature_of(path: Path) -> Path:
    if path.is_dir():
        return path / SIGNATURE_NAME
    return path.with_name(f"{path.name}.{SIGNATURE_NAME}")


def read_manifest(data: bytes, keys: Sequence[PublicKey]) -> Manifest | None:
    """None unless one of `keys` signed exactly this."""
    data = data.replace(b"\r\n", b"\n")  # as Git and mail programs change it; no line holds a CR of its own
    head = _HEAD.match(data)
    last = _LAST_LINE.search(data)
    if head is None or last is None:
        return None
    signed = data[: last.start()]
    signers = [key for key in keys if key.has_signed(signed, base64.b64decode(last[1]))]
    if not signers:
        return None
    _, signed_at, covers = head.groups()
    return Manifest(
        key_id=signers[0].id,
        signed_at=datetime.fromisoformat(signed_at.decode()),
        is_whole_folder=covers == b"folder",
        sums={_name_in(name): digest.decode() for digest, name in _SUM.findall(signed)},
    )


def claimed_key_id(data: bytes) -> str | None:
    """Only for telling the user: anybody can write any id there."""
    head = _HEAD.match(data.replace(b"\r\n", b"\n"))
    return head[1].decode("ascii", "replace") if head else None


def files_in(folder: Path) -> Iterator[str]:
    """Hidden files at the top are left out: they are locks, and what file managers leave behind."""
    for parent, _, names in os.walk(folder):
        for name in names:
            path = Path(parent, name)
            relative = path.relative_to(folder).as_posix()
            is_left_out = relative == SIGNATURE_NAME or relative.startswith(".")
            if path.is_file() and not is_left_out:
                yield relative


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return claimed_key_id(file.read(1024)) is not None


def _sum_line(name: str, digest: str) -> bytes:
    plain = os.fsencode(name)
    escaped = re.sub(rb"[\\\n\r]", lambda found: _ESCAPES[found[0]], plain)
    mark = b"" if escaped == plain else b"\\"
    return b"%b%b  %b\n" % (mark, digest.encode(), escaped)


def _name_in(escaped: bytes) -> str:
    plain = {escape: character for character, escape in _ESCAPES.items()}
    name = re.sub(rb"\\[\\nr]", lambda found: plain[found[0]], escaped)
    return os.fsdecode(name)
