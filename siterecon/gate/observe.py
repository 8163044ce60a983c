"""Take a site's snapshot: robots.txt, then the start page, the usage signals and the terms."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from siterecon.auditor.analyzers import terms
from siterecon.auditor.analyzers.entry import ADMITS_CRAWLERS, SAME_SITE, judge_entry, refusal_in
from siterecon.auditor.analyzers.robots.checks import robots_is_reachable
from siterecon.auditor.planning.plan import conclude
from siterecon.auditor.probe import Probe
from siterecon.auditor.run import observe_site
from siterecon.config.options import AuditOptions
from siterecon.formats.pacing import quotas
from siterecon.formats.urls import folder_of, origin_of, same_site
from siterecon.gate.policy import SitePolicy
from siterecon.gate.snapshot import (
    PaceLimit,
    PageSeen,
    Snapshot,
    UsageSeen,
    excerpt_lines,
    limiting,
)
from siterecon.model.exchange import Exchange
from siterecon.model.finding import Citation, Outcome
from siterecon.model.messages import msg
from siterecon.model.plan import Decision
from siterecon.model.purpose import Purpose
from siterecon.model.statuses import GONE_STATUSES
from siterecon.model.usage import Declared, Remark
from siterecon.net.client import Client
from siterecon.net.network import Network
from siterecon.net.permissions import refusal_as_action
from siterecon.permission import Permission

if TYPE_CHECKING:
    from siterecon.browser.renderer import Renderer


def read_robots(client: Client, snapshot: Snapshot, urls: list[str]) -> None:
    for origin in dict.fromkeys(map(origin_of, urls)):
        rules = client.permission(origin + "/").rules
        if rules.problem:
            snapshot.findings.append(robots_is_reachable(rules))
        else:
            snapshot.robots[origin] = excerpt_lines(rules.robots, snapshot.agent)


def read_the_rest(client: Client, snapshot: Snapshot, site: SitePolicy, renderer: "Renderer | None") -> None:
    now = client.clock.now()
    requests = [url for url in site.requests if url not in site.left_unread]
    harmless = [url for url in requests if not refusal_as_action(url)]  # the client would request a start URL that acts
    open_urls = [url for url in [site.url, *harmless] if client.permission(url).refusal(url, now) is None]
    start = next(iter(open_urls), site.url)  # a site that closes its home page links to its terms elsewhere too
    probe = Probe(client, start, renderer=renderer)
    probe.enter()
    held = probe.entry.refusal
    if held and held.reason == "visit-time":
        advice = msg("Run the gate in those hours with --update-baseline, and at other times with --offline.")
        snapshot.findings.append(
            ADMITS_CRAWLERS.unknown(msg("No page was read: {detail}.", detail=held.detail), advice=advice)
        )
        return
    entry = [found for found in judge_entry(probe) if found.id in (ADMITS_CRAWLERS.id, SAME_SITE.id)]
    snapshot.findings += [found for found in entry if found.outcome is not Outcome.PASSED]
    if not same_site(probe.start_url, start):
        probe.move_to(start, folder_of(start))
    elif probe.origin != origin_of(start):
        snapshot.moved_to = probe.origin
        read_robots(client, snapshot, [probe.start_url])
    urls = list(dict.fromkeys([start, *requests]))
    if site.purpose is Purpose.GENERAL:
        snapshot.usage = _answers_only(probe, urls)
    else:
        snapshot.usage = _usage(probe, urls)
    if _has_no_start_page(probe):
        snapshot.terms = terms.robots_comments_only(probe)
    else:
        snapshot.terms = terms.analyze(probe).section
    snapshot.quota = _quota([reply for reply in probe.replies.values() if same_site(reply.url, start)])


def _has_no_start_page(probe: Probe) -> bool:
    """As on an API's host, which answers, but has no page that could link to terms."""
    reply = probe.entry.final
    if reply is None or probe.home is not None:
        return False
    return reply.ok or reply.status in GONE_STATUSES


def audit_score(url: str, options: AuditOptions, network: Network) -> int | None:
    plan = conclude(observe_site(url, options, network)).plan
    if plan.decision is Decision.UNKNOWN:
        return None
    return plan.score


def _quota(replies: list[Exchange]) -> PaceLimit | None:
    """In our own words, since the fields as sent hold counts that change with every request."""
    limits = []
    for reply in replies:
        for quota in quotas(reply):
            if quota.limit and quota.window_seconds and quota.unit == "requests":
                heading = msg("{limit:g} requests in {window:g} s", limit=quota.limit, window=quota.window_seconds)
                citation = Citation(origin_of(reply.url) + "/", heading=heading)
                limits.append(PaceLimit(quota.window_seconds / quota.limit, citation))
    return max(limits, key=lambda limit: limit.seconds, default=None)


def _answers_only(probe: Probe, urls: list[str]) -> UsageSeen:
    """With no purpose no signal matters, but a redirect or a challenge still does."""
    pages = {}
    for url in urls:
        if probe.allowed(url):
            pages[url], _ = _answer(probe, url)
    return UsageSeen(pages=pages)


def _usage(probe: Probe, urls: list[str]) -> UsageSeen:
    permission = replace(probe.read_signals(), agents=(probe.agent,))  # the scraper is not siterecon
    pages: dict[str, PageSeen] = {}
    faults = [fault for reading in permission.readings for fault in reading.faults]
    for url in urls:
        before = permission.statement(url)
        if before.final or permission.is_use_granted(url, probe.now):
            continue
        if probe.allowed(url):
            pages[url] = _page(probe, permission, url, faults)
        elif permission.verdict(url).allowed:
            problem = msg("robots.txt closes it to siterecon, which makes the gate's requests")
            pages[url] = PageSeen(signals=limiting(before.signals), problem=problem, is_closed_to_us=True)
    files = [reading.declarations.get(probe.purpose, []) for reading in permission.readings]
    return UsageSeen(
        files=[[Declared(said.path, said.rank, said.signal) for said in file] for file in files if file],
        pages=pages,
        unread=permission.unread,
        closed=permission.closed_files,
        faults=list(dict.fromkeys(faults)),
    )


def _page(probe: Probe, permission: Permission, url: str, faults: list[Remark]) -> PageSeen:
    seen, exchange = _answer(probe, url)
    if exchange is None:
        return replace(seen, signals=limiting(permission.statement(url).signals))
    reply = probe.reply_of(exchange)
    faults += [fault for reading in permission.readings_of(reply) for fault in reading.faults]
    return PageSeen(signals=limiting(permission.statement(exchange.url, reply).signals))


def _answer(probe: Probe, url: str) -> tuple[PageSeen, Exchange | None]:
    """How the site answers a request for `url`, and the reply if it is the page."""
    fetch = probe.get(url, msg("a path that the policy lists"), offsite=True)
    reply = fetch.final
    if fetch.hops and fetch.refusal and fetch.refusal.reason == "robots":
        problem = msg("it leads to {url}, which is closed", url=fetch.refusal.url)
        return PageSeen(leads_to=fetch.refusal.url, problem=problem), None
    if reply is None:
        return PageSeen(problem=fetch.problem), None
    refusal = refusal_in(reply)
    if refusal:
        return PageSeen(refusal=refusal, problem=msg("it {refusal}", refusal=refusal)), None
    if reply.ok:
        return PageSeen(), reply
    if reply.status in (400, 404, 405, 410):  # a path that is only an example need not exist
        return PageSeen(), None
    return PageSeen(problem=fetch.problem), None
