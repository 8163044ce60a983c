"""`verify` lists what is proven, excuses what the file cannot prove, and passes nothing that it did not check."""

import gzip
import json
from itertools import accumulate

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from siterecon import crawl, verify
from siterecon.formats.warc import exchange_records
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from tests.support.site import Reply
from tests.support.traffic import NOON, ORIGIN, Hit, har, har_entry, log, warc, written

RULES = "User-agent: *\nDisallow: /private\n"
ROBOTS = Hit(-10.5, "/robots.txt", RULES)

any_format = pytest.mark.parametrize("write", [log, har, warc])
archives = pytest.mark.parametrize("write", [har, warc])
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def check(files, rules=RULES, **how):
    return verify(files, robots=written("robots.txt", rules), **how)


def faults(result):
    return [(breach.kind, breach.url.removeprefix(ORIGIN)) for breach in result.breaches]


def gaps(result):
    assert result.outcome == "unknown"
    return [finding.id for finding in result.findings]


def pages(*times, **how):
    return [Hit(at, f"/{number}", **how) for number, at in enumerate(times)]


@any_format
def test_closed_paths_are_listed_with_the_rule(write):
    result = check(write(Hit(0, "/"), Hit(1, "/%70rivate/a"), Hit(2, "/robots.txt", status=304)))
    assert faults(result) == [("robots", "/%70rivate/a")]
    assert result.breaches[0].detail == "robots.txt line 2 closes it (Disallow: /private)"
    assert (result.outcome, result.checked) == ("failed", 3)


@pytest.mark.parametrize(
    ("delay", "times", "breaches"),
    [
        (2, [0, 2, 4], 0),
        (2, [0, 1], 1),
        (1.5, [0, 1], 0),  # 0.0 and 1.5
        (1.5, [0, 1, 2], 1),
        (1, [0, 0], 1),
        (0.5, [0, 0, 1, 1], 0),
        (0.5, [0, 0, 0], 1),
        (0.1, [0] * 10, 0),
        (0.1, [0] * 11, 1),
        (2, [4, 0, 6, 2], 0),  # written in order of completion
        (2, [0, 9, 1], 1),
    ],
)
def test_whole_seconds_prove_only_what_no_finer_times_excuse(delay, times, breaches):
    assert len(check(log(*pages(*times)), f"User-agent: *\nCrawl-delay: {delay}").breaches) == breaches


@in_one_folder
@given(st.sampled_from([0.1, 0.3, 1, 2.5]), st.floats(0, 0.99), st.lists(st.floats(0, 0.2), max_size=40))
def test_a_crawler_that_keeps_the_delay_is_never_accused(delay, start, slack):
    hits = pages(*accumulate((delay + extra for extra in slack), initial=start))
    for write in (log, har):
        assert check(write(*hits), f"User-agent: *\nCrawl-delay: {delay}").outcome == "passed"


@archives
def test_fine_times_prove_more(write):
    assert faults(check(write(*pages(0.1, 1.6, 3.05)), "User-agent: *\nCrawl-delay: 1.5")) == [("delay", "/2")]


def test_clients_in_one_log_have_their_own_rules_and_pace():
    rules = "User-agent: *\nDisallow: /private\nCrawl-delay: 5\n\nUser-agent: Baiduspider\nAllow: /\n"
    file = log(
        Hit(0, "/private", agent="Mozilla/5.0 (compatible; Baiduspider/2.0)"),
        Hit(0, "/a"),
        Hit(1, "/b", address="192.0.2.2"),
        Hit(2, "/private/c", agent="curl/8", address="192.0.2.3"),
    )
    assert check(file, rules).clients == {"curl at 192.0.2.3": 1}
    fleet = check(file, rules, agent="AcmeBot")
    assert (faults(fleet), fleet.left_out) == ([("delay", "/b")], 2)
    assert check(file, rules, clients=["192.0.2.2"]).outcome == "passed"
    assert check(file, rules, clients=["192.0.2.3"], agent="Baiduspider").outcome == "passed"
    assert gaps(check(file, rules, agent="nobody")) == ["verify.requests-found"]


