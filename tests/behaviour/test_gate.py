"""The gate fails a scraper that oversteps, says where and why, and never passes what it could not check."""

import json
import re
from pathlib import Path

import pytest

from siterecon import Network, check_policy
from siterecon.model.exchange import Exchange
from siterecon.net.replay import ReplayTransport
from tests.support.policy import grant, remarks, waiver, write_policy
from tests.support.site import html

RULES = "User-agent: *\nCrawl-delay: 1\nDisallow: /cart\n\nUser-agent: badbot\nDisallow: /\n"
CLAUSE = "You may not use robots, spiders or scrapers to access the site."
LATER = "You must not use our content to train AI models or for data mining."
TERMS = "terms.no-restriction"
EARLY = "warning gate.complete"


@pytest.fixture
def shop(site, network):
    site.serve_pages(3)
    site.serve("/robots.txt", RULES)
    return site


@pytest.fixture
def gate(shop, network):
    def run(more="", **keys):
        write_policy(shop.url, more, **keys)
        return check_policy(network=network)

    return run


def link_terms(site, text=CLAUSE):
    site.serve("/", '<p>Welcome</p><a href="/terms">Terms of Service</a>')
    site.serve("/terms", html("Terms of Service", text=text))


def test_a_compliant_scraper_passes_on_few_requests_at_the_sites_pace(gate, shop):
    report = gate()
    assert (report.status, remarks(report)) == ("passed", [])
    signal_files = ["/.well-known/tdmrep.json", "/ai.txt", "/.well-known/ai.txt"]
    assert shop.requested_paths == ["/robots.txt", "/", *signal_files, "/page/1"]
    assert min(shop.seconds_between_requests) >= 1


def test_with_no_purpose_no_signal_file_is_read(gate, shop):
    assert gate(purpose="general").status == "passed"
    assert shop.requested_paths == ["/robots.txt", "/", "/page/1"]


@pytest.mark.parametrize("purpose", ["general", "research"])
@pytest.mark.parametrize(
    ("status", "headers", "id"),
    [
        (403, {"cf-mitigated": "challenge"}, "entry.admits-crawlers"),
        (503, {"cf-mitigated": "challenge"}, "entry.admits-crawlers"),
        (402, {}, "entry.admits-crawlers"),
        (302, {"Location": "/cart"}, "gate.path-open"),
    ],
)
def test_a_listed_path_that_turns_crawlers_away_fails(gate, shop, purpose, status, headers, id):
    shop.serve("/page/1", "No", status, headers)
    assert remarks(gate(purpose=purpose))[0] == f"failed {id}"


def test_a_grant_covers_a_path_behind_a_login(gate, shop):
    shop.serve("/page/1", "No", 401)
    assert remarks(gate(grant(shop.url, "/page/"), purpose="general")) == []


def test_a_path_that_only_siterecon_may_not_read_says_so(gate, shop):
    shop.serve("/robots.txt", "User-agent: siterecon\nDisallow: /page\n")
    report = gate()
    assert remarks(report) == ["undetermined usage.purpose-permitted"]
    assert "closes it to siterecon" in report.checks[0].finding.summary
    assert "[[grant]]" in report.checks[0].finding.advice


def test_a_closed_path_names_both_lines_and_costs_one_request(gate, shop):
    report = gate(paths=["/page/1", "/%63art/add"])
    check = report.checks[0]
    assert remarks(report) == ["failed gate.path-open", EARLY]
    assert str(check.at) == "siterecon.toml:5"
    assert [(each.line, each.quote) for each in check.finding.citations] == [(3, "Disallow: /cart")]
    assert "[[grant]]" in check.finding.advice
    assert shop.requested_paths == ["/robots.txt"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"agent": "BadBot"}, ["failed gate.path-open", EARLY]),
        ({"delay": 0.99}, ["failed gate.keeps-pace", EARLY]),
        ({"concurrency": 2}, ["failed gate.keeps-pace", EARLY]),
        ({"delay": None}, ["undetermined gate.keeps-pace"]),
        ({"paths": ["/not-a-real-example"]}, []),
        ({"min_score": 100}, ["failed gate.score-reached"]),
        ({"min_score": 1}, []),
    ],
)
def test_what_the_policy_declares(gate, keys, expected):
    assert remarks(gate(**keys)) == expected


