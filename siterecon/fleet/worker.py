"""A Celery worker whose one task is a site."""

import logging
import math
import os
import platform
import threading
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from celery import signals
from celery.exceptions import CPendingDeprecationWarning, Reject
from redis import RedisError

from siterecon.crawler.store.database import FolderInUse
from siterecon.fleet.attempt import Work, attempt, failure, log_finished
from siterecon.fleet.board import Board, run_key
from siterecon.fleet.leases import Claim
from siterecon.fleet.ledger import Ledger
from siterecon.fleet.order import ORDER_SCHEMA, Order
from siterecon.fleet.pacing import paced_by
from siterecon.fleet.remote import TASK, celery_app
from siterecon.model.errors import InputError
from siterecon.model.fleet import Entry, SiteResult
from siterecon.model.messages import msg
from siterecon.net.network import Network

if TYPE_CHECKING:
    from siterecon.fleet.metrics import Metrics

MAX_STARTS = 5  # a site that was under way at this many deaths of a worker may be their cause

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, work: Work, broker: str, jobs: int, lease_seconds: float, metrics: "Metrics | None") -> None:
        self._work = work
        self._jobs = jobs
        self._lease_seconds = lease_seconds
        self._metrics = metrics
        self._board = Board(broker)
        self._name = f"siterecon-{os.getpid()}@{platform.node()}"
        self._claims: dict[Claim, Ledger] = {}
        self._stopping = threading.Event()

    def serve(self) -> None:
        """Until SIGINT or SIGTERM, on which the sites under way go back to the queue."""
        app = celery_app(
            self._board,
            visibility_timeout=2 * self._lease_seconds,
            unacked_mutex_expire=math.ceil(self._lease_seconds),
            unacked_restore_interval=0.25,  # it also wakes Celery's loop, which sends the threads' acknowledgements
            unacked_restore_throttle=math.ceil(self._lease_seconds),
        )
        app.conf.update(
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_max_retries=None,
            # Celery cannot cancel a thread. A site stops by itself when its lease cannot be renewed.
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )

        @app.task(name=TASK, bind=True, max_retries=None, shared=False)  # type: ignore[untyped-decorator]
        def site(task: Any, order: dict[str, Any], ticket: str, entry: dict[str, Any]) -> None:
            try:
                if self._deliver(order, ticket, msgspec.convert(entry, Entry)):
                    return
                if not self._stopping.is_set():
                    # Not dropped even if another worker has the site: were that one killed, no message would be left.
                    raise task.retry(countdown=self._lease_seconds / 3)
            except (RedisError, Reject):  # the latter is how `retry` says that the broker is away
                self._stopping.wait(1)
            raise Reject(requeue=True)

        signals.setup_logging.connect(_keep_logging)
        signals.worker_shutting_down.connect(self._stop)
        signals.worker_ready.connect(self._ready)
        threading.Thread(target=self._renew, daemon=True).start()
        worker = app.Worker(
            hostname=self._name,
            pool_cls="threads",
            concurrency=self._jobs,
            quiet=True,
            redirect_stdouts=False,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        )
        with ExitStack() as serving:
            if self._metrics:
                serving.enter_context(self._metrics.served(self._queue_length, lambda: len(self._claims)))
            worker.start()
        with suppress(RedisError):
            self._board.report_alive(self._name, -1)

    def _deliver(self, message: dict[str, Any], ticket: str, entry: Entry) -> bool:
        """Whether the message has served its purpose."""
        board = self._board
        run = message["run"]
        if not board.is_open(run, ticket):
            return True
        order = _order_in(message)
        if order is None:
            problem = msg("{name} is another version of siterecon. Run the same on all.", name=self._name)
            board.announce(run, failure(entry, problem))
            return True
        claim = Claim(board, run, entry, self._lease_seconds, self._metrics)
        ledger = Ledger(Path(order.out), order.command, run)
        if self._stopping.is_set() or not claim.take():
            log.debug("Its host is taken.", extra={"fields": {"event": "deferred", "site": entry.site}})
            return False
        self._claims[claim] = ledger
        try:
            result = self._result(order, claim, ledger)
            if result:
                board.announce(run, result)
        finally:
            del self._claims[claim]
            claim.release()
        return result is not None or not board.is_open(run, ticket)

    def _result(self, order: Order, claim: Claim, ledger: Ledger) -> SiteResult | None:
        """The stored one, if the site was delivered before. None if the site is handed back."""
        try:
            return ledger.result(claim.entry) or self._run(order, claim, ledger)
        except OSError as error:
            problem = msg(
                "{name} cannot use {out}: {strerror}. {advice}",
                name=self._name,
                out=order.out,
                strerror=error.strerror,
                advice=msg("Every worker needs the folder, writable and at the same path."),
            )
            result = failure(claim.entry, problem)
            log_finished(result)
            return result

    def _run(self, order: Order, claim: Claim, ledger: Ledger) -> SiteResult | None:
        entry = claim.entry
        starts = run_key(order.run, "starts")
        result = None
        ledger.begin(entry, self._lease_seconds)
        log.info(msg("Started."), extra={"fields": {"event": "started", "site": entry.site}})
        if self._board.redis.hincrby(starts, entry.name) > MAX_STARTS:
            result = failure(
                entry,
                msg(
                    "{max_starts} workers died while they had this site. Run it alone to see why.",
                    max_starts=MAX_STARTS,
                ),
            )
        elif not self._stopping.is_set():
            with suppress(FolderInUse):  # by a worker that has lost its lease, and has yet to notice
                result = attempt(self._work, order, entry, paced_by(claim.pacer, Network()), claim.brake)
        if result and claim.renew():
            ledger.finish(result)
            log_finished(result)
            if self._metrics:
                self._metrics.finished(result)
        else:
            result = None
            log.info(msg("Handed back."), extra={"fields": {"event": "handed-back", "site": entry.site}})
        ledger.leave(entry)
        self._board.redis.hdel(starts, entry.name)
        return result

    def _renew(self) -> None:
        while True:
            with suppress(RedisError):
                self._board.report_alive(self._name, self._lease_seconds)
            for claim, ledger in self._claims.copy().items():
                if not claim.brake.engaged and claim.renew():
                    ledger.extend(claim.entry, self._lease_seconds)
            if self._stopping.wait(min(self._lease_seconds / 4, 5)):
                return

    def _ready(self, **_: object) -> None:
        # Its advice to cancel tasks when the connection is lost. Celery's start-up would override an earlier filter.
        warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
        log.info(
            msg(
                "{worker} takes {count} sites at once from {broker}.",
                worker=self._name,
                count=self._jobs,
                broker=self._board.name,
            ),
            extra={"fields": {"event": "ready"}},
        )

    def _stop(self, **_: object) -> None:
        self._stopping.set()
        for claim in self._claims.copy():
            claim.brake.engage()

    def _queue_length(self) -> float:
        try:
            return self._board.queue_length()
        except RedisError:
            return math.nan


def _order_in(message: dict[str, Any]) -> Order | None:
    """None if it comes from another version. An error here would drop the site, and leave its run waiting."""
    if message["schema"] != ORDER_SCHEMA:
        return None
    try:
        return msgspec.convert(message, Order)
    except (msgspec.ValidationError, InputError):
        return None


def _keep_logging(**_: object) -> None:
    """With a receiver for this signal, Celery leaves the handlers as they are."""
