"""The pages that links have revealed, in groups, and how many more the unread ones would reveal. See docs/size.md."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from siterecon.auditor.analyzers.sitemaps.pagination import Listing


class Kind(NamedTuple):
    """Pages that are expected to be alike."""

    depth: int  # clicks from the start page, by the first way found
    is_paged: bool  # a later page of a listing
    shape: str  # of the URL


@dataclass(slots=True, eq=False)
class Node:
    """A page, or all the later pages of a listing."""

    url: str
    kind: Kind
    holders: int = 0  # pages read that link here
    is_read: bool = False
    listing: Listing | None = None

    @property
    def pages(self) -> int:
        if self.listing:
            return len(self.listing.urls) + self.listing.unlinked
        return 1


@dataclass
class Group:
    waiting: list[Node] = field(default_factory=list)
    samples: list[list[Node]] = field(default_factory=list)  # the links of each page that was drawn at random
    listings: list[Listing] = field(default_factory=list)
    live: int = 0
    void: int = 0  # dead, no HTML, or another name of a known page

    @property
    def unread(self) -> int:
        return len(self.waiting) + sum(listing.unlinked for listing in self.listings)

    def links_held_by(self, holders: int) -> list[Node]:
        return [node for links in self.samples for node in links if node.holders == holders]

    @property
    def promise(self) -> float:
        """What one more sample is worth: more in a large group, and where samples keep bringing new links."""
        draws = len(self.samples) + 1
        new_links = sum(node.pages for node in self.links_held_by(1))
        new_links_a_page = (new_links + 1) / draws
        return math.sqrt(self.unread) * new_links_a_page / draws


def unseen_pages(groups: dict[Kind, Group]) -> dict[Node, float]:
    """For each link that only one sampled page holds, the number of unseen pages like it.

    Levels are taken from the top down, since the unseen pages of one level hold links to the next.
    """
    unseen: defaultdict[Node, float] = defaultdict(float)
    unseen_of_kind: defaultdict[Kind, float] = defaultdict(float)
    for kind, group in sorted(groups.items()):
        once = [node for node in group.links_held_by(1) if node.kind.depth > kind.depth]
        unread = group.unread + unseen_of_kind[kind]
        if not once or not unread:
            continue
        # Chao and Lin (2012), for a sample drawn without replacement. Where no link recurs, it scales the sample up.
        recurring = len(group.links_held_by(2))
        drawn_per_unread = len(group.samples) / unread
        more_for_each = len(once) / (recurring + len(once) * drawn_per_unread)
        for node in once:
            unseen[node] += more_for_each * node.pages
            unseen_of_kind[node.kind] += more_for_each * node.pages
    return unseen


def live_shares(groups: dict[Kind, Group]) -> dict[Kind, float]:
    """The share of each group's links that lead to a page. The whole site's share counts as one more of its samples."""
    live = sum(group.live for group in groups.values())
    void = sum(group.void for group in groups.values())
    site_share = live / (live + void)
    shares = {}
    for kind, group in groups.items():
        tried = group.live + group.void
        shares[kind] = (group.live + site_share) / (tried + 1)
    return shares
