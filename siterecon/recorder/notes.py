"""What the readers of the folders hand in."""

from datetime import datetime
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from siterecon.formats.languages import primary_language
from siterecon.model.exchange import media_type_in
from siterecon.model.record import Amount, Content, Remark, Visit


class Notes(Struct):
    visits: list[Visit] = []
    problems: list[Remark] = []
    remarks: list[Remark] = []

    def problem(self, folder: Path, text: str) -> None:
        self.problems.append(Remark(str(folder), text))

    def remark(self, folder: Path, text: str) -> None:
        self.remarks.append(Remark(str(folder), text))


def count_item(
    content: Content, at: datetime, size: int | None, content_type: str | None, language: str | None = None
) -> None:
    content.items += 1
    content.bytes += size or 0
    if size is None:
        content.unsized += 1
    content.first_at = min(at, content.first_at or at)
    content.last_at = max(at, content.last_at or at)
    amount = content.types.setdefault(media_type_in(content_type or ""), Amount())
    amount.items += 1
    amount.bytes += size or 0
    if language:
        code = primary_language(language)
        content.languages[code] = content.languages.get(code, 0) + 1


def shortest_gap(spans: list[tuple[float, float]]) -> float | None:
    """From the end of one request's reply to the start of the next. Requests that overlap have a gap of 0."""
    ordered = sorted(spans)
    gaps = [start - end for (_, end), (start, _) in pairwise(ordered)]
    if not gaps:
        return None
    return round(max(0.0, min(gaps)), 4)
