"""A crawl's progress bar."""

import time
from collections import deque
from contextlib import closing
from typing import TYPE_CHECKING

from siterecon.cli.output import console, is_watched
from siterecon.formats.quantities import duration_text
from siterecon.model.messages import msg
from siterecon.report.language import translate

if TYPE_CHECKING:
    from siterecon.crawler.run import Crawl
    from siterecon.model.plan import CrawlPlan

_UPDATE_SECONDS = 0.25
_BAR_WIDTH = 16  # leaves room in 80 columns for the terminal's ^C, which would otherwise wrap and strand the bar


class Speed:
    """Of the latest pages, however far apart: rich's own forgets all but the last 30 seconds."""

    def __init__(self) -> None:
        self._fetched_at: deque[float] = deque(maxlen=100)

    def count(self, fetched_at: float) -> None:
        self._fetched_at.append(fetched_at)

    def text(self, pages_left: int) -> str:
        seconds = max(self._fetched_at, default=0) - min(self._fetched_at, default=0)
        if not seconds:
            return ""
        each = seconds / (len(self._fetched_at) - 1)
        if each < 2:
            rate = msg("{value:,.1f} pages/s", value=1 / each)
        else:
            rate = msg("{duration} a page", duration=duration_text(each))
        seconds_left = max(1, round(each * pages_left))
        return msg("{rate}, {duration} left", rate=rate, duration=duration_text(seconds_left))


def _expected(plan: "CrawlPlan | None", known: int) -> int:
    if plan is None:
        return known
    expected = max(known, plan.expected_pages or 0)
    return min(expected, plan.max_pages)


def run_with_progress(crawl: "Crawl") -> None:
    if not is_watched():
        crawl.run()
        return
    from rich import progress

    columns = [
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(_BAR_WIDTH),
        progress.TextColumn("{task.fields[figures]}"),
    ]
    bar = progress.Progress(*columns, console=console(stderr=True), transient=True, refresh_per_second=4)
    task = bar.add_task(translate(msg("Reading the site's rules")), total=None, figures="")
    speed = Speed()
    updated_at = 0.0
    first_at = None
    with bar, closing(iter(crawl)) as pages:
        for page in pages:
            first_at = first_at or time.time()  # what the audit fetched arrives at once, and says nothing of the pace
            fetched_at = page.fetched_at.timestamp()
            if fetched_at >= first_at:
                speed.count(fetched_at)
            if time.monotonic() - updated_at > _UPDATE_SECONDS:
                updated_at = time.monotonic()
                done, queued = crawl.progress()
                total = max(done, _expected(crawl.plan, done + queued))
                figures = f"{done:,}/{total:,}  {translate(speed.text(total - done))}"
                bar.update(task, description=translate(msg("Crawling")), completed=done, total=total, figures=figures)
