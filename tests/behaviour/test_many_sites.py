"""Many sites on one machine."""

import csv
import json
import signal
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest

from siterecon import audit_many, crawl_many, fleet_status
from siterecon.model.errors import InputError
from tests.support.broker import free_port, wait_until
from tests.support.site import Reply

SKIP = ["usage", "terms", "technology", "headers", "ownership", "sitemaps"]


@pytest.fixture
def sites(new_site):
    started = [new_site(f"127.9.1.{number}") for number in range(1, 4)]
    for site in started:
        site.serve_pages(3)
    return started


def test_a_list_gives_an_index_and_the_worst_exit_code(cli, sites):
    closed, broken, open_ = sites
    closed.serve("/robots.txt", "User-agent: *\nDisallow: /\n")
    broken.serve("/robots.txt", status=500)
    rows = ["Our sites", "rank;URL", f"1;{closed.url}", "2;not a site", f"3;{broken.url}", f"4;{open_.url}"]
    Path("sites.csv").write_text("\r\n".join([*rows, f"5;{open_.origin}"]), "utf-8-sig")
    result = cli("audit", "--input", "sites.csv", "--delay", 0, "--format", "json", "--log-format", "json")

    assert result.returncode == 1
    decisions = {audit["site"]: audit["plan"]["decision"] for audit in map(json.loads, result.stdout.splitlines())}
    assert decisions == {closed.url: "stop", broken.url: "unknown", open_.url: "go"}
    assert any("sites.csv, line 4" in json.loads(line)["message"] for line in result.stderr.splitlines())
    assert open_.requested_paths.count("/robots.txt") == 1
    index = list(csv.DictReader(Path("reports/index.csv").read_text("utf-8-sig").splitlines()))
    assert [row["outcome"] for row in index] == ["go", "unknown", "stop"]
    for row in index:
        assert Path("reports", row["report"]).is_file()
        assert f'href="./{row["report"]}"' in Path("reports/index.html").read_text()
        assert f"(./{row['report'].removesuffix('html')}md)" in Path("reports/index.md").read_text()
    assert json.loads(cli("status", "--format", "json").stdout)[0]["done"] == 3


def test_entries_on_one_host_share_its_pace(new_site):
    first, second = new_site("127.9.1.1"), new_site("127.9.1.1")
    for site in (first, second):
        site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.3\n")
        site.serve_pages(0)
    audit_many([first.url, second.url], delay=0, skip=SKIP).run()
    times = sorted(request.at for request in first.requests + second.requests)
    assert len(times) == 4
    assert all(times[at + 1] - times[at] >= 0.3 for at in range(3))


