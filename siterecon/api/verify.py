"""`verify`: whether a crawler kept the rules, from its WARC or HAR or from the server's log."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from siterecon.api.sources import saved_robots
from siterecon.config.loading import listed, load_options
from siterecon.config.options import VisitOptions
from siterecon.formats.urls import origin_of, same_site, site_url
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.verification import Verification
from siterecon.net.network import Network, find_start
from siterecon.net.visit import visiting
from siterecon.permission import Permission
from siterecon.permission.files import SignalFiles
from siterecon.permission.rules import SiteRules
from siterecon.signing.files import signature_of
from siterecon.storage.files import PathLike
from siterecon.verifier.rulebook import Rulebook
from siterecon.verifier.run import verify_files
from siterecon.verifier.selection import Selection
from siterecon.verifier.signatures import is_signature


def verify(
    files: PathLike | Iterable[PathLike],
    *,
    robots: PathLike | None = None,
    site: str | None = None,
    clients: Iterable[str] = (),
    limit: int = 100,
    pages_only: bool = False,
    network: Network | None = None,
    **options: Any,
) -> Verification:
    """List the requests that broke robots.txt, its delay or hours, a Retry-After or a reservation: `limit` of each.

    A robots.txt in the files comes first, then `robots`, then the one that `site` serves now. For a purpose, `site` is
    also asked for its signal files. `site`, `agent` and the addresses in `clients` narrow down what is judged.
    `pages_only` leaves out what a browser loaded by itself.
    """
    if limit < 0:
        raise InputError(msg("--limit is {limit}. Use 0 or more.", limit=limit))
    loaded = load_options(VisitOptions, options)
    url = site_url(site) if site else None
    visitor = loaded.visitor(url)
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    for path in map(Path, paths):
        _check_is_traffic(path)
    selection = Selection(origin_of(url) if url else "", loaded.agent, listed(clients))
    saved = _saved(robots) if robots else None
    sources = _Sources(saved, site, loaded, network or Network())
    rulebook = Rulebook(sources.rules_for, sources.files_for, sources.purpose_of, sources.has_purposes())
    return verify_files(map(os.path.normpath, paths), rulebook, selection, visitor, limit, pages_only)


def _check_is_traffic(path: Path) -> None:
    is_signed_folder = path.is_dir() and signature_of(path).is_file()
    if is_signed_folder or is_signature(path):
        raise InputError(
            msg(
                "To check the signature of {path}, name the signer's public key with --key FILE or --key URL. "
                "The signature alone cannot show who made it.",
                path=path,
            )
        )


def _saved(path: PathLike) -> SiteRules:
    rules = saved_robots(path)
    fields = {record.field for record in rules.robots.all_records}
    if fields and fields.isdisjoint({"user-agent", "sitemap", "crawl-delay"}):
        raise InputError(
            msg("{path} is not a robots.txt: it has no User-agent line. Check that it is the right file.", path=path)
        )
    return rules


class _Sources:
    """What stands in where the files hold no rules: a saved robots.txt, or else what the site says today."""

    def __init__(self, saved: SiteRules | None, site: str | None, options: VisitOptions, network: Network) -> None:
        self._saved = saved
        self._site = site
        self._options = options
        self._network = network
        self._purpose = options.visitor(site and site_url(site)).purpose
        self._today = cache(self._ask_site)

    def has_purposes(self) -> bool:
        of_sites = {self._options.visitor(table.url).purpose for table in self._options.settings.sites}
        return {self._purpose, *of_sites} != {Purpose.GENERAL}

    def purpose_of(self, origin: str) -> Purpose:
        if not origin:
            return self._purpose
        return self._options.visitor(origin + "/").purpose

    def rules_for(self, origin: str) -> SiteRules | None:
        if self._saved:
            return self._saved
        permission = self._today(origin)
        return permission.rules if permission else None

    def files_for(self, origin: str) -> SignalFiles | None:
        if self._purpose is Purpose.GENERAL:
            return None
        permission = self._today(origin)
        return permission.files if permission else None

    def _ask_site(self, origin: str) -> Permission | None:
        """Only the site that the user named is asked."""
        if self._site is None:
            return None
        if origin and not same_site(f"{origin}/", site_url(self._site)):
            return None
        with visiting(self._site, self._options, self._network) as client:
            url = f"{origin}/" if origin else find_start(client, self._site)
            if self._purpose is Purpose.GENERAL:
                return client.permission(url)
            return client.whole_permission(url)
