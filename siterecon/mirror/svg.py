"""Replaces the references in an SVG file. An XML parser finds them, and the source around them stays as it was."""

import re
from html import escape
from xml.parsers import expat

from siterecon.mirror.markup import Place, Swap, rewrite_attributes, rewrite_styles

_START_TAG = re.compile(rb"""<[^\s/>]++(?P<attributes>(?:[^"'>]++|"[^"]*+"|'[^']*+')*+)>""")
_NAMED_ENTITY = re.compile(r"&(?!#|amp;|lt;|gt;|quot;|apos;)")
_DECLARED_ENCODING = re.compile(r"""\A(<\?xml\s[^>]*?encoding\s*=\s*["'])[^"']*""")


def rewrite_svg(source: str, swap: Swap, url: str) -> str | None:
    """For saving as UTF-8. None if no reference changes, or if it is ill-formed, so that no browser would show it."""
    try:
        text = _Rewriter(source, swap, url).rewritten()
    except expat.ExpatError:
        return None
    if text == source:
        return None
    return _DECLARED_ENCODING.sub(r"\1UTF-8", text)


def _refuse_nested_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
    """A long chain of entities overflows the stack of expat before 2.7, and ends the process."""
    if value and _NAMED_ENTITY.search(value):
        raise expat.ExpatError(name)


class _Rewriter:
    """Positions are in bytes, as the parser gives them."""

    def __init__(self, source: str, swap: Swap, url: str) -> None:
        self._source = source.encode("utf-8", "replace")
        self._swap = swap
        self._place = Place(url)
        self._written = bytearray()
        self._written_until = 0
        self._style_start: int | None = None  # of the text of the <style> that is open
        self._style_text: list[str] = []
        self._parser = expat.ParserCreate("utf-8")
        self._parser.EntityDeclHandler = _refuse_nested_entity
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = self._text
        self._parser.EndElementHandler = self._end

    def rewritten(self) -> str:
        self._parser.Parse(self._source, True)
        return (self._written + self._source[self._written_until :]).decode()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._style_start = None
        written = _START_TAG.match(self._source, self._parser.CurrentByteIndex)
        if written is None:  # the element comes from an entity
            return
        tag = name.rpartition(":")[2].lower()
        old = written["attributes"].decode()
        new = rewrite_attributes(tag, old, attributes, self._swap, self._place)
        if new != old:
            self._replace(*written.span("attributes"), new)
        if tag == "style":
            self._style_start = written.end()
            self._style_text = []

    def _text(self, text: str) -> None:
        if self._style_start is not None:
            self._style_text.append(text)

    def _end(self, name: str) -> None:
        if self._style_start is None:
            return
        old = "".join(self._style_text)
        new = rewrite_styles(old, self._swap)
        if new != old:
            self._replace(self._style_start, self._parser.CurrentByteIndex, escape(new, quote=False))
        self._style_start = None

    def _replace(self, start: int, end: int, text: str) -> None:
        self._written += self._source[self._written_until : start] + text.encode()
        self._written_until = end
