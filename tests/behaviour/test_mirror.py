"""A mirror can be read with the server gone."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import brotli
import pytest
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

import siterecon
from siterecon.model.errors import InputError
from siterecon.model.plan import IgnoredParameter
from tests.support.nginx import PYTHON_MANUAL, nginx
from tests.support.programs import program, require
from tests.support.site import Reply, html, words

MIRROR = Path("out/mirror")


@pytest.fixture
def crawl(site, network):
    def run(path="/", mirror=True, **options):
        return siterecon.crawl(site.origin + path, out="out", mirror=mirror, network=network, **options).run().mirror

    return run


@pytest.fixture
def browser():
    """A tab that can open nothing but files."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        yield chromium.new_page(offline=True)
        chromium.close()


def files():
    return {path.relative_to(MIRROR).as_posix(): path.read_bytes() for path in MIRROR.rglob("*") if path.is_file()}


def references(name):
    text = (MIRROR / name).read_text("utf-8-sig")
    if name.endswith(".css"):
        return re.findall(r"""url\(["']?([^"')]+)""", text)
    return [
        node.attrs.get("href") or node.attrs.get("src") or "" for node in LexborHTMLParser(text).css("[href],[src]")
    ]


def dead_links():
    pages = [name for name in files() if name.endswith((".html", ".css"))]
    links = {(Path(name).parent, link.partition("#")[0]) for name in pages for link in references(name)}
    local = [(folder, link) for folder, link in links if link and urlsplit(link).scheme in ("", "file")]
    assert local
    return [link for folder, link in local if not (MIRROR / folder / unquote(urlsplit(link).path)).is_file()]


def serve_styled_site(site):
    site.serve("/", html("Home", "/a/", head='<link rel="stylesheet" href="/s.css?v=1">'))
    site.serve("/a/", html("A", "/", text='<img src="i.png" srcset="j.png 2x">'))
    site.serve("/s.css?v=1", "@import 'css/more.css';")
    site.serve("/css/more.css", "body { color: rgb(1, 2, 3); background: url(../b.png) }")
    for path in ("/a/i.png", "/a/j.png", "/b.png"):
        site.serve(path, path, content_type="image/png")
    return {"index.html", "a/index.html", "s@v=1.css", "css/more.css", "a/i.png", "a/j.png", "b.png"}


def test_assets_are_fetched_once_at_the_sites_pace(site, crawl):
    expected = serve_styled_site(site)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3\n")
    summary = crawl()
    assert files().keys() == expected
    assert not dead_links()
    assert site.requested_paths.count("/b.png") == 1
    assert min(site.seconds_between_requests) >= 3
    assert summary.sentence == "The mirror holds 2 pages and 5 other files; open mirror/index.html."


def test_what_was_not_fetched_stays_on_the_live_site(site, new_site, crawl):
    other = new_site("127.0.0.2")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /closed\n")
    images = f'<img src="closed.png"><img src="{other.url}i.png">'
    site.serve("/", html("Home", "closed#x", "gone", "mailto:a@example.com", "file:///tmp/a", text=images))
    summary = crawl()
    assets = [f"{site.url}closed.png", f"{other.url}i.png"]
    links = [f"{site.url}closed#x", f"{site.url}gone", "mailto:a@example.com", "about:blank"]
    assert references("index.html") == assets + links
    assert (summary.missing, summary.missing_examples) == (2, assets)
    assert "/closed.png" not in site.requested_paths
    assert not other.requests
    other.serve("/i.png", "image", content_type="image/png")
    crawl(hosts=[other.url])
    assert references("index.html")[1] == f"_hosts/127.0.0.2_{other.server_port}/i.png"


def test_links_follow_redirects_and_other_spellings(site, crawl):
    site.serve("/", html("Home", "/old#x", "/new/", "/%6Eew/?utm_source=a", "/loop", "/index.html"))
    site.routes["/index.html"] = site.routes["/"]
    site.redirect("/old", "/new/")
    site.redirect("/loop", "/loop")
    site.serve("/new/", html("New", "#top", "new/", head='<base href="/">'))
    crawl()
    assert references("index.html") == ["new/index.html#x", *["new/index.html"] * 2, f"{site.url}loop", "index.html"]
    assert references("new/index.html") == ["../index.html#top", "index.html"]


def test_links_that_the_crawl_asked_for_in_another_form_are_local(site, network):
    site.serve("/", html("Home", site.url.replace("http:", "https:") + "a", "/b?ref=home#x"))
    for path in ("/a", "/b"):
        site.serve(path, html(path))
    plan = siterecon.audit(site.url, network=network).plan
    plan = replace(plan, ignored_parameters=[IgnoredParameter(name="ref", source="a tag")])
    siterecon.crawl(plan, out="out", mirror=True, network=network).run()
    assert references("index.html") == ["a.html", "b.html#x"]


