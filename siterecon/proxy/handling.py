"""One request on the request path: the owner's screen, then permission, then pace."""

import threading
from collections.abc import Callable

from msgspec.structs import replace

from siterecon.formats.urls import host_of, site_of
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.identity import Visitor
from siterecon.model.messages import msg
from siterecon.net.client import Client
from siterecon.net.pacing import HostPacer
from siterecon.net.relay import Call, RelayingTransport
from siterecon.proxy import replies
from siterecon.proxy.attempts import Attempt, Decision, Hooks
from siterecon.proxy.downstream import Downstream
from siterecon.proxy.forwarding import Forwarding

ClientFor = Callable[[str], Client]
Queues = dict[str, threading.Lock]  # by host. A pacer admits in no order, so requests line up before it

_REPEATABLE_METHODS = ("GET", "HEAD", "OPTIONS")


class Handling:
    def __init__(self, attempt: Attempt, program: Downstream, hooks: Hooks, queues: Queues) -> None:
        self.program = program
        self._attempt = attempt
        self._hooks = hooks
        self._queues = queues
        self._is_cut = threading.Event()
        self._call: Call | None = None
        self._forwarding: Forwarding | None = None
        self._refusal: Refusal | None = None
        self._visitor: Visitor | None = None

    def run(self, client_for: ClientFor) -> None:
        try:
            screened = self._hooks.screen(self._attempt)
            if isinstance(screened, Exchange):
                replies.replay(self.program, screened)
                return
            self._refusal = screened or self._forward(client_for(self._attempt.url))
            if self._refusal:
                replies.refuse(self.program, self._refusal)
        finally:
            self._hooks.on_decision(self._decision())

    def cut(self) -> None:
        """From any thread: nobody wants the reply any more."""
        self._is_cut.set()
        if self._call:
            self._call.abort()

    def _decision(self) -> Decision:
        sent = self._forwarding
        if sent is None:
            return Decision(self._attempt, self._refusal, visitor=self._visitor)
        refusal = self._refusal or sent.withheld
        return Decision(self._attempt, refusal, sent.exchange, sent.body_bytes, sent.delay_seconds, self._visitor)

    def _forward(self, owners_client: Client) -> Refusal | None:
        attempt = self._attempt
        self._visitor = owners_client.visitor
        client = owners_client.until(self._is_cut)
        if not isinstance(client.transport, RelayingTransport):
            return Refusal(attempt.url, "evidence", msg("the saved evidence does not hold it"))
        is_repeatable = attempt.method in _REPEATABLE_METHODS and not attempt.has_body
        for may_repeat in (is_repeatable, False):
            turn = self._site_refusal(client) or self._take_turn(client)
            if isinstance(turn, Refusal):
                return turn
            self._call = client.transport.new_call(attempt.url, client.limits.timeout_seconds)
            if self._is_cut.is_set() or owners_client.stop.is_set() or self.program.has_hung_up():
                turn.end(None)
                return self._given_up()
            self._hooks.on_sending(attempt)
            self._forwarding = Forwarding(attempt, self.program, self._call, client, turn, self._hooks)
            if self._forwarding.run(may_repeat):
                break
        return None

    def _site_refusal(self, client: Client) -> Refusal | None:
        """Asked before the queue, so that a refusal comes at once."""
        url = self._attempt.url
        refusal = client.refusal(url) or client.refusal_as_served(url)
        if refusal is None or refusal.reason == "visit-time":  # the client may be willing to wait for the hours
            return None
        if refusal.reason == "stopped":
            return self._given_up()
        hops = client.permission(url).rules.fetch.hops
        if hops and hops[0].failure == "address":
            detail = msg("{host} is a private address that no [[site]] in siterecon.toml names", host=host_of(url))
            return Refusal(url, "scope", detail)
        return replace(refusal, url=url)

    def _take_turn(self, client: Client) -> HostPacer | Refusal:
        url = self._attempt.url
        queue = self._queues.setdefault(site_of(url), threading.Lock())
        with queue:
            turn = client.take_turn(url)
        if isinstance(turn, Refusal) and turn.reason == "stopped":
            return self._given_up()
        return turn

    def _given_up(self) -> Refusal:
        return Refusal(self._attempt.url, "stopped", msg("the program gave up or ended before the request's turn"))
