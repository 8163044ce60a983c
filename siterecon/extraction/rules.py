"""The rules file, and everything that can be wrong with it before a page is seen."""

from collections import Counter
from collections.abc import Iterable
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct, field

from siterecon.extraction.dates import is_date_format
from siterecon.extraction.numbers import COMMA, POINT
from siterecon.extraction.paths import parse_path
from siterecon.extraction.selectors import Selector, XPath
from siterecon.extraction.tables import DIGEST, KEY, TYPES, Field, Table, compile_pattern
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.storage.files import PathLike, read_toml
from siterecon.storage.validation import convert

RULES_SCHEMA = 1
MAX_FIELDS = 200
MAX_NAME_BYTES = 63  # PostgreSQL's limit, the lowest among the usual databases
MAX_SELECTOR_LENGTH = 1000

_SELECTOR_HINTS = {
    "::text": msg("Leave out ::text: a field takes its element's text anyway."),
    "::attr": msg('In place of ::attr(href), write attribute = "href".'),
    "/": msg("For XPath, use the key xpath, or xpath_item for the item."),
}
_ITEM_KEYS = ("item", "xpath_item", "table_item", "json_item", "json_ld_item", "microdata_item")
_SOURCE_KEYS = ("css", "xpath", "attribute", "column", "json", "json_ld", "microdata")
_HTML_KEYS = {"css", "xpath", "attribute"}


class _Rules(Struct, forbid_unknown_fields=True):
    schema: int = RULES_SCHEMA
    output: str = "rows/{table}.jsonl"
    tables: list[dict[str, Any]] = field(default_factory=list, name="table")


def read_rules(path: PathLike) -> list[Table]:
    data = read_toml(path)
    schema = data.get("schema")
    if isinstance(schema, int) and schema > RULES_SCHEMA:
        raise InputError(
            msg(
                "{path} is in format {schema}, from a newer siterecon. Upgrade siterecon to read it.",
                path=path,
                schema=schema,
            )
        )
    stated = data.get("table")
    if not stated or not isinstance(stated, list):
        raise InputError(
            msg("{path} has no [[table]]. Add one, in double brackets, with a name and [table.fields].", path=path)
        )
    rules = convert(data, _Rules, str(path))
    tables = []
    for number, table in enumerate(rules.tables, 1):
        where = msg("{path}, table {name}", path=path, name=table.get("name", number))
        tables.append(_table({"output": rules.output} | table, where))
    _check_names((table.name for table in tables), str(path))
    return tables


def _table(data: dict[str, Any], where: str) -> Table:
    data |= {name: [data[name]] for name in ("urls", "exclude", "key") if isinstance(data.get(name), str)}
    fields = data.get("fields")
    if isinstance(fields, dict):
        _check_misplaced(fields, where)
        data["fields"] = {
            name: _field(rule, msg("{where}, field {name}", where=where, name=name)) for name, rule in fields.items()
        }
    table = convert(data, Table, where)
    if not 0 < len(table.fields) <= MAX_FIELDS:
        raise InputError(
            msg(
                "{where} has {count} fields. Give it from 1 to {max_fields}.",
                where=where,
                count=len(table.fields),
                max_fields=MAX_FIELDS,
            )
        )
    _check_names([*table.columns, KEY, DIGEST], where)
    unknown = [name for name in table.key if name not in table.columns[:-1]]
    if unknown:
        raise InputError(
            msg(
                "{where}: the key {unknown} is not a field. Use any of {columns}.",
                where=where,
                unknown=unknown[0],
                columns=", ".join(table.columns[:-1]),
            )
        )
    _check_items(table, where)
    for name, rule in table.fields.items():
        where_field = msg("{where}, field {name}", where=where, name=name)
        _check_fits_item(rule, table, where_field)
        if rule.type == "file" and name in table.key:
            raise InputError(msg("{where}: a file cannot be the key. Use a field of type url.", where=where_field))
    return table


def _keys_set(rule: Field | Table, keys: Iterable[str]) -> list[str]:
    return [key for key in keys if getattr(rule, key) is not None]


