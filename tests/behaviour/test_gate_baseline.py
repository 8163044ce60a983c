"""Pull requests are judged from a committed baseline as a live run would judge them, and a live run sees drift."""

import json
from pathlib import Path

import pytest

from siterecon import SiteReconError, check_policy
from tests.support.policy import remarks, waiver, write_policy
from tests.support.site import html

RULES = "# Hello\nUser-agent: *\nCrawl-delay: 1\nDisallow: /cart\nContent-Signal: /page/3 ai-train=no\n"
BASELINE = Path("siterecon.baseline.json")
DAY = 86_400


@pytest.fixture
def shop(site, network):
    site.serve_pages(3)
    site.serve("/robots.txt", RULES + "".join(f"\nUser-agent: bot{n}\nDisallow: /{n}\n" for n in range(500)))
    write_policy(site.url, purpose="ai-training")
    assert check_policy(update_baseline=True, network=network).status == "passed"
    site.requests.clear()
    return site


def test_the_baseline_is_small_readable_and_stable(shop, network):
    before = BASELINE.read_text()
    saved = json.loads(before)
    assert saved["schema"] == 1
    assert saved["sites"][0]["robots"] == {shop.origin: ["3: Crawl-delay: 1", "4: Disallow: /cart"]}
    assert len(before) < 1500
    check_policy(update_baseline=True, network=network)
    assert BASELINE.read_text() == before


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({}, "passed"),
        ({"agent": "AcmeBot"}, "passed"),
        ({"paths": ["/page/2"]}, "passed"),
        ({"paths": ["/cart?x=1"]}, "failed"),
        ({"paths": ["/page/3"]}, "failed"),
        ({"delay": 0.5}, "failed"),
        ({"purpose": "general"}, "passed"),
    ],
)
def test_offline_agrees_with_live_and_makes_no_request(shop, network, keys, status):
    write_policy(shop.url, **{"purpose": "ai-training"} | keys)
    offline = check_policy(offline=True, network=network)
    assert shop.requests == []
    live = check_policy(network=network)
    assert offline.status == live.status == status
    assert [c for c in offline.checks if c.status == "failed"] == [c for c in live.checks if c.status == "failed"]


@pytest.mark.parametrize(
    "keys", [{"agent": "bot7"}, {"purpose": "search"}, {"min_score": 1}, {"more": '[[site]]\nurl = "example.com"'}]
)
def test_what_the_baseline_does_not_hold_is_undetermined(shop, network, keys):
    write_policy(shop.url, **{"purpose": "ai-training"} | keys)
    assert check_policy(offline=True, network=network).status == "undetermined"


def test_a_new_path_is_undetermined_where_pages_carry_their_own_signals(shop, network):
    write_policy(shop.url, purpose="ai-training", paths=["/page/2"])
    assert remarks(check_policy(offline=True, network=network)) == ["warning gate.pages-read"]
    shop.serve("/page/1", html("One", head='<meta name="robots" content="noai">'))
    write_policy(shop.url, purpose="ai-training")
    assert check_policy(update_baseline=True, network=network).status == "failed"
    write_policy(shop.url, purpose="ai-training", paths=["/page/2"])
    assert remarks(check_policy(offline=True, network=network)) == ["undetermined usage.purpose-permitted"]


@pytest.mark.parametrize(("days", "status"), [(30, "passed"), (31, "undetermined"), (-5, "undetermined")])
def test_a_baseline_that_is_too_old_is_refused(shop, network, clock, days, status):
    clock.seconds += days * DAY
    assert check_policy(offline=True, network=network).status == status


def test_a_missing_baseline_is_undetermined(shop, network):
    BASELINE.unlink()
    assert remarks(check_policy(offline=True, network=network)) == ["undetermined baseline.covers-policy"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"schema": 1', '"schema": 2', "newer"), ("{", "<<<<<<< HEAD\n{", "not a baseline"), ("4: Dis", "Dis", "robots")],
)
def test_a_damaged_baseline_is_refused(shop, network, old, new, cause):
    BASELINE.write_text(BASELINE.read_text().replace(old, new, 1))
    with pytest.raises(SiteReconError, match=cause):
        check_policy(offline=True, network=network)


def test_drift_fails_until_the_baseline_is_updated(shop, network):
    shop.serve("/robots.txt", RULES.replace("/cart", "/basket").replace("/page/3", "/page/2"))
    report = check_policy(network=network)
    assert remarks(report) == ["failed baseline.unchanged"]
    assert [(each.heading, each.quote) for each in report.checks[0].finding.citations] == [
        ("new", "Disallow: /basket"),
        ("gone", "Disallow: /cart"),
        ("new", "Content-Signal: /page/2 ai-train=no"),
        ("gone", "Content-Signal: /page/3 ai-train=no"),
    ]
    check_policy(update_baseline=True, network=network)
    assert check_policy(network=network).status == "passed"


def test_moved_lines_and_other_agents_rules_are_no_drift(shop, network):
    shop.serve("/robots.txt", "User-agent: otherbot\nDisallow: /\n\n" + RULES)
    assert check_policy(network=network).status == "passed"


def test_a_respelt_rule_is_no_drift(shop, network):
    shop.serve("/robots.txt", RULES.replace("Disallow: /cart", "disallow:/%63art").replace("delay: 1", "delay: 1.0"))
    assert remarks(check_policy(network=network)) == []


def test_a_run_outside_the_sites_hours_says_so_once_and_keeps_the_baseline(shop, network):
    before = BASELINE.read_text()
    shop.serve("/robots.txt", "Visit-time: 0100-0200\n" + RULES)
    write_policy(shop.url, purpose="ai-training", hours="01:00-02:00")
    assert remarks(check_policy(update_baseline=True, network=network)) == ["undetermined entry.admits-crawlers"]
    assert (shop.requested_paths, BASELINE.read_text()) == (["/robots.txt"], before)


def test_a_new_clause_is_drift_also_under_a_waiver_of_the_whole_finding(shop, network):
    write_policy(shop.url, waiver("terms.no-restriction", shop.url), purpose="ai-training")
    shop.serve("/", '<p>Welcome</p><a href="/terms">Terms of Service</a>')
    shop.serve("/terms", html("Terms of Service", text="You must not scrape this website."))
    expected = ["failed baseline.unchanged", "waived terms.no-restriction"]
    assert remarks(check_policy(network=network)) == expected
    for options in ({"update_baseline": True}, {}, {"offline": True}):
        assert remarks(check_policy(network=network, **options)) == ["waived terms.no-restriction"]


def test_an_outage_is_no_drift_and_leaves_the_baseline_alone(shop, network):
    before = BASELINE.read_text()
    shop.serve("/robots.txt", "Down", 500)
    assert remarks(check_policy(network=network)) == ["undetermined robots.reachable"]
    assert check_policy(update_baseline=True, network=network).status == "undetermined"
    assert BASELINE.read_text() == before
