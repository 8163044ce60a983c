"""Politeness across workers. Two leases, both renewed while they are needed and both timed by the broker's clock:

- A *claim* on the site's own host lasts for the whole site. A second delivery of the site has to come back later.
- A *turn* at any host, a registry's too, lasts while a request is under way, and leaves behind what the host is owed.
  No worker waits for one turn while it holds another, so two sites that lead to each other cannot deadlock.
"""

import logging
import math
import os
import threading
from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

from redis import RedisError

from siterecon.fleet.board import Board, run_key
from siterecon.fleet.pacing import Brake, FleetPacer
from siterecon.formats.urls import site_of, site_url
from siterecon.model.exchange import Exchange
from siterecon.model.fleet import Entry
from siterecon.model.messages import msg
from siterecon.net.pacing import Pace, Pacers

if TYPE_CHECKING:
    from siterecon.fleet.metrics import Metrics

_POLL_SECONDS = 0.1
_LONGEST_MS = 10**13  # a site may state any delay, and Redis takes no expiry beyond 63 bits

_NOW = "local time = redis.call('TIME') local now = time[1] * 1000 + time[2] / 1000\n"

# KEYS: claim, run, running. ARGV: token, lease, site, whether a free claim may be taken.
_CLAIM = f"""{_NOW}
local holder = redis.call('GET', KEYS[1])
if redis.call('HGET', KEYS[2], 'state') ~= 'running' then return 0 end
if holder ~= ARGV[1] and (holder or ARGV[4] == '0') then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
redis.call('ZADD', KEYS[3], now + ARGV[2], ARGV[3])
redis.call('PEXPIRE', KEYS[3], 3600000 + ARGV[2])
return 1
"""
_RELEASE = """
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) redis.call('ZREM', KEYS[2], ARGV[2]) end
"""

# A host's record: its last `holder`, whether that is `busy`, when its request `ended`, the `gap` to keep after that,
# and a `pause` to sit out. While a request is under way, `ended` is the end of the lease. So the next holder waits the
# whole gap after the last moment at which a killed holder can have been at work.
# KEYS: host, claim, run. ARGV: token, step, lease, gap, owed. Gives {milliseconds to wait, busy}, or nothing.
_TURN = f"""{_NOW}
local step, lease, gap, owed = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local host = redis.call('HMGET', KEYS[1], 'holder', 'busy', 'ended', 'gap', 'pause')
local mine, ended, pause = host[1] == ARGV[1], tonumber(host[3]) or 0, tonumber(host[5]) or 0
if step == 'take' then
    if redis.call('GET', KEYS[2]) ~= ARGV[1] or redis.call('HGET', KEYS[3], 'state') ~= 'running' then return end
    local due = mine and pause or math.max(pause, ended + math.max(gap, tonumber(host[4]) or 0))
    if due > now then return {{math.ceil(due - now), (not mine and host[2] == '1' and ended > now) and 1 or 0}} end
    mine = true
end
if mine then
    local busy = step == 'take' or step == 'hold'
    ended = busy and now + lease or step == 'end' and now or ended
    redis.call('HSET', KEYS[1], 'holder', ARGV[1], 'busy', busy and 1 or 0, 'ended', ended, 'gap', gap)
end
if owed > 0 and now + owed > pause then pause = now + owed redis.call('HSET', KEYS[1], 'pause', pause) end
local keep = math.ceil(math.max(pause, ended + gap, now) - now) + 3600000
if redis.call('PTTL', KEYS[1]) < keep then redis.call('PEXPIRE', KEYS[1], string.format('%d', keep)) end
if mine or step ~= 'hold' then return {{0, 0}} end
"""

log = logging.getLogger(__name__)


