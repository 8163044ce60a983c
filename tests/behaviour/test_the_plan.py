"""What an audit puts into the plan, and that it answers."""

import json

import pytest

import siterecon
from siterecon.model.errors import InputError
from siterecon.report.audit import render_markdown
from tests.support.site import html, words

WIKI = '<meta name=generator content=DokuWiki><link rel=stylesheet href="/wiki/lib/exe/css.php">'


def serve_wiki(site):
    feed = '<link rel=alternate type="application/rss+xml" title=Changes href="/wiki/feed.php">'
    links = ["/wiki/tea", "/wiki/tea?do=revisions", "/wiki/gone", "/shop?do=recent"]
    site.serve("/", html("Home", *links, head=WIKI + feed, text=words(0)))
    for number, link in enumerate(["/wiki/tea", "/wiki/tea?do=revisions", "/shop?do=recent"], 1):
        site.serve(link, html(f"Page {number}", text=words(number)))


def test_the_audit_neither_samples_nor_counts_what_the_plan_leaves_out(site, network):
    serve_wiki(site)
    audit = siterecon.audit(site.url, network=network)
    assert "/shop?do=recent" in site.requested_paths
    assert "/wiki/tea?do=revisions" not in site.requested_paths
    assert (audit.size.pages, audit.plan.expected_pages) == (3, 4)  # the dead link costs a request too
    report = render_markdown(audit)
    assert "DokuWiki: old versions" in report
    assert "--reject-regex" in report
    assert "## Ways in" in report


def test_people_can_edit_the_lines(site, network, tmp_path):
    serve_wiki(site)
    siterecon.audit(site.url, network=network, out=tmp_path / "audit")
    (path,) = (tmp_path / "audit").rglob("plan.json")
    plan = json.loads(path.read_text())
    path.write_text(json.dumps(plan | {"exclusions": [{"pattern": "/shop"}]}))
    assert siterecon.load_plan(path).exclusions[0].pattern == "/shop"
    path.write_text(json.dumps(plan | {"exclusions": [{"pattern": ""}]}))
    with pytest.raises(InputError, match="exclusions"):
        siterecon.load_plan(path)


@pytest.mark.parametrize(("has_sitemap", "decision"), [(False, "caution"), (True, "go")])
def test_nofollow_that_leaves_the_site_uncrawled_is_a_caution(site, network, has_sitemap, decision):
    site.serve("/", html("Home", "/a", head="<meta name=robots content=nofollow>"))
    site.serve("/a", html("A"))
    if has_sitemap:
        site.serve("/sitemap.xml", f"<urlset><url><loc>{site.origin}/a</loc></url></urlset>")
    assert siterecon.audit(site.url, network=network).plan.decision == decision


@pytest.mark.parametrize(
    ("label", "status", "decision"),
    [("Disclaimers", 404, "go"), ("Disclaimers", 500, "caution"), ("Terms of use", 404, "caution")],
)
def test_a_dead_link_to_a_notice_is_no_caution(site, network, label, status, decision):
    site.serve("/", f'<!doctype html><p>{words(1)}<a href="/legal">{label}</a>')
    site.serve("/legal", status=status)
    assert siterecon.audit(site.url, network=network).plan.decision == decision


def test_noindex_is_said_in_plain_words(site, network):
    site.serve("/", html("Home", head="<meta name=robots content=noindex>"))
    assert "asks search engines not to list it" in siterecon.audit(site.url, network=network).plan.reason


def test_a_slow_audit_says_how_long_it_has_left(site, network):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 30\n")
    site.serve("/", '<!doctype html><a href="/terms">Terms of use</a>')
    site.serve("/terms", html("Terms", text="You may not scrape this site."))
    steps = []
    audit = siterecon.audit(site.url, network=network, on_progress=steps.append)
    assert audit.terms.clauses
    assert [step.seconds_left for step in steps if step.why == "terms of service"] == [30]


def test_a_folder_that_loses_its_slash_is_still_the_scope(site, network):
    site.redirect("/jobs/", to="/jobs")
    site.serve("/jobs", html("Jobs", "/jobs/cook", "/jobsworth", "/"))
    site.serve("/jobs/cook", html("Cook"))
    plan = siterecon.audit(site.origin + "/jobs/", network=network).plan
    assert (plan.scope, plan.entry_points) == (site.origin + "/jobs/", [site.origin + "/jobs"])
    assert plan.expected_pages == 2


@pytest.mark.parametrize(
    "forward", ['<script>location.href = "/web/"</script>', '<meta http-equiv=refresh content="0; url=/web/">']
)
def test_a_start_page_that_only_forwards_is_followed(site, network, forward):
    site.serve("/", f"<!doctype html>{forward}")
    site.serve("/web/", html("Home", head="<meta name=robots content=noai>", text=words(1)))
    plan = siterecon.audit(site.url, purpose="ai-training", network=network).plan
    assert (plan.site, plan.scope, plan.decision) == (site.origin + "/web/", site.url, "stop")


def test_closed_pages_of_a_cut_sitemap_are_not_expected(site, network):
    paths = [f"/{folder}/{number}" for folder in ("open", "closed") for number in range(50)]
    entries = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in paths)
    site.serve("/sitemap.xml", f"<urlset>{entries}", content_type="text/xml")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /closed/\n")
    site.serve("/", "<p>Tea.</p>")
    audit = siterecon.audit(site.url, network=network)
    assert (audit.size.method, audit.size.pages, audit.plan.expected_pages) == ("at-least", 100, 50)
