"""Every URL that a crawl has found, and what became of it."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import msgspec
from msgspec import Struct

from siterecon.crawler.selection import Selection
from siterecon.crawler.store.database import Database
from siterecon.crawler.store.memory import Memory
from siterecon.crawler.store.secret_urls import SecretUrls
from siterecon.formats.html import MAX_LINKS, Page
from siterecon.formats.robots.matching import normalise
from siterecon.formats.url_keys import url_key
from siterecon.formats.urls import folder_of, site_of
from siterecon.model.crawl import PageRecord
from siterecon.model.messages import msg

# Priorities: the lower goes first.
FIRST = -(1 << 40)
LAST = 1 << 40

NAMED = -1  # in place of a chain: a sitemap or a redirect names the URL, so no guess leaves it out

_KEYS_UPDATED = "keys hold session parameters"  # a fact in the store
_NOTE = "="  # starts the key of a row that only gives a line of skipped.jsonl, and is never queued
_AFTER_ANY_KEY = "\U0010ffff"
_REMEMBERED = 300_000
_CLEAR_DAY = 36 * 3600  # sitemaps give bare dates and wrong time zones
_ADD = """
INSERT INTO urls (key, url, host, depth, priority, chain, asset, referrer, state, reason)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET
    chain = min(chain, excluded.chain), asset = max(asset, excluded.asset), depth = min(depth, excluded.depth),
    url = iif(record IS NULL AND length(excluded.url) < length(url), excluded.url, url),
    priority = min(priority, excluded.priority), state = iif(state = 'skipped', 'queued', state), reason = NULL
