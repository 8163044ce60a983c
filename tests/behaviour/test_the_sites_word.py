"""No command says "go", or goes on, against what the site says."""

import gzip
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

import siterecon
from siterecon import PoliteSession, RequestRefused
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions, VisitOptions
from siterecon.integrations.mcp_tools import Tools
from siterecon.model.errors import InputError
from siterecon.model.purpose import Purpose
from siterecon.net.visit import visiting
from siterecon.permission import Permission
from tests.support.crawls import records, skip_reasons
from tests.support.policy import grant, remarks, waiver, write_policy
from tests.support.site import Reply, html, words

CLOSED = "User-agent: *\nDisallow: /\n"
NO_TRAINING = "User-agent: *\nContent-Signal: ai-train=no\n"


def shut_out(*agents, path="/"):
    return "".join(f"User-agent: {agent}\nDisallow: {path}\n\n" for agent in agents)


def licence(terms):
    return f'<rsl xmlns="https://rslstandard.org/rsl"><content url="/"><license>{terms}</license></content></rsl>'


def crawl(start, network, **options):
    return siterecon.crawl(start, out="out", network=network, **options).run()


@pytest.mark.parametrize(
    ("robots", "purpose", "decision"),
    [
        (shut_out("GPTBot", "CCBot"), "ai-training", "stop"),
        (shut_out("GPTBot", "CCBot"), "search", "go"),
        (shut_out("GPTBot", "CCBot"), "ai-input", "go"),
        (shut_out("ChatGPT-User", "Perplexity-User"), "ai-input", "stop"),
        (shut_out("ClaudeBot", "anthropic-ai"), "ai-training", "caution"),
        (shut_out("GPTBot", "CCBot", path="/page/"), "ai-training", "caution"),
        (shut_out("GPTBot", "CCBot", "*", path="/cart"), "ai-training", "go"),
        (shut_out("GPTBot", "CCBot") + "User-agent: acmebot\nAllow: /", "ai-training", "go"),
        (shut_out("GPTBot", "CCBot") + "User-agent: *\nContent-Signal: ai-train=yes", "ai-training", "go"),
    ],
)
def test_shutting_out_ai_crawlers_reserves_their_purpose(site, network, robots, purpose, decision):
    site.serve_pages(2)
    site.serve("/robots.txt", robots)
    assert siterecon.audit(site.url, agent="acmebot", purpose=purpose, network=network).plan.decision == decision


def test_the_crawl_and_the_gate_leave_out_what_two_operators_may_not_have(site, network):
    site.serve_pages(3)
    site.serve("/robots.txt", shut_out("GPTBot", path="/page/") + shut_out("CCBot", path="/page/1"))
    crawl(site.url, network, purpose="ai-training")
    assert (skip_reasons(), "/page/1" in site.requested_paths) == ({"/page/1": "reserved"}, False)
    write_policy(site.url, purpose="ai-training")
    for how in ({"update_baseline": True}, {"offline": True}):
        assert "failed usage.purpose-permitted" in remarks(siterecon.check_policy(network=network, **how))


@pytest.mark.parametrize(
    ("body", "status", "decision"),
    [
        (CLOSED, 418, "stop"),
        (CLOSED, 403, "stop"),
        (gzip.compress(CLOSED.encode(), mtime=0), 200, "stop"),
        (gzip.compress(CLOSED.encode() * 9, mtime=0)[:-12], 200, "unknown"),
        (html("Not found", text=f"<pre>\n{CLOSED}</pre>"), 404, "go"),
    ],
)
def test_rules_bind_however_they_are_sent(site, network, body, status, decision):
    site.serve_pages(1)
    site.serve("/robots.txt", body, status)
    assert siterecon.audit(site.url, network=network).plan.decision == decision


def test_a_licence_for_another_group_reserves_and_never_permits(site, network):
    site.serve_pages(1)
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /a\n\n{shut_out('Clipper')}License: {site.url}rsl.xml")
    site.serve("/rsl.xml", licence('<permits type="usage">search</permits>'))
    stances = {each.purpose: each.stance for each in siterecon.audit(site.url, network=network).usage.statements}
    assert (stances["ai-training"], stances["search"]) == ("reserved", "no statement")


def test_a_signal_file_does_not_lead_to_a_link_that_acts(site, network):
    site.redirect("/ai.txt", to="/logout")
    with PoliteSession(purpose="ai-training", network=network) as session:
        session.get(site.url)
    assert site.requested_paths[-3:] == ["/ai.txt", "/.well-known/ai.txt", "/"]


