"""Scripts and styles, kept so that each is fetched once whatever the site says about caching."""

import threading
from collections import OrderedDict

from siterecon.formats.urls import path_of
from siterecon.model.exchange import Exchange
from siterecon.model.statuses import is_failure

MAX_CACHE_BYTES = 64 << 20

_ENTRY_BYTES = 2000  # the URL and the header fields
_CODE_TYPES = ("javascript", "ecmascript", "/css", "/wasm")


def is_code(exchange: Exchange) -> bool:
    """A redirect to a script, or the news that there is none, counts too."""
    if exchange.method != "GET":
        return False
    return exchange.media_type.endswith(_CODE_TYPES) or path_of(exchange.url).endswith((".js", ".mjs", ".css"))


class ReplyCache:
    """Safe to share between threads. What was used longest ago goes first."""

    def __init__(self, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._replies: OrderedDict[str, Exchange] = OrderedDict()
        self._free_bytes = max_bytes
        self._lock = threading.Lock()

    def get(self, url: str) -> Exchange | None:
        with self._lock:
            if url in self._replies:
                self._replies.move_to_end(url)
            return self._replies.get(url)

    def add(self, exchange: Exchange) -> None:
        if is_failure(exchange) or exchange.truncated or exchange.status in (206, 304):
            return
        with self._lock:
            if exchange.url in self._replies:
                return
            self._replies[exchange.url] = exchange
            self._free_bytes -= _size(exchange)
            while self._free_bytes < 0:
                _, oldest = self._replies.popitem(last=False)
                self._free_bytes += _size(oldest)


def _size(exchange: Exchange) -> int:
    encoded = exchange.encoded_body or b""
    return _ENTRY_BYTES + len(exchange.body) + len(encoded)