@archives
def test_changing_the_user_agent_does_not_reset_the_delay(write):
    file = write(Hit(0.1, "/a"), Hit(0.2, "/b", agent="otherbot"))
    assert faults(check(file, "User-agent: *\nCrawl-delay: 1")) == [("delay", "/b")]


def test_a_log_without_user_agents_needs_a_name_if_robots_txt_names_any():
    file = written("common.log", log(Hit(0, "/a")).read_text().replace(' "-" "acmebot/1.0"', ""))
    rules = RULES + "User-agent: acmebot\nDisallow: /\n"
    assert check(file).outcome == "passed"
    assert gaps(check(file, rules)) == ["verify.agent-known"]
    assert faults(check(file, rules, agent="acmebot")) == [("robots", "/a")]


@archives
def test_each_request_is_judged_by_the_robots_txt_of_its_time(write):
    file = write(
        Hit(-20, "/private/first"),
        ROBOTS,
        Hit(1, "/new/1"),
        Hit(2, "/robots.txt", "User-agent: *\nDisallow: /new"),
        Hit(3, "/new/2"),
        Hit(4, "/private/now-open"),
    )
    assert faults(check(file, "User-agent: *\nDisallow: /")) == [("robots", "/private/first"), ("robots", "/new/2")]


@archives
def test_robots_txt_is_followed_through_redirects(write):
    moved = Hit(0, "/robots.txt", status=301, headers={"Location": "/private/rules"})
    assert faults(verify(write(moved, Hit(1, "/private/rules", RULES), Hit(2, "/private")))) == [("robots", "/private")]


@archives
def test_a_failing_robots_txt_closes_everything_unless_a_copy_is_fresh(write):
    failing = Hit(0, "/robots.txt", status=500)
    assert faults(verify(write(failing, Hit(1, "/a")))) == [("robots-unknown", "/a")]
    assert verify(write(ROBOTS, failing, Hit(1, "/a"))).outcome == "passed"
    assert verify(write(Hit(0, "/robots.txt", status=404), Hit(1, "/private"))).outcome == "passed"


def test_rules_and_pace_carry_across_files_in_any_order():
    first = warc(Hit(0, "/robots.txt", RULES + "Crawl-delay: 5"), Hit(5, "/a"), name="1.warc.gz")
    second = warc(Hit(6, "/b"), name="2.warc")
    assert [(breach.kind, breach.file) for breach in verify([second, first, first]).breaches] == [("delay", "2.warc")]


@any_format
def test_retry_after_binds_all_but_requests_that_were_on_their_way(write):
    busy = Hit(0.1, "/busy", status=429, headers={"Retry-After": "30"}, took=0.5)
    result = check(write(busy, Hit(0.2, "/sent-already"), Hit(0.7, "/busy"), Hit(10, "/early"), Hit(31, "/late")))
    assert faults(result) == [("retry-after", "/busy"), ("retry-after", "/early")]


@archives
def test_retry_after_as_a_date_is_read_against_the_servers_clock(write):
    dates = {"Date": "Fri, 15 Jan 2027 09:00:00 GMT", "Retry-After": "Fri, 15 Jan 2027 09:01:00 GMT"}
    file = write(Hit(0.5, "/busy", status=503, headers=dates), Hit(50, "/early"), Hit(60.1, "/late"))
    assert faults(check(file)) == [("retry-after", "/early")]


def test_a_request_without_a_reply_is_not_given_the_reply_to_its_retry():
    failed = Exchange(url=f"{ORIGIN}/a", started_at=NOON)
    busy = Exchange(url=f"{ORIGIN}/a", started_at=NOON + 1, status=429, headers=[("Retry-After", "30")])
    result = check(written("a.warc.gz", b"".join([*exchange_records(failed), *exchange_records(busy)])))
    assert (result.outcome, result.checked) == ("passed", 2)


def test_warc_records_that_name_no_partner_are_paired_by_url():
    data = warc(ROBOTS, Hit(0, "/private"), name="a.warc").read_bytes().replace(b"WARC-Concurrent-To", b"X-Unused")
    assert verify(written("a.warc", data)).clients == {"acmebot": 1}


