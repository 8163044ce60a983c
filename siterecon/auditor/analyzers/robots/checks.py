"""Whether the rules are known, and what they leave open."""

from siterecon.formats.media import is_furniture
from siterecon.formats.quantities import listed_text
from siterecon.formats.robots import PathPattern, Verdict
from siterecon.formats.urls import in_scope, origin_of, resolve, target_of
from siterecon.model.exchange import Failure
from siterecon.model.finding import Citation, Finding, Rule, Severity
from siterecon.model.grant import Grant
from siterecon.model.messages import msg
from siterecon.permission import Permission
from siterecon.permission.grants import grants_for_site
from siterecon.permission.rules import SiteRules

REACHABLE = Rule(
    id="robots.reachable",
    severity=Severity.BLOCKER,
    reference="RFC 9309, section 2.3.1",
    why=msg("Until the site says what its rules are, every path has to be treated as closed."),
    advice=msg("Try again later. If the site is yours, serve robots.txt or answer 404."),
)
MAY_BE_CONTACTED = Rule(
    id="site.may-be-contacted",
    severity=Severity.BLOCKER,
    why=msg("No request goes to a site that siterecon.toml lists under never_contact, whatever a grant says."),
    advice=msg("Leave the site out, or take it off never_contact in siterecon.toml."),
)
PERMITS_CRAWL = Rule(
    id="robots.permits-crawl",
    severity=Severity.BLOCKER,
    reference="RFC 9309, section 2.2.2",
    why=msg("Where the rules close everything in scope, there is nothing to crawl."),
    advice=msg(
        "Ask the owner for written permission and record it as a grant, or use an API or feed that the site offers."
    ),
)
START_OPEN = Rule(
    id="robots.start-open",
    severity=Severity.CAUTION,
    why=msg("A crawl that cannot begin at the start URL reaches only what the sitemaps and the open paths lead to."),
    advice=msg("Check that the open paths hold what you need."),
)
GRANT_IN_FORCE = Rule(
    id="grant.in-force",
    severity=Severity.WARNING,
    why=msg(
        "An owner's written permission opens its paths until it expires, and everyone who relies on it should see it."
    ),
    advice=msg("Ask the owner to renew it, or remove it from siterecon.toml."),
)

_ADVICE: dict[Failure | None, str] = {
    "dns": msg("Check the spelling of the site's name, and your network."),
    "connection": msg("Check the address and the port, or try again later."),
    "certificate": (
        msg(
            "If the site is yours, serve a valid certificate with its whole chain. "
            "If you trust its authority, add that to the system's store or name its file in REQUESTS_CA_BUNDLE."
        )
    ),
    "handshake": msg(
        "Try again later. The site needs TLS 1.2 or newer; if it has no HTTPS, write http:// before its name."
    ),
    "proxy": msg("Check --proxy, HTTPS_PROXY and HTTP_PROXY, and that the proxy lets you reach this site."),
    "protocol": msg("Check the scheme (http or https) and the port."),
}
_SHOWN_OPENINGS = 8
_ANY_OTHER_PATH = "zq/x"  # stands for any path that no rule singles out


def is_never_contacted(url: str, detail: str) -> Finding:
    return MAY_BE_CONTACTED.failed(msg("The site may not be contacted: {detail}.", detail=detail), Citation(url))


def robots_is_reachable(rules: SiteRules) -> Finding:
    reply = rules.fetch.final
    cited = Citation(rules.url)
    if rules.is_never_contacted:
        return is_never_contacted(rules.url, rules.fetch.problem)
    if rules.problem:
        advice = _ADVICE.get(reply.failure if reply else None, "")
        return REACHABLE.unknown(
            msg("robots.txt could not be read: {problem}.", problem=rules.problem), cited, advice=advice
        )
    if rules.leads_to_login:
        return REACHABLE.passed(msg("robots.txt redirects to a login, so the site states no rules."), cited)
    if reply and not reply.ok and rules.is_stated:
        return REACHABLE.passed(
            msg("robots.txt answered {status} with rules, which bind all the same.", status=reply.status), cited
        )
    if reply and not reply.ok:
        return REACHABLE.passed(
            msg("robots.txt answered {status}, so the site states no rules.", status=reply.status), cited
        )
    return REACHABLE.passed(msg("robots.txt was read."), cited)


