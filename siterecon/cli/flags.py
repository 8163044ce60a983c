"""Makes a command's flags from the fields of an options value, so that an option is written once."""

import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, get_origin

from typer import Option

from siterecon.cli.values import pairs, parse_duration, parse_size, url_lines
from siterecon.config.flags import Field, Form, fields_of
from siterecon.report.language import set_language

Command = Callable[..., None]

LanguageOption = Annotated[
    str | None,
    Option("--lang", metavar="en|zh", help="The language of messages and reports.  [default: the locale's]"),
]

# For each form: the type that typer reads, and how that becomes the field's value.
_FORMS: dict[Form, tuple[Any, Callable[[Any], object]]] = {
    Form.DURATION: (str, parse_duration),
    Form.SIZE: (str, parse_size),
    Form.HEADERS: (list[str], lambda values: pairs(values, ":", "--header")),
    Form.FIELDS: (list[str], lambda values: pairs(values, "=", "--login-field")),
    Form.URL_FILE: (Path, url_lines),
}


def with_flags(*kinds: type, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """The command takes `**options`. It gets the flags that were given, as the Python call's keyword arguments."""
    fields: dict[str, Field] = {}
    for kind in kinds:
        fields |= fields_of(kind)
    for name in without:
        fields.pop(name, None)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            for name, field in fields.items():
                given = arguments.pop(name)
                if _is_given(given):
                    arguments[name] = _value(field, given)
            command(**arguments)

        declared = inspect.signature(command).parameters.values()
        parameters = [each for each in declared if each.kind is not each.VAR_KEYWORD]
        parameters += map(_parameter, fields.values())
        return _declared(run, parameters)

    return decorate


def with_language(command: Command) -> Command:
    """Adds `--lang`, which every command has."""

    @functools.wraps(command)
    def run(lang: str | None = None, **arguments: Any) -> None:
        if lang is not None:
            set_language(lang)
        command(**arguments)

    lang = inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=LanguageOption)
    return _declared(run, [*inspect.signature(command).parameters.values(), lang])


def _declared(command: Command, parameters: list[inspect.Parameter]) -> Command:
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _parameter(field: Field) -> inspect.Parameter:
    flag = field.flag
    option = Option(
        field.option, help=flag.help, metavar=flag.metavar, case_sensitive=False, rich_help_panel=flag.topic.value
    )
    default = False if field.kind is bool else None
    annotation = Annotated[_typed_as(field), option]  # type: ignore[valid-type]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _typed_as(field: Field) -> Any:
    if field.flag.form:
        return _FORMS[field.flag.form][0]
    return list[str] if get_origin(field.kind) is tuple else field.kind


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _value(field: Field, given: Any) -> object:
    if field.flag.form is None:
        return given
    _, parse = _FORMS[field.flag.form]
    return parse(given)
