import shlex
import subprocess
import sys
from datetime import date
from functools import cache
from io import StringIO
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from playwright.sync_api import sync_playwright
from rich.cells import cell_len
from rich.console import Console
from selectolax.lexbor import LexborHTMLParser

from siterecon.model.crawl import CrawlSummary, Ending, Problem, Skip, Skipped
from siterecon.model.diff import RunDiff, Uncompared
from siterecon.model.grant import Grant
from siterecon.report.audit import render_html, render_markdown
from siterecon.report.crawl import crawl_view, render_crawl_html, render_crawl_markdown
from siterecon.report.diff import diff_view
from siterecon.report.sections.settings import scrapy_settings, wget_command
from siterecon.report.terminal import audit_view
from tests.support.programs import program
from tests.support.reported_sites import MARKUP, MOMENT, SITES, open_site


@cache
def audit_of(kind):
    return SITES[kind]().audit(agent="acmebot")


def crawl_summary():
    url = "https://library.example/" + "w" * 300
    return CrawlSummary(
        plan=audit_of("go").plan,
        ending=Ending.COMPLETE,
        reason="Done.",
        pages=7,
        statuses={200: 7, 404: 1},
        broken=1,
        broken_links=[Problem(url, 404, None, "https://library.example/")],
        skipped=[Skipped("robots", "closed by robots.txt", 3, [Skip(url, "robots", MARKUP, None)])],
        started_at=MOMENT,
        delay_seconds=2,
        shortest_gap_seconds=2.01,
        timeline=[(0.05, 1), (2.1, 2), (4.2, 3)],
    )


def from_markdown(text):
    return LexborHTMLParser(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def printed(view):
    console = Console(file=StringIO(), width=80, markup=False)
    console.print(view)
    return console.file.getvalue()


def as_read(audit):
    pages = [LexborHTMLParser(render_html(audit)), from_markdown(render_markdown(audit))]
    return [" ".join(text.split()) for text in [*(page.body.text() for page in pages), printed(audit_view(audit))]]


@pytest.mark.parametrize("kind", ["go", "caution", "stop", "unknown"])
def test_every_format_begins_with_the_verdict_and_its_reason(kind):
    for text in as_read(audit_of(kind)):
        assert kind in text[:200].lower()
        assert audit_of(kind).plan.reason in text[:450]
        assert text.count("not legal advice") == 1


def test_a_stop_marks_its_line_says_whom_to_ask_and_offers_no_settings():
    page = LexborHTMLParser(render_html(audit_of("stop")))
    assert [(mark.attributes["data-line"], mark.text()) for mark in page.css("mark")] == [("6", "Disallow: /")]
    assert "Example Ltd" in page.css_first("#instead").text()
    assert not page.css("#settings, #plan, #size, .gauge")
    assert len(page.css("#findings .note")) == 1


def test_every_format_shows_the_grants_relied_on():
    grant = Grant(site="x", by="The owner", reference="letter 7", paths=["/search"], expires=date(2030, 1, 1))
    audit = replace(audit_of("go"), plan=replace(audit_of("go").plan, grants=[grant]))
    assert all("The owner (letter 7) to fetch /search until 2030-01-01" in text for text in as_read(audit))


def test_chinese_is_shown_as_chinese():
    assert all("例子.example" in text and "未经本公司书面许可" in text for text in as_read(audit_of("chinese")))


@pytest.mark.parametrize("kind", SITES)
def test_the_terminal_view_fits_80_columns_without_padding(kind):
    lines = printed(audit_view(audit_of(kind))).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert all(line == line.rstrip() for line in lines)


def test_site_text_stays_text():
    audit = audit_of("markup")
    for page in (LexborHTMLParser(render_html(audit)), from_markdown(render_markdown(audit))):
        assert not page.css("img, script")
        assert "b" not in [node.text() for node in page.css("strong")]
        assert all(link.attributes["href"].startswith(("https://", "#")) for link in page.css("a"))
    assert all(MARKUP in text and "**b**" in text and "\x1b" not in text for text in as_read(audit))


def test_30000_rules_give_a_small_report_that_shows_the_deciding_line():
    rules = "User-agent: *\n" + "".join(f"Disallow: /{number:x}\n" for number in range(30_000)) + "Disallow: /\n"
    html = render_html(open_site(rules).audit())
    assert len(html) < 100_000
    assert LexborHTMLParser(html).css_first("mark").attributes["data-line"] == "30002"


def test_settings_to_paste_carry_the_plan_and_keep_text_as_text():
    plan, agent, settings = audit_of("go").plan, "bot (+it's\"$HOME`x`)", {}
    exec("\n".join(scrapy_settings(plan, agent)), settings)
    assert (settings["USER_AGENT"], settings["DOWNLOAD_DELAY"], settings["ROBOTSTXT_OBEY"]) == (agent, 2, True)
    assert {"--wait=2", f"--user-agent={agent}", plan.site} <= {*shlex.split("\n".join(wget_command(plan, agent)))}
    assert (settings["DOWNLOAD_DELAY_JITTER"], settings["RANDOMIZE_DOWNLOAD_DELAY"]) == (0, False)  # new and old Scrapy
    assert "USER_AGENT" not in render_html(open_site().audit(agent="Googlebot"))


def test_the_crawl_report_says_what_was_skipped_and_the_gap_kept():
    summary = crawl_summary()
    pages = [LexborHTMLParser(render_crawl_html(summary)), from_markdown(render_crawl_markdown(summary))]
    assert not any(page.css("img") for page in pages)
    for text in [*(page.body.text() for page in pages), " ".join(printed(crawl_view(summary)).split())]:
        assert all(part in text for part in ("7 pages", "3 closed by robots.txt", "gap kept was 2.01 s", "404 or 410"))


def test_a_gap_below_the_delay_is_put_down_to_the_audit_only_where_the_site_states_none():
    stated = replace(crawl_summary(), shortest_gap_seconds=0.25)
    by_default = replace(stated, plan=audit_of("caution").plan, delay_seconds=1)
    assert ["audit's requests" in render_crawl_markdown(each) for each in (stated, by_default)] == [False, True]


def test_html_and_markdown_do_not_import_rich():
    code = "import sys, siterecon.report.crawl; sys.exit('rich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_in_a_browser_no_report_scrolls_sideways_or_asks_for_anything():
    chromium = program("chromium")
    reports = {kind: render_html(audit_of(kind)) for kind in SITES} | {"crawl": render_crawl_html(crawl_summary())}
    with sync_playwright() as playwright:
        page, asked = playwright.chromium.launch(executable_path=chromium).new_page(offline=True), []
        page.on("request", lambda request: asked.append(request.url))
        for kind, html in reports.items():
            path = Path(f"{kind}.html").resolve()
            path.write_text(html, "utf-8")
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            for width in (1280, 720, 360):
                page.set_viewport_size({"width": width, "height": 720})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, (kind, width)
    assert len(asked) == len(reports)


def test_a_long_list_of_sites_that_were_not_compared_says_that_it_is_cut():
    uncompared = [Uncompared(f"site-{number}", "it failed") for number in range(130)]
    diff = RunDiff(sites=[], unchanged=0, added=[], removed=[], uncompared=uncompared)
    assert "30 more with --format json." in printed(diff_view(diff))
