import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siterecon.formats.directives import robots_directives
from siterecon.formats.html import Page
from siterecon.formats.signals.ai_txt import parse_ai_txt
from siterecon.formats.signals.content_signal import parse_content_signal
from siterecon.formats.signals.content_usage import parse_content_usage
from siterecon.formats.signals.licence_links import licence_anchors, licence_links
from siterecon.formats.signals.page_directives import read_directives
from siterecon.formats.signals.reading import PURPOSES
from siterecon.formats.signals.rsl import parse_rsl
from siterecon.formats.signals.tdmrep import parse_tdmrep_file
from siterecon.model.exchange import Exchange
from siterecon.model.finding import Citation
from siterecon.model.usage import Stance

ORIGIN = "https://example.com"
URL = f"{ORIGIN}/file"
NEW_YEAR_2026 = 1_767_225_600


def row(*readings, target="/"):
    """A mark each for search, research, commercial, ai-input and ai-training: y allowed, n reserved, - silence."""
    marks = ""
    for purpose in PURPOSES:
        stances = {signal.stance for reading in readings for signal in reading.signals(target, purpose)}
        marks += "n" if Stance.RESERVED in stances else "y" if stances else "-"
    return marks


def stated(text):
    return [(line, Citation(URL)) for line in text.split("\n")]


@pytest.mark.parametrize(
    ("text", "target", "expected", "malformed"),
    [
        ("search=yes,ai-input=no,ai-train=no", "/", "y--nn", False),
        ("AI-Train = No; Search=YES", "/", "y---n", False),
        ("search=yes，ai-train=no", "/", "y---n", False),
        ("ai-train=no, ai-train=yes", "/", "----n", False),
        ("ai-train=no\n/blog/ search=yes", "/blog/a", "y---n", False),
        ("ai-train=no\n/blog/ ai-train=yes", "/blog/a", "----y", False),
        ("/新闻/ ai-train=no", "/%E6%96%B0%E9%97%BB/1", "----n", False),
        ("/private ai-train=no", "/%70rivate", "----n", False),
        ("ai-train=true", "/", "-----", True),
        ("train-ai=no", "/", "-----", True),
        ("teleport=yes", "/", "-----", False),
    ],
)
def test_content_signal(text, target, expected, malformed):
    reading = parse_content_signal(stated(text))
    assert (row(reading, target=target), bool(reading.faults)) == (expected, malformed)


@pytest.mark.parametrize(
    ("text", "target", "expected", "malformed"),
    [
        ("train-ai=n;since=2025, search=y, ai-use=n", "/", "y--nn", False),
        ("train-ai=n, train-ai=y", "/", "----y", False),
        ("train-ai=n\ntrain-ai=y", "/", "----n", False),
        ("train-ai=n\n/a/ search=y", "/a/1", "y----", False),
        ("train-ai=n\n/a/ train-ai=yes", "/a/1", "----n", True),
        ("train-ai=n\n/a/", "/a/1", "----n", True),
        ('train-ai="n"', "/", "-----", True),
        ("train-ai", "/", "-----", True),
        ("search=y, Train-AI=n", "/", "-----", True),
        ("ai-train=n", "/", "-----", True),
        ("tdm=n", "/", "-----", True),
    ],
)
def test_content_usage(text, target, expected, malformed):
    reading = parse_content_usage(stated(text))
    assert (row(reading, target=target), bool(reading.faults)) == (expected, malformed)


def tdm(location, value):
    return {"location": location, "tdm-reservation": value}


