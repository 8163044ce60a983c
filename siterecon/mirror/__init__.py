"""A copy of a site that a browser can read from files.

During a crawl the mirror only names the assets that pages need. It is written at the end, since only then is it known
which links have a file to point to.
"""

from functools import cached_property

from msgspec.structs import replace

from siterecon.crawler.file_layout import type_of
from siterecon.crawler.outputs import Output
from siterecon.crawler.store import Store
from siterecon.formats.html import HTML_TYPES, Page
from siterecon.formats.media import is_media_url
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import path_of
from siterecon.mirror.documents import SVG, assets_of, frames_of
from siterecon.mirror.writing import write_mirror
from siterecon.model.crawl import CrawlSummary, Ending, PageRecord
from siterecon.model.exchange import Exchange
from siterecon.model.mirror import MirrorSummary
from siterecon.net.redirects import MAX_REDIRECTS

_REMEMBERED = 100_000  # URLs, so that those which every page needs are not queued again and again
_MAX_FRAME_DEPTH = 3  # of frames that get their assets outside the scope's folder

_TABLES = (
    # The replies whose assets are in the frontier. Both are written in one transaction.
    "CREATE TABLE IF NOT EXISTS mirror_read (url TEXT PRIMARY KEY, sha256 TEXT) WITHOUT ROWID",
    # The frames that were named as assets. One in an ordinary page has the depth 1.
    "CREATE TABLE IF NOT EXISTS mirror_frames (key TEXT PRIMARY KEY, depth INTEGER) WITHOUT ROWID",
)
_WAS_READ = "SELECT 1 FROM mirror_read WHERE url = ? AND sha256 = ?"


class Mirror(Output):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._named: set[str] = set()

    @classmethod
    def start(cls, store: Store) -> "Mirror":
        for statement in _TABLES:
            store.db.execute(statement)
        return cls(store)

    def assets_of(self, record: PageRecord, exchange: Exchange, page: Page | None) -> list[str]:
        """The assets that a kept reply needs, less those that were named lately."""
        self._store.db.execute("REPLACE INTO mirror_read VALUES (?, ?)", (record.url, record.sha256))
        page = page or Page.of(exchange)
        frames = frames_of(page, self._scope) if page else []
        new = [url for url in assets_of(record, exchange, page) + frames if url not in self._named]
        if new and self._stands_in_for_an_asset(record):
            return []
        self._note_frames(frames, record)
        if len(self._named) > _REMEMBERED:
            self._named.clear()
        self._named.update(new)
        return new

    def stored_assets(self) -> list[tuple[PageRecord, list[str]]]:
        """The assets of the replies that runs without a mirror stored."""

        def is_unread(record: PageRecord) -> bool:
            return not self._store.db.execute(_WAS_READ, (record.url, record.sha256)).fetchone()

        found = (
            (record, self.assets_of(record, exchange, None)) for record, exchange in self._store.pages.kept(is_unread)
        )
        return [(record, assets) for record, assets in found if assets]

    def finish(self, summary: CrawlSummary) -> CrawlSummary:
        plan = self._store.plan
        if summary.ending is Ending.INTERRUPTED or plan is None:
            return replace(summary, mirror=MirrorSummary(written=False))
        return replace(summary, mirror=write_mirror(self._store, plan))

    @cached_property
    def _scope(self) -> str:
        plan = self._store.plan
        return plan.scope if plan else ""

    def _stands_in_for_an_asset(self, record: PageRecord) -> bool:
        """Some sites answer for any missing file with one whose relative images are missing too, without end."""
        if not record.referrer:
            return False
        if type_of(record) not in HTML_TYPES:
            return _is_placeholder(record, self._named_by(record))
        if not (self._store.pages.is_asset(record.url) and self._store.pages.is_asset(record.referrer)):
            return False
        return not 0 < self._frame_depth(record.url) <= _MAX_FRAME_DEPTH

    def _named_by(self, asset: PageRecord) -> PageRecord | None:
        """The file that names it, also through redirects."""
        url = asset.referrer
        for _ in range(MAX_REDIRECTS + 1):
            state = url and self._store.pages.state_of(url)
            if not state or not state.record:
                return None
            if not state.record.redirect:
                return state.record
            url = state.record.referrer
        return None

    def _note_frames(self, frames: list[str], parent: PageRecord) -> None:
        if not frames:
            return
        depth = self._frame_depth(parent.url) + 1
        rows = [(url_key(url), depth) for url in frames]
        self._store.db.executemany("INSERT OR IGNORE INTO mirror_frames VALUES (?, ?)", rows)

    def _frame_depth(self, url: str) -> int:
        """0 for a page that is no frame."""
        row = self._store.db.execute("SELECT depth FROM mirror_frames WHERE key = ?", (url_key(url),)).fetchone()
        return row[0] if row else 0


def _is_placeholder(record: PageRecord, parent: PageRecord | None) -> bool:
    """An SVG in place of another type or within an SVG, or a stylesheet that is the same as the one that names it."""
    if parent is None:
        return False
    if type_of(record) == SVG:
        is_named_as_svg = path_of(record.url).lower().endswith(".svg")
        return type_of(parent) == SVG or (is_media_url(record.url) and not is_named_as_svg)
    return type_of(record) == "text/css" and record.sha256 == parent.sha256
