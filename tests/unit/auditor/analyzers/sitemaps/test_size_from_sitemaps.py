from random import Random

import msgspec
import pytest

from siterecon.auditor.analyzers.sitemaps import analyze
from siterecon.model.finding import Severity
from siterecon.model.size import Size
from tests.support.sized_sites import SITE, MemorySite, index, shards, tree, urlset


def size_of(files, **how):
    site = MemorySite(files)
    size, findings = analyze(site.probe(**how))
    assert msgspec.json.decode(msgspec.json.encode(size), type=Size) == size
    assert all(finding.severity in (Severity.INFO, Severity.WARNING) for finding in findings)
    return size, {finding.id: finding.outcome for finding in findings}, site.requested


def figures(size):
    return size.low, size.pages, size.high, size.method


def test_one_sitemap_is_counted_in_few_requests():
    pages = tree(500, 8)
    size, outcomes, requested = size_of(pages | {"/sitemap.xml": urlset(pages)})
    assert figures(size) == (500, 500, 500, "counted")
    assert [(section.path, section.pages) for section in size.sections] == [("/p/", 499), ("/", 1)]
    assert set(outcomes.values()) == {"passed"}
    assert len(requested) <= 8


@pytest.mark.parametrize("path", ["/sitemap_index.xml", "/sitemap.xml.gz", "/sitemap.txt"])
def test_a_sitemap_that_nothing_names_is_found_at_a_usual_path(path):
    pages = tree(500, 8)
    assert figures(size_of(pages | {path: urlset(pages)})[0]) == (500, 500, 500, "counted")


def test_repeats_and_other_scopes_are_not_counted_but_the_www_twin_is():
    files = {
        "/robots.txt": "Sitemap: /a.xml\nSitemap: /b.txt",
        "/a.xml": urlset(["/docs/1", "/docs/1", "/docs/2", "/blog/1"]),
        "/b.txt": f"{SITE}/docs/2\nhttp://www.shop.test/docs/3\nhttps://other.test/docs/4",
    }
    assert figures(size_of(files, start="/docs/")[0]) == (3, 3, 3, "counted")