def entry_points(permission: Permission, start_url: str, scope: str, now: float) -> list[str]:
    """Where a crawl can begin: the start URL or, if that is closed, what Allow lines and grants open in scope."""
    if permission.refusal(start_url, now) is None:
        return [start_url]
    folder = target_of(scope)
    paths = [folder]
    for agent in permission.agents:  # a site that closes every page may still open its style sheets and scripts
        paths += [path for path, _ in permission.rules.robots.openings(agent, folder) if not is_furniture(path)]
    for grant in grants_for_site(permission.grants, scope):
        paths += [PathPattern(path).example() for path in grant.paths]
    origin = origin_of(scope)
    urls = dict.fromkeys(resolve(scope, origin + path) for path in paths)
    inside = [url for url in urls if url and in_scope(url, scope)]
    return [url for url in inside if permission.refusal(url, now) is None]


def judge_access(permission: Permission, start_url: str, scope: str, now: float) -> list[Finding]:
    agent = permission.agents[0]
    verdict = permission.verdict(start_url)
    cited = [_cite(permission.rules, verdict)] if verdict.line else []
    if verdict.allowed:
        return [PERMITS_CRAWL.passed(_open_site_summary(permission), *cited)]
    rule = msg("line {line}, {rule}", line=verdict.line, rule=verdict.rule)
    openings = entry_points(permission, start_url, scope, now)
    if openings == [start_url]:
        summary = msg("A grant opens the start URL, which robots.txt closes ({rule}).", rule=rule)
        return [PERMITS_CRAWL.passed(summary, *cited)]
    if not openings and permission.refusal(scope + _ANY_OTHER_PATH, now):
        return [PERMITS_CRAWL.failed(_closed_site_summary(target_of(scope), agent, rule), *cited)]
    paths = listed_text(map(target_of, openings), _SHOWN_OPENINGS) or msg("other paths")
    summary = msg(
        "robots.txt closes the start URL to {agent} ({rule}). Open: {paths}.", agent=agent, rule=rule, paths=paths
    )
    return [
        PERMITS_CRAWL.passed(msg("Part of the site is open to {agent}.", agent=agent)),
        START_OPEN.failed(summary, *cited),
    ]


def _closed_site_summary(folder: str, agent: str, rule: str) -> str:
    if folder == "/":
        return msg("robots.txt closes the whole site to {agent} ({rule}).", agent=agent, rule=rule)
    return msg(
        "robots.txt closes everything below {folder} to {agent} ({rule}).", folder=folder, agent=agent, rule=rule
    )


def _open_site_summary(permission: Permission) -> str:
    agent = permission.agents[0]
    closing = sum(not rule.allowed for _, rule in permission.rules.robots.rules(agent))
    if closing == 0:
        return msg("robots.txt lets {agent} crawl the site.", agent=agent)
    if closing == 1:
        return msg("robots.txt lets {agent} crawl the site, except what 1 Disallow line closes.", agent=agent)
    return msg(
        "robots.txt lets {agent} crawl the site, except what {closing} Disallow lines close.",
        agent=agent,
        closing=closing,
    )


def judge_grants(grants: list[Grant], now: float) -> list[Finding]:
    return [_judge_grant(grant, now) for grant in grants]


def _judge_grant(grant: Grant, now: float) -> Finding:
    facts = {"by": grant.by, "reference": grant.reference, "paths": ", ".join(grant.paths), "expires": grant.expires}
    if not grant.in_force(now):
        summary = msg("The grant by {by} ({reference}) expired on {expires} and opens nothing.", **facts)
        return GRANT_IN_FORCE.failed(summary)
    if grant.purposes:
        facts["purposes"] = ", ".join(grant.purposes)
        summary = msg("The grant by {by} ({reference}) opens {paths} for {purposes} until {expires}.", **facts)
    else:
        summary = msg("The grant by {by} ({reference}) opens {paths} until {expires}.", **facts)
    return GRANT_IN_FORCE.passed(summary)


def _cite(rules: SiteRules, verdict: Verdict) -> Citation:
    return Citation(rules.url, verdict.line, verdict.rule)
