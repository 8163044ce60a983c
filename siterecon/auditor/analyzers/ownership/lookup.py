"""Ask a domain's registry: RDAP first, WHOIS where that settles nothing, then one hop to the registrar."""

import re

from msgspec.structs import asdict, replace

from siterecon.formats.decoding import decode_plain
from siterecon.formats.domains import registered_domain
from siterecon.formats.pacing import retry_after_seconds
from siterecon.formats.rdap import parse_rdap, read_bootstrap, result_of_status
from siterecon.formats.urls import canonical, host_of, ip_address_of, site_url
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.owner import Registration
from siterecon.net.lookups import Lookups

BOOTSTRAP_URL = "https://data.iana.org/rdap/dns.json"
IANA_WHOIS = "whois.iana.org"
WHOIS_PORT = 43

_BOOTSTRAP_CACHE_SECONDS = 7 * 24 * 3600
_ACCEPT = {"Accept": "application/rdap+json"}
# RDAP servers that IANA does not list.
_UNLISTED = {
    "de": "https://rdap.denic.de/",
    "ch": "https://rdap.nic.ch/",
    "li": "https://rdap.nic.li/",
    **dict.fromkeys(("ac", "io", "me", "sh"), "https://rdap.identitydigital.services/rdap/"),
}
# Suffixes with a registry of their own. That of their top-level domain would say "not found".
_OWN_REGISTRY = {
    "edu.cn": "whois.edu.cn",
    "ac.uk": "whois.nic.ac.uk",
    "gov.uk": "whois.gov.uk",
    "ac.za": "whois.ac.za",
    "co.za": "whois.registry.net.za",
    "gov.za": "whois.gov.za",
    "net.za": "net-whois.registry.net.za",
    "org.za": "org-whois.registry.net.za",
    "web.za": "web-whois.registry.net.za",
}
# Likewise, but their registries have no server to ask.
_UNPUBLISHED = (
    *("gov.az", "edu.ph", "gov.ph", "gub.uy", "mil.uy", "alt.za", "edu.za"),
    *("mil.uk", "mod.uk", "nhs.uk", "parliament.uk"),
)
_QUERY_SYNTAX = {"de": "-T dn,ace {}", "dk": "--show-handles {}", "jp": "{}/e"}


def has_domain(host: str) -> bool:
    top_level = host.rpartition(".")[2]
    return top_level != "localhost" and not ip_address_of(host)


def look_up(lookups: Lookups, host: str, rdap_server: str | None, whois_server: str | None) -> Registration:
    """What is known of the domain that `host` is under. Whatever a server does is a result, never an exception."""
    host = host.removesuffix(".")
    if not has_domain(host):
        return Registration(result="skipped", detail=msg("IP addresses and localhost have no domain"))
    domain, has_public_suffix = registered_domain(host)
    unpublished = [suffix for suffix in _UNPUBLISHED if f".{domain}".endswith(f".{suffix}")]
    if unpublished and not (rdap_server or whois_server):
        detail = msg("no RDAP or WHOIS server is known for .{suffix}", suffix=unpublished[0])
        return Registration(domain=domain, result="skipped", detail=detail)
    is_public = has_public_suffix and not unpublished  # else only the servers that the user names are asked
    answers = []
    if rdap_server or is_public:
        is_sole_registry = not (is_public or whois_server)
        answers.append(_by_rdap(lookups, domain, rdap_server and site_url(rdap_server), is_sole_registry))
    is_unsettled = all(answer.result == "no-answer" for answer in answers)
    if is_unsettled and (whois_server or is_public):
        answers.append(_by_whois(lookups, domain, whois_server))
    if not answers:
        return Registration(domain=domain, result="skipped", detail=msg("the name is not under a public suffix"))
    if answers[-1].result == "no-answer":
        return Registration(domain=domain, result="no-answer", detail="; ".join(answer.detail for answer in answers))
    return replace(answers[-1], domain=domain)


def whois_address(server: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::([0-9]{1,5}))?", server.strip())
    if found:
        address, name, given_port = found.groups()
        port = int(given_port or WHOIS_PORT)
        if 0 < port < 65536:
            return address or name, port
    raise InputError(
        msg("{server!r} is not a WHOIS server. Give HOST or HOST:PORT, such as whois.cnnic.cn:43.", server=server)
    )


