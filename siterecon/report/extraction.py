"""An extraction's summary for people: what each table got, and which fields need a look."""

from typing import TYPE_CHECKING

from siterecon.formats.quantities import counted
from siterecon.model.extraction import ExtractionSummary, FieldSummary, TableSummary
from siterecon.model.messages import msg
from siterecon.report import document as d

if TYPE_CHECKING:
    from rich.console import RenderableType


def extraction_sections(summary: ExtractionSummary) -> list[d.Section]:
    """One for each table, and one for the error. Their blocks are of the kinds that the terminal shows too."""
    sections = [_table_section(table) for table in summary.tables]
    if summary.error:
        badge = d.Badge(msg("not written"), "bad")
        sections.append(d.Section(msg("Rows"), [badge, " ", summary.error]))
    return sections


def extraction_view(summary: ExtractionSummary) -> "RenderableType":
    """The tables alone: the command gives the error on standard error."""
    from siterecon.report.console import Page, blocks_view

    def view(section: d.Section) -> "RenderableType":
        return blocks_view([d.Paragraph([d.strong(section.title), ": ", *d.inlines(section.summary)]), *section.blocks])

    return Page(*(view(_table_section(table)) for table in summary.tables))


def _table_section(table: TableSummary) -> d.Section:
    headline: d.Text = [
        msg("{rows} from {pages}, for", rows=counted(table.rows, "row"), pages=counted(table.pages, "page")),
        " ",
        d.code(table.output),
    ]
    fields = []
    if table.items:
        rows = [(field.name, _filling(field, table.items)) for field in table.fields]
        fields.append(d.Facts(rows, has_verbatim_labels=True))
    misfits = [_misfit_note(field) for field in table.fields if field.misfits]
    return d.Section(msg("Table {name}", name=table.name), headline, [*fields, *_notes(table), *misfits])


def _filling(field: FieldSummary, items: int) -> d.Text:
    if field.empty == items:
        return [
            d.Badge(msg("always empty"), "bad"),
            " ",
            msg("in {items}: check its rule", items=counted(items, "item")),
        ]
    empty = msg("never empty")
    if field.empty:
        empty = msg(
            "empty in {empty:,} of {items:,} ({share})",
            empty=field.empty,
            items=items,
            share=_share(field.empty / items),
        )
    if not field.misfits:
        return empty
    misfits = d.Badge(counted(field.misfits, "misfit"), "caution")
    if not field.empty:  # a misfit's cell is empty, so "never empty" would be false
        return [misfits]
    return [empty, ", ", misfits]


def _share(fraction: float) -> str:
    """Never rounded to 0% or 100%, where it can be helped."""
    return f"{fraction:.0%}" if 0.01 <= fraction <= 0.99 else f"{fraction:.2%}"


def _notes(table: TableSummary) -> list[d.Note]:
    if not table.pages:
        return [
            d.Note(
                d.Badge(msg("no pages"), "bad"),
                msg("No stored page of the kind that the rules read, HTML or JSON, matches `urls`."),
            )
        ]
    if not table.items:
        return [d.Note(d.Badge(msg("no items"), "bad"), msg("No page has an item. Check the rule for it."))]
    barren = counted(table.barren_pages, "page")
    repeats = counted(table.repeats, "item")
    conflicts = counted(table.conflicts, "key")
    keyless = counted(table.keyless, "row")
    cut = counted(table.cut_pages, "page")
    note = d.Badge(msg("note"), "neutral")
    check = d.Badge(msg("check"), "caution")
    notes = [
        (table.barren_pages, note, msg("{pages} gave no row.", pages=barren)),
        (table.repeats, note, msg("{items} repeated the key of an earlier row.", items=repeats)),
        (
            table.conflicts,
            check,
            msg("{keys} stood for items that differ. The first was kept; is the key unique?", keys=conflicts),
        ),
        (table.keyless, check, msg("{rows} had an empty key, so repeats among them remain.", rows=keyless)),
        (
            table.cut_pages,
            check,
            msg("{pages} went past a limit of size, beyond which items were left out.", pages=cut),
        ),
    ]
    return [d.Note(badge, text) for count, badge, text in notes if count]


def _misfit_note(field: FieldSummary) -> d.Note:
    blocks: list[d.Block] = []
    for reason in dict.fromkeys(example.reason for example in field.examples):
        sentence = reason[0].upper() + reason[1:]
        blocks.append(d.Paragraph(f"{sentence}:"))
        for example in field.examples:
            if example.reason == reason:
                blocks.append(d.Quote(example.value, d.link(example.url)))
    return d.Note(
        d.Badge(msg("misfit"), "caution"),
        msg("{name}: {values} left empty.", name=field.name, values=counted(field.misfits, "value")),
        blocks,
    )
