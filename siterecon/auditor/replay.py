"""An audit's evidence: made from its observations, and observed again with no request."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from siterecon.auditor.observations import Observations
from siterecon.auditor.probe import Probe
from siterecon.auditor.run import observe, open_renderer
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions
from siterecon.config.settings import Settings
from siterecon.net.lookups import Lookups
from siterecon.net.network import Network, find_start
from siterecon.net.pacing import Pacers
from siterecon.net.replay import ReplayTransport
from siterecon.net.visit import visiting
from siterecon.storage.evidence import Evidence, Setting


def evidence_of(seen: Observations) -> Evidence:
    options, visitor = seen.options, seen.visitor
    setting = Setting(
        site=seen.site,
        agent=visitor.identity.agent,
        contact=visitor.identity.contact,
        purpose=visitor.purpose,
        delay_seconds=options.delay,
        concurrency=options.concurrency,
        max_pages=options.max_pages,
        wait=options.wait,
        render=options.render,
        skip=seen.skipped,
        rdap_server=options.rdap_server,
        whois_server=options.whois_server,
        grants=list(visitor.grants),
    )
    return Evidence(setting, seen.exchanges, seen.lookups)


def replay_options(then: Setting, given: Mapping[str, Any]) -> AuditOptions:
    """What is not given is as it was then."""
    earlier = {
        "agent": then.agent,
        "contact": then.contact,
        "purpose": then.purpose,
        "delay": then.delay_seconds,
        "concurrency": then.concurrency,
        "max_pages": then.max_pages,
        "wait": then.wait,
        "render": then.render,
        "skip": then.skip,
        "rdap_server": then.rdap_server,
        "whois_server": then.whois_server,
    }
    stated = {name: value for name, value in given.items() if _is_stated(value)}
    options = load_options(AuditOptions, earlier | stated)
    if "config" in stated:
        return options
    # The evidence does not hold the sites never to contact, so today's list stands in.
    return replace(options, settings=Settings(grants=tuple(then.grants), never_contact=options.settings.never_contact))


def _is_stated(value: object) -> bool:
    """A flag that was not given comes as False, None or empty. A delay of 0 is stated."""
    return value is not False and value not in (None, (), [])


def observe_evidence(evidence: Evidence, options: AuditOptions) -> Observations:
    site = evidence.setting.site
    site_replies = ReplayTransport(evidence.exchanges)
    registry_replies = ReplayTransport(evidence.lookups)
    network = Network(site_replies.clock, transport=site_replies)
    as_then = replace(options, delay=evidence.setting.delay_seconds)  # so that the budget runs out where it did
    with (
        visiting(site, as_then, network) as client,
        closing(Lookups(registry_replies, Pacers(registry_replies.clock), client.identity)) as lookups,
        open_renderer(options.render) as renderer,
    ):
        return observe(site, Probe(client, find_start(client, site), options, lookups=lookups, renderer=renderer))
