"""Real Scrapy under the middleware, and `verify` on what real wget wrote."""

import gzip
import json
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from siterecon import Network, audit, verify
from siterecon.net.clock import SimulatedClock
from siterecon.report.sections.settings import scrapy_settings, wget_command
from tests.support.programs import program, require
from tests.support.site import Reply, html

MIDDLEWARE = "siterecon.integrations.scrapy.PoliteMiddleware"
SPIDER = """
import scrapy

class Spider(scrapy.Spider):
    name = "test"

    async def start(self):
        for url in self.urls.split():
            meta = {"dont_obey_robotstxt": "forced" in url}
            login = {"Authorization": "Bearer t"} if "members" in url else {}
            yield scrapy.Request(url, errback=self.failed, meta=meta, headers=login)

    def parse(self, response):
        yield {"url": response.url, "outcome": "fetched"}

    def failed(self, failure):
        refusal = getattr(failure.value, "refusal", None)
        yield {"url": failure.request.url, "outcome": refusal.reason if refusal else "failed"}
"""


def scrape(site, paths, place=950, **settings):
    """Runs a spider. Gives each path's outcome, and Scrapy's log."""
    require(find_spec("scrapy"), "Scrapy")
    Path("spider.py").write_text(SPIDER)
    settings = {
        "TELNETCONSOLE_ENABLED": 0,
        "REMOTE_CONTROL_ENABLED": 0,
        "DOWNLOADER_MIDDLEWARES": json.dumps({MIDDLEWARE: place}),
        "USER_AGENT": "acmebot/1.0",
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    } | settings
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "items.jsonl"]
    command += ["-a", "urls=" + " ".join(site.origin + path for path in paths)]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    log = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    items = map(json.loads, Path("items.jsonl").read_text().splitlines() if Path("items.jsonl").exists() else [])
    return {item["url"].removeprefix(site.origin): item["outcome"] for item in items}, log


def test_scrapy_keeps_to_its_purpose(site):
    site.serve("/robots.txt", "User-agent: *\nContent-Signal: /a ai-train=no")
    site.serve("/b", html("B", head='<link rel=license type="application/rsl+xml" href=/missing.xml>'))
    site.serve("/c", html("C"))
    outcomes, _ = scrape(site, ["/a", "/b", "/c"], SITERECON_PURPOSE="ai-training")
    assert outcomes == {"/a": "reserved", "/b": "reserved", "/c": "fetched"}
    assert "/a" not in site.requested_paths


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ROBOTSTXT_OBEY": 1, "HTTPCACHE_ENABLED": 1},
        {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
    ],
)
def test_scrapy_keeps_the_rules_and_the_delay_through_redirects_and_retries(site, settings):
    site.redirect("/robots.txt", to="/rules.txt")
    rules = gzip.compress(b"User-agent: acmebot\nDisallow: /private\nCrawl-delay: 0.2\n")
    site.serve("/rules.txt", rules, headers={"Content-Encoding": "gzip"})
    site.serve_pages(3)
    site.redirect("/forced", to="/private/b")
    site.serve("/broken", status=0)
    paths = ["/page/1", "/page/2", "/page/3", "/private/forced", "/forced", "/broken"]
    outcomes, log = scrape(site, paths, **settings)
    assert outcomes == dict.fromkeys(paths[:3], "fetched") | {
        "/private/forced": "robots",
        "/private/b": "robots",
        "/broken": "failed",
    }, log
    assert not any(path.startswith("/private") for path in site.requested_paths)
    assert site.requested_paths.count("/broken") >= 3
    assert min(site.seconds_between_requests[1:]) >= 0.2  # the first gap lies inside robots.txt's redirect
    assert "'siterecon/refused/robots': 2" in log


def test_scrapy_waits_out_retry_after_and_stops_at_a_compressed_challenge(site):
    wall = gzip.compress(html("Just a moment...", head="<script>window._cf_chl_opt={}</script>").encode())
    replies = iter([Reply("", 429, {"Retry-After": "2"}), Reply(wall, 503, {"Content-Encoding": "gzip"})])
    site.routes["/a"] = lambda seen: next(replies)
    outcomes, log = scrape(site, ["/a"])
    assert outcomes == {"/a": "wall"}, log
    assert site.requested_paths == ["/robots.txt", "/a", "/a"]
    assert site.seconds_between_requests[-1] >= 2


