"""Web Bot Auth: HTTP message signatures (RFC 9421) on requests, and on the response that publishes the keys."""

import base64
import hashlib
import logging
import os
from collections.abc import Sequence
from functools import cache

import msgspec

from siterecon.formats.urls import canonical, has_scheme, origin_of, path_of, target_of
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.signing import KeyForm, Signing
from siterecon.signing.keys import Key, PublicKey, load_key

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
DIRECTORY_TYPE = "application/http-message-signatures-directory+json"
SIGNATURE_FIELDS = ("Signature-Agent", "Signature-Input", "Signature")
LIFETIME_SECONDS = 60

_LABEL = "sig1"
_NONCE_BYTES = 64

log = logging.getLogger(__name__)


def sign_message(key: Key, components: dict[str, str], parameters: dict[str, int | str]) -> tuple[str, str]:
    """The values for one label in Signature-Input and Signature. Components are named as they are written, quoted."""
    stated = f"({' '.join(components)})"
    for name, value in parameters.items():
        stated += f';{name}="{value}"' if isinstance(value, str) else f";{name}={value}"
    lines = [f"{name}: {value}" for name, value in components.items()]
    lines.append(f'"@signature-params": {stated}')
    signature = key.sign("\n".join(lines).encode())
    return stated, f":{_base64(signature)}:"


class RequestSigner:
    def __init__(self, key: Key, agent_origin: str, form: KeyForm) -> None:
        self._key = key
        self._agent = f'"{agent_origin}"'
        if form is KeyForm.DRAFT:
            self._agent_field = f"{_LABEL}={self._agent}"
            self._agent_component = f'"signature-agent";key="{_LABEL}"'
        else:
            self._agent_field = self._agent
            self._agent_component = '"signature-agent"'

    def headers(self, method: str, url: str, now: float) -> dict[str, str]:
        """Empty without TLS, where anybody on the way could copy the signature and pass for us."""
        if not url.startswith("https:"):
            return {}
        components = {
            '"@authority"': _authority(url),
            '"@method"': method,
            '"@path"': path_of(url),
            self._agent_component: self._agent,
        }
        parameters: dict[str, int | str] = {
            "created": int(now),
            "keyid": self._key.id,
            "alg": "ed25519",
            "expires": int(now) + LIFETIME_SECONDS,
            "nonce": _base64(os.urandom(_NONCE_BYTES)),
            "tag": "web-bot-auth",
        }
        stated, signature = sign_message(self._key, components, parameters)
        return {
            "Signature-Agent": self._agent_field,
            "Signature-Input": f"{_LABEL}={stated}",
            "Signature": f"{_LABEL}={signature}",
        }


def load_signer(signing: Signing | None) -> RequestSigner | None:
    """Raises InputError for a key or an address that cannot be used, so call it before any work."""
    if signing is None:
        return None
    key = load_key(signing.key_path)
    if signing.url is None:
        _warn_once_of_no_url()
        return None
    return RequestSigner(key, agent_origin(signing.url), signing.form)


def agent_origin(text: str) -> str:
    """Takes a bare domain and the directory's whole URL too."""
    url = canonical(text if has_scheme(text) else f"https://{text.strip()}")
    if url is None or "@" in text or not _is_plain_origin(url):
        raise InputError(
            msg("The key's URL must be HTTPS, with no path and no login, as in https://bot.example. Correct it.")
        )
    return origin_of(url)


def _is_plain_origin(url: str) -> bool:
    if '"' in url or not url.startswith("https:"):  # a quote would end the string in Signature-Agent
        return False
    return target_of(url) in ("/", DIRECTORY_PATH)


def directory_body(keys: Sequence[PublicKey]) -> bytes:
    return msgspec.json.encode({"keys": [key.as_jwk() for key in keys]})


def directory_headers(keys: Sequence[Key], origin: str, form: KeyForm, created: int, expires: int) -> dict[str, str]:
    """Each key signs for the host, so that nobody else can publish it as theirs."""
    digest = hashlib.sha256(directory_body([key.public for key in keys])).digest()
    headers = {"Content-Type": DIRECTORY_TYPE}
    components = {'"@authority";req': _authority(origin + "/")}
    parameters: dict[str, int | str] = {"created": created, "expires": expires}
    if form is KeyForm.DRAFT:
        headers["Content-Digest"] = f"sha-256=:{_base64(digest)}:"
        components['"content-digest"'] = headers["Content-Digest"]
    else:
        parameters["alg"] = "ed25519"
    inputs = []
    signatures = []
    for number, key in enumerate(keys, 1):
        own = parameters | {"keyid": key.id, "tag": "http-message-signatures-directory"}
        stated, signature = sign_message(key, components, own)
        inputs.append(f"sig{number}={stated}")
        signatures.append(f"sig{number}={signature}")
    return headers | {"Signature-Input": ", ".join(inputs), "Signature": ", ".join(signatures)}


@cache
def _warn_once_of_no_url() -> None:
    log.warning(msg("Without --key-url only the results are signed, and no request is."))


def _authority(url: str) -> str:
    """A canonical URL has its host in lower case, and no default port."""
    return origin_of(url).partition("//")[2]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
