"""The user's proxy: which one applies, how to get through it, and which replies are its own."""

import base64
import http.client
import re
import socket
from contextlib import closing
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from msgspec import Struct

from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, header_values
from siterecon.model.messages import msg
from siterecon.net import tls
from siterecon.net.deadline import seconds_left
from siterecon.net.failures import ExchangeFailed
from siterecon.net.responses import Response

UNREACHABLE_STATUSES = frozenset({500, 502, 503, 504})  # from a proxy that tried, as opposed to one that refuses

_DEFAULT_PORTS = {"http": 80, "https": 443} | dict.fromkeys(("socks", "socks4", "socks4a", "socks5", "socks5h"), 1080)
_SOCKS5_NOT_ALLOWED = "0x02"  # RFC 1928, section 6; PySocks gives the code only as the start of its message
_PROXY_STATUS_ERROR = re.compile(r";\s*error=")  # RFC 9209


def basic_authorization(user: str, password: str) -> str:
    token = base64.b64encode(f"{user}:{password}".encode())
    return f"Basic {token.decode()}"


class Proxy(Struct, frozen=True):
    scheme: str
    host: str
    port: int
    user: str
    password: str

    def __repr__(self) -> str:
        return msg("the proxy {host}:{port}", host=self.host, port=self.port)  # never with the password

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def resolves_names(self) -> bool:
        return self.scheme not in ("socks4", "socks5")

    def login_headers(self) -> dict[str, str]:
        if not self.user:
            return {}
        return {"Proxy-Authorization": basic_authorization(self.user, self.password)}

    def connect(self) -> socket.socket:
        """To an HTTP proxy itself. It is the user's own choice, so it may be at any address."""
        try:
            connection = socket.create_connection((self.host, self.port), seconds_left())
            if self.scheme == "https":
                return tls.secure(connection, self.host)
        except (OSError, ExchangeFailed) as error:
            raise ExchangeFailed(
                "proxy", msg("{self} could not be reached ({error})", self=self, error=error)
            ) from error
        return connection

    def tunnel(self, host: str, port: int) -> socket.socket:
        if self.is_socks:
            return self._socks_tunnel(host, port)
        connection = self.connect()
        try:
            status = self._ask_for_tunnel(connection, f"{host}:{port}")
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            raise ExchangeFailed(
                "proxy", msg("{self} gave no valid reply when asked for {host}", self=self, host=host)
            ) from error
        if 200 <= status < 300:
            return connection
        connection.close()
        if status in UNREACHABLE_STATUSES:
            raise ExchangeFailed(
                "connection",
                msg("{self} could not reach {host} (it answered {status})", self=self, host=host, status=status),
            )
        raise ExchangeFailed(
            "proxy",
            msg("{self} refused to connect to {host} (it answered {status})", self=self, host=host, status=status),
        )

    def _ask_for_tunnel(self, connection: socket.socket, authority: str) -> int:
        headers = {"Host": authority} | self.login_headers()
        fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection.sendall(f"CONNECT {authority} HTTP/1.1\r\n{fields}\r\n".encode())
        with closing(Response(connection)) as response:
            response.begin()
            return response.status

    def _socks_tunnel(self, host: str, port: int) -> socket.socket:
        import socks  # type: ignore[import-untyped]

        try:
            connection: socket.socket = socks.create_connection(
                (host, port),
                timeout=seconds_left(),
                proxy_type=socks.SOCKS4 if self.scheme.startswith("socks4") else socks.SOCKS5,
                proxy_addr=self.host,
                proxy_port=self.port,
                proxy_username=self.user or None,
                proxy_password=self.password or None,
            )
        except OSError as error:
            cause = getattr(error, "socket_err", None) or error
            if isinstance(cause, socks.SOCKS5Error) and not cause.msg.startswith(_SOCKS5_NOT_ALLOWED):
                raise ExchangeFailed(
                    "connection", msg("{self} could not reach {host} ({cause})", self=self, host=host, cause=cause)
                ) from error
            raise ExchangeFailed(
                "proxy", msg("{self} gave no connection to {host} ({cause})", self=self, host=host, cause=cause)
            ) from error
        return connection


def proxy_for(url: str, chosen: str | None) -> Proxy | None:
    """`chosen` is a proxy's address, "" for none, or None to leave it to the environment."""
    address = chosen
    if address is None:
        address = _from_environment(url)
    if not address:
        return None
    if "://" not in address:
        address = f"http://{address}"
    try:
        parts = urlsplit(address.strip())
        default_port = _DEFAULT_PORTS[parts.scheme]
        host = (parts.hostname or "").encode("idna").decode()
        if not host or " " in host:
            raise ValueError
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        return Proxy(parts.scheme, host, parts.port or default_port, user, password)
    except (KeyError, ValueError):
        advice = msg("Write it as http://host:port or socks5h://host:port.")
        raise InputError(msg("The proxy's address is not valid. {advice}", advice=advice)) from None


def _from_environment(url: str) -> str | None:
    if not getproxies():
        return None
    from requests.utils import get_environ_proxies, select_proxy  # slow to load

    return select_proxy(url, get_environ_proxies(url))


def is_proxys_own(reply: Exchange) -> bool:
    """Whether a reply says that a proxy made it."""
    if reply.status in (407, 511):
        return True
    if reply.ok or reply.header("retry-after"):  # a pause is kept, whoever asks for it
        return False
    if reply.header("x-squid-error"):
        return True
    if any(_PROXY_STATUS_ERROR.search(value) for value in header_values(reply.headers, "proxy-status")):
        return True
    return (reply.header("server") or "").startswith("tinyproxy")
