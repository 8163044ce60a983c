"""A record says what the sites saw, counts nothing twice, and admits what it lacks."""

import csv
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import siterecon
from siterecon.api.record import make_record
from siterecon.model.errors import ExitCode, InputError
from tests.support.recorded_sites import work_on_sites
from tests.support.reported_sites import MARKUP, open_site, site_full_of_markup
from tests.support.runs import run_arguments

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_requests_are_those_that_each_site_saw():
    web = work_on_sites("reports")
    record = make_record("reports", "reports/news.example", out="record")
    assert {source.site: source.requests for source in record.sources} == {
        host: len(site.asked) for host, site in web.sites.items()
    }
    assert (record.problems, record.remarks) == ([], [])
    listed = [(row["site"], row["items"], row["top_tenth"]) for row in rows("record/record.csv")]
    assert listed[0] == ("library.example", "60", "True")  # the home page and 60 notes, less the reserved one
    assert listed[2] == ("news.example", "13", "False")


def test_a_later_objection_stands_beside_the_earlier_rules():
    work_on_sites("reports")
    make_record("reports", out="record")
    news = [row for row in rows("record/visits.csv") if row["site"] == "news.example"]
    audits = [row for row in news if row["method"] == "audit"]
    assert [row["outcome"] for row in audits] == ["go", "go", "stop"]
    assert "Disallow: /members/" in audits[0]["site_said"]
    assert "ai-train=no" in audits[-1]["site_said"]
    assert [row["left_out"] for row in news if row["method"] == "check"] == ["dataset-reserved: 12"]
    assert "also has content from this site" in Path("record/record.md").read_text()


def test_every_run_of_a_resumed_crawl_counts(site, network):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 4\n")
    paths = site.serve_pages(60)
    siterecon.crawl(site.url, out="crawl", network=network, max_pages=20).run()
    network.pacers.clock.seconds += 600
    siterecon.crawl(site.url, out="crawl", network=network, max_pages=100).run()
    [source] = make_record("crawl").sources
    assert (source.requests, source.items) == (len(site.requests), len(paths))
    loads = [visit.load for visit in source.visits if visit.kind == "crawl"]
    assert [(load.stated_delay_seconds, load.planned_delay_seconds) for load in loads] == [(4, 4), (4, 4)]

    Path("crawl/runs.jsonl").unlink()  # as 0.1.0 left it
    record = make_record("crawl")
    assert (record.sources[0].requests, record.remarks) == (len(site.requests), [])
    min(Path("crawl").glob("*.warc.gz")).unlink()
    assert "understated" in make_record("crawl").remarks[0].text


def kill_at(site, path, *arguments):
    """Runs siterecon, and kills it while the site holds back its reply to `path`."""
    asked, killed = threading.Event(), threading.Event()

    def hold(request):
        if request.path == path and not asked.is_set():
            asked.set()
            killed.wait(60)

    site.intercept = hold
    with subprocess.Popen([sys.executable, "-m", "siterecon", *arguments], stdout=subprocess.DEVNULL) as process:
        asked.wait(60)
        process.kill()
    killed.set()


def test_a_killed_crawls_load_is_counted_before_and_after_it_is_resumed(site, cli):
    site.serve_pages(60)
    crawl = ["crawl", site.url, "--out", "crawl", "--delay", "0", "--agent", "acmebot"]
    kill_at(site, "/page/50", *crawl)
    [source] = make_record("crawl").sources
    [killed] = [visit for visit in source.visits if visit.kind == "crawl"]
    assert (killed.outcome, killed.agent, killed.load.requests) == ("unfinished", "acmebot", source.requests)
    assert killed.load.bytes > 10_000
    assert len(site.requests) - 2 <= source.requests < len(site.requests)  # the last were not archived yet

    before = len(site.requests)
    cli(*crawl)
    record = make_record("crawl", out="record")
    earlier, later = [visit for visit in record.visits if visit.kind == "crawl"]
    assert (earlier.outcome, later.load.requests) == ("unfinished", len(site.requests) - before)
    assert (record.problems, record.remarks) == ([], [])
    assert record.sources[0].requests == earlier.load.requests + later.load.requests


def test_a_killed_run_has_its_whole_load_and_the_sites_own_agent_and_purpose(site):
    Path("siterecon.toml").write_text(f'[[site]]\nurl = "{site.url}"\nagent = "teabot"\npurpose = "search"\n')
    kill_at(site, "/3", *run_arguments("curl", "--silent", site.url + "[1-5]"))
    [visit] = make_record("out").visits
    assert (visit.load.requests, visit.agent, visit.purpose) == (len(site.requests), "teabot", "search")
    assert site.requested_paths[-3:] == ["/1", "/2", "/3"]


def test_a_killed_runs_requests_for_the_rules_are_not_the_scrapers(site):
    Path("siterecon.toml").write_text(f'[[site]]\nurl = "{site.url}"\n')
    kill_at(site, "/3", *run_arguments("curl", "--silent", site.url + "[1-5]"))
    [visit] = make_record("out").visits
    assert (visit.load.requests, "sent: 3." in visit.reason) == (4, True)


