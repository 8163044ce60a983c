"""A refresh loses no stored page to an outage, and reports only what a visitor would see."""

import itertools
from collections import Counter
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

import siterecon
from tests.support.crawls import lines, records
from tests.support.site import Reply, html, words


@pytest.fixture
def crawl(site, network):
    return lambda **options: siterecon.crawl(site.url, out="out", network=network, **options).run()


def changes():
    return {path: row["change"] for path, row in lines("changes.jsonl").items()}


def stored_titles():
    return {page.title for page in siterecon.read_crawl("out")}


@pytest.mark.parametrize(
    "outage",
    [
        *(Reply(status=status) for status in (204, 400, 402, 421, 451)),
        *(Reply(status=status, headers={"Location": to}) for status in (301, 302) for to in ("/down", "/sorry", "/")),
        Reply(status=301, headers={"Location": "http://status.invalid/"}),
        Reply(html("Back soon", text="We are updating the site.")),
    ],
)
def test_an_outage_ends_no_stored_page(site, crawl, outage):
    paths = site.serve_pages(8)
    site.serve("/down", status=503)
    site.serve("/sorry", html("Sorry", text="Down for maintenance."))
    crawl(mirror=True)
    titles = stored_titles()
    site.intercept = lambda request: outage if request.path in paths[1:] else None
    summary = crawl(mirror=True, refresh=True)
    assert stored_titles() >= titles
    assert len(list(Path("out/mirror/page").iterdir())) == 8
    assert summary.exit_code != 0
    assert not changes().keys() & set(paths)
    site.intercept = lambda request: None
    crawl(mirror=True)
    assert not any(records()[path]["error"] for path in paths)
    assert not changes().keys() & set(paths)


@pytest.mark.parametrize(
    ("status", "is_edited", "has_moved"), [(301, True, True), (302, False, True), (302, True, False)]
)
def test_only_a_true_move_ends_a_page(site, crawl, status, is_edited, has_moved):
    site.serve_pages(3)
    crawl()
    site.routes["/new"] = Reply(html("Other", text=words(9))) if is_edited else site.routes["/page/2"]
    site.redirect("/page/2", to="/new", status=status)
    site.serve("/page/3", status=410)
    crawl(refresh=True)
    assert records()["/page/2"]["status"] == (status if has_moved else 200)
    assert changes() == {"/page/3": "gone", "/new": "new"} | ({"/page/2": "gone"} if has_moved else {})


def test_a_round_trip_for_a_cookie_is_no_change(site, crawl):
    site.serve_pages(2)
    crawl()
    page = site.routes["/page/2"]
    round_trip = Reply(status=302, headers={"Location": "/page/2", "Set-Cookie": "seen=1"})
    site.routes["/page/2"] = lambda request: page if request.headers["Cookie"] else round_trip
    assert crawl(refresh=True).ending == "complete"
    assert changes() == {}


def test_markup_that_no_visitor_sees_is_no_change(site, crawl):
    site.serve_pages(2)
    tokens = itertools.count()
    site.routes["/page/1"] = lambda request: Reply(html("One", text=f'Tea<input type=hidden value="{next(tokens)}">'))
    crawl()
    site.serve("/page/2", html("Page 2", text="Closed on Mondays."))
    crawl(refresh=True)
    assert changes() == {"/page/2": "changed"}


def test_an_unchanged_reply_gets_a_revisit_record_that_names_its_original(site, crawl):
    site.serve_pages(2)
    tagged = Reply(html("One", text=words(1)), headers={"ETag": '"a"'})
    site.routes["/page/1"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else tagged
    crawl()
    crawl(refresh=True)
    heads = []
    for path in sorted(Path("out").glob("*.warc.gz")):
        with path.open("rb") as file:
            heads += [record.rec_headers for record in ArchiveIterator(file)]
    by_id = {head["WARC-Record-ID"]: head for head in heads}
    revisits = [head for head in heads if head["WARC-Type"] == "revisit"]
    profiles = Counter(head["WARC-Profile"].rpartition("/")[2] for head in revisits)
    assert profiles == {"identical-payload-digest": 2, "server-not-modified": 1}
    for head in revisits:
        original = by_id[head["WARC-Refers-To"]]
        assert original["WARC-Type"] == "response"
        assert original["WARC-Payload-Digest"] == head["WARC-Payload-Digest"]
    assert stored_titles() == {"Page 0", "One", "Page 2"}


def test_pages_are_stored_again_when_their_warc_was_moved_away(site, crawl):
    site.serve_pages(2)
    crawl()
    next(Path("out").glob("*.warc.gz")).unlink()
    crawl(refresh=True)
    assert len(stored_titles()) == 3


@pytest.mark.parametrize("field", ["text", "markdown"])
def test_a_field_that_was_asked_for_once_stays(site, crawl, field):
    site.serve_pages(2)
    crawl(**{field: True})
    site.serve("/page/2", html("Page 2", text="Closed on Mondays."))
    crawl(refresh=True)
    assert words(1) in records()["/page/1"][field]
    assert "Closed on Mondays." in records()["/page/2"][field]


def test_a_refresh_that_cannot_write_its_mirror_keeps_its_changes(site, crawl):
    site.serve_pages(2)
    crawl()
    site.serve("/page/2", html("Page 2", text="Closed on Mondays."))
    Path("out/mirror").write_text("in the way")
    with pytest.raises(siterecon.SiteReconError):
        crawl(refresh=True, mirror=True)
    Path("out/mirror").unlink()
    crawl(refresh=True, mirror=True)
    assert changes() == {"/page/2": "changed"}
    crawl(refresh=True, mirror=True)
    assert changes() == {}


def test_a_page_that_robots_txt_now_closes_is_not_asked_for_and_its_copy_says_that_it_is_old(site, crawl):
    paths = site.serve_pages(3)
    closed = paths[1]
    crawl()
    titles = stored_titles()

    site.serve("/robots.txt", f"User-agent: *\nDisallow: {closed}$\n")
    crawl(refresh=True)
    assert site.requested_paths.count(closed) == 1
    assert stored_titles() == titles
    assert lines("pages.jsonl")[closed]["error"] == "robots.txt now closes it, so the stored copy is kept"
    assert lines("skipped.jsonl")[closed]["reason"] == "robots"

    site.serve("/robots.txt", "User-agent: *\nDisallow:\n")
    assert crawl(refresh=True).ending == "complete"
    assert lines("pages.jsonl")[closed].get("error") is None
