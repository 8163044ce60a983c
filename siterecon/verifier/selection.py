"""Which requests the user asks about, and which of them come from one client."""

from collections.abc import Iterable
from functools import lru_cache

from siterecon.formats.urls import same_site
from siterecon.formats.user_agent import claimed_names, claims_to_be
from siterecon.model.messages import msg


class Selection:
    """A WARC or HAR is one crawler's record. A log holds many clients, told apart by address and User-Agent."""

    def __init__(self, origin: str, agent: str | None, addresses: Iterable[str]) -> None:
        self.origin = origin  # of the site asked about; empty for all
        self._agent = agent
        self._addresses = frozenset(addresses)
        self.client = lru_cache(4096)(self._client)
        self.name = lru_cache(4096)(self._name)

    def _client(self, origin: str, address: str, user_agent: str | None) -> tuple[str, str | None] | None:
        """A key for the client and the User-Agent to judge it by; None if the request is not asked about."""
        if not self._is_chosen_site(origin):
            return None
        if address and self._addresses and address not in self._addresses:
            return None
        if self._agent is None:
            key = f"{address} {user_agent}" if address else ""
            return key, user_agent
        is_chosen_by_name = address and not self._addresses
        if is_chosen_by_name and user_agent is not None and not claims_to_be(user_agent, self._agent):
            return None
        return "", self._agent  # one crawler, from however many addresses

    def _is_chosen_site(self, origin: str) -> bool:
        if not origin or not self.origin:
            return True
        return same_site(origin + "/", self.origin + "/")

    def _name(self, address: str, user_agent: str | None) -> str:
        claimed = claimed_names(user_agent or "")
        agent = self._agent or next(iter(claimed), "unnamed")
        if not address:
            return agent
        return msg("{agent} at {address}", agent=agent, address=address)
