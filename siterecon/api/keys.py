"""`make_key` and `verify_signature`: the key that signs requests and results, and the check of signed results."""

import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from siterecon.config.loading import load_options, one_of
from siterecon.config.options import VisitOptions
from siterecon.formats.robots.limits import DAY_SECONDS
from siterecon.formats.urls import has_scheme
from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.exchange import Refusal, Role
from siterecon.model.messages import msg
from siterecon.model.signing import KeyForm, PublishedKeys, SignatureCheck
from siterecon.net.network import Network
from siterecon.net.transport import Request
from siterecon.net.visit import visiting
from siterecon.signing.http import DIRECTORY_PATH, DIRECTORY_TYPE, agent_origin, directory_body, directory_headers
from siterecon.signing.keys import MAX_KEY_FILE_BYTES, PublicKey, create_key, load_key, public_keys
from siterecon.signing.publishing import write_headers, write_nginx_location
from siterecon.storage.files import PathLike, is_file, read_bytes, write_file
from siterecon.verifier.signatures import check_signature

MAX_DAYS = 3650


def make_key(
    file: PathLike,
    *,
    key_url: str | None = None,
    key_form: str = KeyForm.CLOUDFLARE,
    also: Iterable[PathLike] = (),
    days: int = 365,
) -> PublishedKeys:
    """Make a key, and beside it the directory of public keys, which holds those in `also` too.

    With `key_url` the directory's signed response is written, valid for `days`, and a key that exists is kept.
    """
    if not 1 <= days <= MAX_DAYS:
        raise InputError(msg("--days is {days}. Use 1 to {most}.", days=days, most=MAX_DAYS))
    form = KeyForm(one_of(key_form, KeyForm, "--key-form"))
    origin = agent_origin(key_url) if key_url else None
    others = {str(path): load_key(path) for path in also}
    is_new = not (origin and is_file(file))
    first = create_key(file) if is_new else load_key(file)
    keys = {str(file): first} | others
    body = directory_body([key.public for key in keys.values()])
    directory = Path(file).with_suffix(".directory.json")
    write_file(directory, body)
    published = PublishedKeys(
        key_ids={name: key.id for name, key in keys.items()}, is_new=is_new, directory=str(directory)
    )
    if origin is None:
        return published
    created_at = int(time.time())
    expires_at = created_at + days * DAY_SECONDS
    headers = directory_headers(list(keys.values()), origin, form, created_at, expires_at)
    headers_file = directory.with_suffix(".headers")
    nginx_file = directory.with_suffix(".nginx")
    write_headers(headers_file, headers)
    write_nginx_location(nginx_file, body, headers)
    url = origin + DIRECTORY_PATH
    expires = datetime.fromtimestamp(expires_at, UTC)
    return replace(published, url=url, headers=str(headers_file), nginx=str(nginx_file), expires=expires)


def verify_signature(
    paths: PathLike | Iterable[PathLike], key: PathLike, *, network: Network | None = None, **options: Any
) -> list[SignatureCheck]:
    """Check that each file or folder is as the holder of `key` signed it.

    `key` is a file with a JWK or a directory of them, or the https:// origin that publishes the directory.
    """
    if isinstance(key, str) and has_scheme(key):
        keys = _published_keys(agent_origin(key), load_options(VisitOptions, options), network)
    else:
        keys = public_keys(read_bytes(key, MAX_KEY_FILE_BYTES), key)
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return [check_signature(Path(path), keys) for path in paths]


def _published_keys(origin: str, options: VisitOptions, network: Network | None) -> list[PublicKey]:
    """No redirect is followed: keys that another host serves are not this one's."""
    url = origin + DIRECTORY_PATH
    request = Request(url=url, headers={"Accept": DIRECTORY_TYPE}, role=Role.RULES, max_bytes=MAX_KEY_FILE_BYTES)
    with visiting(url, options, network) as client:
        reply = client.request(request, msg("key directory"))
    if isinstance(reply, Refusal):
        problem = reply.detail
    elif reply.status != 200:
        problem = reply.error or msg("it answered {status}", status=reply.status)
    else:
        return public_keys(reply.body, url)
    raise SiteReconError(
        msg("{url} was not read: {problem}. Give --key a saved copy of the directory.", url=url, problem=problem)
    )
