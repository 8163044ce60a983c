"""Turns the words of a valid command line into values. typer would load pydantic for it, a quarter of start-up."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, get_args, get_origin

from siterecon.config.flags import without_none


def convert_plainly(command: Any, ctx: Any) -> None:
    """Each parameter is converted by calling its type. What that refuses goes to typer, which words the error."""
    declared = inspect.signature(command.callback).parameters
    for parameter in command.get_params(ctx):
        if parameter.min is not None:  # typer checks the range
            continue
        if getattr(parameter, "is_flag", False):
            kind = bool
        else:
            kind = _type_in(declared[parameter.name].annotation)
        parameter.process_value = partial(_process, parameter, kind, parameter.process_value)


def _type_in(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        annotation = get_args(annotation)[0]
    return without_none(annotation)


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
