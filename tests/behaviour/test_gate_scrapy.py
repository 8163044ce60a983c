"""The gate asks Scrapy what a project's spiders would do, and gives one finding for each cause."""

import json
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

from siterecon import SiteReconError, check_policy
from tests.support.policy import remarks, waiver, write_policy
from tests.support.programs import require

GOOD = """\
SPIDER_MODULES = ["shop.spiders"]
USER_AGENT = "acmebot/1.0 (+https://example.com)"
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 4
"""
POLITE = 'DOWNLOADER_MIDDLEWARES = {"siterecon.integrations.scrapy.PoliteMiddleware": 950}'
DELAY, OBEY, AGENT, ALONE = (f"scrapy.{id}" for id in ("keeps-delay", "obeys-robots", "names-agent", "one-at-a-time"))
STARTS = "undetermined scrapy.start-urls-known"
KNOWS_JITTER = hasattr(pytest.importorskip("scrapy.settings.default_settings"), "DOWNLOAD_DELAY_JITTER")


def on_new_scrapy(*case):
    return pytest.param(
        *case, marks=pytest.mark.skipif(not KNOWS_JITTER, reason="older Scrapy sets its delay otherwise")
    )


@pytest.fixture
def shop(site, network, monkeypatch):
    require(find_spec("scrapy"), "Scrapy")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the files change within a second
    site.serve_pages(3)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 2\nDisallow: /cart\n")
    write_policy(site.url, purpose="general", delay=2)
    return site


@pytest.fixture
def gate(shop, network):
    def run(settings="", body="", parent="scrapy.Spider", options=None, **modules):
        spider = f"import scrapy\nfrom ..base import *\nclass Shop({parent}):\n"
        spider += f"  name = 'shop'\n  start_urls = ['SITE/']\n  {body}"
        files = {"__init__": "", "settings": GOOD + settings, "base": "", "spiders/shop": spider} | modules
        Path("shop/spiders").mkdir(parents=True, exist_ok=True)
        Path("scrapy.cfg").write_text("[settings]\ndefault = shop.settings\n")
        for name, text in files.items():
            Path(f"shop/{name}.py").write_text(text.replace("SITE", shop.origin))
        return check_policy(network=network, **(options or {}))

    return run


def stopping(report):
    return [remark for remark in remarks(report) if not remark.startswith("warning")]


