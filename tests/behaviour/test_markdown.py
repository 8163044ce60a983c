"""A crawl gives each article once, without what the site's pages share."""

from pathlib import Path

import pytest

import siterecon
from tests.support.articles import article, pdf, prose
from tests.support.crawls import records, skip_reasons

PATHS = [f"/note/{number}" for number in range(8)]
APPEAL = prose("appeal")  # it reads as a paragraph of the article, so only the other pages can give it away


def note(number, seed=None, head=""):
    content = f"<p>{prose(seed or number)}</p><h2>Brewing</h2><p>{prose(-number - 100)}</p><p>{APPEAL}</p>"
    return article(f"Note {number}", content, head)


@pytest.fixture
def journal(site):
    teasers = [
        f'<div><h2><a href="{path}">Note {number}</a></h2><p>{prose(number)[:200]}…</p></div>'
        for number, path in enumerate(PATHS)
    ]
    site.serve("/", article("Journal", "".join(teasers), links=["/print", "/other", "/crop.pdf", "/torn.pdf"]))
    for number, path in enumerate(PATHS):
        site.serve(path, note(number))
    site.serve("/print", note(0, head='<link rel=canonical href="/note/0">'))
    site.serve("/other", note(50, head='<link rel=canonical href="/note/0">'))
    site.serve("/crop.pdf", pdf("412 tonnes", link="/sources", title="Crop"), content_type="application/pdf")
    site.serve("/torn.pdf", b"%PDF-1.4 torn", content_type="application/pdf")
    site.serve("/sources", note(60))
    return site


@pytest.fixture
def crawl(journal, network):
    return lambda out="out", **options: siterecon.crawl(journal.url, out=out, network=network, **options)


def markdown(folder="out"):
    return {path: record["markdown"] for path, record in records(folder).items()}


def test_each_article_once_and_no_template(crawl):
    assert APPEAL in siterecon.main_content(note(1), "https://tea.example/").markdown
    crawl(markdown=True).run()
    found = markdown()
    for number, path in enumerate(PATHS):
        assert found[path] == f"# Note {number}\n\n{prose(number)}\n\n## Brewing\n\n{prose(-number - 100)}"
        assert [other for other, text in found.items() if prose(number)[:100] in text] == [path]
    assert prose(50) in found["/other"]  # its canonical URL is wrong


def test_a_logo_that_links_to_the_same_text_is_no_teaser(crawl, journal):
    journal.serve("/note/1", f'<title>Note - Tea</title><h1><a href="/front">Tea</a></h1><p>{prose(1)}')
    journal.serve("/front", f"<title>Tea</title><p>{prose(1)}<p>{prose(70)}")
    crawl(markdown=True).run()
    assert prose(1) in markdown()["/note/1"]


def test_pdfs(crawl):
    crawl(markdown=True).run()
    found = records()
    assert (found["/crop.pdf"]["markdown"], found["/crop.pdf"]["title"]) == ("412 tonnes", "Crop")
    assert found["/sources"]["referrer"].endswith("/crop.pdf")
    assert "damaged" in found["/torn.pdf"]["error"]


def test_a_pdf_that_is_streamed_to_disk(crawl, journal):
    journal.serve("/crop.pdf", pdf("412 tonnes", trailer=" " * (21 << 20)), content_type="application/pdf")
    crawl("later").run()
    siterecon.make_markdown("later")
    crawl(markdown=True).run()
    assert markdown()["/crop.pdf"] == markdown("later")["/crop.pdf"] == "412 tonnes"


def test_a_pdf_may_say_nofollow(crawl, journal):
    headers = {"X-Robots-Tag": "nofollow"}
    journal.serve("/crop.pdf", pdf("412", link="/sources"), headers=headers, content_type="application/pdf")
    crawl(markdown=True).run()
    assert skip_reasons()["/sources"] == "nofollow"


def test_resumed_or_made_later_it_is_the_same(crawl, journal, cli):
    crawl("whole", markdown=True).run()
    crawl("resumed", max_pages=3).run()
    crawl("resumed", max_pages=100, markdown=True).run()
    assert markdown("resumed") == markdown("whole")
    crawl("later").run()
    assert set(markdown("later").values()) == {None}
    journal.requests.clear()
    assert cli("markdown", "later").returncode == 0
    assert journal.requests == []
    assert markdown("later") == {path: text for path, text in markdown("whole").items() if path != "/sources"}


def test_a_refresh_keeps_it_up_to_date_without_being_asked(crawl, journal):
    crawl(markdown=True).run()
    before = markdown()
    journal.serve("/note/3", note(3, seed=33))
    crawl(refresh=True).run()
    after = markdown()
    assert after["/note/3"] == before["/note/3"].replace(prose(3), prose(33))
    assert after["/note/4"] == before["/note/4"]
    assert after["/crop.pdf"] == "412 tonnes"


def test_a_folder_without_a_crawl(cli):
    Path("empty").mkdir()
    result = cli("markdown", "empty")
    assert result.returncode == 2
    assert "holds no crawl" in result.stderr


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<meta charset=gb2312>龙井茶 镕".encode("gbk"), "text/html"),
        ("<p>龙井茶 镕".encode("gbk"), "text/html; charset=gb2312"),
        ("<p>龙井茶 镕".encode(), "text/html"),
        ("<p>龙井茶 镕".encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        ("<p>龙井茶 镕".encode("utf-16"), "text/plain"),
    ],
)
def test_a_session_decodes_as_a_browser_does(site, network, body, content_type):
    site.serve("/", body, content_type=content_type)
    text = siterecon.PoliteSession("teabot", network=network).get(site.url).text
    assert text.startswith("<")
    assert text.endswith("龙井茶 镕")


def test_a_copy_that_was_read_before_the_template_was_known(site, network):
    def leading_to(paths):
        return "<nav>" + "".join(f'<a href="{path}">More</a>' for path in paths) + "</nav>"

    site.serve("/", article("Journal", f"<p>{prose(80)}</p>", links=["/note/0"]))
    site.serve("/note/0", note(0, head=leading_to(["/print"])))
    site.serve("/print", note(0, head='<link rel=canonical href="/note/0">' + leading_to(PATHS[1:])))
    for number, path in enumerate(PATHS[1:], 1):
        site.serve(path, note(number))
    siterecon.crawl(site.url, out="out", markdown=True, network=network).run()
    assert [path for path, text in markdown().items() if prose(0) in text] == ["/note/0"]
