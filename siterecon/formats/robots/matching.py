"""Which rule decides a path: the longest match, and Allow on a tie (RFC 9309, 2.2.2)."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from urllib.parse import quote

from msgspec import Struct

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
PLAIN_CHARACTERS = "A-Za-z0-9._~/?:@!&()+,;=-"  # those with one spelling

_NEEDS_SPELLING = re.compile(rf"%[0-9A-Fa-f]{{2}}|[^%{PLAIN_CHARACTERS}]+")
_STEM = 3  # plain rules are indexed by this many of their first characters
_GRAM = 4  # wildcard rules are indexed by a run of this many characters
_FEW_WILDCARDS = 64  # so many are quicker to try one by one


class Verdict(Struct, frozen=True):
    allowed: bool
    rule: str | None = None  # the deciding line as written; None when no rule matches
    line: int | None = None


NO_RULE = Verdict(True)


def _respell(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] != "%":
        return quote(text, safe="", errors="surrogateescape")
    character = chr(int(text[1:], 16))
    return character if character in _UNRESERVED else text.upper()


def normalise(target: str) -> str:
    """One spelling for all the ways to escape a path, so that `/%70rivate` is `/private`."""
    return _NEEDS_SPELLING.sub(_respell, target)


class PathPattern:
    """A path prefix with `*` and a final `$`. Matching never backtracks."""

    __slots__ = ("anchored", "length", "longest_part", "parts")

    def __init__(self, text: str) -> None:
        self.anchored = text.endswith("$")
        self.parts = [normalise(part) for part in text.removesuffix("$").split("*")]
        self.longest_part = max(self.parts, key=len)
        self.length = len(self.text())

    def text(self) -> str:
        """The pattern, normalised."""
        text = "*".join(self.parts)
        if self.anchored:
            text += "$"
        return text

    def matches(self, target: str) -> bool:
        """`target` is a path with its query."""
        return self.matches_normalised(normalise(target))

    def matches_normalised(self, target: str) -> bool:
        parts = self.parts
        if not target.startswith(parts[0]):
            return False
        position = len(parts[0])
        if len(parts) == 1:
            return not self.anchored or position == len(target)
        for part in parts[1:]:
            position = target.find(part, position)
            if position < 0:
                return False
            position += len(part)
        return not self.anchored or target.endswith(parts[-1])

    def example(self) -> str:
        """A path that the pattern matches."""
        path = "x".join(self.parts)
        if not self.parts[-1]:  # a final `*` may match nothing
            path = path.removesuffix("x")
        return "/" + path.removeprefix("/")


PathRule = tuple[PathPattern, Verdict]
_Ranked = tuple[int, Verdict, PathPattern]  # a plain tuple, which unpacks fastest


def rank_of(pattern: PathPattern, verdict: Verdict) -> int:
    """Higher for a longer pattern and, at the same length, for Allow."""
    return 2 * pattern.length + verdict.allowed


def _highest_first(rules: list[_Ranked]) -> list[_Ranked]:
    return sorted(rules, key=itemgetter(0), reverse=True)


def _grams(text: str) -> list[str]:
    """Every run of `_GRAM` characters."""
    last_start = len(text) - _GRAM
    return [text[start : start + _GRAM] for start in range(last_start + 1)]


class Matcher:
    """The rules of one agent, indexed so that a verdict costs about the same for 30 rules as for 30,000."""

    def __init__(self, rules: Iterable[PathRule]) -> None:
        self._prefixes: dict[str, _Ranked] = {}
        self._wildcards: list[_Ranked] = []
        self._by_gram: dict[str, list[_Ranked]] = {}
        ranked = [(rank_of(pattern, verdict), verdict, pattern) for pattern, verdict in rules]
        for rule in _highest_first(ranked):
            _, _, pattern = rule
            if pattern.anchored or any(pattern.parts[1:]):
                self._index_wildcard(rule)
            else:
                self._prefixes.setdefault(pattern.parts[0], rule)
        # A verdict looks up the path's prefixes. To try only a few, keep the lengths of the rules with each stem.
        short_lengths = {length for length in map(len, self._prefixes) if length < _STEM}
        self._short_lengths = sorted(short_lengths)
        lengths: defaultdict[str, set[int]] = defaultdict(short_lengths.copy)
        for prefix in self._prefixes:
            lengths[prefix[:_STEM]].add(len(prefix))
        self._lengths = {stem: sorted(found) for stem, found in lengths.items()}

    def _index_wildcard(self, rule: _Ranked) -> None:
        """A path that matches a rule holds all of the rule's grams, so the rule can be filed under its rarest."""
        _, _, pattern = rule
        grams = [gram for part in pattern.parts for gram in _grams(part)]
        if grams and len(self._wildcards) >= _FEW_WILDCARDS:
            rarest = min(grams, key=lambda gram: len(self._by_gram.get(gram, ())))
            self._by_gram.setdefault(rarest, []).append(rule)
        else:
            self._wildcards.append(rule)

    def verdict(self, target: str) -> Verdict:
        """`target` is a normalised path with its query."""
        best_rank = -1
        verdict = NO_RULE
        for length in self._lengths.get(target[:_STEM], self._short_lengths):
            rule = self._prefixes.get(target[:length])
            if rule and rule[0] > best_rank:
                best_rank, verdict, _ = rule
        wildcards = self._candidates(target) if self._by_gram else self._wildcards
        for rank, candidate, pattern in wildcards:
            if rank <= best_rank:
                break
            if pattern.longest_part in target and pattern.matches_normalised(target):
                return candidate
        return verdict

    def _candidates(self, target: str) -> list[_Ranked]:
        """The wildcard rules that could match, highest first."""
        grams = self._by_gram.keys() & _grams(target)
        if not grams:
            return self._wildcards
        filed = [rule for gram in sorted(grams) for rule in self._by_gram[gram]]
        return _highest_first(self._wildcards + filed)
