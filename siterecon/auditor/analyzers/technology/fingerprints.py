"""Fingerprints in Wappalyzer's format: the project's own, builtwith's long tail, and a user's folder."""

import os
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from siterecon.auditor.analyzers.technology.clues import INLINE_SCRIPT
from siterecon.auditor.analyzers.technology.patterns import Pattern, Sieve
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.storage.files import read_text

MAX_PATTERN_BRACKETS = 200
_DATA = Path(__file__).parent
_LETTERS = tuple(string.ascii_letters)
_LIBRARY_FILE = (
    r"(?:^|/){}(?:[.-]v?(\d+(?:\.\d+)+))?"
    r"(?:[.-](?:min|slim|bundle|pack|umd|prod|production|development|global|runtime|custom|all|[0-9a-f]{{7,}}))*"
    r"\.m?js\b\;version:\1\;literal:{}"
)
_LIBRARY_FOLDER = r"/{}(?:\.js)?[@/-]v?(\d+(?:\.\d+)+)/\;version:\1\;literal:{}"

Item = TypeVar("Item")
Strings = str | list[str]


class DomTest(Struct):
    exists: str | None = None
    text: str | None = None
    attributes: dict[str, str] = {}


class Fingerprint(Struct, rename="camel"):
    """Fields that need a browser or more requests (`js`, `xhr`, `css`, `dns` and others) are ignored."""

    cats: list[int | str] = []
    headers: dict[str, Strings] = {}
    cookies: dict[str, Strings] = {}
    meta: dict[str, Strings] = {}
    url: Strings = []
    html: Strings = []
    script_src: Strings = []
    script: Strings = []  # the older name of scriptSrc
    scripts: Strings = []
    dom: Strings | dict[str, DomTest] = []
    implies: Strings = []
    excludes: Strings = []
    requires: Strings = []
    requires_category: int | list[int] = []
    # The project's additions to the format:
    assets: Strings = []
    library: Strings = []
    note: str = ""

    def patterns(self) -> Iterator[tuple[str, str, str]]:
        """Each pattern, after its place and, for a header, cookie or meta element, that one's name."""
        for place, named in (("header", self.headers), ("cookie", self.cookies), ("meta", self.meta)):
            for name, sources in named.items():
                for source in listed(sources) or [""]:
                    yield place, name.lower(), source
        for library in listed(self.library):
            for template in (_LIBRARY_FILE, _LIBRARY_FOLDER):
                yield "script", "", template.format(re.escape(library), library.lower())
        for place, sources in (
            ("URL", self.url),
            ("script", self.script_src),
            ("script", self.script),
            ("asset", self.assets),
            (INLINE_SCRIPT, self.scripts),
            ("markup", self.html),
        ):
            if sources:
                for source in listed(sources):
                    yield place, "", source


class _Catalogue(Struct):
    categories: dict[str, str]  # Wappalyzer's numbers
    notes: dict[str, str]  # by category, for a technology with no note of its own
    renamed: dict[str, str]  # builtwith's names that Wappalyzer has changed since
    distrusted: list[str]  # builtwith's fingerprints that match sites without the technology


def listed(value: Item | list[Item]) -> list[Item]:
    return value if isinstance(value, list) else [value]


class Fingerprints:
    """Every known technology, with its patterns sorted by where they look."""

    def __init__(self) -> None:
        self.catalogue = msgspec.json.decode((_DATA / "catalogue.json").read_bytes(), type=_Catalogue)
        self.by_name: dict[str, Fingerprint] = {}
        self.sieves: defaultdict[tuple[str, str], Sieve] = defaultdict(Sieve)
        self.selectors: list[tuple[str, str, DomTest]] = []
        self.unusable: list[str] = []  # the technology of each of the user's patterns that RE2 refuses

    def add(self, name: str, fingerprint: Fingerprint, *, from_word_start: bool = False) -> None:
        """A second fingerprint of one name adds its patterns to the first."""
        self.by_name.setdefault(name, fingerprint)
        for place, key, source in fingerprint.patterns():
            if from_word_start and source.startswith(_LETTERS):
                source = r"\b" + source
            self.sieves[place, key].patterns.append(Pattern(name, source))
        if isinstance(fingerprint.dom, dict):
            self.selectors += [(name, selector, test) for selector, test in fingerprint.dom.items()]
        else:
            for source in listed(fingerprint.dom):
                selector, mark, tags = source.partition("\\;")
                self.selectors.append((name, selector, DomTest(exists=mark + tags)))

    @cached_property
    def cookie_prefixes(self) -> list[str]:
        names = [key for place, key in self.sieves if place == "cookie"]
        return [name.removesuffix("*") for name in names if name.endswith("*")]

    def current_name(self, reference: str) -> str:
        return self.catalogue.renamed.get(reference, reference)

    def category_names(self, categories: list[int | str] | list[int]) -> list[str]:
        names = []
        for category in map(str, categories):
            name = self.catalogue.categories.get(category, category)
            if name.isdecimal():  # a number that the catalogue does not know
                name = "Miscellaneous"
            names.append(name)
        return list(dict.fromkeys(names))


