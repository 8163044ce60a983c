"""Sitemaps (sitemaps.org), RSS and Atom, read as a stream.

So many of these files are ill-formed that an XML parser would lose most of their entries, or mend their URLs wrongly.
They are scanned instead, a block at a time. No pattern here reads past the next tag of its own kind, so time is linear.
"""

import codecs
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html import escape, unescape
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from w3lib.encoding import html_encoding

from siterecon.formats.decoding import scannable
from siterecon.formats.urls import MAX_URL_LENGTH, origin_of, resolve
from siterecon.model.bodies import GZIP_MAGIC
from siterecon.model.messages import msg
from siterecon.model.size import SitemapKind

MAX_SITEMAP_BYTES = 52_428_800  # the protocol's limit, uncompressed
MAX_ENTRY_CHARACTERS = 4_000_000
MAX_GZIP_LAYERS = 3

_BLOCK_BYTES = 1 << 18
_ANY_CASE = re.IGNORECASE | re.ASCII
_KINDS: dict[str, SitemapKind] = {"urlset": "urlset", "sitemapindex": "index"}

_HIDDEN = re.compile(r"<!--.*?(?:-->|(\Z))|<!\[CDATA\[(.*?)(?:\]\]>|(\Z))", re.DOTALL)
_ROOT = re.compile(r"<(?:([\w.-]{1,40}+):)?(urlset|sitemapindex|rss|feed|rdf)(?=[\s>/])([^<>]*+)", _ANY_CASE)
_OWN_PREFIX = re.compile(r"""xmlns:([\w.-]{1,40})=["'][^"'<>]{0,60}/schemas/sitemap/[\d.]+/?["']""")
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_WEB_LINE = re.compile(r"^[ \t\ufeff]*+(https?://[^\t\n]++)", re.MULTILINE | _ANY_CASE)
# Nearly every URL in a sitemap is canonical already, and this test costs a tenth of what parsing it does.
_CANONICAL_TARGET = re.compile(r"(?:/(?!\.|%2[eE])[\w!$%&()*+,.:;=@~-]*+)++(?:\?[\w!$%&()*+,./:;=?@~-]*+)?", re.ASCII)
_SAME_ENTRY = r"[^<]*+(?:<(?!/?(?:url|sitemap)[\s>]|loc[\s>]|lastmod>)[^<]*+)*+"
_LOCATION = re.compile(
    rf"<(?:lastmod>([^<]*+){_SAME_ENTRY}<)?loc(?:\s[^<>]*+)?>([^<]*+)</loc(?:{_SAME_ENTRY}<lastmod>([^<]*+)<)?",
    _ANY_CASE,
)
_MEDIA_LOCATION = re.compile(r"<(?:image|video)(?:\s[^<>]*+)?>\s*+<loc>")
_URL_START = r"(?:url|sitemap)[\s>]"
_ITEM_START = r"(?:item|entry)[\s>]"


class _Root(NamedTuple):
    """The tag that opens an XML file."""

    prefix: str | None  # of its namespace
    name: str  # in lower case
    attributes: str  # as written


class SitemapEntry(Struct, frozen=True, gc=False):
    url: str  # canonical
    modified: str = ""  # as the file has it

    @property
    def modified_at(self) -> datetime | None:
        """A time without a zone counts as UTC."""
        text = self.modified.strip()
        if not text:
            return None
        try:
            moment = _parse_date(text)
        except (ValueError, OverflowError):
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC)

    @property
    def lastmod(self) -> float | None:
        """In seconds since the epoch."""
        moment = self.modified_at
        return moment.timestamp() if moment else None


def _parse_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        loose = re.match(r"(\d{4})(?:$|[-/.年](\d\d?)(?:[-/.月](\d\d?))?)", text)
        if loose:
            year, month, day = map(int, loose.groups(default="1"))
            return datetime(year, month, day)
        return parsedate_to_datetime(text[:100])