@pytest.fixture
def with_terms(site):
    def serve(clause):
        site.serve_pages(60)
        site.serve("/", html("Home", "/page/1", head='<a href="/terms">Terms of Use</a>', text=words(0)))
        site.serve("/terms", html("Terms of Use", text=f"{words(1, 200)}</p><p>{clause}"))
        return site

    return serve


def test_a_clause_holds_the_crawl_until_its_plan_is_crawled(with_terms, network):
    site = with_terms("You may not use any robot or scraper to access this site.")
    held = crawl(site.url, network)
    assert (held.ending, held.pages, "any robot or scraper" in held.reason) == ("refused", 0, True)
    assert crawl(site.url, network).ending == "refused"
    assert crawl(Path("out/audit/plan.json"), network).ending == "complete"


@pytest.mark.parametrize(("expires", "ending"), [("2099-01-01", "complete"), ("2020-01-01", "refused")])
def test_a_waiver_in_force_lets_it_go_on(with_terms, network, expires, ending):
    clause = "You may not use any robot or scraper to access this site."
    site = with_terms(clause)
    Path("siterecon.toml").write_text(waiver("terms.no-restriction", site.url, expires, quotes=[clause]))
    assert crawl(site.url, network).ending == ending


def test_a_waiver_does_not_cover_a_later_clause(with_terms, network):
    clause = "You may not use any robot or scraper to access this site."
    site = with_terms(f"{clause} You must not use our content for data mining.")
    Path("siterecon.toml").write_text(waiver("terms.no-restriction", site.url, quotes=[clause]))
    held = crawl(site.url, network)
    assert (held.ending, "data mining" in held.reason) == ("refused", True)


@pytest.mark.parametrize(("purpose", "ending"), [("search", "complete"), ("ai-training", "refused")])
def test_a_ban_on_training_holds_no_search_crawl(with_terms, network, purpose, ending):
    site = with_terms("You may not use our content to train artificial intelligence models.")
    assert crawl(site.url, network, purpose=purpose).ending == ending


@pytest.mark.parametrize("status", [402, 451])
def test_a_run_of_demands_ends_the_crawl_as_refused(site, network, status):
    site.serve("/", html("News", *(f"/story/{number}" for number in range(120)), text=words(0)))
    site.intercept = lambda request: Reply("No", status) if request.path.startswith("/story") else None
    assert crawl(site.url, network).ending == "refused"
    demands = [path for path in site.requested_paths if path.startswith("/story")]
    assert len(demands) <= 50  # the home page stays open, so they may be a part for members


def test_the_same_script_for_every_url_is_a_challenge(site, network):
    site.serve("/", html("Home", *(f"/story/{number}" for number in range(30)), text=words(0)))
    wall = Reply('<script src="/x/a1.js"></script>', 202)
    site.intercept = lambda request: wall if request.path.startswith("/story") else None
    summary = crawl(site.url, network, skip=["sitemaps"])
    assert (summary.ending, "challenge" in summary.reason) == ("refused", True)
    assert sum(path.startswith("/story") for path in site.requested_paths) <= 4


@pytest.mark.parametrize("in_site_table", [False, True])
def test_every_command_takes_agent_and_purpose_from_the_file(site, network, in_site_table):
    site.serve_pages(2)
    site.serve("/robots.txt", NO_TRAINING)
    table = f'[[site]]\nurl = "{site.url}"\n' if in_site_table else ""
    Path("siterecon.toml").write_text(f'{table}agent = "acmebot"\npurpose = "AI_Training"')
    assert crawl(site.url, network).ending == "refused"
    assert siterecon.audit(site.url, purpose="search", network=network).plan.decision == "go"
    siterecon.check_technology(site.url, network=network)
    assert all("acmebot" in seen.headers["User-Agent"] for seen in site.requests)


def test_a_plan_with_no_purpose_takes_the_file_s(site, network):
    site.serve_pages(2)
    site.serve("/robots.txt", NO_TRAINING)
    plan = siterecon.audit(site.url, network=network).plan
    Path("siterecon.toml").write_text('agent = "acmebot"\npurpose = "ai-training"')
    assert (crawl(plan, network).ending, records()) == ("refused", {})


def test_a_misspelt_purpose_is_refused(site, network):
    Path("siterecon.toml").write_text('Purpose = "ai-training"')
    with pytest.raises(InputError, match="Write `purpose`"):
        siterecon.audit(site.url, network=network)


