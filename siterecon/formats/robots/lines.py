"""The lines of a robots.txt, as fields and values."""

import re

from msgspec import Struct
from w3lib.encoding import read_bom

_NEWLINE = re.compile(r"\r\n|\r|\n")
# Besides ASCII: what a paste from a web page or a word processor leaves, and the pieces of a damaged BOM.
_BLANK = " \t\v\f\x00\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000"
_STRAY = _BLANK + "\udca0\udcef\udcbb\udcbf"
_FIELD = re.compile(rf"(user[ _]agent|[a-z][\w-]*)(?:[{_STRAY}]*[:：]|[{_STRAY}]+(?=\S+$))", re.IGNORECASE | re.ASCII)
_SPELLINGS = {
    **dict.fromkeys(["useragent", "user agent", "user_agent", "user-agents"], "user-agent"),
    **dict.fromkeys(["dissallow", "dissalow", "disalow", "diasllow", "disallaw", "disallowed"], "disallow"),
    **dict.fromkeys(["crawldelay", "crawl_delay"], "crawl-delay"),
    "site-map": "sitemap",
}


class Record(Struct, frozen=True):
    line: int
    field: str  # in lower case; empty for a line that is not `field: value`
    value: str
    text: str  # the line as written, without its comment


def split_lines(data: bytes) -> list[str]:
    """Bytes that are not UTF-8 are kept as surrogates, since rules are compared as octets (RFC 9309, 2.2.2)."""
    encoding, mark = read_bom(data)
    if encoding and encoding != "utf-8":
        text = data.removeprefix(mark or b"").decode(encoding, "replace")
    else:
        text = data.decode("utf-8-sig", "surrogateescape")
    return _NEWLINE.split(text)


def printable(text: str) -> str:
    if text.isascii():
        return text
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def read_records(lines: list[str]) -> list[Record]:
    records = []
    for number, line in enumerate(lines, 1):
        text = line.partition("#")[0].lstrip(_STRAY).rstrip(_BLANK)
        if not text:
            continue
        found = _FIELD.match(text)
        if found:
            field = found[1].lower()
            value = text[found.end() :].lstrip(_BLANK + "\udca0")
            records.append(Record(number, _SPELLINGS.get(field, field), value, printable(text)))
        else:
            records.append(Record(number, "", "", printable(text)))
    return records
