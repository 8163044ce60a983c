"""Which URL a request to a proxy means, and which header fields are passed on. Pure."""

import re
from functools import lru_cache
from urllib.parse import quote_from_bytes

from siterecon.formats.urls import MAX_URL_LENGTH, canonical, origin_of
from siterecon.model.exchange import HEADER_NAME, Exchange, Headers, header_values
from siterecon.proxy.attempts import Attempt

_ABSOLUTE = re.compile(r"(https?|wss?)://([^/?#\\]+)([/?].*)?", re.IGNORECASE)
_AUTHORITY = re.compile(r"[^/?#\\@]+:\d+")
_ASCII = bytes(range(128))
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}

# RFC 9110, section 7.6.1. Each side of the proxy frames its bodies for itself.
_OF_ONE_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "content-length"}
)
_NOT_FOR_THE_SITE = _OF_ONE_HOP | {"host", "expect", "proxy-authorization", "http2-settings"}
# Alt-Svc would send the program past the proxy, and a site may not speak in the proxy's name.
_NOT_FOR_THE_PROGRAM = _OF_ONE_HOP | {"alt-svc", "proxy-authenticate", "siterecon-refused", "siterecon-failed"}
_READABLE_CODINGS = ("gzip", "deflate", "br", "identity")
_UPGRADE = [("Connection", "Upgrade"), ("Upgrade", "websocket")]


def escaped(line: bytes) -> bytes:
    """curl sends a query's bytes beyond ASCII as they are, which h11 does not take."""
    if line.isascii():
        return line
    return quote_from_bytes(line, safe=_ASCII).encode()


def tunnel_origin(scheme: str, authority: str) -> str | None:
    """For the target of a CONNECT. None if it is not `host:port`."""
    if not _AUTHORITY.fullmatch(authority):
        return None
    return _origin(scheme, authority)


def requested_url(target: str, tunnel: str | None) -> str | None:
    """`tunnel` is the origin that the connection leads to. The Host field never counts. None if it names no URL."""
    target = target.partition("#")[0]
    if len(target) > MAX_URL_LENGTH:
        return None
    if tunnel and target.startswith("/"):
        return tunnel + target
    found = _ABSOLUTE.fullmatch(target)
    if found is None:
        return None
    scheme, authority, rest = found.groups("")
    origin = _origin(_SCHEMES[scheme.lower()], authority)
    if origin is None:
        return None
    return f"{origin}/{rest.removeprefix('/')}"


def headers_for_site(attempt: Attempt, ours: dict[str, str]) -> Headers:
    """`ours` replace the program's fields of the same names. An empty one only removes."""
    replaced = {name.lower() for name in ours}
    of_this_hop = _names_in(attempt.header("connection") or "")
    headers = [(name, value) for name, value in ours.items() if value]
    for name, value in attempt.headers:
        field = name.lower()
        if field == "accept-encoding":
            headers.append((name, _readable_codings(value)))
        elif not (field in _NOT_FOR_THE_SITE or field in replaced or field in of_this_hop):
            headers.append((name, value))
    length = attempt.header("content-length")
    if attempt.header("transfer-encoding"):
        headers.append(("Transfer-Encoding", "chunked"))
    elif length:
        headers.append(("Content-Length", length))
    if attempt.is_websocket:  # any other protocol would carry requests that the proxy cannot see
        headers += _UPGRADE
    return headers


def headers_for_program(reply: Exchange) -> Headers:
    """Only well-formed fields, since a site's may be anything."""
    connection = ",".join(header_values(reply.headers, "connection"))
    dropped = _dropped_for_program(connection)
    headers = [
        (name, one_line(value))
        for name, value in reply.headers
        if name.lower() not in dropped and HEADER_NAME.fullmatch(name)
    ]
    if reply.status == 101:
        return headers + _UPGRADE
    length = _stated_length(reply)
    if length is not None:
        headers.append(("Content-Length", str(length)))
    return headers


def _stated_length(reply: Exchange) -> int | None:
    """As the reader of the reply takes it: chunks outrank a length, and the last length counts."""
    lengths = header_values(reply.headers, "content-length")
    if not lengths or reply.header("transfer-encoding"):
        return None
    length = lengths[-1]
    if length.isdecimal() and len(length) < 20:
        return int(length)
    return None


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text).strip(" \t")


@lru_cache(1024)
def _origin(scheme: str, authority: str) -> str | None:
    root = canonical(f"{scheme}://{authority}/")
    return root and origin_of(root)


def _names_in(connection: str) -> frozenset[str]:
    """The fields that a Connection field marks as meant for one hop."""
    return frozenset(map(str.strip, connection.lower().split(",")))


@lru_cache(64)
def _dropped_for_program(connection: str) -> frozenset[str]:
    return _NOT_FOR_THE_PROGRAM | _names_in(connection)


@lru_cache(64)
def _readable_codings(accepted: str) -> str:
    """A reply that cannot be decompressed could hide a challenge or a reservation."""
    readable = []
    for offer in accepted.split(","):
        coding, _, _ = offer.partition(";")
        if coding.strip().lower() in _READABLE_CODINGS:
            readable.append(offer.strip())
    return ", ".join(readable) or "identity"