def test_a_slow_site_holds_up_no_other_and_ctrl_c_resumes(cli, sites):
    slow, *quick = sites
    release = threading.Event()
    slow.routes["/robots.txt"] = lambda request: release.wait(60) and Reply("", 404)
    command = ["audit", *(site.url for site in sites), "--delay", "0", "--timeout", "60"]
    with subprocess.Popen(
        [sys.executable, "-m", "siterecon", *command], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        try:
            assert b"Go." in run.stderr.readline() and b"Go." in run.stderr.readline()
            wait_until(lambda: slow.requests)
            assert fleet_status()[0].running_sites == [slow.url]
            run.send_signal(signal.SIGINT)
            assert run.wait(30) == 130
        finally:
            release.set()
    assert (fleet_status()[0].state, fleet_status()[0].queued) == ("stopped", 1)

    resumed = cli(*command)
    assert resumed.returncode == 0
    assert "keeping the results of 2 sites" in resumed.stderr
    assert [site.requested_paths.count("/robots.txt") for site in quick] == [1, 1]


def test_only_an_unfinished_run_with_the_same_options_is_resumed(sites):
    urls = [site.url for site in sites]

    def stop_early():
        results = iter(audit_many(urls, jobs=1, skip=SKIP))
        next(results)
        results.close()

    stop_early()
    assert audit_many(urls, skip=SKIP).run().kept == 1
    sites[0].serve("/robots.txt", "User-agent: *\nDisallow: /\n")
    again = audit_many(urls, skip=SKIP).run()
    assert (again.kept, again.exit_code) == (0, 1)
    stop_early()
    assert audit_many(urls, skip=SKIP, agent="acmebot").run().kept == 0


def test_a_resumed_run_keeps_the_gap_that_it_owed(sites):
    quick, slow = sites[:2]
    slow.serve("/robots.txt", "User-agent: *\nCrawl-delay: 1.5\n")
    results = iter(audit_many([quick.url, slow.url], skip=SKIP))
    next(results)
    wait_until(lambda: slow.requests)
    results.close()
    audit_many([quick.url, slow.url], skip=SKIP).run()
    assert slow.requested_paths[-1] == "/"
    assert min(slow.seconds_between_requests) >= 1.5


def test_metrics_count_requests_refusals_and_waits(sites):
    sites[0].serve("/", status=403)
    port = free_port()
    with closing(iter(audit_many([sites[0].url], skip=SKIP, metrics=port))) as results:
        next(results)
        lines = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode().splitlines()
    values = {name: float(value) for name, value in (line.split() for line in lines if line.startswith("siterecon"))}
    assert values['siterecon_requests_total{status="4xx"}'] == len(sites[0].requests)
    assert values['siterecon_refusals_total{reason="403"}'] == 1
    assert values["siterecon_wait_seconds_total"] > 0
    assert values["siterecon_queue_length"] == 0


def test_sites_do_not_overwrite_each_others_rows(sites, tmp_path):
    urls, table = [site.url for site in sites], '[[table]]\nname = "pages"\n[table.fields]\ntitle = "title"\n'
    Path("rules.toml").write_text(f'output = "{tmp_path}/all.csv"\n{table}')
    with pytest.raises(InputError, match="overwrite"):
        crawl_many(urls, extract="rules.toml")
    Path("rules.toml").write_text(table)
    assert crawl_many(urls, extract="rules.toml", delay=0).run().exit_code == 0
    assert [len(path.read_text().splitlines()) for path in Path("reports").glob("*/crawl/rows/pages.jsonl")] == [4] * 3


def test_a_site_that_fails_leaves_the_others_be(sites):
    Path("reports").mkdir()
    Path("reports", sites[0].origin.removeprefix("http://").replace(":", "_")).touch()
    summary = crawl_many([site.url for site in sites], delay=0).run()
    assert [(result.outcome, result.pages) for result in summary.results] == [("complete", 4)] * 2 + [("failed", None)]
    assert summary.exit_code == 3
    assert "cannot be written to" in fleet_status()[0].failures[0].reason


def test_a_crawl_that_ends_as_partial_is_in_the_index(sites, network):
    sites[0].serve("/page/1", status=502)
    summary = crawl_many([site.url for site in sites], network=network).run()
    assert sorted(result.outcome for result in summary.results) == ["complete", "complete", "partial"]
    assert "partial" in Path("reports/crawl-index.md").read_text()


def test_plans_are_crawled_side_by_side(sites):
    audit_many([site.url for site in sites], delay=0).run()
    summary = crawl_many(map(str, Path("reports").glob("*/plan.json"))).run()
    assert [result.pages for result in summary.results] == [4, 4, 4]


@pytest.mark.parametrize(
    ("call", "count", "options", "message"),
    [
        (audit_many, 2, {"delay": -1}, "delay"),
        (audit_many, 2, {"skip": ["nothing"]}, "not a choice for --skip"),
        (audit_many, 2, {"jobs": 0}, "--jobs"),
        (audit_many, 2, {"replay": "old"}, "--replay"),
        (audit_many, 2, {"metrics": "here"}, "--metrics"),
        (audit_many, 0, {}, "No site"),
        (crawl_many, 2, {"timeout": 0}, "timeout"),
        (crawl_many, 2, {"headers": {"Authorization": "Bearer hunter2"}}, "meant for one site"),
        (crawl_many, 2, {"basic_auth": True}, "meant for one site"),
        (crawl_many, 1, {"headers": {"X-Key": "hunter2"}, "broker": "redis://127.0.0.1"}, "stored in the broker"),
        (audit_many, 1, {"proxy": "http://me:hunter2@127.0.0.1", "broker": "redis://127.0.0.1"}, "stored in the"),
    ],
)
def test_wrong_options_are_refused_before_any_request(sites, call, count, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        call([site.url for site in sites[:count]], **options)
    assert "hunter2" not in str(refusal.value)
    assert not any(site.requests for site in sites)


@pytest.mark.parametrize("set_back_seconds", [0, 86_400])
def test_a_resumed_run_keeps_a_pause_and_a_clock_set_back_makes_it_no_longer(sites, network, clock, set_back_seconds):
    pausing, other, _ = sites
    pausing.serve("/", "Tea", headers={"Retry-After": "600"})
    options = {"out": "out", "network": network, "skip": SKIP, "jobs": 1}
    other.latency = 0.5  # so that the run is unfinished when it is left
    with closing(iter(audit_many([pausing.url, other.url], **options))) as results:
        next(results)

    other.latency = 0
    clock.seconds -= set_back_seconds
    resumed_at = clock.now()
    pausing.requests.clear()
    audit_many([pausing.url, pausing.url + "page/", other.url], **options).run()
    assert 590 < pausing.requests[0].at - resumed_at < 610
