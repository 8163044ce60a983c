"""`check_robots`: who may fetch what, and why."""

import time
from collections.abc import Iterable
from typing import Any

from siterecon.api.sources import names_file, saved_robots
from siterecon.auditor.analyzers.robots.checks import robots_is_reachable
from siterecon.auditor.analyzers.robots.lint import review_file
from siterecon.auditor.analyzers.robots.report import describe
from siterecon.config.loading import listed, load_options
from siterecon.config.options import VisitOptions
from siterecon.formats.urls import has_scheme, origin_of, resolve, site_of, site_url, target_of
from siterecon.model.crawlers import is_well_known
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.robots import Answer, RobotsAnswers
from siterecon.net.network import Network, find_start
from siterecon.net.visit import visiting
from siterecon.permission import Permission


def check_robots(
    source: str, urls: Iterable[str] = (), agents: Iterable[str] = (), *, network: Network | None = None, **options: Any
) -> RobotsAnswers:
    """Answer for each agent and URL from a site's robots.txt or a saved one. Nothing else is requested."""
    loaded = load_options(VisitOptions, options)
    urls = listed(urls)
    now = network.pacers.clock.now() if network else time.time()
    if names_file(source):
        rules, start = saved_robots(source), None
    else:
        with visiting(source, loaded, network) as client:
            start = find_start(client, source)
            rules = client.permission(start).rules
        if not urls and target_of(start) not in ("/", "/robots.txt"):
            urls = [start]
    visitor = loaded.visitor(start)
    agents = listed(agents) or [visitor.identity.agent]
    answers = []
    for agent in agents:
        # A saved file names no site for a grant to be of, and no grant is to somebody else's crawler.
        is_ours = start is not None and not is_well_known(agent)
        permission = Permission(rules, rules.binding(agent), grants=visitor.grants if is_ours else ())
        answers += [_answer(permission.answering_for(agent), _whole_url(url, start), now) for url in urls]
    findings = [robots_is_reachable(rules), *review_file(rules.robots, rules.url, agents[0])]
    report = describe(rules, agents, [answer.line for answer in answers], findings)
    return RobotsAnswers(robots=report, answers=answers, findings=findings)


def _whole_url(url: str, start: str | None) -> str:
    bare = url.lower().removeprefix("www.")
    if start and bare.startswith(site_of(start)) and not has_scheme(url):  # as in example.com/article
        url = site_url(url)
    resolved = resolve(origin_of(start) if start else "https://example.com", url)
    if resolved is None:
        raise InputError(msg("{url!r} is neither a URL nor a path. Give one such as /article.", url=url))
    if start and site_of(resolved) != site_of(start):
        raise InputError(
            msg(
                "{url} is not on {site}, whose robots.txt does not govern it. Ask its own site.",
                url=url,
                site=site_of(start),
            )
        )
    return resolved


def _answer(permission: Permission, url: str, now: float) -> Answer:
    agent, target = permission.agents[0], target_of(url)
    if permission.rules.is_never_contacted:
        return Answer(agent=agent, url=target, allowed=False)
    if permission.rules.problem:
        return Answer(agent=agent, url=target, allowed=None)
    verdict = permission.verdict(url)
    grant = None if verdict.allowed else permission.grant_for(url, now)
    return Answer(
        agent=agent,
        url=target,
        allowed=permission.refusal(url, now) is None,
        rule=verdict.rule,
        line=verdict.line,
        grant=grant.reference if grant else None,
    )