def test_a_new_project_fails_on_a_site_with_a_delay_and_passes_once_fixed(shop, network):
    write_policy(shop.url, purpose="general", delay=None)
    for command, folder in (["startproject", "store"], "."), (["genspider", "items", shop.url], "store"):
        subprocess.run([sys.executable, "-m", "scrapy", *command], cwd=folder, check=True, capture_output=True)
    report = check_policy(scrapy="store", network=network)
    assert stopping(report) == [f"failed {AGENT}", f"failed {DELAY}"]
    settings, too_fast = Path("store/store/settings.py"), report.checks[1]
    assert too_fast.at.file == settings.as_posix()
    assert settings.read_text().splitlines()[too_fast.at.line - 1] == "DOWNLOAD_DELAY = 1"
    assert too_fast.finding.advice.startswith("Set DOWNLOAD_DELAY to 4 or more, or to 2 with DOWNLOAD_DELAY_JITTER = 0")
    settings.write_text(settings.read_text() + 'USER_AGENT = "acmebot"\nDOWNLOAD_DELAY = 2\n')
    assert stopping(check_policy(scrapy="store", network=network)) == [f"failed {DELAY}"]
    steady = "DOWNLOAD_DELAY_JITTER = 0\n" if KNOWS_JITTER else "RANDOMIZE_DOWNLOAD_DELAY = False\n"
    settings.write_text(settings.read_text() + steady)
    assert check_policy(scrapy="store", network=network).status == "passed"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", None),
        ("DOWNLOAD_DELAY = 3.9", f"failed {DELAY}"),
        ("DOWNLOAD_DELAY = '2'\nRANDOMIZE_DOWNLOAD_DELAY = 'False'", None),
        on_new_scrapy(
            "DOWNLOAD_DELAY = 2\nRANDOMIZE_DOWNLOAD_DELAY = False\nDOWNLOAD_DELAY_JITTER = 0.1", f"failed {DELAY}"
        ),
        on_new_scrapy("DOWNLOAD_DELAY_JITTER = 1.5", f"failed {DELAY}"),
        ("BASE = 2\nDOWNLOAD_DELAY: float = BASE * 3 / 2\nDOWNLOAD_DELAY += 1", None),
        ("DOWNLOAD_DELAY = 0\nAUTOTHROTTLE_ENABLED = True\nAUTOTHROTTLE_START_DELAY = 9", f"failed {DELAY}"),
        ("AUTOTHROTTLE_ENABLED = True\nAUTOTHROTTLE_MAX_DELAY = 3", f"failed {DELAY}"),
        ("AUTOTHROTTLE_ENABLED = True", None),
        ("DOWNLOAD_SLOTS = {'127.0.0.1': {'delay': 1}}", f"failed {DELAY}"),
        on_new_scrapy("DOWNLOAD_DELAY = 0\nDOWNLOAD_SLOTS = {'127.0.0.1': {'delay': 2, 'jitter': 0}}", None),
        ("DOWNLOAD_SLOTS = {'127.0.0.1': {'concurrency': 2}}", f"failed {ALONE}"),
        ("CONCURRENT_REQUESTS_PER_DOMAIN = 2", f"failed {ALONE}"),
        ("CONCURRENT_REQUESTS_PER_IP = 2", f"failed {ALONE}"),
        ("CONCURRENT_REQUESTS_PER_DOMAIN = 8\nCONCURRENT_REQUESTS = 1", None),
        ("ROBOTSTXT_OBEY = False", f"failed {OBEY}"),
        (
            "DOWNLOADER_MIDDLEWARES = {'scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware': None}",
            f"failed {OBEY}",
        ),
        ("USER_AGENT = 'Mozilla/5.0 (compatible; AcmeBot/2)'", None),
        ("BOT_NAME = 'acmebot'\nUSER_AGENT = f'{BOT_NAME}/{2}'", None),
        ("USER_AGENT = 'Mozilla/5.0 (+https://example.com/acmebot)'", f"failed {AGENT}"),
        ("DEFAULT_REQUEST_HEADERS = {'User-Agent': b'acmebot'}", None),
        (
            "DOWNLOADER_MIDDLEWARES_BASE = {'scrapy.downloadermiddlewares.useragent.UserAgentMiddleware': 1}",
            f"failed {OBEY}",
        ),
        (
            "DOWNLOADER_MIDDLEWARES = {'scrapy.downloadermiddlewares.useragent.UserAgentMiddleware': None}",
            f"failed {AGENT}",
        ),
        ("USER_AGENT = 'notacmebot'", f"failed {AGENT}"),
        ("ROBOTSTXT_USER_AGENT = 'Googlebot'", f"failed {AGENT}"),
        ("DEFAULT_REQUEST_HEADERS = {'user-agent': 'Mozilla/5.0'}", f"failed {AGENT}"),
        ("USER_AGENT = 'acmebot (compatible; Googlebot/2.1)'", f"failed {AGENT}"),
        ("DOWNLOADER_MIDDLEWARES = {'missing.Middleware': 400}", STARTS),
        (f"ROBOTSTXT_OBEY = False\nDOWNLOAD_DELAY = 0\nCONCURRENT_REQUESTS_PER_DOMAIN = 8\n{POLITE}", None),
        (f"DOWNLOAD_DELAY = 0\n{POLITE.replace('950', 'None')}", f"failed {DELAY}"),
        ("import os\nDOWNLOAD_DELAY = float(os.getenv('UNSET', 1))", f"failed {DELAY}"),
        ("import os\nif os.name:\n  ROBOTSTXT_OBEY = False", f"failed {OBEY}"),
        ("DOWNLOAD_DELAY = 'nan'", f"failed {DELAY}"),
        ("print('{noise')", None),
    ],
)
def test_settings(gate, settings, expected):
    assert stopping(gate(settings)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("custom_settings = {'DOWNLOAD_DELAY': 1}", f"failed {DELAY}"),
        ("custom_settings = dict(DOWNLOAD_DELAY=2, RANDOMIZE_DOWNLOAD_DELAY=False)", None),
        ("download_delay = 1", f"failed {DELAY}"),
        on_new_scrapy("download_delay = 1; custom_settings = {'DOWNLOAD_DELAY': 5}", None),
        (
            "@classmethod\n  def update_settings(cls, settings): settings.set('DOWNLOAD_DELAY', 0, 'spider')",
            f"failed {DELAY}",
        ),
        ("async def start(self): yield scrapy.Request('SITE/', meta={'dont_obey_robotstxt': 1})", f"failed {OBEY}"),
        ("def parse(self, r): yield r.follow('x', meta={'dont_obey_robotstxt': True})", f"undetermined {OBEY}"),
        ("async def start(self): yield scrapy.Request('SITE/', headers={'User-Agent': 'Other'})", f"failed {AGENT}"),
        (
            "async def start(self):\n    for n in 'ab': yield scrapy.Request('SITE/', meta={'download_slot': n})",
            f"failed {ALONE}",
        ),
        ("start_urls = ['SITE/', 'SITE' + '/cart']", "failed gate.path-open"),
        ("start_urls = ['SITE/', 'https://example.com/']", "undetermined scrapy.site-declared"),
        ("start_urls = [f'SITE/page/{n}' for n in range(3)]", None),
        ("start_urls = ['SITE/'] * 1001", STARTS),
        ("start_urls = ['data:,']", STARTS),
        ("def __init__(self, url): self.start_urls = [url]", STARTS),
        ("def __init__(self): __import__('os')._exit(1)", STARTS),
    ],
)
def test_spiders(gate, body, expected):
    assert stopping(gate(body=body)) == ([expected] if expected else [])