def test_a_har_method_may_be_in_lower_case():
    assert verify(written("a.har", har(ROBOTS, Hit(0, "/a")).read_text().replace("GET", "get"))).outcome == "passed"


def test_a_429_whose_retry_after_is_not_logged_leaves_doubt():
    assert gaps(check(log(Hit(0, "/a", status=429), Hit(5, "/b")))) == ["verify.retry-after-kept"]
    assert check(log(Hit(0, "/a", status=429, headers={"Retry-After": "-"}), Hit(5, "/b"))).outcome == "passed"


@any_format
def test_visit_time(write):
    file = write(Hit(-5, "/early"), Hit(0, "/open"), Hit(3600, "/late"))
    assert faults(check(file, "User-agent: *\nVisit-time: 1200-1300")) == [
        ("visit-time", "/early"),
        ("visit-time", "/late"),
    ]


def test_a_grant_opens_its_paths_until_it_expires():
    grant = f'[[grant]]\nsite = "{ORIGIN}"\nby = "the owner"\nreference = "a letter"\npaths = ["/private"]\n'
    written("siterecon.toml", grant + "expires = 2027-01-15\n")
    assert faults(verify(warc(ROBOTS, Hit(0, "/private/a"), Hit(86_400, "/private/b")))) == [("robots", "/private/b")]


@archives
def test_one_sites_rules_do_not_speak_for_another(write):
    file = write(Hit(0, "/a"), Hit(1, "https://cdn.example/private.js"))
    assert gaps(check(file)) == ["verify.rules-known"]
    assert check(file, site="shop.example").outcome == "passed"
    assert gaps(check(write(ROBOTS, Hit(0, "/a"), Hit(1, "https://cdn.example/a.js")))) == ["verify.rules-known"]


def test_site_is_asked_for_its_robots_txt_alone(site, network):
    site.serve("/robots.txt", RULES)
    file = log(Hit(0, "/private"))
    assert faults(verify(file, site=site.url, network=network)) == [("robots", site.url + "private")]
    assert site.requested_paths == ["/robots.txt"]
    site.serve("/robots.txt", status=500)
    assert gaps(verify(file, site=site.url, network=network)) == ["verify.rules-known"]


def test_a_har_without_bodies_does_not_pass_for_an_empty_robots_txt():
    entry = har_entry(ROBOTS)
    del entry["response"]["content"]["text"]
    assert gaps(verify(har(entry, Hit(0, "/private")))) == ["verify.rules-known"]


def test_what_never_reached_the_server_is_left_out_of_a_har():
    cached = har_entry(Hit(0, "/private/a")) | {"_fromCache": "disk"}
    blocked = har_entry(Hit(0, "/private/b")) | {"response": {"status": 0, "_error": "net::ERR_BLOCKED_BY_CLIENT"}}
    result = verify(har(ROBOTS, cached, blocked, Hit(0, "data:text/plain,a")))
    assert (result.outcome, result.checked) == ("passed", 1)


@pytest.mark.parametrize("error", ["net::ERR_BLOCKED_BY_ORB", "net::ERR_BLOCKED_BY_RESPONSE.NotSameOrigin"])
def test_a_request_whose_reply_the_browser_blocked_is_judged(error):
    entry = har_entry(Hit(0, "/private/b")) | {"response": {"status": 0, "_error": error}}
    assert verify(har(ROBOTS, entry)).counts == {"robots": 1}


@pytest.mark.parametrize("write", [log, har])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode(), mtime=0),
        lambda text: text.encode("utf-16"),
        lambda text: "\ufeff" + text,
    ],
)
def test_files_as_people_save_them(write, save):
    text = write(Hit(0, "/private")).read_text().replace("\n", "\r\n")
    assert faults(check(written("saved", save(text)))) == [("robots", "/private")]


