"""What both ways of sizing a site give."""

import re
from random import Random

from msgspec import Struct

from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import origin_of, site_of, target_of
from siterecon.model.size import Method

_PORT = re.compile(r":\d+/")
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?|jsp)$")


class Estimate(Struct, frozen=True):
    pages: int | None = None
    low: int | None = None
    high: int | None = None
    method: Method = "unknown"
    basis: str = ""


def seeded(url: str) -> Random:
    """An audit that is replayed must ask for the same pages, and so should one of a copy on another port."""
    return Random(_PORT.sub("/", url, count=1))


def page_key(url: str) -> str:
    """The key by which a crawl tells URLs apart, except that a folder and its index file share one."""
    return _INDEX_FILE.sub("/", url_key(url))


def on_origin(url: str, origin: str) -> str:
    """Sitemaps often name their own site with the other scheme, or with or without `www.`."""
    if _has_port(origin_of(url)) or _has_port(origin):
        return url
    if site_of(url) != site_of(origin + "/"):
        return url
    return origin + target_of(url)


def _has_port(origin: str) -> bool:
    return origin.count(":") > 1


def evenly(shift: float, turn: int) -> float:
    """A point from 0 to 1. Successive turns cover the range more evenly than chance would (the golden ratio)."""
    return (shift + turn * 0.6180339887498949) % 1
