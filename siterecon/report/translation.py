"""A document in the reader's language. Quotes, code, links and verbatim spans are left as they are."""

from collections.abc import Sequence

from msgspec.structs import replace

from siterecon.report import document as d
from siterecon.report.language import Language, current_language, translate

_SEPARATORS = {", ": "、", ": ": "："}


def translated_document(document: d.Document) -> d.Document:
    if current_language() is Language.ENGLISH:
        return document
    verdict = document.verdict
    return d.Document(
        kind=translate(document.kind),
        subject=translate(document.subject),
        byline=_text(document.byline),
        verdict=replace(
            verdict, badge=_badge(verdict.badge), headline=translate(verdict.headline), blocks=_blocks(verdict.blocks)
        ),
        figures=[_figure(figure) for figure in document.figures],
        sections=[_section(section) for section in document.sections],
        footer=_text(document.footer),
    )


def translated_inline(inline: d.Inline) -> d.Inline:
    match inline:
        case d.Span(text, "strong" | "muted"):
            return replace(inline, text=translate(text))
        case d.Badge():
            return _badge(inline)
        case d.Link(text, url) if not url.endswith(text):
            return d.Link(translate(text), url)
        case str() if inline in _SEPARATORS and current_language() is Language.CHINESE:
            return _SEPARATORS[inline]
        case str():
            return translate(inline)
    return inline


def _section(section: d.Section) -> d.Section:
    return d.Section(translate(section.title), _text(section.summary), _blocks(section.blocks))


def _text(text: d.Text) -> d.Text:
    shown: list[d.Inline] = []
    follows_full_stop = False
    for inline in d.inlines(text):
        if inline == " " and follows_full_stop:  # Chinese has no space there
            continue
        translated = translated_inline(inline)
        follows_full_stop = isinstance(translated, str) and translated.endswith("。")
        shown.append(translated)
    return shown


def _badge(badge: d.Badge) -> d.Badge:
    return d.Badge(translate(badge.text), badge.tone)


def _figure(figure: d.Figure) -> d.Figure:
    return d.Figure(translate(figure.label), translate(figure.value), translate(figure.detail))


def _bar(bar: d.Bar) -> d.Bar:
    return replace(bar, label=translate(bar.label), value=translate(bar.value))


def _blocks(blocks: Sequence[d.Block]) -> list[d.Block]:
    return [_block(block) for block in blocks]


def _block(block: d.Block) -> d.Block:
    match block:
        case d.Paragraph(text):
            return d.Paragraph(_text(text))
        case d.Heading(text):
            return d.Heading(translate(text))
        case d.Quote():
            return replace(block, source=_text(block.source))
        case d.Facts(rows, has_verbatim_labels=True):
            return replace(block, rows=[(label, _text(value)) for label, value in rows])
        case d.Facts(rows):
            return d.Facts([(translate(label), _text(value)) for label, value in rows])
        case d.Table(headings, rows, numeric):
            cells = [[_text(cell) for cell in row] for row in rows]
            return d.Table([translate(heading) for heading in headings], cells, numeric)
        case d.Figures(figures):
            return d.Figures([_figure(figure) for figure in figures])
        case d.Bars(title, bars):
            return d.Bars(translate(title), [_bar(bar) for bar in bars])
        case d.Timeline(title, points, name, rate, limit_name):
            return d.Timeline(translate(title), points, translate(name), rate, translate(limit_name))
        case d.Note(badge, text, blocks):
            return d.Note(_badge(badge), _text(text), _blocks(blocks))
        case d.Details(summary, blocks):
            return d.Details(translate(summary), _blocks(blocks))
    return block
