"""`siterecon run` holds real clients to a site's rules, and is otherwise as the command itself."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import siterecon
from siterecon.proxy.command import open_sandbox, run_offline
from tests.support.programs import program, require
from tests.support.runs import PYTHON, RULES, decisions, declare, run_arguments, summary, trusted_tls
from tests.support.site import html

# Each prints the status and the body of every URL in its arguments.
CLIENTS = {
    "requests": """
import sys, requests
for url in sys.argv[1:]:
    reply = requests.get(url)
    print(reply.status_code, reply.text)
""",
    "httpx": """
import sys, httpx
for url in sys.argv[1:]:
    reply = httpx.get(url)
    print(reply.status_code, reply.text)
""",
    "aiohttp": """
import asyncio, sys, aiohttp
async def main():
    async with aiohttp.ClientSession(trust_env=True) as session:
        for url in sys.argv[1:]:
            async with session.get(url) as reply:
                print(reply.status, await reply.text())
asyncio.run(main())
""",
    "urllib3": """
import os, sys, urllib3
for url in sys.argv[1:]:
    reply = urllib3.ProxyManager(os.environ["https_proxy"]).request("GET", url)
    print(reply.status, reply.data.decode())
""",
    "scrapy": """
import sys, scrapy.crawler
class Spider(scrapy.Spider):
    name, start_urls = "tea", sys.argv[1:]
    def parse(self, response):
        print(response.status, response.text)
quiet = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_ENABLED": False}
process = scrapy.crawler.CrawlerProcess(quiet | {"HTTPERROR_ALLOW_ALL": True})
process.crawl(Spider)
process.start()
""",
}
PLAYWRIGHT = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    page.goto(sys.argv[2], wait_until="networkidle")
    print(page.title())
"""
WAITING = """
import pathlib, signal, subprocess, sys, time
heard = []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, frame: heard.append(number))
print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, flush=True)
while not heard:
    time.sleep(0.02)
time.sleep(0.5)
print(*heard)
sys.exit(5)
"""


@pytest.fixture
def isolation():
    with open_sandbox() as sandbox:
        require(sandbox.not_isolated is None, "a network namespace")


@pytest.fixture
def shop(new_site, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    site = new_site(tls=trusted_tls(monkeypatch))
    site.serve("/robots.txt", RULES)
    site.serve("/tea", "green 茶")
    declare(site.url)
    return site


def start(*command):
    arguments = [sys.executable, "-m", "siterecon", *run_arguments(*command)]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, start_new_session=True)


@pytest.mark.parametrize("client", [*CLIENTS, "curl"])
def test_a_client_gets_open_pages_and_not_closed_ones(client, shop, new_site, cli):
    plain = new_site()
    plain.routes = shop.routes
    urls = [site.origin + path for site in (shop, plain) for path in ("/tea", "/private")]
    if client == "curl":
        program("curl")
        command = ("sh", "-c", 'for url; do curl -sS -o body -w "%{http_code} " $url; cat body; echo; done', "sh")
    else:
        command = (*PYTHON, CLIENTS[client])
    result = cli(*run_arguments(*command, *urls))
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("200 green 茶") == 2
    assert result.stdout.count("403 siterecon refused this request: robots.txt line 2") == 2
    for site in (shop, plain):
        assert site.requested_paths == ["/robots.txt", "/tea"]
        assert "acmebot" in site.requests[-1].headers["User-Agent"]


def test_playwrights_chromium_gets_https_and_calls_nobody_else(shop, cli, isolation):
    shop.serve("/", html("Empty", head='<script src="/app.js"></script><img src="/private/a.png">'))
    shop.serve("/app.js", "document.title = 'Filled'", content_type="text/javascript")
    result = cli(*run_arguments(*PYTHON, PLAYWRIGHT, program("chromium"), shop.url))
    assert result.stdout == "Filled\n", result.stderr
    assert "/private/a.png" not in shop.requested_paths
    assert [line["url"] for line in decisions() if not line["allowed"]] == [shop.origin + "/private/a.png"]
    assert not list(Path(".pki/nssdb").iterdir())


def test_a_client_that_ignores_the_proxy_fails_and_the_fix_is_named(shop, cli, isolation):
    script = "import sys, urllib3; sys.tracebacklimit = 0; urllib3.request('GET', sys.argv[1], retries=False)"
    result = cli(*run_arguments(*PYTHON, script, shop.origin + "/private"))
    assert result.returncode == 1
    assert not shop.requests
    assert all(fix in result.stderr for fix in ("trust_env=True", "ProxyManager", "Node"))


def test_a_user_who_is_not_root_gets_a_namespace_too(site, isolation):
    script = f"""
import os, sys
from siterecon.proxy.command import run_offline
if os.geteuid() == 0:  # the same files, as user 1000 of a namespace that gives it no powers
    os.execvp("unshare", ["unshare", "--map-user=1000", "--map-group=1000", *sys.orig_argv])
ended = run_offline(["curl", "-s", "--noproxy", "*", "{site.url}"])
print(ended.not_isolated, ended.exit_code, ended.went_direct)
"""
    program("curl")
    assert subprocess.check_output([*PYTHON, script], text=True) == "None 7 True\n"
    assert not site.requests