class Sitemap:
    """Each pass over `entries` or `urls` reads the file afresh, repeats included. `problems` is whole after a pass.

    `data` is the file, or a function that gives its pieces from the start.
    """

    def __init__(self, data: bytes | Callable[[], Iterable[bytes]], url: str, truncated: bool = False) -> None:
        self.url = url
        self.problems: list[str] = []
        self.complete = not truncated  # false if the file may hold entries that could not be read
        self._data = data
        head = _HIDDEN.sub("", next(self._text(), ""))
        self._root = _root_of(head)
        self.kind = _kind_of(self._root, head)
        # Entities are never expanded. Old feeds declare HTML's for their titles; a sitemap has no such excuse.
        self._refused = self.kind in _KINDS.values() and "<!ENTITY" in head
        if self._refused:
            self.give_up(msg("it declares XML entities, so it was refused"))

    @property
    def urls(self) -> Iterator[str]:
        return (entry.url for entry in self.entries)

    @property
    def entries(self) -> Iterator[SitemapEntry]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[SitemapEntry]]:
        """The entries, some thousands at a time."""
        if self.kind == "none" or self._refused:
            return
        if self._root is None:
            for block in self._lines():
                yield self._resolved(("", line, "") for line in _WEB_LINE.findall(block))
        elif self.kind == "feed":
            base = resolve(self.url, _attributes(self._root.attributes).get("xml:base", "")) or self.url
            for block in self._markup(self._root, _ITEM_START):
                items = re.split(f"<(?={_ITEM_START})", block, flags=_ANY_CASE)[1:]
                yield list(filter(None, (_feed_entry(item, base) for item in items)))
        else:
            for block in self._markup(self._root, _URL_START):
                yield self._resolved(_LOCATION.findall(_MEDIA_LOCATION.sub("", block)))

    def _resolved(self, found: Iterable[tuple[str, str, str]]) -> list[SitemapEntry]:
        """`found` holds each address as written, between the dates that stand before and after it."""
        entries = []
        is_canonical = _CANONICAL_TARGET.fullmatch
        is_xml = self._root is not None
        origin = ""  # of the last URL that was parsed; most of the next ones need no parsing
        for date_before, written, date_after in found:
            url = written
            if "&" in url and is_xml:
                url = _unescaped(url)
            url = url.strip()
            is_on_origin = origin and url.startswith(origin)
            if is_on_origin and len(url) <= MAX_URL_LENGTH and is_canonical(url, len(origin)):
                entries.append(SitemapEntry(url, date_after or date_before))
                continue
            repaired = self._repaired(url)
            if repaired:
                entries.append(SitemapEntry(repaired, date_after or date_before))
                origin = origin_of(repaired)
        return entries

    def _repaired(self, reference: str) -> str | None:
        if not reference:
            return None
        if reference.startswith("www."):
            reference = f"//{reference}"
        url = resolve(self.url, reference)
        if url is None:
            self._note(msg("some entries are not whole web addresses"))
        return url

    def _note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def give_up(self, problem: str) -> None:
        self.complete = False
        self._note(problem)

    def _text(self) -> Iterator[str]:
        blocks = self._bytes()
        first = next(blocks, b"")
        decoder = codecs.getincrementaldecoder(html_encoding(None, scannable(first)))("replace")
        return map(decoder.decode, chain([first], blocks))

    def _bytes(self) -> Iterator[bytes]:
        pieces = self._data() if callable(self._data) else [self._data]
        blocks = _in_blocks(pieces)
        for _ in range(MAX_GZIP_LAYERS):  # servers compress a .gz file again, or undo it, whatever its name says
            first = next(blocks, b"")
            blocks = chain([first], blocks)
            if first.startswith(GZIP_MAGIC):
                blocks = self._capped(self._inflated(blocks))
        return self._capped(blocks)

    def _capped(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """In blocks of full size, however small the pieces of a gzip stream are."""
        room, gathered = MAX_SITEMAP_BYTES, bytearray()
        for block in blocks:
            gathered += block[:room]
            room -= len(block)
            if room < 0:
                self.give_up(msg("it is larger than 50 MB, and the rest was not read"))
                break
            if len(gathered) >= _BLOCK_BYTES:
                yield bytes(gathered)
                gathered.clear()
        yield bytes(gathered)

    def _inflated(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        member = zlib.decompressobj(wbits=31)
        # Small pieces, since zlib drops what it has made of the piece in which it meets an error.
        for piece in _cut_up(blocks, 4096):
            while piece:
                if member.eof:
                    if not GZIP_MAGIC.startswith(piece[:2]):
                        return  # caches append their own notes to the stream
                    member = zlib.decompressobj(wbits=31)
                try:
                    yield member.decompress(piece, _BLOCK_BYTES)
                except zlib.error:
                    self.give_up(msg("its gzip data is damaged"))
                    return
                piece = member.unused_data if member.eof else member.unconsumed_tail
        if not member.eof:
            yield member.flush()
            self.give_up(msg("its gzip data ends early"))

    def _lines(self) -> Iterator[str]:
        rest = ""
        for text in self._text():
            whole, _, rest = (rest + text.replace("\r", "\n")).rpartition("\n")
            yield whole
            if self._too_long(rest):
                return
        if self.complete:  # or else the last line may be half an address
            yield rest

    def _markup(self, root: _Root, entry_start: str) -> Iterator[str]:
        """Blocks of whole entries, without comments, CDATA sections or the format's own namespace prefix."""
        prefixes = {root.prefix, *_OWN_PREFIX.findall(root.attributes)[:4]} - {None}
        last_start = re.compile(f".*<(?={entry_start})", re.DOTALL | _ANY_CASE)
        rest = hidden = ""
        for text in self._text():
            shown, hidden = _without_hidden(hidden + text)
            rest += shown
            for prefix in prefixes:
                rest = rest.replace(f"<{prefix}:", "<").replace(f"</{prefix}:", "</")
            found = last_start.match(rest)
            if found:
                yield rest[: found.end() - 1]
                rest = rest[found.end() - 1 :]
            if self._too_long(rest) or self._too_long(hidden):
                break
        yield rest
        has_closing_tag = f"{root.name}>" in rest.lower().replace(" ", "")
        if not has_closing_tag and not root.attributes.endswith("/"):
            self.give_up(msg("it ends before its closing tag"))

    def _too_long(self, text: str) -> bool:
        too_long = len(text) > MAX_ENTRY_CHARACTERS
        if too_long:
            self.give_up(msg("an entry is longer than 4 MB, and the rest was not read"))
        return too_long


def parse_sitemap(data: bytes, url: str) -> Sitemap:
    """Read the file found at `url`. Never raises: a broken file gives the entries that it holds whole."""
    return Sitemap(data, url)


def _in_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same blocks however the file was cut into pieces, so that a replay draws the same sample."""
    rest = b""
    for piece in pieces:
        data = rest + piece
        end = len(data) - len(data) % _BLOCK_BYTES
        for start in range(0, end, _BLOCK_BYTES):
            yield data[start : start + _BLOCK_BYTES]
        rest = data[end:]
    if rest:
        yield rest


def _cut_up(blocks: Iterable[bytes], size: int) -> Iterator[bytes]:
    for block in blocks:
        for start in range(0, len(block), size):
            yield block[start : start + size]


def _root_of(head: str) -> _Root | None:
    """Plugins print warnings and scripts ahead of the root, but a web page that mentions one is no sitemap."""
    found = _ROOT.search(head)
    if found is None:
        return None
    prefix, name, attributes = found.groups()
    root = _Root(prefix, name.lower(), attributes)
    before = head[: found.start()].lower()
    is_in_script = before.count("<script") > before.count("</script")
    if "<title" in before or is_in_script:
        return None
    if root.name == "rdf":
        is_root = "purl.org/rss/" in head or "netscape.com/rdf/" in head
    else:  # a bare <feed> or <rss> after other tags may be a web page's own element
        is_root = root.name in _KINDS or "=" in attributes or not re.search(r"<\w", before)
    return root if is_root else None


def _kind_of(root: _Root | None, head: str) -> SitemapKind:
    if root:
        return _KINDS.get(root.name, "feed")
    if _is_list_of_urls(head):
        return "text"
    return "none"


def _is_list_of_urls(head: str) -> bool:
    start = head[:20_000].lstrip("\ufeff")
    filled = filter(str.strip, start.splitlines())
    lines = [line for line in filled if not line.startswith("#")]
    if not lines:
        return False
    if lines[0].lstrip().startswith(("<", "{", "[")):  # markup or JSON
        return False
    addresses = sum(1 for line in lines if _WEB_LINE.match(line))
    return addresses * 3 >= len(lines)


def _without_hidden(text: str) -> tuple[str, str]:
    """The text with comments dropped and CDATA escaped, and the end of it that must wait for the next block."""
    unfinished = ""

    def shown(found: re.Match[str]) -> str:
        nonlocal unfinished
        open_comment, cdata, open_cdata = found.groups()
        if open_comment is None and open_cdata is None:
            return escape(cdata or "", quote=False)
        unfinished = found[0]
        return ""

    text = _HIDDEN.sub(shown, text)
    if unfinished:
        return text, unfinished
    last_tag = text.rfind("<", -8)
    if last_tag >= 0:  # the block may end in the middle of what opens either
        tail = text[last_tag:]
        if "<![CDATA[".startswith(tail) or tail == "<!-":
            return text[:last_tag], tail
    return text, ""


def _unescaped(text: str) -> str:
    """Only what XML defines, and only once: `&copy=1` is part of a query."""
    if text.count("&") == text.count("&amp;"):
        return text.replace("&amp;", "&")
    return _REFERENCE.sub(lambda found: unescape(found[0]), text)


def _attributes(tag: str) -> dict[str, str]:
    pairs = re.findall(r"""\s([\w:]{1,20})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", tag)
    return {name.lower(): _unescaped(double or single).strip() for name, double, single in pairs}


def _feed_entry(item: str, base: str) -> SitemapEntry | None:
    """`item` runs from just inside an item's first tag to the next item."""
    item = re.split(r"</(?:item|entry)\s*>", item, maxsplit=1, flags=_ANY_CASE)[0]
    for name in ("source", "image"):  # the feed that an entry was copied from, and a picture, have links of their own
        item = _without_element(item, name)
    attributes = _attributes(item.partition(">")[0])
    base = resolve(base, attributes.get("xml:base", "")) or base
    for link in chain(_item_links(item), [attributes.get("rdf:about", "")]):
        url = link and resolve(base, link)
        if url:
            return SitemapEntry(url, _item_date(item))
    return None


def _without_element(markup: str, name: str) -> str:
    opening = f"</{name}>" in markup and re.search(rf"<{name}[\s>]", markup)
    if not opening:
        return markup
    closing = markup.find(f"</{name}>", opening.start())
    if closing < 0:
        return markup
    end = closing + len(f"</{name}>")
    return markup[: opening.start()] + markup[end:]


def _item_date(item: str) -> str:
    updated = re.search(r"<(?:\w{1,9}:)?(?:updated|modified)>([^<]*+)<", item)
    found = updated or re.search(r"<(?:pubdate|published|dc:date)>([^<]*+)<", item, _ANY_CASE)
    return found[1] if found else ""


def _item_links(item: str) -> Iterator[str]:
    """What may name the item's page, the best first."""
    for text in re.findall(r"<link(?:\s[^<>]*+)?(?<!/)>([^<]*+)</link", item, _ANY_CASE):
        yield _unescaped(text).strip()
    links = map(_attributes, re.findall(r'<(?:atom\d*:|a10:)?link(\s(?:="[^"<]*+"|[^<>])*+)>', item, _ANY_CASE))
    for link in sorted(filter(_is_alternate, links), key=_is_not_html):
        yield link.get("href", "")
    for tag, text in re.findall(r"<guid([^<>]*+)>\s*+(https?://[^<]*+)</", item, _ANY_CASE):
        if _attributes(tag).get("ispermalink", "true").lower() == "true":
            yield _unescaped(text).strip()


def _is_alternate(link: dict[str, str]) -> bool:
    """Atom's default relation, which may also be written as a URL that ends in its name."""
    relation = link.get("rel", "").lower()
    return relation.rpartition("/")[2] in ("alternate", "")


def _is_not_html(link: dict[str, str]) -> bool:
    return "html" not in link.get("type", "html")
