"""What the command and its workers tell each other through Redis, beside Celery's queue: which runs are open, how far
they are, and which workers are alive."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from siterecon.fleet.ledger import SHOWN_SITES
from siterecon.fleet.order import Order
from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.fleet import RunStatus, SiteResult
from siterecon.model.messages import msg

QUEUE = "siterecon"
TIMEOUT_SECONDS = 3.0

_RUNS = "siterecon:runs"
_WORKERS = "siterecon:workers"
_KEPT_SECONDS = 7 * 86_400  # for a run that has ended

# A result is counted once, however often its message is delivered. KEYS: run, names, results, failures.
_ANNOUNCE = """
if redis.call('HGET', KEYS[1], 'state') ~= 'running' or redis.call('SADD', KEYS[2], ARGV[1]) == 0 then return end
redis.call('HINCRBY', KEYS[1], ARGV[2], 1)
redis.call('RPUSH', KEYS[3], ARGV[3])
if ARGV[2] == 'failed' then redis.call('RPUSH', KEYS[4], ARGV[3]) end
"""


def run_key(run: str, part: str = "state") -> str:
    return f"siterecon:run:{run}:{part}"


def _verifying(url: str) -> str:
    """A rediss:// address with both checks spelled out. Without them, Celery accepts any certificate."""
    address = urlsplit(url)
    if address.scheme != "rediss":
        return url
    options = dict(parse_qsl(address.query))
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    for name, value in checks.items():
        asked = options.get(name, value).lower().removeprefix("cert_")
        if asked != value:
            advice = msg("To trust an authority of your own, add ?ssl_ca_certs=FILE to --broker.")
            raise InputError(
                msg(
                    "The broker's certificate is always checked, so {name} must be {value}. {advice}",
                    name=name,
                    value=value,
                    advice=advice,
                )
            )
    return address._replace(query=urlencode(options | checks)).geturl()


class Board:
    def __init__(self, url: str) -> None:
        try:
            address = urlsplit(url)
            self.name = f"{address.scheme}://{address.hostname}:{address.port or 6379}"  # without the password
            if address.scheme not in ("redis", "rediss") or not address.hostname:
                raise ValueError
            url = _verifying(url)
            waits = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
            self.redis: Any = redis.Redis.from_url(url, decode_responses=True, retry=Retry(NoBackoff(), 0), **waits)
        except ValueError:
            raise InputError(msg("--broker is not a Redis address. Write it as redis://HOST:6379/0.")) from None
        self.url = url
        self._announce = self.redis.register_script(_ANNOUNCE)
        with self.explaining():
            self.redis.ping()

    @contextmanager
    def explaining(self, other: type[Exception] = redis.RedisError) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, other) as error:
            advice = msg("Check the address and password, and that Redis is running; the same command then resumes.")
            if isinstance(error.__context__, ssl.SSLCertVerificationError):
                advice = msg(
                    "Use the name on its certificate, and add ?ssl_ca_certs=FILE for an authority of your own."
                )
            raise SiteReconError(
                msg(
                    "The broker {name} cannot be used: {problem}. {advice}",
                    name=self.name,
                    problem=str(error).rstrip("."),
                    advice=advice,
                )
            ) from None

    def open(self, order: Order, ticket: str, started_at: datetime, sites: int, done: int) -> None:
        """Messages that bear an earlier ticket are dropped from now on."""
        facts = {"command": order.command, "folder": order.out, "started_at": started_at.isoformat()}
        counts = {"sites": sites, "done": done, "failed": 0}
        with self.redis.pipeline() as steps:
            steps.unlink(*(run_key(order.run, part) for part in ("state", "names", "results", "failures", "starts")))
            steps.hset(run_key(order.run), mapping=facts | counts | {"ticket": ticket, "state": "running"})
            steps.sadd(_RUNS, order.run).execute()

    def close(self, run: str, state: str) -> None:
        """Workers make no further request for the run."""
        with self.redis.pipeline() as steps:
            steps.hset(run_key(run), "state", state)
            steps.unlink(*(run_key(run, part) for part in ("names", "results", "starts")))
            steps.expire(run_key(run), _KEPT_SECONDS)
            steps.expire(run_key(run, "failures"), _KEPT_SECONDS)
            steps.execute()

    def is_open(self, run: str, ticket: str) -> bool:
        return bool(self.redis.hmget(run_key(run), "state", "ticket") == ["running", ticket])

    def announce(self, run: str, result: SiteResult) -> None:
        keys = [run_key(run, part) for part in ("state", "names", "results", "failures")]
        outcome = "failed" if result.failed else "done"
        self._announce(keys, [result.name, outcome, msgspec.json.encode(result)])

    def take_results(self, run: str) -> list[SiteResult]:
        return _results(self.redis.lpop(run_key(run, "results"), 500) or [])

    def running(self, run: str) -> list[str]:
        """Each site's score is the millisecond at which its claim lapses."""
        now_ms = self._now() * 1000
        return list(self.redis.zrangebyscore(run_key(run, "running"), now_ms, "+inf"))

    def queue_length(self) -> int:
        return int(self.redis.llen(QUEUE))

    def report_alive(self, worker: str, seconds: float) -> None:
        now = self._now()
        with self.redis.pipeline() as steps:
            steps.zremrangebyscore(_WORKERS, 0, now)
            steps.zadd(_WORKERS, {worker: now + seconds})
            steps.execute()

    def workers(self) -> int:
        return int(self.redis.zcount(_WORKERS, self._now(), "+inf"))

    def statuses(self) -> list[RunStatus]:
        found = []
        for run in self.redis.smembers(_RUNS):
            facts = self.redis.hgetall(run_key(run))
            if "sites" in facts:
                found.append(self._status(run, facts))
            else:  # its record has expired
                self.redis.srem(_RUNS, run)
        return sorted(found, key=lambda status: status.started_at)

    def _status(self, run: str, facts: dict[str, Any]) -> RunStatus:
        running = self.running(run)
        sites, done, failed = (int(facts[name]) for name in ("sites", "done", "failed"))
        left = sites - done - failed
        if not left:
            facts["state"] = "finished"
        facts |= {
            "queued": max(0, left - len(running)),
            "running": len(running),
            "running_sites": sorted(running)[:SHOWN_SITES],
            "failures": _results(self.redis.lrange(run_key(run, "failures"), 0, SHOWN_SITES - 1)),
            "workers": self.workers(),
        }
        return msgspec.convert(facts, RunStatus, strict=False)

    def _now(self) -> float:
        """By the broker's clock, since the machines' clocks may differ."""
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)


def _results(lines: list[str]) -> list[SiteResult]:
    return [msgspec.json.decode(line, type=SiteResult) for line in lines]
