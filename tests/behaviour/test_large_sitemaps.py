"""A large sitemap stays on disk, and is counted, kept as evidence and replayed like any other."""

import gzip
import hashlib
import tracemalloc
from pathlib import Path

import pytest
from warcio import ArchiveIterator

import siterecon
from siterecon.auditor.analyzers.sitemaps.listed import Listed
from siterecon.auditor.probe import Probe
from siterecon.model.identity import Visitor
from siterecon.net.client import Client, Limits
from siterecon.net.pacing import Pace
from tests.support.site import Reply, html

URLS = 5000


def serve_sitemap(site, form="plain", padding=0):
    entries = (f"<url><loc>{site.origin}/p/{n}</loc><x>{'x' * padding}{hash((n,))}</x></url>" for n in range(URLS))
    body = f"<urlset>{''.join(entries)}</urlset>".encode()
    forms = {
        "plain": Reply(body, content_type="text/xml"),
        "as html": Reply(body),
        "chunked": Reply([body[:999], body[999:]], content_type="text/xml"),
        "encoded": Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}, content_type="text/xml"),
        "cut": Reply(gzip.compress(body)[:-4000], headers={"Content-Encoding": "gzip"}, content_type="text/xml"),
    }
    site.routes["/sitemap.xml"] = forms[form]
    site.serve("/robots.txt", f"Sitemap: {site.origin}/sitemap.xml")
    site.serve("/", html("Home", text="Tea"))
    return body


@pytest.mark.parametrize("form", ["plain", "as html", "chunked", "encoded"])
def test_it_is_counted_kept_and_replayed(site, network, form):
    body = serve_sitemap(site, form)
    audit = siterecon.audit(site.url, out="reports", network=network)
    [folder] = Path("reports").iterdir()
    [request] = [request for request in audit.requests if request.url.endswith("sitemap.xml")]
    assert audit.size.pages == URLS
    assert request.sha256 == hashlib.sha256(body).hexdigest()
    assert (folder / "evidence" / "bodies" / request.sha256).read_bytes() == body
    assert siterecon.audit(site.url, replay=folder) == audit


def test_it_is_not_held_in_memory(site, network):
    siterecon.audit(site.url, network=network)  # so that imports are not measured
    body = serve_sitemap(site, "encoded", padding=5000)
    tracemalloc.start()
    try:
        audit = siterecon.audit(site.url, out="reports", network=network)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert audit.size.pages == URLS
    assert peak < len(body) / 2


@pytest.mark.parametrize("form", ["plain", "encoded"])
def test_past_the_cap_the_entries_before_it_count(site, network, form, monkeypatch):
    monkeypatch.setattr("siterecon.auditor.analyzers.sitemaps.walk.MAX_SITEMAP_BYTES", 200_000)
    body = serve_sitemap(site, form)
    size = siterecon.audit(site.url, network=network).size
    assert (size.pages, size.high) == (body[:200_000].count(b"</loc"), None)


def test_a_compressed_stream_with_no_end_is_a_failure(site, network):
    serve_sitemap(site, "cut")
    [file] = siterecon.audit(site.url, network=network).size.sitemaps
    assert "cut short" in file.problems[0]


def test_a_crawl_archives_it(site, network):
    body = serve_sitemap(site, "encoded")
    siterecon.crawl(site.url, out="crawl", network=network, max_pages=3).run()
    [warc] = Path("crawl").glob("*.warc.gz")
    with warc.open("rb") as file:
        replies = [record.content_stream().read() for record in ArchiveIterator(file) if record.rec_type == "response"]
    assert body in replies


def test_repeats_count_once_however_many_urls_came_before(site, network):
    names = "abcde"
    for name in names:
        paths = [f"/{name}/{n}" for n in range(100_000)]
        paths += [f"/{other}/{ord(name)}" for other in names]  # so every two overlap, whichever are read last
        site.serve(f"/{name}.txt", "\n".join(site.origin + path for path in paths), content_type="text/plain")
    site.serve("/robots.txt", "".join(f"Sitemap: {site.origin}/{name}.txt\n" for name in names))
    site.serve("/", html("Home", *(f"/{name}/99999" for name in names), "/unlisted"))
    size = siterecon.audit(site.url, network=network).size
    assert (size.pages, size.method, size.other_urls) == (500_000, "counted", 1)


def test_the_few_new_urls_of_a_large_sitemap_are_sampled(site, network):
    old = [f"/old/{n}" for n in range(40_000)]
    for name in "ab":
        paths = old + [f"/{name}/{n}" for n in range(20)]
        site.serve(f"/{name}.txt", "\n".join(site.origin + path for path in paths), content_type="text/plain")
    site.serve("/robots.txt", f"Sitemap: {site.origin}/a.txt\nSitemap: {site.origin}/b.txt\n")
    limits = Limits(Pace(0))
    listed = Listed(Probe(Client(network.transport(site.url), network.pacers, Visitor(), limits), site.url))
    listed.read(spare=0)
    assert [file.entries for file in listed.files] == [40_020, 40_020]
    standing_for_themselves = [entry for entry, pages in listed.sample(50_000) if pages == 1]
    assert len(standing_for_themselves) == 20