def _by_rdap(lookups: Lookups, domain: str, server: str | None, is_sole_registry: bool) -> Registration:
    suffix = domain.partition(".")[2]
    listed = None
    if not server and suffix not in _OWN_REGISTRY:
        bootstrap = lookups.get(
            BOOTSTRAP_URL, msg("IANA's list of RDAP servers"), cache_seconds=_BOOTSTRAP_CACHE_SECONDS
        )
        if not bootstrap.found:
            return _no_answer(msg("IANA's list of RDAP servers: {problem}", problem=bootstrap.problem))
        listed = _listed_server(read_bootstrap(bootstrap.found.body), domain)
    base = server or listed or _UNLISTED.get(suffix)
    if not base:
        return _no_answer(msg("no RDAP server is known for .{suffix}", suffix=suffix))
    record = _ask_rdap(lookups, f"{base.rstrip('/')}/domain/{domain}", msg("the registry's RDAP record"))
    # A redirector says "not found" of a suffix that it does not know, too.
    if record.result == "not-registered" and not (listed or is_sole_registry):
        return _no_answer(msg("{detail}, but IANA does not name it for .{suffix}", detail=record.detail, suffix=suffix))
    if record.organization or not record.referral:
        return record
    if record.referral.lower() == record.sources[0].lower():  # the registry refers to itself
        return record
    return _merged(record, _ask_rdap(lookups, record.referral, msg("the registrar's RDAP record")))


def _listed_server(servers: dict[str, str], domain: str) -> str | None:
    """That of the longest suffix, down to the root, which is empty (RFC 9224)."""
    labels = domain.split(".")
    for start in range(len(labels) + 1):
        server = servers.get(".".join(labels[start:]))
        if server:
            return server
    return None


def _ask_rdap(lookups: Lookups, address: str, why: str) -> Registration:
    url = canonical(address)
    if not url:
        return _no_answer(msg("{address} is not a web address", address=address))
    fetch = lookups.get(url, why, headers=_ACCEPT)
    if fetch.found:
        record = parse_rdap(fetch.found.body)
    else:  # the body of an error may be empty or HTML
        record = Registration(result=result_of_status(fetch.final and fetch.final.status), detail=fetch.problem)
        wait = fetch.final and retry_after_seconds(fetch.final)
        if wait:
            detail = msg("{problem} and asked for a wait of {wait:.0f} s", problem=record.detail, wait=wait)
            record = replace(record, detail=detail)
    return _credited(record, msg("RDAP at {host}", host=host_of(url)), url)


def _by_whois(lookups: Lookups, domain: str, server: str | None) -> Registration:
    from siterecon.formats.whois import whois_server_in  # slow to load, and most domains have RDAP

    tld = domain.rpartition(".")[2]
    suffix = domain.partition(".")[2]
    host = _OWN_REGISTRY.get(suffix)
    port = WHOIS_PORT
    if server:
        host, port = whois_address(server)
    if not host:
        reply = lookups.whois(IANA_WHOIS, WHOIS_PORT, tld, msg("IANA's record of the top-level domain"))
        host = whois_server_in(reply.body.decode(errors="replace"))
        if not host:
            problem = reply.error or msg("it names no server for .{tld}", tld=tld)
            return _no_answer(msg("WHOIS at {host}: {problem}", host=IANA_WHOIS, problem=problem))
    query = _QUERY_SYNTAX.get(tld, "{}").format(domain)
    record = _ask_whois(lookups, host, port, query, domain, msg("the registry's WHOIS record"))
    if record.referral and not record.organization and record.referral != host:
        why = msg("the registrar's WHOIS record")
        return _merged(record, _ask_whois(lookups, record.referral, WHOIS_PORT, domain, domain, why))
    return record


def _ask_whois(lookups: Lookups, host: str, port: int, query: str, domain: str, why: str) -> Registration:
    from siterecon.formats.whois import parse_whois

    reply = lookups.whois(host, port, query, why)
    if reply.error:
        record = _no_answer(reply.error)
    else:
        _, text = decode_plain(reply.body)  # .hu and .lu answer in Latin-1, and .kg in Windows-1251
        record = parse_whois(text, domain)
    return _credited(record, msg("WHOIS at {host}", host=host), reply.url)


def _credited(record: Registration, server: str, url: str) -> Registration:
    return replace(record, sources=[url], detail=record.detail and f"{server}: {record.detail}")


def _no_answer(detail: str) -> Registration:
    return Registration(result="no-answer", detail=detail)


def _merged(registry: Registration, registrar: Registration) -> Registration:
    """The registry has the last word; the registrar fills its gaps."""
    if not registrar.registered:
        return replace(registry, detail=registrar.detail)
    from_registry = {name: value for name, value in asdict(registry).items() if value}
    record = replace(registrar, **from_registry)
    return replace(
        record, redacted=record.redacted and not record.organization, sources=registry.sources + registrar.sources
    )
