"""A pause that a site asked for outlives the run that was told of it."""

from siterecon.crawler.store import Store
from siterecon.formats.urls import origin_of
from siterecon.net.client import Client
from siterecon.net.pacing import Pace

_SITE_ONLY = Pace(0.0)


def save_pauses(store: Store, client: Client, roots: list[str], running: bool) -> None:
    """A run that is killed may have made one more request, so it leaves a whole gap to wait."""
    pauses = _saved(store)
    for root in roots:
        pacer = client.pacers.for_url(root)
        until = client.clock.now() + max(0.0, pacer.seconds_until_turn(_SITE_ONLY))
        gap = pacer.gap_seconds(_SITE_ONLY) if running else 0.0
        pauses[origin_of(root) + "/"] = until, gap
    store.remember("pauses", pauses)
    store.remember("pauses_saved_at", client.clock.now())


def restore_pauses(store: Store, client: Client) -> None:
    now = max(client.clock.now(), store.fact("pauses_saved_at", float) or 0.0)  # the clock may have been set back
    for root, (until, gap) in _saved(store).items():
        pacer = client.pacers.for_url(root)
        pacer.pause(until - now)
        if now < until + gap + 60:
            pacer.pause(gap)


def _saved(store: Store) -> dict[str, tuple[float, float]]:
    return store.fact("pauses", dict[str, tuple[float, float]]) or {}