def test_a_crawl_of_one_folder_has_a_way_in_and_its_assets_from_outside(site, crawl):
    site.serve("/docs/", html("Docs", head='<link rel="stylesheet" href="/s.css">'))
    site.serve("/s.css", "p {}")
    assert crawl("/docs/").start == "mirror/docs/index.html"
    assert references("index.html") == ["docs/index.html"]
    assert references("docs/index.html") == ["../s.css"]


def test_a_site_that_answers_every_image_with_a_page_is_not_endless(site, crawl):
    site.intercept = lambda request: (
        Reply(html("Any", text='<img src="img/a.png">')) if "img/" in request.path else None
    )
    site.serve("/", html("Home", text='<img src="img/a.png">'))
    crawl(max_pages=30)
    assert [path for path in site.requested_paths if "img/" in path] == ["/img/a.png", "/img/img/a.png"]


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", gzip.compress),
        ("br", brotli.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("gzip, br", lambda body: brotli.compress(gzip.compress(body, mtime=0))),
        ("identity", bytes),
    ],
)
def test_compressed_replies_are_read_back(site, crawl, coding, compress):
    page = html("Home", text=words(1)).encode()
    site.serve("/", compress(page), headers={"Content-Encoding": coding})
    crawl()
    assert files() == {"index.html": page}


def test_a_file_that_is_too_large_for_memory_is_written_whole(site, crawl):
    site.serve("/", html("Home", text='<img src="huge.png">'))
    site.serve(
        "/huge.png", gzip.compress(bytes(21 << 20)), headers={"Content-Encoding": "gzip"}, content_type="image/png"
    )
    assert crawl().missing == 0
    assert files()["huge.png"] == bytes(21 << 20)


def test_a_mirror_can_be_added_to_a_finished_crawl(site, crawl):
    expected = serve_styled_site(site)
    crawl(mirror=False)
    assert siterecon.make_mirror("out").missing == 3
    site.requests.clear()
    assert crawl().missing == 0
    assert files().keys() == expected
    assert not {"/", "/a/"} & set(site.requested_paths)


def test_links_turn_local_when_a_stopped_crawl_goes_on(site, crawl):
    site.serve_pages(3)
    crawl(max_pages=2)
    paths = ["page/1", "page/2", "page/3"]
    (fetched,) = (path for path in paths if f"/{path}" in site.requested_paths)
    assert references("index.html") == [f"{path}.html" if path == fetched else site.url + path for path in paths]
    crawl(max_pages=9)
    assert references("index.html") == ["page/1.html", "page/2.html", "page/3.html"]


def test_a_refresh_updates_and_removes_only_its_own_files(site, crawl):
    paths = ["/same", "/changed", "/old/gone", "/reserved", "/listed", "/failing"]
    site.serve("/", html("Home", *paths))
    for number, path in enumerate(paths):
        site.serve(path, html(path, text=words(number)))
    crawl(purpose="ai-training")
    (MIRROR / "notes.txt").write_text("mine")
    os.utime(MIRROR / "same.html", (1, 1))
    site.serve("/changed", html("Changed", text='<img src="new.png">'))
    site.serve("/new.png", "image", content_type="image/png")
    site.serve("/old/gone", status=404)
    site.serve("/failing", status=500)
    site.serve("/reserved", html("Reserved"), headers={"TDM-Reservation": "1"})
    site.serve("/robots.txt", "User-agent: *\nContent-Usage: /listed train-ai=n\n")
    crawl(purpose="ai-training", refresh=True)
    assert files().keys() == {"index.html", "same.html", "changed.html", "new.png", "failing.html", "notes.txt"}
    assert not (MIRROR / "old").exists()
    assert not dead_links()
    assert (MIRROR / "same.html").stat().st_mtime == 1


def test_leaving_a_crawl_early_leaves_the_mirror_to_the_next_run(site, network, crawl):
    expected = serve_styled_site(site)
    run = siterecon.crawl(site.url, out="out", mirror=True, network=network)
    pages = iter(run)
    next(pages)
    pages.close()
    assert "not updated" in run.summary.mirror.sentence
    crawl()
    assert files().keys() == expected


def test_a_killed_crawl_resumes_to_the_same_mirror(site, cli):
    for number, path in enumerate(site.serve_pages(90)):
        site.routes[path].body += f'<img src="/{number}.png">'
        site.serve(f"/{number}.png", "image", content_type="image/png")
    arguments = ["crawl", site.url, "--out", "out", "--mirror", "--delay", "0"]
    with subprocess.Popen([sys.executable, "-m", "siterecon", *arguments]) as process:
        site.intercept = lambda request: process.kill() if request.path == "/60.png" else None
    assert process.returncode == -9
    assert cli(*arguments).returncode == 0
    resumed = files()
    assert len(resumed) == 182
    shutil.rmtree("out")
    cli(*arguments)
    assert files() == resumed


