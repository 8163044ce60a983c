"""What a URL's form says: which other URLs are like it, and what it adds to a plainer one."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from siterecon.formats.revisions import hashes_in, without_hashes
from siterecon.formats.urls import path_of, target_of

_NUMBER = re.compile(r"\d+")
_TOKEN_FOLDER = re.compile(r"/(?=[A-Za-z]*+\d)[A-Za-z0-9]{16,}+(?=/)")  # such as a session id or a commit
_DATE = re.compile(r"(?:19|2\d)\d\d[-/_.]?(?:0?[1-9]|1[0-2])(?!\d{3})|/(?:19|20)\d\d/")
_HASH = re.compile(r"=(?=\d*+[a-f])[0-9a-f]{10,64}(?![\w-])")
_NUMBER_LIST = re.compile(r"\d(?:[.,]|%2C)-?\d", re.IGNORECASE)  # as in a sort order, `o=2.-1`
_SEPARATOR = re.compile("[&;]")
_WORDY_VALUE = re.compile(r"(?:%\w\w|\D)*+|[01]")
_PAGING_NAME = re.compile(r"\w*page\w*|pg|pn|start|offset|ofs|skip|from|limitstart|cursor|after|before", re.IGNORECASE)
_PAGING_PATH = re.compile(r"page|list|index", re.IGNORECASE)
_SESSION_NAME = re.compile(r"s|sid|\w*sess\w*", re.IGNORECASE)
_SUBJECT_NAMES = frozenset({"id", "title", "name", "slug", "file", "f", "path", "q", "s"})
_SHORTEST_SESSION_ID = 16
_MOST_PARAMETERS = 16


class Variation(NamedTuple):
    """One way in which a URL differs from others. URLs that vary in the same way share its `name`."""

    name: str
    plainer: str | None  # the URL without it; None for the numbers in a path, or several values together
    is_view: bool  # a fixed word such as `sort=price` or `/print`, and not a value that runs through many
    may_be_session: bool = False
    is_revision: bool = False
    spans: str | None = None  # for a parameter across the whole site, its family at this one path


@lru_cache(maxsize=256)
def kind_of(url: str) -> str:
    """The path, with `N` for each number."""
    return _NUMBER.sub("N", _TOKEN_FOLDER.sub("/*", without_hashes(path_of(url))))


def shape_of(url: str) -> str:
    """The kind with its parameters, as in `/forum/N?mod=view&tid=*`."""
    parameters = sorted({_generalised(parameter) for parameter in _parameters(url)})
    if not parameters:
        return kind_of(url)
    return f"{kind_of(url)}?{'&'.join(parameters)}"


def count_options(url: str) -> int:
    """The parameters that do more than turn pages."""
    if "?" not in url:
        return 0
    return sum(not _turns_pages(parameter) for parameter in _parameters(url))


def variations_of(url: str) -> list[Variation]:
    """A page number is none: any page of a list may be the only one that links to an item."""
    found = _plain_variations(url)
    if hashes_in(url):
        found.append(Variation(f"a revision in {section_of(url)}", None, is_view=False, is_revision=True))
    return found


def section_of(url: str) -> str:
    """The shape without the path of a file, which follows the hash or, where the query has that, two folders."""
    kind, mark, query = shape_of(url).partition("?")
    before, is_in_path, after = kind.partition("*")
    if is_in_path:
        return f"{before}*{'/…' if after.strip('/') else ''}{mark}{query}"
    folders = kind.split("/", 3)
    if len(folders) > 3 and folders[3]:
        folders[3] = "…"
    return "/".join(folders) + mark + query


def _plain_variations(url: str) -> list[Variation]:
    address = url.partition("?")[0]
    parameters = _parameters(url)
    if not parameters:
        return [] if hashes_in(url) else _path_variations(address)
    shape = shape_of(url)
    separator = "&" if "&" in url else ";"
    found = []
    for parameter in parameters[-_MOST_PARAMETERS:]:
        if _turns_pages(parameter):
            continue
        rest = separator.join(other for other in parameters if other != parameter)
        plainer = f"{address}?{rest}" if rest else address
        name, _, value = parameter.partition("=")
        if _is_view(name, value):
            found.append(Variation(parameter, plainer, is_view=True))
        elif _SESSION_NAME.fullmatch(name) and len(value) >= _SHORTEST_SESSION_ID:
            found.append(Variation(f"{name}=*", plainer, is_view=False, may_be_session=True))
        else:
            found.append(Variation(f"{name} in {shape}", plainer, is_view=False))
    values = [variation for variation in found if not (variation.is_view or variation.may_be_session)]
    if len(values) > 1:
        found.append(Variation(shape, None, is_view=False))  # values that change together, as in a diff
    names = {parameter.partition("=")[0] for parameter in parameters}
    if len(names) < len(set(parameters)):
        found.append(Variation(f"several values for one name at {kind_of(url)}", None, is_view=False))
    return found + _across_paths(found, shape)


def _across_paths(variations: list[Variation], shape: str) -> list[Variation]:
    """`?replytocom=` means the same on every post, though each has a path of its own."""
    found = []
    for variation in variations:
        name = variation.name.removesuffix(f" in {shape}")
        if name != variation.name and name.lower() not in _SUBJECT_NAMES:
            found.append(variation._replace(name=f"{name}=* at any path", spans=variation.name))
    return found


def narrows(url: str, other: str) -> bool:
    """Whether the URL keeps the other's path and all of its parameters, as one more filter does."""
    parameters = set(_parameters(other))
    if not parameters or path_of(url) != path_of(other):
        return False
    return parameters.issubset(_parameters(url))


