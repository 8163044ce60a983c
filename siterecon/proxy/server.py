"""The proxy: it takes connections, opens their TLS, and hands each request to the request path."""

import selectors
import socket
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import h11

from siterecon.formats.urls import host_of
from siterecon.model.exchange import Refusal
from siterecon.model.messages import msg
from siterecon.net.relay import shut_down
from siterecon.proxy import replies
from siterecon.proxy.attempts import Attempt, Hooks
from siterecon.proxy.authority import Authority
from siterecon.proxy.chromium import is_browsers_own
from siterecon.proxy.downstream import STALL_SECONDS, Downstream, HungUp
from siterecon.proxy.handling import ClientFor, Handling, Queues
from siterecon.proxy.heads import requested_url, tunnel_origin
from siterecon.proxy.listening import Listener, is_from_family
from siterecon.proxy.services import Service, pass_connection, pass_request

_TICK_SECONDS = 0.1
_HANDSHAKE_SECONDS = 60.0
_CLOSING_SECONDS = 2.0
_TLS_HANDSHAKE = b"\x16"


class Proxy:
    """`client_for` gives the client whose rules, pace and identity hold for a URL."""

    def __init__(self, client_for: ClientFor, hooks: Hooks | None = None, services: Collection[Service] = ()) -> None:
        self.authority = Authority()
        self.distrusted_at: str | None = None  # the first host for which a program turned down our certificate
        self.failure: Exception | None = None  # the first that a hook raised, or a fault of our own
        self._client_for = client_for
        self._hooks = hooks or Hooks()
        self._services = services
        self._queues: Queues = {}
        self._connections: dict[threading.Thread, socket.socket] = {}
        self._handlings: set[Handling] = set()
        self._lock = threading.Lock()

    @contextmanager
    def serving(self, *listeners: Listener) -> Iterator[None]:
        """On the way out, what is under way is cut and its decisions are reported."""
        stop = threading.Event()
        acceptor = threading.Thread(target=self._accept, args=(listeners, stop), daemon=True)
        acceptor.start()
        try:
            yield
        finally:
            stop.set()
            acceptor.join()
            self.hang_up()
        if self.failure:
            raise self.failure

    def hang_up(self) -> None:
        """Cut all that is waiting or under way. New connections are still served."""
        with self._lock:
            threads = list(self._connections)
            for handling in self._handlings:
                handling.cut()
            for connection in self._connections.values():
                shut_down(connection)
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _accept(self, listeners: Collection[Listener], stop: threading.Event) -> None:
        with selectors.DefaultSelector() as selector:
            for listener in listeners:
                listener.socket.setblocking(False)
                selector.register(listener.socket, selectors.EVENT_READ, listener)
            while not stop.is_set():
                for key, _ in selector.select(_TICK_SECONDS):
                    try:
                        self._start_serving(key.data)
                    except OSError:  # such as too many open files; the connection waits in the backlog
                        stop.wait(_TICK_SECONDS)
                self._cut_abandoned()

    def _start_serving(self, listener: Listener) -> None:
        connection, _ = listener.socket.accept()
        thread = threading.Thread(target=self._serve, args=(connection, listener), daemon=True)
        with self._lock:
            self._connections[thread] = connection
            thread.start()

    def _cut_abandoned(self) -> None:
        """A reply that nobody waits for would hold up the host's other requests."""
        with self._lock:
            for handling in self._handlings:
                if handling.program.has_hung_up():
                    handling.cut()

    def _serve(self, connection: socket.socket, listener: Listener) -> None:
        try:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if listener.service:
                pass_connection(connection, listener.service)
            elif listener.family_of is None or is_from_family(connection, listener.family_of):
                self._converse(connection, None)
        except (HungUp, ConnectionError, TimeoutError, h11.LocalProtocolError):
            pass  # the last is a reply that breaks its own framing, which must not end the run
        except Exception as error:
            self.failure = self.failure or error
        finally:
            with self._lock:
                self._connections.pop(threading.current_thread()).close()

    def _converse(self, connection: socket.socket, tunnel: str | None) -> None:
        connection.settimeout(STALL_SECONDS)
        program = Downstream(connection)
        try:
            while self._serve_request(program, tunnel):
                pass
        except h11.RemoteProtocolError as error:
            if not program.has_begun_reply:
                program.answer(HTTPStatus(error.error_status_hint), msg("siterecon takes only valid HTTP/1.1."))

    def _serve_request(self, program: Downstream, tunnel: str | None) -> bool:
        """Whether another may follow."""
        request = program.next_request()
        if request is None:
            return False
        target = request.target.decode()
        is_connect = request.method == b"CONNECT"
        if is_connect:
            origin = tunnel_origin("https", target)
            url = origin and origin + "/"
        else:
            url = requested_url(target, tunnel)
        if url is None or (is_connect and tunnel):
            program.answer(HTTPStatus.BAD_REQUEST, msg("siterecon takes http and https URLs of up to 8,000 bytes."))
            return False
        if self._services and not tunnel and Service.at(url) in self._services:
            pass_request(program, request, url)
            return False
        if is_connect:
            program.accept_tunnel()
            self._enter_tunnel(program.connection, target, host_of(url))
            return False
        headers = [(name.decode(), value.decode("latin-1")) for name, value in request.headers.raw_items()]
        self._handle(program, Attempt(request.method.decode(), url, headers, time.time()))
        return True

    def _enter_tunnel(self, connection: socket.socket, authority: str, host: str) -> None:
        """Nothing is asked of the site yet. WebSocket clients and Node send plain HTTP through a tunnel too."""
        connection.settimeout(_HANDSHAKE_SECONDS)
        if connection.recv(1, socket.MSG_PEEK) != _TLS_HANDSHAKE:
            self._converse(connection, tunnel_origin("http", authority))
            return
        context = self.authority.context_for(host)
        with self._lock:
            secured = context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
            self._connections[threading.current_thread()] = secured
        try:
            secured.do_handshake()
        except OSError as error:
            if "ALERT" in (getattr(error, "reason", None) or ""):
                self.distrusted_at = self.distrusted_at or host
            return
        self._converse(secured, tunnel_origin("https", authority))

    def _handle(self, program: Downstream, attempt: Attempt) -> None:
        if is_browsers_own(attempt):
            replies.refuse(program, Refusal(attempt.url, "scope", msg("it is the browser's own call to its maker")))
            return
        handling = Handling(attempt, program, self._hooks, self._queues)
        with self._lock:
            self._handlings.add(handling)
        try:
            handling.run(self._client_for)
        finally:
            with self._lock:
                self._handlings.remove(handling)
