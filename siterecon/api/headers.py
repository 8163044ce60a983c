"""`check_headers`: a page's redirect chain and headers, and what they mean for a crawler."""

from typing import Any

from siterecon.api.sources import names_file, probing, saved_reply
from siterecon.auditor.analyzers.entry import judge_entry, refusal_in
from siterecon.auditor.analyzers.headers import analyze
from siterecon.auditor.analyzers.headers.checks import judge
from siterecon.auditor.analyzers.headers.reading import describe
from siterecon.auditor.analyzers.robots.checks import robots_is_reachable
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions
from siterecon.formats.html import Page
from siterecon.model.exchange import CLOSING, Fetch
from siterecon.model.headers import HeaderResult
from siterecon.model.statuses import is_try_later
from siterecon.net.network import Network
from siterecon.storage.files import read_bytes


def check_headers(source: str, *, network: Network | None = None, **options: Any) -> HeaderResult:
    """Fetch a page, if robots.txt permits that, or read a reply saved by `curl -i`."""
    loaded = load_options(AuditOptions, options)
    if names_file(source):
        return _from_file(source, loaded.visitor().identity.agent)
    with probing(source, loaded, network) as probe:
        report, findings = analyze(probe)
        unreachable = [robots_is_reachable(probe.rules)] if probe.rules.problem else []
        return HeaderResult(report, [*unreachable, *judge_entry(probe), *findings], _is_permitted(probe.entry))


def _is_permitted(entry: Fetch) -> bool | None:
    if entry.refusal:
        return False if entry.refusal.reason in CLOSING else None
    reply = entry.hops[-1]
    if refusal_in(reply):
        return False
    return None if is_try_later(reply.status) else True


def _from_file(path: str, agent: str) -> HeaderResult:
    fetch = saved_reply(path, read_bytes(path))
    reply = fetch.hops[-1]
    report = describe(fetch, Page.of(reply))
    return HeaderResult(report, judge(report, reply, agent), _is_permitted(fetch))