def test_a_host_that_only_served_the_rules_has_refused_nothing(site, new_site, cli):
    files = new_site("127.0.0.2")
    site.redirect("/robots.txt", to=files.url + "robots.txt")
    Path("siterecon.toml").write_text(f'[[site]]\nurl = "{site.url}"\n[[site]]\nurl = "{files.url}"\n')
    cli(*run_arguments("curl", "--silent", site.url))
    assert {visit.site: visit.outcome for visit in make_record("out").visits} == {
        "127.0.0.1": "ran",
        "127.0.0.2": "ran",
    }


def test_replays_and_copies_are_no_visits():
    site = open_site()
    site.audit(out="reports")
    siterecon.audit(site.host, replay="reports/library.example", out="replayed", purpose="search")
    shutil.copytree("reports", "backup")
    [visit] = make_record("reports", "replayed", "backup").visits
    assert visit.purpose == "general"


def test_what_release_0_1_0_stored_is_read_and_left_unchanged():
    shutil.copytree(STORED, "old")
    before = {path: path.read_bytes() for path in Path("old").rglob("*") if path.is_file()}
    record = make_record("old")
    assert record.problems == []
    assert [source.site for source in record.sources] == ["tea.example", "green.example"]
    assert [visit.kind for visit in record.sources[0].visits] == ["audit", "crawl"]
    assert record.sources[0].bytes > 0
    assert before == {path: path.read_bytes() for path in Path("old").rglob("*") if path.is_file()}


def test_a_scrapers_run_is_recorded(site, cli):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private\n")
    site.serve("/tea", "x" * 1234)
    Path("siterecon.toml").write_text(f'agent = "acmebot"\n[[site]]\nurl = "{site.url}"\n')
    script = f"import requests\nfor path in ('tea', 'private', 'tea'): requests.get('{site.url}' + path)"
    assert cli("run", "--out", "run", "--delay", 0.2, "--", sys.executable, "-c", script).returncode == 0
    [visit] = make_record("run").visits
    assert (visit.agent, visit.content.items, visit.content.bytes) == ("acmebot", 2, 2468)
    assert list(visit.content.types) == ["text/html"]
    assert [(omission.reason, omission.count) for omission in visit.omissions] == [("robots", 1)]
    assert visit.load.planned_delay_seconds == 0.2


def test_a_killed_scrapers_requests_are_still_listed():
    def line(url, at, **fields):
        decision = {"url": url, "method": "GET", "arrived_at": at, "ended_at": at + 1, **fields}
        return json.dumps(decision).encode() + b"\n"

    Path("run").mkdir()
    Path("run/decisions.jsonl").write_bytes(
        line("https://a.example/", 100, allowed=True, sent_at=100, status=200)
        + line("https://www.a.example/b", 103, allowed=True, sent_at=103, status=429)
        + line("https://a.example/c", 105, allowed=False, reason="robots", detail="Disallow: /c")
        + b'{"url": "https://a.exa'
    )
    record = make_record("run")
    [visit] = record.visits
    assert (visit.load.requests, visit.load.shortest_gap_seconds, visit.load.overloads) == (2, 2, 1)
    assert [(omission.reason, omission.count) for omission in visit.omissions] == [("robots", 1)]
    assert visit.content.items == 1
    assert "line 4" in record.problems[0].text


def test_altered_evidence_makes_the_record_incomplete(cli):
    open_site().audit(out="reports")
    next(Path("reports/library.example/evidence/bodies").iterdir()).write_text("other words")
    result = cli("record", "reports", "--out", "record")
    assert result.returncode == ExitCode.UNDETERMINED
    assert "altered" in result.stderr
    assert "Incomplete record" in Path("record/record.html").read_text()


def test_a_signed_record_shows_a_change(cli):
    open_site().audit(out="reports")
    Path("siterecon.toml").write_text('never_contact = ["optout.example"]\n')
    assert cli("key", "bot.key").returncode == 0
    assert cli("record", "reports", "--out", "record", "--key", "bot.key").returncode == 0
    assert "optout.example" in Path("record/record.md").read_text()
    assert cli("verify", "record", "--key", "bot.key").returncode == 0
    Path("record/record.csv").write_text("rank\n")
    assert cli("verify", "record", "--key", "bot.key").returncode == ExitCode.REFUSED


def test_words_of_sites_and_users_stay_text():
    site_full_of_markup().audit(out="=reports")
    make_record("=reports", out="record", operator=MARKUP)
    page = Path("record/record.html").read_text()
    assert "marker" in page
    assert "<img" not in page
    assert rows("record/visits.csv")[0]["folder"].startswith("'=")


@pytest.mark.parametrize(("name", "cause"), [("missing", "is not a folder"), ("empty", "holds no audit")])
def test_a_wrong_folder_is_named(name, cause):
    Path("empty").mkdir()
    with pytest.raises(InputError, match=f"{name} {cause}"):
        make_record(name)
