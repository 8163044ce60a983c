"""Real workers and a real Redis, judged by what the sites saw."""

import json
import signal
import threading
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import urlopen

import msgspec
import pytest
import redis

from siterecon import fleet_status
from siterecon.config.options import AuditOptions
from siterecon.fleet.board import QUEUE, Board
from siterecon.fleet.leases import Claim
from siterecon.fleet.order import Order
from siterecon.fleet.pacing import paced_by
from siterecon.fleet.remote import TASK, celery_app
from siterecon.model.exchange import Exchange
from siterecon.model.fleet import Entry
from siterecon.model.identity import Identity
from siterecon.net.lookups import PACE, Lookups
from siterecon.net.network import Network
from siterecon.net.pacing import Pace
from tests.support.broker import Broker, events, free_port, wait_until
from tests.support.site import Reply

QUICK = ["--skip", "usage,terms,technology,headers,ownership,sitemaps", "--out", "out"]


@pytest.fixture
def broker(tmp_path):
    with closing(Broker(tmp_path)) as started:
        yield started


def paced_site(new_site, number, delay, pages):
    site = new_site(f"127.9.0.{number}")
    site.serve("/robots.txt", f"User-agent: *\nCrawl-delay: {delay}\n")
    site.paths = site.serve_pages(pages)
    return site


def finished(workers):
    return sorted(line["site"] for worker in workers for line in events(worker, "finished"))


def crawled(site):
    name = site.origin.removeprefix("http://").replace(":", "_")
    lines = Path("out", name, "crawl", "pages.jsonl").read_text().splitlines()
    return sorted(json.loads(line)["url"].removeprefix(site.origin) for line in lines)


def test_a_killed_workers_sites_resume_on_another(broker, new_site):
    sites = [paced_site(new_site, number, 0.3, 8) for number in range(1, 5)]
    victim, survivor = workers = broker.workers(2, "--jobs", 2)
    run = broker.siterecon("crawl", *(site.url for site in sites), *QUICK, "--delay", 0)
    wait_until(lambda: events(victim, "started") and all(len(site.requests) >= 3 for site in sites))
    victim.kill()
    assert run.wait(90) == 0, run.log.read_text()

    orphans = {line["site"] for line in events(victim, "started")} - set(finished([victim]))
    assert orphans and orphans <= set(finished([survivor]))
    assert finished(workers) == sorted(site.url for site in sites)
    for site in sites:
        assert min(site.seconds_between_requests) >= 0.3
        assert crawled(site) == sorted(site.paths)
    for (status,) in (fleet_status("out"), fleet_status(broker=broker.url)):
        assert (status.state, status.queued, status.running, status.done, status.failed) == ("finished", 0, 0, 4, 0)


def test_an_option_that_a_worker_cannot_read_fails_the_site_and_leaves_no_run_waiting(broker, site):
    board = Board(broker.url)
    order = Order(run="run", out=str(Path.cwd()), options=AuditOptions())
    board.open(order, "ticket", datetime.now(UTC), sites=1, done=0)
    message = msgspec.to_builtins(order)
    message["options"]["purpose"] = "of a later release"
    with closing(celery_app(board)) as app:
        app.send_task(TASK, kwargs={"order": message, "ticket": "ticket", "entry": {"site": site.url, "name": "a"}})
    broker.workers(1)
    wait_until(lambda: board.statuses()[0].failures)
    assert "another version" in board.statuses()[0].failures[0].reason


def test_a_site_that_is_delivered_twice_runs_once(broker, new_site):
    sites = [paced_site(new_site, 1, 0.3, 4), paced_site(new_site, 2, 0.3, 16)]  # the second outlasts its visibility
    run = broker.siterecon("crawl", *(site.url for site in sites), *QUICK, "--delay", 0)
    queue, port = redis.Redis.from_url(broker.url), free_port()
    wait_until(lambda: queue.llen(QUEUE) == 2 and "No worker is running" in run.log.read_text())
    assert fleet_status(broker=broker.url)[0].queued == 2
    messages = [json.loads(message) for message in queue.lrange(QUEUE, 0, -1)]
    for message in messages:
        assert message["content-type"] == "application/json"
        message["properties"]["delivery_tag"] += "-again"
        queue.lpush(QUEUE, json.dumps(message))
    workers = broker.workers(1, "--jobs", 1, "--metrics", port) + broker.workers(1, "--jobs", 3)
    assert run.wait(90) == 0, run.log.read_text()

    assert finished(workers) == sorted(site.url for site in sites)
    for site in sites:
        assert min(site.seconds_between_requests) >= 0.3
        assert {site.requested_paths.count(path) for path in ["/robots.txt", *site.paths]} == {1}
    metrics = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert 'siterecon_requests_total{status="2xx"}' in metrics
    assert "siterecon_queue_length" in metrics


