"""Judge a site's policy by its snapshot. Pure, so that a live and an offline run cannot disagree."""

from collections.abc import Iterator

from msgspec.structs import replace

from siterecon.auditor.analyzers.entry import ADMITS_CRAWLERS
from siterecon.auditor.analyzers.terms.checks import terms_set_no_restriction
from siterecon.formats.quantities import counted
from siterecon.formats.robots.limits import DAY_SECONDS, Window
from siterecon.formats.urls import origin_of, target_of
from siterecon.gate import rules
from siterecon.gate.policy import SitePolicy
from siterecon.gate.purposes import judge_purpose
from siterecon.gate.rules import Located
from siterecon.gate.snapshot import Excerpt, PaceLimit, Snapshot
from siterecon.model.finding import Citation, Finding, Outcome
from siterecon.model.gate import Overstep, Place
from siterecon.model.grant import Grant
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.terms import Terms
from siterecon.permission.grants import grant_covering


class Judge:
    def __init__(self, site: SitePolicy, snapshot: Snapshot, grants: tuple[Grant, ...], now: float) -> None:
        self._site = site
        self._snapshot = snapshot
        self._grants = grants
        self._now = now
        self._excerpts = {origin: Excerpt(origin, lines) for origin, lines in snapshot.robots.items()}
        self._permissions = {
            origin: snapshot.permission(excerpt, site.purpose, grants) for origin, excerpt in self._excerpts.items()
        }

    @property
    def pace_limit(self) -> PaceLimit | None:
        """The strictest that the site states."""
        limits = []
        for origin, permission in self._permissions.items():
            if permission.stated_delay:
                seconds, line = permission.stated_delay
                limits.append(PaceLimit(seconds, self._excerpts[origin].cite(line.line)))
        if self._snapshot.quota:
            limits.append(self._snapshot.quota)
        return max(limits, key=lambda limit: limit.seconds, default=None)

    def by_robots(self, pace_is_read_elsewhere: bool) -> Iterator[Located]:
        """What robots.txt alone can decide."""
        if self._excerpts:
            yield from self._paths()
            if self._site.delay_seconds is not None or not pace_is_read_elsewhere:
                yield from self._pace()
            yield from self._hours()

    def problems(self) -> Iterator[Located]:
        urls = list(self._site.requests) or [self._site.url]
        granted = all(grant_covering(self._grants, url, self._now) for url in urls)
        for finding in self._snapshot.findings:
            if not (granted and finding.id == ADMITS_CRAWLERS.id and finding.outcome is Outcome.FAILED):
                yield Located(finding, self._site.place())

    def by_the_rest(self) -> Iterator[Located]:
        site = self._site
        snapshot = self._snapshot
        if not any(finding.id == ADMITS_CRAWLERS.id for finding in snapshot.findings):
            for url, at in site.requests.items():
                refusal = self._refusal(url)
                if refusal:
                    yield Located(ADMITS_CRAWLERS.failed(f"{target_of(url)} {refusal}.", Citation(url)), at, url)
        permission = snapshot.permission(self._home_excerpt(), site.purpose, self._grants)
        yield from judge_purpose(site, snapshot, permission, self._is_settled)
        for finding in _judge_terms(snapshot.terms, site.purpose):
            yield Located(finding, site.place())
        if site.min_score is not None:
            yield _judge_score(snapshot.score, site.min_score, site.place("min_score"))

    def _home_excerpt(self) -> Excerpt:
        origin = self._snapshot.moved_to or origin_of(self._site.url)
        return self._excerpts.get(origin) or Excerpt(origin, [])

    def _is_settled(self, url: str) -> bool:
        if grant_covering(self._grants, url, self._now, self._site.purpose):
            return True
        return bool(self._closing(url) or self._refusal(url))

    def _refusal(self, url: str) -> str | None:
        page = self._snapshot.page(url)
        if page is None or grant_covering(self._grants, url, self._now):
            return None
        return page.refusal

    def _paths(self) -> Iterator[Located]:
        site = self._site
        opened = 0
        for url, at in site.requests.items():
            finding = self._why_not_open(url)
            if finding:
                yield Located(finding, at, url)
            else:
                opened += 1
        if opened:
            summary = msg(
                "{agent} may request {paths} of {count}.",
                agent=site.identity.agent,
                paths=counted(opened, "path"),
                count=len(site.requests),
            )
            yield Located(rules.PATH_OPEN.passed(summary), site.place("paths"))

    def _why_not_open(self, url: str) -> Finding | None:
        agent = self._site.identity.agent
        if origin_of(url) not in self._excerpts:
            return rules.PATH_OPEN.unknown(msg("The rules for {url} are not known.", url=url), advice=rules.GO_LIVE)
        closing = self._closing(url)
        if closing:
            return path_is_closed(url, agent, closing)
        page = self._snapshot.page(url)
        if page is None or page.leads_to is None:
            return None
        closing = self._closing(page.leads_to)
        if closing is None:
            return None
        summary = msg(
            "{path} redirects to {other_path}, which robots.txt closes to {agent}.",
            path=target_of(url),
            other_path=target_of(page.leads_to),
            agent=agent,
        )
        return rules.PATH_OPEN.failed(summary, closing)

    def _closing(self, url: str) -> Citation | None:
        """The line that closes `url`, on its own origin or on the one that the site has moved to."""
        if origin_of(url) not in self._permissions:
            return None
        for origin in (origin_of(url), self._snapshot.moved_to):
            if origin is None or origin not in self._permissions:
                continue
            rule = self._permissions[origin].closing_rule(url, self._now)
            if rule and rule.line:
                return self._excerpts[origin].cite(rule.line)
        return None

    def _pace(self) -> Iterator[Located]:
        site = self._site
        limit = self.pace_limit
        at = site.place("delay")
        if limit is None:
            yield Located(rules.KEEPS_PACE.passed(msg("The site states no delay.")), at)
            return
        fix = msg("Slow the scraper down, and set delay = {seconds:g} or more.", seconds=rounded_up(limit.seconds))
        if site.delay_seconds is None:
            summary = msg(
                "The site asks for {seconds:g} s between requests, and the policy does not give the scraper's delay.",
                seconds=limit.seconds,
            )
            yield Located(rules.KEEPS_PACE.unknown(summary, limit.citation, advice=fix), at)
        else:
            summary = gap_text(limit, site.delay_seconds)
            if site.delay_seconds < limit.seconds:
                finding = rules.KEEPS_PACE.failed(summary, limit.citation, advice=fix)
                yield Located(finding, at, overstep=too_fast(limit, site.delay_seconds))
            elif site.concurrency == 1:
                yield Located(rules.KEEPS_PACE.passed(summary, limit.citation), at)
        if site.concurrency > 1:
            summary = msg(
                "The site asks for {seconds:g} s between requests, and the scraper makes {concurrency} at once.",
                seconds=limit.seconds,
                concurrency=site.concurrency,
            )
            fix = msg("Make one request at a time, and set concurrency = 1.")
            finding = rules.KEEPS_PACE.failed(summary, limit.citation, advice=fix)
            yield Located(finding, site.place("concurrency"), overstep=too_many_at_once(site.concurrency))

    def _hours(self) -> Iterator[Located]:
        for excerpt in self._excerpts.values():
            stated = excerpt.robots.visit_times("*")
            if stated:
                windows = [window for window, _ in stated]
                cited = [excerpt.cite(record.line) for _, record in stated]
                yield _judge_hours(self._site.hours, windows, cited, self._site.place("hours"))