class Claim:
    """One worker's hold on one site. Whenever a lease is lost, or Redis does not answer, it engages the brake."""

    def __init__(self, board: Board, run: str, entry: Entry, seconds: float, metrics: "Metrics | None" = None) -> None:
        self.brake = Brake()
        self.entry = entry
        self._redis = board.redis
        self._run = run
        self._metrics = metrics
        self._key = f"siterecon:claim:{site_of(site_url(entry.site))}"
        self._token = os.urandom(12).hex()
        self._lease_ms = _milliseconds(seconds)
        self._claim = board.redis.register_script(_CLAIM)
        self._turn = board.redis.register_script(_TURN)
        self._pacers: list[LeasedPacer] = []

    def take(self) -> bool:
        return self._hold(take=True)

    def renew(self) -> bool:
        try:
            if not self._hold(take=False):
                self.brake.engage()
        except RedisError as error:
            self._give_up(error)
        for pacer in self._pacers:
            pacer.renew()
        return not self.brake.engaged

    def release(self) -> None:
        with suppress(RedisError):  # it lapses by itself
            self._redis.eval(_RELEASE, 2, self._key, run_key(self._run, "running"), self._token, self.entry.site)

    def pacer(self, host: str) -> "LeasedPacer":
        pacer = LeasedPacer(self, host, self._metrics)
        self._pacers.append(pacer)
        return pacer

    def step(self, host: str, step: str, gap_seconds: float, owed_seconds: float = 0.0) -> tuple[float, bool]:
        """The seconds until the host is free, and whether that may be sooner, because a request is under way."""
        keys = [f"siterecon:host:{host}", self._key, run_key(self._run)]
        times = [self._lease_ms, _milliseconds(gap_seconds), _milliseconds(owed_seconds)]
        try:
            answer = self._turn(keys, [self._token, step, *times])
            if answer:
                return answer[0] / 1000, bool(answer[1])
            self.brake.engage()
        except RedisError as error:
            self._give_up(error)
        return math.inf, False

    def _hold(self, take: bool) -> bool:
        keys = [self._key, run_key(self._run), run_key(self._run, "running")]
        return bool(self._claim(keys, [self._token, self._lease_ms, self.entry.site, int(take)]))

    def _give_up(self, error: RedisError) -> None:
        if not self.brake.engaged:
            fields = {"event": "lease-lost", "site": self.entry.site}
            log.warning(
                msg("Stopping, since the lease cannot be renewed: {error}", error=error), extra={"fields": fields}
            )
        self.brake.engage()


class LeasedPacer(FleetPacer):
    """Keeps the host's pace as any pacer does, and then asks Redis whether other workers leave it a turn."""

    def __init__(self, claim: Claim, host: str, metrics: "Metrics | None") -> None:
        machine = Pacers()
        super().__init__(machine.clock, claim.brake, metrics, machine.share(host))
        self._claim = claim
        self._host = host
        self._turns = 0  # of this site's threads, under the one lease
        self._leasing = threading.Lock()

    def state_delay(self, source: Hashable, seconds: float) -> None:
        super().state_delay(source, seconds)
        self._publish()

    def pause(self, seconds: float) -> None:
        super().pause(seconds)
        self._publish()

    def end(self, exchange: Exchange | None) -> None:
        with self._leasing:
            super().end(exchange)
            self._turns -= 1
            self._step("hold" if self._turns else "end")

    def renew(self) -> None:
        with self._leasing:
            if self._turns:
                self._step("hold")

    def _take_turn(self, pace: Pace, stop: threading.Event, patience_seconds: float) -> float:
        while True:
            wait = super()._take_turn(pace, stop, patience_seconds)
            if wait:
                return wait
            with self._leasing:
                wait, busy = self._claim.step(self._host, "take", self.gap_seconds(pace))
                if not wait:
                    self._turns += 1
                    return 0.0
            super().end(None)
            is_too_long = wait > patience_seconds and not busy  # a busy host may be free sooner
            if is_too_long or wait == math.inf:
                return wait
            self._clock.sleep(_POLL_SECONDS if busy else wait, stop)

    def _publish(self) -> None:
        with self._leasing:
            self._step("hold" if self._turns else "owe")

    def _step(self, step: str) -> None:
        self._claim.step(self._host, step, self.gap_seconds(self._pace), self.owed_seconds)


def _milliseconds(seconds: float) -> int:
    return math.ceil(min(seconds * 1000, _LONGEST_MS))
