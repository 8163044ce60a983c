"""A dataset's URLs are judged by what their sites say today."""

import csv
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import siterecon
from siterecon.datasets.journal import Judged, read_journal, resume_journal, write_line
from siterecon.model.check import Answer
from siterecon.model.errors import InputError
from tests.support.broker import Broker, events, wait_until
from tests.support.site import html

TRAINING = {"agent": "acmebot", "purpose": "ai-training"}
TDMREP = "/.well-known/tdmrep.json"
FILES = ["/robots.txt", TDMREP, "/ai.txt", "/.well-known/ai.txt"]
NOAI = '<meta name="robots" content="noai">'


def write_urls(site, *paths):
    Path("urls.txt").write_text("".join(f"{site.origin if path[0] == '/' else ''}{path}\n" for path in paths))


def verdicts(network, **options):
    return [each.verdict for each in siterecon.check_dataset("urls.txt", network=network, **TRAINING | options)]


def mixed(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /cart\n")
    site.serve(TDMREP, '[{"location": "/photos/", "tdm-reservation": 1}]')
    return site


def test_each_record_gets_a_verdict_and_each_file_is_read_once(site, new_site, network):
    down = new_site("127.0.0.2")
    down.serve("/robots.txt", status=503)
    write_urls(mixed(site), "/photos/9", down.url, "/news", "not a URL", "/cart/1", "/x/../cart/1", "/news")
    check = siterecon.check_dataset("urls.txt", keep="kept.txt", network=network, **TRAINING)
    assert [each.verdict for each in check] == [
        "reserved",
        "unknown",
        "allowed",
        "unknown",
        "closed",
        "closed",
        "allowed",
    ]
    assert list(check)[4].source == f"Disallow: /cart ({site.origin}/robots.txt:2)"
    assert site.requested_paths == FILES
    assert Path("kept.txt").read_text() == f"{site.origin}/news\n" * 2
    assert (check.summary.exit_code, check.summary.bad_lines, check.summary.counts.unknown) == (1, 1, 2)
    assert check.summary.requests == len(site.requests) + len(down.requests)


def test_every_check_stays_with_the_rules_that_it_read(site, network):
    write_urls(mixed(site), "/news", "/photos/1")
    first = siterecon.check_dataset("urls.txt", network=network, **TRAINING)
    site.serve("/robots.txt", "User-agent: *\nDisallow: /news\n")
    assert verdicts(network) == ["closed", "reserved"]
    assert siterecon.load_check("reports/checks/urls.txt").summary.counts.closed == 1

    (stored,) = siterecon.load_check(first.folder).sites()
    assert (stored.agent, stored.purpose, stored.counts.allowed, stored.requests) == ("acmebot", "ai-training", 1, 4)
    assert [each.url for each in stored.rules[0].reservations] == [site.origin + TDMREP]
    bodies = Path("reports/checks/urls.txt/evidence/bodies")
    assert "Disallow: /cart" in (bodies / stored.rules[0].files[0].sha256).read_text()
    assert len(list(bodies.iterdir())) == 3


def test_a_signal_file_without_an_answer_passes_nothing(site, network):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /cart\nContent-Usage: /art train-ai=n\n")
    site.serve(TDMREP, status=500)
    write_urls(site, "/a", "/b", "/cart", "/art")
    assert verdicts(network) == ["unknown", "unknown", "closed", "reserved"]
    assert site.requested_paths.count(TDMREP) == 2
    assert verdicts(network, purpose="general") == ["allowed", "allowed", "closed", "allowed"]


def test_a_grant_opens_and_is_named(site, network):
    grant = 'by = "Ann"\nreference = "mail 7"\npaths = ["/cart"]\nexpires = 2099-01-01\n'
    Path("siterecon.toml").write_text(f'[[grant]]\nsite = "{site.origin}"\n{grant}')
    write_urls(mixed(site), "/cart")
    (verdict,) = siterecon.check_dataset("urls.txt", network=network, **TRAINING)
    assert (verdict.verdict, verdict.source) == ("allowed", "grant: Ann (mail 7)")


def test_a_well_known_crawler_is_answered_for_and_not_sent(site, network):
    site.serve("/robots.txt", "User-agent: GPTBot\nDisallow: /a\n")
    write_urls(site, "/a", "/b")
    assert verdicts(network, agent="GPTBot") == ["closed", "allowed"]
    assert not any("GPTBot" in request.headers["User-Agent"] for request in site.requests)


def test_pages_are_asked_only_where_that_is_permitted_and_harmless(site, network):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3\nDisallow: /cart\n")
    site.serve("/open", html("Tea"))
    site.serve("/meta", html("Art", head=NOAI))
    site.serve("/image", "x", headers={"X-Robots-Tag": "noai"}, content_type="image/png")
    site.serve("/paid", status=402)
    site.redirect("/moved", "/cart/1")
    expected = {
        "/open": "allowed",
        "/open#again": "allowed",
        "/meta": "reserved",
        "/image": "reserved",
        "/paid": "closed",
        "/moved": "closed",
        "/cart": "closed",
        "/gone": "unknown",
        "/logout": "unknown",
    }
    write_urls(site, *expected)
    assert verdicts(network, pages=True, delay=0) == list(expected.values())
    assert site.requested_paths == [*FILES, "/gone", "/image", "/meta", "/moved", "/open", "/paid"]
    assert min(site.seconds_between_requests) >= 3


def test_a_site_that_refuses_its_pages_is_left_alone(site, network):
    paths = [f"/{number}" for number in range(30)]
    for path in paths:
        site.serve(path, "Forbidden", 403)
    write_urls(site, *paths)
    assert set(verdicts(network, pages=True)) == {"unknown"}
    assert len(site.requests) == len(FILES) + 10


def test_a_password_in_a_url_is_neither_sent_nor_stored(site, network):
    write_urls(site, site.url.replace("//", "//ann:secret@"))
    (verdict,) = siterecon.check_dataset("urls.txt", keep="kept.txt", network=network)
    assert (verdict.url, site.requests[0].headers["Authorization"]) == (site.url, None)
    assert Path("kept.txt").read_text() == Path("urls.txt").read_text()


def test_a_password_in_a_bad_line_is_not_stored(site, network):
    write_urls(site, "/news", "ftp://ann:p@s/s@a.example/x", "http://ann:pass@a.example/ http://bo:pass@b.example/")
    _, *bad = siterecon.check_dataset("urls.txt", network=network)
    assert [record.url for record in bad] == ["ftp://a.example/x", "http://a.example/ http://b.example/"]


@pytest.mark.parametrize("scheme", ["http://", ""])
@pytest.mark.parametrize("password", ["se/cret", "se#cret", "se?cret", "s/e@c ret"])
def test_a_password_that_makes_a_line_bad_is_not_stored(site, network, scheme, password):
    Path("urls.txt").write_text(f"{site.url}\n{scheme}ann:{password}@a.example/x\n")
    _, bad = siterecon.check_dataset("urls.txt", network=network)
    assert bad.url == f"{scheme}a.example/x"


@pytest.mark.parametrize(
    ("rows", "column"),
    [
        ("1,a.example/x\n2,https://b.example/y\n", None),
        ("1,a.example/x\n2,b.example/y\n", "2"),
        ("a.example,1\nhttps://b.example/y,2\n", None),
        ("a.example?id=4,link\nhttps://b.example/y,2\n", "1"),
        ("a.example/my-link,1\nhttps://b.example/y,2\n", None),
        ("1,a.example,\n2,b.example,more\n", "2"),
    ],
)
def test_a_first_row_whose_address_has_no_scheme_is_not_kept_as_a_header(rows, column, network):
    Path("siterecon.toml").write_text('never_contact = ["a.example", "b.example"]')
    Path("urls.csv").write_text(rows)
    check = siterecon.check_dataset("urls.csv", column=column, keep="kept.csv", network=network)
    assert ([record.verdict for record in check], Path("kept.csv").read_text()) == (["closed", "closed"], "")


def test_a_file_that_changes_meanwhile_is_not_filtered_by_old_verdicts(site, network):
    write_urls(mixed(site), "/news")
    site.intercept = lambda request: write_urls(site, "/cart")
    with pytest.raises(InputError, match="changed during the check"):
        verdicts(network, keep="kept.txt")
    assert not Path("kept.txt").exists()
    assert verdicts(network) == ["closed"]


def test_the_formats_and_a_bad_line(site, cli):
    write_urls(mixed(site), "/news", "=cmd()")
    result = cli("check", "urls.txt", "--format", "csv")
    rows = list(csv.reader(result.stdout.lstrip("\ufeff").splitlines()))
    assert [row[:2] for row in rows] == [["url", "verdict"], [f"{site.origin}/news", "allowed"], ["'=cmd()", "unknown"]]
    assert (result.returncode, "urls.txt, line 2: It is not" in result.stderr) == (3, True)
    assert "1 of 2 URLs are allowed" in cli("check", "urls.txt").stdout
    assert cli("check", "urls.txt", "--keep", "urls.txt").returncode == 2


def test_a_killed_check_goes_on_where_it_was(site, new_site, cli):
    quick = new_site("127.0.0.2")
    quick.serve("/", html("Tea"))
    paths = site.serve_pages(12)
    write_urls(site, *paths, quick.url)
    arguments = ["check", "urls.txt", "--pages", "--delay", "0.2", "--format", "json"]
    with subprocess.Popen([sys.executable, "-m", "siterecon", *arguments], stdout=subprocess.DEVNULL) as first:
        wait_until(lambda: len(site.requests) >= 7 and len(quick.requests) == 2)
        first.kill()
    result = cli(*arguments)
    assert [json.loads(line)["verdict"] for line in result.stdout.splitlines()] == ["allowed"] * 14
    pages = [path for path in site.requested_paths if path != "/robots.txt"]
    assert set(pages) == set(paths) and len(pages) <= len(paths) + 1
    assert len(quick.requests) == 2


def test_no_verdict_is_resumed_for_another_purpose(site, new_site):
    def interrupt(done, sites):
        if done:
            raise KeyboardInterrupt

    slow = new_site("127.0.0.2")
    slow.latency = 0.3
    write_urls(mixed(site), "/photos/1", slow.url)
    with pytest.raises(KeyboardInterrupt):
        siterecon.check_dataset("urls.txt", delay=0, jobs=1, on_progress=interrupt)
    Path("siterecon.toml").write_text('purpose = "ai-training"\n')
    assert verdicts(None, agent=None, purpose=None, delay=0) == ["reserved", "allowed"]


def test_late_lines_of_a_lost_worker_shift_no_verdict():
    with Path("journal").open("wb") as journal:
        for number, answer in [(0, "allowed"), (1, "closed"), (0, "allowed"), (2, "reserved")]:
            write_line(journal, Judged(number, Answer(answer), "", ""))
        journal.write(b'["url",3,"allo')
    assert resume_journal(Path("journal")) == 3
    assert [line.verdict for line in read_journal(Path("journal"))] == ["allowed", "closed", "reserved"]
    assert Path("journal").read_bytes().endswith(b"\n")


def test_workers_check_the_sites(new_site, tmp_path):
    sites = [mixed(new_site(f"127.9.0.{number}")) for number in (1, 2, 3)]
    write_urls(None, *(site.origin + path for path in ("/news", "/cart") for site in sites))
    with closing(Broker(tmp_path)) as broker:
        (worker,) = broker.workers(1)
        assert verdicts(None, broker=broker.url, delay=0) == ["allowed"] * 3 + ["closed"] * 3
        assert len(events(worker, "finished")) == 3
    assert all(site.requested_paths == FILES for site in sites)
