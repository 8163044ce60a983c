"""The user's own login, and the site's cookies. Secrets go to their origin alone and are never recorded."""

import email.message
import re
import threading
from collections.abc import Iterable, Mapping
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from siterecon.formats.urls import host_of, origin_of
from siterecon.model.errors import InputError
from siterecon.model.exchange import HEADER_NAME, Exchange
from siterecon.model.messages import msg
from siterecon.net.cookies import CookieFilter
from siterecon.net.masking import Secrets, has_secret_name, looks_random
from siterecon.net.proxies import basic_authorization

_FIELD_VALUE = re.compile(r"[\t\x20-\x7e]*")
_OURS_TO_SET = frozenset({"user-agent", "host", "content-length", "transfer-encoding", "connection", "accept-encoding"})


class Credentials:
    def __init__(
        self,
        origins: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
        cookies: Iterable[Cookie] = (),
        basic_auth: tuple[str, str] | None = None,
    ) -> None:
        self.origins = frozenset(origins)
        self._headers: dict[str, str] = {}
        self.secrets = Secrets()
        self._login_cookies: set[str] = set()  # the names of those that the login began with
        self._taking_cookies = threading.Lock()
        # Cookies ignore ports and reach sibling hosts, so those of the user's login have a jar to themselves.
        self._own_jar = _new_jar()
        self._other_jar = _new_jar()
        self._filter = CookieFilter()
        self._given_cookies: dict[str, str] = {}  # from a Cookie header: each pair by its name
        for name, value in (headers or {}).items():
            self._add_header(name.strip(), value.strip())
        if basic_auth:
            user, password = basic_auth
            self._add_header("Authorization", basic_authorization(user, password))
            self.keep_secret("password", password, [user])
        for cookie in cookies:
            self._own_jar.set_cookie(cookie)
            if self._is_for_origins(cookie):
                self._keep_cookie_secret(cookie.name, cookie.value or "")
        self.in_use = bool(self._headers or self._given_cookies or len(self._own_jar))
        self.has_session = bool(self._given_cookies or len(self._own_jar))  # a login that can lapse
        self._any_cookies = False

    def keep_secret(self, name: str, value: str, other_names: Iterable[str] = ()) -> None:
        self.in_use = True
        self.secrets.add_password(name, value, other_names)

    def headers_for(self, url: str) -> dict[str, str]:
        if not (self.in_use or self._any_cookies):
            return {}
        headers = {}
        cookies = []
        if origin_of(url) in self.origins:
            headers = dict(self._headers)
            cookies = list(self._given_cookies.values())
        request = Request(url)
        self._jar_for(url).add_cookie_header(request)
        if request.has_header("Cookie"):
            cookies.append(request.get_header("Cookie", ""))
        if cookies:
            headers["Cookie"] = "; ".join(cookies)
        return headers

    def take_cookies(self, exchange: Exchange) -> None:
        with self._taking_cookies:
            for url, value in self._filter.accepted(exchange):
                self._take_cookie(url, value)

    def _jar_for(self, url: str) -> CookieJar:
        return self._own_jar if origin_of(url) in self.origins else self._other_jar

    def _take_cookie(self, url: str, value: str) -> None:
        fields = email.message.Message()
        fields["Set-Cookie"] = value
        reply: Any = SimpleNamespace(info=lambda: fields)
        self._any_cookies = True
        self._jar_for(url).extract_cookies(reply, Request(url))
        own = origin_of(url) in self.origins
        if own and self.in_use:
            self._keep_renewals_secret()
        if own and self._given_cookies:  # the site has renewed these
            renewed = {cookie.name for cookie in self._own_jar if cookie.path == "/"}
            self._given_cookies = {name: pair for name, pair in self._given_cookies.items() if name not in renewed}

    def for_storing(self, exchange: Exchange) -> Exchange:
        if not self.in_use:
            return exchange
        return self.secrets.masked_exchange(exchange)

    def keep_session_secret(self) -> None:
        """After a form login, the site's cookies are the credential."""
        self.has_session = True
        for cookie in self._own_jar:
            self._keep_cookie_secret(cookie.name, cookie.value or "")

    def _keep_renewals_secret(self) -> None:
        for cookie in self._own_jar:
            name = cookie.name
            value = cookie.value or ""
            renews_login = name in self._login_cookies and looks_random(value)
            if renews_login or has_secret_name(name):
                self.secrets.add_token(f"cookie {name}", name, value, renewed=True)

    def _keep_cookie_secret(self, name: str, value: str) -> None:
        self._login_cookies.add(name)
        if has_secret_name(name) or looks_random(value):
            self.secrets.add_token(f"cookie {name}", name, value)

    def _is_for_origins(self, cookie: Cookie) -> bool:
        """A browser exports the cookies of every site."""
        domain = "." + cookie.domain.lstrip(".")
        for origin in self.origins:
            host = "." + host_of(origin + "/")
            if host.endswith(domain) or f"{host}.local" == domain:  # http.cookiejar's name for a host without dots
                return True
        return False

    def _add_header(self, name: str, value: str) -> None:
        if not (HEADER_NAME.fullmatch(name) and _FIELD_VALUE.fullmatch(value)):
            raise InputError(msg("A header is not valid. Write it as 'Name: value', in ASCII and on one line."))
        if name.lower() in _OURS_TO_SET:
            raise InputError(
                msg("siterecon sets the {name} header itself. To name your crawler, use --agent.", name=name)
            )
        if name.lower() == "cookie":
            for pair in map(str.strip, value.split(";")):
                cookie, _, content = pair.partition("=")
                self._given_cookies[cookie] = pair
                self._keep_cookie_secret(cookie, content)
            return
        self._headers[name] = value
        if has_secret_name(name) or looks_random(value):
            self.secrets.add_token(f"header {name.lower()}", name, value.rpartition(" ")[2])


def _new_jar() -> CookieJar:
    return CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