def test_the_scraper_is_judged_by_its_own_rules_and_not_by_siterecons(gate, shop):
    shop.serve("/robots.txt", "User-agent: siterecon\nDisallow: /page\n\nUser-agent: Googlebot\nDisallow: /page/2\n")
    assert gate(purpose="general").status == "passed"
    assert gate(purpose="general", agent="Googlebot", paths=["/page/2"]).status == "failed"
    assert not any("Googlebot" in request.headers["User-Agent"] for request in shop.requests)


@pytest.mark.parametrize(
    ("hours", "status"), [(None, "undetermined"), ("11:00-13:00", "passed"), ("13:00-15:00", "failed")]
)
def test_visiting_hours(gate, shop, hours, status):
    shop.serve("/robots.txt", "User-agent: *\nVisit-time: 1000-1400\n")
    assert gate(hours=hours).status == status


def test_a_site_that_is_open_all_day_needs_no_hours(gate, shop):
    shop.serve("/robots.txt", "User-agent: *\nVisit-time: 0000-2359\n")
    assert remarks(gate()) == []


def test_a_quota_sets_the_pace(gate, shop):
    shop.serve("/", html("Home", text="Hello"), headers={"RateLimit-Policy": '"a";q=10;w=60'})
    assert remarks(gate(delay=5)) == ["failed gate.keeps-pace"]
    assert remarks(gate(delay=6)) == []


@pytest.mark.parametrize(
    ("path", "status", "expected"),
    [
        ("/robots.txt", 503, "undetermined robots.reachable"),
        ("/", 500, "undetermined entry.admits-crawlers"),
        ("/", 402, "failed entry.admits-crawlers"),
        ("/", 403, "undetermined terms.found"),
        ("/.well-known/tdmrep.json", 500, "undetermined usage.purpose-permitted"),
        ("/page/1", 500, "undetermined usage.purpose-permitted"),
        ("/page/1", 403, "undetermined usage.purpose-permitted"),
    ],
)
def test_what_could_not_be_read_never_passes(gate, shop, path, status, expected):
    shop.serve(path, "No", status)
    assert remarks(gate())[0] == expected


def test_a_violation_outranks_an_outage_elsewhere(gate, new_site):
    down = new_site()
    down.serve("/robots.txt", "Down", 503)
    assert gate(f'[[site]]\nurl = "{down.url}"', delay=0).status == "failed"


def test_a_reservation_binds_only_its_purpose_and_paths(gate, shop):
    shop.serve("/robots.txt", "User-agent: *\nContent-Signal: /page/2 ai-train=no\nAllow: /\n")
    assert gate(purpose="ai-training").status == "passed"
    assert gate(purpose="search", paths=["/page/2"]).status == "passed"
    assert remarks(gate(purpose="ai-training", paths=["/page/2"])) == ["failed usage.purpose-permitted"]
    assert "/page/2" not in shop.requested_paths[-5:]
    assert gate(grant(shop.url, "/page/", ["ai-training"]), purpose="ai-training", paths=["/page/2"]).status == "passed"


def test_a_pages_own_reservation_is_seen(gate, shop):
    shop.serve("/page/1", html("One"), headers={"tdm-reservation": "1"})
    report = gate()
    assert remarks(report) == ["failed usage.purpose-permitted"]
    assert report.checks[0].finding.citations[0].quote == "tdm-reservation: 1"


def test_a_path_that_redirects_to_a_closed_one_fails(gate, shop):
    shop.redirect("/page/1", "/cart")
    assert remarks(gate())[0] == "failed gate.path-open"
    assert "/cart" not in shop.requested_paths


def test_the_rules_of_the_origin_that_a_site_moves_to_bind_too():
    bare, www = "http://example.com/", "https://www.example.com/"
    replies = ReplayTransport(
        [
            Exchange(url=bare + "robots.txt", status=404),
            Exchange(url=bare, status=301, headers=[("Location", www)]),
            Exchange(url=www + "robots.txt", status=200, body=RULES.encode()),
            Exchange(url=www, status=200, body=b"{}", headers=[("Content-Type", "application/json")]),
        ]
    )
    write_policy(bare, purpose="general", paths=["/cart"], delay=0.5)
    report = check_policy(network=Network(replies.clock, transport=replies))
    assert remarks(report) == ["failed gate.path-open", "failed gate.keeps-pace"]
    assert report.checks[0].finding.citations[0].url == www + "robots.txt"


