"""A message's English and its translation, each as literal text between arguments."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from string import Formatter
from typing import NamedTuple

NESTED = "t"  # a translation writes {name:t} where the argument is itself a message

_NUMBER = re.compile(r"[-+]?(?:\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?|inf|nan)%?")
_MOMENT = re.compile(r"\d[-\d :]*")
_ONE_WORD = re.compile(r"\S+")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_LATIN = re.compile(r"[!-~]")
_FEW_LETTERS = 9


class Slot(NamedTuple):
    name: str
    shape: re.Pattern[str] | None  # None takes any text
    followed_by: str


class Template:
    def __init__(self, english: str, translation: str) -> None:
        self._translation = list(Formatter().parse(translation))
        self.start, self.slots = _split(english)
        self.literals = [self.start, *(slot.followed_by for slot in self.slots)]
        self.longest_literal = max(self.literals, key=len)

    @cached_property
    def nested(self) -> set[str | None]:
        return {name for _, name, spec, _ in self._translation if spec == NESTED}

    @cached_property
    def letters(self) -> int:
        return count_letters("".join(self.literals))

    @property
    def is_vague(self) -> bool:
        """Such as "{first} or {last}", which fits many texts that were not made from it."""
        starts_a_sentence = self.start[:1].isupper()
        return self.letters < _FEW_LETTERS and not starts_a_sentence

    @property
    def ends_in_quote(self) -> bool:
        last = self.slots[-1]
        return last.name == "quote" and not last.followed_by

    def fits(self, text: str, on_try: Callable[[], None]) -> Iterator[dict[str, str]]:
        """Each set of arguments that would give this text. `on_try` may raise, to end a long search."""
        ending = self.literals[-1]
        if text.startswith(self.start) and text.endswith(ending):
            yield from _arguments(text, len(self.start), self.slots, on_try)

    def filled(self, arguments: Mapping[str, str]) -> str:
        parts = []
        for literal, name, _, _ in self._translation:
            parts += [literal, arguments[name] if name else ""]
        return spaced(parts)


def count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def spaced(parts: Iterable[str]) -> str:
    """Joined with a space wherever Chinese meets Latin letters or digits, which only the arguments can tell."""
    text = ""
    for part in parts:
        if _scripts_meet(text[-1:], part):
            text += " "
        text += part
    return text


def _scripts_meet(left: str, right: str) -> bool:
    if _HAN.match(left):
        return bool(_LATIN.match(right))
    return bool(_LATIN.match(left) and _HAN.match(right))


def _split(english: str) -> tuple[str, list[Slot]]:
    literals = [""]
    fields = []
    for literal, name, spec, _ in Formatter().parse(english):
        literals[-1] += literal
        if name:
            fields.append((name, _shape(name, spec or "")))
            literals.append("")
    slots = [Slot(name, shape, after) for (name, shape), after in zip(fields, literals[1:], strict=True)]
    return literals[0], slots


def _shape(name: str, spec: str) -> re.Pattern[str] | None:
    if spec.startswith("%"):
        return _MOMENT
    if spec.endswith((",", "d", "f", "g", "%")) or name == "number":
        return _NUMBER
    if name in ("host", "line", "purpose"):
        return _ONE_WORD
    return None


def _arguments(text: str, start: int, slots: list[Slot], on_try: Callable[[], None]) -> Iterator[dict[str, str]]:
    on_try()
    slot, *later = slots
    if not later:
        end = len(text) - len(slot.followed_by)
        if start <= end and _has_shape(slot, text[start:end]):
            yield {slot.name: text[start:end]}
        return
    end = text.find(slot.followed_by, start)
    while end >= 0:
        value, next_character = text[start:end], text[end : end + 1]
        splits_a_word = not slot.followed_by and value and next_character.isalnum()
        if not splits_a_word and _has_shape(slot, value):
            for others in _arguments(text, end + len(slot.followed_by), later, on_try):
                yield {slot.name: value} | others
        end = text.find(slot.followed_by, end + 1)


def _has_shape(slot: Slot, value: str) -> bool:
    return slot.shape is None or slot.shape.fullmatch(value) is not None
