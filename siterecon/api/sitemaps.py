"""`measure_site` and `sitemap_entries`: how large a site is, and what its sitemaps list."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from siterecon.api.sources import names_file, probing
from siterecon.auditor.analyzers import sitemaps
from siterecon.auditor.analyzers.sitemaps.walk import site_entries, starts_at_sitemap
from siterecon.auditor.probe import Probe
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions
from siterecon.formats.sitemaps import Sitemap, SitemapEntry
from siterecon.model.errors import InputError
from siterecon.model.exchange import CLOSING
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.model.size import SitemapFile, SizeReport
from siterecon.net.network import Network, find_start
from siterecon.net.visit import visiting
from siterecon.storage.files import read_bytes

_TIMEOUT_SECONDS = 120.0  # for 50 MB


def measure_site(source: str, *, network: Network | None = None, **options: Any) -> SizeReport:
    """Size a site within an audit's budget, or count a saved sitemap."""
    if names_file(source):
        size, findings = sitemaps.analyze_file(_saved(source), source, time.time())
        return SizeReport(source=source, size=size, findings=findings)
    with probing(source, load_options(AuditOptions, options), network) as probe:
        if starts_at_sitemap(probe):  # its folder says nothing about where its pages are
            probe.move_to(probe.start_url, probe.origin + "/")
        size, findings = sitemaps.analyze(probe)
    return SizeReport(source=probe.scope, size=size, findings=findings, refusal=probe.entry.refusal)


def sitemap_entries(
    source: str,
    *,
    on_file: Callable[[SitemapFile], object] = lambda file: None,
    network: Network | None = None,
    **options: Any,
) -> Iterator[SitemapEntry]:
    """Stream every entry of a site's sitemaps, of the sitemap at a URL, or of a saved file.

    `on_file` is told of each file once it has been read or has failed: the entries are all there are only if none has
    `problems`.
    """
    if names_file(source):
        sitemap, count = _saved(source), 0
        for batch in sitemap.batches():
            count += len(batch)
            yield from batch
        on_file(SitemapFile(source, sitemap.kind, count, sitemap.problems))
        return
    # A walk has no budget, so it keeps a crawl's pace.
    usual = {"delay": DEFAULT_DELAY_SECONDS, "timeout": _TIMEOUT_SECONDS}
    given = {name: value for name, value in options.items() if value is not None}
    loaded = load_options(AuditOptions, usual | given)
    with visiting(source, loaded, network) as client:
        unbudgeted = client.under(replace(client.limits, budget=None))
        probe = Probe(unbudgeted, find_start(unbudgeted, source), loaded, remembers=False)
        probe.enter()
        yield from site_entries(probe, on_file)
        refusal = probe.entry.refusal
        if refusal and not probe.entry.hops:
            on_file(SitemapFile(refusal.url, "none", problems=[refusal.detail], closed=refusal.reason in CLOSING))


def _saved(path: str) -> Sitemap:
    sitemap = Sitemap(read_bytes(path), "about:blank")
    if sitemap.kind == "none":
        raise InputError(
            msg(
                "{path} is not a sitemap, a feed or a list of URLs. Check that it is not a saved error page.", path=path
            )
        )
    return sitemap
