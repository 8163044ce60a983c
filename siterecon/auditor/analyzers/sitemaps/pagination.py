"""Numbered pages of a listing, told by their URLs."""

import math
import re
from dataclasses import dataclass, field

_PAGE_NUMBER = re.compile(
    r"(?:[?&](?:(?:cur|current)?_?page(?:d|s|_?no|_?num|_?number|_?index)?|pg|pn|seite|(?P<offset>start|offset))="
    r"|(?<!/)[?&]p="  # `/?p=7` is a WordPress post
    r"|[/_-]page[/_-]?|/index[_-]|/(?:list|forum)[_-](?:\d{1,9}[_-])?)"
    r"(?P<number>\d{1,7})(?=/?(?:$|\?)|&|\.s?html?(?:$|\?))",
    re.IGNORECASE,
)
_GAP = r"(?:\s|&nbsp;|<[^<>]{0,200}>){0,60}+"
_STATED_LAST = (
    rf"(?:[Pp]age{_GAP}\d{{1,6}}{_GAP}(?:of|/)|共(?={_GAP}\d{{1,6}}{_GAP}[页頁])|第{_GAP}\d{{1,6}}{_GAP}/)"
    rf"{_GAP}(\d[\d,]{{0,7}})"
)


def stated_last(html: str) -> int:
    """The 50 of "Page 1 of 50" or "共50页"; 0 if the page does not say."""
    found = re.search(_STATED_LAST, html)
    return int(found[1].replace(",", "")) if found else 0


def page_number(url: str) -> tuple[str, int, bool] | None:
    """The listing (its URL without the number), the number, and whether that counts items instead of pages."""
    found = _PAGE_NUMBER.search(url, url.index("/", 8))
    if found is None:
        return None
    start, end = found.span("number")
    listing = f"{url[:start]}\0{url[end:]}"
    return listing, int(found["number"]), bool(found["offset"])


def first_page(listing: str) -> str:
    """Roughly where a listing starts: enough to tell which listings are of one kind."""
    folder = re.sub(r"[/_-]page[/_-]?\0/?", "/", listing)
    return re.sub(r"[?&]\w+=\0", "", folder).replace("\0", "0")


@dataclass
class Listing:
    counts_items: bool
    urls: dict[int, str] = field(default_factory=dict)  # those that some page links to
    stated_last: int = 0
    end_tried: bool = False  # what seemed the last page was read
    slides: bool = False  # what seemed the last page led on to a later one

    @property
    def last(self) -> str:
        return self.urls[max(self.urls)]

    @property
    def unlinked(self) -> int:
        """The pages that must lie between those linked. Without a second page, the numbers may be ids."""
        step, second = 1, 2
        if self.counts_items:
            step = second = math.gcd(*self.urls)
        if not step or second not in self.urls:
            return 0
        up_to_last_link = (max(self.urls) - second) // step + 1
        later_pages = max(up_to_last_link, self.stated_last - 1)
        linked = sum(number >= second for number in self.urls)
        return later_pages - linked
