"""`check_technology`: what a site or a saved page is built with."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from siterecon.api.sources import names_file, probing, saved_reply
from siterecon.auditor.analyzers.entry import refusal_in
from siterecon.auditor.analyzers.technology import examine_reply, examine_site
from siterecon.auditor.analyzers.technology.fingerprints import load_fingerprints
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions
from siterecon.formats.html import Page
from siterecon.formats.saved_reply import is_saved_reply
from siterecon.model.errors import InputError
from siterecon.model.exchange import CLOSING, Exchange, Fetch
from siterecon.model.messages import msg
from siterecon.model.technology import TechnologyReport
from siterecon.net.network import Network
from siterecon.net.transport import MAX_PAGE_BYTES
from siterecon.storage.files import read_bytes


def check_technology(
    source: str, fingerprints: str | Path | None = None, *, network: Network | None = None, **options: Any
) -> TechnologyReport:
    """Read a site's start page, a saved page, or a reply saved by `curl -i`. A site is asked for robots.txt first."""
    folder = Path(fingerprints) if fingerprints else None
    load_fingerprints(folder)  # so that a bad folder is reported before any request
    if names_file(source):
        entry = _saved(source)
        reply = entry.hops[-1]
        report = examine_reply(reply, Page.of(reply), folder)
    else:
        loaded = load_options(AuditOptions, options | {"fingerprints": folder})
        with probing(source, loaded, network) as probe:
            entry, report = probe.entry, examine_site(probe)
    if entry.refusal:
        refused = entry.refusal.reason in CLOSING
    else:
        refused = bool(refusal_in(entry.hops[-1]))
    return replace(report, refused=refused, problem=None if entry.found else entry.problem)


def _saved(path: str) -> Fetch:
    data = read_bytes(path, MAX_PAGE_BYTES)
    if is_saved_reply(data):
        return saved_reply(path, data, url=path)
    source = Page(path, data).source
    if "<" not in source or "\x00" in source[:1024]:
        raise InputError(
            msg("{path} is not an HTML page. Give a saved page, or a reply saved by `curl -i`.", path=path)
        )
    headers = [("Content-Type", "text/html; charset=utf-8")]
    return Fetch([Exchange(url=path, status=200, headers=headers, body=source.encode())])
