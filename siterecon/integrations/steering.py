"""Keeps a public site from steering a scraper to a private address.

A scraper's request does not say where its URL came from. So the hosts that public replies mention are remembered: a
private one among them is the site's choice, and any other is the user's own.
"""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from siterecon.formats.decoding import decode_markup, unescape
from siterecon.formats.html import is_html
from siterecon.formats.urls import canonical, host_of, port_suffix
from siterecon.model.bodies import GZIP_MAGIC
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.net.addresses import AddressGuard, ForbiddenAddress, Reach
from siterecon.net.compression import decode
from siterecon.net.failures import DamagedCompression
from siterecon.net.transport import MAX_PAGE_BYTES

LOOKUP_SECONDS = 3.0

_MAX_MENTIONS = 500_000
_WITHOUT_LINKS = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
_SNIFFED_BYTES = 1024
# A host and its port, after `//`, after a user name's `@`, or after a scheme whose slashes are missing.
_MENTION = re.compile(
    r"(?:/[/\\]|\\[/\\]|@|:(?:(?<=[tT][pP]:)|(?<=[pP][sS]:))[/\\]?)"
    r"((?:\[[0-9A-Fa-f:.]{2,45}\]|[\w.。．｡-]{1,253})(?::[0-9]*)?)"
)
_SCRIPT_ESCAPE = re.compile(r"\\(?:u00|x)([0-9A-Fa-f]{2})")
_IGNORED_IN_URLS = re.compile("[\t\n\r\u00ad\u200b\u2060\ufeff]")
_USUAL_PORTS = (":80", ":443")


class Steering:
    """Safe to share between threads. Hosts are told apart by port too, since each port is a service of its own."""

    def __init__(self, guard: AddressGuard, named: Iterable[str]) -> None:
        self._guard = guard
        self._users_own = {_authority(url) for url in named}  # these may be private, whoever mentions them
        self._mentioned: set[str] = set()
        self._has_missed_mentions = False
        self._public_hosts: set[str] = set()
        self._private_hosts: set[str] = set()
        self._slow_names: set[str] = set()

    def name(self, url: str) -> None:
        """`url` is known to be the user's choice."""
        self._users_own.add(_authority(url))

    def refusal(self, url: str) -> Refusal | None:
        """Call it before each request. It looks the host up, and so may block."""
        host = host_of(url)
        try:
            reach = self._reach_of(host)
        except ForbiddenAddress as error:
            return Refusal(url, "scope", str(error))
        if reach is Reach.PUBLIC:
            self._public_hosts.add(host)
        if reach in (Reach.PUBLIC, Reach.UNKNOWN):
            return None
        if host in self._public_hosts:
            return Refusal(url, "scope", msg("{host} was a public address, and is now a private one", host=host))
        if self._may_be_sites_choice(_authority(url)):
            detail = msg(
                "{host} is a private address to which a public site may have led, "
                "and no [[site]] in siterecon.toml names it",
                host=host,
            )
            return Refusal(url, "scope", detail)
        self.name(url)
        if reach is Reach.PRIVATE:
            self._private_hosts.add(host)
        return None

    def hear(self, reply: Exchange) -> None:
        """Call it for each reply before the scraper gets it. `truncated` must say whether any of it went unread."""
        if self._has_missed_mentions or host_of(reply.url) in self._private_hosts:
            return
        self._note_mentions(" ".join(value for _, value in reply.headers))
        if not reply.media_type.startswith(_WITHOUT_LINKS):
            self._hear_body(reply)
        if len(self._mentioned) > _MAX_MENTIONS:
            self._has_missed_mentions = True

    def _hear_body(self, reply: Exchange) -> None:
        body = _unpacked(reply.body)
        is_called_text = reply.media_type.startswith("text/") or reply.media_type.endswith(("json", "xml"))
        if _is_binary(body) and not (is_called_text or is_html(reply)):
            return
        _, text = decode_markup(reply.header("content-type"), body[:MAX_PAGE_BYTES])
        self._note_mentions(text)
        if reply.truncated or len(body) > MAX_PAGE_BYTES:
            self._has_missed_mentions = True

    def _may_be_sites_choice(self, authority: str) -> bool:
        if authority in self._users_own:
            return False
        return self._has_missed_mentions or authority in self._mentioned

    def _note_mentions(self, text: str) -> None:
        text = _unescaped(text)
        mentions = set(_MENTION.findall(text))
        mentions.update(_MENTION.findall(_IGNORED_IN_URLS.sub("", text)))
        for mention in mentions:
            url = canonical(f"http://{mention}/")
            if url:
                self._mentioned.add(_authority(url))

    def _reach_of(self, host: str) -> Reach:
        """Often only the scraper's proxy can resolve outside names."""
        if host in self._slow_names:
            return Reach.UNKNOWN
        try:
            return self._guard.reach_of(host, LOOKUP_SECONDS)
        except TimeoutError:
            self._slow_names.add(host)  # or each of its requests would wait as long
        except OSError:
            pass
        return Reach.UNKNOWN


def _authority(url: str) -> str:
    """The same for HTTP and HTTPS, since a link that begins with `//` may mean either."""
    port = port_suffix(url)
    host = host_of(url).removesuffix(".")
    if port in _USUAL_PORTS:
        return host
    return host + port


def _unpacked(body: bytes) -> bytes:
    if body.startswith(GZIP_MAGIC):  # such as sitemap.xml.gz
        with suppress(DamagedCompression):
            return decode(body, "gzip", MAX_PAGE_BYTES).body
    return body


def _is_binary(body: bytes) -> bool:
    """Reading such a file as text would take fifty times its size in memory, and find no link."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    return b"\0" in body[:_SNIFFED_BYTES]


def _unescaped(text: str) -> str:
    """As a scraper gets a URL out of HTML, JSON or another URL."""
    text = _SCRIPT_ESCAPE.sub(r"%\1", unescape(text))
    return unquote(text.replace("\\/", "/"))
