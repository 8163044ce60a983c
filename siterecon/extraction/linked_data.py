"""A page's JSON-LD or microdata, read by paths such as `Product.offers.price`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from turbohtml import Document

from siterecon.extraction.paths import DECODER, Path, follow, listed, pick, text_of
from siterecon.extraction.values import PlainNumber
from siterecon.formats.decoding import unescape

_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)


class LinkedData:
    def __init__(self, documents: list[Any]) -> None:
        self._documents = documents
        self._found: dict[Path, list[Any]] = {}

    def find(self, path: Path) -> list[Any]:
        """The first step names a `@type`."""
        if path not in self._found:
            first = path[0]
            nodes = [node for node in self._nodes if first.name in _types(node)]
            self._found[path] = self.follow(pick(nodes, first.position), path[1:])
        return self._found[path]

    def follow(self, values: list[Any], path: Path) -> list[Any]:
        return follow(values, path, self._named_by)

    def _named_by(self, value: Any) -> Any:
        """A node may be described in one place and be only named, by its `@id`, in another."""
        if _has_id(value) and value.keys() <= {"@id", "@type"}:
            return self._by_id.get(value["@id"], value)
        return value

    @cached_property
    def _by_id(self) -> dict[str, dict[str, Any]]:
        """Of the nodes with one `@id`, the one that says most."""
        return {node["@id"]: node for node in sorted(self._nodes, key=len) if _has_id(node)}

    @cached_property
    def _nodes(self) -> list[dict[str, Any]]:
        """The outermost first, so that a page's own product comes before the related ones inside it."""
        values = list(self._documents)
        nodes = {}
        for value in values:  # it grows as it is read
            if isinstance(value, list):
                values += value
            elif isinstance(value, dict) and id(value) not in nodes:
                nodes[id(value)] = value
                values += value.values()
        return list(nodes.values())


def _has_id(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("@id"), str)


def plain_value(value: Any) -> Any:
    """JSON-LD may wrap a value in an object, and sites escape its text as if it were HTML."""
    if isinstance(value, dict) and "@value" in value:
        value = value["@value"]
    elif isinstance(value, dict) and value.keys() == {"@id"}:
        value = value["@id"]
    if isinstance(value, str) and not isinstance(value, PlainNumber):
        text = text_of(unescape(value)) or ""
        return " ".join(text.split())
    return value


def json_ld_documents(tree: Document) -> Iterator[Any]:
    for script in tree.select('script[type*="ld+json" i]'):
        for document in listed(_decoded(script.text)):
            if isinstance(document, dict):
                yield from listed(document.pop("@graph", None))
            yield document


def _decoded(script: str) -> Any:
    script = script.replace("<![CDATA[", "", 1)
    start = re.search(r"[{\[]", script)  # comment marks may stand around it
    if not start:
        return None
    text = script[start.start() :]
    with suppress(ValueError, RecursionError):
        return DECODER.raw_decode(text)[0]
    with suppress(ValueError, RecursionError):  # templates often leave a comma after the last member
        return DECODER.raw_decode(_STRING_OR_TRAILING_COMMA.sub(r"\1", text))[0]
    return None


def _types(node: dict[str, Any]) -> list[str]:
    """Without `https://schema.org/` or `schema:` in front."""
    names = [name for name in listed(node.get("@type")) if isinstance(name, str)]
    return [re.split("[/:#]", name)[-1] for name in names]
