"""Whether a project's spiders keep to their sites' rules, by what Scrapy says of them.

No summary names its spider, so that spiders with one cause give equal findings, which are then merged.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from siterecon.auditor.analyzers.robots.checks import is_never_contacted
from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.urls import host_of, origin_of, site_key
from siterecon.gate import rules
from siterecon.gate.agents import misnaming, why_misnamed
from siterecon.gate.checks import check_of
from siterecon.gate.policy import Policy, SitePolicy
from siterecon.gate.rules import Located
from siterecon.gate.scrapy.answers import Failure, Settings, Spider, Start
from siterecon.gate.scrapy.inquiry import MAX_STARTS
from siterecon.gate.scrapy.pace import keeps_delay, one_at_a_time
from siterecon.gate.scrapy.places import Places
from siterecon.gate.scrapy.project import Project
from siterecon.gate.snapshot import PaceLimit
from siterecon.model.gate import NO_SITE, Basis, Check, Overstep, Place, ProjectRead
from siterecon.model.messages import msg
from siterecon.net.masking import MASK
from siterecon.proxy.log import masked_url

MAX_STARTS_READ = 50  # of one spider on one site. Reading them all would be the crawl itself

_MAX_ERROR_LENGTH = 300


class ProjectJudge:
    def __init__(self, project: Project, policy: Policy) -> None:
        self._project = project
        self._policy = policy
        self._places = Places(project.outline.settings_files)
        self._starts: dict[str, dict[str, list[Start]]] = defaultdict(dict)  # by site, then by spider
        self._followers: dict[str, list[Spider]] = defaultdict(list)  # by allowed domain
        self.spiders = {spider.name: spider for spider in project.spiders}
        for spider in project.spiders:
            for start in spider.starts:
                self._starts[site_key(start.url)].setdefault(spider.name, []).append(start)
            if not spider.starts:
                continue
            for domain in spider.domains:
                self._followers[domain.removeprefix("www.")].append(spider)

    @property
    def is_whole(self) -> bool:
        return self._project.is_whole

    def coverage(self) -> ProjectRead:
        understood = [spider for spider in self._project.spiders if spider.starts and not spider.has_more_starts]
        total = len(self.spiders) + len(self._project.outline.broken_modules)
        return ProjectRead(total, len(understood))

    def spiders_on(self, site: SitePolicy) -> list[Spider]:
        """Those that start on the site, or whose allowed_domains let them follow links to it."""
        names = list(self._starts.get(site_key(site.url), ()))
        labels = host_of(site.url).split(".")
        for first in range(len(labels)):
            names += [spider.name for spider in self._followers.get(".".join(labels[first:]), ())]
        return [self.spiders[name] for name in dict.fromkeys(names)]

    def with_starts(self, site: SitePolicy) -> SitePolicy:
        """With the spiders' start requests among those that the site is asked for."""
        starts_by_spider = self._starts.get(site_key(site.url))
        if not starts_by_spider:
            return site
        requests = dict(site.requests) if site.lists_paths else {}
        readable = set(requests)
        started_by = {}
        for name, starts in starts_by_spider.items():
            at = self._places.of_start(self.spiders[name])
            for start in starts:
                requests[start.url] = at
                started_by[start.url] = name
            repeatable = [start.url for start in starts if start.method == "GET" and MASK not in start.url]
            readable.update(repeatable[:MAX_STARTS_READ])
        return replace(
            site, requests=requests, started_by=started_by, left_unread=frozenset(requests.keys() - readable)
        )

    def pace_checks(self, site: SitePolicy, limit: PaceLimit) -> Iterator[Check]:
        for spider in self.spiders_on(site):
            starts = self._starts_on(site, spider)
            named = {start.slot or host_of(start.url) for start in starts}
            slots = sorted(named) or [host_of(site.url)]
            has_own_slots = any(start.slot for start in starts)
            yield _check(site.url, spider, keeps_delay(spider, slots, limit, self._places))
            yield _check(site.url, spider, one_at_a_time(spider, slots, has_own_slots, limit, self._places))

    def _starts_on(self, site: SitePolicy, spider: Spider) -> list[Start]:
        starts_by_spider = self._starts.get(site_key(site.url), {})
        return starts_by_spider.get(spider.name, [])

    def checks(self) -> Iterator[Check]:
        """All that does not depend on what a site says."""
        declared: dict[str, list[SitePolicy]] = defaultdict(list)
        for site in self._policy.sites:
            for spider in self.spiders_on(site):
                declared[spider.name].append(site)
        for spider in self._project.spiders:
            yield from self._of_spider(spider, declared[spider.name])
        yield from self._undeclared_sites()
        for failure in self._project.outline.broken_modules:
            summary = msg("A module of spiders cannot be imported: {error}", error=_error_text(failure))
            advice = msg("Correct that, or name the project's own Python with --python.")
            found = Located(rules.START_URLS_KNOWN.unknown(summary, advice=advice), self._places.of_failure(failure))
            yield check_of(NO_SITE, found, Basis.PROJECT, failure.module)

    def _of_spider(self, spider: Spider, sites: list[SitePolicy]) -> Iterator[Check]:
        unknown_start = self._unknown_start(spider)
        if unknown_start:
            yield _check(NO_SITE, spider, unknown_start)
        if spider.settings is None:
            return
        obeys = self._obeys_robots(spider, spider.settings)
        for url in [site.url for site in sites] or [NO_SITE]:
            yield _check(url, spider, obeys)
        for site in sites:
            for found in self._names_agent(spider, spider.settings, site):
                yield _check(site.url, spider, found)

    def _undeclared_sites(self) -> Iterator[Check]:
        declared = {site_key(site.url) for site in self._policy.sites}
        finding = rules.SITE_DECLARED.unknown(msg("The policy does not list a site on which a spider starts."))
        found = Located(finding, self._policy.lines.table("site", 0).at)
        for key, starts_by_spider in self._starts.items():
            if key not in declared:
                for name, starts in starts_by_spider.items():
                    url = origin_of(starts[0].url) + "/"
                    yield self._undeclared(url, self.spiders[name], found)

    def _undeclared(self, url: str, spider: Spider, found: Located) -> Check:
        refusal = never_contact_refusal(self._policy.settings.never_contact, url)
        if refusal:  # a violation, which a waiver of undeclared sites must not lift
            found = Located(is_never_contacted(url, refusal.detail), self._places.of_start(spider))
        return _check(url, spider, found)

    def _unknown_start(self, spider: Spider) -> Located | None:
        rule = rules.START_URLS_KNOWN
        if spider.failure:
            summary = msg("The spider cannot start: {error}", error=_error_text(spider.failure))
            return Located(rule.unknown(summary), self._places.of_failure(spider.failure, spider))
        if not spider.starts:
            return Located(rule.unknown(msg("The spider starts on no web address.")), self._places.of_start(spider))
        if spider.has_more_starts:
            summary = msg("Only the spider's first {count:,} start requests were checked.", count=MAX_STARTS)
            advice = msg("Make sure that the later ones go to the same sites and kinds of path.")
            return Located(
                rule.unknown(summary, advice=advice), self._policy.lines.top.at, overstep=Overstep("too many")
            )
        return None

    def _obeys_robots(self, spider: Spider, settings: Settings) -> Located:
        rule = rules.OBEYS_ROBOTS
        middlewares_at = self._places.of_setting("DOWNLOADER_MIDDLEWARES", spider)
        obey_at = self._places.of_setting("ROBOTSTXT_OBEY", spider)
        skip_at = self._places.in_spider(spider, "dont_obey_robotstxt")
        if settings.has_polite_middleware:
            return Located(rule.passed(msg("PoliteMiddleware keeps to robots.txt.")), middlewares_at)
        if not settings.obeys_robots:
            summary = msg("robots.txt is ignored: ROBOTSTXT_OBEY is off.")
            return Located(
                rule.failed(summary, advice=msg("Set ROBOTSTXT_OBEY = True.")), obey_at, overstep=Overstep("ignored")
            )
        if not settings.has_robots_middleware:
            summary = msg("robots.txt is ignored: RobotsTxtMiddleware is disabled.")
            return Located(
                rule.failed(summary, advice=msg("Enable it again.")), middlewares_at, overstep=Overstep("ignored")
            )
        advice = msg("Remove that meta key.")
        if any(start.skips_robots for start in spider.starts):
            summary = msg("Start requests skip robots.txt, with dont_obey_robotstxt.")
            at = skip_at or self._places.of_start(spider)
            return Located(rule.failed(summary, advice=advice), at, overstep=Overstep("skipped at the start"))
        if skip_at:
            summary = msg("The spider uses dont_obey_robotstxt in code that the gate did not run.")
            return Located(rule.unknown(summary, advice=advice), skip_at)
        return Located(rule.passed(msg("robots.txt is consulted.")), obey_at)

    def _names_agent(self, spider: Spider, settings: Settings, site: SitePolicy) -> Iterator[Located]:
        rule = rules.NAMES_AGENT
        agent = site.identity.agent
        advice = msg(
            'Name it so, as in USER_AGENT = "{agent} (+your address)", or correct the policy\'s agent.', agent=agent
        )
        names: list[tuple[str, Place]] = []
        if settings.robots_agent:
            names.append((settings.robots_agent, self._places.of_setting("ROBOTSTXT_USER_AGENT", spider)))
        at = self._places.in_spider(spider, "User-Agent", "user-agent") or self._places.of_setting("USER_AGENT", spider)
        if not spider.middleware_failure:
            starts = self._starts_on(site, spider) or spider.starts
            names += [(start.user_agent, at) for start in starts]

        failures: dict[Overstep, Located] = {}  # the first of each kind, since a spider may rotate many names
        for name, place in dict.fromkeys(names):
            problem = why_misnamed(name, agent)
            if problem:
                overstep = misnaming(name)
                failures.setdefault(overstep, Located(rule.failed(problem, advice=advice), place, overstep=overstep))
        yield from failures.values()
        if spider.middleware_failure:
            summary = msg(
                "The User-Agent is not known, since a downloader middleware failed: {error}",
                error=_error_text(spider.middleware_failure),
            )
            at = self._places.of_setting("DOWNLOADER_MIDDLEWARES", spider)
            yield Located(rule.unknown(summary, advice=rules.WATCH_A_RUN), at)
        elif not failures:
            yield Located(rule.passed(msg("The User-Agent names {agent}.", agent=agent)), at)


def _check(site: str, spider: Spider, found: Located) -> Check:
    return check_of(site, found, Basis.PROJECT, spider.name)


def _error_text(failure: Failure) -> str:
    return masked_url(failure.error)[:_MAX_ERROR_LENGTH]
