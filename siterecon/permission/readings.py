"""From a site's files, and from one reply, to what each family of signals says."""

from collections.abc import Sequence

from msgspec import Struct

from siterecon.formats.directives import robots_directives
from siterecon.formats.html import Page
from siterecon.formats.robots import Record
from siterecon.formats.signals.content_signal import parse_content_signal
from siterecon.formats.signals.content_usage import parse_content_usage
from siterecon.formats.signals.licence_links import inline_licences, licence_links
from siterecon.formats.signals.named_crawlers import read_named_crawlers
from siterecon.formats.signals.page_directives import read_directives
from siterecon.formats.signals.reading import Reading, cite
from siterecon.formats.signals.rsl import parse_rsl
from siterecon.formats.signals.tdmrep import parse_tdmrep_values
from siterecon.formats.urls import origin_of
from siterecon.model.exchange import Exchange, Fetch, header_values
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.usage import Pointer
from siterecon.permission.files import SignalFiles, licence_lines, licence_url, read_licences, read_well_known
from siterecon.permission.rules import SiteRules

_PREFERENCE_FIELDS = {"content-signal": parse_content_signal, "content-usage": parse_content_usage}
_HEADER_FIELDS = _PREFERENCE_FIELDS | {"tdm-reservation": parse_tdmrep_values}


class Reply(Struct, frozen=True):
    """A reply, with all that is needed to judge it."""

    exchange: Exchange
    page: Page | None = None
    licences: dict[str, Fetch] = {}  # for each URL of `licences_linked`


def licences_linked(exchange: Exchange, page: Page | None) -> dict[str, Citation]:
    return {link.url: link.citation for link in licence_links(exchange, page) if link.is_rsl}


def site_readings(rules: SiteRules, files: SignalFiles, agents: Sequence[str]) -> list[Reading]:
    robots = rules.robots
    agent = agents[0]
    readings = []
    for field, parse in _PREFERENCE_FIELDS.items():
        lines = robots.global_records(field) + robots.records(agent, field)
        readings.append(parse([(line.value, _cite(rules, line)) for line in lines]))
    readings += _licence_readings(rules, files, agent)
    for url, fetch in files.well_known.items():
        readings += read_well_known(url, fetch, agent)
    # A group for our own agent is the site's word to us, and outranks what it tells others.
    own_names = [name for name in agents if name != "*"]
    if not any(map(robots.names, own_names)):
        readings += read_named_crawlers(robots, rules.url)
    return readings


def reply_readings(reply: Reply, agent: str) -> list[Reading]:
    """What one reply says of itself, its headers before its page."""
    exchange = reply.exchange
    page = reply.page
    url = exchange.url
    origin = origin_of(url)
    readings = []
    for field, parse in _HEADER_FIELDS.items():
        values = header_values(exchange.headers, field)
        if values:
            readings.append(parse([(value, cite(url, f"{field}: {value}")) for value in values]))
    values = page.meta_values("tdm-reservation") if page else []
    if values:
        quoted = [(value, cite(url, f'<meta name="tdm-reservation" content="{value}">')) for value in values]
        readings.append(parse_tdmrep_values(quoted))
    directives = robots_directives(exchange.headers, page, agent)
    if directives:
        readings.append(read_directives(directives, exchange))
    readings += read_licences(licences_linked(exchange, page), reply.licences, origin)
    if page:
        readings += [parse_rsl(text, url, origin) for text in inline_licences(page)]
    return readings


def _licence_readings(rules: SiteRules, files: SignalFiles, agent: str) -> list[Reading]:
    lines, addresses_us = licence_lines(rules.robots, agent)
    pointers = Reading("RSL")
    links = {}
    for line in lines:
        url = licence_url(rules, line)
        if url:
            links[url] = _cite(rules, line)
            pointers.pointers.append(Pointer("RSL", url))
        else:
            pointers.fault(msg("License takes the URL of an RSL document."), _cite(rules, line))
    if not links:
        return [pointers]
    origin = origin_of(rules.url) if "://" in rules.url else ""  # a saved robots.txt has a file's name for its URL
    licences = read_licences(links, files.licences, origin)
    if not addresses_us:
        licences = [licence.without_permissions() for licence in licences]
    return [pointers, *licences]


def _cite(rules: SiteRules, line: Record) -> Citation:
    return cite(rules.url, line.text, line.line)
