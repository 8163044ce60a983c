"""The numbers by which a block is judged: its own, its neighbours', and those of the boxes around it.

They measure shape and markup, and hardly any wording, so that they hold in every language.
After a change here, in `roles.py` or in `outline.py`, fit the trees again with `benchmarks/content_training.py`.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from siterecon.content.outline import Block, Box, Kind, Outline
from siterecon.content.roles import Role, roles_of

_ABSENT = 2.0  # for a role that no box around the block has. Shares lie between 0 and 1
_LABEL_LENGTH = 40  # what a block has beyond this counts as prose
_NOTE_LENGTH = 12  # a date or a count beside each link of a list is no prose
_CORE_SHARE = 0.6
_NEIGHBOURS = ((-1, 0), (1, 2), (-5, 0), (1, 6))  # ranges of blocks, counted from the one that is judged
STOPS = tuple('.!?。！？…"”')
_APART = (Role.MENU, Role.FOOTER, Role.SIDE, Role.COMMENTS, Role.RELATED, Role.OVERLAY, Role.HIDDEN)
_LEGAL = re.compile(r"©|[Cc]opyright|ights [Rr]eserved|[Cc]ookies|Privacy Policy|版权所有|版權所有|ICP备|责任编辑")


class _Sums:
    """Sums over any range of blocks, in constant time."""

    def __init__(self, values: Iterable[float]) -> None:
        self._before = [0.0, *accumulate(values)]
        self.total = self._before[-1] + 1  # never 0, since shares are divided by it

    def within(self, box: Box) -> float:
        return self._before[box.end] - self._before[box.start]

    def between(self, start: int, end: int) -> float:
        return self._before[end] - self._before[start]


class Measures:
    def __init__(self, outline: Outline, title: str) -> None:
        self._boxes = outline.boxes
        self._blocks = blocks = outline.blocks
        self._title = title
        self._lengths = _Sums(block.length for block in blocks)
        self._roles = _role_shares(outline, _Sums(map(_prose_length, blocks)))
        self._linked = _Sums(map(self._linked_length, blocks))
        prose_lengths = [self._own_prose_length(block) for block in blocks]
        self._prose = _Sums(prose_lengths)
        self._repeats = Counter(block.text for block in blocks)
        self._first_with_text = {block.text: number for number, block in reversed(list(enumerate(blocks)))}
        self._prose_by_path: Counter[int] = Counter()
        for block, length in zip(blocks, prose_lengths, strict=True):
            self._prose_by_path[self._boxes[block.box].path] += int(length)
        self._blocks_by_path = Counter(self._boxes[block.box].path for block in blocks)
        self._wider = self._wider_boxes()
        self._core = self._core_box()
        self.headline = self._headline_number()
        self._with_headline = self._smallest_boxes_holding(self.headline)
        self._with_core = self._smallest_boxes_holding((self._core.start + self._core.end) // 2)
        self._heading_before = self._headings_before()
        self._of_box: dict[int, list[float]] = {}
        self._of_page = [
            self._prose.total,
            self._prose.total / self._lengths.total,
            self._prose.within(self._core) / self._prose.total,
            *(self._share_with(role) for role in (Role.BODY, Role.MAIN, Role.ARTICLE, Role.CARD, Role.POST)),
        ]

    def row(self, number: int) -> list[float]:
        block = self._blocks[number]
        box = self._boxes[block.box]
        return [
            *self._of_text(number, block),
            *self._of_place(number),
            self._prose_by_path[box.path] / self._prose.total,
            self._blocks_by_path[box.path],
            self._prose.within(self._with_headline[block.box]) / self._prose.total,
            self._prose.within(self._with_core[block.box]) / self._prose.total,
            *self._roles[block.box],
            *self._of_surroundings(self._wider[block.box]),
            *self._of_page,
        ]

    def lies_in(self, block: Block, role: Role) -> bool:
        return self._roles[block.box][role] != _ABSENT

    def is_label_in_menu(self, block: Block) -> bool:
        """Whether it has no prose, and lies in a menu, footer or dialog that has little, away from the page's prose."""
        if _prose_length(block) or block.kind is Kind.CODE:
            return False
        if block.length > 0.1 * self._lengths.total or self._lies_in_core(block):
            return False
        shares = self._roles[block.box]
        least_share = min(shares[Role.MENU], shares[Role.FOOTER], shares[Role.OVERLAY])
        return least_share < 0.2

    def _lies_in_core(self, block: Block) -> bool:
        """Never where the core is the whole body."""
        if self._core is self._boxes[0]:
            return False
        return self._core.start <= self._boxes[block.box].start < self._core.end

    def is_menu_beside_prose(self, number: int) -> bool:
        """Whether it is a list of links, outside the box that holds the page's prose."""
        block = self._blocks[number]
        if block.kind not in (Kind.LIST, Kind.TABLE) or block.linked_length < 0.6 * block.length:
            return False
        core = self._core
        length = self._lengths.within(core)
        if core.start <= number < core.end or block.length > 2 * length:
            return False
        return self._linked.within(core) < 0.2 * length

    def _of_text(self, number: int, block: Block) -> list[float]:
        text = block.text
        return [
            block.kind,
            block.length,
            block.length / self._lengths.total,
            self._linked_length(block) / block.length,
            block.length / (block.links + 1),
            text.endswith(STOPS),
            text.endswith(("...", "…", "…]")),
            block.length < 600 and _LEGAL.search(text) is not None,
            self._repeats[text],
            self._first_with_text[text] < number,
        ]

    def _of_place(self, number: int) -> list[float]:
        heading = self._heading_before[number]
        row = [
            self._prose.between(0, number) / self._prose.total,
            self._prose.between(number + 1, len(self._blocks)) / self._prose.total,
            number - self.headline,
            max(self._core.start - number, 0),
            max(number + 1 - self._core.end, 0),
            number - heading,
            self._linked_share(heading, heading + 1),
        ]
        for start, end in _NEIGHBOURS:
            start = max(number + start, 0)
            end = min(number + end, len(self._blocks))
            row.append(self._prose.between(start, end))
            row.append(self._linked_share(start, end))
        return row

    def _linked_share(self, start: int, end: int) -> float:
        return self._linked.between(start, end) / (self._lengths.between(start, end) + 1)

    def _of_surroundings(self, number: int) -> list[float]:
        """Of this box and the next two that hold more."""
        if number not in self._of_box:
            row = []
            outer = number
            for _ in range(3):
                box = self._boxes[outer]
                length = self._lengths.within(box) + 1
                row.append(self._prose.within(box) / self._prose.total)
                row.append(self._linked.within(box) / length)
                row.append(length / (box.end - box.start))
                row.append(box.end - box.start)
                outer = self._wider[box.parent]
            self._of_box[number] = row
        return self._of_box[number]

    def _linked_length(self, block: Block) -> int:
        if self.lies_in(block, Role.LINK):
            return block.length
        return block.linked_length

    def _own_prose_length(self, block: Block) -> float:
        """Prose counts for little in a part that is named as a footer, a comment or the like."""
        shares = self._roles[block.box]
        if min([shares[role] for role in _APART]) < 0.9:
            return _prose_length(block) / 10
        return _prose_length(block)

    def _share_with(self, role: Role) -> float:
        held = sum(block.length for block in self._blocks if self.lies_in(block, role))
        return held / self._lengths.total

    def _wider_boxes(self) -> list[int]:
        """For each box, the nearest one at or above it that has several blocks, and more than its wrappers have."""
        wider = [0] * len(self._boxes)
        for number, box in enumerate(self._boxes):
            parent = self._boxes[box.parent]
            size = box.end - box.start
            if size < 2 or size == parent.end - parent.start:
                wider[number] = wider[box.parent]
            else:
                wider[number] = number
        return wider

    def _core_box(self) -> Box:
        """The innermost box of several blocks that holds most of the prose."""
        core = self._boxes[0]
        least_prose = _CORE_SHARE * self._prose.total
        for box in self._boxes:
            if box.end - box.start > 1 and self._prose.within(box) > least_prose:
                core = box
        return core

    def _headline_number(self) -> int:
        """The block that best repeats the page's title, or else the first `h1`."""
        best_number = self._core.start
        best_score = 0
        for number, block in enumerate(self._blocks):
            score = 0
            if block.length > 8 and block.text in self._title:
                score = block.length * (1 + (block.kind is Kind.HEADING))
            if self._boxes[block.box].element.tag == "h1":
                score += 50
            if score > best_score:
                best_number, best_score = number, score
        return best_number

    def _smallest_boxes_holding(self, block_number: int) -> list[Box]:
        """For each box, the nearest one at or above it that holds that block too."""
        found = [self._boxes[0]]
        for box in self._boxes[1:]:
            found.append(box if box.start <= block_number < box.end else found[box.parent])
        return found

    def _headings_before(self) -> list[int]:
        """For each block, the number of the last heading up to it, or 0."""
        numbers = []
        heading = 0
        for number, block in enumerate(self._blocks):
            if block.kind is Kind.HEADING:
                heading = number
            numbers.append(heading)
        return numbers


def _prose_length(block: Block) -> int:
    unlinked = block.length - block.linked_length
    if block.kind in (Kind.LIST, Kind.TABLE):
        unlinked -= block.links * _NOTE_LENGTH
    return max(unlinked - _LABEL_LENGTH, 0)


def _role_shares(outline: Outline, prose: _Sums) -> list[list[float]]:
    """For each box and role, the share of the page's prose in the nearest box with that role.

    A "sidebar" that holds nearly all of the prose is only a wrapper, and the share tells it from a real one.
    """
    rows = [[_ABSENT] * len(Role)]
    for box in outline.boxes[1:]:
        row = rows[box.parent]
        roles = roles_of(box.element) if box.end > box.start else None
        if roles:
            row = row.copy()
            for role in roles:
                row[role] = prose.within(box) / prose.total
        rows.append(row)
    return rows
