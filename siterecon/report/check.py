"""`siterecon check` in the terminal, and its verdicts as JSON Lines and CSV."""

import codecs
import csv
import gzip
import heapq
import io
import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import astuple
from rich.console import Group, RenderableType

from siterecon.formats.spreadsheet import safe_cell
from siterecon.model.check import Answer, CheckedSite, CheckSummary, Counts, LeftOut, UrlVerdict
from siterecon.model.errors import ExitCode
from siterecon.model.messages import msg
from siterecon.report import document as d
from siterecon.report.console import Page, blocks_view, text_view, verdict_view
from siterecon.report.text import clean_json
from siterecon.storage.checks import VERDICTS_NAME, Check

_TONES: dict[Answer, d.Tone] = {
    Answer.ALLOWED: "good",
    Answer.CLOSED: "bad",
    Answer.RESERVED: "bad",
    Answer.UNKNOWN: "unknown",
}
_SHOWN_SITES = 15
_SHOWN_CAUSES = 3
_PIECE_BYTES = 1 << 20
_PIECE_ROWS = 4096
_CONTROL = re.compile(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def verdicts_as_json(check: Check) -> Iterator[bytes]:
    with gzip.open(check.folder / VERDICTS_NAME) as file:
        while True:
            piece = file.read(_PIECE_BYTES) + file.readline()  # whole lines, so that no character is cut
            if not piece:
                return
            yield clean_json(piece)


def verdicts_as_csv(check: Check) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _csv_lines([UrlVerdict.__struct_fields__])
    rows = map(astuple, check)
    while batch := list(islice(rows, _PIECE_ROWS)):
        yield _csv_lines(batch)


def _csv_lines(rows: list[tuple[object, ...]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return _CONTROL.sub("\ufffd", text.getvalue()).encode()


def check_view(check: Check) -> RenderableType:
    summary = check.summary
    affected = (site for site in check.sites() if site.left_out)
    sites = heapq.nlargest(_SHOWN_SITES + 1, affected, key=lambda site: site.counts.total - site.counts.allowed)
    groups = list(map(_site_view, sites[:_SHOWN_SITES]))
    if len(sites) > _SHOWN_SITES:
        groups.append(text_view(d.muted(msg("These sites lose the most records. sites.jsonl has them all."))))
    verdict = verdict_view(_verdict(summary), summary.file)
    facts = blocks_view(_facts(summary))
    return Page(*groups, Group(verdict, facts))


def _verdict(summary: CheckSummary) -> d.Verdict:
    badges = {
        ExitCode.OK: d.Badge(msg("Allowed"), "good"),
        ExitCode.REFUSED: d.Badge(msg("Not all allowed"), "bad"),
        ExitCode.UNDETERMINED: d.Badge(msg("Not all known"), "unknown"),
    }
    headline = msg(
        "{allowed:,} of {total:,} URLs are allowed to {agent} for the purpose {purpose}.",
        allowed=summary.counts.allowed,
        total=summary.counts.total,
        agent=summary.agent,
        purpose=summary.purpose,
    )
    return d.Verdict(badges[summary.exit_code], headline, [])


def _facts(summary: CheckSummary) -> list[d.Block]:
    if summary.pages:
        read = msg("Each site's files, and each open page.")
    else:
        read = msg("Each site's files. --pages also finds what a page itself reserves.")
    return d.facts(
        (msg("URLs"), _tally(summary.counts)),
        (msg("Bad lines"), f"{summary.bad_lines:,}" if summary.bad_lines else None),
        (msg("Column"), summary.column),
        (msg("Sites"), f"{summary.sites:,}"),
        (msg("Requests"), f"{summary.requests:,}"),
        (msg("Read"), read),
        (msg("Kept in"), summary.kept_in),
    )


def _site_view(site: CheckedSite) -> RenderableType:
    causes = [
        d.Note(d.Badge(f"{cause.records:,} {cause.verdict}", _TONES[cause.verdict]), _source(cause))
        for cause in site.left_out[:_SHOWN_CAUSES]
    ]
    heading = [d.strong(site.site), "  ", *_tally(site.counts)]
    return Group(text_view(heading), blocks_view(causes))


def _source(cause: LeftOut) -> d.Inline:
    """Why a URL is unknown is in our words. Why it is closed or reserved is in the site's."""
    source = d.readable(cause.source)
    return source if cause.verdict is Answer.UNKNOWN else d.verbatim(source)


def _tally(counts: Counts) -> list[d.Inline]:
    badges = []
    for answer in Answer:
        records = getattr(counts, answer)
        if records:
            badges.append(d.Badge(f"{records:,} {answer}", _TONES[answer]))
    return d.joined(badges)
