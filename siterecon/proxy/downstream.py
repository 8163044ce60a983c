"""HTTP/1.1 with the program, through h11."""

import select
import socket
from collections.abc import Iterator
from http import HTTPStatus

import h11

from siterecon.model.exchange import Headers
from siterecon.proxy.heads import escaped, one_line

MAX_HEAD_BYTES = 128 << 10
STALL_SECONDS = 1.0  # a program that takes no byte for this long has stopped reading

_PIECE_BYTES = 1 << 16
_END_OF_MESSAGE = h11.EndOfMessage()
_HUNG_UP = getattr(select, "POLLRDHUP", select.POLLHUP)  # only Linux reports a close before all is read


class HungUp(Exception):
    """The program closed the connection. Not an OSError, so that it is never taken for the site's failure."""


class Downstream:
    """What is written waits for `flush`. A request that is not valid HTTP raises h11.RemoteProtocolError."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._http = h11.Connection(h11.SERVER, MAX_HEAD_BYTES)
        self._method = b""
        self._unsent = b""

    @property
    def unread(self) -> bytes:
        """What has arrived after the request."""
        return self._http.trailing_data[0]

    @property
    def has_begun_reply(self) -> bool:
        return self._http.our_state not in (h11.IDLE, h11.SEND_RESPONSE)

    def next_request(self) -> h11.Request | None:
        """None when the connection can carry no more."""
        if self._http.our_state is not h11.IDLE:
            self._skip_body()
            if self._http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                return None
            self._http.start_next_cycle()
        self._method = b""
        if not self.unread:
            self._receive_request_line()
        event = self._next_event()
        if not isinstance(event, h11.Request):
            return None
        self._method = event.method
        return event

    def body(self) -> Iterator[bytes]:
        if self._http.they_are_waiting_for_100_continue:
            self._write(h11.InformationalResponse(status_code=100, headers=[], reason=b"Continue"))
            self.flush()
        while self._http.their_state is h11.SEND_BODY:
            event = self._next_event()
            if isinstance(event, h11.Data):
                yield event.data

    def write_head(self, status: int, reason: str, headers: Headers) -> None:
        fields = [(name.encode("latin-1"), value.encode("latin-1", "replace")) for name, value in headers]
        phrase = one_line(reason).encode("latin-1", "replace")
        if status < 200:
            self._write(h11.InformationalResponse(status_code=status, headers=fields, reason=phrase))
        else:
            self._write(h11.Response(status_code=status, headers=fields, reason=phrase))

    def write_body(self, piece: bytes) -> None:
        if piece and self._method != b"HEAD":
            self._write(h11.Data(piece))

    def end_reply(self) -> None:
        self._write(_END_OF_MESSAGE)
        self.flush()

    def answer(self, status: HTTPStatus, text: str, headers: Headers | None = None) -> None:
        """A reply of the proxy's own."""
        body = f"{text}\n".encode()
        fields = [("Content-Type", "text/plain; charset=utf-8"), ("Content-Length", str(len(body))), *(headers or [])]
        if self._http.they_are_waiting_for_100_continue:  # it may or may not send the body now
            fields.append(("Connection", "close"))
        else:
            self._skip_body()  # many clients read nothing until they have sent it all
        self.write_head(status, status.phrase, fields)
        self.write_body(body)
        self.end_reply()

    def accept_tunnel(self) -> None:
        self._skip_body()
        self.write_head(200, "Connection established", [])
        self.flush()

    def flush(self) -> None:
        while not self.try_flush():
            pass

    def try_flush(self) -> bool:
        """False if the program has stopped reading."""
        try:
            while self._unsent:
                sent_bytes = self.connection.send(self._unsent)
                self._unsent = self._unsent[sent_bytes:]
        except TimeoutError:
            return False
        except OSError as error:
            raise HungUp from error
        return True

    def has_hung_up(self) -> bool:
        """From any thread."""
        watcher = select.poll()
        try:
            watcher.register(self.connection, _HUNG_UP)
        except ValueError:  # it is closed already
            return True
        return bool(watcher.poll(0))

    def _write(self, event: h11.Event) -> None:
        self._unsent += self._http.send(event) or b""

    def _skip_body(self) -> None:
        while self._http.their_state is h11.SEND_BODY and self._http.our_state is not h11.MUST_CLOSE:
            self._next_event()

    def _receive_request_line(self) -> None:
        received = self._receive()
        while received and b"\n" not in received and len(received) <= MAX_HEAD_BYTES:
            more = self._receive()
            if not more:
                break
            received += more
        line, newline, rest = received.partition(b"\n")
        self._http.receive_data(escaped(line) + newline + rest)

    def _next_event(self) -> object:
        event = self._http.next_event()
        while event is h11.NEED_DATA:
            self._http.receive_data(self._receive())
            event = self._http.next_event()
        return event

    def _receive(self) -> bytes:
        while True:
            try:
                return self.connection.recv(_PIECE_BYTES)
            except TimeoutError:  # the socket's timeout is meant for sending
                continue
            except OSError as error:
                raise HungUp from error
