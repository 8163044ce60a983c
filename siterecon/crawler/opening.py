"""All that comes before a crawl's first page: the folder, the login, and an audit or today's rules."""

import logging
import math
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from siterecon.auditor.analyzers.robots.checks import judge_access, robots_is_reachable
from siterecon.auditor.analyzers.terms.checks import NO_RESTRICTION
from siterecon.auditor.observations import Fetched, Observations
from siterecon.auditor.planning.plan import conclude, resumed_plan
from siterecon.auditor.probe import Probe, Sampling
from siterecon.auditor.run import observe, open_lookups
from siterecon.crawler.endings import CrawlEnded, ending_for
from siterecon.crawler.job import CrawlJob
from siterecon.crawler.login import log_in
from siterecon.crawler.meter import Meter
from siterecon.crawler.pauses import restore_pauses, save_pauses
from siterecon.crawler.selection import Selection, host_roots
from siterecon.crawler.store import Store
from siterecon.formats.urls import folder_of, origin_of, same_site, site_url
from siterecon.model.audit import Audit
from siterecon.model.crawl import Ending
from siterecon.model.errors import InputError
from siterecon.model.finding import Outcome, Severity
from siterecon.model.gate import marks_text, unseen_citations
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS, CrawlPlan, Decision
from siterecon.model.purpose import Purpose
from siterecon.net.budget import MAX_SECONDS, Budget
from siterecon.net.client import Client
from siterecon.net.network import find_start
from siterecon.net.pacing import Pace
from siterecon.storage.files import make_folder
from siterecon.storage.results import PLAN_NAME

if TYPE_CHECKING:
    from siterecon.browser.renderer import Renderer

AUDIT_FOLDER = "audit"

log = logging.getLogger(__name__)


class Start(Struct, frozen=True):
    """What a crawl starts from."""

    plan: CrawlPlan | None  # None only if it ended before there was one
    fetched: Fetched = Fetched()
    ended: CrawlEnded | None = None  # why it may not go on
    interrupted: bool = False  # Ctrl-C cut the audit short


def open_crawl(job: CrawlJob, store: Store, client: Client, meter: Meter, renderer: "Renderer | None") -> Start:
    """Audit a new site. A plan or a resumed crawl only has the site's rules read afresh."""
    _check_folder(job, store, client)
    restore_pauses(store, client)
    plan = job.plan or store.plan
    if renderer and plan and not (job.plan or plan.render):
        plan = None  # its audit could not see the terms that scripts link to
    pace = pace_of(job, job.plan) if job.plan else client.limits.pace
    ends_at = meter.started_at + (job.options.max_time or math.inf)
    client = client.under(replace(client.limits, pace=pace, budget=None, ends_at=ends_at))
    try:
        if plan:
            start = _go_on(job, plan, store, client)
        else:
            start = _audit(job, client, meter, renderer)
    except CrawlEnded as ended:
        start = Start(plan, ended=ended)
    if start.plan and not start.ended:
        start = replace(start, ended=_other_purpose(job, start.plan))
    if start.ended:
        save_pauses(store, client, [site_url(job.site)], running=False)
        store.commit()
    elif plan is None:
        store.remember("site", store.secrets.masked(site_url(job.site)))
    return start


def pace_of(job: CrawlJob, plan: CrawlPlan) -> Pace:
    if job.plan:
        return Pace(plan.delay_seconds, plan.concurrency)
    options = job.options
    if options.delay is not None:
        delay = options.delay
    elif options.hosts:  # one host's stated delay says nothing about the further hosts
        delay = DEFAULT_DELAY_SECONDS
    else:
        delay = plan.delay_seconds
    return Pace(delay, options.concurrency or 1)


def _check_folder(job: CrawlJob, store: Store, client: Client) -> None:
    """A folder holds one site's crawl, for one agent and purpose."""
    stored = store.plan
    if stored is None:
        return
    if job.plan:
        is_same_site = origin_of(job.plan.scope) == origin_of(stored.scope)
    else:
        is_same_site = store.secrets.masked(site_url(job.site)) in (stored.site, store.fact("site", str))
    if not is_same_site:
        raise InputError(
            msg(
                "{folder} holds a crawl of {site}. Name another folder with --out.", folder=job.folder, site=stored.site
            )
        )
    if (client.identity.agent, client.visitor.purpose) != (stored.agent, stored.purpose):
        raise InputError(
            msg(
                "{folder} holds a crawl with --agent {agent} --purpose {purpose}. "
                "Give the same to resume it, or name another folder with --out.",
                folder=job.folder,
                agent=stored.agent,
                purpose=stored.purpose,
            )
        )


def _go_on(job: CrawlJob, plan: CrawlPlan, store: Store, client: Client) -> Start:
    if job.plan:
        refused = _refusal_in(plan)
        if refused:
            return Start(plan, ended=refused)
        _warn_of_cautions(plan)
        age_seconds = client.clock.now() - plan.created.timestamp()
        if age_seconds < 2 * MAX_SECONDS + plan.delay_seconds:
            client.pacers.for_url(plan.site).pause(plan.delay_seconds)  # its audit has just ended
    if job.options.login:
        log_in(client, job.options, plan.site)
    plan = store.secret_urls.plan_as_sent(plan)  # only now are the login's secrets known
    _check_rules(client, plan)
    if job.plan:
        return Start(plan)
    return Start(resumed_plan(plan, client.permission(plan.site), job.options))


