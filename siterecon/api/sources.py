"""What the commands that take `SITE|FILE` share."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from siterecon.auditor.probe import Probe
from siterecon.config.options import AuditOptions
from siterecon.formats.robots.body import MAX_ROBOTS_BYTES
from siterecon.formats.saved_reply import parse_saved_reply
from siterecon.formats.urls import has_scheme
from siterecon.model.errors import InputError
from siterecon.model.exchange import Fetch
from siterecon.model.headers import SAVED_URL
from siterecon.model.messages import msg
from siterecon.net.network import Network, find_start
from siterecon.net.visit import visiting
from siterecon.permission.rules import SiteRules
from siterecon.storage.files import PathLike, is_file, read_bytes

# None of these endings is a top-level domain, so a mistyped file name is reported as that.
_FILE_NAME = re.compile(r"[./~\\].*|[^.]*/.*\.\w+|[^/]*\.(txt|xml|gz|json|html?|csv|toml|rss|atom)", re.IGNORECASE)


def names_file(source: str) -> bool:
    if has_scheme(source):
        return False
    if os.path.exists(source) and not os.path.isdir(source):  # noqa: PTH110, PTH112  # these take any length
        return True
    if re.match(r"localhost\b", source):
        return False
    return bool(_FILE_NAME.fullmatch(source))


def names_plan(source: str) -> bool:
    """A file, or a folder with a plan in it. A bare domain is a site even where a folder has its name."""
    is_plans_folder = "/" in source and is_file(f"{source}/plan.json")
    return is_plans_folder or names_file(source)


def saved_reply(path: str, data: bytes, url: str = SAVED_URL) -> Fetch:
    try:
        return parse_saved_reply(data, url)
    except InputError as error:
        raise InputError(msg("{path} cannot be read as a saved reply. {error}", path=path, error=error)) from None


def saved_robots(path: PathLike) -> SiteRules:
    return SiteRules.of_text(str(path), read_bytes(path, MAX_ROBOTS_BYTES))


@contextmanager
def probing(site: str, options: AuditOptions, network: Network | None) -> Iterator[Probe]:
    """A probe that has fetched the start page, with an audit's budget."""
    with visiting(site, options, network) as client:
        probe = Probe(client, find_start(client, site), options)
        probe.enter()
        yield probe
