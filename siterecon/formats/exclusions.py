"""A plan's exclusions and ignored parameters, applied to URLs.

A pattern is a path as in robots.txt: a prefix, with `*` and a final `$`. After a `?` it may name parameters, which a
URL must all have, in any order: `/forum.php?mod=post&tid` asks for that value of `mod` and any `tid`. A name or value
is matched whole, and may hold `*`, and `|` between alternatives.
"""

import re
from collections.abc import Sequence
from itertools import permutations

from siterecon.formats.robots.matching import PathPattern, normalise
from siterecon.formats.urls import target_of
from siterecon.model.plan import Exclusion, IgnoredParameter

_Parameter = tuple[str, str]
_SPECIAL = re.compile(r"[.+()?]")  # of the characters that a normalised URL can hold


class Exclusions:
    """Takes canonical URLs, and looks only at their path and query."""

    def __init__(self, exclusions: Sequence[Exclusion] = (), ignored: Sequence[IgnoredParameter] = ()) -> None:
        self._exclusions = []
        for line in exclusions:
            exceptions = [_Pattern(text) for text in line.unless]
            self._exclusions.append((line, _Pattern(line.pattern), exceptions))
        self._ignored = [(_Word(line.name), _Pattern(line.within)) for line in ignored]

    def excluding(self, url: str) -> Exclusion | None:
        """The first line that leaves the URL out."""
        if not self._exclusions:
            return None
        path, parameters = _split(url)
        for line, pattern, exceptions in self._exclusions:
            if not pattern.matches(path, parameters):
                continue
            if not any(exception.matches(path, parameters) for exception in exceptions):
                return line
        return None

    def stripped(self, url: str) -> str:
        """The URL without its ignored parameters. The rest keeps its order and spelling."""
        address, _, query = url.partition("?")
        if not query or not self._ignored:
            return url
        path, parameters = _split(url)
        names = [name for name, within in self._ignored if within.matches(path, parameters)]
        kept = []
        for part in query.split("&"):
            key = normalise(part.partition("=")[0])
            if not any(name.matches(key) for name in names):
                kept.append(part)
        if not kept:
            return address
        return address + "?" + "&".join(kept)


class _Pattern:
    def __init__(self, text: str) -> None:
        path, _, query = text.partition("?")
        self._path = PathPattern(_readable(path))
        self._parameters = []
        for part in filter(None, query.split("&")):
            name, equals, value = part.partition("=")
            if not equals:
                value = "*"
            self._parameters.append((_Word(name), _Word(value)))

    def matches(self, path: str, parameters: list[_Parameter]) -> bool:
        if not self._path.matches_normalised(path):
            return False
        for name, value in self._parameters:
            values = [given for key, given in parameters if name.matches(key)]
            if not any(map(value.matches, values)):
                return False
        return True

    def expression(self) -> str:
        path = "^https?://[^/]+" + _expression(self._path, "[^?]*")
        if not self._parameters:
            if self._path.anchored:
                path += r"(\?|$)"
            return path
        if not self._path.anchored:
            path += "[^?]*"
        terms = [f"{name.expression()}={value.expression()}" for name, value in self._parameters]
        # POSIX has no look-ahead, so every order of the parameters is spelt out.
        orders = "|".join("&(.*&)?".join(order) for order in permutations(terms))
        return rf"{path}\?(.*&)?({orders})(&|$)"


class _Word:
    """A parameter's name or value."""

    def __init__(self, text: str) -> None:
        choices = _readable(text).removesuffix("$").split("|")
        self._choices = [PathPattern(choice + "$") for choice in choices]

    def matches(self, normalised: str) -> bool:
        return any(choice.matches_normalised(normalised) for choice in self._choices)

    def expression(self) -> str:
        choices = "|".join(_expression(choice, "[^&]*") for choice in self._choices)
        return f"({choices})" if len(self._choices) > 1 else choices


def pattern_expression(pattern: str) -> str:
    """The pattern as a regular expression on whole URLs, in the syntax that Python and POSIX share."""
    return _Pattern(pattern).expression()


def _expression(pattern: PathPattern, wildcard: str) -> str:
    parts = (_SPECIAL.sub(r"\\\g<0>", part).replace(":", "(:|%3A)") for part in pattern.parts)
    return wildcard.join(parts)


def _split(url: str) -> tuple[str, list[_Parameter]]:
    path, _, query = _readable(normalise(target_of(url))).partition("?")
    parts = [part.partition("=") for part in query.split("&") if part]
    return path, [(name, value) for name, _, value in parts]


def _readable(text: str) -> str:
    """Wikis write the colon of a namespace both ways."""
    return text.replace("%3A", ":")
