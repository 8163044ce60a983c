"""Ed25519 keys as JWKs (RFC 8037). cryptography is imported only when one is used."""

import base64
import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from siterecon.formats.decoding import decode_plain
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.storage.files import PathLike, pretty_json, read_bytes

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

MAX_KEY_FILE_BYTES = 1 << 20

_KEY_BYTES = 32
_OPEN_TO_OTHERS = 0o077


class _Jwk(Struct):
    """One key, or with `keys` a set of them."""

    kty: str = ""
    crv: str = ""
    x: str = ""
    d: str = ""
    keys: "list[_Jwk]" = []

    @property
    def is_ed25519(self) -> bool:
        return self.kty == "OKP" and self.crv == "Ed25519"


class PublicKey(Struct, frozen=True):
    raw: bytes

    @property
    def id(self) -> str:
        """The thumbprint of RFC 7638."""
        members = {"crv": "Ed25519", "kty": "OKP", "x": _encoded(self.raw)}
        return _encoded(hashlib.sha256(msgspec.json.encode(members)).digest())

    def as_jwk(self) -> dict[str, str]:
        return {"kty": "OKP", "crv": "Ed25519", "kid": self.id, "x": _encoded(self.raw), "use": "sig"}

    def has_signed(self, data: bytes, signature: bytes) -> bool:
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

        try:
            Ed25519PublicKey.from_public_bytes(self.raw).verify(signature, data)
        except InvalidSignature:
            return False
        return True


class Key:
    """Not a struct, so that no encoder can write it out by accident."""

    def __init__(self, private: "Ed25519PrivateKey") -> None:
        self._private = private
        self.public = PublicKey(private.public_key().public_bytes_raw())
        self.id = self.public.id

    def sign(self, data: bytes) -> bytes:
        return self._private.sign(data)


def create_key(path: PathLike) -> Key:
    """The file is its owner's alone from the first moment, and never takes the place of another."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    private = Ed25519PrivateKey.generate()
    key = Key(private)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(
            msg(
                "{path} exists, and a key is never overwritten. Name a new file, or add --key-url to publish this one.",
                path=path,
            )
        ) from None
    except OSError as error:
        raise InputError(
            msg("{path} cannot be written: {strerror}. Name another file.", path=path, strerror=error.strerror)
        ) from None
    jwk = key.public.as_jwk()
    jwk["d"] = _encoded(private.private_bytes_raw())
    with os.fdopen(descriptor, "wb") as file:
        file.write(pretty_json(jwk))
    return key


def load_key(path: PathLike) -> Key:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    jwk = _parsed(read_bytes(path, MAX_KEY_FILE_BYTES))
    secret = _decoded(jwk.d)
    if secret is None or not jwk.is_ed25519:
        raise InputError(
            msg("{path} is not a private Ed25519 key in JWK form. Make one with `siterecon key FILE`.", path=path)
        )
    mode = Path(path).stat().st_mode
    if os.name == "posix" and mode & _OPEN_TO_OTHERS:
        raise InputError(msg("Other users can read or change the key {path}. Run: chmod 600 {path}", path=path))
    key = Key(Ed25519PrivateKey.from_private_bytes(secret))
    if _decoded(jwk.x) != key.public.raw:
        raise InputError(msg("The key {path} is damaged: its two halves do not match. Restore it.", path=path))
    return key


def public_keys(data: bytes, source: PathLike) -> list[PublicKey]:
    """From one JWK or a directory of them. Keys of other kinds are passed over."""
    jwk = _parsed(data)
    halves = [_decoded(member.x) for member in [jwk, *jwk.keys] if member.is_ed25519]
    keys = [PublicKey(raw) for raw in halves if raw]
    if not keys:
        raise InputError(
            msg("{source} holds no Ed25519 key in JWK form. Ask the signer for their key directory.", source=source)
        )
    return keys


def _parsed(data: bytes) -> _Jwk:
    """The decoder's own message is dropped, since it could quote a secret."""
    try:
        return msgspec.json.decode(decode_plain(data)[1], type=_Jwk)
    except (msgspec.DecodeError, RecursionError):
        return _Jwk()


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text: str) -> bytes | None:
    try:
        raw = base64.urlsafe_b64decode(text + "==")
    except ValueError:
        return None
    return raw if len(raw) == _KEY_BYTES else None
