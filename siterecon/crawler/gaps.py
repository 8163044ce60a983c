"""What a crawl left out that nobody asked it to leave out, and the ending that follows from that."""

from siterecon.crawler.endings import CrawlEnded
from siterecon.crawler.seeds import SitemapSeeds
from siterecon.crawler.selection import Selection
from siterecon.crawler.skips import CUTS, SKIP_MEANINGS
from siterecon.crawler.store.pages import Pages
from siterecon.model.crawl import Ending, Gap, PageRecord
from siterecon.model.messages import msg
from siterecon.model.statuses import REFUSING_STATUSES

_EXAMPLES = 10
_REASONS = 4  # named in a gap's sentence
_FAILURES_READ = 1000  # to find those reasons


def find_gaps(pages: Pages, selection: Selection, seeds: SitemapSeeds, needs_sitemap: bool) -> list[Gap]:
    sitemaps = [(file.url, "; ".join(file.problems)) for file in seeds.failed]
    if needs_sitemap and seeds.found_none and not sitemaps:
        sitemaps = [("/sitemap.xml", msg("--sitemap-only found no sitemap that lists a page"))]
    patterns = [(text, msg("the start URL's folder is the scope")) for text in selection.unmatchable_includes()]
    failed = _errors(pages.failed(_FAILURES_READ))
    unread = _errors(pages.unread(_EXAMPLES))
    gaps = [
        _gap("include", msg("--include patterns that match nothing in the scope"), patterns),
        _gap("sitemap", msg("Sitemaps that could not be read"), sitemaps),
        _gap("failed", msg("URLs that failed or were refused"), failed, pages.count("failed")),
        _gap("unread", msg("Replies not read in full"), unread, pages.count_unread()),
        _gap("nofollow", msg("URLs not followed"), _unfollowed(pages, selection)),
    ]
    for reason, count in pages.count_skipped().items():
        if reason in CUTS:
            examples = [(skip.url, SKIP_MEANINGS[reason]) for skip in pages.skipped_as(reason, _EXAMPLES)]
            gaps.append(_gap(reason, msg("URLs cut ({reason})", reason=reason), examples, count))
    return [gap for gap in gaps if gap.count]


def final_ending(pages: Pages, gaps: list[Gap]) -> CrawlEnded:
    """For an empty frontier."""
    nothing_kept = _why_nothing_was_kept(pages)
    if nothing_kept:
        return nothing_kept
    if not gaps:
        return CrawlEnded(Ending.COMPLETE, msg("Every page in scope that the site permits was reached."))

    causes = {gap.cause for gap in gaps}
    if "nofollow" in causes and not pages.went_past_the_start():
        reason = msg("The site's nofollow leaves it uncrawled. The owner's [[grant]] lifts that.")
        return CrawlEnded(Ending.REFUSED, reason)
    if causes & {"include", "sitemap"} and not pages.went_past_the_start():
        return CrawlEnded(Ending.UNKNOWN, msg("Nothing past the start was fetched."))
    if pages.count("failed") > pages.count("fetched"):
        were_refused = all(record.status in REFUSING_STATUSES for record in pages.failed(_FAILURES_READ))
        reason = msg("Most URLs gave no page. The same command tries them again.")
        return CrawlEnded(Ending.REFUSED if were_refused else Ending.UNKNOWN, reason)
    return CrawlEnded(Ending.PARTIAL, msg("Nothing is left to ask for, but some of the scope was left out."))


def _why_nothing_was_kept(pages: Pages) -> CrawlEnded | None:
    if pages.count_kept():
        return None
    if pages.count_withheld() or "reserved" in pages.count_skipped():
        return CrawlEnded(Ending.REFUSED, msg("No page was kept: the site reserves this purpose."))
    bad = pages.first_bad()
    if bad is None:
        return None
    ending = Ending.REFUSED if bad.status in REFUSING_STATUSES else Ending.UNKNOWN
    problem = bad.error or msg("it answered {status}", status=bad.status)
    return CrawlEnded(ending, msg("No page was fetched. As for {url}, {problem}.", url=bad.url, problem=problem))


def _gap(cause: str, what: str, examples: list[tuple[str, str]], count: int | None = None) -> Gap:
    """`examples` holds names, each with a clause that says why."""
    if count is None:
        count = len(examples)
    first_by_reason: dict[str, str] = {}
    for name, why in examples:
        first_by_reason.setdefault(why, name)
    named = [f"{name} ({why})" for why, name in first_by_reason.items()]
    sentence = msg("{what}: {count:,}, such as {named}.", what=what, count=count, named="; ".join(named[:_REASONS]))
    return Gap(cause, count, sentence, [name for name, _ in examples[:_EXAMPLES]])


def _errors(records: list[PageRecord]) -> list[tuple[str, str]]:
    return [(record.url, record.error or "") for record in records]


def _unfollowed(pages: Pages, selection: Selection) -> list[tuple[str, str]]:
    """Those that the crawl would have taken but for nofollow."""
    examples = []
    for url, depth in pages.depths_of_skipped("nofollow"):
        if not selection.in_scope(url):
            continue
        if selection.unwanted(url, depth) or selection.is_planned_out(url):
            continue
        examples.append((url, msg("linked only with nofollow")))
    return examples
