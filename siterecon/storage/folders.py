"""Where a site's results go."""

import hashlib
import re
from pathlib import Path

from siterecon.formats.urls import authority_of, folder_of, site_url, target_of
from siterecon.storage.files import PathLike
from siterecon.storage.history import latest_folder


def site_folder_name(site: str) -> str:
    """`example.com`, with the port and the path where the site has them."""
    url = site_url(site)
    host = re.sub(r"[^a-z0-9.-]+", "_", authority_of(url)).strip("._")
    target = target_of(url)
    if target == "/":
        return host
    folders = target_of(folder_of(url)).lower()
    readable = re.sub(r"[^a-z0-9-]+", "_", folders)[:40].strip("_")
    digest = hashlib.sha256(target.encode()).hexdigest()[:6]
    return "_".join(filter(None, [host[:180], readable, digest]))


def audit_folder(out: PathLike, site: str, replay: PathLike | None = None) -> Path:
    """A replay never takes the place of the site's latest audit."""
    folder = Path(out, site_folder_name(site))
    if not replay:
        return folder
    replayed = latest_folder(Path(replay))
    if folder.resolve() == replayed.resolve():
        return folder / "replay"
    return folder
