"""Judges what a scraper tried in a run. The proxy kept all of it from the sites."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from siterecon.auditor.analyzers.entry import ADMITS_CRAWLERS
from siterecon.auditor.analyzers.robots.checks import REACHABLE, is_never_contacted
from siterecon.auditor.analyzers.usage.checks import PURPOSE_PERMITTED
from siterecon.formats.html import Page
from siterecon.formats.quantities import counted
from siterecon.formats.urls import origin_of, site_key
from siterecon.gate import rules
from siterecon.gate.agents import misnaming, why_misnamed
from siterecon.gate.checks import check_of
from siterecon.gate.judge import gap_text, path_is_closed, rounded_up, too_fast
from siterecon.gate.policy import Policy, SitePolicy
from siterecon.gate.purposes import limited_by
from siterecon.gate.rules import Located
from siterecon.gate.snapshot import PaceLimit, limiting
from siterecon.gate.watch import Seen, Watched, watch
from siterecon.model.finding import Citation, Finding
from siterecon.model.gate import NO_SITE, Basis, Check, RunSeen
from siterecon.model.messages import msg
from siterecon.model.run import DecisionRecord
from siterecon.net.network import Network
from siterecon.proxy.clients import Clients, open_clients
from siterecon.proxy.options import RunOptions
from siterecon.report.run import direct_advice

EARLY_SHARE = 0.8  # of the delay. Scrapy counts from start to start, so its requests often arrive a little early

_BROWSER_HEADERS = ("sec-fetch-dest", "upgrade-insecure-requests")


def judge_command(
    command: Sequence[str],
    policy: Policy,
    max_requests: int,
    allow: Sequence[str],
    quotas: Mapping[str, PaceLimit],
    proxy: str | None,
    network: Network,
) -> tuple[RunSeen, list[Check]]:
    with open_clients(RunOptions(proxy=proxy, settings=policy.settings), network) as clients:
        watched = watch(command, policy, clients, max_requests, allow)
        checks = list(_judge_run(watched, policy, clients, quotas))
    return RunSeen(len(watched.seen), is_isolated=not watched.ended.not_isolated), checks


def _judge_run(watched: Watched, policy: Policy, clients: Clients, quotas: Mapping[str, PaceLimit]) -> Iterator[Check]:
    by_site: dict[str, list[Seen]] = defaultdict(list)
    for request in watched.seen:
        by_site[site_key(request.record.url)].append(request)
    for site in policy.sites:
        seen = by_site.pop(site_key(site.url), [])
        if seen:
            for found in _SiteJudge(site, seen, clients).findings(quotas.get(site.url)):
                yield check_of(site.url, found, Basis.RUN)
    at = policy.sites[0].table.at
    undeclared = rules.RUN_SITE_DECLARED.failed(msg("The scraper asked for a site that the policy does not list."))
    for seen in by_site.values():
        for request in seen:
            url = request.record.url
            yield check_of(origin_of(url) + "/", Located(undeclared, at, url), Basis.RUN)
    for finding in _of_the_command(watched):
        yield check_of(NO_SITE, Located(finding, policy.lines.top.at), Basis.RUN)


def _of_the_command(watched: Watched) -> Iterator[Finding]:
    ended = watched.ended
    rule = rules.RUN_OBSERVED
    if ended.interrupted:
        yield rule.unknown(msg("The run was interrupted."), advice=msg("Run the gate again."))
    elif ended.exit_code and not watched.was_cut_short:
        summary = msg("The command failed with exit code {code}.", code=ended.exit_code)
        yield rule.unknown(summary, advice=msg("Read its output. A request that the gate refuses gets 403."))
    if not watched.seen:
        summary = msg("The command made no request through the proxy.")
        advice = msg("Check the command, and turn off any cache of replies.")
        yield rule.unknown(summary, advice=f"{advice} {direct_advice()}")
    elif ended.went_direct and not _is_a_browser(watched.seen):  # Chromium tries that by itself
        summary = msg("The command also tried to connect without the proxy, and those requests were not seen.")
        yield rules.RUN_THROUGH_PROXY.unknown(summary, advice=direct_advice())
    if ended.distrusted_at:
        summary = msg("The command did not trust the proxy's certificate for {host}.", host=ended.distrusted_at)
        yield rule.unknown(summary, advice=msg("Have it trust the file that SSL_CERT_FILE names."))
    if ended.not_isolated:
        yield rules.RUN_ISOLATED.unknown(msg("The run was not isolated: {why}.", why=ended.not_isolated))


def _is_a_browser(seen: list[Seen]) -> bool:
    return any(request.decision.attempt.header(name) for request in seen for name in _BROWSER_HEADERS)


class _SiteJudge:
    def __init__(self, site: SitePolicy, seen: list[Seen], clients: Clients) -> None:
        self._site = site
        self._seen = seen
        self._records = [request.record for request in seen]
        self._clients = clients
        self._agent = site.identity.agent

    def findings(self, quota: PaceLimit | None) -> Iterator[Located]:
        yield from self._refusals()
        yield from self._names()
        limit = self._pace_limit(quota)
        if limit:
            yield from self._pace(limit)

    def _refusals(self) -> Iterator[Located]:
        at = self._site.place()
        permitted = 0
        for request in self._seen:
            finding = self._why_refused(request)
            if finding:
                yield Located(finding, at, request.record.url)
            elif request.record.allowed:
                permitted += 1
        if permitted:
            summary = msg(
                "The site permits {count} of {requests}.", count=permitted, requests=counted(len(self._seen), "request")
            )
            yield Located(rules.PATH_OPEN.passed(summary), at)
        sent = [record for record in self._records if record.sent_at is not None]
        if sent and not any(record.status for record in sent):
            summary = msg("The site answered no request: {error}.", error=sent[0].error)
            yield Located(rules.RUN_OBSERVED.unknown(summary, advice=msg("Run the gate again later.")), at, sent[0].url)

    def _why_refused(self, seen: Seen) -> Finding | None:
        refusal = seen.decision.refusal
        if refusal is None or refusal.reason == "stopped":
            return None
        summary = msg("A request was refused: {detail}.", detail=seen.record.detail)
        match refusal.reason:
            case "robots":
                return path_is_closed(seen.record.url, self._agent, *self._closing_lines(refusal.url))
            case "reserved":
                return self._reservation(seen) or PURPOSE_PERMITTED.failed(summary)
            case "never-contact":
                return is_never_contacted(seen.record.url, seen.record.detail or "")
            case "wall":
                return ADMITS_CRAWLERS.failed(summary)
            case "robots-unknown":
                return REACHABLE.unknown(summary)
            case "purpose-unknown":
                return PURPOSE_PERMITTED.unknown(summary, advice=msg("Run the gate again later."))
            case "visit-time":  # the hour of a pipeline says nothing of the scraper's own
                return rules.RUN_OBSERVED.unknown(summary, advice=msg("Run the gate in the site's hours."))
        return rules.RUN_OBSERVED.unknown(summary, advice=msg("Run the gate again later."))

    def _closing_lines(self, url: str) -> list[Citation]:
        permission = self._clients.for_url(url).permission(url)
        verdict = permission.verdict(url)
        if verdict.line is None:
            return []
        return [Citation(permission.rules.url, verdict.line, verdict.rule)]

    def _reservation(self, seen: Seen) -> Finding | None:
        url = seen.decision.attempt.url
        client = self._clients.for_url(url)
        exchange = seen.decision.exchange
        reply = None
        if exchange:
            reply = client.reply_of(exchange, Page.of(exchange))
        statement = client.whole_permission(url).statement(url, reply)
        return limited_by(seen.record.url, client.visitor.purpose, limiting(statement.signals))

    def _names(self) -> Iterator[Located]:
        rule = rules.RUN_NAMES_AGENT
        at = self._site.place("agent")
        advice = msg(
            'Send a User-Agent such as "{agent} (+your address)", or correct the policy\'s agent.', agent=self._agent
        )
        is_always_named = True
        for record in self._records:
            user_agent = record.original_user_agent
            problem = why_misnamed(user_agent, self._agent)
            if problem:
                is_always_named = False
                yield Located(rule.failed(problem, advice=advice), at, record.url, misnaming(user_agent))
        if is_always_named:
            yield Located(rule.passed(msg("The User-Agent names {agent}.", agent=self._agent)), at)

    def _pace_limit(self, quota: PaceLimit | None) -> PaceLimit | None:
        limits = [quota] if quota else []
        for origin in dict.fromkeys(origin_of(record.url) for record in self._records):
            permission = self._clients.for_url(origin + "/").permission(origin + "/")
            if permission.stated_delay:
                seconds, line = permission.stated_delay
                limits.append(PaceLimit(seconds, Citation(permission.rules.url, line.line, line.text)))
        return max(limits, key=lambda limit: limit.seconds, default=None)

    def _pace(self, limit: PaceLimit) -> Iterator[Located]:
        rule = rules.KEEPS_PACE
        at = self._site.place()
        least = EARLY_SHARE * limit.seconds
        records = self._records
        gaps = [later.arrived_at - earlier.arrived_at for earlier, later in pairwise(records)]
        if not gaps:
            yield Located(rule.passed(msg("The scraper made one request, so it had no delay to keep.")), at)
            return
        shortest = min(gaps)
        summary = gap_text(limit, round(shortest, 2))
        if shortest < least:
            advice = msg(
                "Leave {seconds:g} s or more between requests, redirects included.", seconds=rounded_up(limit.seconds)
            )
            finding = rule.failed(summary, limit.citation, advice=advice)
            for gap, record in zip(gaps, records[1:], strict=True):
                if gap < least:
                    yield Located(finding, at, record.url, too_fast(limit, gap))
        elif all(_was_held(record, least) for record in records[:-1]):
            summary = msg("The scraper's own pace is not known, since the proxy had to hold each request.")
            advice = msg(
                "List a URL of each scheme and host in the site's paths, and let nothing else crawl it meanwhile."
            )
            yield Located(rule.unknown(summary, limit.citation, advice=advice), at)
        else:
            yield Located(rule.passed(summary, limit.citation), at)


def _was_held(record: DecisionRecord, seconds: float) -> bool:
    """Whether the proxy kept the request waiting for at least so long."""
    return record.sent_at is not None and record.sent_at - record.arrived_at >= seconds
