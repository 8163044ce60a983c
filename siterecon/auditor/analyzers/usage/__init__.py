"""What a site's machine-readable signals say about each purpose."""

from collections.abc import Iterable

from siterecon.auditor.analyzers.usage import checks
from siterecon.auditor.analyzers.usage.coverage import cover, reserved_paths
from siterecon.auditor.probe import Probe
from siterecon.formats.html import Page
from siterecon.formats.robots import Robots
from siterecon.formats.signals.licence_links import licence_anchors, licence_links
from siterecon.formats.signals.reading import PURPOSES, Reading
from siterecon.formats.urls import resolve, target_of
from siterecon.model import crawlers
from siterecon.model.exchange import Exchange, header_values
from siterecon.model.finding import Analysis, Outcome
from siterecon.model.purpose import Purpose
from siterecon.model.usage import PathReservation, Pointer, ShutOutCrawler, Statement, Usage
from siterecon.permission.files import MAX_FILE_BYTES, text_of, unread_among

MAX_POINTERS = 20

_CRAWLER_ROLES: dict[str, Iterable[str]] = {
    "AI training": crawlers.AI_TRAINING_CRAWLERS,
    "AI search": crawlers.AI_SEARCH_CRAWLERS,
    "AI answers": crawlers.AI_ANSWER_CRAWLERS,
    "search": crawlers.SEARCH_CRAWLERS,
}


def analyze(probe: Probe) -> Analysis[Usage]:
    permission = probe.read_signals()
    reply = None
    url = probe.start_url
    if probe.entry.found:
        reply = probe.reply_of(probe.entry.found)
        url = reply.exchange.url
    statements = {purpose: permission.statement(url, reply, purpose) for purpose in Purpose}
    readings = list(permission.readings)
    unread = list(permission.unread)
    if reply:
        readings += permission.readings_of(reply)
        unread += unread_among(reply.licences)
    coverage = cover(probe, permission, statements[probe.purpose], url)
    pointers = _pointers(probe, readings)
    remarks = dict.fromkeys(remark for reading in readings for remark in reading.remarks)
    usage = Usage(
        url=url,
        statements=[statements[purpose] for purpose in PURPOSES],
        reserved_paths=_beyond_start(reserved_paths(probe, permission, PURPOSES), statements),
        open_paths=coverage.open_paths,
        licences=[pointer for pointer in pointers if pointer.kind in ("RSL", "rel=license")][:MAX_POINTERS],
        pointers=[pointer for pointer in pointers if pointer.kind in ("TDM policy", "llms.txt")][:MAX_POINTERS],
        remarks=list(remarks)[:MAX_POINTERS],
        unread=unread + permission.closed_files,
        shut_out=_shut_out(probe.robots),
    )
    permitted = checks.purpose_is_permitted(coverage, unread)
    findings = [permitted]
    if probe.purpose is Purpose.GENERAL:
        findings.append(checks.nothing_is_reserved(usage))
    elif permitted.outcome is Outcome.PASSED:
        findings += checks.all_paths_are_permitted(coverage, target_of(url))
        findings += checks.licence_is_unconditional(coverage.start)
        if not coverage.granted:
            findings += checks.no_operator_is_shut_out(probe.purpose, permission.lone_shut_out(url))
    findings += checks.files_were_read(probe.purpose, unread, permission.closed_files)
    findings += checks.signals_are_well_formed([fault for reading in readings for fault in reading.faults])
    findings += checks.signals_agree(usage.statements)
    findings += checks.signals_address_us(probe.robots, probe.robots_url, probe.agent)
    findings += checks.known_crawlers_are_welcome(usage.shut_out, probe.robots_url)
    return Analysis(usage, findings)


def _pointers(probe: Probe, readings: list[Reading]) -> list[Pointer]:
    pointers = _llms_txt(probe)
    pointers += [pointer for reading in readings for pointer in reading.pointers]
    if probe.entry.found:
        pointers += _page_pointers(probe.entry.found, probe.home)
    return list(dict.fromkeys(pointers))


def _beyond_start(paths: list[PathReservation], statements: dict[Purpose, Statement]) -> list[PathReservation]:
    """Leaves out a whole-site reservation that the table of purposes already shows."""

    def is_shown(reserved: PathReservation) -> bool:
        return all(reserved.citation in statements[purpose].citations for purpose in reserved.purposes)

    return [reserved for reserved in paths if reserved.path != "/" or not is_shown(reserved)]


def _page_pointers(exchange: Exchange, page: Page | None) -> list[Pointer]:
    pointers = [Pointer("RSL" if link.is_rsl else "rel=license", link.url) for link in licence_links(exchange, page)]
    policies = header_values(exchange.headers, "tdm-policy")
    if page:
        pointers += [Pointer("rel=license", url) for url in licence_anchors(page)]
        policies += page.meta_values("tdm-policy")
    urls = [resolve(exchange.url, policy) for policy in policies]
    return pointers + [Pointer("TDM policy", url) for url in urls if url]


def _llms_txt(probe: Probe) -> list[Pointer]:
    """A reading guide for models, never a permission. Its one required part is a Markdown heading."""
    exchange = probe.get(probe.origin + "/llms.txt", "llms.txt", spare=8, max_bytes=MAX_FILE_BYTES).found
    if exchange and text_of(exchange).lstrip().startswith("#"):
        return [Pointer("llms.txt", exchange.url)]
    return []


def _shut_out(robots: Robots) -> list[ShutOutCrawler]:
    """Only crawlers that are named: a rule for everyone singles nobody out."""
    return [
        ShutOutCrawler(name, role)
        for role, names in _CRAWLER_ROLES.items()
        for name in names
        if robots.names(name) and robots.closes_everything(name)
    ]
