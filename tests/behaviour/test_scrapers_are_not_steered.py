"""A public site cannot lead a scraper to a private address, and the user's own private hosts keep working.

`web` is the scraper's proxy, so it sees every request, and no other address is ever connected to.
"""

import gzip
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from siterecon import PoliteSession, SiteReconError
from siterecon.integrations.httpx import PoliteClient
from siterecon.net.network import Network
from tests.support.scrapers import by_async_httpx, by_httpx, by_scrapy, by_session
from tests.support.site import html

SHOP = "http://shop.example/"
INSIDE = "http://127.0.0.2:8080/admin"

FOLLOWING_SPIDER = """
import sys, scrapy
from scrapy.crawler import CrawlerProcess

class Spider(scrapy.Spider):
    name = "acmebot"
    start_urls = sys.argv[1:]
    def parse(self, response):
        yield from response.follow_all(css="a", meta=response.meta)

process = CrawlerProcess({
    "USER_AGENT": "acmebot", "DOWNLOAD_DELAY": 0, "TELNETCONSOLE_ENABLED": False, "HTTPCACHE_ENABLED": True,
    "DOWNLOADER_MIDDLEWARES": {"siterecon.integrations.scrapy.PoliteMiddleware": 950},
})
process.crawl(Spider)
process.start()
"""


@pytest.fixture
def web(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.origin)
    return site


@pytest.fixture
def addresses():
    """198.18.0.0/15 counts as public in a DNS answer."""
    return {"shop.example": ["198.18.0.1"], "wiki.example": ["127.0.0.3"], "both.example": ["198.18.0.2", "127.0.0.3"]}


@pytest.fixture(params=[PoliteSession, PoliteClient])
def new_client(request, web, clock, addresses):
    def start():
        client = request.param("acmebot", network=Network(clock, resolver=addresses.get))
        request.addfinalizer(client.close)
        return client

    return start


def hosts_asked(web):
    return {urlsplit(url).netloc for url in web.requested_paths}


def reason_refused(client, url):
    with pytest.raises(SiteReconError) as raised:
        client.get(url)
    return raised.value.refusal.reason


@pytest.mark.parametrize("scrape", [by_session, by_httpx, by_async_httpx, by_scrapy])
def test_a_redirect_does_not_lead_inside_but_the_users_own_url_does(web, scrape):
    web.redirect(SHOP, INSIDE)
    scrape(SHOP, "http://127.0.0.2:9200/")
    assert hosts_asked(web) == {"shop.example", "127.0.0.2:9200"}
    assert "http://127.0.0.2:9200/" in web.requested_paths


@pytest.mark.parametrize(
    ("body", "link"),
    [
        (html("Tea", INSIDE), INSIDE),
        (html("Tea", "//wiki.example/a"), "http://wiki.example/a"),
        (html("Tea", "http:&#47;&#47;WIKI.exa\nmple:80/a"), "http://wiki.example/a"),
        (html("Tea", "http://it's@0x7f.2:8080/admin"), INSIDE),
        (html("Tea", "http://both.example/"), "http://both.example/"),
        (html("Tea", INSIDE).encode("utf-16"), INSIDE),
        ('{"next": "http:\\/\\u002F127.0.0.2:8080\\/admin"}', INSIDE),
        (gzip.compress(f"<urlset><url><loc>{INSIDE}</loc></url></urlset>".encode()), INSIDE),
        ("http://wiki.example\nhttp://shop.example\n", "http://wiki.example/"),
    ],
    ids=["plain", "no scheme", "escaped", "user and hex", "mixed addresses", "UTF-16", "JSON", "gzip", "list"],
)
def test_a_link_does_not_lead_inside(web, new_client, body, link):
    web.serve(SHOP, body)
    client = new_client()
    client.get(SHOP)
    assert reason_refused(client, link) == "scope"
    assert hosts_asked(web) == {"shop.example"}


def test_scrapy_follows_no_link_inside_even_from_its_cache(web):
    web.serve(SHOP, html("Tea", INSIDE, "/more"))
    for _ in range(2):
        command = [sys.executable, "-c", FOLLOWING_SPIDER, SHOP]
        log = subprocess.run(command, capture_output=True, text=True, timeout=90).stderr
        assert "'siterecon/refused/scope': 1" in log
    assert web.requested_paths == [SHOP + "robots.txt", SHOP, SHOP + "more"]


def test_a_private_site_leads_to_its_neighbours(web, new_client):
    web.serve("http://wiki.example/", html("Wiki", INSIDE))
    client = new_client()
    for url in (SHOP, "http://wiki.example/", INSIDE):
        client.get(url)
    assert web.requested_paths[-1] == INSIDE


def test_a_public_page_cannot_take_away_a_host_that_the_user_named(web, new_client):
    Path("siterecon.toml").write_text('[[site]]\nurl = "http://wiki.example/"\n')
    web.serve(SHOP, html("Tea", INSIDE, "http://wiki.example/"))
    client = new_client()
    for url in (INSIDE, SHOP, INSIDE, "http://wiki.example/"):
        client.get(url)
    assert (web.requested_paths.count(INSIDE), web.requested_paths[-1]) == (2, "http://wiki.example/")


def test_a_public_name_that_turns_private_is_refused(web, new_client, addresses):
    client = new_client()
    client.get(SHOP)
    addresses["shop.example"] = ["127.0.0.2"]
    assert reason_refused(client, SHOP + "admin") == "scope"
    assert web.requested_paths[-1] == SHOP


def test_a_reply_that_went_unread_may_have_led_anywhere(web, clock, addresses):
    web.serve(SHOP, html("Tea", INSIDE))
    with PoliteSession("acmebot", network=Network(clock, resolver=addresses.get)) as session:
        session.get(SHOP, stream=True).close()
        assert reason_refused(session, INSIDE) == "scope"
    assert hosts_asked(web) == {"shop.example"}


def test_a_damaged_gzip_file_reaches_the_scraper_as_it_is(web, new_client):
    damaged = b"\x1f\x8b is how gzip starts"
    web.serve(SHOP, damaged)
    assert new_client().get(SHOP).content == damaged


def test_a_page_with_an_endless_reference_is_read_all_the_same(web, new_client):
    web.serve(SHOP, html("Tea", INSIDE, text="&#" + "9" * 5000))
    client = new_client()
    assert client.get(SHOP).status_code == 200
    assert reason_refused(client, INSIDE) == "scope"


@pytest.mark.parametrize(("content_type", "is_read"), [("application/octet-stream", False), ("text/plain", True)])
def test_a_binary_file_is_read_for_links_only_if_it_is_called_text(web, new_client, content_type, is_read):
    web.serve(SHOP, b"PK\x03\x04\0\0" + INSIDE.encode(), content_type=content_type)
    client = new_client()
    client.get(SHOP)
    with suppress(SiteReconError):
        client.get(INSIDE)
    assert (INSIDE not in web.requested_paths) is is_read
