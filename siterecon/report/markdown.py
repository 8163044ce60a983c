"""A document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import quote

from siterecon.formats.quantities import duration_text
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.language import Language, current_language, translate
from siterecon.report.text import clean
from siterecon.report.translation import translated_document

_SPECIAL = re.compile(r"[\\*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^ *(\d*)(?=[-+#=]|(?<=\d)[.)](?: |$))")
_ALERTS: dict[d.Tone, str] = {"good": "TIP", "caution": "WARNING", "bad": "CAUTION", "unknown": "IMPORTANT"}
_BAR_LENGTH = 20
_TIMELINE_ROWS = 8


def to_markdown(document: d.Document) -> str:
    document = translated_document(document)
    verdict = document.verdict
    parts = [
        "# " + _text(_title(document)),
        _prefixed("> ", _alert(verdict)),
        blocks_markdown(verdict.blocks),
        _block(d.Figures(document.figures)) if document.figures else "",
        _paragraph(document.byline),
        *map(_section, document.sections),
        "---",
        _paragraph(document.footer),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _title(document: d.Document) -> str:
    gap = " " if current_language() is Language.ENGLISH else ""
    return _label(document.kind) + gap + document.subject


def _alert(verdict: d.Verdict) -> str:
    stop = ". " if current_language() is Language.ENGLISH else "。"
    words: list[d.Inline] = [verdict.badge, stop, verdict.headline]
    if verdict.score is not None:
        words += [" ", translate(msg("Score: {score} of 100.", score=verdict.score))]
    kind = _ALERTS.get(verdict.badge.tone, "NOTE")
    return f"[!{kind}]\n{_text(words)}"


def _label(text: str) -> str:
    colon = ":" if current_language() is Language.ENGLISH else "："
    return text + colon


def _labelled(label: str, text: d.Text) -> str:
    return _text([d.strong(_label(label)), " ", *d.inlines(text)])


def _section(section: d.Section) -> str:
    if not section.blocks:
        return _labelled(section.title, section.summary)
    return f"## {_text(section.title)}\n\n{_paragraph(section.summary)}\n\n{blocks_markdown(section.blocks)}"


def escaped(text: str) -> str:
    # An entity for the backtick, since even an escaped one can close a code span.
    return _SPECIAL.sub(r"\\\g<0>", clean(text)).replace("`", "&#96;")


def _fence(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest_run + 1)


def _inline(inline: d.Inline, in_table: bool) -> str:
    match inline:
        case d.Span(text, "code") if text.strip():
            return _code_span(text, in_table)
        case d.Span(text, "strong") | d.Badge(text):
            return f"**{escaped(text.strip())}**"
        case d.Span(text):
            return escaped(text)
        case d.Link(text, url):
            return f"[{escaped(text)}]({quote(url, safe=':/?#@!$&+,;=%')})"
    return escaped(inline)


def _code_span(text: str, in_table: bool) -> str:
    fence = _fence(text, 1)
    text = clean(text)
    if in_table:
        text = text.replace("|", "\\|")
    if len(fence) > 1:
        text = f" {text} "
    return fence + text + fence


def _text(text: d.Text, in_table: bool = False) -> str:
    return "".join(_inline(inline, in_table) for inline in d.inlines(text))


def _paragraph(text: d.Text) -> str:
    return _BLOCK_START.sub(r"\1\\", _text(text).strip())


def _prefixed(prefix: str, text: str) -> str:
    lines = [prefix + line for line in text.split("\n")]
    return "\n".join(line.rstrip() for line in lines)


def blocks_markdown(blocks: Iterable[d.Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: d.Block) -> str:  # noqa: C901  # one case for each kind of block
    match block:
        case d.Paragraph(text):
            return _paragraph(text)
        case d.Heading(text):
            return f"### {_text(text)}"
        case d.Quote(text, source, is_code):
            words = d.code(text) if is_code else text
            return _prefixed("> ", f"{_paragraph(words)}\\\n— {_text(source)}")
        case d.Facts(rows):
            return "\n".join(f"- {_labelled(label, value)}" for label, value in rows)
        case d.Table(headings, rows, numeric):
            return _table(headings, rows, numeric)
        case d.Figures(figures):
            values = [d.strong(figure.value) for figure in figures]
            details = [figure.detail for figure in figures]
            return _table([figure.label for figure in figures], [values, details])
        case d.Bars(title, bars):
            drawn = [(bar.label, bar.value, "█" * round(bar.share * _BAR_LENGTH)) for bar in bars]
            return _table([title, "", ""], drawn, [1])
        case d.Interval(low, estimate, high):
            english = (msg("Low"), msg("Estimate"), msg("High"))
            headings = [translate(heading) for heading in english]
            return _table(headings, [[f"{low:,}", d.strong(f"{estimate:,}"), f"{high:,}"]])
        case d.Timeline():
            return _timeline(block)
        case d.Listing():
            return _listing(block)
        case d.Snippet(lines, language):
            return _fenced(lines, language)
        case d.Note():
            return _note(block)
        case d.Details(summary, blocks):
            return f"<details><summary>{escape(clean(summary))}</summary>\n\n{blocks_markdown(blocks)}\n\n</details>"


def _note(note: d.Note) -> str:
    """One item of a list, with its blocks indented below it."""
    item = _text([note.badge, " · ", *d.inlines(note.text)])
    below = blocks_markdown(note.blocks)
    if below:
        item += f"\n\n{below}"
    return "-" + _prefixed("  ", item)[1:]


def _listing(listing: d.Listing) -> str:
    last_number, _ = listing.lines[-1]
    width = len(str(last_number))
    lines = []
    for number, text in listing.lines:
        mark = ">" if number in listing.marked else " "
        lines.append(f"{mark} {number:>{width}}  {text}")
    return _fenced(lines, "text")


def _table(headings: Sequence[str], rows: Iterable[Sequence[d.Text]], numeric: Sequence[int] = ()) -> str:
    rule = ["---"] * len(headings)
    for column in numeric:
        rule[column] = "--:"
    return "\n".join(map(_table_row, [headings, rule, *rows]))


def _table_row(cells: Iterable[d.Text]) -> str:
    line = " | ".join(_text(cell, in_table=True) for cell in cells)
    return f"| {line} |"


def _fenced(lines: Iterable[str], language: str) -> str:
    text = "\n".join(clean(line).rstrip() for line in lines)
    return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"


def _timeline(timeline: d.Timeline) -> str:
    step = len(timeline.points) // _TIMELINE_ROWS + 1
    from_the_last = timeline.points[::-step]
    rate = timeline.limit_per_second
    rows = []
    for seconds, count in reversed(from_the_last):
        permitted = translate(msg("any"))
        if rate:
            permitted = f"{1 + seconds * rate:,.0f}"
        rows.append((translate(duration_text(seconds)), f"{count:,}", permitted))
    return _table([translate(msg("After")), timeline.name, timeline.limit_name], rows, [0, 1, 2])
