"""Results go to standard output; progress, logs and errors to standard error."""

import logging
import sys
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING

from siterecon.report.language import translate

if TYPE_CHECKING:
    from rich.console import Console, RenderableType


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class _Notes(logging.Handler):
    as_json = False

    def emit(self, record: logging.LogRecord) -> None:
        from siterecon.fleet.context import current_site

        fields = dict(getattr(record, "fields", {}))
        if current_site.get():
            fields = {"site": current_site.get()} | fields
        note(record.getMessage(), record.levelname.lower(), **fields)


_notes = _Notes()


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def show(view: "RenderableType") -> None:
    console().print(view)


def show_line(message: str) -> None:
    """Never wrapped, and without the cost of loading rich."""
    from siterecon.report.text import clean

    print(clean(translate(message)))


def show_document(text: str | bytes) -> None:
    """Always in UTF-8, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "replace") if isinstance(text, str) else text)
    sys.stdout.flush()


def show_json(value: object) -> None:
    from siterecon.report.text import clean_json
    from siterecon.storage.files import pretty_json

    show_document(clean_json(pretty_json(value)))


def note(message: str, level: str = "info", **fields: object) -> None:
    from siterecon.report.text import clean

    if _notes.as_json:
        import json
        from datetime import UTC, datetime

        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        text = json.dumps({"time": at, "level": level, "message": message} | fields)
    else:
        text = translate(message)
        if "site" in fields:
            text = f"{fields['site']}: {text}"
        text = "\n".join(map(clean, text.split("\n")))
    print(f"{text}\n", end="", file=sys.stderr, flush=True)  # in one piece, since threads write too


def working(message: str) -> AbstractContextManager[object]:
    """A spinner, where somebody is watching."""
    from siterecon.report.text import plain

    if not is_watched():
        return nullcontext()
    return console(stderr=True).status(plain(message))


def is_watched() -> bool:
    """Whether standard error is for a person at a terminal."""
    return sys.stderr.isatty() and not logs_are_json()


def show_logs(log_format: LogFormat = LogFormat.TEXT) -> LogFormat:
    _notes.as_json = log_format == LogFormat.JSON
    logger = logging.getLogger("siterecon")
    logger.handlers = [_notes]
    logger.propagate = False
    return log_format


def logs_are_json() -> bool:
    return _notes.as_json