def test_workers_audit_into_the_shared_folder(broker, new_site, cli):
    open_, closed = paced_site(new_site, 1, 0, 2), paced_site(new_site, 2, 0, 2)
    closed.serve("/robots.txt", "User-agent: *\nDisallow: /\n")
    broker.workers(1)
    result = cli("audit", closed.url, open_.url, "--delay", 0, "--format", "json", "--broker", broker.url)
    assert result.returncode == 1
    decisions = {audit["site"]: audit["plan"]["decision"] for audit in map(json.loads, result.stdout.splitlines())}
    assert decisions == {open_.url: "go", closed.url: "stop"}
    assert "finished" in cli("status", "--broker", broker.url).stdout


def test_workers_stop_with_the_command_and_when_redis_is_gone(broker, new_site):
    site = paced_site(new_site, 1, 0.2, 300)
    (worker,) = broker.workers(1)
    command = ["crawl", site.url, *QUICK, "--delay", 0]
    run = broker.siterecon(*command)
    wait_until(lambda: len(site.requests) >= 3)
    run.send_signal(signal.SIGINT)
    assert run.wait(30) == 130
    seen = len(site.requests)
    wait_until(lambda: events(worker, "handed-back"))
    assert len(site.requests) <= seen + 1
    assert fleet_status(broker=broker.url)[0].state == "stopped"

    run = broker.siterecon(*command)
    wait_until(lambda: len(site.requests) >= seen + 4)
    broker.server.kill()
    broker.server.wait()
    seen = len(site.requests)
    wait_until(lambda: len(events(worker, "handed-back")) == 2)
    assert len(site.requests) <= seen + 1
    assert min(site.seconds_between_requests) >= 0.2
    assert run.wait(30) == 3
    assert "cannot be used" in run.log.read_text()
    wait_until(lambda: "Cannot connect" in worker.log.read_text())
    assert "cancel" not in worker.log.read_text()


def test_a_worker_that_is_told_to_stop_hands_its_site_back(broker, new_site):
    site = paced_site(new_site, 1, 0.2, 300)
    (worker,) = broker.workers(1)
    broker.siterecon("crawl", site.url, *QUICK, "--delay", 0)
    wait_until(lambda: len(site.requests) >= 3)
    worker.terminate()
    assert worker.wait(30) == 0
    assert redis.Redis.from_url(broker.url).llen(QUEUE) == 1


@pytest.fixture
def new_claim(broker):
    board = Board(broker.url)
    board.open(Order(run="run", out="", options=AuditOptions()), "ticket", datetime.now(UTC), 2, 0)

    def take(site, seconds=60):
        claim = Claim(board, "run", Entry(site, site), seconds)
        return claim if claim.take() else None

    return take


def test_the_next_holder_owes_what_a_killed_one_did(new_claim, monkeypatch):
    monkeypatch.setattr("siterecon.net.pacing.store_for", lambda clock: None)  # workers on separate machines
    first, second, stop = new_claim("a.example"), new_claim("b.example"), threading.Event()
    assert new_claim("www.a.example/other") is None
    asked = first.pacer("asked.example")
    assert asked.begin(Pace(0), stop) == 0
    asked.end(Exchange(url="https://asked.example/", status=429, headers=[("Retry-After", "600")]))
    assert 540 < second.pacer("asked.example").begin(Pace(0), stop, 1) <= 600.01

    killed = new_claim("c.example", 1)
    under_way = killed.pacer("slow.example")
    assert under_way.begin(Pace(0), stop) == 0
    under_way.state_delay("robots.txt", 300)
    assert 240 < second.pacer("slow.example").begin(Pace(0), stop, 1) <= 300.01
    assert not killed.renew()
    assert killed.pacer("any.example").begin(Pace(0), stop) > 0


def test_a_registry_has_one_pace_for_all_workers(new_claim, site):
    site.intercept = lambda request: Reply("{}")

    def look_up(name):
        network = paced_by(new_claim(name).pacer, Network())
        with closing(Lookups(network.transport(None, [site.url]), network.lookup_pacers, Identity())) as lookups:
            lookups.get(site.url + name, "RDAP")

    threads = [threading.Thread(target=look_up, args=(name,)) for name in ("a.example", "b.example")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(site.requests) == 2
    assert min(site.seconds_between_requests) >= PACE.delay_seconds


def test_an_unreachable_broker_is_a_clear_error(cli, site):
    result = cli("audit", site.url, "--broker", f"redis://:hunter2@127.0.0.1:{free_port()}", timeout=30)
    assert result.returncode == 3
    assert "Redis is running" in result.stderr
    assert "hunter2" not in result.stderr
    assert not site.requests
