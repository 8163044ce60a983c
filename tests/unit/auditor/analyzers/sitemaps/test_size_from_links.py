from random import Random

import pytest

from siterecon.auditor.analyzers.sitemaps import analyze
from siterecon.auditor.analyzers.sitemaps.estimate import seeded
from siterecon.auditor.analyzers.sitemaps.pagination import page_number
from siterecon.auditor.analyzers.sitemaps.recapture import Group, Kind, Node, unseen_pages
from tests.support.sized_sites import SITE, MemorySite, listing, shop, tree

CATEGORIES = [130, 900, 410, 260, 775, 55, 620, 340]


def size_of(files):
    return analyze(MemorySite(files).probe()).section


def manual():
    pages = [f"/part{n % 7}/topic{n}.html" for n in range(600)]
    return {"/": [*pages[:40], "/contents.html"], "/contents.html": pages} | {page: ["/index.html"] for page in pages}


def wiki():
    chance, pages = Random(3), ["/", *(f"/wiki/a{n}" for n in range(1, 2500))]
    return {page: chance.sample(pages, 30) for page in pages}


def blog():
    posts, menu = [f"/post/{n}" for n in range(1500)], [f"/category/c{n}/" for n in range(5)]
    files = dict.fromkeys(posts, menu) | listing("/", posts, menu, "{first}page/{number}/")
    for number, category in enumerate(menu):
        files |= listing(category, posts[number::5], menu, "{first}page/{number}/")
    return files


SITES = {
    "manual with contents": manual,
    "tree": lambda: tree(585, 8),
    "wiki": wiki,
    "shop": lambda: shop(CATEGORIES),
    "shop with offsets": lambda: shop(CATEGORIES, pattern="{first}?start={offset}"),
    "shop with page folders": lambda: shop(CATEGORIES, pattern="{first}/page/{number}"),
    "blog whose listings overlap": blog,
}


@pytest.mark.parametrize("make", SITES.values(), ids=SITES)
def test_the_estimate_is_near_and_its_interval_holds(make):
    files = make()
    size = size_of(files)
    assert size.pages == pytest.approx(len(files), rel=0.3)
    assert size.low <= len(files) <= size.high <= 4 * size.low
    assert sum(section.pages for section in size.sections) == pytest.approx(size.pages, rel=0.02)
    assert size_of(files) == size


@pytest.mark.parametrize(("recurring", "unseen"), [(0, 450), (5, 45)])
def test_links_that_recur_lower_the_estimate(recurring, unseen):
    chapter, section = Kind(1, False, ""), Kind(2, False, "")
    samples = [[Node("", section, holders) for holders in [1] * 5 + [2] * recurring] for _ in range(10)]
    groups = {chapter: Group(waiting=[Node("", chapter)] * 90, samples=samples)}
    assert sum(unseen_pages(groups).values()) == pytest.approx(unseen)


def test_the_sample_does_not_depend_on_the_port():
    assert seeded("http://127.0.0.1:8001/docs/").random() == seeded("http://127.0.0.1:8002/docs/").random()


@pytest.mark.parametrize("words", ["Page 1 of 150", "共 <b>150</b> 页", "第1/150页"])
def test_a_next_only_listing_may_state_its_length(words):
    files = shop([3000], shown=lambda number, last: [number + 1])
    files["/category/c0"] = f"<p>{words}" + "".join(f"<a href={link}>more</a>" for link in files["/category/c0"])
    size = size_of(files)
    assert (size.method, size.pages) == ("pagination", pytest.approx(len(files), rel=0.05))


ENDLESS = {
    "next only": lambda: shop([3000], shown=lambda number, last: [number + 1]),
    "sliding window": lambda: shop([3000] * 6, shown=lambda number, last: range(number - 2, number + 3)),
    "chain": lambda: tree(500, 1),
    "script in place of links": lambda: {"/": "<html><div id=app></div><script src=/app.js></script>"},
    "page that fails": lambda: {"/": ["/a"], "/a": 500},
}


@pytest.mark.parametrize("make", ENDLESS.values(), ids=ENDLESS)
def test_without_an_end_in_sight_there_is_only_a_lower_bound(make):
    files = make()
    size = size_of(files)
    assert (size.method, size.high) == ("at-least", None)
    assert 1 <= size.low <= len(files)


def test_a_small_site_is_counted_without_its_dead_links_aliases_and_files():
    links = ["/a", "/moved", "/b", "/gone", "/index.html", "/logo.png", "/a?sort=price", "/private", "/away"]
    files = {"/": links, "/a": [], "/moved": ("/b",), "/b": [], "/away": ("https://other.test/",)}
    size = size_of(files | {"/robots.txt": "User-agent: *\nDisallow: /private"})
    assert (size.low, size.pages, size.high, size.method) == (3, 3, 3, "crawled")


def test_a_count_does_not_claim_the_pages_behind_nofollow():
    home = "<a href=/about>About</a><a href=/all rel=nofollow>All pages</a>"
    size = size_of({"/": home, "/about": [], "/all": ["/orphan"], "/orphan": []})
    assert (size.pages, size.basis) == (2, "Every page that a crawl may reach by links was read.")


def test_the_sample_does_not_walk_into_a_soft_404():
    soft_404 = '<!doctype html><title>Not found</title><a href="more/">Home</a>'
    site = MemorySite({"/": ["/old/"]} | {"/old/" + "more/" * depth: soft_404 for depth in range(30)})
    analyze(site.probe())
    assert sum(target.startswith("/old/") for target in site.requested) == 3


def test_session_ids_make_no_pages():
    files = {"/": ["/a?PHPSESSID=1"], "/a?PHPSESSID=1": ["/a?PHPSESSID=2"], "/a?PHPSESSID=2": []}
    assert size_of(files).pages == 2


def test_sampling_ends_at_the_crawls_own_limit():
    site = MemorySite(tree(100, 8))
    probe = site.probe(samples=False)
    assert analyze(probe).section.method == "at-least"
    assert sum(target.startswith("/p/") for target in site.requested) == 0


@pytest.mark.parametrize(
    ("target", "number"),
    [
        ("/list?cat=3&page=7&x=1", 7),
        ("/blog/page/7/", 7),
        ("/news/index_7.html", 7),
        ("/news/list_12_7.html", 7),
        ("/forum-2-7.html", 7),
        ("/list?p=7", 7),
        ("/?p=7", None),
        ("/?page_id=7", None),
        ("/page/7-wonders", None),
    ],
)
def test_page_numbers(target, number):
    found = page_number(SITE + target)
    assert (found and found[1]) == number
