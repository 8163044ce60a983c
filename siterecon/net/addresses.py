"""Name resolution that keeps a public site from steering a request into a private network."""

import copy
import ipaddress
import socket
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from enum import Enum, auto
from itertools import zip_longest

from siterecon.formats.urls import ip_address_of
from siterecon.model.messages import msg

Resolver = Callable[[str], list[str]]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Proxy tools such as Clash and Surge answer every name from this range, and map it back when one connects.
_STAND_INS = ipaddress.ip_network("198.18.0.0/15")
# Where clouds hand a machine its credentials, besides link-local addresses: Alibaba's, and Amazon's over IPv6.
_CREDENTIAL_SERVICES = frozenset(map(ipaddress.ip_address, ["100.100.100.200", "fd00:ec2::254"]))


class ForbiddenAddress(Exception):
    """Not an OSError, so that no caller takes it for a passing failure of the network."""


class Reach(Enum):
    """What kind of addresses a host has."""

    PUBLIC = auto()
    PRIVATE = auto()
    BOTH = auto()
    UNKNOWN = auto()


def system_resolver(host: str) -> list[str]:
    answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(socket_address[0]) for *_, socket_address in answers]


def _unwrapped(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """The IPv4 address that an IPv6 one carries, or else the address itself."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv4Address):
        return address
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address


def _is_public(text: str, from_dns: bool) -> bool:
    address = _unwrapped(text)
    if from_dns and address in _STAND_INS:
        return True
    return address.is_global and not address.is_multicast


def _may_hold_credentials(text: str) -> bool:
    address = _unwrapped(text)
    return address.is_link_local or address in _CREDENTIAL_SERVICES


def _credentials_error(host: str) -> ForbiddenAddress:
    return ForbiddenAddress(msg("{host} is an address where clouds keep a machine's credentials", host=host))


def _is_ipv6(address: str) -> bool:
    return ":" in address


class AddressGuard:
    """A host that the user named may be private. Other hosts may be only if the site itself is.

    The first answer for a named host settles which it is, so one that later turns private (DNS rebinding) is refused.
    """

    def __init__(self, site: str | None, named: Iterable[str] = (), resolver: Resolver = system_resolver) -> None:
        self._site = site and site.strip("[]")
        self._named = {host.strip("[]") for host in named}
        if self._site:
            self._named.add(self._site)
        self._resolver = resolver
        self._private: dict[str | None, bool] = {}
        self._worked: dict[str, str] = {}  # by host
        self._last_worked: str | None = None

    def resolve(self, host: str, timeout_seconds: float) -> list[str]:
        """The addresses to connect to, the most promising first. Use these, and never the name again."""
        host = host.strip("[]")
        from_dns = ip_address_of(host) is None
        addresses = [host]
        if from_dns:
            addresses = self._addresses_of(host, timeout_seconds)
        # These are refused even for a named host, since a dataset or a list of sites may be a stranger's.
        addresses = [address for address in addresses if not _may_hold_credentials(address)]
        if not addresses:
            raise _credentials_error(host)
        usable = [address for address in addresses if _is_public(address, from_dns)]
        if host in self._named:
            is_private = self._private.setdefault(host, not usable)
            if is_private:
                usable = addresses
        elif self._private.get(self._site):
            usable = addresses
        if not usable:
            raise ForbiddenAddress(msg("{host} is a private address, to which a site may not send us", host=host))
        return self._in_order(host, usable)

    def reach_of(self, host: str, timeout_seconds: float) -> Reach:
        """For a caller that connects by name, and so may get any of the host's addresses."""
        host = host.strip("[]")
        from_dns = ip_address_of(host) is None
        addresses = [host]
        if from_dns:
            addresses = self._look_up(host, timeout_seconds)
        if any(map(_may_hold_credentials, addresses)):
            raise _credentials_error(host)
        public = [address for address in addresses if _is_public(address, from_dns)]
        if not public:
            return Reach.PRIVATE
        if len(public) < len(addresses):
            return Reach.BOTH
        return Reach.PUBLIC

    def only_named(self) -> "AddressGuard":
        """A guard that lets no other host be private, even where the site is."""
        guard = copy.copy(self)
        guard._site = None
        return guard

    def remember(self, host: str, address: str) -> None:
        """`address` took a connection. It goes first for `host` from now on, and its family for other hosts."""
        self._worked[host.strip("[]")] = address
        self._last_worked = address

    def _in_order(self, host: str, addresses: list[str]) -> list[str]:
        """The two families in turn, since a network often lacks one altogether."""
        worked = self._worked.get(host)
        ipv6_first = _is_ipv6(worked or self._last_worked or addresses[0])
        ranked = sorted(addresses, key=lambda address: address != worked)
        preferred = [address for address in ranked if _is_ipv6(address) == ipv6_first]
        others = [address for address in ranked if _is_ipv6(address) != ipv6_first]
        return [address for pair in zip_longest(preferred, others) for address in pair if address]

    def _addresses_of(self, host: str, timeout_seconds: float) -> list[str]:
        try:
            return self._look_up(host, timeout_seconds)
        except socket.gaierror:
            if host == self._site and host not in self._private:  # the user means the site's www twin, then
                self._site = f"www.{host}"
                self._named.add(self._site)
            raise

    def _look_up(self, host: str, timeout_seconds: float) -> list[str]:
        """On a thread of its own, since getaddrinfo heeds neither a deadline nor Ctrl-C."""
        answer: Future[list[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._resolver(host))
            except (OSError, UnicodeError) as error:
                answer.set_exception(socket.gaierror(str(error)))

        threading.Thread(target=ask, daemon=True).start()
        return answer.result(timeout_seconds)
