"""`find_owner`: who holds a site's domain, and whom to write to."""

from contextlib import closing
from typing import Any

from siterecon.api.sources import names_file, probing, saved_reply
from siterecon.auditor.analyzers.ownership import fetch_security_txt, look_up, review
from siterecon.auditor.run import check_audit_options, open_lookups
from siterecon.config.loading import load_options
from siterecon.config.options import AuditOptions
from siterecon.formats.rdap import parse_rdap
from siterecon.formats.saved_reply import is_saved_reply
from siterecon.formats.urls import host_of, site_url
from siterecon.formats.whois import parse_whois
from siterecon.model.owner import OwnerResult, Registration
from siterecon.net.network import Network
from siterecon.storage.files import read_text


def find_owner(source: str, *, network: Network | None = None, **options: Any) -> OwnerResult:
    """Ask a site's registry and read its security.txt and start page, or read a saved WHOIS or RDAP reply."""
    network = network or Network()
    if names_file(source):
        return OwnerResult(*review(_read_saved(source), network.pacers.clock.now()))
    loaded = load_options(AuditOptions, options)
    check_audit_options(loaded)
    with closing(open_lookups(network, loaded.visitor().identity, loaded)) as lookups:
        registration = look_up(lookups, host_of(site_url(source)), loaded.rdap_server, loaded.whois_server)
    with probing(source, loaded, network) as probe:
        return OwnerResult(*review(registration, probe.now, fetch_security_txt(probe), probe.home))


def _read_saved(path: str) -> Registration:
    text = read_text(path)
    data = text.encode()
    if is_saved_reply(data):  # RDAP, as `curl -i` saves it
        return parse_rdap(saved_reply(path, data).hops[-1].body)
    if text.lstrip().startswith("{"):
        return parse_rdap(data)
    return parse_whois(text)