def _check_rules(client: Client, plan: CrawlPlan) -> None:
    """Today's robots.txt outranks the plan."""
    permission = client.permission(plan.site)
    now = client.clock.now()
    refusal = permission.refusal(plan.site, now)
    if permission.rules.is_never_contacted:
        raise CrawlEnded(Ending.REFUSED, robots_is_reachable(permission.rules).summary)
    if refusal and permission.rules.problem:
        raise ending_for(refusal) or CrawlEnded(Ending.UNKNOWN, refusal.detail)
    for finding in judge_access(permission, plan.site, plan.scope, now):
        if finding.severity is Severity.BLOCKER and finding.outcome is Outcome.FAILED:
            raise CrawlEnded(Ending.REFUSED, finding.summary)


def _audit(job: CrawlJob, client: Client, meter: Meter, renderer: "Renderer | None") -> Start:
    options = job.options
    start_url = find_start(client, job.site)
    if options.login:
        log_in(client, options, start_url)
    client.permission(start_url)
    budget = Budget(seconds=min(MAX_SECONDS, options.max_time or MAX_SECONDS), exchanges=list(meter.aside))
    may_sample = not options.is_choosy and job.url_filter is None
    sampling = Sampling(Selection(folder_of(start_url), options).wanted, may_sample, keeps_trees=True)
    with closing(open_lookups(job.network, client.identity, options)) as lookups:
        probe = Probe(
            client.under(replace(client.limits, budget=budget)),
            start_url,
            options,
            lookups=lookups,
            sampling=sampling,
            renderer=renderer,
        )
        seen = observe(job.site, probe)
    audit = conclude(seen)
    # No evidence is saved: the WARC has the exchanges, less those whose content is reserved.
    stored = client.credentials.secrets.masked_value(audit)
    job.write_audit(stored, make_folder(job.folder / AUDIT_FOLDER))
    ended = _pause_in(seen, audit.plan) or _refusal_in(stored.plan) or _unread_terms(job, stored, seen.now)
    if not ended:
        _warn_of_cautions(stored.plan)
    return Start(audit.plan, seen.fetched, ended, seen.interrupted)


def _other_purpose(job: CrawlJob, plan: CrawlPlan) -> CrawlEnded | None:
    """A crawl has one purpose. The site that its start has moved to, or a further host, may be declared for another."""
    for url in (plan.site, *host_roots(job.options)):
        purpose = job.options.visitor(url).purpose
        if purpose not in (plan.purpose, Purpose.GENERAL):
            reason = msg(
                "siterecon.toml gives {url} the purpose {purpose}, which this crawl did not check. "
                "Crawl that site by itself, or give --purpose.",
                url=origin_of(url),
                purpose=purpose,
            )
            return CrawlEnded(Ending.UNKNOWN, reason)
    return None


def _pause_in(seen: Observations, plan: CrawlPlan) -> CrawlEnded | None:
    if plan.decision is Decision.STOP:
        return None
    for refusal in seen.left_out:
        if refusal.reason in ("wait", "visit-time", "deadline"):
            return ending_for(refusal)
    return None


def _refusal_in(plan: CrawlPlan) -> CrawlEnded | None:
    reason = plan.reason or msg("The plan's decision is {decision}.", decision=plan.decision)
    if plan.decision is Decision.UNKNOWN:
        return CrawlEnded(Ending.UNKNOWN, reason)
    if plan.decision is Decision.STOP or plan.blockers:
        return CrawlEnded(Ending.REFUSED, reason)
    return None


def _unread_terms(job: CrawlJob, audit: Audit, now: float) -> CrawlEnded | None:
    """A clause that bears on the purpose holds the crawl until somebody has read it."""
    found = [each for each in audit.findings if each.id == NO_RESTRICTION.id and each.outcome is Outcome.FAILED]
    if not found:
        return None
    sites = (audit.plan.site, site_url(job.site))
    in_force = [waiver for waiver in job.options.settings.waivers if waiver.in_force(now)]
    of_terms = [waiver for waiver in in_force if waiver.id == NO_RESTRICTION.id]
    waivers = [waiver for waiver in of_terms if any(waiver.covers(url, same_site) for url in sites)]
    unseen = unseen_citations(found[0], waivers)
    if not unseen:
        return None
    return CrawlEnded(
        Ending.REFUSED,
        msg(
            "{url} says: “{quote}” Read the terms. If they do not bind you, crawl the plan, {folder}, "
            "or add a [[waiver]] of {id} with seen = {marks} to siterecon.toml.",
            url=unseen[0].url,
            quote=unseen[0].quote,
            folder=job.folder / AUDIT_FOLDER / PLAN_NAME,
            id=NO_RESTRICTION.id,
            marks=marks_text(unseen),
        ),
    )


def _warn_of_cautions(plan: CrawlPlan) -> None:
    for caution in plan.cautions:
        log.warning(msg("Caution: {summary}", summary=caution.summary))
