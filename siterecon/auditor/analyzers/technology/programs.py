"""What `programs.toml` knows of a site's programs, as lines for its plan."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from siterecon.formats.exclusions import Exclusions
from siterecon.formats.html import Page
from siterecon.formats.urls import path_of, same_site
from siterecon.model.messages import msg
from siterecon.model.plan import Exclusion, IgnoredParameter

_KINDS = {
    "account": msg("logging in and accounts"),
    "cart": msg("cart and checkout"),
    "form": msg("forms"),
    "history": msg("old versions and differences"),
    "machine": msg("feeds and services for programs"),
    "search": msg("search results"),
    "sorted": msg("lists sorted or filtered again"),
    "tool": msg("generated tool pages"),
    "view": msg("other views of a page"),
}
_NOT_IN_A_ROOT = re.compile(r"[*$]")  # a pattern would read these as its own


class _Group(Struct, frozen=True, forbid_unknown_fields=True):
    kind: str
    patterns: list[str]
    unless: list[str] = []


class Program(Struct, frozen=True, forbid_unknown_fields=True):
    root: str = ""
    root_in: str = "link[href], script[src], form[action]"
    exclude: list[_Group] = []
    ignore: list[str] = []
    same_as: str | None = None


@cache
def _programs_text() -> str:
    return Path(__file__).with_name("programs.toml").read_text("utf-8")


@cache
def load_programs() -> dict[str, Program]:
    programs = msgspec.toml.decode(_programs_text(), type=dict[str, Program])
    return {name: programs[program.same_as or name] for name, program in programs.items()}


def known_non_pages(names: Iterable[str], home: Page, scope: str) -> tuple[list[Exclusion], list[IgnoredParameter]]:
    """For the programs named. No line touches the start page, since the user wants pages like it."""
    exclusions: list[Exclusion] = []
    ignored: list[IgnoredParameter] = []
    for name in names:
        if name not in _programs_text():  # most sites run none of them, and are spared the parsing
            continue
        program = load_programs().get(name)
        if program is None:
            continue
        root = _root_of(program, home) or path_of(scope)
        if _NOT_IN_A_ROOT.search(root):
            continue
        exclusions += _exclusions(name, program, root)
        source = msg("{program}: it does not change the page", program=name)
        ignored += [IgnoredParameter(parameter, source, root) for parameter in program.ignore]
    return (
        [line for line in exclusions if not Exclusions([line]).excluding(home.url)],
        [line for line in ignored if Exclusions(ignored=[line]).stripped(home.url) == home.url],
    )


def _root_of(program: Program, home: Page) -> str | None:
    """The program's folder, from the URLs of its own files on this site."""
    marker = re.compile(rf"(?<=/)(?:{program.root})")
    for element in home.tree.select(program.root_in):
        reference = element.attr("href") or element.attr("src") or element.attr("action")
        url = home.resolve(reference or "")
        if url is None or not same_site(url, home.url):
            continue
        found = marker.search(path_of(url))
        if found:
            return path_of(url)[: found.start()]
    return None


def _exclusions(name: str, program: Program, root: str) -> list[Exclusion]:
    def placed(pattern: str) -> str:
        return root + pattern[1:] if pattern.startswith("/") else pattern

    lines = []
    for group in program.exclude:
        source = msg("{program}: {kind}", program=name, kind=_KINDS[group.kind])
        unless = [placed(pattern) for pattern in group.unless]
        lines += [Exclusion(placed(pattern), source, unless) for pattern in group.patterns]
    return lines
