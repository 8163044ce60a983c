"""Turns what went wrong in an exchange into a kind of failure and a clause for people."""

import http.client
import socket
import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit

from siterecon.formats.urls import host_of
from siterecon.model.exchange import Failure
from siterecon.model.messages import msg
from siterecon.net.addresses import ForbiddenAddress


class ExchangeFailed(Exception):
    """A failure whose cause is already put into words."""

    def __init__(self, kind: Failure, clause: str) -> None:
        super().__init__(clause)
        self.kind = kind


class DamagedCompression(Exception):
    """A body is not what its Content-Encoding says."""


def explain(error: Exception, url: str, timeout_seconds: float) -> tuple[Failure, str]:
    host = urlsplit(url).netloc
    if isinstance(error, ExchangeFailed):
        return error.kind, str(error)
    for cause in _causes(error):
        match cause:
            case ForbiddenAddress():
                return "address", str(cause)
            case socket.gaierror():
                return "dns", msg("the name {host} was not found", host=host_of(url))
            case ssl.SSLError():
                return "protocol", msg(
                    "{host} does not speak TLS as expected ({reason})", host=host, reason=cause.reason
                )
            case ConnectionRefusedError():
                return "connection", msg("{host} refused the connection", host=host)
            case TimeoutError():
                return "timeout", msg(
                    "{host} gave no complete reply within {timeout_seconds:.3g} s",
                    host=host,
                    timeout_seconds=timeout_seconds,
                )
            case DamagedCompression():
                return "protocol", msg("the reply's compression is damaged")
            case ConnectionError() | http.client.IncompleteRead():
                return "connection", msg("{host} closed the connection before the reply was complete", host=host)
            case http.client.HTTPException():
                return "protocol", msg("{host} did not answer in valid HTTP, or its headers are too long", host=host)
    return "connection", msg("the connection to {host} failed ({cause})", host=host, cause=cause)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        error = next(wrapped, error.__cause__)
