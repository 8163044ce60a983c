"""What a release stored still opens. The samples in tests/stored are never made again."""

import shutil
from pathlib import Path

import msgspec
import pytest

import siterecon
from siterecon.model.record import Record
from tests.support.crawls import archived, records
from tests.support.policy import remarks
from tests.support.site import LoopbackSite

URL = "http://tea.example/"


def serve_as_proxy(site: LoopbackSite):
    """So that the samples can name a site whose address does not change."""
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 2\nDisallow: /cart\n")
    paths = site.serve_pages(8, "/cart")
    site.intercept = lambda request: site.routes.get(request.path.removeprefix(URL[:-1]))
    return paths


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parents[1].glob("stored/*")), ids=lambda path: path.name)
def release(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return request.param.name


@pytest.fixture
def since_0_2(release):
    if release == "0.1.0":
        pytest.skip("that release had no such format")


def test_an_audit_opens_and_its_evidence_replays():
    stored, again = siterecon.load_audit("tea.example"), siterecon.audit(URL, replay="tea.example")
    for audit in (stored, again):
        assert (audit.plan.decision, audit.plan.delay_seconds, audit.size.pages) == ("go", 2, 9)


def test_a_plan_is_crawled(site, network):
    serve_as_proxy(site)
    assert siterecon.crawl("tea.example/plan.json", out="out", proxy=site.origin, network=network).run().pages == 9


def test_a_crawl_resumes(site, network):
    paths = serve_as_proxy(site)
    assert len(list(siterecon.crawl(URL, out="crawl", proxy=site.origin, network=network))) == 9 - 4
    assert (
        sorted(records("crawl")) == sorted(path for path, _, _ in archived("crawl") if path in paths) == sorted(paths)
    )


def test_a_baseline_judges_offline(network):
    assert siterecon.check_policy(offline=True, network=network).status.exit_code == 0
    Path("siterecon.toml").write_text(Path("siterecon.toml").read_text().replace("/page/1", "/cart"))
    assert siterecon.check_policy(offline=True, network=network).status.exit_code == 1


def test_accepted_findings_cover_what_they_did_and_nothing_worse(since_0_2, network):
    policy = Path("accepted/siterecon.toml")
    options = {"offline": True, "baseline": "siterecon.baseline.json", "network": network}
    report = siterecon.check_policy(policy, **options)
    assert sorted(remarks(report)) == ["accepted gate.keeps-pace", "accepted gate.path-open"]
    policy.write_text(policy.read_text().replace("delay = 1.5", "delay = 1.4"))
    assert remarks(siterecon.check_policy(policy, **options)) == ["failed gate.keeps-pace", "accepted gate.path-open"]


def test_a_crawl_is_read_and_a_run_over_many_sites_has_a_status():
    assert len(list(siterecon.read_crawl("crawl"))) == 4
    assert [status.done for status in siterecon.fleet_status("many")] == [1]


def test_a_record_is_made_of_it_all():
    assert "tea.example" in [source.site for source in siterecon.make_record(".").sources]


def test_an_audit_is_compared_with_its_history(since_0_2):
    assert siterecon.diff_audits("tea.example").changes == []


def test_a_check_opens(since_0_2):
    check = siterecon.load_check("checks/urls.txt")
    assert [record.verdict for record in check] == ["allowed", "closed"]
    assert [site.site for site in check.sites()] == ["tea.example"]


def test_a_scrapers_run_is_verified_and_its_signature_holds(since_0_2, cli):
    assert cli("verify", "run", "--key", "public-key.json").returncode == 0
    Path("robots.txt").write_text("User-agent: *\nDisallow: /page/1\n")
    assert cli("verify", "run/decisions.jsonl", "--robots", "robots.txt").returncode == 1


def test_a_killed_run_still_counts_the_request_that_was_under_way(since_0_2):
    [visit] = siterecon.make_record("killed-run").visits
    assert (visit.site, visit.agent, visit.load.requests) == ("tea.example", "acmebot", 3)


def test_a_record_is_still_made_with_what_it_said(since_0_2):
    stored = msgspec.json.decode(Path("record/record.json").read_bytes(), type=Record)
    assert [(source.site, source.items, source.requests) for source in stored.sources] == [("tea.example", 5, 51)]
    again = siterecon.make_record(*stored.inputs)
    for field in ("kind", "outcome", "started_at", "content", "load", "evidence_sha256"):
        assert [getattr(visit, field) for visit in again.visits] == [getattr(visit, field) for visit in stored.visits]
