"""The decoded body of a reply, whether it is in memory or on disk."""

import hashlib

from siterecon.model.exchange import Exchange, StreamedExchange

GZIP_MAGIC = b"\x1f\x8b"


def body_size(exchange: Exchange) -> int:
    if isinstance(exchange, StreamedExchange):
        return exchange.content.size
    return len(exchange.body)


def body_sha256(exchange: Exchange) -> str:
    if isinstance(exchange, StreamedExchange):
        return exchange.content.sha256
    return hashlib.sha256(exchange.body).hexdigest()