def test_without_a_namespace_it_says_so_and_still_judges(shop, monkeypatch):
    monkeypatch.setattr("siterecon.proxy.command._NAMESPACES_TO_TRY", ())
    urls = [shop.origin + "/tea", shop.origin + "/private"]
    said = []
    monkeypatch.setattr("siterecon.proxy.running.log.warning", said.append)
    result = siterecon.run([*PYTHON, CLIENTS["requests"], *urls], out="out", delay=0)
    assert said[0].startswith("Not isolated")
    assert (result.isolated, summary()["isolated"]) == (False, False)
    assert [line["allowed"] for line in decisions()] == [True, False]


def test_the_sites_delay_holds_for_all_processes_together(shop, cli):
    shop.serve("/robots.txt", RULES + "Crawl-delay: 0.2\n")
    script = f"for n in 1 2 3; do {program('curl')} -s {shop.origin}/tea & done; wait"
    cli(*run_arguments("sh", "-c", script, options=["--concurrency", 3]))
    assert len(shop.requests) == 4
    assert min(shop.seconds_between_requests) >= 0.2


def test_allow_opens_a_service_to_sockets_and_to_http_clients(shop, new_site, cli, isolation):
    service = new_site("127.0.0.2")
    service.serve("/private", "row")
    url = service.origin + "/private"
    script = f"curl -s {url}; curl -s -p {url}; curl -s --noproxy '*' {url}"
    result = cli(*run_arguments("sh", "-c", script, options=["--allow", f"127.0.0.2:{service.server_port}"]))
    assert result.stdout == "rowrowrow"
    assert service.requested_paths == ["/private"] * 3
    assert decisions() == []


def test_the_log_holds_no_secret(shop, cli, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "k3tt1e9x7Qa2")
    urls = [shop.origin + "/botk3tt1e9x7Qa2/me", shop.origin + "/private?api_key=kettle&author=lu&keyword=tea"]
    result = cli(*run_arguments(*PYTHON, CLIENTS["requests"], *urls))
    logged = [line["url"].removeprefix(shop.origin) for line in decisions()]
    assert logged == ["/bot[secret]/me", "/private?api_key=[secret]&author=lu&keyword=tea"]
    assert "/botk3tt1e9x7Qa2/me" in shop.requested_paths
    assert "kettle" not in result.stderr + Path("out/run.json").read_text()


def test_the_log_holds_no_secret_that_bears_no_mark(shop, cli, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "teakettle")
    masked = {
        "/a?k=9f8a7b6c5d4e&u=lu&p=hunter2": "/a?k=[secret]&u=lu&p=[secret]",
        "/a?p=teakettle": "/a?p=[secret]",
        "/a?xKqPzLmNwRtYvBcD": "/a?[secret]",
        "/hooks/T01/Zx81kQ0pLm3nB7vC2aSd/send": "/hooks/T01/[secret]/send",
        "/private/3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a9c21": "/private/[secret]",
    }
    kept = [
        "/dp/B08N5WRWNW/best-mp3-and-mp4-players-of-2024.html?page=12&since=2024-05-01&q=green+tea&f=mp3",
        "/wiki/XMLHttpRequest/%E9%BE%99%E4%BA%95%E8%8C%B6?q=%E9%BE%99%E4%BA%95&sort=priceAscending",
    ]
    urls = [shop.origin + target for target in [*masked, *kept]]
    result = cli(*run_arguments(*PYTHON, CLIENTS["requests"], *urls))
    assert [line["url"].removeprefix(shop.origin) for line in decisions()] == [*masked.values(), *kept]
    assert "3f2b8c1e" not in result.stderr + Path("out/run.json").read_text()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_once_and_nothing_is_left(send, number):
    with start(*PYTHON, WAITING) as process:
        left_behind = psutil.Process(int(process.stdout.readline()))
        send(process.pid, number)
        assert process.stdout.read() == f"{number}\n"
    assert process.returncode == 5
    assert not left_behind.is_running()
    assert summary()["interrupted"]


def test_killing_siterecon_ends_the_command():
    with start(*PYTHON, WAITING) as process:
        left_behind = psutil.Process(int(process.stdout.readline()))
        process.kill()
    assert psutil.wait_procs([left_behind], 20)[1] == []


def test_an_offline_command_is_ended_at_its_deadline():
    ended = run_offline(["sleep", "60"], timeout_seconds=0.1)
    assert (ended.was_stopped, ended.exit_code) == (True, 128 + signal.SIGTERM)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "Give the command"),
        (["--", "no-such-scraper"], "was not found"),
        (["--", "siterecon.toml"], "interpreter"),
        (["--allow", "5432", "--", "true"], "a host and a port"),
        (["--allow", "localhost:99999", "--", "true"], "a host and a port"),
        (["--allow", "127.0.0.1:8000", "--", "true"], "one of your sites"),
        (["--allow", "db.invalid:5432", "--", "true"], "was not found"),
        (["--agent", "Googlebot", "--", "true"], "well-known"),
        (["--proxy", "gopher://x", "--", "true"], "not valid"),
    ],
)
def test_bad_input_gets_one_message_and_costs_no_earlier_log(arguments, said, cli):
    declare("http://127.0.0.1:8000/")
    result = cli("run", "--out", "out", *arguments)
    assert result.returncode == 2
    assert said in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not Path("out").exists()
