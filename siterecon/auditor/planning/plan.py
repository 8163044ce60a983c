"""Observations become a plan, and the two together an audit."""

import statistics
from datetime import UTC, datetime

from msgspec.structs import replace

from siterecon.auditor.analyzers.entry import judge_nofollow
from siterecon.auditor.analyzers.robots.checks import entry_points
from siterecon.auditor.observations import Observations
from siterecon.auditor.planning.decision import by_urgency, decide, reasons
from siterecon.auditor.planning.pace import PlannedPace, judge_pace, open_share, plan_pace
from siterecon.auditor.planning.score import score_parts
from siterecon.config.options import AuditOptions
from siterecon.formats.pacing import quotas
from siterecon.formats.robots import PathPattern
from siterecon.formats.urls import origin_of, resolve
from siterecon.model.audit import AUDIT_SCHEMA, Audit, RequestRecord
from siterecon.model.bodies import body_sha256
from siterecon.model.exchange import Exchange
from siterecon.model.finding import Finding, Severity
from siterecon.model.messages import msg
from siterecon.model.plan import PLAN_SCHEMA, CrawlPlan, Limit, RenderCost
from siterecon.model.size import Size
from siterecon.permission import Permission
from siterecon.permission.grants import grants_for_site
from siterecon.version import __version__

DEFAULT_MAX_PAGES = 1_000_000

_LEAST_RENDER_SECONDS = 0.5  # the browser loads one page at a time, and waits for each to fall quiet


def conclude(seen: Observations) -> Audit:
    plan, findings = _plan(seen)
    return Audit(
        schema=AUDIT_SCHEMA,
        version=__version__,
        site=seen.site,
        user_agent=seen.visitor.identity.user_agent,
        plan=plan,
        findings=by_urgency(findings),
        requests=[_record(exchange) for exchange in seen.exchanges],
        lookups=[_record(exchange) for exchange in seen.lookups],
        left_out=seen.left_out,
        skipped=seen.skipped,
        **seen.sections,
    )


def resumed_plan(plan: CrawlPlan, permission: Permission, options: AuditOptions) -> CrawlPlan:
    """The plan that an earlier run's audit made, with today's rules and this run's options."""
    pace = plan_pace(permission, [], options)
    max_pages = _page_budget(options, plan.expected_pages)
    return replace(
        plan,
        delay_seconds=pace.delay_seconds,
        concurrency=pace.concurrency,
        max_pages=max_pages,
        limits=pace.limits + _extent(options, plan.scope, max_pages) + _rendering(plan.render_cost),
    )


def _plan(seen: Observations) -> tuple[CrawlPlan, list[Finding]]:
    permission, size = seen.permission, seen.size
    latest_quotas = next(filter(None, map(quotas, reversed(seen.exchanges))), [])
    pace = plan_pace(permission, latest_quotas, seen.options)
    max_pages = _page_budget(seen.options, size.high or size.pages)
    blockers = reasons(seen.findings, Severity.BLOCKER)
    findings = list(seen.findings)
    pages = seconds = None
    ways_to_start = []
    if not blockers:
        pages = _expected_pages(size, max_pages)
        seconds = _expected_seconds(pages, pace, seen)
        ways_to_start = _entry_points(seen)
        findings += judge_nofollow(seen.start_url, seen.nofollow_links, size)
        is_bounded = size.high is not None
        findings += judge_pace(permission, pace, seconds if is_bounded else None)
    decision, reason = decide(findings)
    parts = score_parts(findings)
    plan = CrawlPlan(
        schema=PLAN_SCHEMA,
        site=seen.start_url,
        created=_moment(seen.now).replace(microsecond=0),
        agent=seen.visitor.identity.agent,
        contact=seen.visitor.identity.contact,
        purpose=seen.visitor.purpose,
        decision=decision,
        reason=reason,
        blockers=blockers,
        cautions=reasons(findings, Severity.CAUTION),
        score=sum(part.earned for part in parts),
        delay_seconds=pace.delay_seconds,
        concurrency=pace.concurrency,
        scope=seen.scope,
        entry_points=ways_to_start,
        max_pages=max_pages,
        exclusions=seen.exclusions,
        ignored_parameters=seen.ignored_parameters,
        render=seen.render_cost is not None,
        render_cost=seen.render_cost,
        expected_pages=pages,
        expected_seconds=seconds,
        expected_bytes=_expected_bytes(pages, size, seen.render_cost),
        visit_times=[str(window) for hours in permission.visit_times for window, _ in hours],
        limits=pace.limits + _extent(seen.options, seen.scope, max_pages) + _rendering(seen.render_cost),
        grants=[grant for grant in grants_for_site(permission.grants, seen.start_url) if grant.in_force(seen.now)],
        score_parts=parts,
    )
    return plan, findings