@pytest.mark.parametrize(
    ("document", "target", "expected", "malformed"),
    [
        ([tdm("/open/", 0), tdm("/", 1)], "/open/a", "-yyyy", False),
        ([tdm("/*.pdf$", 1)], "/a/b.pdf", "-nnnn", False),
        ([tdm("/News/", 1)], "/news/", "-----", False),
        ([tdm("/", "1")], "/", "-nnnn", True),
        ([tdm("news/", 1)], "/news/1", "-nnnn", True),
        ([tdm("/a", "0"), tdm("/", 1)], "/a", "-nnnn", True),
        ([tdm("/", False)], "/", "-----", True),
        ([{"tdm-reservation": 0}, 7], "/", "-----", True),
        (tdm("/", 1), "/", "-nnnn", True),
        (tdm("/", 0), "/", "-----", True),
        ({"code": 404, "path": "/.well-known/tdmrep.json"}, "/", "-----", False),
        ("Cannot GET /.well-known/tdmrep.json", "/", "-----", False),
        ('[{"location": "/", "tdm-reservation": 1},]', "/", "-----", True),
        ('[{"location": "/", "tdm_reservation": 1}]', "/", "-----", True),
        pytest.param("[" * 100_000 + '"tdm-reservation"', "/", "-----", True, id="deep"),
    ],
)
def test_tdmrep_file(document, target, expected, malformed):
    reading = parse_tdmrep_file(document if isinstance(document, str) else json.dumps(document), URL)
    assert (row(reading, target=target), bool(reading.faults)) == (expected, malformed)


def content(*licences, url="/", attributes=""):
    return f'<content url="{url}" {attributes}>{"".join(f"<license>{terms}</license>" for terms in licences)}</content>'


def rsl(contents):
    return f'<rsl xmlns="https://rslstandard.org/rsl">{contents}</rsl>'


def permits(tokens, kind="usage"):
    return f'<permits type="{kind}">{tokens}</permits>'


def prohibits(tokens, kind="usage"):
    return f'<prohibits type="{kind}">{tokens}</prohibits>'


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (content(permits("all")), "yyyyy"),
        (content(prohibits("ai-all")), "---nn"),
        (content(permits("all") + prohibits("ai-train")), "yyyyn"),
        (content(permits("ai-input") + prohibits("ai-all")), "nnnyn"),
        (content(permits("search") + prohibits("search")), "nnnnn"),
        (content(permits("all")) + content(prohibits("ai-train"), url="/a/"), "yyyyn"),
        (content(permits("all"), url="/a/") + content(prohibits("all")), "yyyyy"),
        (content(prohibits("all"), url="/b/"), "-----"),
        (content(prohibits("all"), url="https://www.example.com/a/"), "nnnnn"),
        (content(permits("all"), url="https://example.org/"), "-----"),
        (content(permits("search"), permits("ai-train") + '<payment type="crawl"/>'), "ynnnn"),
        (content(permits("all") + '<payment type="free"/>'), "yyyyy"),
        (content(permits("all") + "<payment><custom>/ask</custom></payment>"), "nnnnn"),
        (content('<payment type="attribution"/>'), "nnnnn"),
        (content(permits("all"), attributes='server="https://example.org"'), "nnnnn"),
        (content(permits("all") + prohibits("commercial", "user")), "yynyy"),
        (content(prohibits("train-ai,ai-use")), "---nn"),
    ],
)
def test_rsl(contents, expected):
    reading = parse_rsl(rsl(contents), URL, ORIGIN)
    assert (row(reading, target="/a/1"), reading.faults) == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html><p>Home</p></html>",
        rsl(""),
        rsl(content(permits("all")))[:-3],
        rsl(content(permits("all") + '<prohibit type="usage">ai-train</prohibit>')),
        rsl(content(permits("all") + "<prohibits>ai-train</prohibits>")),
        '<!DOCTYPE rsl [<!ENTITY a "all">]>' + rsl(content(permits("&a;"))),
    ],
)
def test_an_invalid_rsl_document_licenses_nothing(text):
    reading = parse_rsl(text, URL, ORIGIN)
    assert (row(reading), len(reading.faults)) == ("nnnnn", 1)