def test_the_command_restores_a_mirror_with_no_request(site, crawl, cli):
    serve_styled_site(site)
    crawl()
    whole = files()
    shutil.rmtree(MIRROR / "a")
    (MIRROR / "index.html").write_text("half a pa")
    site.requests.clear()
    assert "holds 2 pages" in cli("mirror", "out").stdout
    assert files() == whole
    assert json.loads(cli("mirror", "out", "--format", "json").stdout)["files"] == 7
    assert not site.requests


def test_a_folder_without_a_crawl_is_refused(cli):
    result = cli("mirror", "nowhere")
    assert (result.returncode, "holds no crawl" in result.stderr) == (2, True)


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: b"x" * len(data), lambda data: data[:-1500]])
def test_a_damaged_archive_is_named(site, crawl, damage):
    site.serve("/", html("Home", text='<img src="a.png">'))
    site.serve("/a.png", os.urandom(50_000), content_type="image/png")
    crawl()
    (archive,) = Path("out").glob("*.warc.gz")
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(InputError, match=r"warc\.gz is damaged"):
        siterecon.make_mirror("out")


def test_nothing_is_written_through_a_link_out_of_the_folder(site, crawl):
    serve_styled_site(site)
    MIRROR.mkdir(parents=True)
    Path("elsewhere").mkdir()
    (MIRROR / "a").symlink_to(Path("elsewhere").resolve())
    with pytest.raises(InputError, match="leads out"):
        crawl()
    assert not list(Path("elsewhere").iterdir())


@pytest.mark.parametrize("encoding", ["gbk", "big5", "shift_jis", "utf-16", "utf-8"])
def test_a_browser_shows_text_scripts_and_styles_in_any_encoding(site, crawl, browser, encoding):
    head = """<meta charset="iso-8859-1"><meta http-equiv="Content-Security-Policy" content="default-src https:">
    <link rel="stylesheet" href="/style" crossorigin integrity="sha256-AAAA"><script src="/script"></script>"""
    for path, text, media_type in [
        ("/", html("中文", "/中文?a=1", head=head), "text/html"),
        ("/%E4%B8%AD%E6%96%87?a=1", html("下一"), "text/html"),
        ("/style", "p::after { content: '文字' }", "text/css"),
        ("/script", "var word = '日本'", "application/x-javascript"),
    ]:
        site.serve(path, text.encode(encoding), content_type=f"{media_type}; charset={encoding}")
    crawl()
    browser.goto((MIRROR / "index.html").resolve().as_uri())
    shown = "[document.title, word, getComputedStyle(document.querySelector('p'), '::after').content]"
    assert browser.evaluate(shown) == ["中文", "日本", '"文字"']
    browser.click("a")
    assert browser.title() == "下一"


def test_the_python_manual_opens_styled_with_the_server_stopped(browser):
    require(PYTHON_MANUAL.is_dir(), "python3.11-doc")
    with nginx(PYTHON_MANUAL) as url:
        summary = siterecon.crawl(url, out="out", mirror=True, delay=0, concurrency=8).run().mirror
    assert (summary.pages > 500, summary.missing) == (True, 0)
    assert not dead_links()
    failed = []
    browser.on("requestfailed", lambda request: failed.append(request.url))
    browser.goto((MIRROR / "index.html").resolve().as_uri())
    browser.click("text=Library Reference")
    browser.wait_for_load_state()
    assert browser.url.endswith("mirror/library/index.html")
    assert browser.evaluate("getComputedStyle(document.querySelector('.sphinxsidebar')).position") == "sticky"
    assert browser.evaluate("[...document.images].map(image => image.naturalWidth > 0)").count(False) == 0
    assert not failed


def test_no_folder_takes_the_name_of_the_way_in(site, crawl):
    site.serve("/", html("Home", "/index.html/news"))
    site.serve("/index.html/news", html("News"))
    crawl()
    assert set(files()) == {"index.html", "_index.html/news.html"}


def test_modules_and_frames_outside_the_folder_are_taken(site, crawl):
    script = {"Content-Type": "text/javascript"}
    site.serve("/docs/", html("Docs") + '<script type="module" src="/js/a.js"></script><iframe src="/demo/"></iframe>')
    site.serve("/js/a.js", 'import {b} from "/lib/b?v=2"; b()', headers=script)
    site.serve("/lib/b?v=2", "export const b = () => 1", headers=script)
    site.serve("/demo/", html("Demo", "/elsewhere"))
    crawl("/docs/")
    assert files()["js/a.js"] == b'import {b} from "../lib/b@v=2.js"; b()'
    assert "../demo/index.html" in references("docs/index.html")
    assert ("lib/b@v=2.js" in files(), "/elsewhere" in site.requested_paths) == (True, False)


