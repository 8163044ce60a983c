"""Which URLs belong to a crawl, and which come first."""

import re
from urllib.parse import unquote

from siterecon.config.options import CrawlOptions, Order
from siterecon.formats.exclusions import Exclusions
from siterecon.formats.html import Page
from siterecon.formats.media import is_media_url
from siterecon.formats.never_contact import never_contact_refusal
from siterecon.formats.robots.matching import PathPattern, normalise
from siterecon.formats.shapes import count_options
from siterecon.formats.urls import has_scheme, in_scope, origin_of, same_site, site_of, site_url, target_of
from siterecon.model.plan import CrawlPlan, Exclusion

_LEVEL = 1000  # the room between two depths under --max-depth
# Each parameter counts as so many more links from the start. Plain URLs do not all go first: a calendar's months may be
# plain, and only its days, which have parameters, show that it leads nowhere.
_OPTION = 10
_FOCUS = 100_000


def url_pattern(text: str) -> PathPattern:
    """As in robots.txt. One that starts with neither `/` nor `*` matches anywhere."""
    if has_scheme(text):
        text = target_of(site_url(text))
    text = text.removeprefix("^")
    if not text.startswith(("/", "*")):
        text = f"*{text}"
    return PathPattern(text)


def host_roots(options: CrawlOptions) -> list[str]:
    """The root URL of each further host."""
    return [origin_of(site_url(host)) + "/" for host in options.hosts]


def _matches_any(patterns: list[PathPattern], url: str) -> bool:
    target = target_of(url)
    return any(pattern.matches(target) for pattern in patterns)


def _can_match(pattern: PathPattern, folder: str) -> bool:
    start = pattern.parts[0]
    if pattern.anchored and len(pattern.parts) == 1:
        return start.startswith(folder)
    return start.startswith(folder) or folder.startswith(start)


class Selection:
    def __init__(self, scope: str, options: CrawlOptions, plan: CrawlPlan | None = None) -> None:
        # A further host is named without its scheme, since links to it use both.
        roots = []
        for root in host_roots(options):
            _, _, address = root.partition("://")
            roots += [f"http://{address}", f"https://{address}"]
        self._scopes = (scope, *roots)
        self._origin = origin_of(scope)
        self._root = self._origin + "/"
        self._site = site_of(scope)
        self._roots = (self._root, *roots)
        self._exclusions = Exclusions(plan.exclusions, plan.ignored_parameters) if plan else Exclusions()
        self._options = options
        self._include = list(map(url_pattern, options.include))
        self._exclude = list(map(url_pattern, options.exclude))
        self._focus = re.findall(r"[^\s,，、]+", " ".join(options.focus).casefold())

    def in_scope(self, url: str, asset: bool = False) -> bool:
        """What a mirrored page needs to be shown (an asset) may lie outside the scope's folder."""
        if asset:
            return url.startswith(self._roots)
        return url.startswith(self._scopes) or in_scope(url, self._scopes[0])

    def why_outside(self, url: str, asset: bool = False) -> str | None:
        """The reason to skip a URL that is not in scope."""
        if self.in_scope(url, asset):
            return None
        if never_contact_refusal(self._options.settings.never_contact, url):
            return "never-contact"
        return "scope"

    def on_own_origin(self, url: str) -> str:
        """A link to the site's `www.` twin or to its other scheme means the site."""
        if url.startswith(self._roots):
            return url
        if self._site in url and same_site(url, self._root):  # the first test only saves time
            return self._origin + target_of(url)
        return url

    def as_requested(self, url: str) -> str:
        """The URL to ask for in place of a link."""
        url = self.on_own_origin(url)
        if url.startswith(self._root):
            return self._exclusions.stripped(url)
        return url

    def exclusion(self, url: str) -> Exclusion | None:
        """The plan's line that leaves the URL out, unless --include asks for it."""
        if not url.startswith(self._root):
            return None
        line = self._exclusions.excluding(url)
        if line and _matches_any(self._include, url):
            return None
        return line

    def is_planned_out(self, url: str) -> bool:
        """Whether the plan excludes the URL, or ignores one of its parameters."""
        if self.exclusion(url):
            return True
        return self.as_requested(url) != url

    def unmatchable_includes(self) -> list[str]:
        """The --include patterns that name only paths outside the scope."""
        folders = [normalise(target_of(scope)) for scope in self._scopes]
        unmatchable = []
        for text, pattern in zip(self._options.include, self._include, strict=True):
            if not any(_can_match(pattern, folder) for folder in folders):
                unmatchable.append(text)
        return unmatchable

    def wanted(self, url: str) -> bool:
        return self.unwanted(url) is None

    def unwanted(self, url: str, depth: int = 1, asset: bool = False) -> str | None:
        """The reason to skip a URL that is in scope. Start URLs, at depth 0, need not match --include."""
        options = self._options
        if self._exclude and _matches_any(self._exclude, url):
            return "pattern"
        if asset or not depth:
            return None
        if self._include and not _matches_any(self._include, url):
            return "pattern"
        if options.max_depth is not None and depth > options.max_depth:
            return "depth"
        if not options.media and is_media_url(url):
            return "media"
        return None

    def priorities(self, urls: list[str], depth: int, page: Page | None = None) -> list[int]:
        """Lower goes first."""
        scores = self._focus_scores(urls, page)
        return [self._priority(url, depth, score) for url, score in zip(urls, scores, strict=True)]

    def _priority(self, url: str, depth: int, focus_score: int) -> int:
        parameters = count_options(url)
        if self._options.max_depth is not None:  # it is only exact level by level, so it outranks the other orders
            within_level = parameters - min(focus_score, _LEVEL - 1)
            return depth * _LEVEL + within_level
        if self._options.order is Order.DEPTH:
            depth = -depth
        return depth + parameters * _OPTION - focus_score * _FOCUS

    def _focus_scores(self, urls: list[str], page: Page | None) -> list[int]:
        """A word in a link's URL or text counts three times as much as one in the title of its page."""
        if not self._focus:
            return [0] * len(urls)
        texts = {url: unquote(url) for url in urls}
        inherited = 0
        if page:
            inherited = self._relevance(page.title or "")
            for url, label in page.anchors:
                if url in texts:
                    texts[url] += f" {label}"
        return [3 * self._relevance(texts[url]) + inherited for url in urls]

    def _relevance(self, text: str) -> int:
        text = text.casefold()
        return sum(word in text for word in self._focus)