def test_unreadable_parts_never_pass_and_do_not_hide_breaches():
    assert gaps(check(written("a.log", log(Hit(0, "/a")).read_text() + "junk\n"))) == ["verify.files-readable"]
    assert gaps(check(har(Hit(0, "/a"), {"request": 1}))) == ["verify.files-readable"]
    assert check(written("b.log", "junk\n" + log(Hit(0, "/private")).read_text())).outcome == "failed"
    assert gaps(check(written("empty.log", ""))) == ["verify.requests-found"]


@pytest.mark.parametrize("name", ["whole.warc", "whole.warc.gz"])
def test_a_warc_that_is_cut_inside_any_record_does_not_pass(name):
    start = warc(ROBOTS, name=name).stat().st_size
    data = warc(ROBOTS, Hit(0, "/a", "text"), name=name).read_bytes()
    mark = b"\x1f\x8b\x08" if name.endswith(".gz") else b"WARC/1.1"
    for cut in range(start + 1, len(data) - 4, 3):
        if not data[cut:].lstrip(b"\r\n").startswith(mark):
            assert "verify.files-readable" in gaps(verify(written("cut", data[:cut]))), cut


@in_one_folder
@given(st.sampled_from([log, har, warc]), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_damage_anywhere_gives_a_result_or_a_message(write, where, damage):
    data = write(ROBOTS, Hit(0, "/private"), name="whole").read_bytes()
    at = int(where * len(data))
    try:
        assert (
            check(written("damaged", data[:at] + damage + data[at + len(damage) :])).checked <= 3
        )  # a record may lose its pair
    except InputError as error:
        assert "damaged" in str(error)


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b\n1,2\n", "combined format"), ('{"a": 1}', "not a whole HAR"), (b"PK\x03\x04", "packed with zip")],
)
def test_another_kind_of_file_is_named(content, message):
    with pytest.raises(InputError, match=message):
        check(written("other", content))


def test_a_wrong_file_is_not_taken_for_an_open_robots_txt():
    with pytest.raises(InputError, match=r"not a robots\.txt"):
        check(log(Hit(0, "/a")), "<html>Not found</html>")


def test_the_command_lists_breaches_and_exits_by_outcome(cli):
    written("robots.txt", RULES)
    bad = log(Hit(0, "/private/\x1b[2J"), Hit(1, "/private/b"), name="bad.log")
    shown = cli("verify", bad, "--robots", "robots.txt", "--limit", "1")
    assert shown.returncode == 1
    assert "bad.log, line 1" in shown.stdout and "and 1 more" in shown.stdout and "\x1b" not in shown.stdout
    assert json.loads(cli("verify", bad, "--robots", "robots.txt", "--format", "json").stdout)["counts"] == {
        "robots": 2
    }
    assert cli("verify", log(Hit(0, "/a")), "--robots", "robots.txt").returncode == 0
    assert cli("verify", "access.log").returncode == 3
    assert cli("verify", "missing.log").returncode == 2


def test_our_own_crawl_is_without_fault(site, network, tmp_path):
    site.serve("/robots.txt", RULES + "Crawl-delay: 2\n")
    site.serve_pages(8, "/private/a", "/moved", "/busy", "/broken")
    site.redirect("/moved", to="/private/b")
    site.serve("/busy", status=429, headers={"Retry-After": "30"})
    site.serve("/broken", status=0)
    list(crawl(site.url, out="out", agent="acmebot", network=network))
    result = verify(tmp_path.glob("out/*.warc.gz"))
    assert (result.outcome, result.findings) == ("passed", [])
    assert result.checked > 12


def test_our_own_crawl_is_without_fault_when_a_429_meets_requests_on_their_way(site, tmp_path):
    site.latency = 0.02
    site.serve_pages(40)
    busy = iter([Reply("", 429, {"Retry-After": "3"})])
    site.intercept = lambda seen: next(busy, None) if seen.path == "/page/30" else None
    for most in (10, None):  # the second run resumes, into a WARC of its own
        list(crawl(site.url, out="out", delay=0, concurrency=4, max_pages=most, skip=["sitemaps"]))
    result = verify(tmp_path.glob("out/*.warc.gz"))
    assert site.requested_paths.count("/page/30") == 2
    assert (result.outcome, len(result.files)) == ("passed", 2)
