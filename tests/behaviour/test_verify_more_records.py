"""`verify` on JSON logs, on a run's decisions, on a browser's traffic and on recorded signal files."""

import json
import subprocess
import time
from pathlib import Path

import pytest
import requests

from siterecon import crawl, verify
from tests.support.nginx import nginx
from tests.support.scrapers import by_proxy
from tests.support.traffic import NOON, Hit, har, har_entry, warc, written

RULES = "User-agent: *\nDisallow: /private\nDisallow: /*?sort=\nDisallow: /私\nCrawl-delay: 0.2\n"
RESERVATION = '[{"location": "/photos/", "tdm-reservation": 1}]'
FORMATS = [
    '{"msec":$msec,"request_time":$request_time,"remote_addr":"$remote_addr","request":"$request","status":$status,'
    '"http_user_agent":"$http_user_agent"}',
    '{"@timestamp":"$time_iso8601","host":"$host","uri":"$uri","args":"$args","status":"$status",'
    '"agent":"$http_user_agent"}',
    '{"time_local":"$time_local","request_uri":"$request_uri","status":"$status"}',
]


def check(file, **how):
    return verify(file, robots=written("robots.txt", RULES), **how)


@pytest.mark.parametrize("log_format", FORMATS)
def test_nginx_json_logs(tmp_path, log_format):
    logging = f"log_format json escape=json '{log_format}'; access_log {tmp_path}/access.json json;"
    with nginx(tmp_path, logging) as url:
        for path in ("open", "private", "a?sort=1", "私人"):
            requests.get(url + path)
            time.sleep(0.25)
        subprocess.run([b"curl", b"--silent", b"--user-agent", "爬虫".encode("gbk"), url.encode()], check=True)
    result = check("access.json")
    assert (result.checked, result.counts, result.files[0].unreadable) == (5, {"robots": 3}, 0)


def test_a_slow_reply_does_not_shorten_the_next_gap():
    lines = [
        {"msec": NOON + 1.0, "request_time": 1.0, "request_uri": "/slow", "status": 200},
        {"msec": NOON + 1.05, "request_time": 0.01, "request_uri": "/next", "status": 200},
        {"msec": NOON + 1.1, "request_time": 0.01, "request_uri": "/early", "status": 200},
    ]
    result = check(written("log.json", "\ufeff" + "\r\n".join(map(json.dumps, lines))))
    assert [(breach.kind, breach.url) for breach in result.breaches] == [("delay", "/early")]


def test_a_json_line_without_a_time_does_not_pass():
    result = check(written("log.json", '{"request_uri": "/", "status": 200}\n{"request_uri": "/cut'))
    assert (result.outcome, result.files[0].unreadable) == ("unknown", 2)


def test_a_runs_decisions_pass_and_what_was_refused_does_not_count(site):
    Path("siterecon.toml").write_text(f'[[site]]\nurl = "{site.url}"\n')
    site.serve("/robots.txt", RULES)
    by_proxy(site.url + "a", site.url + "private", site.url + "b")
    result = verify("run/decisions.jsonl", site=site.url)
    assert (result.outcome, result.checked) == ("passed", 2)
    stricter = verify("run/decisions.jsonl", robots=written("robots.txt", "User-agent: *\nCrawl-delay: 60"))
    assert stricter.counts == {"delay": 1}


@pytest.mark.parametrize(("allowed", "outcome"), [("/files/*.pdf$", "passed"), ("/files/9f86", "unknown")])
def test_a_masked_url_in_a_runs_decisions_is_no_breach(site, allowed, outcome):
    Path("siterecon.toml").write_text(f'[[site]]\nurl = "{site.url}"\n')
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /files/\nAllow: {allowed}\n")
    by_proxy(site.url + "files/9f86d081884c7d65.pdf")
    assert "/files/[secret].pdf" in Path("run/decisions.jsonl").read_text()
    result = verify("run/decisions.jsonl", site=site.url)
    assert (result.outcome, result.checked, result.counts) == (outcome, 1, {})


def test_a_browsers_own_requests_can_be_left_out():
    def entry(at, url, **fields):
        made = har_entry(Hit(at, url))
        made["request"]["headers"] += [{"name": name, "value": value} for name, value in fields.items()]
        return made

    file = har(
        entry(0.5, "/", **{"Sec-Fetch-Dest": "document"}),
        entry(0.51, "/private/api", **{"Sec-Fetch-Dest": "empty"}),
        entry(0.52, "/logo.png", Referer="https://shop.example/"),
        entry(5, "/private/photo.png"),
        entry(9, "/private/page", Referer="https://shop.example/"),
    )
    assert check(file).counts == {"robots": 3, "delay": 2}
    result = check(file, pages_only=True)
    assert (result.counts, result.subrequests) == ({"robots": 2}, 2)


@pytest.mark.parametrize("write", [har, warc])
def test_recorded_signal_files_settle_the_purpose(write):
    files = [
        Hit(0.5, "/robots.txt", "User-agent: *\nDisallow: /.well-known/ai.txt\n"),
        Hit(1, "/ai.txt", status=301, headers={"Location": "/files/ai.txt"}),
        Hit(2, "/files/ai.txt", "User-Agent: *\nDisallow: /photos/\n"),
        Hit(3, "/.well-known/tdmrep.json", "Not found", 404),
    ]
    assert verify(write(*files, Hit(5, "/news")), purpose="ai-training").outcome == "passed"
    assert verify(write(*files, Hit(5, "/photos/1")), purpose="ai-training").counts == {"reserved": 1}
    assert verify(write(*files[:3], Hit(5, "/news")), purpose="ai-training").outcome == "unknown"


def test_a_crawls_own_warc_proves_its_purpose(site, network):
    site.serve("/.well-known/tdmrep.json", RESERVATION)
    site.serve_pages(3, "/photos/1")
    crawl(site.url, out="out", purpose="ai-training", network=network).run()
    assert verify(Path("out").rglob("*.warc.gz"), purpose="ai-training").outcome == "passed"
