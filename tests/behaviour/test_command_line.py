"""The commands as users type them, good input and bad."""

import json
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme

import siterecon
from siterecon.cli.app import COMMANDS
from tests.support.crawls import records, skip_reasons
from tests.support.site import Reply

RULES = "User-agent: Baiduspider\nAllow: /article\nDisallow: /\n\nUser-agent: *\nDisallow: /\n"


def flat(text):
    return " ".join(text.split())


def tls_for(authority, *names):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names).configure_cert(context)
    return context


def test_the_demo_audits_and_crawls_its_site(cli, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    result = cli("demo")
    assert result.returncode == 0
    (folder,) = Path("reports/demo").iterdir()
    assert f"{folder}/report.html" in result.stderr
    assert sum(row["status"] == 200 for row in records(folder / "crawl").values()) == 10
    assert skip_reasons(folder / "crawl") == {"/calendar/2027-01": "robots"}


def test_help_gives_each_command_one_whole_line(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("--help").stdout.partition("Commands:\n")[2].splitlines()
    assert [tuple(line.split(maxsplit=1)) for line in lines] == list(COMMANDS.items())


@pytest.mark.parametrize("command", ["robots", "sitemap", "tech", "headers"])
def test_piped_output_has_no_colour_and_no_padding(site, cli, command):
    site.serve_pages(1)
    site.serve("/robots.txt", "User-agent: Baiduspider\nDisallow: /\n")
    printed = cli(command, site.url).stdout
    assert site.origin in printed
    assert [line for line in printed.splitlines() if line.endswith(" ") or "\x1b" in line] == []


def test_ctrl_c_while_the_program_loads_gives_no_traceback():
    program = """
import signal, sys
from siterecon.cli import main
sys.addaudithook(lambda event, how: event == "import" and how[0] == "typer" and signal.raise_signal(signal.SIGINT))
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")


def test_an_audits_plan_is_crawled(site, cli):
    site.serve_pages(4)
    audited = cli("audit", site.url, "--delay", 0, "--format", "json")
    assert (audited.returncode, json.loads(audited.stdout)["plan"]["decision"]) == (0, "go")
    (plan,) = Path("reports").rglob("plan.json")
    plan.write_text(plan.read_text(), encoding="utf-8-sig", newline="\r\n")
    crawled = cli("crawl", plan, "--format", "json")
    assert (crawled.returncode, json.loads(crawled.stdout)["pages"]) == (0, 5)
    assert len(records(plan.parent / "crawl")) == 5


def test_robots_says_who_may_fetch_what_and_why(site, cli):
    Path("robots.txt").write_text(RULES)
    site.serve("/robots.txt", RULES)
    for source in ("robots.txt", site.url):
        result = cli("robots", source, "/article", "/product", "--agent", "Baiduspider", "--agent", "Hellokitty")
        assert result.returncode == 1
        assert "Baiduspider /article allowed line 2: Allow: /article" in flat(result.stdout)
        assert "Hellokitty /article closed line 6: Disallow: /" in flat(result.stdout)
    assert cli("robots", "robots.txt", "/article", "--agent", "Baiduspider").returncode == 0
    assert "siterecon nothing" in flat(cli("robots", "robots.txt").stdout)


def test_lines_without_effect_and_protegos_differences_are_reported():
    Path("robots.txt").write_text(
        "Disallow: /early\nUser-agent: site\nDisallow: /p\nDisallow: admin\nCrawl-delay: x\n?"
    )
    findings = {finding.id: finding for finding in siterecon.check_robots("robots.txt").findings}
    assert [citation.line for citation in findings["robots.well-formed"].citations] == [1, 4, 5, 6]
    Path("robots.txt").write_text("User-agent: *\nDisallow: /p", encoding="utf-16")
    findings = {finding.id: finding for finding in siterecon.check_robots("robots.txt").findings}
    assert [citation.heading for citation in findings["robots.parsers-agree"].citations] == ["protego allows /p"]


@pytest.mark.parametrize("command", ["audit", "crawl"])
def test_a_site_that_cannot_be_reached_is_unknown(new_site, cli, command):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        refused = f"http://127.0.0.1:{closed.getsockname()[1]}/"
    untrusted = new_site(tls=tls_for(trustme.CA(), "127.0.0.1"))
    for site, cause in [("nowhere.invalid", "was not found"), (refused, "refused"), (untrusted.url, "not trusted")]:
        result = cli(command, site)
        assert (result.returncode, cause in flat(result.stdout)) == (3, True), result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", "example,com"], "is not a web address"),
        (["audit", "SITE", "--out", "file/below"], "cannot be written to"),
        (["crawl", "SITE", "--out", "file"], "cannot be written to"),
        (["audit", "SITE", "--delay", "-1"], "Use 0 or more"),
        (["audit", "SITE", "--delay", "nan"], "Use 0 or more"),
        (["audit", "SITE", "--skip", "robots"], "Use one of"),
        (["audit", "SITE", "--agent", "a\r\nX: y"], "is not a crawler's name"),
        (["crawl", "SITE", "--concurrency", "0"], "Use 1 to 64"),
        (["crawl", "SITE", "--max-time", "soon"], "Write it as 90"),
        (["crawl", "SITE", "--header", "no colon"], "needs a name and a value"),
        (["crawl", "SITE", "--basic-auth"], "SITERECON_USER is not set"),
        (["crawl", "missing.json"], "cannot be read"),
        (["crawl", "file"], "is not a plan"),
        (["crawl", "audit.json"], "the plan.json beside it"),
    ],
)
def test_bad_input_is_one_message_before_any_request(site, cli, arguments, message):
    Path("file").write_text("{")
    result = cli(*(site.url if argument == "SITE" else argument for argument in arguments))
    assert (result.returncode, message in result.stderr, result.stderr.count("\n")) == (2, True, 1), result.stderr
    assert not site.requests


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"delay_seconds": -1}, "delay_seconds"),
        ({"delay_second": 1}, "Did you mean `delay_seconds`"),
        ({"schema": 2}, "newer siterecon"),
        ({"scope": "https://example.com/"}, "the scope is not on"),
    ],
)
def test_a_damaged_plan_names_its_fault(site, network, edit, message):
    site.serve_pages(0)
    siterecon.audit(site.url, out="reports", network=network)
    (plan,) = Path("reports").rglob("plan.json")
    plan.write_text(json.dumps(json.loads(plan.read_text()) | edit))
    with pytest.raises(siterecon.SiteReconError, match=message):
        siterecon.load_plan(plan)


def test_a_bare_domain_tries_https_then_its_twin_then_http(new_site, clock, monkeypatch):
    def resolver(host):
        if host == "shop.example":
            raise socket.gaierror
        return ["127.0.0.1"]

    authority = trustme.CA()
    authority.cert_pem.write_to_path(bundle := Path("ca.pem").resolve())
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
    secure, plain = new_site(tls=tls_for(authority, "www.shop.example")), new_site()
    for site, name, found in [(secure, "shop", "https://www.shop"), (plain, "old", "http://old")]:
        site.serve_pages(1)
        network = siterecon.Network(clock, resolver=resolver)
        audit = siterecon.audit(f"{name}.example:{site.server_port}", network=network)
        assert (audit.plan.decision, audit.plan.scope) == ("go", f"{found}.example:{site.server_port}/")
        assert bool(audit.headers.certificate_expires) == (site is secure)


@pytest.mark.parametrize(
    ("reply", "decision"),
    [(Reply(status=status), "stop") for status in (401, 402, 451)]
    + [(Reply(status=500), "unknown"), (Reply(status=404), "caution"), (Reply(status=403), "caution")],
)
def test_the_start_page_can_decide(site, network, reply, decision):
    site.routes["/"] = reply
    assert siterecon.audit(site.url, network=network).plan.decision == decision


def test_what_was_not_checked_never_passes_and_earns_nothing(site, network, monkeypatch):
    site.serve_pages(1)
    whole = siterecon.audit(site.url, purpose="research", network=network).plan
    skipped = siterecon.audit(site.url, purpose="research", skip=["usage"], network=network).plan
    assert (whole.decision, skipped.decision) == ("go", "unknown")
    assert whole.score == sum(points.earned for part in whole.score_parts for points in part.points) > skipped.score
    monkeypatch.setattr("siterecon.auditor.analyzers.terms.gather.gather", lambda probe: 1 / 0)
    broken = siterecon.audit(site.url, network=network)
    assert (broken.plan.decision, broken.size.pages) == ("caution", 2)
    assert "terms analyzer failed" in broken.plan.reason


def test_help_groups_the_options_by_topic(cli):
    text = cli("crawl", "--help").stdout
    places = [text.index(part) for part in ("Pace:", "--delay", "What to fetch:", "--include", "Your own login:")]
    assert places == sorted(places)


def test_a_valid_command_line_is_read_without_pydantic(site):
    site.serve_pages(3)
    arguments = ["crawl", site.url, "--out", "out", "--delay", "0", "--max-pages", "2", "--order", "depth"]
    command = [sys.executable, "-X", "importtime", "-m", "siterecon", *arguments, "--exclude", "/page/1"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert result.returncode == 0
    assert "typer.main" in result.stderr and "pydantic" not in result.stderr
    assert len(records("out")) == 2 and "/page/1" not in site.requested_paths


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", "127.0.0.1:1", "--delay", "soon"], "Invalid value for '--delay'"),
        (["audit", "127.0.0.1:1", "--max-pages", "1.5"], "Invalid value for '--max-pages'"),
        (["audit", "127.0.0.1:1", "--format", "pdf"], "Invalid value for '--format'"),
        (["demo", "--serve", "70000"], "Invalid value for '--serve'"),
        (["robots"], "Missing argument"),
    ],
)
def test_a_value_of_the_wrong_kind_is_a_usage_error(cli, arguments, message):
    result = cli(*arguments)
    assert result.returncode == 2
    assert message in result.stderr
