"""The sites of a run, from arguments and a file, each once."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec import Struct

from siterecon.config.options import FleetOptions
from siterecon.formats.site_list import Cell, file_cells, site_in
from siterecon.model.errors import InputError
from siterecon.model.fleet import BadEntry, Entry
from siterecon.model.messages import msg
from siterecon.storage.files import read_bytes

EntryMaker = Callable[[str], Entry]  # raises InputError for what is no site

_MAX_WARNINGS = 100

log = logging.getLogger(__name__)


class Listing(Struct, frozen=True):
    entries: list[Entry]
    bad: list[BadEntry]
    duplicates: int


def read_listing(arguments: Iterable[str], many: FleetOptions, of_cell: EntryMaker, of_argument: EntryMaker) -> Listing:
    entries: dict[str, Entry] = {}
    bad: list[BadEntry] = []
    duplicates = 0
    for where, make in _candidates(arguments, many, of_cell, of_argument):
        try:
            entry = make()
        except InputError as error:
            bad.append(BadEntry(where, str(error)))
            if len(bad) <= _MAX_WARNINGS:
                log.warning("%s: %s", where, error)
            continue
        duplicates += entry.name in entries
        entries.setdefault(entry.name, entry)
    if not entries:
        problem = msg("No site was given.")
        if many.input:
            problem = msg("{input} holds no site.", input=many.input)
        raise InputError(
            msg("{problem} Give domains or URLs, such as example.com, or --input with one a line.", problem=problem)
        )
    return Listing(list(entries.values()), bad, duplicates)


def _candidates(
    arguments: Iterable[str], many: FleetOptions, of_cell: EntryMaker, of_argument: EntryMaker
) -> Iterator[tuple[str, Callable[[], Entry]]]:
    def checked(cell: Cell) -> Entry:
        site_in(cell)
        return of_cell(cell.text)

    for number, argument in enumerate(arguments, 1):
        yield msg("Site {number}", number=number), partial(of_argument, argument)
    if many.input is None:
        return
    for cell in file_cells(read_bytes(many.input), str(many.input), column=many.column):
        if cell.kind != "title":
            yield msg("{input}, line {line}", input=many.input, line=cell.line), partial(checked, cell)
        elif cell.line <= _MAX_WARNINGS:
            log.warning(
                msg("{path}, line {line}: no site there, so it is taken as a heading.", path=many.input, line=cell.line)
            )
