"""One site's part of a check, on a thread here or on a worker."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from siterecon.config.checking import CheckOptions
from siterecon.datasets.journal import Judged, RulesRead, journal_folder, resume_journal, urls_folder, write_line
from siterecon.datasets.judge import Judge
from siterecon.formats.quantities import utc_moment
from siterecon.formats.urls import origin_of
from siterecon.model.check import RuleFile, RulesInForce
from siterecon.model.errors import ExitCode
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.fleet import Entry, SiteResult
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS
from siterecon.model.usage import Stance
from siterecon.net.client import Client
from siterecon.net.network import Network, www_twin
from siterecon.net.pacing import Pace
from siterecon.net.visit import visiting
from siterecon.permission import Permission
from siterecon.permission.files import SignalFiles, is_absent
from siterecon.storage.evidence import store_body

_MAX_RESERVATIONS = 20


class _Load:
    """Counts requests and bytes, and keeps no body."""

    def __init__(self) -> None:
        self._sizes: list[int] = []

    def note(self, exchange: Exchange) -> None:
        self._sizes.append(exchange.wire_bytes)

    def take(self) -> tuple[int, int]:
        """Those since the last call."""
        load = len(self._sizes), sum(self._sizes)
        self._sizes.clear()
        return load


def check_site(options: CheckOptions, folder: Path, run_id: str, entry: Entry, network: Network) -> SiteResult:
    """Goes on after the last URL in the site's journal."""
    path = journal_folder(folder, run_id) / entry.name
    done = resume_journal(path)
    load = _Load()
    twins = filter(None, [www_twin(entry.site)])
    with (
        (urls_folder(folder) / entry.name).open(encoding="ascii") as lines,
        path.open("ab") as journal,
        visiting(entry.site, options, network, named=twins, on_exchange=load.note) as client,
    ):
        urls = islice(enumerate(map(str.rstrip, lines)), done, None)
        _judge_all(urls, _judge_for(client, options), client, load, journal, folder)
    return SiteResult(
        site=entry.site,
        name=entry.name,
        finished_at=datetime.now(UTC),
        exit_code=ExitCode.OK,
        reason=msg("Its URLs were judged."),
        checked=True,
    )


def _judge_for(client: Client, options: CheckOptions) -> Judge:
    """The few site-wide files are read at an audit's pace, and pages at a crawl's."""
    limits = replace(client.limits, budget=None)
    if not options.pages:
        return Judge(client.under(limits), None, options)
    pace = Pace(DEFAULT_DELAY_SECONDS if options.delay is None else options.delay)
    return Judge(client.under(limits), client.under(replace(limits, pace=pace)), options)


def _judge_all(
    urls: Iterator[tuple[int, str]], judge: Judge, client: Client, load: _Load, journal: IO[bytes], folder: Path
) -> None:
    noted = None
    for number, url in urls:
        permission = judge.permission(url)
        if permission is not noted:
            noted = permission
            write_line(journal, RulesRead(_in_force(permission, folder)))
        ruling = judge.ruling(url)
        checked_at = time_text(int(client.clock.now()))
        requests, size = load.take()
        write_line(journal, Judged(number, ruling.answer, ruling.source, checked_at, requests, size))
        if requests:  # a verdict that cost the site nothing is simply made again after a kill
            journal.flush()


@lru_cache(maxsize=8)
def time_text(seconds: int) -> str:
    return f"{utc_moment(seconds):%Y-%m-%dT%H:%M:%SZ}"


def _in_force(permission: Permission, folder: Path) -> RulesInForce:
    rules = permission.rules
    signal_files = permission.files or SignalFiles()
    files = [_rule_file(rules.url, rules.fetch, rules.is_stated, folder)]
    for url, fetch in signal_files.well_known.items():
        states_something = fetch.found is not None and not is_absent(url, fetch)
        files.append(_rule_file(url, fetch, states_something, folder))
    for url, fetch in signal_files.licences.items():
        files.append(_rule_file(url, fetch, fetch.found is not None, folder))
    reservations = dict.fromkeys(
        declaration.signal.citation
        for reading in permission.readings
        for declaration in reading.declarations.get(permission.purpose, [])
        if declaration.signal.stance is Stance.RESERVED
    )
    return RulesInForce(
        origin=origin_of(rules.url),
        read_at=utc_moment(rules.read_at),
        problem=rules.problem,
        delay_seconds=permission.stated_delay[0] if permission.stated_delay else None,
        files=files,
        reservations=list(reservations)[:_MAX_RESERVATIONS],
    )


def _rule_file(url: str, fetch: Fetch, states_something: bool, folder: Path) -> RuleFile:
    if not fetch.hops:
        return RuleFile(url, None)
    last = fetch.hops[-1]
    if not states_something:
        return RuleFile(url, last.status)
    return RuleFile(url, last.status, store_body(last.body, folder))
