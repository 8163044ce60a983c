"""URLs as a browser reads them (WHATWG URL Standard).

A *canonical* URL is absolute, http or https, ASCII, and has no fragment or user name. It is what goes on the wire, and
the functions that take one apart rely on that shape.
"""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

from siterecon.model.errors import InputError
from siterecon.model.messages import msg

MAX_URL_LENGTH = 8000  # RFC 9110, section 4.1: what every server is asked to accept

_SCHEME = re.compile(r"^[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_HOSTNAME = re.compile(r"\[[0-9a-f:.]+\]|[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_TRAIL_BYTES = "@[\\]^`{|}"  # GBK and Big5 characters may end in these, which a query holds unescaped
_WEB = ("http://", "https://")


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The canonical URL that `reference` names on a page in `encoding`; None if it is not a web address."""
    if not (reference.isascii() or encoding.startswith("utf")):
        reference = _with_query_in(encoding, reference)
    try:
        url = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(_WEB) or len(url) > MAX_URL_LENGTH:
        return None
    if "@" in url and "@" in origin_of(url):
        scheme = url.partition(":")[0]
        host = origin_of(url).rpartition("@")[2]
        return f"{scheme}://{host}{target_of(url)}"
    return url


def canonical(url: str) -> str | None:
    """The canonical form of an absolute URL; None if it is not a web address."""
    return resolve("about:blank", url)


def resolve_header(base: str, value: str) -> str | None:
    """Resolve a URL from a header field, whose bytes beyond ASCII browsers escape one for one."""

    def escape(found: re.Match[str]) -> str:
        return quote(found[0], encoding="latin-1", errors="replace")

    return resolve(base, _NON_ASCII.sub(escape, value))


def _with_query_in(encoding: str, reference: str) -> str:
    """Paths are always UTF-8, but a query takes the encoding of its page."""

    def escape(found: re.Match[str]) -> str:
        return quote(found[0].encode(encoding, "xmlcharrefreplace"), _TRAIL_BYTES)

    address, _, _ = reference.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + _NON_ASCII.sub(escape, query)


def site_url(site: str) -> str:
    """The canonical URL for a site as people type it: a bare domain (HTTPS), a URL or an IDN."""
    text = site.strip().replace("：//", "://")
    without_scheme = _SCHEME.sub("", text, count=1)
    authority = re.split(r"[/?#]", without_scheme, maxsplit=1)[0]
    if "@" in authority:
        raise InputError(
            msg("The site's address holds a user name or password. Remove it, and use --basic-auth to log in.")
        )
    url = canonical(text if has_scheme(text) else f"https://{text}")
    if url is None or not _is_hostname(host_of(url)):
        raise InputError(msg("{site!r} is not a web address. Give a domain or URL, such as example.com.", site=site))
    return url


def _is_hostname(host: str) -> bool:
    """`http` and `https` are what a mistyped scheme leaves."""
    return host not in ("http", "https") and bool(_HOSTNAME.fullmatch(host))


def has_scheme(site: str) -> bool:
    return bool(_SCHEME.match(site.strip()))


def origin_of(url: str) -> str:
    """`https://example.com:8443`, with no slash at the end."""
    return url[: url.index("/", 8)]


def authority_of(url: str) -> str:
    """`example.com:8443`."""
    return origin_of(url).partition("//")[2]


def target_of(url: str) -> str:
    """The path and query."""
    return url[url.index("/", 8) :]


def port_suffix(url: str) -> str:
    """Such as `:8080`. Empty where the URL names no port."""
    return authority_of(url).removeprefix(host_of(url))


def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def in_scope(url: str, scope: str) -> bool:
    """A folder holds its own address without the slash too, since many sites redirect to that."""
    if url.startswith(scope):
        return True
    address, _, _ = url.partition("?")
    return address + "/" == scope


def folder_of(url: str) -> str:
    """The URL up to the last slash of its path."""
    address, _, _ = url.partition("?")
    return address[: address.rindex("/") + 1]


def host_of(url: str) -> str:
    """The host without its port. An IPv6 address keeps its brackets."""
    authority = authority_of(url)
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


@lru_cache(maxsize=256)  # it is asked at each step of a request
def site_of(url: str) -> str:
    """The host, counting a domain and its `www.` twin as one."""
    return host_of(url).removeprefix("www.").removesuffix(".")


def site_key(url: str) -> str:
    """Equal for two URLs if they are on the same site, to look one up among thousands."""
    return site_of(url) + port_suffix(url)


def same_site(one: str, other: str) -> bool:
    """Whatever the scheme or `www.`, but on the same port."""
    return site_key(one) == site_key(other)


def ip_address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