def path_is_closed(url: str, agent: str, *closing: Citation) -> Finding:
    summary = msg("robots.txt closes {path} to {agent}.", path=target_of(url), agent=agent)
    return rules.PATH_OPEN.failed(summary, *closing)


def gap_text(limit: PaceLimit, gap_seconds: float) -> str:
    return msg(
        "The site asks for {seconds:g} s between requests, and the scraper leaves {gap:g} s.",
        seconds=limit.seconds,
        gap=gap_seconds,
    )


def too_fast(limit: PaceLimit, gap_seconds: float) -> Overstep:
    """Its extent is the share of the site's delay that is not kept."""
    return Overstep("delay", round(1 - gap_seconds / limit.seconds, 6))


def too_many_at_once(requests: float) -> Overstep:
    return Overstep("concurrency", requests - 1)


def _judge_hours(hours: Window | None, windows: list[Window], cited: list[Citation], at: Place) -> Located:
    rule = rules.KEEPS_HOURS
    listed = ", ".join(map(str, windows))
    fix = msg('Run the scraper in those hours, and set hours = "{window}".', window=windows[0])
    minutes = range(0, DAY_SECONDS, 60)
    closed = [minute for minute in minutes if all(window.seconds_until_open(minute) for window in windows)]
    if hours is None:
        if len(closed) <= 1:  # 0000-2359 is how sites write "all day"
            return Located(rule.passed(msg("The site may be visited all day."), *cited), at)
        summary = msg("The site may be visited only {windows} UTC, and the policy gives no hours.", windows=listed)
        return Located(rule.unknown(summary, *cited, advice=fix), at)
    summary = msg(
        "The site may be visited only {windows} UTC, and the scraper runs {hours}.", windows=listed, hours=hours
    )
    running_while_closed = [minute for minute in closed if not hours.seconds_until_open(minute)]
    if not running_while_closed:
        return Located(rule.passed(summary, *cited), at)
    return Located(rule.failed(summary, *cited, advice=fix), at, overstep=Overstep("hours", len(running_while_closed)))