def test_shares():
    dates = {"/new": "2024-05-30", "/old": "2020-01-01", "/private": "", "/future": "2099-01-01"}
    entries = "".join(f"<url><loc>{path}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
    files = {"/robots.txt": "User-agent: *\nDisallow: /private", "/sitemap.xml": f"<urlset>{entries}</urlset>"}
    size, outcomes, requested = size_of(files | {"/": [], "/new": [], "/future": []})
    assert (size.closed_share, size.dead_share, size.sampled_pages) == (0.25, 0.3333, 3)
    assert msgspec.structs.astuple(size.freshness) == (0.5, 0.5, 0.5, 0.5, "2024-05-30", "2020-01-01")
    assert outcomes["sitemap.open"] == outcomes["sitemap.live"] == "failed"
    assert "/private" not in requested


def uneven_indexes():
    chance = Random(1)
    return {
        "full shards": {f"/p-{n}.xml": 500 for n in range(1, 200)} | {"/p-200.xml": 7, "/pages.xml": 30},
        "growing archive": {f"/news-{2005 + n // 12}-{n % 12 + 1}.xml": 10 + 4 * n for n in range(200)},
        "two families": {f"/tag-{n}.xml": 5 for n in range(300)} | {f"/item-{n}.xml": 900 for n in range(40)},
        "hashed names": {f"/{chance.getrandbits(64):016x}.xml": chance.randint(100, 500) for _ in range(150)},
        "by language": {
            f"/{kind}-{a}{b}.xml": n for kind, n in [("item", 800), ("page", 9)] for a in "abcdefgh" for b in "uvwxyz"
        },
    }


@pytest.mark.parametrize("sizes", uneven_indexes().values(), ids=uneven_indexes())
def test_a_large_index_is_sampled(sizes):
    size, _, _ = size_of(shards(sizes) | {"/": [], "/sitemap.xml": index(sizes)})
    assert size.method == "sampled"
    assert size.pages == pytest.approx(sum(sizes.values()), rel=0.1)
    assert size.low <= sum(sizes.values()) <= size.high < 2 * size.low


def test_nested_indexes_are_scaled_at_each_level():
    groups = {f"/year-{year}.xml": [f"/day-{year}-{day}.xml" for day in range(50)] for year in range(2000, 2020)}
    files = shards({day: 30 for days in groups.values() for day in days}) | {
        name: index(groups[name]) for name in groups
    }
    size, _, _ = size_of(files | {"/": [], "/sitemap.xml": index(groups)})
    assert size.low < size.pages == 30_000 < size.high


def test_a_shard_that_fails_is_not_taken_for_empty():
    sizes = {f"/p-{n}.xml": 100 for n in range(5)}
    size, outcomes, _ = size_of(shards(sizes) | {"/p-1.xml": 500, "/sitemap.xml": index(sizes)})
    assert (size.pages, size.method, outcomes["sitemap.readable"]) == (500, "sampled", "failed")
    assert size.low < size.high


def test_a_cut_file_gives_only_a_lower_bound():
    size, outcomes, _ = size_of({"/sitemap.xml": urlset(["/a", "/b", "/c"])[:-25]})
    assert figures(size) == (2, 2, None, "at-least")
    assert outcomes["sitemap.readable"] == "failed"


def test_a_loop_ends():
    files = {"/sitemap.xml": index(["/a.xml"]), "/a.xml": index(["/sitemap.xml", "/b.xml"]), "/b.xml": urlset(["/"])}
    assert figures(size_of(files)[0]) == (1, 1, 1, "counted")


def test_a_stale_sitemap_gives_way_to_links():
    pages = tree(300, 8)
    size, outcomes, _ = size_of(pages | {"/sitemap.xml": urlset([*pages][:9])})
    assert (size.method, outcomes["sitemap.complete"]) == ("links", "failed")
    assert size.low <= 300 <= size.high


def test_a_home_page_at_every_path_is_no_sitemap():
    size, outcomes, _ = size_of({"/": [], "/sitemap.xml": [], "/sitemap_index.xml": ("/",)})
    assert (size.sitemaps, outcomes["sitemap.found"]) == ([], "failed")


def test_a_closed_site_is_asked_for_nothing():
    robots = "User-agent: *\nDisallow: /\nSitemap: /sitemap.xml\nSitemap: https://cdn.test/sitemap.xml"
    size, outcomes, requested = size_of({"/robots.txt": robots})
    assert figures(size) == (None, None, None, "unknown")
    assert (outcomes["sitemap.found"], requested) == ("unknown", ["/robots.txt"])
    assert size.search_links[0].url == "https://www.google.com/search?q=site%3Ashop.test"


def test_with_no_budget_left_the_home_page_gives_a_lower_bound():
    size, outcomes, _ = size_of(tree(100, 8) | {"/robots.txt": "Sitemap: /map.xml"}, requests=2)
    assert figures(size) == (9, 9, None, "at-least")
    assert outcomes["sitemap.found"] == outcomes["size.bounded"] == "unknown"


def test_ways_in():
    home = """<html><link rel=alternate type=application/rss+xml title=News href=/feed/>
    <link rel="https://api.w.org/" href=/wp-json/><link rel=EditURI href="/w/api.php?action=rsd">
    <script type="application/ld+json">{"@graph": [{"@type": "WebSite"}, {"@type": ["Product"]}]}</script>
    <a href=/openapi.json>spec</a><a href=https://files.test/all>数据下载</a><a href=/feedback>Tell us</a>"""
    size, outcomes, _ = size_of({"/": home, "/robots.txt": "User-agent: *\nDisallow: /w/"})
    assert [(way.kind, way.name, way.allowed) for way in size.ways_in] == [
        ("feed", "News", True),
        ("api", "WordPress REST API", True),
        ("api", "MediaWiki API", False),
        ("api", "OpenAPI description", True),
        ("download", "数据下载", None),
        ("json-ld", "JSON-LD: Product", True),
    ]
    assert outcomes["size.shortcut-offered"] == "passed"


def test_an_index_that_names_too_many_sitemaps_gives_a_lower_bound(monkeypatch):
    monkeypatch.setattr("siterecon.auditor.analyzers.sitemaps.walk.MAX_SITEMAPS", 3)
    sizes = {f"/s{number}.xml": 10 for number in range(4)}
    size, outcomes, _ = size_of(shards(sizes) | {"/sitemap.xml": index(sizes)})
    assert figures(size) == (30, 30, None, "at-least")
    assert outcomes["sitemap.readable"] == "failed"