def _expected_pages(size: Size, max_pages: int) -> int | None:
    if size.pages is None:
        return None
    closed_share = size.closed_share or 0  # an estimate from links has none, since it counts only open pages
    open_pages = round(size.pages * (1 - closed_share))
    return min(max_pages, open_pages + size.other_urls)


def _expected_seconds(pages: int | None, pace: PlannedPace, seen: Observations) -> float | None:
    if pages is None:
        return None
    reply_seconds = statistics.median(exchange.elapsed_seconds for exchange in seen.exchanges)
    if pace.concurrency == 1:
        seconds_each = pace.delay_seconds + reply_seconds
    else:
        seconds_each = max(pace.delay_seconds, reply_seconds / pace.concurrency)
    seconds_each = max(seconds_each, pace.site_seconds)
    cost = seen.render_cost
    if cost:
        rendered_seconds = max(cost.requests_a_page * seconds_each, _LEAST_RENDER_SECONDS)
        seconds_each += cost.share * (rendered_seconds - seconds_each)
    return round(pages * seconds_each / open_share(seen.permission), 1)


def _expected_bytes(pages: int | None, size: Size, cost: RenderCost | None) -> int | None:
    if pages is None or not size.mean_page_bytes:
        return None
    page_bytes = size.mean_page_bytes
    if cost:
        page_bytes += round(cost.share * cost.further_bytes)
    return pages * page_bytes


def _rendering(cost: RenderCost | None) -> list[Limit]:
    if cost is None:
        return []
    if cost.sampled_pages:
        value = msg(
            "{requests:g} requests a page, for {share:.0%} of the pages; scripts and styles once",
            requests=cost.requests_a_page,
            share=cost.share,
        )
    else:
        value = msg("not measured, so a crawl will take more requests and time than expected")
    return [Limit(msg("rendering"), value, msg("your --render"), "user")]


def _page_budget(options: AuditOptions, estimate: int | None) -> int:
    """An estimate can be far too low, so by default the budget only guards against a crawl without end."""
    return options.max_pages or max(DEFAULT_MAX_PAGES, 2 * (estimate or 0))


def _extent(options: AuditOptions, scope: str, max_pages: int) -> list[Limit]:
    if options.max_pages:
        budget = Limit(msg("page budget"), f"{max_pages:,}", msg("your --max-pages"), "user")
    else:
        budget = Limit(msg("page budget"), f"{max_pages:,}", msg("the default"), "default")
    return [Limit("scope", scope, msg("the start URL's folder, on the origin where it ends"), "user"), budget]


def _entry_points(seen: Observations) -> list[str]:
    """Where the start page reserves the purpose, the paths that do not are further ways in."""
    urls = entry_points(seen.permission, seen.start_url, seen.scope, seen.now)
    if seen.usage is None:
        return urls
    for path in seen.usage.open_paths:
        example = PathPattern(path).example()
        url = resolve(seen.scope, origin_of(seen.scope) + example)
        if url and url.startswith(seen.scope):
            urls.append(url)
    return list(dict.fromkeys(urls))


def _record(exchange: Exchange) -> RequestRecord:
    return RequestRecord(
        url=exchange.url,
        why=exchange.why,
        at=_moment(exchange.started_at),
        elapsed_seconds=round(exchange.elapsed_seconds, 4),
        status=exchange.status,
        error=exchange.error,
        bytes=exchange.wire_bytes,
        sha256=body_sha256(exchange),
    )


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
