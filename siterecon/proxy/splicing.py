"""Passes bytes between two connections, unread."""

import selectors
import socket
import ssl
from contextlib import suppress

_PIECE_BYTES = 1 << 16


def splice(one: socket.socket, other: socket.socket) -> None:
    """Until both have closed, or either fails. On one thread, since two may not use a TLS connection at once."""
    may_half_close = _is_plain(one) and _is_plain(other)
    with selectors.DefaultSelector() as open_ends, suppress(OSError):
        open_ends.register(one, selectors.EVENT_READ, other)
        open_ends.register(other, selectors.EVENT_READ, one)
        ready = [(one, other), (other, one)]  # TLS may hold bytes that a selector does not see
        while True:
            for source, sink in ready:
                if _pass_on(source, sink):
                    continue
                open_ends.unregister(source)
                if not (may_half_close and open_ends.get_map()):
                    return
                sink.shutdown(socket.SHUT_WR)
            events = open_ends.select()
            ready = [(other if key.data is one else one, key.data) for key, _ in events]


def _is_plain(connection: socket.socket) -> bool:
    """TLS has no half-closed state that `ssl` offers."""
    return type(connection) is socket.socket


def _pass_on(source: socket.socket, sink: socket.socket) -> bool:
    """All that has arrived. False once `source` has closed."""
    source.settimeout(0)
    sink.settimeout(None)
    try:
        while True:
            piece = source.recv(_PIECE_BYTES)
            if not piece:
                return False
            sink.sendall(piece)
    except (BlockingIOError, ssl.SSLWantReadError):
        return True
