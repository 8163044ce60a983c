"""What a program asked of the proxy, and what became of it."""

from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from siterecon.model.exchange import Exchange, Headers, Refusal
from siterecon.model.identity import Visitor


class Attempt(Struct, frozen=True, dict=True):
    """A request as it arrived. Its headers may hold the program's credentials, so they are never stored."""

    method: str
    url: str  # a canonical origin, then the path and query as the program wrote them
    headers: Headers
    arrived_at: float  # seconds since the epoch

    def header(self, name: str) -> str | None:
        """The field `name`, which must be given in lower case."""
        return self._fields.get(name) or None

    @cached_property
    def _fields(self) -> dict[str, str]:
        fields: dict[str, str] = {}
        for name, value in self.headers:
            name = name.lower()
            if name in fields:
                value = f"{fields[name]}, {value}"
            fields[name] = value
        return fields

    @property
    def user_agent(self) -> str:
        return self.header("user-agent") or ""

    @property
    def has_body(self) -> bool:
        if self.header("transfer-encoding"):
            return True
        return int(self.header("content-length") or 0) > 0

    @property
    def is_websocket(self) -> bool:
        return (self.header("upgrade") or "").lower() == "websocket"


class Decision(Struct, frozen=True):
    """With both a refusal and an exchange, the reply was withheld. With neither, it was answered from memory."""

    attempt: Attempt
    refusal: Refusal | None = None
    exchange: Exchange | None = None  # None if nothing was sent
    body_bytes: int = 0  # how much of the reply's body came, as it was sent
    delay_seconds: float = 0.0  # the pause that was in force when it was sent
    visitor: Visitor | None = None  # whose rules it was judged by; None if the owner's screen decided


Screen = Callable[[Attempt], Refusal | Exchange | None]


class Hooks(Struct, frozen=True, kw_only=True):
    """How the proxy's owner takes part. The functions are called on the thread of the request's connection."""

    # Called on arrival, before any wait. It may refuse the request, or give the reply so that nothing is sent.
    screen: Screen = lambda attempt: None
    on_sending: Callable[[Attempt], None] = lambda attempt: None  # when its turn has come
    on_decision: Callable[[Decision], None] = lambda decision: None  # once for each attempt, when it is over
    kept_bytes: int = 0  # how much of each body its exchange must hold. The rest only passes through
    uses_credentials: bool = False  # the client's login and cookies are sent in place of the program's cookies
    why: str = ""  # of each exchange
