"""How fast a crawl may go, and who says so. The strictest limit wins."""

from msgspec import Struct

from siterecon.config.options import AuditOptions
from siterecon.formats.pacing import Quota
from siterecon.formats.quantities import duration_text
from siterecon.formats.robots import Record
from siterecon.formats.robots.limits import DAY_SECONDS
from siterecon.model.finding import Citation, Finding, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.plan import DEFAULT_DELAY_SECONDS, Limit
from siterecon.permission import Permission

ONE_A_SECOND = Rule(
    id="pace.one-a-second",
    severity=Severity.INFO,
    why=msg("The site's delay sets how long a crawl takes, and no option lowers it."),
    advice=msg("Narrow the crawl with a deeper start URL or --include."),
)
ENDS_WITHIN_A_DAY = Rule(
    id="pace.ends-within-a-day",
    severity=Severity.INFO,
    why=msg("A long crawl meets changed rules and pages, and has to be resumed."),
    advice=msg("Narrow the crawl, or look for a feed or bulk download. The same command resumes it."),
)
ANY_HOUR = Rule(
    id="pace.any-hour",
    severity=Severity.WARNING,
    why=msg("Outside the hours that Visit-time sets, nothing but robots.txt is requested."),
    advice=msg("Start the crawl in those hours, or pass --wait."),
)


class PlannedPace(Struct, frozen=True):
    delay_seconds: float
    concurrency: int
    site_seconds: float  # the least that the site allows between requests, on average
    limits: list[Limit]


def plan_pace(permission: Permission, quotas: list[Quota], options: AuditOptions) -> PlannedPace:
    stated = permission.stated_delay
    delay_seconds, delay = _delay(stated, options.delay)
    if stated or quotas:
        at_once = 1
        concurrency = Limit("concurrency", "1", msg("the site states a limit"), "site")
    elif options.concurrency:
        at_once = options.concurrency
        concurrency = Limit("concurrency", str(at_once), msg("your --concurrency"), "user")
    else:
        at_once = 1
        concurrency = Limit("concurrency", "1", msg("the default"), "default")
    limits = [delay, concurrency]
    site_seconds = stated[0] if stated else 0.0
    for quota in quotas:
        if quota.limit and quota.unit == "requests":
            limits.append(Limit("quota", _quota_text(quota.limit, quota.window_seconds), quota.source, "site"))
            site_seconds = max(site_seconds, (quota.window_seconds or 0) / quota.limit)
    for hours in permission.visit_times:
        limits += [Limit("hours", f"{window} UTC", _line_text(line), "site") for window, line in hours]
    return PlannedPace(delay_seconds, at_once, site_seconds, limits)


def open_share(permission: Permission) -> float:
    """The part of a day in which the site may be visited."""
    if not permission.visit_times:
        return 1.0
    minutes = range(0, DAY_SECONDS, 60)
    open_minutes = sum(permission.outside_hours("", moment) is None for moment in minutes)
    return max(open_minutes, 1) / len(minutes)


def judge_pace(permission: Permission, pace: PlannedPace, expected_seconds: float | None) -> list[Finding]:
    findings = [_is_one_a_second(permission, pace.site_seconds), _is_open_at_any_hour(permission)]
    if expected_seconds is not None:
        findings.append(_ends_within_a_day(expected_seconds))
    return findings


def _ends_within_a_day(expected_seconds: float) -> Finding:
    summary = msg("The crawl would take about {duration}.", duration=duration_text(expected_seconds))
    if expected_seconds > DAY_SECONDS:
        return ENDS_WITHIN_A_DAY.failed(summary)
    return ENDS_WITHIN_A_DAY.passed(summary)


def _is_one_a_second(permission: Permission, site_seconds: float) -> Finding:
    if not site_seconds:
        return ONE_A_SECOND.passed(msg("The site states no delay."))
    cited = []
    if permission.stated_delay:
        _, line = permission.stated_delay
        cited.append(Citation(permission.rules.url, line.line, line.text))
    summary = msg("The site asks for {duration} between requests.", duration=duration_text(site_seconds))
    if site_seconds > 1:
        return ONE_A_SECOND.failed(summary, *cited)
    return ONE_A_SECOND.passed(summary, *cited)


def _is_open_at_any_hour(permission: Permission) -> Finding:
    every = [pair for hours in permission.visit_times for pair in hours]
    if not every:
        return ANY_HOUR.passed(msg("The site sets no visiting hours."))
    windows = ", ".join(str(window) for window, _ in every)
    cited = [Citation(permission.rules.url, line.line, line.text) for _, line in every]
    return ANY_HOUR.failed(msg("The site may be visited only {windows} UTC.", windows=windows), *cited)


def _delay(stated: tuple[float, Record] | None, asked: float | None) -> tuple[float, Limit]:
    if stated:
        seconds, line = stated
        if seconds >= (asked or 0):
            return seconds, Limit("delay", duration_text(seconds), _line_text(line), "site")
    if asked is not None:
        return asked, Limit("delay", duration_text(asked), msg("your --delay"), "user")
    source = msg("the default, as the site states no delay")
    return DEFAULT_DELAY_SECONDS, Limit("delay", duration_text(DEFAULT_DELAY_SECONDS), source, "default")


def _line_text(line: Record) -> str:
    return msg("robots.txt line {line}, {text}", line=line.line, text=line.text)


def _quota_text(requests: float, window_seconds: float | None) -> str:
    if window_seconds:
        return msg("{requests:,.0f} requests in {duration}", requests=requests, duration=duration_text(window_seconds))
    return msg("{requests:,.0f} requests", requests=requests)
