"""Links to other views of known pages. They are no pages, but a crawl tries some of each sort before it knows that."""

import math
import re
from collections import defaultdict
from collections.abc import Callable

from siterecon.formats.revisions import hashes_in, without_hashes
from siterecon.formats.shapes import section_of, shape_of, variations_of
from siterecon.formats.urls import target_of

_TRIES = 7  # about as many of a family as a crawl takes before it gives the rest up
_NUMBERED_ITEM = re.compile(r"[^/]/\d+(?:/|$)")
_BY_NAME = re.compile(
    r"/feed/?$|[?&;](?:o|sort|sort_?by|order|order_?by|replytocom|share|print|add-to-cart|oldid|action)=",
    re.IGNORECASE,
)


def is_named_as_view(url: str) -> bool:
    return bool(_BY_NAME.search(target_of(url)))


class Views:
    """`is_known` tells the URLs that count as pages."""

    def __init__(self, is_known: Callable[[str], bool]) -> None:
        self._is_known = is_known
        self._by_family: defaultdict[str, set[str]] = defaultdict(set)
        self._hashes: set[str] = set()
        self._at_any_revision: set[str] = set()

    def takes(self, url: str) -> bool:
        """Whether the link is a view, which is then counted."""
        is_view = is_named_as_view(url) or self._is_known_revision(url) or self._varies_a_page(url)
        if is_view:
            self._by_family[_family_of(url)].add(url)
        return is_view

    def _is_known_revision(self, url: str) -> bool:
        """Whether a link into a repository only combines a revision and a file that earlier links have named."""
        hashes = hashes_in(url)
        if not hashes:
            return False
        file = without_hashes(url)
        is_known = not self._hashes.isdisjoint(hashes) and file in self._at_any_revision
        self._hashes.update(hashes)
        self._at_any_revision.add(file)
        return is_known

    def _varies_a_page(self, url: str) -> bool:
        """It combines two known filters, or adds a parameter to a page that its path already names by number."""
        if "?" not in url or hashes_in(url):
            return False
        plainer_urls = {variation.plainer for variation in variations_of(url)}
        known = {plainer for plainer in plainer_urls if plainer and self._is_known(plainer)}
        if len(known) > 1:
            return True
        address = url.partition("?")[0]
        return address in known and _NUMBERED_ITEM.search(address) is not None

    def requests(self, scale: float) -> int:
        """`scale` is the site's pages for each that was read."""
        total = 0.0
        for urls in self._by_family.values():
            if len(urls) == 1:  # such as the site's one feed, which more pages would not multiply
                total += 1
                continue
            count = len(urls) * scale
            # After its tries a crawl makes spot checks, and each gap between them is one longer than the last.
            with_spot_checks = math.sqrt(_TRIES**2 + 2 * count)
            total += min(count, with_spot_checks)
        return round(total)


def _family_of(url: str) -> str:
    """The same on every page of a folder."""
    if hashes_in(url):
        return section_of(url)
    kind, _, query = shape_of(url).partition("?")
    folder = kind.removesuffix("/").rpartition("/")[0]
    return f"{folder}?{query}"