@pytest.mark.parametrize("reply", [Reply("", 500), Reply("User-agent: *\n", headers={"Content-Length": "99"})])
def test_scrapy_fetches_nothing_while_the_rules_are_unreadable(site, reply):
    site.routes["/robots.txt"] = reply
    outcomes, log = scrape(site, ["/a", "/b"], DOWNLOAD_FAIL_ON_DATALOSS=0)
    assert outcomes == {"/a": "robots-unknown", "/b": "robots-unknown"}
    assert set(site.requested_paths) == {"/robots.txt"}
    assert "WARNING" in log and "robots.txt could not be read" in log


def test_scrapy_reads_the_rules_with_the_login_of_the_request(site):
    rules = Reply("User-agent: *\nDisallow: /members\n", content_type="text/plain")
    site.routes["/robots.txt"] = lambda seen: rules if seen.headers["Authorization"] == "Bearer t" else Reply("", 404)
    outcomes, log = scrape(site, ["/members"])
    assert outcomes == {"/members": "robots"}, log


def test_scrapy_keeps_its_concurrency_where_the_site_states_no_limit(site):
    site.latency = 0.1
    scrape(site, site.serve_pages(8))
    assert max(seen.at_once for seen in site.requests) > 1


@pytest.mark.parametrize(
    ("how", "message"),
    [({"place": 543}, "Give it the number 950"), ({"USER_AGENT": "Mozilla/5.0"}, "names no crawler")],
)
def test_scrapy_does_not_start_when_it_is_set_up_wrongly(site, how, message):
    assert message in scrape(site, ["/"], **how)[1]
    assert site.requests == []


def test_a_missing_extra_says_how_to_install_it():
    program = "import sys; sys.modules['scrapy'] = None; import siterecon.integrations.scrapy"
    assert (
        "pip install '.[scrapy]'"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )


def wget(*arguments):
    subprocess.run(
        [program("wget"), "--no-config", "--no-hsts", "-q", "-r", "--warc-file=wget", *arguments], timeout=60
    )
    return "wget.warc.gz"


def test_verify_finds_the_faults_of_wget(site):
    site.serve("/robots.txt", "User-agent: Wget\nDisallow: /*.pdf$\nDisallow: /private\nCrawl-delay: 30\n")
    site.serve("/private/", html("Start", "/busy", "/a"))  # wget does not check the URL that it is given
    site.serve("/busy", status=429, headers={"Retry-After": "60"})
    result = verify(wget(site.url + "private/"))
    assert [(breach.kind, breach.url.removeprefix(site.origin)) for breach in result.breaches] == [
        ("robots", "/private/"),
        ("delay", "/busy"),
        ("retry-after", "/a"),
        ("delay", "/a"),
    ]
    assert result.clients == {"Wget": 4}


def test_verify_passes_wget_when_it_waits(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private\nCrawl-delay: 0.3\n")
    site.serve_pages(4, "/private")
    result = verify(wget("--wait=0.3", site.url))
    assert (result.outcome, result.checked) == ("passed", len(site.requests))


def planned(site, delay):
    """The plan and User-Agent of an audit whose requests the site then forgets."""
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /private\nCrawl-delay: {delay}\n")
    site.serve_pages(1, "/private")
    report = audit(site.url, agent="acmebot", network=Network(SimulatedClock(0)))
    site.requests.clear()
    return report.plan, report.user_agent


def test_the_reports_wget_command_keeps_the_delay_even_on_a_retry(site):
    _, *arguments = shlex.split("\n".join(wget_command(*planned(site, 1.2))).replace("\\\n", ""))
    replies = iter([Reply(status=0), Reply(html("Page"))])
    site.routes["/page/1"] = lambda seen: next(replies)
    wget(*arguments)
    assert site.requested_paths == ["/", "/robots.txt", "/page/1", "/page/1"]
    assert min(site.seconds_between_requests) >= 1.2


def test_the_reports_scrapy_settings_keep_the_rules_and_the_delay(site):
    settings = {}
    exec("\n".join(scrapy_settings(*planned(site, 2))), {}, settings)
    outcomes, log = scrape(site, ["/", "/private", "/page/1"], place=None, **settings)
    assert outcomes == {"/": "fetched", "/private": "failed", "/page/1": "fetched"}, log
    assert site.seconds_between_requests[-1] >= 1.6  # Scrapy counts from before it sends, and may stall in between
    assert all(seen.headers["User-Agent"].startswith("acmebot") for seen in site.requests)
