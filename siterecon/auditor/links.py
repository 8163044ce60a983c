"""Which links a visit may follow: none that acts on the site, and none marked nofollow without a grant."""

from collections.abc import Collection, Mapping

from siterecon.formats.actions import LinkMarks, action_in_url, mark_links
from siterecon.formats.directives import forbids_following
from siterecon.formats.html import Page
from siterecon.formats.urls import site_of, target_of
from siterecon.model.exchange import Exchange
from siterecon.net.client import Client
from siterecon.permission.grants import grant_covering

_REMEMBERED = 100_000


class LinkRules:
    """`acting` are the URLs that pages have already labelled as actions, each with the reason.

    With `remembers`, it adds those that `marks` finds, for requests that do not pass through a crawl's frontier.
    """

    def __init__(self, client: Client, acting: Mapping[str, str] | None = None, remembers: bool = False) -> None:
        self._remembers = remembers
        self.acting = dict(acting or {})
        self._client = client

    def action_of(self, url: str, start_url: str) -> str | None:
        """Why a request for `url` would act on the site. The user's own start URL is exempt, wherever it has moved."""
        reason = self.acting.get(url) or action_in_url(url, self._client.credentials.in_use)
        if reason and _place(url) == _place(start_url):
            return None
        return reason

    def marks(self, exchange: Exchange, page: Page, urls: Collection[str]) -> LinkMarks:
        """Those of the page's links, among `urls`, that are not to be followed from it."""
        marks = mark_links(page, urls, self._client.credentials.in_use)
        acting = {url: why for url, why in marks.acting.items() if url != page.url}  # as in href="#"
        if self._remembers and len(self.acting) < _REMEMBERED:
            self.acting.update(acting)
        nofollow = marks.nofollow
        if self.says_nofollow(exchange, page):
            nofollow = set(urls) - marks.forms
        return LinkMarks(acting, marks.forms, {url for url in nofollow if not self.is_granted(url)})

    def says_nofollow(self, exchange: Exchange, page: Page | None) -> bool:
        return forbids_following(exchange.headers, page, self._client.identity.fetches_as)

    def is_granted(self, url: str) -> bool:
        """A grant lifts nofollow for the URLs that it covers, and never the rule on actions."""
        return grant_covering(self._client.visitor.grants, url, self._client.clock.now()) is not None


def _place(url: str) -> tuple[str, str]:
    return site_of(url), target_of(url).rstrip("/")
