"""A document as one HTML file that needs no network and no script. `_tag` escapes all that is not `Markup`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from markupsafe import Markup, escape

from siterecon.formats.quantities import duration_text
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.language import Language, current_language, translate
from siterecon.report.text import clean
from siterecon.report.translation import translated_document

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
# Shapes differ as well as colours, for print and for readers who cannot tell red from green.
_ICONS: dict[d.Tone, str] = {
    "good": "M7 12.5l3.5 3.5L17 8.5",
    "caution": "M12 6.5v7M12 17.5v.01",
    "bad": "M7 12h10",
    "unknown": "M9 9.5a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1-1.5 1.9M12 17.5v.01",
    "neutral": "M12 10.5v7M12 6.5v.01",
}
_VOID = ("meta", "link")
_LANGUAGE_TAGS = {Language.ENGLISH: "en", Language.CHINESE: "zh-Hans"}
_STYLESHEET = Path(__file__).with_name("report.css")
_MOST_SECTIONS_WITHOUT_CONTENTS = 5


_Content: TypeAlias = str | Iterable["_Content"]


def _markup(content: _Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(clean(content))
    return "".join(map(_markup, content))


def _tag(selector: str, /, *content: _Content, **attributes: object) -> Markup:
    """`selector` is a name with its classes, such as `p.lead`."""
    name, *classes = selector.split(".")
    if classes:
        attributes = {"class": " ".join(classes)} | attributes
    written = "".join(_attribute(key, value) for key, value in attributes.items())
    if name in _VOID:
        return Markup(f"<{name}{written}>")
    return Markup(f"<{name}{written}>{_markup(content)}</{name}>")


def _attribute(key: str, value: object) -> str:
    name = key.replace("_", "-")
    return f' {name}="{escape(clean(value))}"'


def to_html(document: d.Document) -> str:
    document = translated_document(document)
    head = [
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("meta", name="referrer", content="no-referrer"),
        _tag("title", f"{document.verdict.badge.text}: {document.subject} · {document.kind}"),
        _tag("link", rel="icon", href="data:,"),
        _tag("style", Markup(_STYLESHEET.read_text("utf-8"))),
    ]
    header = _tag(
        "header",
        _tag("p.kind", document.kind),
        _tag("h1", document.subject),
        _tag("p.byline", _text(document.byline)),
    )
    parts = [
        _verdict(document.verdict),
        _figures(document.figures) if document.figures else "",
        _contents(document.sections),
        *map(_section, document.sections),
    ]
    main = _tag("main", _lines(parts))
    footer = _tag("footer", _text(document.footer))
    body = _tag("body", header, main, footer)
    language = _LANGUAGE_TAGS[current_language()]
    page = _tag("html", _tag("head", _lines(head)), body, lang=language)
    return f"<!doctype html>\n{page}\n"


def _contents(sections: Iterable[d.Section]) -> str:
    links = [_tag("a", section.title, href=f"#{_anchor(section)}") for section in sections if section.blocks]
    if len(links) <= _MOST_SECTIONS_WITHOUT_CONTENTS:
        return ""
    return _tag("nav", links, aria_label=translate(msg("Contents")))


def _lines(parts: Iterable[_Content]) -> _Content:
    return ((Markup("\n"), part) for part in parts)


def _anchor(section: d.Section) -> str:
    return section.title.lower().replace(" ", "-")


def _verdict(verdict: d.Verdict) -> Markup:
    icon = _tag(
        "svg.icon",
        _tag("circle", cx=12, cy=12, r=12),
        _tag("path", d=_ICONS[verdict.badge.tone]),
        viewBox="0 0 24 24",
        aria_hidden="true",
    )
    words = _tag("div", _tag("h2", verdict.badge.text), _tag("p", verdict.headline))
    score = "" if verdict.score is None else _gauge(verdict.score)
    top = _tag("div.top", icon, words, score)
    reasons = _tag("div.reasons", _blocks(verdict.blocks)) if verdict.blocks else ""
    return _tag(f"section.verdict.{verdict.badge.tone}", top, reasons)


def _gauge(score: int) -> Markup:
    ring = {"cx": 32, "cy": 32, "r": 29, "pathLength": 100}
    return _tag(
        "svg.gauge",
        _tag("circle", **ring),
        _tag("circle.earned", stroke_dasharray=f"{score} 100", transform="rotate(-90 32 32)", **ring),
        _tag("text.number", str(score), x=32, y=35),
        _tag("text", translate(msg("score")), x=32, y=47),
        viewBox="0 0 64 64",
        role="img",
        aria_label=translate(msg("Score: {score} of 100", score=score)),
    )


def _section(section: d.Section) -> Markup:
    content = _tag("div", _tag("p.lead", _text(section.summary)), _blocks(section.blocks))
    brief = "" if section.blocks else ".brief"
    return _tag(f"section.part{brief}", _tag("h2", section.title), content, id=_anchor(section))


def _text(text: d.Text) -> _Content:
    return map(_inline, d.inlines(text))


def _inline(inline: d.Inline) -> str:
    match inline:
        case d.Span(text, "verbatim"):
            return text
        case d.Span(text, "muted"):
            return _tag("span.muted", text)
        case d.Span(text, style):
            return _tag(style, text)
        case d.Badge(text, tone):
            return _tag(f"span.badge.{tone}", text)
        case d.Link(text, url):
            return _tag("a", text, href=url)
    return inline


def _blocks(blocks: Iterable[d.Block]) -> _Content:
    return _lines(map(_block, blocks))


def _block(block: d.Block) -> Markup:  # noqa: C901  # one case for each kind of block
    match block:
        case d.Paragraph(text):
            return _tag("p", _text(text))
        case d.Heading(text):
            return _tag("h3", text)
        case d.Quote(text, source, is_code):
            caption = _tag("figcaption", _text(source))
            if is_code:
                return _tag("figure.quote.line", _tag("blockquote", _tag("code", text)), caption)
            return _tag("figure.quote", _tag("blockquote", text), caption)
        case d.Facts(rows):
            return _tag("dl.facts", (_fact(label, value) for label, value in rows))
        case d.Table():
            return _table(block)
        case d.Figures(figures):
            return _figures(figures)
        case d.Bars(title, bars):
            heading = _tag("h3", title) if title else ""
            return _tag("figure", heading, _tag("div.bars", map(_bar, bars)))
        case d.Interval():
            return _interval(block)
        case d.Timeline():
            return _timeline(block)
        case d.Listing():
            return _listing(block)
        case d.Snippet(lines):
            return _tag("pre", Markup("\n".join(map(_markup, lines))))
        case d.Note(badge, text, blocks):
            content = _tag("div", _tag("p", _text(text)), _blocks(blocks))
            return _tag("div.note", _inline(badge), content)
        case d.Details(summary, blocks):
            return _tag("details", _tag("summary", summary), _blocks(blocks))


def _fact(label: str, value: d.Text) -> _Content:
    return _tag("dt", label), _tag("dd", _text(value))


def _figures(figures: Iterable[d.Figure]) -> Markup:
    tiles = [
        _tag("div", _tag("dt", figure.label), _tag("dd.value", figure.value), _tag("dd", figure.detail))
        for figure in figures
    ]
    return _tag("dl.figures", tiles)


def _table(table: d.Table) -> Markup:
    """A phone shows each row of a wide table as a card, and takes the labels from `data-label`."""
    columns = []
    for number, heading in enumerate(table.headings):
        kind = ".number" if number in table.numeric else ""
        columns.append((kind, heading))

    def row_of(cells: Iterable[d.Text]) -> Markup:
        pairs = zip(columns, cells, strict=True)
        return _tag("tr", (_tag(f"td{kind}", _text(cell), data_label=heading) for (kind, heading), cell in pairs))

    head = _tag("thead", _tag("tr", (_tag(f"th{kind}", heading) for kind, heading in columns)))
    body = _tag("tbody", _lines(map(row_of, table.rows)))
    return _tag("table.wide" if len(columns) > 3 else "table", head, body)


def _percent(share: float) -> str:
    return f"{max(0, min(share, 1)):.1%}"


def _bar(bar: d.Bar) -> _Content:
    track = _tag("rect.track", width="100%", height=10, rx=3)
    filled = _tag("rect", width=_percent(max(bar.share, 0.006) if bar.share else 0), height=10, rx=3)
    chart = _tag(f"svg.{bar.tone}", track, filled, height=10, aria_hidden="true")
    return _tag("span", bar.label), chart, _tag("span.number", bar.value)


def _interval(interval: d.Interval) -> Markup:
    low, estimate, high = (count / interval.high for count in (interval.low, interval.estimate, interval.high))
    anchor = "middle"
    if estimate < 0.1:
        anchor = "start"
    elif estimate > 0.9:
        anchor = "end"
    amount = f"{interval.estimate:,}"
    label = translate(msg("about {amount}", amount=amount))
    description = msg(
        "About {estimate:,}, between {low:,} and {high:,}",
        estimate=interval.estimate,
        low=interval.low,
        high=interval.high,
    )
    return _tag(
        "svg.interval",
        _tag("rect.track", y=25, width="100%", height=10, rx=3),
        _tag("rect.range", x=_percent(low), y=25, width=_percent(high - low), height=10, rx=3),
        _tag("circle", cx=_percent(estimate), cy=30, r=7),
        _tag("text.estimate", label, x=_percent(estimate), y=14, text_anchor=anchor),
        _tag("text", f"{interval.low:,}", x=_percent(low), y=53, text_anchor="end" if low > 0.5 else "start"),
        _tag("text", f"{interval.high:,}", x="100%", y=53, text_anchor="end") if low < 0.85 else "",
        height=58,
        role="img",
        aria_label=translate(description),
    )


def _timeline(timeline: d.Timeline) -> Markup:
    seconds, count = timeline.points[-1]
    seconds = seconds or 1.0
    permitted = 1 + seconds * timeline.limit_per_second if timeline.limit_per_second else 0
    top = max(count, min(round(permitted), 2 * count), 1)  # a far higher limit leaves the chart at its top

    def line(kind: str, points: Iterable[tuple[float, float]]) -> Markup:
        """The plot is 100 by 100, and its y axis points down."""
        corners = []
        for moment, total in points:
            x = 100 * moment / seconds
            y = 100 - 100 * total / top
            corners.append(f"{x:.2f},{y:.2f}")
        return _tag(kind, points=" ".join(corners))

    duration = translate(duration_text(seconds))
    description = msg(
        "{name}: {count:,} in {duration}", name=timeline.name, count=count, duration=duration_text(seconds)
    )
    plot = _tag(
        "svg",
        line("polygon", [(timeline.points[0][0], 0), *timeline.points, (seconds, 0)]),
        line("polyline", timeline.points),
        line("polyline.limit", [(0, 1), (seconds, permitted)]) if permitted else "",
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        aria_label=translate(description),
    )
    counts = _tag("div.counts", _tag("span", f"{top:,}"), _tag("span", "0"))
    legend = [_tag("span.key", timeline.name)]
    if permitted:
        legend.append(_tag("span.key.limit", timeline.limit_name))
    start = translate(duration_text(0))
    times = _tag("div.times", _tag("span", start), _tag("span", legend), _tag("span", duration))
    return _tag("figure", _tag("h3", timeline.title), _tag("div.timeline", counts, plot, times))


def _listing(listing: d.Listing) -> Markup:
    rows = []
    previous = 0
    for number, text in listing.lines:
        if previous and number != previous + 1:
            rows.append(_tag("div", _tag("code", "…"), data_line=""))
        name = "mark" if number in listing.marked else "div"
        rows.append(_tag(name, _tag("code", text), data_line=number))
        previous = number
    return _tag(f"div.listing.{listing.tone}", _lines(rows))
