"""Who holds the domain, by its registry, and who runs the site, by the site itself."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime

from msgspec.structs import asdict

from siterecon.auditor.analyzers.ownership.checks import judge
from siterecon.auditor.analyzers.ownership.filings import find_filings
from siterecon.auditor.analyzers.ownership.lookup import has_domain, look_up
from siterecon.auditor.probe import Probe
from siterecon.formats.html import Page
from siterecon.formats.security_txt import MAX_BYTES, parse_security_txt
from siterecon.formats.urls import host_of
from siterecon.model.finding import Analysis
from siterecon.model.messages import msg
from siterecon.model.owner import Owner, Registration, SecurityTxt
from siterecon.net.lookups import Lookups

__all__ = ["analyze", "fetch_security_txt", "look_up", "review"]

_SECURITY_TXT_PATHS = ("/.well-known/security.txt", "/security.txt")


def analyze(probe: Probe) -> Callable[[], Analysis[Owner | None]]:
    """The registry is asked on a thread of its own, while the later analyzers ask the site."""
    answer = _start_look_up(probe)
    security_txt = fetch_security_txt(probe)

    def finish() -> Analysis[Owner | None]:
        registration = None
        if answer.done() or not probe.is_stopped:  # after Ctrl-C it is not waited for
            registration = answer.result()
        unasked = Registration(result="skipped", detail=msg("no registry was asked"))
        owner, findings = review(registration or unasked, probe.now, security_txt, probe.home)
        has_news = registration or owner.security_txt or owner.icp_licences or owner.police_filing
        return Analysis(owner if has_news else None, findings)

    return finish


def _start_look_up(probe: Probe) -> "Future[Registration | None]":
    answer: Future[Registration | None] = Future()
    host = host_of(probe.first_url)
    options = probe.options

    def ask(lookups: Lookups) -> None:
        try:
            answer.set_result(look_up(lookups, host, options.rdap_server, options.whois_server))
        except Exception as error:
            answer.set_exception(error)

    if probe.lookups and has_domain(host):
        threading.Thread(target=ask, args=(probe.lookups,), daemon=True).start()
    else:
        answer.set_result(None)
    return answer


def review(
    registration: Registration, now: float, security_txt: SecurityTxt | None = None, home: Page | None = None
) -> Analysis[Owner]:
    today = datetime.fromtimestamp(now, UTC).date()
    owner = Owner(**asdict(registration), security_txt=security_txt)
    if owner.created:
        owner.age_days = max(0, (today - owner.created).days)
    page_url = ""
    if home:
        page_url = home.url
        owner.icp_licences, owner.police_filing = find_filings(home)
    return Analysis(owner, judge(owner, today, page_url))


def fetch_security_txt(probe: Probe) -> SecurityTxt | None:
    for path in _SECURITY_TXT_PATHS:
        reply = probe.get(probe.origin + path, "security.txt", spare=8, max_bytes=MAX_BYTES).found
        found = reply and parse_security_txt(reply.body, reply.url)
        if found:
            return found
    return None
