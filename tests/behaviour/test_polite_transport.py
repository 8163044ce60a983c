"""An httpx client with one of the transports cannot overstep, as the server's log shows."""

import asyncio
import gzip
import threading
import time
import tracemalloc

import httpx
import pytest

from siterecon.integrations.httpx import (
    AsyncPoliteClient,
    AsyncPoliteTransport,
    PoliteClient,
    PoliteTransport,
    RequestRefused,
)
from tests.support.site import Reply, html

RULES = "User-agent: *\nDisallow: /\n\nUser-agent: acmebot\nDisallow: /private\nDisallow: /*?sort=\nCrawl-delay: 7\n"


@pytest.fixture(params=["sync", "async"])
def get(request, network):
    """Requests URLs in turn with one client, and gives each response or refusal."""

    def in_turn(*urls, **how):
        results = []
        with PoliteClient("acmebot", network=network, **how) as client:
            for url in urls:
                try:
                    results.append(client.get(url, follow_redirects=True))
                except RequestRefused as error:
                    results.append(error.refusal.reason)
        return results

    async def awaited(*urls, **how):
        results = []
        async with AsyncPoliteClient("acmebot", network=network, **how) as client:
            for url in urls:
                try:
                    results.append(await client.get(url, follow_redirects=True))
                except RequestRefused as error:
                    results.append(error.refusal.reason)
        return results

    if request.param == "sync":
        return in_turn
    return lambda *urls, **how: asyncio.run(awaited(*urls, **how))


def test_closed_urls_are_never_sent_and_hops_are_paced(site, get):
    site.serve("/robots.txt", gzip.compress(RULES.encode()), headers={"Content-Encoding": "gzip"})
    site.redirect("/a", to="/b")
    site.redirect("/b", to="/private")
    assert get(*(site.url + path for path in ("%70rivate", "a/../private", "x?sort=1", "a"))) == ["robots"] * 4
    assert site.requested_paths == ["/robots.txt", "/a", "/b"]
    assert min(site.seconds_between_requests) >= 7
    assert all("acmebot" in seen.headers["User-Agent"] for seen in site.requests)


def test_it_is_still_httpx(site, get):
    site.serve("/a", gzip.compress("茶".encode()), headers={"Content-Encoding": "gzip", "Set-Cookie": "id=1"})
    site.serve("/large.bin", b"x" * (21 << 20))
    page, large = get(site.url + "a", site.url + "large.bin")
    assert (page.text, len(large.content)) == ("茶", 21 << 20)
    assert page.elapsed.total_seconds() > 0
    assert site.requests[-1].headers["Cookie"] == "id=1"


def test_unknown_rules_permit_nothing(site, get):
    site.serve("/robots.txt", status=0)
    assert get(site.url) == ["robots-unknown"]


def test_retry_after_is_kept(site, get):
    site.serve("/busy", status=429, headers={"Retry-After": "120"})
    get(site.url + "busy", site.url)
    assert site.seconds_between_requests[-1] >= 120


def test_a_reply_that_reserves_the_purpose_is_withheld(site, get):
    page = html("Art", head='<meta name="robots" content="noai">')
    site.serve("/art", gzip.compress(page.encode()), headers={"Content-Encoding": "gzip"})
    site.serve("/news", html("News"))
    art, news = get(site.url + "art", site.url + "news", purpose="ai-training")
    assert (art, news.status_code) == ("reserved", 200)


def test_the_environments_proxy_is_still_used(site, get, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    get("http://tea.example/a")
    assert site.requested_paths == ["http://tea.example/robots.txt", "http://tea.example/a"]


def test_an_open_stream_blocks_no_other_request(site, network):
    finish = threading.Event()

    def events():
        yield b"data: 1\n\n"
        finish.wait(30)

    site.routes["/events"] = Reply(events(), content_type="text/event-stream")
    with httpx.Client(transport=PoliteTransport("acmebot", network=network)) as client:
        with client.stream("GET", site.url + "events") as stream:
            lines = stream.iter_lines()
            assert next(lines) == "data: 1"
            assert client.get(site.url).status_code == 404
        finish.set()


def test_many_tasks_keep_the_delay_and_cancelled_ones_leave_no_turn_behind(site):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.1\n")

    async def scrape():
        async with httpx.AsyncClient(transport=AsyncPoliteTransport("acmebot", delay=0, concurrency=8)) as client:
            for seconds in (0.001, 0.05, 0.25):
                tasks = [asyncio.create_task(client.get(f"{site.url}{number}")) for number in range(60)]
                await asyncio.sleep(seconds)
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            await asyncio.wait_for(asyncio.gather(*(client.get(site.url + "last") for _ in range(4))), 30)

    asyncio.run(scrape())
    pages = [seen.at for seen in site.requests if seen.path == "/last"]
    assert len(pages) == 4 and pages[-1] - pages[0] >= 0.3
    sent = len(site.requests)
    time.sleep(0.2)
    assert len(site.requests) == sent


def test_a_clients_proxy_is_used_only_after_the_checks(site, get):
    site.serve("http://tea.example/robots.txt", RULES)
    refused, page = get("http://tea.example/private", "http://tea.example/", proxy=site.origin, params={"a": 1})
    assert (refused, page.status_code) == ("robots", 404)
    assert site.requested_paths == ["http://tea.example/robots.txt", "http://tea.example/?a=1"]


@pytest.mark.parametrize("argument", ["mounts", "transport"])
def test_a_clients_own_transport_is_used_only_after_the_checks(get, argument):
    seen = []

    def answer(request):
        seen.append(request.url.path)
        return httpx.Response(200, stream=httpx.ByteStream(RULES.encode()))

    own = httpx.MockTransport(answer)
    given = {"mounts": {"all://": own}, "transport": own}[argument]
    assert get("http://tea.example/private", "http://tea.example/a", **{argument: given})[0] == "robots"
    assert seen == ["/robots.txt", "/a"]


def test_a_robots_txt_that_unpacks_to_a_huge_size_is_not_unpacked_whole(site, get):
    rules = RULES.encode() + b" " * (100 << 20)
    site.serve("/robots.txt", gzip.compress(rules), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        assert get(site.url + "private") == ["robots-unknown"]
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 60 << 20