@lru_cache(maxsize=256)
def folder_repeats(url: str) -> int:
    """How often the most frequent folder name occurs."""
    segments = path_of(url).split("/")
    names = [name for name in segments if name and not name.isdigit()]
    if len(set(names)) == len(names):
        return 1
    return max(Counter(names).values())


def is_growing(url: str) -> bool:
    folders = path_of(url).count("/")
    return folders > 8 or folder_repeats(url) > 1


def combines_numbers(url: str) -> bool:
    """Facets in a path, as in `/list-2-0-5-1.html`."""
    return kind_of(url).count("N") > 3


def is_numbered(url: str) -> bool:
    """Whether it may be one of a series: it combines no filters, and names no revision by its hash."""
    query = url.partition("?")[2]
    if hashes_in(url) or _HASH.search(query):
        return False
    if _NUMBER_LIST.search(query) and not _DATE.search(query):
        return False
    return count_options(url) < 2 and not combines_numbers(url)


def can_multiply(url: str) -> bool:
    """Whether a program could make up URLs of this form without end."""
    if "?" in url or _TOKEN_FOLDER.search(url) or _DATE.search(target_of(url)):
        return True
    return is_growing(url) or combines_numbers(url) or bool(hashes_in(url))


def _path_variations(address: str) -> list[Variation]:
    parent, _, last = address.removesuffix("/").rpartition("/")
    is_below_a_folder = parent.count("/") > 2  # two slashes are the scheme's
    if is_below_a_folder and not _NUMBER.search(last):
        slash = "/" if address.endswith("/") else ""
        return [Variation(f"*/{last}", parent + slash, is_view=True)]
    kind = kind_of(address)
    has_numbers = kind != path_of(address)
    if has_numbers and not _PAGING_PATH.search(kind):
        return [Variation(kind, None, is_view=False)]
    return []


def _parameters(url: str) -> list[str]:
    query = url.partition("?")[2]
    if not query:
        return []
    return [parameter for parameter in _SEPARATOR.split(query) if parameter]


def _generalised(parameter: str) -> str:
    name, equals, value = parameter.partition("=")
    if not equals:
        return _NUMBER.sub("N", name)
    if _is_view(name, value) and not value.isdigit():
        return parameter
    return f"{name}=*"


def _is_view(name: str, value: str) -> bool:
    if name.lower() in _SUBJECT_NAMES:
        return False
    return bool(_WORDY_VALUE.fullmatch(value or name))


def _turns_pages(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    return bool(_PAGING_NAME.fullmatch(name) and _NUMBER.search(value))