def test_a_frame_within_a_frame_outside_the_folder_has_its_assets(site, crawl):
    site.serve("/docs/", html("Docs") + '<iframe src="/demo/"></iframe>')
    site.serve("/demo/", html("Demo") + '<iframe src="inner"></iframe>')
    site.serve("/demo/inner", html("Inner") + '<img src="/a.png">')
    site.serve("/a.png", "pixels", headers={"Content-Type": "image/png"})
    assert crawl("/docs/").missing == 0
    assert references("demo/inner.html") == ["../a.png"]


def test_frames_within_frames_are_not_endless(site, crawl):
    site.serve("/docs/", html("Docs") + '<iframe src="/demo/1"></iframe>')
    for depth in range(1, 10):
        site.serve(f"/demo/{depth}", html(f"Frame {depth}") + f'<iframe src="{depth + 1}"></iframe>')
    crawl("/docs/")
    assert [path for path in site.requested_paths if path.startswith("/demo/")] == [f"/demo/{n}" for n in range(1, 5)]


def test_references_in_drawings_and_inline_frames_are_local(site, crawl):
    svg = {"Content-Type": "image/svg+xml"}
    plain = b'<?xml version="1.0" encoding="ISO-8859-1"?><svg><text fill="url(#g)">\xe9</text><use href="#a"/></svg>'
    inline = '<iframe srcdoc="&lt;img src=&quot;/b.png&quot;&gt;"></iframe>'
    site.serve("/", html("Home", "/tea") + f'<object data="/i/map.svg"></object><img src="/plain.svg">{inline}')
    site.serve("/tea", html("Tea"))
    site.serve("/i/map.svg", '<svg><a xlink:href="/tea"><image href="/a.png?v=1"/></a></svg>', headers=svg)
    site.serve("/plain.svg", plain, headers=svg)
    for path in ("/a.png?v=1", "/b.png"):
        site.serve(path, f"pixels of {path}", headers={"Content-Type": "image/png"})
    assert crawl().missing == 0
    assert files()["i/map.svg"] == b'<svg><a xlink:href="../tea.html"><image href="../a@v=1.png"/></a></svg>'
    assert files()["plain.svg"] == plain
    assert b'srcdoc="&lt;img src=&quot;b.png&quot;&gt;"' in files()["index.html"]


@pytest.mark.parametrize(("encoding", "text"), [("ISO-8859-1", "café"), ("GBK", "中文"), ("UTF-16", "é中")])
def test_a_rewritten_drawing_declares_its_new_encoding(site, crawl, encoding, text):
    drawing = f'<?xml version="1.0" encoding="{encoding}"?><svg><a href="/">{text}</a></svg>'
    site.serve("/", html("Home") + '<img src="/a.svg">')
    site.serve("/a.svg", drawing.encode(encoding), content_type="image/svg+xml")
    crawl()
    [link] = ElementTree.fromstring(files()["a.svg"])
    assert (link.get("href"), link.text) == ("index.html", text)


@pytest.mark.parametrize(
    ("suffix", "media_type", "body", "requests"),
    [
        (".png", "image/svg+xml", '<svg><image href="art/a.png"/></svg>', 1),
        (".svg", "image/svg+xml", '<svg><image href="art/a.svg"/></svg>', 2),
        (".css", "text/css", '@import "art/a.css";', 2),
    ],
)
@pytest.mark.parametrize("redirects", [False, True])
def test_a_placeholder_for_missing_files_is_not_endless(site, crawl, suffix, media_type, body, requests, redirects):
    def answer(request):
        if request.path.endswith(f"/a{suffix}") and redirects:
            return Reply("", 302, {"Location": f"b{suffix}"})
        return Reply(body, content_type=media_type) if request.path.endswith(suffix) else None

    site.intercept = answer
    site.serve("/", html("Home") + f'<link rel="preload" href="/a{suffix}">')
    crawl(max_pages=30)
    assert sum(path.endswith(f"/a{suffix}") for path in site.requested_paths) == requests


def test_an_inline_frame_has_its_own_base(site, crawl):
    site.serve("/docs/", html("Docs") + """<iframe srcdoc="<base href='../embed/'><img src='pic.png'>"></iframe>""")
    site.serve("/embed/pic.png", "pixels", content_type="image/png")
    assert crawl("/docs/").missing == 0
    inner = LexborHTMLParser(files()["docs/index.html"]).css_first("iframe").attrs["srcdoc"]
    assert inner == "<base ><img src='../embed/pic.png'>"
