"""Which robots.txt governed a request: the one in the files as of that moment, else the one that the user names."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from siterecon.formats.robots.limits import DAY_SECONDS
from siterecon.formats.urls import origin_of, same_site
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.net.permissions import refusal_as_action
from siterecon.net.redirects import redirect_target
from siterecon.permission import Permission
from siterecon.permission.files import SignalFiles
from siterecon.permission.rules import MAX_ROBOTS_REDIRECTS, SiteRules, is_robots_url
from siterecon.verifier.signal_files import RecordedSignals, holds_file
from siterecon.verifier.timeline import Visit

Fallback = Callable[[str], SiteRules | None]  # by origin, which is empty for a log that names none
FilesSource = Callable[[str], SignalFiles | None]  # likewise
PurposeSource = Callable[[str], Purpose]


class Rulebook:
    """`has_purposes` says that `purpose_of` gives some site another purpose than `general`."""

    def __init__(self, fallback: Fallback, files: FilesSource, purpose_of: PurposeSource, has_purposes: bool) -> None:
        self._purpose_of = purpose_of
        self._signals = RecordedSignals() if has_purposes else None
        self._files = files
        self._fallback = fallback
        self._first_origin = ""
        self._readings: dict[str, list[tuple[Visit, Exchange]]] = defaultdict(list)
        self._redirected: dict[str, list[tuple[str, int]]] = {}  # by target: the origins that wait, and their hops
        self._periods: dict[str, tuple[list[Visit], list[Permission | None]]] = {}
        self.sources: dict[str, str] = {}
        self.problems: dict[str, str] = {}  # why an origin has no rules

    def wants_body(self, url: str) -> bool:
        if self._is_rules(url):
            return True
        return self._signals is not None and self._signals.wants_body(url)

    def take(self, visit: Visit, reply: Exchange) -> None:
        """Note a reply for which `wants_body` holds."""
        if self._is_rules(reply.url):
            visit.reads_rules = True
            self._take_rules(visit, reply)
        elif self._signals:
            self._signals.take(reply)

    def rules_for(self, visit: Visit) -> Permission | None:
        """The rules have a `problem` if the crawler's own request for them failed. None if we lack them."""
        if visit.origin not in self._periods:
            starts, readings = self._divide(visit.origin)
            self._periods[visit.origin] = starts, [self._permission(visit.origin, rules) for rules in readings]
        starts, permissions = self._periods[visit.origin]
        return permissions[bisect_right(starts, visit)]

    def _is_rules(self, url: str) -> bool:
        return is_robots_url(url) or url in self._redirected

    def _take_rules(self, visit: Visit, reply: Exchange) -> None:
        waiting = self._redirected.pop(reply.url, [])
        if is_robots_url(reply.url):
            waiting.append((origin_of(reply.url), 0))
        target = redirect_target(reply)
        if target:
            following = [(origin, hops + 1) for origin, hops in waiting if hops < MAX_ROBOTS_REDIRECTS]
            if following:
                self._redirected[target] = list({*self._redirected.get(target, ()), *following})
        if _ends_a_reading(reply, visit):
            for origin, _ in waiting:
                insort(self._readings[origin], (visit, reply), key=lambda reading: reading[0])
                if self._signals:
                    self._signals.expect_licences(_rules_in(reply, origin, visit))

    def _permission(self, origin: str, rules: SiteRules | None) -> Permission | None:
        """The signal files in the record come first, if it holds all that bear on the purpose."""
        if rules is None:
            return None
        recorded = None
        if self._signals and rules.url == f"{origin}/robots.txt":
            recorded = self._signals.files_for(rules)
        permission = Permission(rules, ("*",), self._purpose_of(origin), files=recorded)
        if recorded and not permission.unread:
            return permission
        return replace(permission, files=self._files(origin) or recorded)

    def _divide(self, origin: str) -> tuple[list[Visit], list[SiteRules | None]]:
        """The visits at which the origin's rules change, and the rules before the first and after each."""
        self._first_origin = self._first_origin or origin
        starts: list[Visit] = []
        periods: list[SiteRules | None] = []
        first = good = None
        for visit, reply in self._readings.pop(origin, []):
            rules = _rules_in(reply, origin, visit)
            if not rules.problem:
                first = first or rules
                good = rules
            elif good and visit.at - good.read_at < DAY_SECONDS:  # RFC 9309, 2.4: the cached copy still holds
                continue
            starts.append(visit)
            periods.append(rules)
        # Before the first reading, that reading is the nearest evidence: wget asks for its start page first.
        if first:
            self.sources[origin] = msg("the robots.txt that the crawler fetched")
        return starts, [first or self._named_by_user(origin), *periods]

    def _named_by_user(self, origin: str) -> SiteRules | None:
        """What the user names is one site's file, so it stands for the first site of those asked about."""
        rules = None
        is_first_site = not origin or same_site(f"{origin}/", f"{self._first_origin}/")
        if is_first_site:
            rules = self._fallback(origin)
        if rules and not rules.problem:
            self.sources[origin] = rules.url
            return rules
        if rules:
            self.problems[origin] = msg("{url} could not be read: {problem}", url=rules.url, problem=rules.problem)
        else:
            self.problems[origin] = msg("no robots.txt was recorded or given")
        return None


def _rules_in(reply: Exchange, origin: str, visit: Visit) -> SiteRules:
    target = redirect_target(reply)
    refusal = refusal_as_action(target) if target else None
    return SiteRules(f"{origin}/robots.txt", Fetch([reply], refusal), visit.at)


def _ends_a_reading(reply: Exchange, visit: Visit) -> bool:
    if redirect_target(reply) is None:
        return holds_file(reply)
    return _rules_in(reply, origin_of(reply.url), visit).leads_to_login
