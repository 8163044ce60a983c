"""One permitted request on its way to the site, and the reply on its way back."""

from siterecon.formats.html import HTML_TYPES, Page
from siterecon.formats.robots.limits import DAY_SECONDS
from siterecon.formats.urls import site_of
from siterecon.formats.walls import MAX_WALL_BYTES
from siterecon.model.exchange import Exchange, Headers, Refusal, Role
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.statuses import OVERLOAD_STATUSES
from siterecon.net.client import Client
from siterecon.net.compression import decode
from siterecon.net.failures import DamagedCompression, ExchangeFailed, explain
from siterecon.net.masking import has_secret_name
from siterecon.net.pacing import HostPacer
from siterecon.net.relay import CALL_ERRORS, Call, StaleConnection
from siterecon.net.transport import MAX_PAGE_BYTES
from siterecon.permission.readings import licences_linked
from siterecon.proxy import replies
from siterecon.proxy.attempts import Attempt, Hooks
from siterecon.proxy.downstream import Downstream, HungUp
from siterecon.proxy.heads import headers_for_program, headers_for_site
from siterecon.proxy.splicing import splice


class Forwarding:
    """It is given a turn of the host's pacer, and ends that turn as soon as the site has finished."""

    def __init__(
        self, attempt: Attempt, program: Downstream, call: Call, client: Client, pacer: HostPacer, hooks: Hooks
    ) -> None:
        self._attempt = attempt
        self._program = program
        self._call = call
        self._client = client
        self._pacer = pacer
        self._hooks = hooks
        self._has_turn = True
        self._is_recorded = False
        self._began = client.clock.monotonic()
        self._kept = bytearray()  # the start of the body, as it was sent
        self._kept_limit = max(hooks.kept_bytes, MAX_WALL_BYTES + 1)
        self._is_readable = True
        self.exchange = Exchange(
            url=attempt.url, method=attempt.method, started_at=client.clock.now(), role=Role.PAGE, why=hooks.why
        )
        self.body_bytes = 0
        self.delay_seconds = pacer.gap_seconds(client.limits.pace)
        self.withheld: Refusal | None = None

    def run(self, may_repeat: bool) -> bool:
        """False if the request met a closed connection, and is to be sent again. The program has no reply then."""
        try:
            self._send()
            self._pass_reply()
        except CALL_ERRORS as error:
            if self._client.stop.is_set():
                raise HungUp from error
            self._note_failure(error)
            self._finish()
            if may_repeat and isinstance(error, StaleConnection):
                return False
            if not self._program.has_begun_reply:  # otherwise only the cut connection can tell it
                replies.report_failure(self._program, self.exchange)
        finally:
            self._finish()
            self._call.close()
        return True

    def _send(self) -> None:
        attempt = self._attempt
        client = self._client
        ours = client.identity_headers(attempt.url, attempt.user_agent, attempt.method)
        headers = headers_for_site(attempt, ours)
        self.exchange.request_headers = _without_secrets(headers)
        if self._hooks.uses_credentials:
            headers = headers_for_site(attempt, ours | {"Cookie": ""} | client.credentials.headers_for(attempt.url))
        self._call.send(self.exchange, headers, self._program.body())
        if self._hooks.uses_credentials:
            client.credentials.take_cookies(self.exchange)

    def _pass_reply(self) -> None:
        exchange = self.exchange
        if exchange.status == 101:
            self._pass_websocket()
            return
        media_type = exchange.media_type
        if not media_type or media_type in HTML_TYPES:
            self._read_ahead()
        self.withheld = self._why_withheld()
        if self.withheld:
            self._finish()
            replies.refuse(self._program, self.withheld)
            return
        assert exchange.status
        if media_type == "text/event-stream":  # it has no end to wait for
            self._finish()
            self._call.wait_up_to(DAY_SECONDS)
        self._program.write_head(exchange.status, exchange.reason, headers_for_program(exchange))
        self._program.write_body(bytes(self._kept))
        while not self._call.is_complete:
            self._flush()
            self._program.write_body(self._read())
        self._finish()
        self._program.end_reply()

    def _pass_websocket(self) -> None:
        assert self._call.connection
        if (self.exchange.header("upgrade") or "").lower() != "websocket":
            raise ExchangeFailed("protocol", msg("the site switched to a protocol that was not asked for"))
        self._finish()
        self._program.write_head(101, self.exchange.reason, headers_for_program(self.exchange))
        self._program.flush()
        self._call.connection.sendall(self._program.unread)
        splice(self._program.connection, self._call.connection)

    def _read_ahead(self) -> None:
        """A page is held back while it may turn out to be reserved, or a challenge."""
        exchange = self.exchange
        if self._must_serve_purpose():
            self._kept_limit = max(self._kept_limit, MAX_PAGE_BYTES)
        elif exchange.status == 200 and not self._call.has_length:  # the site may be sending it bit by bit
            return
        while not self._call.is_complete and len(self._kept) < self._kept_limit:
            self._read()

    def _must_serve_purpose(self) -> bool:
        return self.exchange.ok and self._client.visitor.purpose is not Purpose.GENERAL

    def _why_withheld(self) -> Refusal | None:
        exchange = self.exchange
        if self._call.is_complete:
            self._finish()
            wall = self._client.walls.get(site_of(exchange.url))
            if wall and wall.exchange is exchange:
                return Refusal(exchange.url, "wall", msg("the reply is a challenge: {why}", why=wall.evidence))
        if not self._must_serve_purpose():
            return None
        if not self._is_recorded:
            self._fill_body()
        if not self._is_readable:
            return Refusal(exchange.url, "purpose-unknown", msg("the reply's compression is damaged"))
        page = Page.of(exchange)
        if licences_linked(exchange, page):  # fetching one takes a turn of its own
            self._end_turn()
        return self._client.withheld(exchange, page)

    def _read(self) -> bytes:
        if not (self._has_turn or self._is_recorded):
            self._take_turn_again()
        piece = self._call.read()
        self.body_bytes += len(piece)
        if len(self._kept) < self._kept_limit:
            self._kept += piece
        elif piece:
            self.exchange.truncated = True
        return piece

    def _flush(self) -> None:
        """A program may leave a download unread and ask for the next page, which would wait for this turn for ever."""
        if not self._program.try_flush():
            self._end_turn()
            self._program.flush()

    def _take_turn_again(self) -> None:
        if self._pacer.begin(self._client.limits.pace, self._client.stop):
            raise HungUp
        self._has_turn = True

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._pacer.end(self.exchange)

    def _note_failure(self, error: Exception) -> None:
        exchange = self.exchange
        exchange.failure, exchange.error = explain(error, exchange.url, self._client.limits.timeout_seconds)
        if exchange.status not in OVERLOAD_STATUSES:  # a pause holds, whatever became of the body
            exchange.status = None

    def _finish(self) -> None:
        """The site's part is over. Only the first call counts."""
        if self._is_recorded:
            return
        self._is_recorded = True
        exchange = self.exchange
        exchange.elapsed_seconds = self._client.clock.monotonic() - self._began
        if exchange.status is None and exchange.failure is None:
            exchange.failure = "connection"
            exchange.error = msg("the program did not wait for the reply")
        exchange.truncated = exchange.truncated or not self._call.is_complete
        try:
            self._fill_body()
            self._client.record(exchange)
        finally:
            if self._call.is_complete:
                self._call.close()  # so that the next turn finds the connection free
            self._end_turn()

    def _fill_body(self) -> None:
        exchange = self.exchange
        exchange.body = bytes(self._kept)
        coding = exchange.header("content-encoding")
        if not (exchange.body and coding):
            return
        exchange.encoded_body = exchange.body
        try:
            decoded = decode(exchange.body, coding, self._kept_limit)
        except DamagedCompression:
            self._is_readable = False
            return
        exchange.body = decoded.body
        if self._call.is_complete and not decoded.whole:
            exchange.truncated = True


def _without_secrets(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if not _holds_secret(name)]


def _holds_secret(field_name: str) -> bool:
    return field_name.lower() == "cookie" or has_secret_name(field_name)