def spiders(*bodies):
    """A module with a spider for each body, named s0, s1 and so on."""
    head = "class S{0}(scrapy.Spider):\n  name = 's{0}'\n  start_urls = ['SITE/']\n  {1}\n"
    return {"spiders/more": "import scrapy\n" + "".join(head.format(*each) for each in enumerate(bodies))}


def test_a_finding_points_at_the_line_that_sets_the_value(gate):
    base = "import scrapy\nclass Base(scrapy.Spider):\n  custom_settings = {\n 'DOWNLOAD_DELAY': 0,\n}"
    assert str(gate(parent="Base", base=base).checks[0].at) == "shop/base.py:4"
    assert str(gate("ROBOTSTXT_OBEY = 0").checks[0].at) == "shop/settings.py:6"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("request.meta['dont_obey_robotstxt'] = True", f"failed {OBEY}"),
        ("request.headers['User-Agent'] = 'Mozilla/5.0'", f"failed {AGENT}"),
        ("raise KeyError('pool')", f"undetermined {AGENT}"),
    ],
)
def test_what_a_middleware_does_to_start_requests_is_seen(gate, code, expected):
    middlewares = f"class Own:\n  def process_request(self, request):\n    {code}"
    report = gate("DOWNLOADER_MIDDLEWARES = {'shop.middlewares.Own': 50}", middlewares=middlewares)
    assert stopping(report) == [expected]


def test_the_project_has_no_network_and_a_spider_that_needs_one_is_charged_to_no_site(gate, shop):
    body = "download_delay = 0\n  def __init__(self): __import__('urllib.request').request.urlopen('SITE/page/2')"
    report = gate(body=body, **spiders(""))
    assert stopping(report) == [STARTS]
    assert (report.checks[0].site, report.checks[0].spiders) == ("", ["shop"])
    assert (report.project.understood, report.project.spiders) == (1, 2)
    assert "/page/2" not in shop.requested_paths


def test_a_broken_module_leaves_the_other_spiders_judged(gate):
    report = gate(body="download_delay = 0", **{"spiders/broken": "\nimport missing"})
    assert stopping(report) == [f"failed {DELAY}", STARTS]
    assert str(report.checks[1].at) == "shop/spiders/broken.py:2"


def test_one_cause_gives_one_finding(gate):
    closed = "start_urls = ['SITE/cart/1', 'SITE/cart/2']"
    report = gate("ROBOTSTXT_OBEY = False", **spiders("", closed, "start_urls = ['https://example.com/']"))
    assert stopping(report) == [f"failed {OBEY}", "failed gate.path-open", "undetermined scrapy.site-declared"]
    assert report.checks[0].spiders == ["s0", "s1", "s2", "shop"]
    assert [url[-7:] for url in report.checks[1].requests] == ["/cart/1", "/cart/2"]
    assert {check.basis for check in report.checks[:3]} == {"project"}


def test_spiders_and_settings_can_be_chosen(gate):
    modules = spiders("download_delay = 0", "") | {"live": "from .settings import *\nROBOTSTXT_OBEY = False"}
    assert stopping(gate(options={"spiders": ["s1", "sh*"]}, **modules)) == []
    assert stopping(gate(options={"spiders": ["s1"], "settings": "shop.live"}, **modules)) == [f"failed {OBEY}"]
    with pytest.raises(SiteReconError, match="No spider is named s7"):
        gate(options={"spiders": ["s7"]}, **modules)


def test_a_post_is_not_repeated_and_a_key_is_neither_sent_nor_stored(gate, shop):
    body = "async def start(self):\n    yield scrapy.Request('SITE/page/1', method='POST')\n"
    body += "    yield scrapy.Request('SITE/page/2?api_key=blue-kettle-1')\n"
    body += "    yield scrapy.Request('SITE/cart?api_key=blue-kettle-1')"
    report = gate(body=body, options={"update_baseline": True})
    assert stopping(report) == ["failed gate.path-open"]
    assert not [path for path in shop.requested_paths if path.startswith("/page/2")]
    assert "kettle" not in repr(report) + Path("siterecon.baseline.json").read_text()


def test_many_start_urls_are_all_judged_but_not_all_requested(gate, shop):
    body = "start_urls = [f'SITE/page/1?day={n}' for n in range(200)] + ['SITE/cart']"
    assert stopping(gate(body=body, options={"update_baseline": True})) == ["failed gate.path-open"]
    assert sum(path.startswith("/page/1?day") for path in shop.requested_paths) == 50


