"""The files in which a site speaks of the use of its content: which to fetch, and what a reply for one means."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from siterecon.formats.decoding import decode_markup
from siterecon.formats.robots import Record, Robots
from siterecon.formats.signals.ai_txt import DATASET_PURPOSES, parse_ai_txt
from siterecon.formats.signals.reading import MINING, PURPOSES, Reading
from siterecon.formats.signals.rsl import parse_rsl, unlicensed
from siterecon.formats.signals.tdmrep import parse_tdmrep_file
from siterecon.formats.urls import path_of, resolve
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.statuses import is_try_later
from siterecon.model.usage import UnreadFile
from siterecon.permission.rules import SiteRules

MAX_FILE_BYTES = 500 * 1024
MAX_LICENCES = 5  # for robots.txt, and for each page

TDMREP_PATH = "/.well-known/tdmrep.json"
# Each with the purposes that it can speak to.
WELL_KNOWN_FILES = {TDMREP_PATH: MINING, "/ai.txt": DATASET_PURPOSES, "/.well-known/ai.txt": PURPOSES}


class SignalFiles(Struct, frozen=True):
    """What came of asking for an origin's site-wide files."""

    well_known: dict[str, Fetch] = {}  # by URL
    licences: dict[str, Fetch] = {}  # those that robots.txt names, by URL


def licence_lines(robots: Robots, agent: str) -> tuple[list[Record], bool]:
    """The `License` lines to read, and whether they address `agent`.

    Large sites put theirs on the last line, which by the grammar belongs to some other crawler's group.
    """
    own = robots.records(agent, "license") or robots.global_records("license")
    if own:
        return own, True
    return [record for record in robots.all_records if record.field == "license"], False


def licence_url(rules: SiteRules, line: Record) -> str | None:
    if "/" not in line.value:  # a name such as `CC-BY`, and no URL
        return None
    return resolve(rules.url, line.value)


def licences_named(rules: SiteRules, agent: str) -> list[str]:
    lines, _ = licence_lines(rules.robots, agent)
    urls = dict.fromkeys(licence_url(rules, line) for line in lines)
    return [url for url in urls if url][:MAX_LICENCES]


def has_moved(url: str, fetch: Fetch) -> bool:
    """Whether a redirect leads to the same file elsewhere. Many sites send any unknown path to a login or an error."""
    name = url[url.rindex("/") :]
    return fetch.refusal is not None and path_of(fetch.refusal.url).endswith(name)


def is_absent(url: str, fetch: Fetch) -> bool:
    if fetch.hops and fetch.refusal:
        return not has_moved(url, fetch)
    if fetch.found is None:
        return False
    # Many sites answer any path with an HTML page. Its Content-Type cannot tell, since servers mislabel real files.
    return text_of(fetch.found).lstrip().startswith("<")


def why_unread(fetch: Fetch) -> str | None:
    """Why the file may exist and yet is unknown; None when it was read, is absent or is closed by robots.txt."""
    if fetch.refusal:
        if fetch.refusal.reason in ("robots", "scope", "redirects", "unwanted"):
            return None
        return fetch.problem
    last = fetch.hops[-1]
    if is_try_later(last.status):
        return fetch.problem
    if last.ok and last.truncated:
        return msg("it is larger than {max_file_bytes} KiB", max_file_bytes=MAX_FILE_BYTES // 1024)
    return None


def unread_among(fetches: Mapping[str, Fetch]) -> list[UnreadFile]:
    problems = {url: why_unread(fetch) for url, fetch in fetches.items()}
    return [UnreadFile(url, problem) for url, problem in problems.items() if problem]


def read_well_known(url: str, fetch: Fetch, agent: str) -> list[Reading]:
    reply = fetch.found
    if reply is None or reply.truncated or is_absent(url, fetch):
        return []
    if path_of(url) == TDMREP_PATH:
        return [parse_tdmrep_file(text_of(reply), reply.url)]
    return parse_ai_txt(reply.body, reply.url, agent)


def read_licences(links: Mapping[str, Citation], fetches: Mapping[str, Fetch], origin: str) -> list[Reading]:
    """The RSL documents at these URLs, each given with the place that names it."""
    named = list(links.items())
    readings = [_read_licence(url, citation, fetches.get(url), origin) for url, citation in named[:MAX_LICENCES]]
    if len(named) > MAX_LICENCES:
        _, citation = named[MAX_LICENCES]
        why = msg("more than {max_licences} are named", max_licences=MAX_LICENCES)
        readings.append(unlicensed(why, citation))
    return readings


def _read_licence(url: str, citation: Citation, fetch: Fetch | None, origin: str) -> Reading:
    if fetch is None:
        return unlicensed(msg("it was not fetched"), citation, presumed=True)
    problem = why_unread(fetch)
    if problem:
        return unlicensed(problem, citation, presumed=True)
    if fetch.found is None:
        return unlicensed(fetch.problem, citation)
    return _parse_licence(fetch.found.header("content-type"), fetch.found.body, url, origin)


@lru_cache(maxsize=32)  # every page of a site may name the same licence
def _parse_licence(content_type: str | None, body: bytes, url: str, origin: str) -> Reading:
    return parse_rsl(decode_markup(content_type, body)[1], url, origin)


def text_of(exchange: Exchange) -> str:
    return decode_markup(exchange.header("content-type"), exchange.body)[1]
