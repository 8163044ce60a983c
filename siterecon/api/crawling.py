"""`crawl`: check the arguments, before any request, and hand back a crawl to run."""

from pathlib import Path
from typing import Any

from siterecon.api.sources import names_plan
from siterecon.auditor.run import check_audit_options
from siterecon.config.loading import load_options
from siterecon.config.options import CrawlOptions
from siterecon.crawler.job import CrawlJob, options_for_plan, tightened
from siterecon.crawler.login import credentials_for
from siterecon.crawler.outputs import OutputMaker
from siterecon.crawler.run import Crawl
from siterecon.crawler.selection import host_roots
from siterecon.crawler.steering import UrlFilter
from siterecon.formats.urls import site_url
from siterecon.model.messages import msg
from siterecon.model.plan import CrawlPlan
from siterecon.net.network import Network, login_origins
from siterecon.report.files import write_audit, write_summary
from siterecon.storage.files import PathLike
from siterecon.storage.folders import audit_folder
from siterecon.storage.results import checked_plan, load_plan


def crawl(
    start: PathLike | CrawlPlan,
    *,
    out: PathLike | None = None,
    network: Network | None = None,
    url_filter: UrlFilter | None = None,
    **options: Any,
) -> Crawl:
    """Crawl a site, which is audited first, or a plan or its file. Nothing is requested until the result is iterated.

    `options` are the fields of `CrawlOptions`. A second crawl into the same folder resumes the first.
    `url_filter` is asked about each URL but the start URLs, just before its request, and returns whether to make it.
    """
    return crawl_site(start, load_options(CrawlOptions, options), out, network or Network(), url_filter)


def crawl_site(
    start: PathLike | CrawlPlan,
    options: CrawlOptions,
    out: PathLike | None,
    network: Network,
    url_filter: UrlFilter | None = None,
) -> Crawl:
    plan = _plan_in(start)
    site = plan.site if plan else str(start).strip()
    if plan:
        options = options_for_plan(options, plan)
        plan = tightened(plan, options)
    check_crawl_options(options, site)
    outputs_for(options)  # bad extraction rules are refused before any request
    if out is None:
        out = audit_folder("reports", site) / "crawl"
    job = CrawlJob(
        site=site,
        plan=plan,
        options=options,
        folder=Path(out),
        network=network,
        credentials=credentials_for(options, login_origins(site)),
        outputs=outputs_for,
        url_filter=url_filter,
        write_audit=write_audit,
        write_summary=write_summary,
    )
    return Crawl(job)


def check_crawl_options(options: CrawlOptions, site: str) -> None:
    check_audit_options(options)
    host_roots(options)
    options.visitor(site_url(site)).identity.check_is_own()


def outputs_for(options: CrawlOptions) -> list[OutputMaker]:
    """Each is imported only if it is asked for."""
    outputs: list[OutputMaker] = []
    if options.markdown:
        from siterecon.content.corpus import Corpus

        outputs.append(Corpus.start)
    if options.extract:
        from siterecon.extraction import prepare

        outputs.append(prepare(options.extract).start)
    if options.parquet:
        from siterecon.extraction.parquet import PagesParquet, require_parquet

        require_parquet()
        outputs.append(PagesParquet)
    if options.media:
        from siterecon.mirror.images import PageMedia

        outputs.append(PageMedia)
    if options.mirror:
        from siterecon.mirror import Mirror

        outputs.append(Mirror.start)
    return outputs


def _plan_in(start: PathLike | CrawlPlan) -> CrawlPlan | None:
    if isinstance(start, CrawlPlan):
        return checked_plan(start, msg("The plan"))
    if isinstance(start, str) and not names_plan(start):
        return None
    return load_plan(start)
