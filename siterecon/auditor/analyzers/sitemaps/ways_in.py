"""Feeds, APIs, downloads and structured data that a site advertises. Nothing here makes a request."""

import re
from collections.abc import Iterator
from typing import Literal

from siterecon.auditor.analyzers.sitemaps.walk import FEED_TYPES
from siterecon.auditor.probe import Probe
from siterecon.formats.html import Page
from siterecon.formats.urls import path_of
from siterecon.model.messages import msg
from siterecon.model.size import WayIn

_Found = tuple[Literal["feed", "api", "download", "json-ld"], str, str]

_MOST_OF_A_KIND = 5
_API_RELATIONS = {
    "https://api.w.org/": msg("WordPress REST API"),
    "service-desc": msg("API description"),  # RFC 8631
    "service-doc": msg("API documentation"),
    "api-catalog": msg("API catalogue"),  # RFC 9727
}
_BY_URL: list[tuple[Literal["feed", "api", "download"], str, str]] = [
    ("api", msg("OpenAPI description"), r"/(?:openapi|swagger)(?:\.json|\.ya?ml|-ui(?:\.html)?|)/?$|/api-docs/?$"),
    ("api", msg("OAI-PMH repository"), r"/oai(?:-?pmh|2)?(?:/request)?/?$"),
    (
        "api",
        msg("API documentation"),
        r"^https?://(?:api|developers?|open)\.[^/]+/$|^https?://[^/]+/(?:api|developers?)/?$",
    ),
    ("feed", "Feed", r"/(?:feed|rss|atom)(?:\.xml|\.php|/)?$|\.(?:rss|atom)$"),
    ("download", msg("Data download"), r"^https?://dumps?\.|/(?:dumps?|datasets?|open-?data|bulk(?:-?data)?)/?$"),
    (
        "download",
        msg("Data file"),
        r"\.(?:csv|tsv|jsonl|ndjson|parquet|sqlite|sql|warc|zim)(?:\.(?:gz|bz2|xz|zst|zip))?$",
    ),
]
_BULK_TEXT = re.compile(
    r"bulk (?:data|download)|data(?:base)? (?:dump|download|export)|open data|download (?:all|th\w+ (?:data|doc))"
    r"|数据下载|批量下载|开放数据|数据开放|打包下载",
    re.IGNORECASE,
)
_JSON_LD_TYPE = re.compile(r'"@type"\s*+:\s*+\[?\s*+"(?:https?://schema\.org/)?(\w{1,40})"')
_SITE_FURNITURE = {"WebSite", "WebPage", "SearchAction", "EntryPoint", "BreadcrumbList", "ListItem", "ImageObject"}


def find_ways_in(probe: Probe, samples: list[Page]) -> list[WayIn]:
    if probe.home is None:
        return _structured_data(samples)
    ways: dict[str, WayIn] = {}
    for kind, name, url in [*_advertised(probe.home), *_linked(probe.home)]:
        kinds = [way.kind for way in ways.values()]
        if kinds.count(kind) >= _MOST_OF_A_KIND:
            continue
        allowed = None
        if url.startswith(probe.origin + "/"):
            allowed = probe.allowed(url)
        ways.setdefault(url, WayIn(kind, name[:100], url, allowed))
    return [*ways.values(), *_structured_data([probe.home, *samples])]


def _advertised(home: Page) -> Iterator[_Found]:
    for url, link in home.related("alternate"):
        if (link.get("type") or "").lower() in (*FEED_TYPES, "application/feed+json"):
            yield "feed", link.get("title") or "Feed", url
    for relation, name in _API_RELATIONS.items():
        for url, _ in home.related(relation):
            yield "api", name, url
    for url, _ in home.related("edituri"):
        if path_of(url).endswith("/api.php"):
            yield "api", msg("MediaWiki API"), url.partition("?")[0]


def _linked(home: Page) -> Iterator[_Found]:
    patterns = [(kind, name, re.compile(pattern, re.IGNORECASE)) for kind, name, pattern in _BY_URL]
    for url, text in home.anchors[:2000]:
        if _BULK_TEXT.search(text):
            yield "download", text, url
        address = url.partition("?")[0]
        for kind, name, pattern in patterns:
            if pattern.search(address):
                yield kind, name, url


def _structured_data(pages: list[Page]) -> list[WayIn]:
    """Only the page with the most types of JSON-LD, since nearly every page of such a site has some."""
    richest = max(pages, key=lambda page: len(_json_ld_types(page)), default=None)
    if richest is None:
        return []
    types = _json_ld_types(richest)
    if not types:
        return []
    name = msg("JSON-LD: {types}", types=", ".join(types[:6]))
    return [WayIn("json-ld", name, richest.url, allowed=True)]


def _json_ld_types(page: Page) -> list[str]:
    if "ld+json" not in page.source:
        return []
    text = "".join(script.text for script in page.tree.select('script[type*="ld+json" i]'))
    return [name for name in dict.fromkeys(_JSON_LD_TYPE.findall(text)) if name not in _SITE_FURNITURE]
