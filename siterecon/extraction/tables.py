"""What a rules file can say."""

from typing import Any, Literal

from msgspec import Struct

SOURCE_URL = "source_url"
FETCHED_AT = "fetched_at"
KEY = "_key"
DIGEST = "_digest"
TYPES = ("text", "number", "date", "datetime", "url", "file")


class Field(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    css: str | None = None
    xpath: str | None = None
    attribute: str | None = None
    column: str | int | None = None
    json: str | None = None
    json_ld: str | None = None
    microdata: str | None = None
    read: Literal["text", "html", "url"] = "text"
    pattern: str | None = None
    join: str | None = None
    type: Literal["text", "number", "date", "datetime", "url", "file"] = "text"
    format: str | None = None
    timezone: str | None = None


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    urls: list[str] = []
    exclude: list[str] = []
    item: str | None = None
    xpath_item: str | None = None
    table_item: str | None = None
    json_item: str | None = None
    json_ld_item: str | None = None
    microdata_item: str | None = None
    key: list[str] = []
    fields: dict[str, Field]
    output: str = ""

    @property
    def columns(self) -> list[str]:
        return [*self.fields, SOURCE_URL, FETCHED_AT]

    @property
    def reads_json(self) -> bool:
        """JSON replies, in place of HTML pages."""
        if self.json_item is not None:
            return True
        return any(rule.json is not None for rule in self.fields.values())


def compile_pattern(pattern: str) -> Any:
    """RE2 takes linear time, whatever a site writes."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
