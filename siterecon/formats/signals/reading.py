"""What every family of signals is parsed into."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from siterecon.formats.robots import PathPattern
from siterecon.formats.robots.matching import normalise
from siterecon.model.finding import Citation
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Family, Pointer, Remark, Signal, Stance

PURPOSES = tuple(purpose for purpose in Purpose if purpose is not Purpose.GENERAL)
MINING = tuple(purpose for purpose in PURPOSES if purpose is not Purpose.SEARCH)
MAX_QUOTE_LENGTH = 500


def cite(url: str, quote: str, line: int | None = None, heading: str | None = None) -> Citation:
    return Citation(url, line, quote[:MAX_QUOTE_LENGTH].strip() or None, heading)


def split_path(value: str) -> tuple[str, str]:
    """The path that may lead a robots.txt statement, and the rest."""
    if not value.startswith(("/", "*")):
        return "", value
    path, *rest = value.split(maxsplit=1)
    return path, "".join(rest)


def as_pattern(path: str) -> str:
    """The pattern that a path without its leading slash was meant to be."""
    return path if path.startswith(("/", "*")) else f"/{path}"


class Declaration(Struct, frozen=True):
    path: str  # a robots.txt path pattern; empty for everything
    pattern: PathPattern
    rank: int  # of the declarations that match a URL, only those of the highest rank count
    signal: Signal


class Reading:
    """What one family says in one place: a file, a reply's headers or a page."""

    def __init__(self, family: Family, declarations: dict[Purpose, list[Declaration]] | None = None) -> None:
        self.family = family
        self.declarations = declarations or {}
        self.faults: list[Remark] = []
        self.remarks: list[Remark] = []
        self.pointers: list[Pointer] = []

    def declare(
        self,
        stances: Mapping[Purpose, Stance],
        citation: Citation,
        path: str = "",
        *,
        rank: int | None = None,
        note: str = "",
        condition: str = "",
        presumed: bool = False,
    ) -> None:
        """Longer paths outrank shorter ones unless `rank` is given. NO_STATEMENT cancels what it outranks."""
        pattern = PathPattern(path)
        if rank is None:
            rank = pattern.length
        for purpose, stance in stances.items():
            signal = Signal(self.family, stance, citation, note, condition, presumed)
            self.declarations.setdefault(purpose, []).append(Declaration(path, pattern, rank, signal))

    def fault(self, text: str, citation: Citation) -> None:
        self.faults.append(Remark(text, citation))

    def remark(self, text: str, citation: Citation) -> None:
        self.remarks.append(Remark(text, citation))

    def without_permissions(self) -> "Reading":
        """Only the reservations. This is all that counts of a statement that addresses another crawler."""
        reading = Reading(self.family)
        reading.faults = self.faults
        for purpose, declarations in self.declarations.items():
            reading.declarations[purpose] = list(map(_silenced, declarations))
        return reading

    def signals(self, target: str, purpose: Purpose) -> list[Signal]:
        """What is in force for a path and query."""
        if purpose not in self.declarations:
            return []
        target = normalise(target)
        # A test for a substring rules out most patterns, and costs less than a match.
        likely = [found for found in self.declarations[purpose] if found.pattern.longest_part in target]
        matching = [found for found in likely if found.pattern.matches_normalised(target)]
        highest = max((found.rank for found in matching), default=0)
        signals = [found.signal for found in matching if found.rank == highest]
        return [signal for signal in signals if signal.stance is not Stance.NO_STATEMENT]


def _silenced(declaration: Declaration) -> Declaration:
    if declaration.signal.stance is Stance.RESERVED:
        return declaration
    return replace(declaration, signal=replace(declaration.signal, stance=Stance.NO_STATEMENT))