def rounded_up(seconds: float) -> float:
    """To a hundredth, so that a suggested delay is never too short."""
    nearest = round(seconds, 2)
    if nearest < seconds:
        return round(nearest + 0.01, 2)
    return nearest


def _judge_terms(terms: Terms | None, purpose: Purpose) -> Iterator[Finding]:
    if terms is None:
        yield rules.BASELINE_COVERS.unknown(msg("The baseline does not hold the site's terms."))
        return
    for finding in terms_set_no_restriction(terms, purpose):
        yield _citing_all(finding, terms, purpose)
    if terms.documents:
        return
    if terms.state == "not read":
        summary = msg("Terms of service could not be looked for: {reason}.", reason=terms.reason)
        yield rules.TERMS_FOUND.unknown(summary, advice=msg("Look for them in a browser, and read them."))
    else:
        yield rules.TERMS_FOUND.passed(msg("The start page links to no terms of service."))


def _citing_all(finding: Finding, terms: Terms, purpose: Purpose) -> Finding:
    """An audit cites only the most telling. A waiver covers what is cited, so here nothing may be left out."""
    if finding.outcome is Outcome.PASSED:
        return finding
    citations = list(finding.citations)
    unsure = [sentence for sentence in terms.unsure if sentence.bears_on(purpose)]
    citations += [Citation(sentence.url, quote=sentence.quote, heading=sentence.heading) for sentence in unsure]
    citations += [Citation(document.url) for document in terms.documents if document.problem]
    return replace(finding, citations=list(dict.fromkeys(citations)))


def _judge_score(score: int | None, least: int, at: Place) -> Located:
    rule = rules.SCORE_REACHED
    if score is None:
        return Located(rule.unknown(msg("The site's score is not known."), advice=rules.GO_LIVE), at)
    summary = msg("The site scores {score}, and the policy asks for {least} or more.", score=score, least=least)
    if score >= least:
        return Located(rule.passed(summary), at)
    return Located(rule.failed(summary), at, overstep=Overstep("score", least - score))
