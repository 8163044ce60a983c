"""An audit's use of the browser: which pages it renders, what they called, and what a crawl of such pages costs."""

import re
from itertools import filterfalse
from statistics import fmean

from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.browser.cache import is_code
from siterecon.browser.renderer import Renderer
from siterecon.browser.traffic import Terms
from siterecon.formats.html import Page
from siterecon.formats.json_replies import is_json
from siterecon.formats.media import is_file_url
from siterecon.formats.routes import RenderedPage
from siterecon.formats.urls import path_of, site_of
from siterecon.model.exchange import Exchange, Refusal, Role
from siterecon.model.messages import msg
from siterecon.model.plan import RenderCost
from siterecon.model.rendering import Rendering
from siterecon.model.size import WayIn

_MOST_ENDPOINTS = 10
_MOST_PAGES = 30


class Renderings:
    """Each page is rendered at most once."""

    def __init__(self, renderer: Renderer) -> None:
        self.refusals: list[Refusal] = []
        self.problems: dict[str, str] = {}  # by URL: why a shell was not rendered, or not wholly
        self.whole: dict[str, Rendering] = {}  # by URL
        self._renderer = renderer
        self._outcomes: dict[str, Rendering | Refusal] = {}
        self._plain: set[str] = set()

    @property
    def has_room(self) -> bool:
        """A route may take no request, so the budget alone would not end an audit."""
        return len(self._outcomes) < _MOST_PAGES

    def page(self, exchange: Exchange, sent: Page, terms: Terms) -> Page:
        """The page as a visitor sees it. That is `sent` if it needs no script, or if the browser made nothing of it."""
        if not exchange.ok or exchange.role is Role.RULES:
            return sent
        if not find_shell(sent):
            self._plain.add(exchange.url)
            return sent
        if exchange.url not in self._outcomes:
            self._note(exchange.url, self._render(exchange, terms))
        outcome = self._outcomes[exchange.url]
        if isinstance(outcome, Rendering) and outcome.page.body:
            return RenderedPage(outcome.page)
        return sent

    def _render(self, exchange: Exchange, terms: Terms) -> Rendering | Refusal:
        if site_of(exchange.url) in terms.client.walls:
            return Refusal(exchange.url, "wall", msg("the site showed a challenge"))
        return self._renderer.render(exchange.url, exchange, terms)

    def _note(self, url: str, outcome: Rendering | Refusal) -> None:
        self._outcomes[url] = outcome
        if isinstance(outcome, Refusal):
            self.refusals.append(outcome)
            self.problems[url] = outcome.detail
            return
        self.refusals += outcome.page.refused
        if outcome.page.error:
            self.problems[url] = outcome.page.error
        else:
            self.whole[url] = outcome

    def cost(self) -> RenderCost | None:
        """None if no page needed the browser."""
        shells = len(self._outcomes)
        if not shells:
            return None
        share = round(shells / (shells + len(self._plain)), 2)
        if not self.whole:
            return RenderCost(share)
        samples = list(self.whole.values())
        own_parts = list(map(_own_parts, samples))
        own_parts[0] = list(filterfalse(is_code, own_parts[0]))  # the application itself is loaded once
        shells_a_page = fmean("#" not in sample.page.url for sample in samples)  # routes share one shell
        parts_a_page = fmean(map(len, own_parts))
        part_bytes = sum(part.wire_bytes for parts in own_parts for part in parts)
        return RenderCost(
            share,
            sampled_pages=len(samples),
            requests_a_page=round(shells_a_page + parts_a_page, 1),
            further_bytes=round(part_bytes / len(samples)),
        )

    def endpoints(self) -> list[WayIn]:
        """The JSON that the pages loaded, and what they asked for that robots.txt closes. One for each shape of URL."""
        found: dict[str, WayIn] = {}
        for rendering in self._outcomes.values():
            if isinstance(rendering, Refusal):
                continue
            for call in rendering.parts:
                if call.ok and is_json(call):
                    name = msg("JSON that a page loads ({method})", method=call.method)
                    found.setdefault(_shape(call.url), WayIn("api", name, call.url, allowed=True))
            for refusal in rendering.page.refused:
                if refusal.reason == "robots" and _may_be_data(refusal.url):
                    name = msg("Data that a page asks for")
                    found.setdefault(_shape(refusal.url), WayIn("api", name, refusal.url, allowed=False))
        return list(found.values())[:_MOST_ENDPOINTS]


def _own_parts(rendering: Rendering) -> list[Exchange]:
    site = site_of(rendering.page.url)
    return [part for part in rendering.parts if site_of(part.url) == site]


def _shape(url: str) -> str:
    address = url.partition("?")[0]
    return re.sub(r"\d", "", address)


def _may_be_data(url: str) -> bool:
    is_json_file = path_of(url).endswith(".json")
    return is_json_file or not is_file_url(url)
