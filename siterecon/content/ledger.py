"""What a crawl remembers of each page, in order to tell what its pages share."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

import msgspec

from siterecon.content.pages import Repeats, Traits
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import site_of
from siterecon.model.crawl import PageRecord

MIN_PAGES = 4  # a block is the template's if it is on this many pages, and on more than half of a sample of the site
SAMPLE_PAGES = 200

_TABLES = (
    """CREATE TABLE IF NOT EXISTS content_pages (
        key TEXT PRIMARY KEY,
        site TEXT NOT NULL,
        sha256 TEXT NOT NULL,  -- of the reply that was read
        traits BLOB,  -- NULL for a PDF
        left_out BLOB  -- the repeats that its Markdown was made without
    )""",
    "CREATE INDEX IF NOT EXISTS content_sample ON content_pages (site, sha256)",
)
_FORGET_OUTDATED = """DELETE FROM content_pages WHERE NOT EXISTS (
    SELECT 1 FROM kept_pages WHERE kept_pages.key = content_pages.key
    AND json_extract(CAST(record AS TEXT), '$.sha256') = content_pages.sha256
)"""
# In the order of their hashes, so that the sample does not depend on the order of the crawl.
_SAMPLE = "SELECT traits FROM content_pages WHERE site = ? AND traits IS NOT NULL ORDER BY sha256 LIMIT ?"

_encode = msgspec.msgpack.Encoder().encode
_decode_traits = msgspec.msgpack.Decoder(Traits).decode
_decode_repeats = msgspec.msgpack.Decoder(Repeats).decode


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @classmethod
    def open(cls, db: sqlite3.Connection) -> "Ledger":
        for statement in _TABLES:
            db.execute(statement)
        return cls(db)

    def note(self, record: PageRecord, traits: Traits | None = None, left_out: Repeats | None = None) -> None:
        blobs = (traits and _encode(traits), left_out and _encode(left_out))
        row = (url_key(record.url), site_of(record.url), record.sha256, *blobs)
        self._db.execute("REPLACE INTO content_pages VALUES (?, ?, ?, ?, ?)", row)

    def forget_outdated(self) -> None:
        """Pages that are gone, or have changed since they were read."""
        self._db.execute(_FORGET_OUTDATED)

    def forget_all(self) -> None:
        self._db.execute("DELETE FROM content_pages")

    def knows(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM content_pages WHERE key = ?", (url_key(url),)).fetchone() is not None

    def traits(self, url: str) -> Traits | None:
        blob = self._column("traits", url)
        return _decode_traits(blob) if blob else None

    def left_out(self, url: str) -> Repeats | None:
        blob = self._column("left_out", url)
        return _decode_repeats(blob) if blob else None

    def template_of(self, site: str) -> frozenset[int]:
        # One page under many URLs counts once.
        pages = {traits.marks for traits in self._sample(site)}
        counts = Counter(mark for marks in pages for mark in marks)
        least = max(MIN_PAGES, len(pages) // 2 + 1)
        return frozenset(mark for mark, count in counts.items() if count >= least)

    def _sample(self, site: str) -> Iterator[Traits]:
        return (_decode_traits(blob) for (blob,) in self._db.execute(_SAMPLE, (site, SAMPLE_PAGES)))

    def _column(self, name: str, url: str) -> bytes | None:
        row = self._db.execute(f"SELECT {name} FROM content_pages WHERE key = ?", (url_key(url),)).fetchone()
        return row[0] if row else None
