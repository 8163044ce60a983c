"""Which file holds each URL of a crawl."""

from functools import lru_cache
from posixpath import relpath
from urllib.parse import quote

from siterecon.crawler.store import Store
from siterecon.formats.file_names import Names
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import folder_of, origin_of, path_of
from siterecon.model.crawl import PageRecord
from siterecon.net.redirects import MAX_REDIRECTS

_CUT_SIZES = (20 << 20, 200 << 20)  # 0.1.0 stored the start of a larger file
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")


def type_of(record: PageRecord) -> str:
    """What a browser would take the reply for."""
    declared = record.content_type or ""
    path = path_of(record.url).lower()
    if declared.endswith(("javascript", "ecmascript")):
        return "text/javascript"
    if declared not in _VAGUE_TYPES:
        return declared
    if path.endswith(".js"):
        return "text/javascript"
    if path.endswith(".css"):
        return "text/css"
    looks_like_page = record.title is not None or path.endswith(("/", ".html", ".htm"))
    if looks_like_page and not declared:
        return "text/html"
    return declared


class Layout:
    """The URL that was found first gets the plainest name."""

    def __init__(self, store: Store, site: str) -> None:
        self.files: dict[str, str] = {}  # each path, and the URL whose reply is written to it
        self._paths: dict[str, str] = {}  # by `url_key`
        self._redirects = store.pages.redirects()
        self.link = lru_cache(maxsize=65_536)(self._link)
        names = Names(origin_of(site))
        kept = [
            (url_key(record.url), record.url, type_of(record), record.sha256 or "")
            for record in store.pages.kept_records()
            if not _is_cut_off(record)
        ]
        for key, *_ in kept:
            names.folder(key)
        for key, url, media_type, sha256 in kept:
            # Equal pages may share a file only if their relative links mean the same.
            path = names.file(key, media_type, sha256 + folder_of(key))
            self._paths[key] = path
            self.files.setdefault(path, url)

    def path(self, url: str) -> str | None:
        key = url_key(url)
        for _ in range(MAX_REDIRECTS + 1):
            if key not in self._redirects:
                break
            key = url_key(self._redirects[key])
        return self._paths.get(key)

    def _link(self, folder: str, url: str) -> str | None:
        """A reference to the URL's file from a file in `folder`."""
        path = self.path(url)
        return path and quote(relpath(f"/{path}", f"/{folder}"), safe="/@=")


def _is_cut_off(record: PageRecord) -> bool:
    """Part of a page is still worth reading, but part of any other file is better fetched from the site."""
    return bool(record.error) and record.size in _CUT_SIZES and record.content_type != "text/html"
