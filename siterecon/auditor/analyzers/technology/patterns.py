"""Wappalyzer's patterns on RE2, each compiled only once a text holds a literal that it cannot match without.

`re2.Filter` does the same sifting, but compiles every pattern first, which takes longer than the rest of an audit.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

import re2

_TOKEN = re.compile(
    r"""
      (?P<text>(?:[^\\\[(){|.^$*+?]|\\[^A-Za-z0-9])++)
    | (?P<open>\((?:\?:|\?P?<\w+>|\?[a-z-]+:?|\?<?[=!])?)
    | (?P<optional>(?:[*?]|\{0[\d,]*\})\??)
    | \[\^?\]?(?:\[:\w+:\]|[^\]\\]|\\.)*\] | \\[xpP]\{\w+\} | \\x.. | \\[pP]. | \\\d+ | \\. | \{[\d,]+\}\?? | \+\? | .
    """,
    re.VERBOSE | re.DOTALL,
)
_VERSION_CHOICE = re.compile(r"\\(\d)\?([^:]*):(.*)")
_GROUP = re.compile(r"\\(\d)")
_VERSION = re.compile(r"\w[\w.+ -]{0,23}")
_LITERAL_BYTES = 16  # longer literals sift no better and are slower to compile


def required_literals(expression: str) -> list[str]:
    """Lower-case strings of which every match holds at least one. `[""]` where none is known."""
    if "\\Q" in expression:  # it quotes what follows, which the tokens would misread
        return [""]
    return _either(_TOKEN.finditer(expression))


def _either(tokens: Iterator[re.Match[str]]) -> list[str]:
    """The literals of a group, which `tokens` is read to the end of.

    An alternative is a row of parts, and each part is a list of literals of which a match holds at least one. Any part
    would do for the alternative, so the one whose shortest literal is longest is taken.
    """
    literals: list[str] = []
    parts = [[""]]
    last_kind = None
    for token in tokens:
        kind, text = token.lastgroup, token[0]
        if kind == "text":
            parts.append([_unescaped(text.lower())])
        elif kind == "open":
            parts.append(_either(tokens))
        elif kind == "optional" and last_kind == "text":  # only its last character is optional
            [literal] = parts.pop()
            parts.append([literal[:-1]])
        elif kind == "optional" and last_kind:  # a whole group is
            parts[-1] = [""]
        elif text == ")":
            break
        elif text == "|":
            literals += max(parts, key=_shortest)
            parts = [[""]]
        last_kind = kind
    return literals + max(parts, key=_shortest)


def _unescaped(text: str) -> str:
    if "\\\\" not in text:
        return text.replace("\\", "")
    between_backslashes = text.split("\\\\")
    return "\\".join(map(_unescaped, between_backslashes))


def _shortest(literals: list[str]) -> int:
    if len(literals) == 1:  # nearly always, and this is the hot spot of loading
        return len(literals[0])
    return min(map(len, literals))


@cache
def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    return options


class Pattern:
    r"""An expression with its tags, as in `nginx/([\d.]+)\;version:\1\;confidence:50`."""

    def __init__(self, technology: str, source: str) -> None:
        self.technology = technology
        self.expression, _, self._tags = source.partition("\\;")

    def _tag(self, name: str) -> str:
        for tag in self._tags.split("\\;"):
            key, _, value = tag.partition(":")
            if key == name:
                return value
        return ""

    @property
    def has_version(self) -> bool:
        return "version:" in self._tags

    @property
    def confidence(self) -> int:
        stated = self._tag("confidence")
        if stated.isdecimal() and len(stated) < 4:
            return int(stated)
        return 100

    @cached_property
    def literals(self) -> list[bytes]:
        """A generated pattern names its literal in a last tag, which saves reading the expression."""
        _, is_stated, stated = self._tags.partition("\\;literal:")
        literals = [stated] if is_stated else required_literals(self.expression)
        return [literal.encode()[:_LITERAL_BYTES] for literal in literals]

    @cached_property
    def regex(self) -> Any:
        """None for what RE2 refuses because it cannot run it in linear time, such as a look-ahead."""
        try:
            return re2.compile(self.expression.encode(), _options())
        except re2.error:
            return None

    def matches(self, text: bytes) -> Iterator[Any]:
        if self.regex:
            yield from self.regex.finditer(text)

    def version(self, match: Any) -> str | None:
        r"""From a template such as `\1.\2`, or `\1?Enterprise:Community`, which chooses by whether a group matched."""
        groups = {}
        for number, group in enumerate(match.groups(b""), 1):
            groups[str(number)] = group.decode(errors="replace")
        template = self._tag("version")
        choice = _VERSION_CHOICE.fullmatch(template)
        if choice:
            tested, if_matched, otherwise = choice.groups()
            template = if_matched if groups.get(tested) else otherwise
        filled = _GROUP.sub(lambda reference: groups.get(reference[1], ""), template)
        version = filled.strip(" .-")
        return version if _VERSION.fullmatch(version) else None


class Sieve:
    """Many patterns, of which one pass over a text picks the few that may match it."""

    def __init__(self) -> None:
        self.patterns: list[Pattern] = []

    @cached_property
    def _index(self) -> tuple[Any, list[list[int]]]:
        """A scanner for all the literals and, for each of those, the numbers of the patterns that need it."""
        users: dict[bytes, list[int]] = {}
        for number, pattern in enumerate(self.patterns):
            for literal in pattern.literals:
                users.setdefault(literal, []).append(number)
        options = re2.Options()
        options.literal = True
        options.encoding = re2.Options.Encoding.LATIN1
        options.max_mem = 64 << 20
        scanner = re2.Set.SearchSet(options)
        for literal in users:
            scanner.Add(literal)
        scanner.Compile()
        return scanner, list(users.values())

    def candidates(self, text: str) -> list[Pattern]:
        if len(self.patterns) < 4:
            return self.patterns
        scanner, users = self._index
        found = scanner.Match(text.lower().encode(errors="replace")) or ()
        numbers = {number for literal in found for number in users[literal]}
        return [self.patterns[number] for number in sorted(numbers)]
