"""The line on which a policy says something. tomllib keeps no positions."""

import os
import re
from pathlib import Path

from siterecon.config.file import PYPROJECT_NAME
from siterecon.model.gate import Place
from siterecon.storage.files import read_text

_HEADER = re.compile(r"\s*\[\[?([\w.\"' \t-]+)\]\]?\s*(?:#|$)")
_KEY = re.compile(r"\s*[\"']?([\w-]+)[\"']?\s*=")
_STRING = re.compile(r"\"([^\"]*)\"|'([^']*)'|#.*")


def shown_path(path: Path) -> str:
    """Relative to the current folder where it lies below that, as CI systems want it."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100  # `resolve` would follow links out of the checkout
    if absolute.is_relative_to(Path.cwd()):
        return absolute.relative_to(Path.cwd()).as_posix()
    return absolute.as_posix()


class Table:
    """Where a table starts, and the first line of each key and of each text in a key's value."""

    def __init__(self, at: Place) -> None:
        self.at = at
        self._lines: dict[tuple[str, str | None], int] = {}

    def note(self, line: int, key: str, value: str | None = None) -> None:
        self._lines.setdefault((key, value), line)

    def has(self, key: str) -> bool:
        return (key, None) in self._lines

    def place(self, key: str, value: str | None = None) -> Place:
        line_of_key = self._lines.get((key, None), self.at.line)
        return Place(self.at.file, self._lines.get((key, value), line_of_key))


class PolicyLines:
    def __init__(self, tables: dict[str, list[Table]], root: str) -> None:
        self._tables = tables
        self._root = root
        self.top = tables.get(root, tables[""])[0]

    def table(self, name: str, index: int) -> Table:
        """Tables that are written inline all point at their array's key."""
        found = self._tables.get(f"{self._root}.{name}".lstrip("."), [])
        if index < len(found):
            return found[index]
        return Table(self.top.place(name))


def read_lines(path: Path) -> PolicyLines:
    file = shown_path(path)
    table = Table(Place(file))
    tables = {"": [table]}
    key = ""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1):
        header = _HEADER.match(line)
        if header:
            table = Table(Place(file, number))
            name = re.sub(r"[\"'\s]", "", header[1])
            tables.setdefault(name, []).append(table)
            continue
        assigned = _KEY.match(line)
        if assigned:
            key = assigned[1]
            table.note(number, key)
        for text in _STRING.finditer(line):
            table.note(number, key, text[1] or text[2])
    return PolicyLines(tables, "tool.siterecon" if path.name == PYPROJECT_NAME else "")