def test_terms_are_looked_for_on_an_open_path_when_the_home_page_is_closed(gate, shop):
    shop.serve("/robots.txt", "User-agent: *\nDisallow: /$\n")
    link_terms(shop)
    shop.routes["/page/1"] = shop.routes["/"]
    assert remarks(gate()) == ["failed terms.no-restriction"]
    assert "/" not in shop.requested_paths


def test_a_clause_in_the_terms_fails_until_it_is_waived(gate, shop):
    link_terms(shop)
    report = gate()
    assert remarks(report) == ["failed terms.no-restriction"]
    assert report.checks[0].finding.citations[0].quote == CLAUSE
    assert 'id = "terms.no-restriction"' in report.checks[0].finding.advice
    report = gate(waiver("terms.no-restriction", shop.origin, expires="2027-01-15", quotes=[CLAUSE]))  # today
    assert (report.status, remarks(report)) == ("passed", ["waived terms.no-restriction"])
    expired = gate(waiver("terms.no-restriction", shop.origin, expires="2027-01-14"))
    assert remarks(expired) == ["failed terms.no-restriction", "failed waiver.in-force"]
    elsewhere = gate(waiver("terms.no-restriction", "example.com"))
    assert remarks(elsewhere) == ["failed terms.no-restriction", "warning waiver.used"]


def test_a_waiver_covers_only_the_clauses_that_its_writer_saw(gate, shop):
    link_terms(shop)
    seen = re.search(r"seen = \[.*?\]", gate().checks[0].finding.advice)[0]
    assert seen == 'seen = ["791b46e5625d"]'  # users keep marks, so they never change
    first = waiver(TERMS, shop.url) + seen + "\n"
    assert remarks(gate(first)) == [f"waived {TERMS}"]

    link_terms(shop, f"{CLAUSE} {LATER}")
    report = gate(first)
    assert remarks(report) == [f"failed {TERMS}", "warning waiver.used"]
    assert [citation.quote for citation in report.checks[1].finding.citations] == [LATER]
    assert gate(first + waiver(TERMS, shop.url, quotes=[LATER])).status == "passed"


def test_a_waiver_of_a_clause_does_not_cover_a_later_sentence_that_may_be_one(gate, shop):
    unsure = "Automated data collection is subject to our API policy."
    link_terms(shop, f"{CLAUSE} {unsure}")
    report = gate(waiver(TERMS, shop.url, quotes=[CLAUSE]))
    assert remarks(report) == [f"failed {TERMS}", "warning waiver.used"]
    assert [citation.quote for citation in report.checks[1].finding.citations] == [unsure]


def test_a_waiver_of_unread_terms_and_one_of_a_clause_do_not_stand_in_for_each_other(gate, shop):
    link_terms(shop)
    shop.serve("/terms", "Forbidden", 403)
    offered = waiver(TERMS, shop.url) + re.search(r"seen = \[.*?\]", gate().checks[0].finding.advice)[0]
    assert remarks(gate(offered)) == [f"waived {TERMS}"]
    assert gate(waiver(TERMS, shop.url, quotes=[CLAUSE])).status == "undetermined"
    link_terms(shop)
    assert remarks(gate(offered)) == [f"failed {TERMS}", "warning waiver.used"]


def test_a_waiver_without_seen_covers_the_whole_finding_as_in_the_first_release(gate, shop):
    link_terms(shop, f"{CLAUSE} {LATER}")
    assert remarks(gate(waiver(TERMS, shop.url))) == [f"waived {TERMS}"]


def test_a_waiver_of_a_clause_does_not_cover_a_new_document_that_cannot_be_read(gate, shop):
    link_terms(shop)
    shop.serve("/", '<p>Welcome</p><a href="/terms">Terms of Service</a> <a href="/use">Terms of Use</a>')
    shop.serve("/use", "Forbidden", 403)
    assert gate(waiver(TERMS, shop.url, quotes=[CLAUSE])).status == "failed"


