"""Words and layout that the record's sections share."""

from collections.abc import Sequence
from datetime import UTC, datetime

from siterecon.formats.quantities import bytes_text, duration_text
from siterecon.model.messages import msg
from siterecon.model.record import Source, Visit, VisitKind
from siterecon.report import document as d

MAX_ROWS = 2000  # in a table of the document; the CSV files have them all
NO_FIGURE = "–"

KINDS: dict[VisitKind, str] = {
    "audit": msg("Audit"),
    "crawl": msg("Crawl"),
    "run": msg("Scraper"),
    "check": msg("Dataset check"),
}

_OPEN_ROWS = 25
_OUTCOMES: dict[str, tuple[str, d.Tone]] = {
    "go": (msg("no objection found"), "good"),
    "caution": (msg("needs reading"), "caution"),
    "stop": (msg("not permitted"), "bad"),
    "unknown": (msg("undetermined"), "unknown"),
    "complete": (msg("complete"), "neutral"),
    "partial": (msg("partial"), "neutral"),
    "limit": (msg("stopped at own limit"), "neutral"),
    "interrupted": (msg("interrupted"), "neutral"),
    "unfinished": (msg("no ending recorded"), "unknown"),
    "paused": (msg("paused by site"), "caution"),
    "refused": (msg("refused"), "bad"),
    "failed": (msg("failed"), "unknown"),
    "ran": (msg("scraper ran"), "neutral"),
    "checked": (msg("dataset checked"), "neutral"),
}


def outcome(visit: Visit) -> d.Badge:
    return d.Badge(*_OUTCOMES.get(visit.outcome, (visit.outcome, "neutral")))


def site_name(site: str) -> str:
    return d.readable(f"http://{site}").removeprefix("http://")


def day(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d}"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M}"


def first_and_last(visits: Sequence[Visit]) -> tuple[datetime, datetime]:
    """A crawl may hold pages from before its first recorded run."""
    starts = [visit.started_at for visit in visits]
    starts += [visit.content.first_at for visit in visits if visit.content.first_at]
    ends = [visit.ended_at for visit in visits]
    ends += [visit.content.last_at for visit in visits if visit.content.last_at]
    return min(starts), max(ends)


def collection_times(source: Source) -> list[datetime]:
    """Oldest first. It is empty if nothing was collected."""
    times = [at for visit in source.visits for at in (visit.content.first_at, visit.content.last_at)]
    return sorted(at for at in times if at)


def latest_result(source: Source) -> Visit:
    """A check judges single URLs, so it does not hide an earlier answer for the whole site."""
    whole_site = [visit for visit in source.visits if visit.kind != "check"]
    return (whole_site or source.visits)[-1]


def period(times: Sequence[datetime]) -> str:
    if not times:
        return ""
    first = day(times[0])
    last = day(times[-1])
    if first == last:
        return first
    return msg("{first} to {last}", first=first, last=last)


def count_text(count: int | None) -> str:
    return NO_FIGURE if count is None else f"{count:,}"


def seconds_text(seconds: float | None) -> str:
    return NO_FIGURE if seconds is None else duration_text(seconds)


def size_text(size: int | None, unsized: int = 0) -> str:
    if size is None or (unsized and not size):
        return NO_FIGURE
    if unsized:
        return msg("over {size}", size=bytes_text(size))
    return bytes_text(size)


def long_table(
    headings: Sequence[str], rows: Sequence[Sequence[d.Text]], numeric: Sequence[int], file: str
) -> list[d.Block]:
    """The first rows are open and the others folded, so that a long list does not bury the next section."""
    shown, more = d.at_most(MAX_ROWS, rows, msg("in {file}", file=file))
    blocks: list[d.Block] = [d.Table(headings, shown[:_OPEN_ROWS], numeric)]
    folded = shown[_OPEN_ROWS:]
    if folded:
        label = msg("{count:,} more", count=len(folded))
        blocks.append(d.Details(label, [d.Table(headings, folded, numeric)]))
    return blocks + more
