import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from siterecon.mirror.markup import Place, rewrite_html

PLACE = Place("https://a.example/docs/page")


def mark(reference, is_asset):
    if reference.startswith("//"):
        return f"https:{reference}"
    return f"{'A' if is_asset else 'L'}/{reference}" if reference else None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<a class="b" href="x#top" title="t">', '<a class="b" href="L/x#top" title="t">'),
        ('<div data-bg="a.jpg" data-src="b.PNG?x">', '<div data-bg="A/a.jpg" data-src="A/b.PNG?x">'),
        ('<p data-background="url(a)" data-bg="/i/7">', '<p data-background="url(A/a)" data-bg="A//i/7">'),
        ('<div data-bg="dark" data-src="/vote/7">', '<div data-bg="dark" data-src="/vote/7">'),
        (
            """<script type=module>import{a as b}from"./a";import 'x';export * from '/c';import("./d" + e)""",
            """<script type=module>import{a as b}from"./A/./a";import 'x';export * from './A//c';import("./d" + e)""",
        ),
        (
            '<script type=module>// import "./a"\n/*\nimport "./b" */import "./c"; f(() => import("./d"))',
            '<script type=module>// import "./a"\n/*\nimport "./b" */import "./A/./c"; f(() => import("./A/./d"))',
        ),
        (
            '<script type="importmap">{"imports": {"a": "/a.js", "b/": "/b/"}}',
            '<script type="importmap">{"imports": {"a": "./A//a.js", "b/": "/b/"}}',
        ),
        ("<A HREF = x><area href='y'>", "<A HREF=\"L/x\"><area href='L/y'>"),
        ('<a href="x?a=1&amp;b=2&copy=3">', '<a href="L/x?a=1&amp;b=2&amp;copy=3">'),
        ('<a title="a>b"href="x">', '<a title="a>b"href="L/x">'),
        ('<img src=a data-original="b" alt="src=c">', '<img src="A/a" data-original="A/b" alt="src=c">'),
        ('<source srcset="a,1.png 1x,b.png, c 2x">', '<source srcset="A/a,1.png 1x,A/b.png, A/c 2x">'),
        (
            '<link href="a" rel="Shortcut Icon"><link rel=next href="b">',
            '<link href="A/a" rel="Shortcut Icon"><link rel=next href="L/b">',
        ),
        ('<script src="a" integrity="x" crossorigin></script>', '<script src="A/a"  ></script>'),
        ('<script src="//cdn/a" integrity="x"></script>', '<script src="https://cdn/a" integrity="x"></script>'),
        ('<p style="b:url(&quot;a&quot;)">', '<p style="b:url(&quot;A/a&quot;)">'),
        ("<STYLE>p{b:url(a)}</STYLE >", "<STYLE>p{b:url(A/a)}</STYLE >"),
        ('<svg><title/><use xlink:href="a#i"/></svg>', '<svg><title/><use xlink:href="A/a#i"/></svg>'),
        (
            '<noscript><img src="a"></noscript><template><img src="b">',
            '<noscript><img src="A/a"></noscript><template><img src="A/b">',
        ),
        ('<td background="a"><video poster="b" src="c">', '<td background="A/a"><video poster="A/b" src="L/c">'),
        ('<form action="s"><iframe src="f">', '<form action="L/s"><iframe src="L/f">'),
        ('<base href="/x/" target="_top">', '<base  target="_top">'),
        ("<meta charset=gbk>", '<meta charset="utf-8">'),
        (
            '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">',
            '<meta http-equiv="Content-Type" content="text/html; charset=utf-8">',
        ),
        ('<meta http-equiv=refresh content="5; URL=5">', '<meta http-equiv=refresh content="5; URL=L/5">'),
        ('<meta http-equiv="Content-Security-Policy" content="a">', '<meta  content="a">'),
        ('<!--><img src="a">', '<!--><img src="A/a">'),
    ],
)
def test_references_are_rewritten(source, expected):
    assert rewrite_html(source, mark, PLACE) == expected


@pytest.mark.parametrize(
    "source",
    [
        '<!-- <a href="x"> -->',
        "<script>write('<img src=\"a\">')</script>",
        '<textarea><a href="x"></textarea>',
        '<code>&lt;a href="x"&gt; url(a)</code>',
        "<p title='<a href=\"x\">'>",
        '<a href="#top"><img src=""><use href="#i"/><p style="fill:url(#g)">',
    ],
)
def test_what_only_looks_like_a_reference_stays(source):
    assert rewrite_html(source, mark, PLACE) == source


PIECES = ["<a", "<img", "<p", " href=", " src=", " title=", '"', "'", ">", "x", " ", "<!--", "-->", "<xmp>", "</xmp>"]


@given(st.lists(st.sampled_from([*PIECES, '<img src="i">', '<a href="h">']), max_size=20).map("".join))
def test_a_parser_sees_the_same_page_with_new_references(source):
    before, after = LexborHTMLParser(source), LexborHTMLParser(rewrite_html(source, lambda *_: "new", PLACE))
    assert after.text() == before.text()
    for old, new in zip(before.css("img[src]"), after.css("img[src]"), strict=True):
        assert new.attrs["src"] == ("new" if (old.attrs["src"] or "").strip() else old.attrs["src"])
    assert [anchor.attrs["href"] for anchor in after.css("a[href]")] == ["new"] * len(before.css("a[href]"))


def test_inline_frames_within_each_other_end():
    source = "<img src=a>"
    for _ in range(400):
        source = '<iframe srcdoc="{}">'.format(source.replace("&", "&amp;").replace('"', "&quot;"))
    assert rewrite_html(source, mark, PLACE).count("srcdoc") == 6


def test_a_character_reference_of_any_length_is_read():
    digits = "9" * 5000
    assert rewrite_html(f'<img src="&#{digits};">', mark, PLACE).startswith('<img src="A/\ufffd9')
