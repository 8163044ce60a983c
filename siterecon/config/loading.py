"""From keyword arguments, as people write them, and siterecon.toml to an options value."""

import os
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar, get_origin

import msgspec
from msgspec.structs import replace

from siterecon.config.file import as_choice, find_config, read_settings
from siterecon.config.flags import Field, fields_of
from siterecon.config.options import VisitOptions
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

Options = TypeVar("Options", bound=VisitOptions)


def load_options(kind: type[Options], given: Mapping[str, Any]) -> Options:
    """An argument that is None counts as not given."""
    fields = fields_of(kind)
    values = {}
    for name, value in given.items():
        if name not in fields:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            values[name] = _plain(fields[name], value)
    path = values.pop("config", None) or find_config()
    return kind(**values, config=str(path) if path else None, settings=read_settings(path))


def with_absolute_paths(options: Options) -> Options:
    """For workers, whose current folder is another."""
    paths = {}
    for name, field in fields_of(type(options)).items():
        value = getattr(options, name)
        if field.flag.is_path and value:
            paths[name] = str(Path(value).resolve())
    return replace(options, **paths)


def stored_form(options: VisitOptions) -> dict[str, Any]:
    """What differs from the defaults, less what may hold a secret."""
    defaults = type(options)()
    stated = {}
    for name, field in fields_of(type(options)).items():
        value = getattr(options, name)
        if not field.flag.is_secret and value != getattr(defaults, name):
            stated[name] = value
    stored: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(stated))
    return stored


def is_stored_form(stored: Mapping[str, Any], options: VisitOptions) -> bool:
    """Whether a run that stored these had the same options. It may have stored some that were at their defaults."""
    now = msgspec.json.decode(msgspec.json.encode(options))
    names = {*stored, *stored_form(options)}
    return all(now.get(name) == stored.get(name) for name in names)


def listed(values: str | Iterable[str]) -> list[str]:
    """One string stands for a list of one, not for its letters."""
    return [values] if isinstance(values, str) else list(values)


def one_of(value: str, choices: Iterable[str], option: str) -> str:
    known = list(choices)
    if as_choice(value) not in known:
        raise InputError(
            msg(
                "{value!r} is not a choice for {option}. Use one of: {known}.",
                value=value,
                option=option,
                known=", ".join(known),
            )
        )
    return as_choice(value)


def _plain(field: Field, value: Any) -> Any:
    if field.flag.is_path:
        return os.fspath(value)
    if get_origin(field.kind) is tuple:
        return tuple(listed(value))
    if get_origin(field.kind) is dict:
        return dict(value)
    if issubclass(field.kind, StrEnum):
        return field.kind(one_of(value, field.kind, field.option))
    return value
