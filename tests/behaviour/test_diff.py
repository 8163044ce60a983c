import json

import pytest

import siterecon
from tests.support.reported_sites import OPEN_RULES, closed_site, open_site, site_with_terms, text

OLD, NEW = "old/library.example", "new/library.example"


def test_tightened_rules_come_first_and_fail(cli):
    open_site().audit(out="old")
    open_site(OPEN_RULES.replace("/search", "/books").replace("delay: 2", "delay: 5")).audit(out="new")
    result = cli("diff", OLD, f"{NEW}/audit.json")
    assert result.returncode == 1
    order = ["Tightened (2)", "/books is now closed", "from 2 s to 5 s", "Loosened (1)", "/search is now open"]
    assert sorted(order, key=result.stdout.index) == order
    assert json.loads(cli("diff", OLD, NEW, "--format", "json").stdout)["changes"][0]["direction"] == "tightened"


def test_the_users_own_delay_and_other_crawlers_rules_tighten_nothing():
    new = open_site(OPEN_RULES + "User-agent: other\nDisallow: /\n").audit(delay=3)
    assert siterecon.diff_audits(open_site().audit(), new).exit_code == 0


@pytest.mark.parametrize(("added", "effect"), [("Disallow: /a", "/a is now closed"), ("Crawl-delay: 3", "to 3 s")])
def test_the_users_group_hides_nothing_in_the_one_for_siterecon(added, effect):
    rules = "User-agent: acmebot\nAllow: /a\n\nUser-agent: siterecon\nDisallow: /x\n"
    diff = siterecon.diff_audits(*(open_site(each).audit(agent="acmebot") for each in (rules, rules + added)))
    assert (diff.exit_code, effect in diff.changes[0].summary) == (1, True)


def test_rules_that_differ_only_in_a_legacy_encoding_are_told_apart():
    old, new = (open_site(f"User-agent: *\nDisallow: /{word}\n".encode("gbk")).audit() for word in ("新闻", "下载"))
    assert siterecon.diff_audits(old, new).exit_code == 1


def test_new_clauses_and_reservations_tighten():
    changes = siterecon.diff_audits(open_site().audit(), site_with_terms().audit()).changes
    assert [each.topic for each in changes if each.direction == "tightened"] == ["decision", "purposes", "terms"]


def test_another_purpose_is_not_the_sites_doing():
    diff = siterecon.diff_audits(site_with_terms().audit(), site_with_terms().audit(purpose="ai-training"))
    assert (diff.decision, diff.exit_code) == ("stop", 0)


def test_what_could_not_be_read_neither_loosens_nor_passes():
    site = site_with_terms()
    site.routes["/robots.txt"] = text("", 503)
    diff = siterecon.diff_audits(site_with_terms().audit(), site.audit())
    assert (diff.exit_code, {change.direction for change in diff.changes}) == (3, {"changed"})


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("old/closed.example", "two audits of one site"),
        ("nowhere", "cannot be read"),
        (f"{OLD}/report.md", "not an audit"),
    ],
)
def test_wrong_files_are_named(cli, other, message):
    open_site().audit(out="old")
    closed_site().audit(out="old")
    result = cli("diff", OLD, other)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_new_reason_for_the_same_decision_is_shown(new_site, network):
    site = new_site()
    site.serve("/", '<meta name="robots" content="nofollow"><p>Tea.</p><a href="/a">A</a>')
    old = siterecon.audit(site.url, network=network)
    site.serve("/", "Gone", status=404)
    new = siterecon.audit(site.url, network=network)
    assert old.plan.decision == new.plan.decision == "caution"
    summaries = [change.summary for change in siterecon.diff_audits(old, new).changes]
    assert "New: The start page answered 404." in summaries