@pytest.mark.parametrize(
    ("accepted", "better", "worse"),
    [
        ({"delay": 0.5}, {"delay": 0.6}, {"delay": 0.49}),
        ({"delay": 0.5}, {"delay": 0.6}, {"delay": 0.5, "concurrency": 2}),
        ({"concurrency": 3}, {"concurrency": 2}, {"concurrency": 4}),
        ({"hours": "08:00-13:00"}, {"hours": "08:00-12:30"}, {"hours": "08:00-14:00"}),
    ],
)
def test_what_is_accepted_may_get_better_but_not_worse(gate, shop, network, accepted, better, worse):
    shop.serve("/robots.txt", "User-agent: *\nCrawl-delay: 1\nVisit-time: 0800-1200\n")
    hours = {"hours": "09:00-11:00"}
    write_policy(shop.url, **hours | accepted)
    assert check_policy(accept=True, network=network).status == "passed"
    assert [gate(**hours | keys).status for keys in (accepted, better, worse)] == ["passed", "passed", "failed"]
    assert check_policy(accept=True, network=network).status == gate(**hours | worse).status == "passed"


def test_an_unused_waiver_is_reported_and_an_expired_one_fails(gate, shop):
    report = gate(waiver("terms.no-restrictions", shop.url))
    assert (report.status, remarks(report)) == ("passed", ["warning waiver.used"])
    assert report.checks[0].finding.advice == "Did you mean `terms.no-restriction`?"
    assert gate(waiver("terms.found", shop.url, expires="2020-01-01")).status == "failed"


@pytest.mark.parametrize(("id", "keys"), [("gate.path-open", {"paths": ["/cart"]}), ("gate.keeps-pace", {"delay": 0})])
def test_a_waiver_opens_no_path_and_lowers_no_limit(gate, shop, id, keys):
    assert remarks(gate(waiver(id, shop.url), **keys)) == [f"failed {id}", EARLY, "warning waiver.used"]


def test_a_grant_opens_a_path_until_it_expires(gate, shop):
    assert gate(grant(shop.url, "/cart"), paths=["/cart/1"]).status == "passed"
    lapsed = gate(grant(shop.url, "/cart", expires="2020-01-01"), paths=["/cart/1"])
    assert remarks(lapsed) == ["failed gate.path-open", EARLY, "warning grant.in-force"]


def test_init_writes_a_policy_that_works_and_overwrites_none(cli, site):
    site.serve_pages(1)
    assert cli("gate", "--init").returncode == 0
    policy = Path("siterecon.toml")
    policy.write_text(policy.read_text().replace("https://example.com", site.origin))
    assert cli("gate").returncode == 0
    assert cli("gate", "--init").returncode == 2
    assert site.origin in policy.read_text()


def test_the_command_prints_the_failure_and_writes_each_report(cli, site, monkeypatch):
    site.serve("/robots.txt", RULES)
    write_policy(site.url, paths=["/cart"])
    result = cli("gate", "--junit", "out/gate.xml", "--sarif", "out/gate.sarif")
    assert result.returncode == 1
    assert "siterecon.toml:5" in result.stdout
    assert f"{site.origin}/robots.txt line 3: Disallow: /cart" in result.stdout
    assert all("Disallow: /cart" in Path("out", name).read_text() for name in ("gate.xml", "gate.sarif"))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    assert cli("gate", "--format", "github").stdout.startswith("::error file=siterecon.toml,line=5,")
    assert Path("summary.md").read_text().startswith("### Gate failed")


def test_json_output_holds_no_control_that_a_terminal_acts_on(site, cli):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /\x9b2J\n")
    write_policy(site.url, paths=["/%C2%9B2J"])
    printed = cli("gate", "--format", "json").stdout
    assert "\x9b" not in printed
    assert json.loads(printed)["checks"][0]["finding"]["citations"][0]["quote"] == "Disallow: /\x9b2J"


@pytest.mark.parametrize("offline", [False, True])
def test_a_site_that_may_never_be_contacted_fails_and_cannot_be_accepted(shop, network, offline):
    write_policy(shop.url)
    policy = Path("siterecon.toml")
    policy.write_text('never_contact = ["127.0.0.1"]\n' + policy.read_text())
    assert remarks(check_policy(offline=offline, accept=True, network=network)) == ["failed site.may-be-contacted"]
    assert shop.requested_paths == []
