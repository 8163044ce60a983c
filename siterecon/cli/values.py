"""Option values as people type them."""

import re
from pathlib import Path

from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_AMOUNT = r"(\d+(?:\.\d+)?)\s*"
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_PREFIXES = ("", "k", "m", "g", "t")


def parse_duration(text: str) -> float:
    found = re.fullmatch(_AMOUNT + "(s|sec|m|min|h|d|)", text.strip().lower())
    if found is None:
        raise InputError(msg("{text!r} is not a length of time. Write it as 90, 30m or 8h.", text=text))
    amount, unit = found.groups()
    return float(amount) * _SECONDS[unit[:1]]


def parse_size(text: str) -> int:
    found = re.fullmatch(_AMOUNT + "([kmgt]?)(i?)b?", text.strip().lower())
    if found is None:
        raise InputError(msg("{text!r} is not a size. Write it as 500MB or 2GB.", text=text))
    amount, prefix, is_binary = found.groups()
    step = 1024 if is_binary else 1000
    unit_bytes: int = step ** _PREFIXES.index(prefix)
    return int(float(amount) * unit_bytes)


def pairs(values: list[str], separator: str, option: str) -> dict[str, str]:
    """The error does not repeat the value, which may be a secret."""
    if any(separator not in value for value in values):
        raise InputError(
            msg(
                "Each {option} needs a name and a value, with {separator!r} between them.",
                option=option,
                separator=separator,
            )
        )
    return dict(value.split(separator, 1) for value in values)


def url_lines(path: Path) -> list[str]:
    """One URL or path a line, or a table's column of them."""
    from siterecon.formats.site_list import file_cells
    from siterecon.storage.files import read_bytes

    urls = []
    for cell in file_cells(read_bytes(path), str(path), paths=True):
        if "\ufffd" in cell.text and cell.kind != "title":
            raise InputError(
                msg("{path}, line {line} is not in UTF-8. Save the file as UTF-8.", path=path, line=cell.line)
            )
        first_word = cell.text.partition(" ")[0]
        is_title = cell.kind == "title" and "/" not in first_word
        if cell.kind == "address" and cell.text.lower().startswith(("http://", "https://", "/")):
            urls.append(cell.text)
        elif not is_title:
            raise InputError(
                msg(
                    "{path}, line {line}: {text!r} is not a URL. Start it with https:// or /.",
                    path=path,
                    line=cell.line,
                    text=cell.text[:80],
                )
            )
    if not urls:
        raise InputError(msg("{path} holds no URLs. Write one a line, starting with https:// or /.", path=path))
    return urls
