"""The plan as settings for other crawlers, and what each of them cannot keep."""

import json
import shlex

from siterecon.formats.exclusions import pattern_expression
from siterecon.model.audit import Audit
from siterecon.model.crawlers import is_well_known
from siterecon.model.messages import msg
from siterecon.model.plan import CrawlPlan
from siterecon.model.purpose import Purpose
from siterecon.report import document as d

_MOST_START_URLS = 10


def scrapy_settings(plan: CrawlPlan, user_agent: str) -> list[str]:
    return [
        f"USER_AGENT = {json.dumps(user_agent)}",
        "ROBOTSTXT_OBEY = True",
        f"ROBOTSTXT_USER_AGENT = {json.dumps(plan.agent)}",
        f"DOWNLOAD_DELAY = {plan.delay_seconds}",
        "DOWNLOAD_DELAY_JITTER = 0",
        "RANDOMIZE_DOWNLOAD_DELAY = False",  # the same for an older Scrapy, which would cut the delay by up to half
        f"CONCURRENT_REQUESTS_PER_DOMAIN = {plan.concurrency}",
        f"CLOSESPIDER_PAGECOUNT = {plan.max_pages}",
        *_scrapy_deny(plan),
    ]


def _scrapy_deny(plan: CrawlPlan) -> list[str]:
    if not plan.exclusions:
        return []
    lines = ["DENY = [  # for LinkExtractor(deny=DENY)"]
    for line in plan.exclusions:
        exceptions = "".join(f"(?!{pattern_expression(kept)})" for kept in line.unless)
        lines.append(f'    r"{exceptions}{pattern_expression(line.pattern)}",')
    return [*lines, "]"]


def _wget_reject(plan: CrawlPlan) -> list[str]:
    """POSIX expressions cannot state an exception, so a line that has one is not passed on."""
    expressions = [pattern_expression(line.pattern) for line in plan.exclusions if not line.unless]
    if not expressions:
        return []
    return [f"  --reject-regex={shlex.quote('|'.join(expressions))} \\"]


def wget_command(plan: CrawlPlan, user_agent: str) -> list[str]:
    """Without `--waitretry=0`, wget retries after one second, whatever `--wait` says."""
    return [
        f"wget --recursive --level=inf --no-parent --wait={plan.delay_seconds:g} --waitretry=0 --tries=3 \\",
        f"  --user-agent={shlex.quote(user_agent)} \\",
        *_wget_reject(plan),
        f"  {shlex.join(plan.entry_points[:_MOST_START_URLS])}",
    ]


def _beyond_both(plan: CrawlPlan) -> list[str]:
    """The parts of the plan that neither Scrapy nor wget can keep."""
    parts = []
    for limit in plan.limits:
        if limit.name == "quota":
            parts.append(msg("the quota ({value})", value=limit.value))
        elif limit.name == "hours":
            parts.append(msg("the hours ({value})", value=limit.value))
    if plan.purpose is not Purpose.GENERAL:
        parts.append(msg("reservations of {purpose}", purpose=plan.purpose))
    if plan.ignored_parameters:
        parts.append(msg("the parameters to ignore"))
    return parts


def settings_section(audit: Audit) -> d.Section:
    plan = audit.plan
    if is_well_known(plan.agent):
        refusal = msg("None: this audit answers for {agent}, and nobody else may use that name.", agent=plan.agent)
        return d.Section(msg("Settings"), refusal)
    scrapy = msg(
        "Scrapy cannot enforce {limits}, Retry-After or the end of a crawl at a challenge page. "
        "It crawls on when robots.txt cannot be read, counts the delay from the start of a request, not from the end "
        "of its reply, and asks again at once when a connection drops.",
        limits=", ".join([msg("the scope"), *_beyond_both(plan)]),
    )
    wget = msg(
        "wget cannot enforce {limits}, Retry-After or the end of a crawl at a challenge page. "
        "In robots.txt it ignores wildcards, and follows the group for Wget, or else the one for everybody, in place "
        "of your crawler's. It checks neither the start URL nor where a redirect leads.",
        limits=", ".join([msg("the page budget"), *_beyond_both(plan)]),
    )
    if any(line.unless for line in plan.exclusions):
        wget += " " + msg("It is not given the exclusions that have exceptions.")
    blocks: list[d.Block] = [
        d.Heading("Scrapy"),
        d.Snippet(scrapy_settings(plan, audit.user_agent), "python"),
        d.Paragraph(d.muted(scrapy)),
    ]
    if plan.entry_points:
        command = d.Snippet(wget_command(plan, audit.user_agent), "sh")
        blocks += [d.Heading("wget"), command, d.Paragraph(d.muted(wget))]
    summary: d.Text = [d.code("siterecon crawl plan.json"), " ", msg("keeps the whole plan. These keep a part of it.")]
    return d.Section(msg("Settings"), summary, blocks)
