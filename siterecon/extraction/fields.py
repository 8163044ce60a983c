"""One field of one item: where its text is found, and the value that the text becomes."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from turbohtml import Element

from siterecon.extraction.dates import parse_date, parse_datetime
from siterecon.extraction.grids import GridRow
from siterecon.extraction.linked_data import plain_value
from siterecon.extraction.numbers import POINT, parse_number
from siterecon.extraction.paths import follow, parse_path, text_of
from siterecon.extraction.selectors import Selector, XPath
from siterecon.extraction.source import HtmlSource, Source
from siterecon.extraction.tables import Field, Table, compile_pattern
from siterecon.extraction.text import readable, readable_number
from siterecon.extraction.values import DoesNotFit, PlainNumber, Setting
from siterecon.formats.parsing import parse_html
from siterecon.model.messages import msg

MAX_VALUE_CHARACTERS = 1_000_000

Value: TypeAlias = str | int | float | None

_EXAMPLE_LENGTH = 80


class FieldMisfit(Exception):
    def __init__(self, text: str, reason: str) -> None:
        self.example = (str(text[:_EXAMPLE_LENGTH]), reason)


class Allowance:
    """How much text may still be read from a page. Elements inside elements repeat each other's text."""

    def __init__(self, characters: int) -> None:
        self._characters = characters
        self.is_spent = False

    def spend(self, characters: int) -> None:
        self._characters -= characters
        self.is_spent = self._characters < 0


class FieldReader:
    def __init__(self, rule: Field, table: Table) -> None:
        self._rule = rule
        self._table = table
        self._pattern = compile_pattern(rule.pattern) if rule.pattern else None
        self._selector = Selector(rule.css) if rule.css else None
        self._xpath = XPath(rule.xpath) if rule.xpath else None
        self._path = parse_path(rule.json or rule.json_ld or rule.microdata or "") or ()
        self._zone = ZoneInfo(rule.timezone) if rule.timezone else None
        self._texts = self._texts_in_html
        if rule.read == "url":
            self._texts = self._page_url
        elif table.reads_json:
            self._texts = self._texts_in_json
        elif rule.json_ld or table.json_ld_item or rule.microdata or table.microdata_item:
            self._texts = self._texts_in_linked_data
        elif table.table_item:
            self._texts = self._texts_in_grid

    def read(self, item: Any, source: Source, allowance: Allowance) -> Value:
        """The first value that is not empty, or all of them if they are to be joined. Raises FieldMisfit."""
        join = self._rule.join
        found = []
        for text in self._texts(item, source, allowance):
            if allowance.is_spent:
                raise FieldMisfit(text, msg("the matches lie inside each other; narrow the selector"))
            if not text:
                continue
            allowance.spend(len(text))
            for part in self._matches(text):
                if join is None:
                    return self._typed(part, source)
                found.append(str(self._typed(part, source)))
        if join is None or not found:
            return None
        return _sized(join.join(found))

    def _page_url(self, item: Any, source: Source, allowance: Allowance) -> Iterator[str]:
        yield source.url

    def _texts_in_html(self, item: Any, source: Source, allowance: Allowance) -> Iterator[str]:
        if self._xpath:
            for found in self._xpath.all(item):
                if isinstance(found, Element):
                    yield self._text_of(found, allowance)
                else:
                    yield _on_one_line(found)
        elif self._selector:
            first = self._selector.first(item)
            if first:
                yield self._text_of(first, allowance)  # nearly always enough, and far cheaper than finding them all
                yield from (self._text_of(element, allowance) for element in self._selector.all(item)[1:])
        else:
            yield self._text_of(item, allowance)

    def _texts_in_grid(self, item: Any, source: Source, allowance: Allowance) -> Iterator[str]:
        row: GridRow = item
        column = self._rule.column
        elements = [row.element] if column is None else row.cells_in(column)
        if len(elements) > 1 and self._rule.join is None:
            raise FieldMisfit(str(column), msg('several columns have this heading; write "upper > lower", or a number'))
        for element in elements:
            yield from self._texts_in_html(element, source, allowance)

    def _texts_in_json(self, item: Any, source: Source, allowance: Allowance) -> Iterator[str]:
        for value in follow([item], self._path):
            text = _single_text(value)
            if text and (self._selector or self._xpath):
                yield from self._texts_in_html(parse_html(f"<body>{text}").tree.root, source, allowance)
            else:
                yield text

    def _texts_in_linked_data(self, item: Any, source: Source, allowance: Allowance) -> Iterator[str]:
        assert isinstance(source, HtmlSource)
        data = source.microdata if self._rule.microdata or self._table.microdata_item else source.json_ld
        starts_at_item = self._table.json_ld_item or self._table.microdata_item
        if starts_at_item:
            values = data.follow([item], self._path)
        else:
            values = data.find(self._path)
        for value in values:
            if isinstance(value, Element):
                yield self._text_of(value, allowance)
            else:
                yield _single_text(plain_value(value))

    def _text_of(self, element: Element, allowance: Allowance) -> str:
        attribute = self._rule.attribute
        if attribute:
            value = element.attr(attribute) or element.attr(attribute.lower())
            return (value or "").strip()
        if self._rule.read == "html":
            return element.html
        markup = element.inner_html
        allowance.spend(len(markup))
        if self._rule.type == "number" and "<" in markup:
            return readable_number(element)
        return readable(element, markup)

    def _matches(self, text: str) -> Iterable[str]:
        if self._pattern is None:
            return (text,)
        group = self._pattern.groups  # 0, the whole match, for a pattern that has no group
        parts = (match.group(group) or "" for match in self._pattern.finditer(text))
        return filter(None, map(str.strip, parts))

    def _typed(self, text: str, source: Source) -> Value:
        kind = self._rule.type
        format = self._rule.format
        try:
            if kind == "text":
                return _sized(str(text))
            if kind in ("url", "file"):
                return _url(text, source)
            if kind == "number":
                if isinstance(text, PlainNumber):
                    format = POINT
                return parse_number(text, format, source.language)
            setting = Setting(source.language, source.fetched_at, self._zone)
            if kind == "date":
                return parse_date(text, format, setting)
            return parse_datetime(text, format, setting)
        except DoesNotFit as error:
            raise FieldMisfit(text, str(error)) from None


def _on_one_line(text: str) -> str:
    return text if isinstance(text, PlainNumber) else " ".join(text.split())


def _single_text(value: Any) -> str:
    if isinstance(value, dict):
        raise FieldMisfit(", ".join(map(ascii, value)), msg("it is an object; add a key to the path"))
    if isinstance(value, list):
        raise FieldMisfit("[…]", msg("it is a list; add [0] or [*] to the path"))
    return text_of(value) or ""


def _sized(text: str) -> str:
    if len(text) > MAX_VALUE_CHARACTERS:
        raise FieldMisfit(
            text, msg("it has over {limit:,} characters; narrow the selector", limit=MAX_VALUE_CHARACTERS)
        )
    return text


def _url(reference: str, source: Source) -> str:
    """With its fragment, which may be all that tells two items apart."""
    reference, _, fragment = reference.partition("#")
    url = source.resolve(reference)
    if not url:
        raise DoesNotFit(msg("it is not an http or https URL"))
    return f"{url}#{fragment}" if fragment else url
