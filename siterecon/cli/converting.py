"""Turns the words of a valid command line into values. typer would load pydantic for it, a quarter of start-up."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args, get_origin, get_type_hints

from siterecon.config.flags import without_none


def convert_plainly(command: Any, ctx: Any) -> None:
    """Each parameter is converted by calling its type. What that refuses goes to typer, which words the error."""
    kinds = get_type_hints(command.callback)
    for parameter in command.get_params(ctx):
        if parameter.min is None:  # else typer checks the range
            kind = without_none(kinds.get(parameter.name, bool))  # typer's own, such as --help, are flags
            parameter.process_value = partial(_process, parameter, kind, parameter.process_value)


def _process(parameter: Any, kind: Any, typers_own: Callable[[Any, Any], Any], ctx: Any, given: Any) -> Any:
    if parameter.required and parameter.value_is_missing(given):
        return typers_own(ctx, given)
    try:
        value = _converted(given, kind)
    except ValueError:
        return typers_own(ctx, given)
    if parameter.callback:
        return parameter.callback(ctx, parameter, value)
    return value


def _converted(given: Any, kind: Any) -> Any:
    if given is None:
        return None
    if get_origin(kind) is list:
        (item_kind,) = get_args(kind)
        return [item_kind(item) for item in given]
    return kind(given)
