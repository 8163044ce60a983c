"""`--help` with its options grouped by topic, in the reader's language. typer groups only through the slow rich."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import pairwise, takewhile
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from siterecon.cli.converting import convert_plainly
from siterecon.cli.output import note
from siterecon.config.flags import Topic
from siterecon.model.errors import ExitCode, InputError
from siterecon.model.messages import msg
from siterecon.report.language import Language, current_language, set_language, translate

_UsageError: Any = typer.BadParameter.__base__  # typer does not export it
_MAX_NAME_WIDTH = 30


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _look_ahead_for_language(args)
        convert_plainly(self, ctx)
        if not args:
            return super().parse_args(ctx, args)  # shows the help
        with _usage_errors_translated():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_errors_translated():
            return super().invoke(ctx)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, _in_language(formatter))


class GroupedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        convert_plainly(self, ctx)
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, _in_language(formatter))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        titles = [msg("Arguments"), msg("Options"), *(topic.value for topic in Topic)]
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in titles}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record:
                groups[_title(parameter)].append(record)
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _title(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return msg("Arguments")
    return parameter.rich_help_panel or msg("Options")


def _look_ahead_for_language(args: list[str]) -> None:
    """Help and usage errors are shown before the options have been read."""
    set_language(None)
    words = []
    for argument in takewhile(lambda each: each != "--", args):
        words += argument.split("=", 1)
    for word, following in pairwise(words):
        if word == "--lang":
            with suppress(InputError):  # the command reports it
                set_language(following)


@contextmanager
def _usage_errors_translated() -> Iterator[None]:
    try:
        yield
    except _UsageError as error:
        if current_language() is Language.ENGLISH:
            raise
        note(msg("Error: {error}", error=error.format_message()), "error")
        if error.ctx:
            note(msg("Try '{command} --help' for help.", command=error.ctx.command_path))
        raise typer.Exit(ExitCode.USAGE) from None


def _in_language(formatter: Any) -> Any:
    return formatter if current_language() is Language.ENGLISH else _TranslatingFormatter(formatter)


class _TranslatingFormatter:
    """Wraps the lines itself, since typer's formatter takes every character to be one column wide."""

    def __init__(self, formatter: Any) -> None:
        self._formatter = formatter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._formatter, name)

    def write_usage(self, program: str, arguments: str = "") -> None:
        usage = f"{program} {arguments}"
        self._formatter.write(translate(msg("Usage: {usage}", usage=usage)) + "\n")

    def section(self, title: str) -> AbstractContextManager[None]:
        section: AbstractContextManager[None] = self._formatter.section(translate(title))
        return section

    def write_text(self, text: str) -> None:
        indent = " " * self._formatter.current_indent
        paragraphs = [self._lines(paragraph, indent) for paragraph in help_paragraphs(text)]
        self._formatter.write("\n".join(paragraphs))

    def write_dl(self, rows: Sequence[tuple[str, str]]) -> None:
        name_width = min(max(len(name) for name, _ in rows), _MAX_NAME_WIDTH)
        margin = " " * self._formatter.current_indent
        indent = margin + " " * (name_width + 2)
        for name, text in rows:
            lines = self._lines(text, indent)
            if len(name) > name_width:
                self._formatter.write(f"{margin}{name}\n{lines}")
            else:
                self._formatter.write(f"{margin}{name:{name_width}}  {lines.removeprefix(indent)}")

    def _lines(self, text: str, indent: str) -> str:
        from siterecon.report.language.wrapping import wrapped

        lines = wrapped(translate(text), self._formatter.width - len(indent))
        return "".join(f"{indent}{line}\n" for line in lines)


def help_paragraphs(text: str) -> list[str]:
    """Each is one message, however the docstring's lines were broken."""
    paragraphs = []
    for paragraph in text.split("\n\n"):
        lines = [line.strip() for line in paragraph.strip().splitlines()]
        paragraphs.append(" ".join(lines))
    return paragraphs
