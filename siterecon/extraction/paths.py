"""Paths into JSON, such as `data.tags[0].name`."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from siterecon.extraction.values import PlainNumber

_STEP = re.compile(r'(?:"(?P<quoted>[^"]+)"|(?P<bare>[^\s."\[\]]*))(?:\[(?:(?P<index>-?\d{1,6})|\*)?\])?')
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_EVERY_KEY = "*"
_ITSELF = "$"

DECODER = json.JSONDecoder(strict=False, parse_float=PlainNumber, parse_int=PlainNumber, parse_constant=lambda _: None)


class Step(NamedTuple):
    name: str
    position: int | None  # None takes every member of a list


Path: TypeAlias = tuple[Step, ...]


def parse_path(text: str) -> Path | None:
    rest = text.strip()
    steps = []
    while True:
        found = _STEP.match(rest)
        if not found or not found[0]:
            return None
        name = found["quoted"] or found["bare"] or _ITSELF
        index = found["index"]
        steps.append(Step(name, int(index) if index else None))
        rest = rest[found.end() :]
        if not rest:
            return tuple(steps)
        if not rest.startswith((".", "[")):
            return None
        rest = rest.removeprefix(".")


def follow(values: list[Any], path: Path, resolve: Callable[[Any], Any] = lambda value: value) -> list[Any]:
    """`resolve` gives the object that a value stands for."""
    for step in path:
        # Each node once, or references to references would multiply.
        nodes = {id(node): node for node in map(resolve, values)}
        values = []
        for node in nodes.values():
            values += pick(_members(node, step.name), step.position)
    return values


def _members(node: Any, name: str) -> list[Any]:
    if name == _ITSELF:
        return listed(node)
    if not isinstance(node, dict):
        return []
    if name == _EVERY_KEY:
        return [member for value in node.values() for member in listed(value)]
    return listed(node.get(name))


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def pick(values: list[Any], position: int | None) -> list[Any]:
    if position is None:
        return values
    return values[position : position + 1 or None]


def text_of(value: object) -> str | None:
    """None for an object or a list, which has no one value."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, PlainNumber):
        return value
    if isinstance(value, str):
        return _NOT_TEXT.sub("\ufffd", value).strip()
    return None
