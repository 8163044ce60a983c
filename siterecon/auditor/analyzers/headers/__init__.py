"""The start page's redirect chain and headers, and what they mean for a crawler."""

from siterecon.auditor.analyzers.headers.checks import judge
from siterecon.auditor.analyzers.headers.reading import describe
from siterecon.auditor.probe import Probe
from siterecon.model.finding import Analysis
from siterecon.model.headers import HeaderReport
from siterecon.model.messages import msg


def analyze(probe: Probe) -> Analysis[HeaderReport | None]:
    if not probe.entry.hops:
        return Analysis(None, [])
    report = describe(probe.entry, probe.home)
    validators = {"If-None-Match": report.etag, "If-Modified-Since": report.last_modified}
    conditions = {name: value for name, value in validators.items() if value}
    page = probe.entry.found
    if conditions and page:
        again = probe.get(page.url, msg("a conditional request"), spare=8, headers=conditions)
        if again.hops:
            report.conditional_status = again.hops[0].status
    return Analysis(report, judge(report, probe.entry.hops[-1], probe.agent))
