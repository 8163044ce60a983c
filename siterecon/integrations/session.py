"""A `requests.Session` that refuses closed URLs and keeps each site's pace."""

import codecs
import threading
import time
from collections.abc import Callable
from typing import Any

import requests
import urllib3
from requests.adapters import BaseAdapter, HTTPAdapter
from w3lib.encoding import html_encoding

from siterecon.formats.decoding import scannable
from siterecon.formats.html import is_html
from siterecon.integrations.enforcement import Polite, check_deadline, fail, login_for, refusal_text, wire_url
from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.messages import msg
from siterecon.net.transport import Request

_PIECE_BYTES = 1 << 16
# For each byte order mark, the codec that leaves it out of the text.
_CODECS_FOR_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


class RequestRefused(requests.RequestException, SiteReconError):
    """The request was not sent, or its reply is withheld. `refusal` says why, and `until` when to ask again."""

    def __init__(self, refusal: Refusal, request: requests.PreparedRequest | None = None) -> None:
        super().__init__(refusal, request=request)
        self.refusal = refusal

    def __str__(self) -> str:
        return refusal_text(self.refusal)


class PoliteSession(Polite, requests.Session):
    """Every request and redirect hop is checked against robots.txt and the purpose, and waits for its turn."""

    def _connect(self, connection: dict[str, Any]) -> None:
        super(Polite, self).__init__(**connection)  # a session takes none, and so names any that is misspelt
        self._waiting = threading.local()  # the request for whose sake this thread may have to read robots.txt
        self.headers["User-Agent"] = self._enforcer.client.identity.user_agent

    def get_adapter(self, url: str) -> BaseAdapter:
        """Each hop passes here, whatever adapters are mounted."""
        adapter = super().get_adapter(url)
        if url.lower().startswith(("http:", "https:")):
            return _PoliteAdapter(self, adapter)
        return adapter

    def _send_in_turn(
        self, adapter: BaseAdapter, request: requests.PreparedRequest, how: dict[str, Any]
    ) -> requests.Response:
        url = _url_sent_by(adapter, request)
        self._waiting.request = url, request.headers, how
        turn = self._enforcer.take_turn(url)
        if isinstance(turn, Refusal):
            raise RequestRefused(turn, request)
        exchange = turn.exchange
        with turn:
            self._enforcer.identify(request.headers, request.method or "GET", url)
            response = adapter.send(request, **how)
            _take_head(exchange, response)
            if how.get("stream") and not self._must_read(response, exchange):
                exchange.truncated = True
                _call_at_end(response, turn.pause_again)
            else:
                exchange.body = response.content  # the pause counts from the end of the reply
        self._enforcer.steering.hear(exchange)
        refusal = self._enforcer.withheld(exchange)
        if refusal:
            response.close()
            raise RequestRefused(refusal, request)
        if exchange.body:
            response.encoding = _encoding_of(exchange) or response.encoding
        return response

    def _must_read(self, response: requests.Response, exchange: Exchange) -> bool:
        """Even if the caller would stream it: a page can reserve the purpose, and requests reads a redirect anyway."""
        return response.is_redirect or (self._enforcer.judges_replies and is_html(exchange))

    def _fetch_file(self, wanted: Request) -> Exchange:
        waiting_url, waiting_headers, how = self._waiting.request
        headers = wanted.headers | login_for(wanted, waiting_url, waiting_headers)
        how = how | {"stream": True, "timeout": how.get("timeout") or wanted.timeout_seconds}
        exchange = Exchange(url=wanted.url, started_at=self._enforcer.client.clock.now())
        began = time.monotonic()
        try:
            request = requests.Request("GET", wanted.url, headers).prepare()
            adapter = super().get_adapter(wanted.url)
            with adapter.send(request, **how) as response:
                exchange.body = _read_within_limits(response, wanted, began)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            return fail(exchange, error)
        _take_head(exchange, response)
        exchange.truncated = len(exchange.body) > wanted.max_bytes
        return exchange


def _url_sent_by(adapter: BaseAdapter, request: requests.PreparedRequest) -> str:
    target = request.path_url
    if isinstance(adapter, HTTPAdapter):
        if adapter.max_retries.total not in (0, False):
            raise InputError(
                msg(
                    "An adapter with max_retries repeats requests without waiting for their turn. "
                    "Mount it without retries, and repeat the call instead: each call waits as the site asks."
                )
            )
        target = adapter.request_url(request, None)
    url = wire_url(request.url or "", target)
    if url is None:
        raise requests.exceptions.InvalidURL(msg("{url!r} has no valid host.", url=request.url), request=request)
    return url


def _take_head(exchange: Exchange, response: requests.Response) -> None:
    exchange.status = response.status_code
    exchange.headers = list(response.headers.items())


def _call_at_end(response: requests.Response, call: Callable[[], None]) -> None:
    """Once, when a streamed body has been read to its end or closed. Either gives its connection back."""
    raw: Any = response.raw
    if not hasattr(raw, "release_conn"):  # another adapter's, such as a cache's
        return
    release = raw.release_conn

    def release_and_call() -> None:
        raw.release_conn = release
        release()
        call()

    raw.release_conn = release_and_call


def _read_within_limits(response: requests.Response, wanted: Request, began: float) -> bytes:
    body = bytearray()
    while len(body) <= wanted.max_bytes:
        piece = response.raw.read1(_PIECE_BYTES, decode_content=True)
        if not piece:
            break
        body += piece
        check_deadline(began, wanted)
    return bytes(body)


def _encoding_of(exchange: Exchange) -> str | None:
    """As a browser finds it. requests would read every page whose header names no charset as Latin-1."""
    if not (is_html(exchange) or exchange.media_type.startswith("text/")):
        return None
    for mark, codec in _CODECS_FOR_MARKS.items():
        if exchange.body.startswith(mark):
            return codec
    return html_encoding(exchange.header("content-type"), scannable(exchange.body), url=exchange.url)


class _PoliteAdapter(BaseAdapter):
    def __init__(self, session: PoliteSession, adapter: BaseAdapter) -> None:
        self._session = session
        self._adapter = adapter

    def send(self, request: requests.PreparedRequest, **how: Any) -> requests.Response:  # type: ignore[override]
        response = self._session._send_in_turn(self._adapter, request, how)
        response.connection = self  # type: ignore[assignment]  # digest and NTLM logins send again through this
        return response

    def close(self) -> None:
        self._adapter.close()
