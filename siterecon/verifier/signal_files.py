"""The signal files and licences that a WARC or a HAR holds."""

from collections import defaultdict

from msgspec.structs import replace

from siterecon.formats.urls import origin_of, target_of
from siterecon.model.exchange import Exchange, Fetch, Refusal
from siterecon.model.messages import msg
from siterecon.net.redirects import follow_redirects, redirect_target
from siterecon.permission.files import WELL_KNOWN_FILES, SignalFiles, licences_named
from siterecon.permission.rules import SiteRules


class RecordedSignals:
    def __init__(self) -> None:
        self._replies: dict[str, list[Exchange]] = defaultdict(list)
        self._expected: set[str] = set()  # licences, and where a file redirects to

    def wants_body(self, url: str) -> bool:
        return target_of(url) in WELL_KNOWN_FILES or url in self._expected

    def expect_licences(self, rules: SiteRules) -> None:
        self._expected.update(_licences(rules))

    def take(self, reply: Exchange) -> None:
        if not holds_file(reply):
            return
        target = redirect_target(reply)
        if target:
            self._expected.add(target)
        self._replies[reply.url].append(reply if reply.ok else replace(reply, body=b""))

    def files_for(self, rules: SiteRules) -> SignalFiles:
        """A file that the record lacks counts as unread."""

        def fetch(url: str) -> Fetch:
            return follow_redirects(url, lambda hop: self._reply(hop, rules))

        origin = origin_of(rules.url)
        well_known = {origin + path: fetch(origin + path) for path in WELL_KNOWN_FILES}
        return SignalFiles(well_known, {url: fetch(url) for url in _licences(rules)})

    def _reply(self, url: str, rules: SiteRules) -> Exchange | Refusal:
        """A crawler reads these files after each reading of robots.txt."""
        replies = sorted(self._replies.get(url, []), key=lambda reply: reply.started_at)
        for reply in replies:
            if reply.started_at >= rules.read_at:
                return reply
        if replies:
            return replies[-1]
        is_open = any(rules.robots.verdict(url, agent).allowed for agent in _agents(rules))
        if is_open or origin_of(url) != origin_of(rules.url):
            return Refusal(url, "evidence", msg("the saved evidence does not hold it"))
        return Refusal(url, "robots", msg("closed by robots.txt"))


def holds_file(reply: Exchange) -> bool:
    """Whether it is a whole answer to a request for the file, be that an error."""
    if reply.method != "GET" or reply.status in (None, 206, 304):
        return False
    return not (reply.ok and reply.truncated)


def _agents(rules: SiteRules) -> set[str]:
    return {"*", *rules.robots.agents}


def _licences(rules: SiteRules) -> set[str]:
    return {url for agent in _agents(rules) for url in licences_named(rules, agent)}
