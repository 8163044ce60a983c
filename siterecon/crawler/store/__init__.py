"""A crawl's folder. This package alone writes SQL on the table of URLs, and keeps the files in step with it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from siterecon.crawler.store.archive import Archive
from siterecon.crawler.store.database import Database
from siterecon.crawler.store.frontier import Job, update_keys
from siterecon.crawler.store.pages import Pages
from siterecon.crawler.store.replaced import Replaced
from siterecon.crawler.store.secret_urls import SecretUrls
from siterecon.model.crawl import Change, PageRecord
from siterecon.model.plan import CrawlPlan
from siterecon.net.masking import Secrets
from siterecon.storage.files import replacing

PAGES_NAME = "pages.jsonl"
SKIPPED_NAME = "skipped.jsonl"
CHANGES_NAME = "changes.jsonl"

# The most that a kill can make a crawl fetch again.
_COMMIT_PAGES = 32
_COMMIT_SECONDS = 0.5

T = TypeVar("T")
_encode = msgspec.json.Encoder().encode


class Store:
    """Outputs keep tables of their own in `db`, and see the stored pages through its view `kept_pages`."""

    def __init__(self, database: Database, secrets: Secrets) -> None:
        self.database = database
        self.db = database.connection
        self.folder = database.folder
        self.secrets = secrets
        self.secret_urls = SecretUrls(database, secrets)
        self.pages = Pages(database)
        self.archive = Archive(database)
        self.replaced = Replaced(database)
        self._new_lines: list[bytes] = []
        self._unsaved = 0
        self._committed_at = time.monotonic()

    @classmethod
    def open(cls, folder: Path, secrets: Secrets | None = None) -> "Store":
        database = Database.open(folder)
        update_keys(database)
        return cls(database, secrets or Secrets())

    def close(self) -> None:
        """What was not committed is dropped."""
        self.database.close()

    # Facts about the crawl

    def fact(self, name: str, kind: type[T]) -> T | None:
        return self.database.fact(name, kind)

    def remember(self, name: str, value: object) -> None:
        self.database.remember(name, value)

    @property
    def plan(self) -> CrawlPlan | None:
        """As it is stored, with secrets masked. None for a crawl that never began."""
        return self.fact("plan", CrawlPlan)

    def remember_plan(self, plan: CrawlPlan) -> None:
        self.remember("plan", self.secret_urls.stored_plan(plan))

    @property
    def was_refreshed(self) -> bool:
        return self.fact("refreshing", bool) is not None

    # One run

    def begin_run(self) -> None:
        """Undo whatever a crash left beyond the last commit."""
        self.archive.match_database()
        self.write_pages()

    @contextmanager
    def step(self, user_agent: str, now: float) -> Iterator[None]:
        """All or nothing, in the database and the WARC alike."""
        self.archive.prepare(user_agent, now)
        try:
            with self.database.step():
                yield
        except BaseException:
            self.archive.rewind()
            raise

    def keep(self, job: Job, record: PageRecord, failed: bool = False, change: Change | None = None) -> None:
        line = _encode(record)
        self.pages.finish(job.id, line, record.status, failed, change)
        self._unsaved += 1
        if job.stored is None:  # a URL that has a line already waits for the rewrite at the end
            self._new_lines.append(line + b"\n")

    @property
    def commit_is_due(self) -> bool:
        seconds = time.monotonic() - self._committed_at
        return self._unsaved >= _COMMIT_PAGES or seconds > _COMMIT_SECONDS

    def commit(self) -> None:
        self.database.commit()
        self._unsaved = 0
        self._committed_at = time.monotonic()
        lines = self._new_lines
        self._new_lines = []
        if lines:
            with (self.folder / PAGES_NAME).open("ab") as file:
                file.write(b"".join(lines))

    def roll_back(self) -> None:
        self.database.roll_back()

    def end_run(self) -> None:
        self.database.commit()
        self._new_lines.clear()
        self.archive.close()
        self.write_pages()
        self._write(SKIPPED_NAME, map(_encode, self.pages.skipped()))
        if self.was_refreshed:
            self._write(CHANGES_NAME, (_encode({"url": url, "change": change}) for url, change in self.pages.changed()))

    def write_pages(self) -> None:
        self._write(PAGES_NAME, self.pages.lines())

    def _write(self, name: str, lines: Iterable[bytes]) -> None:
        with replacing(self.folder / name) as file:
            file.writelines(line + b"\n" for line in lines)