WHERE excluded.state = 'queued' AND ifnull(reason, '') NOT IN ('action', 'log-out') AND (
    reason IN ('nofollow', 'form', 'soft-404')
    OR excluded.chain <= 0 AND chain > excluded.chain
    OR excluded.asset > asset OR excluded.depth = 0 AND depth > 0
    OR record IS NULL AND (excluded.depth < depth OR length(excluded.url) < length(url))
)
"""
_QUEUED = "SELECT id, url, host, depth, chain, asset, referrer, record FROM urls WHERE state = 'queued'"
_decode = msgspec.json.Decoder(PageRecord).decode


class Job(Struct, frozen=True):
    id: int
    url: str
    host: str
    depth: int
    chain: int
    asset: bool
    referrer: str | None
    stored: bytes | None

    @property
    def earlier(self) -> PageRecord | None:
        """What an earlier run or attempt recorded."""
        return _decode(self.stored) if self.stored else None


class Frontier:
    """Takes and gives URLs as they are sent, and stores them masked."""

    def __init__(self, database: Database, secret_urls: SecretUrls, selection: Selection) -> None:
        self.is_refreshing = False
        self.memory = Memory(database)
        self._database = database
        self._db = database.connection
        self._secret_urls = secret_urls
        self._secrets = secret_urls.secrets
        self._selection = selection
        self._known: set[int] = set()  # 64-bit hashes; they spare the database most of the links on a page

    def unknown(self, urls: Iterable[str]) -> list[str]:
        """May still hold URLs that `add` will find to be known."""
        known = self._known
        return [url for url in urls if hash(url) not in known]

    def never_found(self, urls: list[str]) -> list[str]:
        """Exact, and slower than `unknown`."""
        return [url for url in urls if self._state_of(url) is None]

    def covers(self, url: str) -> bool:
        """Whether the crawl has the URL's content, will ask for it, or has found that it adds nothing."""
        return self._state_of(url) in ("queued", "fetched", "variant")

    def _state_of(self, url: str) -> str | None:
        """For a skipped URL, the reason."""
        row = self._db.execute(
            "SELECT CASE WHEN state = 'skipped' THEN reason WHEN status >= 400 THEN 'failed' ELSE state END"
            " FROM urls WHERE key = ?",
            (url_key(self._secrets.masked(url)),),
        ).fetchone()
        return row[0] if row else None

    def add(
        self,
        urls: list[str],
        depth: int,
        referrer: str | None = None,
        *,
        page: Page | None = None,
        chain: int = 0,
        asset: bool = False,
        priority: int | None = None,
        skipped_as: str | None = None,
    ) -> None:
        """A URL that was skipped gets another chance when it is found in a better way, or without a tracking tag."""
        selection = self._selection
        if priority is None:
            priorities = selection.priorities(urls, depth, page)
        else:
            priorities = [priority] * len(urls)
        referrer = referrer and self._secrets.masked(referrer)
        rows = []
        tagged = []  # with a tracking tag or a session id
        for url, rank in zip(urls, priorities, strict=True):
            reason = skipped_as or selection.why_outside(url, asset)
            state = "skipped" if reason else "queued"
            stored = self._secret_urls.stored(url)
            key = url_key(stored)
            rows.append((key, stored, site_of(url), depth, rank, chain, asset, referrer, state, reason))
            is_tagged = key != stored and key != normalise(stored)
            if is_tagged and not reason:
                tagged.append((key, stored))
        self._db.executemany(_ADD, rows)
        for key, stored in tagged:
            (kept,) = self._db.execute("SELECT url FROM urls WHERE key = ?", (key,)).fetchone()
            if kept != stored:
                self.note_spelling(stored, kept, depth, referrer)
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        if chain <= 0 and not (asset or skipped_as):
            self._known.update(map(hash, urls))

    def note_spelling(self, url: str, taken_as: str, depth: int, referrer: str | None) -> None:
        """`url` is not requested, since `taken_as` stands for it."""
        detail = msg("taken as {url}", url=self._secrets.masked(taken_as))
        self._add_note(url, "same-page", detail, depth, referrer)

    def _add_note(self, url: str, reason: str, detail: str, depth: int, referrer: str | None) -> None:
        stored = self._secrets.masked(url)
        referrer = referrer and self._secrets.masked(referrer)
        self._db.execute(
            "INSERT OR IGNORE INTO urls"
            " (key, url, host, depth, priority, chain, asset, referrer, state, reason, detail)"
            " VALUES (?, ?, ?, ?, 0, 0, 0, ?, 'skipped', ?, ?)",
            (_NOTE + stored, stored, site_of(url), depth, referrer, reason, detail),
        )

    def cut_links(self, first: str, depth: int, found_on: str) -> None:
        """One row stands for all the links of a page that are past the limit."""
        detail = msg("its page has over {count:,} links; this one and those after it were not read", count=MAX_LINKS)
        self._add_note(first, "links", detail, depth, found_on)

    def reopen_variants(self) -> None:
        """One of a family that was given up has brought something new, so they are all judged again."""
        self._db.execute("UPDATE urls SET state = 'queued' WHERE state = 'skipped' AND reason = 'variant'")

    def fetched_from(self, referrer: str) -> list[str]:
        """The pages below the referrer's folder that were first found on it, and that no sitemap names."""
        masked = self._secrets.masked(referrer)
        folder = url_key(folder_of(masked))
        rows = self._db.execute(
            "SELECT url FROM urls WHERE key > ? AND key < ? AND referrer = ?"
            " AND state = 'fetched' AND depth > 0 AND chain >= 0 AND NOT asset",
            (folder, folder + _AFTER_ANY_KEY, masked),
        )
        return [self._secret_urls.as_sent(url) for (url,) in rows]

    def drop(self, url: str, reason: str, detail: str) -> None:
        """A fetched URL leaves the results. Its reply stays in the WARC."""
        self._db.execute(
            "UPDATE urls SET state = 'skipped', reason = ?, detail = ?, status = NULL, record = NULL, warc = NULL,"
            " change = NULL WHERE key IN (?, ?)",
            (reason, detail, *self._keys(url)),
        )

    def bar(self, url: str, why: str, found_on: str, depth: int) -> None:
        """A link that acts is never requested again, however else it is found."""
        self.add([url], depth, found_on, skipped_as="action")
        self._db.execute(
            "UPDATE urls SET state = iif(state = 'fetched', state, 'skipped'), reason = 'action', detail = ?"
            " WHERE key IN (?, ?) AND depth > 0",
            (self._secrets.masked(why), *self._keys(url)),
        )
        self._known.add(hash(url))

    def lift_nofollow(self, is_granted: Callable[[str], bool]) -> None:
        rows = self._db.execute("SELECT id, url FROM urls WHERE state = 'skipped' AND reason = 'nofollow'").fetchall()
        granted = [(row_id,) for row_id, url in rows if is_granted(url)]
        self._db.executemany("UPDATE urls SET state = 'queued', reason = NULL WHERE id = ?", granted)

    def add_assets(self, urls: list[str], needed_by: PageRecord) -> None:
        if urls:
            self.add(urls, needed_by.depth + 1, needed_by.url, asset=True, priority=FIRST)

    def next_jobs(self, host: str, count: int, taken: Collection[int]) -> list[Job]:
        """Jobs stay queued until they are finished, so a crash loses none."""
        rows = self._db.execute(f"{_QUEUED} AND host = ? ORDER BY priority, id LIMIT ?", (host, count + len(taken)))
        free = [row for row in rows if row[0] not in taken]
        return [self._job(row) for row in free[:count]]

    def queued(self, url: str) -> Job | None:
        stored = self._secrets.masked(url)
        row = self._db.execute(f"{_QUEUED} AND key = ? AND url = ?", (url_key(stored), stored)).fetchone()
        return self._job(row) if row else None

    def skip_job(self, job: Job, reason: str, detail: str | None = None) -> None:
        """By its row, since the secrets in its URL may have changed since it was stored."""
        self._skip("id = ?", (job.id,), reason, detail)
        if reason != "robots":
            return
        earlier = job.earlier
        if earlier and earlier.sha256:
            # Only 404, 410 or a move ends a stored page, but this copy must not pass for a current one.
            earlier.error = msg("robots.txt now closes it, so the stored copy is kept")
            self._db.execute("UPDATE urls SET record = ? WHERE id = ?", (msgspec.json.encode(earlier), job.id))

    def skip(self, url: str, reason: str, detail: str | None = None) -> None:
        self._skip("key IN (?, ?)", self._keys(url), reason, detail)

    def _skip(self, where: str, values: tuple[object, ...], reason: str, detail: str | None) -> None:
        self._db.execute(
            f"UPDATE urls SET state = 'skipped', reason = ?, detail = ? WHERE {where} AND state = 'queued'",
            (reason, self._secrets.masked_value(detail), *values),
        )
        if reason == "reserved":  # what an earlier run took from it leaves the results
            self._db.execute(f"UPDATE urls SET status = NULL, record = NULL, warc = NULL WHERE {where}", values)

    def requeue(self, url: str, priority: int) -> None:
        """Under this spelling of the URL, since a redirect may have added a session id."""
        self._db.execute(
            "UPDATE urls SET state = 'queued', priority = ?, url = ? WHERE key IN (?, ?)",
            (priority, self._secret_urls.stored(url), *self._keys(url)),
        )

    def note_lastmod(self, url: str, lastmod: float) -> None:
        key = url_key(self._secrets.masked(url))
        if self.is_refreshing:
            self._settle_by_date(key, lastmod)
        self._db.execute("UPDATE urls SET lastmod = ? WHERE key = ?", (lastmod, key))

    def _settle_by_date(self, key: str, lastmod: float) -> None:
        """No request is needed if the date has not moved and the page was fetched after it."""
        row = self._db.execute(
            "SELECT record FROM urls WHERE key = ? AND state = 'queued' AND status = 200 AND depth > 0"
            " AND ifnull(lastmod = ?, TRUE)",
            (key, lastmod),
        ).fetchone()
        if row is None:
            return
        record = _decode(row[0])
        is_newer = record.fetched_at.timestamp() > lastmod + _CLEAR_DAY
        if is_newer and not record.error:
            self._db.execute("UPDATE urls SET state = 'fetched', change = 'unchanged' WHERE key = ?", (key,))

    def reopen(self, hosts: Collection[str], with_traps: bool) -> None:
        """For a new run: rules and options may have changed, and what failed may work now."""
        self.memory.prepare()
        self._db.execute("UPDATE urls SET state = 'queued', priority = ? WHERE state = 'failed'", (LAST,))
        listed = "(SELECT value FROM json_each(:hosts))"
        values = {"hosts": msgspec.json.encode(list(hosts)).decode(), "traps": with_traps}
        self._db.execute(
            f"UPDATE urls SET state = 'queued' WHERE state = 'skipped' AND host IN {listed}"
            " AND reason NOT IN ('action', 'form', 'nofollow', 'log-out', 'redirects', 'same-page', 'links')"
            " AND (reason NOT IN ('trap', 'variant', 'soft-404') OR :traps)",
            values,
        )
        self._db.execute(
            f"UPDATE urls SET state = 'skipped', reason = 'scope' WHERE state = 'queued' AND host NOT IN {listed}",
            values,
        )

    def begin_round(self, refresh: bool) -> bool:
        """Whether a new refresh begins. One that was stopped goes on, asked for or not."""
        self.is_refreshing = bool(self._database.fact("refreshing", bool))
        if self.is_refreshing or not refresh:
            return False
        if not self._db.execute("SELECT 1 FROM urls WHERE state = 'fetched'").fetchone():
            return False
        self._queue_stored()
        self.is_refreshing = True
        self._database.remember("refreshing", True)
        return True

    def end_round(self) -> None:
        """Every page within the budget is up to date, so the next refresh starts afresh."""
        if self.is_refreshing:
            self._database.remember("refreshing", False)

    def _queue_stored(self) -> None:
        """What is stored goes first, so that a page budget is spent on it."""
        self._db.execute("UPDATE urls SET change = NULL WHERE change IS NOT NULL")
        self._db.execute("UPDATE urls SET state = 'skipped' WHERE state = 'fetched' AND reason = 'action'")
        self._db.execute("UPDATE urls SET state = 'queued', priority = ? + depth WHERE state = 'fetched'", (FIRST,))

    def _job(self, row: tuple[Any, ...]) -> Job:
        row_id, url, *rest = row
        return Job(row_id, self._secret_urls.as_sent(url), *rest)

    def _keys(self, url: str) -> tuple[str, str]:
        """A URL may have been stored before a part of it was known to be a secret."""
        return url_key(self._secrets.masked(url)), url_key(url)


def update_keys(database: Database) -> None:
    """Release 0.1.0 left `sid=` and its like out of a URL's key."""
    if database.fact(_KEYS_UPDATED, bool):
        return
    rows = database.connection.execute("SELECT id, url FROM urls WHERE instr(url, '=') AND reason IS NOT 'same-page'")
    keys = [(url_key(url), row_id) for row_id, url in rows]
    database.connection.executemany("UPDATE OR IGNORE urls SET key = ? WHERE id = ?", keys)
    database.remember(_KEYS_UPDATED, True)