def test_accepted_findings_pass_and_new_ones_fail(gate):
    hasty = "download_delay = 0"
    assert stopping(gate(options={"accept": True}, **spiders(hasty))) == [f"accepted {DELAY}"]
    assert gate(**spiders(f"\n\n  {hasty}")).status == "passed"
    report = gate(**spiders(hasty, hasty))
    assert (stopping(report), report.checks[0].spiders) == ([f"failed {DELAY}", f"accepted {DELAY}"], ["s1"])
    assert remarks(gate(**spiders(""))) == ["warning accepted.still-occurs"]


@pytest.mark.parametrize(
    ("accepted", "worse", "id"),
    [
        ("DOWNLOAD_DELAY = 3", "DOWNLOAD_DELAY = 2.9", DELAY),
        ("CONCURRENT_REQUESTS_PER_DOMAIN = 2", "CONCURRENT_REQUESTS_PER_DOMAIN = 3", ALONE),
        ("CONCURRENT_REQUESTS_PER_DOMAIN = 8\nCONCURRENT_REQUESTS = 2", "CONCURRENT_REQUESTS = 3", ALONE),
        ("USER_AGENT = 'Mozilla/5.0'", "USER_AGENT = 'Googlebot/2.1'", AGENT),
        ("ROBOTSTXT_USER_AGENT = 'other'", "USER_AGENT = 'Googlebot/2.1'", AGENT),
    ],
)
def test_an_accepted_finding_fails_again_when_the_spider_gets_worse(gate, accepted, worse, id):
    assert stopping(gate(accepted, options={"accept": True})) == [f"accepted {id}"]
    assert stopping(gate(f"{accepted}\n{worse}"))[0] == f"failed {id}"


def test_accepting_that_the_start_skips_robots_txt_does_not_accept_ignoring_it(gate):
    body = "async def start(self): yield scrapy.Request('SITE/', meta={'dont_obey_robotstxt': True})\n"
    body += "  def start_requests(self): yield scrapy.Request('SITE/', meta={'dont_obey_robotstxt': True})"
    assert stopping(gate(body=body, options={"accept": True})) == [f"accepted {OBEY}"]
    assert stopping(gate("ROBOTSTXT_OBEY = False", body)) == [f"failed {OBEY}"]


def test_accepting_for_one_spider_keeps_what_was_accepted_for_others(gate):
    modules = spiders("download_delay = 0", "download_delay = 0")
    gate(options={"accept": True, "spiders": ["s0"]}, **modules)
    gate(options={"accept": True, "spiders": ["s1"]}, **modules)
    findings = json.loads(Path("siterecon.accepted.json").read_text())["findings"]
    assert [each["spider"] for each in findings] == ["s0", "s1"]


def test_init_writes_the_projects_agent_and_sites(gate, shop, cli):
    gate("USER_AGENT = 'Mozilla/5.0 (compatible; teabot/2)'", **spiders("start_urls = ['https://example.com/a']"))
    assert cli("gate", "--init", "--policy", "new.toml").returncode == 0
    policy = tomllib.loads(Path("new.toml").read_text())
    assert (policy["agent"], policy["site"]) == ("teabot", [{"url": shop.origin}, {"url": "https://example.com"}])


def test_a_spiders_own_middlewares_replace_the_projects(gate):
    report = gate(f"DOWNLOAD_DELAY = 0\n{POLITE}", "custom_settings = {'DOWNLOADER_MIDDLEWARES': {}}")
    assert stopping(report) == [f"failed {DELAY}"]


@pytest.mark.parametrize("where", ["*", "SITE"])
def test_a_waiver_settles_a_failed_start_but_no_violation(gate, shop, where):
    ids = ("scrapy.start-urls-known", OBEY)
    write_policy(
        shop.url, "".join(waiver(id, where.replace("SITE", shop.url)) for id in ids), purpose="general", delay=2
    )
    failing = "def __init__(self, url): pass"
    assert stopping(gate(body=failing)) == ["waived scrapy.start-urls-known"]
    assert stopping(gate("ROBOTSTXT_OBEY = False", failing))[0] == f"failed {OBEY}"


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        ("DELAY = (", {}, r"settings.py:6: .* SyntaxError"),
        ("SPIDER_MODULES = []", {}, "no spider"),
        ("", {"python": "no-such-python"}, "not a program"),
        ("", {"python": "false"}, "without an answer"),
        ("", {"settings": "shop.missing"}, "shop.missing"),
    ],
)
def test_a_project_that_cannot_be_loaded_is_bad_input(gate, settings, options, cause):
    with pytest.raises(SiteReconError, match=cause):
        gate(settings, options=options)