def _check_items(table: Table, where: str) -> None:
    keys = _keys_set(table, _ITEM_KEYS)
    if table.reads_json and table.json_item is None:
        keys.append("json")
    if len(keys) > 1:
        raise InputError(
            msg("{where}: {one} does not go with {other}. Keep one of them.", where=where, one=keys[0], other=keys[1])
        )
    _check_selector(table.item, where)
    _check_selector(table.table_item, where)
    _check_xpath(table.xpath_item, where)
    _check_json_path(table.json_item, where)
    _check_typed_path(table.json_ld_item, where, min_steps=1)
    _check_typed_path(table.microdata_item, where, min_steps=1)


def _check_fits_item(rule: Field, table: Table, where: str) -> None:
    keys = _keys_set(rule, _SOURCE_KEYS)
    if rule.column is not None and not table.table_item:
        raise InputError(msg('{where}: column needs a grid. Add table_item = "table" above the fields.', where=where))
    # An item that is data has no HTML in it, and its fields' paths start at the item.
    kinds = {"json": table.reads_json, "json_ld": table.json_ld_item, "microdata": table.microdata_item}
    for kind, is_item in kinds.items():
        if is_item and keys and kind not in keys:
            raise InputError(
                msg(
                    "{where}: the items have nothing for {key} to read. Use {kind}.",
                    where=where,
                    key=keys[0],
                    kind=kind,
                )
            )
    _check_json_path(rule.json, where)
    _check_typed_path(rule.json_ld, where, min_steps=1 if table.json_ld_item else 2)
    _check_typed_path(rule.microdata, where, min_steps=1 if table.microdata_item else 2)


def _check_misplaced(fields: dict[str, Any], where: str) -> None:
    """TOML puts a line that is added at the end among the fields, where even `rows.csv` passes for a selector."""
    key = str(fields.get("key", ""))
    output = str(fields.get("output", ""))
    if key in fields or "://" in output or output.endswith((".csv", ".jsonl", ".parquet", ".sqlite", ".db")):
        name = "key" if key in fields else "output"
        raise InputError(
            msg("{where}: {name} stands among the fields. Move it above [table.fields].", where=where, name=name)
        )


def _field(data: object, where: str) -> Field:
    if isinstance(data, dict):
        for name in ("type", "read"):
            if isinstance(data.get(name), str):
                data = data | {name: data[name].lower()}
        if data.get("type", "text") not in TYPES:
            raise InputError(
                msg(
                    "{where}: {data} is not a type. Use text, number, date, datetime, url or file.",
                    where=where,
                    data=data["type"],
                )
            )
    rule = convert({"css": data} if isinstance(data, str) else data, Field, where)
    _check_selector(rule.css, where)
    _check_xpath(rule.xpath, where)
    _check_source(rule, where)
    if rule.timezone is not None:
        _check_timezone(rule.timezone, where)
    if rule.join is not None and rule.type not in ("text", "url"):
        raise InputError(msg("{where}: only text and URLs can be joined. Leave out join or type.", where=where))
    if rule.pattern is not None:
        _check_pattern(rule.pattern, where)
    if rule.format is not None:
        _check_format(rule.type, rule.format, where)
    return rule


def _check_source(rule: Field, where: str) -> None:
    keys = set(_keys_set(rule, _SOURCE_KEYS))
    if _names_two_places(rule, keys):
        raise InputError(msg("{where} names two places to read. Keep one of them.", where=where))
    if rule.read == "html" and keys & {"attribute", "json_ld", "microdata"}:
        raise InputError(
            msg("{where}: read does not go with attribute, json_ld or microdata. Keep one of them.", where=where)
        )
    if isinstance(rule.column, int) and rule.column < 1:
        raise InputError(msg("{where}: columns count from 1. Give a number or a heading.", where=where))


def _names_two_places(rule: Field, keys: set[str]) -> bool:
    if rule.read == "url":
        return bool(keys)
    if {"css", "xpath"} <= keys:
        return True
    others = keys - _HTML_KEYS
    if others <= {"column", "json"}:  # a cell, and HTML in a JSON value, can be searched further
        return len(others) > 1
    return len(keys) > 1


