"""Runs the analyzers. One that fails gives an unknown finding, and the others go on."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from siterecon.auditor.analyzers import entry
from siterecon.auditor.analyzers.catalogue import ANALYZERS, Analyzer, Pending, Weight, skipped_analyzers
from siterecon.auditor.analyzers.ownership.lookup import whois_address
from siterecon.auditor.analyzers.technology.fingerprints import load_fingerprints
from siterecon.auditor.observations import Observations
from siterecon.auditor.probe import OnProgress, Probe
from siterecon.config.options import AuditOptions
from siterecon.formats.urls import site_url
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange
from siterecon.model.finding import Analysis, Finding, Rule, Severity
from siterecon.model.identity import Identity
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.size import Size
from siterecon.net.lookups import Lookups, user_cache_folder
from siterecon.net.network import Network, find_start
from siterecon.net.visit import visiting

if TYPE_CHECKING:
    from siterecon.browser.renderer import Renderer

PURPOSE_CHECKED = Rule(
    id="audit.purpose-checked",
    severity=Severity.BLOCKER,
    why=msg("A purpose that nobody checked against the site's reservations cannot pass."),
    advice=msg("Audit again with the usage analyzer."),
)
PERMISSIONS_CHECKED = Rule(
    id="audit.permissions-checked",
    severity=Severity.CAUTION,
    why=msg("Terms and reservations that were not read may still restrict a crawl."),
    advice=msg("Read them yourself, or audit again with every analyzer."),
)
ANALYZER_RAN = Rule(
    id="audit.analyzer-ran",
    severity=Severity.INFO,
    why=msg("The section of an analyzer that did not run is unknown, and earns no points."),
)

T = TypeVar("T")
log = logging.getLogger(__name__)


def check_audit_options(options: AuditOptions) -> None:
    """What only the analyzers can check, so that it is refused before the first request."""
    skipped_analyzers(options.skip)
    if options.fingerprints:
        load_fingerprints(Path(options.fingerprints))
    if options.whois_server:
        whois_address(options.whois_server)
    _registries_named(options)
    if options.render:
        from siterecon.browser.installed import find_browser

        find_browser()


def open_renderer(
    is_wanted: bool, on_parts: Callable[[list[Exchange]], None] = lambda parts: None
) -> AbstractContextManager["Renderer | None"]:
    if not is_wanted:
        return nullcontext()
    from siterecon.browser.installed import find_browser

    find_browser()  # it explains a missing Playwright, which the import below would not
    from siterecon.browser.renderer import Renderer

    return closing(Renderer(on_parts))


def open_lookups(network: Network, identity: Identity, options: AuditOptions) -> Lookups:
    transport = network.transport(None, _registries_named(options), options.proxy)
    return Lookups(transport, network.lookup_pacers, identity, user_cache_folder(), options.settings.never_contact)


def observe_site(
    site: str, options: AuditOptions, network: Network, on_progress: OnProgress | None = None
) -> Observations:
    with (
        visiting(site, options, network) as client,
        closing(open_lookups(network, client.identity, options)) as lookups,
        open_renderer(options.render) as renderer,
    ):
        start_url = find_start(client, site)
        probe = Probe(client, start_url, options, lookups=lookups, on_progress=on_progress, renderer=renderer)
        return observe(site, probe)


def observe(site: str, probe: Probe) -> Observations:
    """After Ctrl-C it finishes from what was fetched, and asks for nothing more."""
    survey = _Survey(probe)
    survey.run()
    return Observations(
        site=site,
        options=probe.options,
        visitor=probe.client.visitor,
        skipped=survey.skipped,
        start_url=probe.start_url,
        scope=probe.scope,
        now=probe.now,
        permission=probe.audited,
        sections=survey.sections,
        findings=survey.findings,
        nofollow_links=probe.nofollow_links(),
        exclusions=probe.exclusions,
        ignored_parameters=probe.ignored_parameters,
        render_cost=probe.renderings.cost() if probe.renderings else None,
        exchanges=probe.exchanges,
        lookups=list(probe.lookups.exchanges) if probe.lookups else [],
        left_out=entry.left_out(probe),
        fetched=probe.fetched(),
        interrupted=survey.interrupted,
    )


class _Survey:
    def __init__(self, probe: Probe) -> None:
        self.sections: dict[str, Any] = {}
        self.findings: list[Finding] = []
        self.skipped = skipped_analyzers(probe.options.skip)
        self.interrupted = False
        self._probe = probe
        self._pending: list[tuple[Analyzer, Pending]] = []

    def run(self) -> None:
        probe = self._probe
        with probe.deciding():
            self._finishing(probe.enter)
        for analyzer in ANALYZERS:
            if analyzer.name in self.skipped:
                summary = msg("The {name} analyzer was skipped.", name=analyzer.name)
                self.findings.append(self._rule_for(analyzer).unknown(summary))
            elif analyzer.weight is Weight.EXTRA:
                self._run(analyzer, partial(analyzer.analyze, probe))
            else:
                with probe.deciding():
                    self._run(analyzer, partial(analyzer.analyze, probe))
        for analyzer, pending in self._pending:
            self._run(analyzer, pending)
        if probe.renderings:
            size = self.sections.get("size", Size())
            self.sections["size"] = replace(size, ways_in=probe.renderings.endpoints() + size.ways_in)

    def _run(self, analyzer: Analyzer, step: Callable[[], Analysis[Any] | Pending]) -> None:
        try:
            result = self._finishing(step)
        except Exception as error:
            if isinstance(error, InputError) or analyzer.weight is Weight.ESSENTIAL:
                raise
            log.debug("The %s analyzer failed.", analyzer.name, exc_info=True)
            summary = msg(
                "The {name} analyzer failed ({other_name}: {error}).",
                name=analyzer.name,
                other_name=type(error).__name__,
                error=error,
            )
            self.findings.append(self._rule_for(analyzer).unknown(summary))
            return
        if not isinstance(result, Analysis):
            self._pending.append((analyzer, result))
            return
        self.findings += result.findings
        if analyzer.section:
            self.sections[analyzer.section] = result.section

    def _finishing(self, step: Callable[[], T]) -> T:
        """The first Ctrl-C stops all requests and runs the step again on what is known. The second ends the audit."""
        try:
            return step()
        except KeyboardInterrupt:
            if self.interrupted:
                raise
            self.interrupted = True
            self._probe.stop()
            return step()

    def _rule_for(self, analyzer: Analyzer) -> Rule:
        if analyzer.weight is Weight.PURPOSE and self._probe.purpose is not Purpose.GENERAL:
            return PURPOSE_CHECKED
        if analyzer.weight is Weight.EXTRA:
            return ANALYZER_RAN
        return PERMISSIONS_CHECKED


def _registries_named(options: AuditOptions) -> list[str]:
    return [site_url(server) for server in (options.rdap_server, options.whois_server) if server]
