"""URLs that hold a secret are stored masked, and requested with the secrets of the run that comes to them."""

from collections.abc import Callable
from urllib.parse import unquote

from msgspec.structs import replace

from siterecon.crawler.store.database import Database
from siterecon.formats.url_keys import url_key
from siterecon.model.plan import CrawlPlan
from siterecon.net.masking import MASK, Secrets

_TABLE = "CREATE TABLE IF NOT EXISTS secret_urls (url TEXT PRIMARY KEY, template TEXT NOT NULL) WITHOUT ROWID"


class SecretUrls:
    def __init__(self, database: Database, secrets: Secrets) -> None:
        self._db = database.connection
        self.secrets = secrets

    def stored(self, url: str) -> str:
        masked = self.secrets.masked(url)
        if masked != url:
            self._db.execute(_TABLE)
            self._db.execute("REPLACE INTO secret_urls VALUES (?, ?)", (masked, self.secrets.template(url)))
        return masked

    def as_sent(self, url: str) -> str:
        """Without the secret, a parameter that held it is left out. A path that held it keeps the mask."""
        if MASK not in url:
            return url
        self._db.execute(_TABLE)
        row = self._db.execute("SELECT template FROM secret_urls WHERE url = ?", (url,)).fetchone()
        filled = self.secrets.filled(row[0]) if row else None
        if filled:
            return filled
        without_parameter = url_key(url)
        if MASK in unquote(without_parameter):
            return url
        return without_parameter

    def stored_plan(self, plan: CrawlPlan) -> CrawlPlan:
        """The agent stays as it is, since a resumed crawl compares it."""
        return replace(self.secrets.masked_value(_with_urls(plan, self.stored)), agent=plan.agent)

    def plan_as_sent(self, plan: CrawlPlan) -> CrawlPlan:
        return _with_urls(plan, self.as_sent)


def _with_urls(plan: CrawlPlan, change: Callable[[str], str]) -> CrawlPlan:
    entry_points = list(map(change, plan.entry_points))
    return replace(plan, site=change(plan.site), scope=change(plan.scope), entry_points=entry_points)