def _check_timezone(name: str, where: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            msg("{where}: {name!r} is not a time zone. Write it like Asia/Shanghai.", where=where, name=name)
        ) from None


def _check_names(names: Iterable[str], where: str) -> None:
    for name, count in Counter(name.lower() for name in names).items():
        is_too_long = len(name.encode()) > MAX_NAME_BYTES
        if is_too_long or not name.isidentifier():
            raise InputError(
                msg(
                    "{where}: {name!r} cannot be a name. "
                    "Use letters of any script, digits and _, with a letter first and {max_name_bytes} bytes at most.",
                    where=where,
                    name=name,
                    max_name_bytes=MAX_NAME_BYTES,
                )
            )
        if count > 1:
            raise InputError(msg("{where}: the name {name} is taken. Choose another.", where=where, name=name))


def _check_length(selector: str, where: str) -> None:
    if len(selector) > MAX_SELECTOR_LENGTH:
        raise InputError(
            msg(
                "{where}: the selector has over {limit} characters. Shorten it.", where=where, limit=MAX_SELECTOR_LENGTH
            )
        )


def _check_selector(selector: str | None, where: str) -> None:
    if selector is None:
        return
    _check_length(selector, where)
    try:
        Selector(selector)
    except ValueError:
        hints = [hint for sign, hint in _SELECTOR_HINTS.items() if sign in selector]
        hint = hints[0] if hints else msg("Correct it and try again.")
        raise InputError(
            msg("{where}: {selector!r} is not a CSS selector. {hint}", where=where, selector=selector, hint=hint)
        ) from None


def _check_xpath(expression: str | None, where: str) -> None:
    if expression is None:
        return
    _check_length(expression, where)
    try:
        XPath(expression)
    except ValueError as error:
        raise InputError(
            msg(
                "{where}: {expression!r} is not XPath 1.0 ({error}). Correct it.",
                where=where,
                expression=expression,
                error=error,
            )
        ) from None


def _check_json_path(path: str | None, where: str) -> None:
    if path is not None and parse_path(path) is None:
        raise InputError(
            msg("{where}: {path!r} is not a JSON path. Write it like data.tags[0].name.", where=where, path=path)
        )


def _check_typed_path(path: str | None, where: str, min_steps: int) -> None:
    if path is None:
        return
    steps = parse_path(path) or ()
    if len(steps) < min_steps:
        raise InputError(
            msg(
                "{where}: {path!r} is not a JSON-LD path or microdata path. Write it like Product.offers[0].price.",
                where=where,
                path=path,
            )
        )


def _check_pattern(pattern: str, where: str) -> None:
    if "\b" in pattern:
        raise InputError(
            msg("{where}: in double quotes, \\b is a backspace. Put the pattern in single quotes.", where=where)
        )
    try:
        groups = compile_pattern(pattern).groups
    except ValueError as error:
        advice = msg("Write it in RE2's syntax, which has no look-around or back-references.")
        raise InputError(
            msg("{where}: the pattern is wrong ({error}). {advice}", where=where, error=error, advice=advice)
        ) from None
    if groups > 1:
        raise InputError(
            msg(
                "{where}: the pattern has {groups} groups. Keep one for the value; write the rest as (?:…).",
                where=where,
                groups=groups,
            )
        )


def _check_format(kind: str, format: str, where: str) -> None:
    if kind in ("text", "url", "file"):
        raise InputError(msg("{where}: only a number or a date has a format. Set its type.", where=where))
    if kind == "number" and format not in (POINT, COMMA):
        raise InputError(
            msg(
                '{where}: {format!r} is not a format of numbers. Use "{point}" or "{comma}".',
                where=where,
                format=format,
                point=POINT,
                comma=COMMA,
            )
        )
    if kind != "number" and not is_date_format(format):
        raise InputError(
            msg(
                "{where}: {format!r} gives no whole date. Use dmy, mdy, unix, or a pattern like %d/%m/%y.",
                where=where,
                format=format,
            )
        )
