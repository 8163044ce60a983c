"""Where the proxy listens, and whom it serves there."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from siterecon.proxy.services import Service


class Listener(Struct, frozen=True):
    socket: socket.socket
    service: Service | None = None  # its connections go there, and not to the proxy
    family_of: int | None = None  # only this process and its descendants are served. None inside a namespace

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.socket.getsockname()[1]}"


@contextmanager
def listen_for_children() -> Iterator[Listener]:
    """A free port on loopback, for this process and those that it starts."""
    with socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) as server:
        yield Listener(server, family_of=os.getpid())


def is_from_family(connection: socket.socket, pid: int) -> bool:
    """Known by who holds the other end. A password would shut out Chromium, which takes none from its environment."""
    import psutil  # slow to load, and not needed where there is a namespace

    try:
        ports = (connection.getpeername()[1], connection.getsockname()[1])
        ancestor = psutil.Process(pid)
        family = [*ancestor.children(recursive=True), ancestor]
    except (psutil.Error, OSError):
        return False
    for process in family:
        with suppress(psutil.Error, OSError):  # it has just ended
            for held in process.net_connections("tcp"):
                if held.raddr and (held.laddr.port, held.raddr.port) == ports:
                    return True
    return False
