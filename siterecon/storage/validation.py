"""Decoded JSON or TOML to a value. msgspec says what is wrong only in words, which are taken apart here alone."""

import difflib
import re
from typing import Any, NamedTuple, TypeVar

import msgspec

from siterecon.model.errors import InputError
from siterecon.model.messages import msg

T = TypeVar("T")

_PATH = re.compile(r" - at `\$(.*)`$")
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_FIELD = re.compile(r"(unknown|required) field `(.*?)`", re.DOTALL)


class Mistake(NamedTuple):
    problem: str  # a clause
    path: tuple[str | int, ...]  # down to the key that is wrong, missing or unknown, as in ("site", 0, "delay")
    is_unknown_key: bool
    meant: str | None  # the known key that is closest to an unknown one

    @property
    def advice(self) -> str:
        if self.meant:
            return msg("Did you mean `{close}`?", close=self.meant)
        return msg("Correct it and try again.")


class Invalid(InputError):
    def __init__(self, source: str, mistake: Mistake) -> None:
        super().__init__(f"{source}: {mistake.problem}. {mistake.advice}")
        self.mistake = mistake


def convert(data: object, kind: type[T], source: str) -> T:
    """The error names the key, and suggests one for a key that is unknown."""
    try:
        return msgspec.convert(data, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise Invalid(source, _mistake_in(str(error), kind)) from None


def _mistake_in(text: str, kind: type[Any]) -> Mistake:
    path = _path_in(text)
    field = _FIELD.search(text)
    if field is None:
        return Mistake(_as_clause(text), path, is_unknown_key=False, meant=None)
    complaint, key = field.groups()
    is_unknown = complaint == "unknown"
    meant = _closest_key(key, kind) if is_unknown else None
    return Mistake(_as_clause(text), (*path, key), is_unknown, meant)


def _path_in(text: str) -> tuple[str | int, ...]:
    found = _PATH.search(text)
    if found is None:
        return ()
    return tuple(key or int(index) for key, index in _STEP.findall(found[1]))


def _as_clause(text: str) -> str:
    text = text.replace("`$.", "`").replace(" - at", " at")
    text = text.replace("Object missing", "it lacks the").replace("Object ", "it ")
    return text[0].lower() + text[1:]


def _closest_key(key: str, kind: type[Any]) -> str | None:
    known: list[str] = []
    for definition in msgspec.json.schema(kind).get("$defs", {}).values():
        known += definition.get("properties", ())
    matches = difflib.get_close_matches(key.lower(), known, 1)
    return matches[0] if matches else None