def test_robots_and_headers_honour_a_grant(site, network):
    site.serve_pages(2)
    site.serve("/robots.txt", CLOSED)
    Path("siterecon.toml").write_text(grant(site.url, "/page/1"))
    answers = siterecon.check_robots(site.url, ["/page/1", "/page/2"], network=network).answers
    assert [(each.allowed, each.grant) for each in answers] == [(True, "Letter 7"), (False, None)]
    assert siterecon.check_headers(site.url + "page/1", network=network).permitted


@pytest.mark.parametrize("command", ["robots", "headers", "tech", "sitemap", "audit", "crawl"])
def test_every_command_takes_a_proxy(site, cli, command):
    cli(command, "http://tea.example/", "--proxy", site.origin, "--delay", 0, *["--skip=owner"] * (command[0] in "ac"))
    assert site.requested_paths[0] == "http://tea.example/robots.txt"


def test_a_session_keeps_to_its_purpose(site, network):
    site.serve("/robots.txt", "User-agent: *\nContent-Signal: /a ai-train=no")
    site.serve("/b", html("B", head='<meta name="robots" content="noai">'))
    site.serve("/c", html("C"))
    with PoliteSession(purpose="ai-training", network=network) as session:
        for path in "ab":
            with pytest.raises(RequestRefused, match="reserves the purpose"):
                session.get(site.url + path, stream=True)
        assert session.get(site.url + "c").ok
    assert [path for path in site.requested_paths if len(path) == 2] == ["/b", "/c"]


def test_verify_finds_requests_against_the_purpose(site, network):
    site.serve("/robots.txt", "User-agent: *\nContent-Signal: /a ai-train=no")
    line = '192.0.2.1 - - [02/Jan/2027:10:00:53 +0000] "GET /{} HTTP/1.1" 200 5 "-" "acmebot"\n'
    Path("access.log").write_text(line.format("a") + line.format("b"))
    assert siterecon.verify("access.log", site=site.url, purpose="ai-training", network=network).counts == {
        "reserved": 1
    }
    assert siterecon.verify("access.log", site=site.url, purpose="search", network=network).outcome == "passed"
    Path("robots.txt").write_text("User-agent: *\nDisallow:")
    assert siterecon.verify("access.log", robots="robots.txt", purpose="search").outcome == "unknown"


def test_a_permission_gives_the_same_answers_after_it_was_stored(site, network):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /a$")
    site.serve("/ai.txt", "User-agent: *\nDisallow: /b")
    with visiting(site.url, VisitOptions(purpose=Purpose.RESEARCH), network) as client:
        stored = msgspec.msgpack.encode(client.whole_permission(site.url))
    permission = msgspec.msgpack.decode(stored, type=Permission)
    refusals = [permission.refusal(site.url + path, 0) or permission.use_refusal(site.url + path, 0) for path in "abc"]
    assert [refusal and refusal.reason for refusal in refusals] == ["robots", "reserved", None]


def test_a_page_past_the_parser_s_limits_gets_an_error_and_the_crawl_goes_on(site, network):
    site.serve_pages(3, "/costly")
    site.serve("/costly", "<p>" + "".join(f"<b id={number}>" for number in range(5000)) + "<p>x" * 400_000)
    summary = crawl(site.url, network)
    assert (summary.ending, [gap.cause for gap in summary.gaps]) == ("partial", ["unread"])
    assert {path for path, record in records().items() if record["error"]} == {"/costly"}


def test_a_redirect_to_a_site_with_another_purpose_is_not_followed(site, new_site, cli):
    other = new_site("127.0.0.2")
    other.serve("/robots.txt", NO_TRAINING)
    other.serve("/b", html("B", text=words(1)))
    site.redirect("/a", to=other.url + "b")
    Path("siterecon.toml").write_text(
        f'[[site]]\nurl = "{site.url}"\n[[site]]\nurl = "{other.url}"\npurpose = "ai-training"'
    )
    Path("urls.txt").write_text(site.url + "a")
    checked = cli("check", "urls.txt", "--pages", "--delay", 0, "--format", "json")
    assert (checked.returncode, "the purpose ai-training" in checked.stdout) == (3, True)
    with (
        closing(Tools(load_options(AuditOptions, {"delay": 0}))) as tools,
        pytest.raises(siterecon.SiteReconError, match="the purpose ai-training"),
    ):
        tools.fetch_markdown(site.url + "a")
    assert "/b" not in other.requested_paths
