"""JSON APIs are paged and give rows, and files are fetched for --media and for fields."""

import json
from datetime import date
from pathlib import Path

import pytest
from arro3.io import read_parquet

import siterecon
from tests.support.site import html


@pytest.fixture
def crawl(site, network):
    return lambda path="/", **options: siterecon.crawl(site.origin + path, out="out", network=network, **options).run()


def rules(fields, table="", output="rows.jsonl"):
    Path("rules.toml").write_text(f'[[table]]\nname = "t"\noutput = "{output}"\n{table}\n[table.fields]\n{fields}')
    return "rules.toml"


def column(name):
    return [json.loads(line)[name] for line in Path("out/rows.jsonl").read_text().splitlines()]


def serve_json(site, path, body, **headers):
    site.serve(path, json.dumps(body), headers={"Content-Type": "application/json", **headers})


def serve_image(site, path):
    site.serve(path, f"pixels of {path}", headers={"Content-Type": "image/png"})


@pytest.mark.parametrize(
    "envelope",
    [
        lambda url: {"next": url},
        lambda url: {"_links": {"next": {"href": url}}},
        lambda url: {"links": [{"rel": "self", "href": "/api/self"}, {"rel": "next", "href": url}]},
        lambda url: {"meta": {"pagination": {"next_page_url": url}}},
    ],
)
def test_an_api_is_paged_by_its_body(site, crawl, envelope):
    for number in range(3):
        onward = f"?page={number + 1}" if number < 2 else None
        items = [{"id": number, "next": "/api/sibling"}]
        serve_json(site, f"/api/items?page={number}", {"items": items, **envelope(onward)})
    crawl("/api/items?page=0", extract=rules('id = { json = "id" }', 'json_item = "items"'))
    assert column("id") == ["0", "1", "2"]
    assert "/api/sibling" not in site.requested_paths


@pytest.mark.parametrize(
    ("envelope", "ending"),
    [
        ({"next_cursor": "c2"}, "partial"),
        ({"meta": {"next_page": 2}}, "partial"),
        ({"has_more": True}, "partial"),
        ({"continue": {"apcontinue": "Tea"}}, "partial"),
        ({"has_more": False, "next_cursor": ""}, "complete"),
    ],
)
def test_an_api_that_is_paged_by_a_cursor_is_not_called_complete(site, crawl, envelope, ending):
    serve_json(site, "/api/items", {"items": [{"id": 1}], **envelope})
    summary = crawl("/api/items", extract=rules('id = { json = "id" }', 'json_item = "items"'))
    assert (summary.ending, column("id")) == (ending, ["1"])


def test_an_api_that_never_ends_is_cut_after_its_items(site, crawl):
    for number in range(100):
        items = [{"id": number}] if number < 40 else []
        serve_json(site, f"/api/items?page={number}", items, Link=f'<?page={number + 1}>; rel="next"')
    crawl("/api/items?page=0", extract=rules('id = { json = "id", type = "number" }'))
    assert column("id") == list(range(40))
    assert "/api/items?page=90" not in site.requested_paths


def test_media_takes_what_a_page_shows(site, crawl):
    site.serve("/docs/", html("Album") + '<img src="/a.png" srcset="/a2.png 2x"><img src="data:," data-src="/b.png">')
    for path in ("/a.png", "/a2.png", "/b.png"):
        serve_image(site, path)
    crawl("/docs/")
    assert "/a.png" not in site.requested_paths
    crawl("/docs/", media=True)
    assert [path for path in site.requested_paths if path.endswith(".png")] == ["/a.png", "/b.png"]


def test_a_field_saves_its_file(site, crawl):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /closed")
    links = ["/i/..%2F..%2Fcon.png", "/get?id=1", "/closed.png", "/gone.png"]
    items = "".join(f'<li><a href="{link}">Picture</a>' for link in links) + '<li><a rel=nofollow href="/no.png">No</a>'
    site.serve("/shop/", html("Shop") + f'<ul class="goods">{items}</ul>')
    for path in (*links[:3], "/no.png"):
        serve_image(site, path)
    crawl("/shop/")
    fields = 'picture = { css = "a", attribute = "href", type = "file" }'
    summary = crawl("/shop/", extract=rules(fields, 'item = ".goods li"'))
    assert column("picture") == ["files/i/_._.._con.png", "files/get@id=1.png", None, None, None]
    assert Path("out/files/get@id=1.png").read_text() == "pixels of /get?id=1"
    assert summary.extraction.tables[0].fields[0].misfits == 3
    assert not {"/closed.png", "/no.png"} & set(site.requested_paths)
    site.serve("/get?id=1", status=404)
    crawl("/shop/", extract="rules.toml", refresh=True)
    assert (column("picture")[1], Path("out/files/get@id=1.png").exists()) == (None, False)


def test_rows_and_pages_as_parquet(site, crawl):
    site.serve("/", html("Shop") + "<dl><dt>绿茶<dd>3.2万<time>2024年1月2日</time></dl><dl><dt>Pot</dl>")
    fields = 'name = "dt"\nsold = { xpath = "dd/text()", type = "number" }\nday = { css = "time", type = "date" }'
    crawl(extract=rules(fields, 'item = "dl"', "rows.parquet"), parquet=True)
    pages = read_parquet("out/pages.parquet").read_all()
    assert (pages["title"].to_pylist(), pages["status"].to_pylist()) == (["Shop"], [200])
    table = read_parquet("out/rows.parquet").read_all()
    cells = [table[name].to_pylist() for name in ("name", "sold", "day")]
    assert cells == [["绿茶", "Pot"], [32000, None], [date(2024, 1, 2), None]]
    assert table["fetched_at"].to_pylist()[0].isoformat() == "2027-01-15T12:00:00+00:00"
    siterecon.extract("out", rules(fields, 'item = "blink"', "rows.parquet"))
    assert read_parquet("out/rows.parquet").read_all().shape == (0, 5)


def test_media_is_added_later_to_a_page_without_a_title(site, crawl):
    site.serve("/", html("Home", "/bare"))
    site.serve("/bare", '<p>A picture of the harvest<img src="/a.png">')
    serve_image(site, "/a.png")
    crawl()
    crawl(media=True)
    assert "/a.png" in site.requested_paths
