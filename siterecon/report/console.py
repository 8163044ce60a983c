"""The blocks of a document in the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from siterecon.report import document as d
from siterecon.report.language import translate
from siterecon.report.text import plain, text_class, verbatim
from siterecon.report.translation import translated_inline

LABEL_WIDTH = 10

_COLOURS: dict[d.Tone, str] = {
    "good": "green",
    "caution": "yellow",
    "bad": "red",
    "unknown": "magenta",
    "neutral": "cyan",
}
_STYLES = {"code": "", "strong": "bold", "muted": "dim", "verbatim": ""}


class Page:
    """Groups of lines with an empty line between them, and no padding at the ends of lines for a pipe to keep."""

    def __init__(self, *groups: RenderableType | None) -> None:
        self._parts: list[RenderableType] = []
        for group in groups:
            if group is None:
                continue
            if self._parts:
                self._parts.append("")
            self._parts.append(group)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for segments in Segment.split_lines(console.render(Group(*self._parts), options)):
            line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            yield line


def text_view(text: d.Text) -> Text:
    return text_class().assemble(*map(_inline, d.inlines(text)), overflow="fold")


def _inline(inline: d.Inline) -> Text:
    shown = translated_inline(inline)
    match shown:
        case d.Span(text, style):
            return verbatim(text, _STYLES[style])
        case d.Badge(text, tone):
            return verbatim(text, _COLOURS[tone])
        case d.Link(text):
            return verbatim(text)
    return verbatim(shown)


def verdict_view(verdict: d.Verdict, subject: str) -> RenderableType:
    word = verbatim(f" {translate(verdict.badge.text).upper()} ", f"bold reverse {_COLOURS[verdict.badge.tone]}")
    return Group(Text.assemble(word, " ", plain(subject, "bold")), plain(verdict.headline))


def labelled(rows: Iterable[tuple[RenderableType, RenderableType]], label_width: int | None = None) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, min_width=label_width)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def columns(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(translate(heading), overflow="fold")
    return table


def blocks_view(blocks: Sequence[d.Block], label_width: int | None = None) -> Group:
    """Shows paragraphs, quotes, facts and notes. Charts and folded parts are left to the reports."""
    parts: list[RenderableType] = []
    for are_notes, run in groupby(blocks, lambda block: isinstance(block, d.Note)):
        if are_notes:
            rows = [_note(note) for note in run if isinstance(note, d.Note)]
            parts.append(labelled(rows, label_width))
        else:
            parts += filter(None, (_block(block, label_width) for block in run))
    return Group(*parts)


def _note(note: d.Note) -> tuple[RenderableType, RenderableType]:
    return text_view(note.badge), Group(text_view(note.text), blocks_view(note.blocks))


def _block(block: d.Block, label_width: int | None) -> RenderableType | None:
    match block:
        case d.Paragraph(text):
            return text_view(text)
        case d.Quote(text, source, is_code):
            where = (text_view(source).plain, "dim")
            if is_code:
                return text_class().assemble(verbatim(text, "italic"), "  ", where, overflow="fold")
            return text_class().assemble(verbatim(f"“{text}”", "italic"), "\n", where, overflow="fold")
        case d.Facts(rows, has_verbatim_labels):
            shown = verbatim if has_verbatim_labels else plain
            return labelled(((shown(label, "bold"), text_view(value)) for label, value in rows), label_width)
    return None
