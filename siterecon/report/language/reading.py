"""Finds the messages and arguments that an English text was made from, and says the same in another language.

Results hold plain strings, also in stored files and from workers, so the text is all that there is to go by. Of the
ways to read it, the one that accounts for the most letters wins. An argument is copied as it is, unless the
translation marks it as a message. A text that fits no message stays as it is.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from siterecon.report.language.templates import Template, count_letters, spaced

MAX_LENGTH = 4000
MAX_STEPS = 20_000  # a site's words inside a message must not make it slow to read

_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!]) +|\n+| {2,}| · ")
_BETWEEN_PHRASES = re.compile(r"[,;:] ")
_PUNCTUATION = {", ": "，", "; ": "；", ": ": "：", " ": ""}
_NAMES = re.compile(r"\S*(?:, \S+)*|[\d.,]+ [kMGT]?B|\d[-\d :]*")  # or a size, or a time
_RUNS_ON = re.compile(r"[,;] |\.$")
_SHORT_ITEM = 12  # characters; Chinese lists take another comma than clauses do


class Reading(NamedTuple):
    text: str
    letters: int = 0  # of the English, those that messages account for
    is_complete: bool = False  # every nested message was found too
    cost: int = 0  # among equals, the simpler reading wins
    overruns: bool = False  # an argument holds the end of one sentence and the start of another
    is_series: bool = False  # of several sentences
    ends_in_quote: bool = False  # then no reading may gain by translating a part of that


class _TooHard(Exception):
    pass


class Phrasebook:
    def __init__(self, translations: Mapping[str, str]) -> None:
        self._fixed: dict[str, str] = {}
        self._templates: list[Template] = []
        for english, translation in translations.items():
            template = Template(english.strip(), translation.strip())
            if template.slots:
                self._templates.append(template)
            else:
                self._fixed[english.strip()] = translation.strip()
        self._templates.sort(key=_fixed_length, reverse=True)  # of equal readings, the first wins

    def translate(self, text: str) -> str:
        if len(text) > MAX_LENGTH:
            return text
        try:
            reading = _Reader(self._fixed, self._possible_in(text)).read(text.strip())
        except (_TooHard, RecursionError):
            return text
        return text.replace(text.strip(), reading.text, 1)

    def _possible_in(self, text: str) -> list[Template]:
        """The templates whose fixed parts all occur in the text."""
        lowered = text.lower()
        possible = []
        for template in self._templates:
            # The quick test minds letter case, so it cannot rule out a message that may have been given a capital.
            may_be_capitalised = template.start[:1].islower()
            if template.longest_literal not in text and not may_be_capitalised:
                continue
            if all(literal.lower() in lowered for literal in template.literals):
                possible.append(template)
        return possible


def _fixed_length(template: Template) -> int:
    return sum(map(len, template.literals))


class _Reader:
    """Reads one text, and remembers its parts."""

    def __init__(self, fixed: Mapping[str, str], templates: list[Template]) -> None:
        self._fixed = fixed
        self._templates = templates
        self._known: dict[str, Reading] = {}
        self._known_messages: dict[str, Reading] = {}
        self._steps = 0

    def read(self, text: str) -> Reading:
        """As one message, or as several in a row."""
        if text not in self._known:
            self._known[text] = Reading(text)  # ends the recursion, should an argument be the whole text
            whole = self._message(text)
            readings = [whole]
            if not whole.ends_in_quote:
                readings += self._sentences(text)
            if not whole.is_complete:
                readings += self._phrases(text)
            self._known[text] = _best(readings)
        return self._known[text]

    def _sentences(self, text: str) -> Iterator[Reading]:
        for gap in _BETWEEN_SENTENCES.finditer(text):
            head, tail = text[: gap.start()], text[gap.end() :]
            first = self._message(head)
            if not first.is_complete and not _BETWEEN_SENTENCES.search(head):
                first = self.read(head)
            series = _joined(first, gap[0], self.read(tail))
            yield series._replace(is_series=True)

    def _phrases(self, text: str) -> Iterator[Reading]:
        for gap in _BETWEEN_PHRASES.finditer(text, 1):
            first = self._phrase(text[: gap.start()], self._message)
            is_label = gap[0] == ": "
            if not (first.letters or is_label or _NAMES.fullmatch(first.text)):
                continue
            rest = self._phrase(text[gap.end() :], self.read)
            if rest.letters or is_label or _NAMES.fullmatch(rest.text):
                yield _joined(first, gap[0], rest)
            addition = self.read(text[gap.start() :])  # a message that begins with its own comma
            if addition.letters:
                yield _joined(first, "", addition)

    def _phrase(self, text: str, read: Callable[[str], Reading]) -> Reading:
        """One capitalised word is a heading where it stands alone. In "Disallow: /" it is somebody else's."""
        if text.isalpha() and text.istitle():
            return Reading(text)
        return read(text)

    def _message(self, text: str) -> Reading:
        if text not in self._known_messages:
            self._known_messages[text] = Reading(text)
            self._known_messages[text] = self._message_in_any_case(text)
        return self._known_messages[text]

    def _message_in_any_case(self, text: str) -> Reading:
        reading = _best([Reading(text), *self._messages(text)])
        if reading.letters:
            return reading
        initial, rest = text[:1], text[1:]
        if initial.isupper() and rest[:1].islower():
            return _best([reading, *self._messages(initial.lower() + rest)])
        if text.isupper() and text.lower() in self._fixed:  # a verdict, such as PASSED
            return _best([*self._messages(text.lower())])
        return reading

    def _messages(self, text: str) -> Iterator[Reading]:
        self._take_step()
        if text in self._fixed:
            yield Reading(self._fixed[text], count_letters(text), is_complete=True, cost=1)
            return
        for template in self._templates:
            for arguments in template.fits(text, self._take_step):
                yield self._filled(template, arguments) or Reading(text)

    def _filled(self, template: Template, arguments: dict[str, str]) -> Reading | None:
        readings = {}
        for name, value in arguments.items():
            reading = self._argument(template, name, value)
            if reading is None:
                return None
            readings[name] = reading
        letters = template.letters + sum(reading.letters for reading in readings.values())
        if not letters:
            return None
        text = template.filled({name: reading.text for name, reading in readings.items()})
        is_complete = all(reading.is_complete for reading in readings.values())
        cost = sum(reading.cost for reading in readings.values())
        cost += 1 if template.letters else 2  # mere punctuation loses to a sentence that fits as well
        overruns = any(reading.overruns for reading in readings.values())
        return Reading(text, letters, is_complete, cost, overruns, ends_in_quote=template.ends_in_quote)

    def _argument(self, template: Template, name: str, value: str) -> Reading | None:
        """None if the template is too vague to be trusted with this value."""
        if name == "quote":
            return Reading(value, is_complete=True)
        reading = Reading(value)
        if name in template.nested:
            reading = self.read(value.strip())
        if not reading.letters:
            is_name = _NAMES.fullmatch(value) is not None
            if template.is_vague and not is_name and name != "rule":  # a line of robots.txt has spaces
                return None
            if name in template.nested:
                reading = Reading(value, is_complete=is_name, cost=3)
            elif is_name and ", " in value and not template.is_vague:  # or some names might pass for messages
                reading = Reading(value, count_letters(value), is_complete=True)
            else:
                reading = Reading(value, is_complete=True)
        may_be_several = reading.is_series or not reading.letters
        if may_be_several and _BETWEEN_SENTENCES.search(value.strip()):
            return reading._replace(is_complete=False, overruns=True)
        if template.is_vague and _RUNS_ON.search(value):  # it may have swallowed its neighbours in a list
            return reading._replace(is_complete=False)
        return reading

    def _take_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise _TooHard


def _best(readings: list[Reading]) -> Reading:
    """The first of equals."""
    if any(reading.ends_in_quote and reading.is_complete for reading in readings):
        readings = [reading for reading in readings if reading.is_complete]
    if any(reading.is_complete for reading in readings):
        readings = [reading for reading in readings if not reading.overruns]
    return max(readings, key=lambda reading: (reading.letters, reading.is_complete, -reading.cost))


def _joined(first: Reading, gap: str, rest: Reading) -> Reading:
    letters = first.letters + rest.letters
    follows_unknown_sentence = gap == " " and not first.letters
    if not letters or follows_unknown_sentence:
        return Reading(first.text + gap + rest.text, letters)
    mark = _PUNCTUATION.get(gap, gap)
    is_list = len(first.text) <= _SHORT_ITEM and not rest.text.endswith("。")
    if gap == ", " and is_list:
        mark = "、"
    is_complete = first.is_complete and rest.is_complete
    text = spaced([first.text, mark, rest.text])
    return Reading(text, letters, is_complete, first.cost + rest.cost, first.overruns or rest.overruns)
