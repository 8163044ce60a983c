"""Line breaks for Chinese, which has no spaces to break at."""

import re
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.containers import Lines
from rich.text import Text

# A wide character, a run of narrow ones or a short [default], with the punctuation that may not be parted from it.
_UNBROKEN = re.compile(r"[（“]*(?:\[[^\]]{0,20}\]|[\u2e80-\uffef]|[^\s\u2e80-\uffef]+|\s)[，。、；：！？）”]*\s*")


def line_starts(text: str, width: int) -> list[int]:
    """Where each line after the first begins. A word that is wider than a line is left whole."""
    starts = []
    used = 0
    for piece in _UNBROKEN.finditer(text):
        word = piece[0].rstrip()
        if used and used + cell_len(word) > width:
            starts.append(piece.start())
            used = 0
        used += cell_len(piece[0])
    return starts


def wrapped(text: str, width: int) -> list[str]:
    starts = [0, *line_starts(text, width)]
    ends = [*starts[1:], len(text)]
    return [text[start:end].rstrip() for start, end in zip(starts, ends, strict=True)]


class WideText(Text):
    """rich takes a Chinese sentence for one word, and moves all of it to the next line."""

    def wrap(self, console: Console, width: int, **style: Any) -> Lines:
        if style.get("no_wrap"):
            return super().wrap(console, width, **style)
        lines = Lines()
        for paragraph in self.split(allow_blank=True):
            for line in paragraph.divide(line_starts(paragraph.plain, width)):
                line.rstrip()
                lines.extend(line.wrap(console, width, **style))
        return lines
