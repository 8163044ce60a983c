"""How much an audit may ask of a site."""

import math

from msgspec import Struct

from siterecon.model.bodies import body_size
from siterecon.model.exchange import Exchange

MAX_REQUESTS = 40
MAX_SECONDS = 60.0
MAX_BYTES = 256 << 20


class Budget(Struct, frozen=True):
    """Time is read from the exchanges and never from a clock, so that a replay runs out at the same request."""

    requests: int = MAX_REQUESTS
    seconds: float = MAX_SECONDS
    exchanges: list[Exchange] = []  # what has been spent; the client adds to it

    def untimed(self) -> "Budget":
        """The same account, with no limit on time."""
        return Budget(self.requests, math.inf, self.exchanges)

    def remaining(self, rest_seconds: float, gap_seconds: float) -> int:
        """How many more requests fit, if the next waits `rest_seconds` and each later one `gap_seconds`."""
        spent = self.exchanges
        if not spent:
            return self.requests
        requests_left = max(0, self.requests - len(spent))
        seconds_spent = spent[-1].ended_at - spent[0].started_at
        seconds_left = self.seconds - seconds_spent - rest_seconds
        bytes_spent = sum(map(body_size, spent))
        if seconds_left <= 0 or bytes_spent > MAX_BYTES:
            return 0
        reply_seconds = sum(exchange.elapsed_seconds for exchange in spent) / len(spent)
        seconds_each = gap_seconds + reply_seconds
        if not seconds_each:
            return requests_left
        return int(min(requests_left, 1 + seconds_left / seconds_each))
