"""One site of many: its entry, and the call that runs it."""

from datetime import UTC, datetime
from pathlib import Path

from siterecon.api.auditing import audit_site
from siterecon.api.sources import names_plan
from siterecon.config.checking import CheckOptions
from siterecon.config.options import AuditOptions, CrawlOptions
from siterecon.fleet.grounds import with_grounds, with_stored_grounds
from siterecon.fleet.order import Order
from siterecon.model.errors import InputError
from siterecon.model.fleet import INDEX_NAMES, Entry, SiteResult
from siterecon.model.messages import msg
from siterecon.net.network import Network
from siterecon.report.language import using_language
from siterecon.storage.folders import site_folder_name
from siterecon.storage.results import load_plan


def entry_for(site: str) -> Entry:
    name = site_folder_name(site)
    if name in [f"{index}.md" for index in INDEX_NAMES.values()]:  # .md is Moldova's
        raise InputError(msg("The folder of {name} would take the place of the index. Run that site alone.", name=name))
    return Entry(site.strip(), name)


def entry_for_site_or_plan(start: str) -> Entry:
    if not names_plan(start):
        return entry_for(start)
    entry = entry_for(load_plan(start).site)
    return Entry(entry.site, entry.name, str(Path(start).resolve()))


def run_site(order: Order, entry: Entry, network: Network) -> SiteResult:
    with using_language(order.language):
        return _run(order, entry, network)


def _run(order: Order, entry: Entry, network: Network) -> SiteResult:
    if isinstance(order.options, CheckOptions):
        from siterecon.datasets.site import check_site

        return check_site(order.options, Path(order.out), order.run, entry, network)
    if isinstance(order.options, CrawlOptions):
        return _crawl(order.options, Path(order.out), entry, network)
    return _audit(order.options, Path(order.out), entry, network)


def _audit(options: AuditOptions, out: Path, entry: Entry, network: Network) -> SiteResult:
    audit = audit_site(entry.site, options, out, network)
    plan = audit.plan
    result = SiteResult(
        site=entry.site,
        name=entry.name,
        finished_at=datetime.now(UTC),
        exit_code=plan.decision.exit_code,
        reason=plan.reason,
        decision=plan.decision,
        score=None if plan.blockers else plan.score,
        pages=audit.size.pages,
        delay_seconds=None if plan.blockers else plan.delay_seconds,
        report=f"{entry.name}/report",
    )
    return with_grounds(result, audit, out / entry.name)


def _crawl(options: CrawlOptions, out: Path, entry: Entry, network: Network) -> SiteResult:
    from siterecon.api.crawling import crawl_site
    from siterecon.crawler.run import CrawlRefused

    folder = out / entry.name / "crawl"
    try:
        summary = crawl_site(entry.plan or entry.site, options, folder, network).run()
    except CrawlRefused as refusal:
        now = datetime.now(UTC)
        return SiteResult(
            site=entry.site, name=entry.name, finished_at=now, exit_code=refusal.exit_code, reason=str(refusal)
        )
    reason = summary.reason
    if summary.extraction and summary.extraction.error:
        reason = summary.extraction.error
    result = SiteResult(
        site=entry.site,
        name=entry.name,
        finished_at=datetime.now(UTC),
        exit_code=summary.exit_code,
        reason=reason,
        decision=summary.plan.decision,
        score=None if summary.plan.blockers else summary.plan.score,
        ending=summary.ending,
        pages=summary.pages,
        delay_seconds=summary.delay_seconds,
        report=f"{entry.name}/crawl/crawl-report",
        agent=summary.plan.agent,
        purpose=summary.plan.purpose,
    )
    return with_stored_grounds(result, folder / "audit")
