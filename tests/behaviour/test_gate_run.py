"""`gate -- CMD` judges what a scraper tries, and the site sees no breach either way."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from siterecon import SiteReconError, check_policy
from siterecon.proxy import command as sandbox
from tests.support.policy import remarks, waiver, write_policy
from tests.support.site import html

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")

SCRAPER = """
import sys, time, requests
pause, name, *urls = sys.argv[1:]
for url in urls:
    print(requests.get(url, headers={"User-Agent": name}).status_code)
    time.sleep(float(pause))
"""


@pytest.fixture
def shop(site):
    site.serve_pages(5)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.4\nDisallow: /cart\n")
    write_policy(site.url, purpose="general", paths=None, delay=None)
    return site


def scraper(site, *paths, pause=0.4, name="acmebot/1.0", then=""):
    urls = [site.origin + path if path.startswith("/") else path for path in paths]
    return [sys.executable, "-c", SCRAPER + then, str(pause), name, *urls]


def test_a_compliant_scraper_is_ended_at_the_limit_and_passes(shop):
    report = check_policy(command=scraper(shop, "/page/1", "/page/2", "/page/3", "/page/4"), max_requests=2)
    assert (report.status, remarks(report), report.run.requests) == ("passed", [], 2)
    assert shop.requested_paths[-2:] == ["/page/1", "/page/2"]


def test_a_failure_shows_the_request_the_sites_line_and_the_fix(shop, cli):
    result = cli("gate", "--format", "json", "--", *scraper(shop, "/cart/1?token=blue-kettle", "/cart/2"))
    check = json.loads(result.stdout)["checks"][0]
    assert (result.returncode, check["finding"]["id"], check["basis"]) == (1, "gate.path-open", "run")
    assert check["requests"] == [shop.origin + "/cart/1?token=[secret]", shop.origin + "/cart/2"]
    assert check["finding"]["citations"] == [
        {"url": shop.origin + "/robots.txt", "line": 3, "quote": "Disallow: /cart"}
    ]
    assert "[[grant]]" in check["finding"]["advice"]
    assert "kettle" not in result.stdout
    assert not [path for path in shop.requested_paths if "cart" in path]


def test_haste_is_seen_even_after_the_scraper_has_read_robots_txt(shop):
    report = check_policy(command=scraper(shop, "/robots.txt", "/page/1", "/page/2", "/page/3", pause=0))
    assert remarks(report) == ["failed gate.keeps-pace"]
    assert report.checks[0].finding.citations[0].quote == "Crawl-delay: 0.4"


def test_accepted_haste_fails_again_when_the_scraper_gets_faster(shop):
    shop.serve("/robots.txt", "User-agent: *\nCrawl-delay: 2\n")
    accepted = check_policy(command=scraper(shop, "/page/1", "/page/2", pause=1), accept=True)
    assert remarks(accepted) == ["accepted gate.keeps-pace"]
    faster = check_policy(command=scraper(shop, "/page/1", "/page/2", pause=0))
    assert remarks(faster) == ["failed gate.keeps-pace"]
    assert faster.checks[0].finding.summary.endswith("worse than what was accepted.")


@pytest.mark.parametrize("name", ["Mozilla/5.0", "acmebot (compatible; Googlebot/2.1)"])
def test_a_disguise_fails_whatever_is_waived(shop, name):
    write_policy(shop.url, waiver("run.names-agent", "*"), purpose="general", paths=None, delay=None)
    report = check_policy(command=scraper(shop, "/page/1", name=name))
    assert remarks(report) == ["failed run.names-agent", "warning waiver.used"]


def test_an_undeclared_site_fails_and_is_not_asked(shop, new_site):
    other = new_site()
    assert remarks(check_policy(command=scraper(shop, other.url))) == ["failed run.site-declared"]
    assert other.requested_paths == []


def test_a_reserved_reply_fails_with_the_sites_words(shop):
    shop.serve("/page/1", html("One"), headers={"tdm-reservation": "1"})
    write_policy(shop.url, purpose="ai-training", paths=None, delay=None)
    report = check_policy(command=scraper(shop, "/page/1"))
    assert remarks(report) == ["failed usage.purpose-permitted"]
    assert report.checks[0].finding.citations[0].quote == "tdm-reservation: 1"


def test_what_was_not_seen_never_passes_and_cannot_be_accepted(shop):
    assert remarks(check_policy(command=["true"], accept=True)) == ["undetermined run.observed"]
    assert remarks(check_policy(command=scraper(shop, "/page/1", then="sys.exit(4)"))) == ["undetermined run.observed"]
    direct = "import socket\nsocket.socket().connect_ex(('127.0.0.1', int(urls[0].split(':')[2].split('/')[0])))"
    assert remarks(check_policy(command=scraper(shop, "/page/1", then=direct))) == ["undetermined run.through-proxy"]


def test_without_a_namespace_the_verdict_is_undetermined_unless_waived(shop, monkeypatch):
    monkeypatch.setattr(sandbox, "_NAMESPACES_TO_TRY", ())
    assert remarks(check_policy(command=scraper(shop, "/page/1"))) == ["undetermined run.isolated"]
    write_policy(shop.url, waiver("run.isolated", "*"), purpose="general", paths=None, delay=None)
    report = check_policy(command=scraper(shop, "/page/1"))
    assert (report.status, remarks(report), report.run.is_isolated) == ("passed", ["waived run.isolated"], False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"command": ["no-such-scraper"]}, "was not found"),
        ({"command": ["true"], "offline": True}, "--offline"),
        ({"command": ["true"], "max_requests": 0}, "1 or more"),
        ({"allow": ["127.0.0.1:5432"]}, "for a run"),
    ],
)
def test_bad_input_costs_the_site_no_request(shop, options, cause):
    with pytest.raises(SiteReconError, match=cause):
        check_policy(**options)
    assert shop.requested_paths == []


def test_the_actions_step_runs_the_command(shop):
    step, _, script = (Path(__file__).parents[2] / "action.yml").read_text().rpartition("run: |")
    Path("siterecon/bin").mkdir(parents=True)
    Path("siterecon/bin/siterecon").symlink_to(Path(sys.executable).with_name("siterecon"))
    Path("scraper.py").write_text(SCRAPER)
    inputs = {"GATE_COMMAND": f"'{sys.executable}' scraper.py 0 acmebot {shop.origin}/cart", "MAX_REQUESTS": "3"}
    runner = {"RUNNER_TEMP": str(Path.cwd()), "GITHUB_OUTPUT": "outputs"}
    environment = os.environ | dict.fromkeys(re.findall(r"(\w+): \$\{\{ inputs", step), "") | inputs | runner
    result = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=False)
    assert result.stdout.startswith("::error file=siterecon.toml,line=4,title=gate.path-open failed::")
    assert Path("outputs").read_text() == "exit-code=1\n"