def own_fingerprints() -> dict[str, Fingerprint]:
    fingerprints: dict[str, Fingerprint] = {}
    for file in sorted((_DATA / "rules").glob("*.json")):
        fingerprints |= msgspec.json.decode(file.read_bytes(), type=dict[str, Fingerprint])
    return fingerprints


class _BuiltwithFile(Struct):
    apps: dict[str, Fingerprint]


def _builtwith_fingerprints() -> dict[str, Fingerprint]:
    """Read from the installed package, which is never imported: that alone would cost more than all our loading."""
    spec = find_spec("builtwith")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("builtwith", name="builtwith")
    return msgspec.json.decode(Path(spec.origin).with_name("apps.json.py").read_bytes(), type=_BuiltwithFile).apps


@cache
def load_fingerprints(folder: Path | None = None) -> Fingerprints:
    """Read once for each folder. Raises `InputError` if the folder's files cannot be used."""
    known = Fingerprints()
    for name, fingerprint in own_fingerprints().items():
        known.add(name, fingerprint)
    for old_name, fingerprint in _builtwith_fingerprints().items():
        name = known.current_name(old_name)
        if name not in known.by_name and name not in known.catalogue.distrusted:
            fingerprint.url = []  # a path such as /zabbix/ is more often about the product than served by it
            known.add(name, fingerprint, from_word_start=True)  # else its `rx.js` is found in `adverx.js`
    if folder is None:
        return known
    for name, fingerprint in _read_folder(folder):
        known.add(known.current_name(name), fingerprint)
        known.unusable += [name for _, _, source in fingerprint.patterns() if not Pattern(name, source).regex]
    return known


def _read_folder(folder: Path) -> list[tuple[str, Fingerprint]]:
    if not os.path.exists(folder):  # noqa: PTH110  # takes a name of any length
        raise InputError(
            msg(
                "{folder}: no such folder. Give --fingerprints a folder of Wappalyzer-format JSON files.", folder=folder
            )
        )
    files = [folder]
    if folder.is_dir():
        files = [file for file in folder.rglob("*") if file.suffix.lower() == ".json"]
        files.sort()
    found = [entry for file in files if file.stem not in ("categories", "groups") for entry in _read_file(file)]
    if not found:
        raise InputError(
            msg("{folder}: no fingerprints in it. They go in .json files, in Wappalyzer's format.", folder=folder)
        )
    return found


def _read_file(file: Path) -> Iterator[tuple[str, Fingerprint]]:
    try:
        document = msgspec.json.decode(read_text(file), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            msg("{file}: {error}. Give a JSON object that maps names to fingerprints.", file=file, error=error)
        ) from error
    for name, entry in _entries_in(document).items():
        if name == "$schema":
            continue
        try:
            fingerprint = msgspec.convert(entry, Fingerprint)
        except msgspec.ValidationError as error:
            raise InputError(
                msg("{file}: {name}: {error}. Correct it to Wappalyzer's format.", file=file, name=name, error=error)
            ) from error
        brackets = [source.count("(") for _, _, source in fingerprint.patterns()]
        if max(brackets, default=0) > MAX_PATTERN_BRACKETS:
            raise InputError(
                msg(
                    "{file}: {name}: a pattern has more than {max_pattern_brackets} brackets. Split it.",
                    file=file,
                    name=name,
                    max_pattern_brackets=MAX_PATTERN_BRACKETS,
                )
            )
        yield name, fingerprint


def _entries_in(document: dict[str, Any]) -> dict[str, Any]:
    """Wappalyzer's older files keep their fingerprints under a key."""
    for key in ("technologies", "apps"):
        entries = document.get(key)
        if isinstance(entries, dict):
            return entries
    return document