def test_rsl_may_declare_any_encoding():
    text = '\n<?xml version="1.0" encoding="GBK"?><!-- 许可 -->' + rsl(content(permits("all")))
    assert row(parse_rsl(text, URL, ORIGIN)) == "yyyyy"


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("User-Agent: *\nDisallow: /", "/a", "-nn-n"),
        ("\ufeffuser-agent: *\r\ndisallow: *\r\n", "/a", "-nn-n"),
        ("Disallow: /", "/a", "-nn-n"),
        ("User-Agent: GPTBot\nDisallow: /", "/a", "-----"),
        ("User-Agent: *\nDisallow: *.jpg\nAllow: /", "/a.jpg?w=2", "-nn-n"),
        ("User-Agent: *\nDisallow: *.h\nAllow: /", "/a.html", "-yy-y"),
        ("Site-Name: Shop", "/", "----n"),
        ("Training: allow\nIndexing: deny", "/", "n---y"),
        ("Training: allow\nScraping: deny", "/", "-nnnn"),
        ("Training: yes", "/", "----n"),
        ("Training: conditional\nTraining-Allow: /free/*", "/free/1", "----y"),
        ("Training: conditional\nTraining-Allow: /free/*", "/paid/1", "----n"),
        ("Training: deny\nTraining-Allow: /free/*", "/free/1", "----n"),
        ("Training: deny\nAgent: AcmeBot\n  Training: allow", "/", "----y"),
        ("Training: allow\nAgent: *\n\tTraining: deny", "/", "----n"),
        ("Agent: GPTBot\n  Training: deny\nTraining: allow", "/", "----y"),
        ("Site-Name: Shop\nAgent: GPTBot\nTraining: allow", "/", "----n"),
        ("User-agent: GPTBot\nTraining: allow\n\nUser-agent: *\nTraining: deny", "/", "----n"),
        ("Not found", "/", "-----"),
    ],
)
def test_ai_txt(text, target, expected):
    assert row(*parse_ai_txt(text.encode(), URL, "acmebot"), target=target) == expected


def directives(value, media_type="text/html"):
    headers = [("X-Robots-Tag", value), ("Content-Type", media_type)]
    exchange = Exchange(url=URL, headers=headers, started_at=NEW_YEAR_2026)
    return read_directives(robots_directives(headers, None, "acmebot"), exchange)


@pytest.mark.parametrize(
    ("value", "media_type", "expected"),
    [
        ("NoAI", "text/html", "---nn"),
        ("noimageai, noarchive", "text/html", "-----"),
        ("noimageai", "image/png", "----n"),
        ("unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT", "text/html", "n----"),
        ("unavailable_after: Wednesday, 03-Dec-25 13:09:53 GMT", "text/html", "n----"),
        ("unavailable_after: 3 Dec 2025", "text/html", "n----"),
        ("unavailable_after: 2026-01-02T00:00:00Z", "text/html", "-----"),
        ("unavailable_after: soon", "text/html", "-----"),
    ],
)
def test_directives(value, media_type, expected):
    assert row(directives(value, media_type)) == expected


def test_licence_links():
    header = '</a,b.css>; rel=preload, </l.xml>; type="application/rsl+xml"; REL="license", </cc>; rel=license'
    page = Page(URL, b'<link rel=license href=/mit><a rel="noopener License" href=/by>BY</a><a href=/no>no</a>')
    links = licence_links(Exchange(url=URL, headers=[("Link", header)]), page)
    assert [(link.url.removeprefix(ORIGIN), link.is_rsl) for link in links] == [
        ("/l.xml", True),
        ("/cc", False),
        ("/mit", False),
    ]
    assert licence_anchors(page) == [f"{ORIGIN}/by"]


PIECES = ["train-ai", "ai-train", "Training", "Agent", "unavailable_after", "tdm-reservation", "2025", "n", "no"]
NOISE = st.lists(st.sampled_from([*PIECES, *' \n=,;:/*$"[]{}<>%@?(\x00é']), max_size=25).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(NOISE)
def test_text_without_a_word_of_consent_never_allows(text):
    readings = [
        parse_content_signal(stated(text)),
        parse_content_usage(stated(text)),
        parse_tdmrep_file(text, URL),
        parse_tdmrep_file(json.dumps([tdm(text, text)]), URL),
        parse_rsl(rsl(content(permits(text), url=text)), URL, ORIGIN),
        directives(f"unavailable_after: {text}"),
        *parse_ai_txt(text.encode(), URL, "acmebot"),
    ]
    assert not any("y" in row(reading) for reading in readings)


def test_a_gzipped_ai_txt_reads_like_a_plain_one():
    text = b"\n" * 500 + b"Agent: otherbot\n  Training: allow\nTraining: deny\nIndexing: allow\n"
    readings = parse_ai_txt(gzip.compress(text), URL, "acmebot")
    assert row(*readings) == row(*parse_ai_txt(text, URL, "acmebot"))
    assert "y" in row(*readings)
