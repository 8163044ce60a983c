"""An audit's exchanges on disk."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, LargeBody, StreamedExchange
from siterecon.model.grant import Grant
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.storage.files import (
    PathLike,
    has_content,
    has_sha256,
    pretty_json,
    read_bytes,
    read_versioned,
    replacing,
    write_file,
)
from siterecon.storage.history import latest_folder

EVIDENCE_SCHEMA = 1

_FOLDER = "evidence"
_MANIFEST = "manifest.json"
_SEAL = "manifest.sha256"
_BODIES = "bodies"
_MAX_BODY_BYTES = 1 << 30
_PIECE_BYTES = 1 << 18


class Setting(Struct, frozen=True, kw_only=True):
    """What an audit was asked, as its evidence stores it."""

    site: str
    agent: str
    contact: str | None = None
    purpose: Purpose
    delay_seconds: float | None = None
    concurrency: int | None = None
    max_pages: int | None = None
    wait: bool = False  # the start page and the signals for the purpose are read however long the site's delay
    render: bool = False
    skip: list[str] = []
    rdap_server: str | None = None
    whois_server: str | None = None
    grants: list[Grant] = []
    is_replay: bool = False  # the audit was made from this evidence, with no request


class Evidence(Struct, frozen=True):
    setting: Setting
    exchanges: list[Exchange]
    lookups: list[Exchange]


class _Saved(Struct):
    exchange: Exchange  # without its bodies, which are files named by these hashes
    sha256: str
    encoded_sha256: str | None
    is_large: bool = False  # its bodies were never in memory, and a replay leaves them on disk too


class _Manifest(Struct):
    schema: int
    setting: Setting
    exchanges: list[_Saved]
    lookups: list[_Saved]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store_body(body: bytes, folder: Path) -> str:
    """Keep `body` in `folder`'s evidence, once however often it is seen. Returns its hash, which is its name."""
    digest = sha256(body)
    path = folder / _FOLDER / _BODIES / digest
    if not has_content(path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, body)
    return digest


def evidence_hash(audit_folder: Path) -> str | None:
    """The SHA-256 of the manifest, which holds those of the bodies."""
    seal = audit_folder / _FOLDER / _SEAL
    if not seal.is_file():
        return None
    return read_bytes(seal)[:64].decode("ascii", "replace")


def save_evidence(evidence: Evidence, audit_folder: Path) -> None:
    """Bodies that are there already stay, since earlier audits refer to them."""
    folder = audit_folder / _FOLDER
    (folder / _BODIES).mkdir(parents=True, exist_ok=True)

    def saved(exchange: Exchange) -> _Saved:
        if isinstance(exchange, StreamedExchange):
            return _saved_large(exchange, folder / _BODIES)
        encoded_sha256 = None
        if exchange.encoded_body is not None:
            encoded_sha256 = store_body(exchange.encoded_body, audit_folder)
        without_bodies = replace(exchange, body=b"", encoded_body=None)
        return _Saved(without_bodies, store_body(exchange.body, audit_folder), encoded_sha256)

    exchanges = list(map(saved, evidence.exchanges))
    lookups = list(map(saved, evidence.lookups))
    manifest = pretty_json(_Manifest(EVIDENCE_SCHEMA, evidence.setting, exchanges, lookups))
    write_file(folder / _MANIFEST, manifest)
    write_file(folder / _SEAL, f"{sha256(manifest)}  {_MANIFEST}\n")


def _saved_large(exchange: StreamedExchange, bodies: Path) -> _Saved:
    for body in filter(None, [exchange.content, exchange.encoded]):
        path = bodies / body.sha256
        if not has_sha256(path, body.sha256):
            with replacing(path) as file:
                file.writelines(body.pieces())
    encoded_sha256 = exchange.encoded.sha256 if exchange.encoded else None
    return _Saved(exchange.head(), exchange.content.sha256, encoded_sha256, is_large=True)


def _restored_large(saved: _Saved, bodies: Path) -> StreamedExchange:
    def body(digest: str) -> LargeBody:
        path = bodies / digest
        return LargeBody(partial(_pieces_of, path), path.stat().st_size, digest)

    encoded = body(saved.encoded_sha256) if saved.encoded_sha256 else None
    return StreamedExchange(**asdict(saved.exchange), content=body(saved.sha256), encoded=encoded)


def _pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _PIECE_BYTES), b"")


def load_evidence(audit_folder: PathLike) -> Evidence:
    """Refuses evidence that does not match its hashes."""
    manifest = _checked_manifest(Path(audit_folder))
    bodies = _bodies_folder(Path(audit_folder))

    def restored(saved: _Saved) -> Exchange:
        if saved.is_large:
            return _restored_large(saved, bodies)
        encoded_body = None
        if saved.encoded_sha256 is not None:
            encoded_body = read_bytes(bodies / saved.encoded_sha256, _MAX_BODY_BYTES)
        body = read_bytes(bodies / saved.sha256, _MAX_BODY_BYTES)
        return replace(saved.exchange, body=body, encoded_body=encoded_body)

    exchanges = [restored(saved) for saved in manifest.exchanges]
    lookups = [restored(saved) for saved in manifest.lookups]
    return Evidence(manifest.setting, exchanges, lookups)


def check_evidence(audit_folder: Path) -> Setting:
    """As `load_evidence`, but it keeps no body."""
    return _checked_manifest(audit_folder).setting


def _bodies_folder(audit_folder: Path) -> Path:
    return latest_folder(audit_folder) / _FOLDER / _BODIES


def _checked_manifest(audit_folder: Path) -> _Manifest:
    path = audit_folder / _FOLDER / _MANIFEST
    if not path.is_file():
        raise InputError(
            msg(
                "{audit_folder} holds no evidence. Name the folder that has an audit's audit.json.",
                audit_folder=audit_folder,
            )
        )
    _check(path, evidence_hash(audit_folder))
    manifest = read_versioned(path, _Manifest, msg("an audit's evidence"), EVIDENCE_SCHEMA)
    saved = [*manifest.exchanges, *manifest.lookups]
    digests = {each.sha256 for each in saved}
    digests |= {each.encoded_sha256 for each in saved if each.encoded_sha256 is not None}
    bodies = _bodies_folder(audit_folder)
    for digest in sorted(digests):
        _check(bodies / Path(digest).name, digest)
    return manifest


def _check(path: Path, digest: str | None) -> None:
    if not has_sha256(path, digest):
        raise InputError(
            msg("The evidence was altered: {path} does not match its SHA-256. Restore it, or audit again.", path=path)
        )
