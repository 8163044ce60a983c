"""Joins each site's journal with the dataset's records, and counts."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path

import msgspec

from siterecon.datasets.journal import Judged, RulesRead, read_journal
from siterecon.datasets.spool import Row
from siterecon.model.check import Answer, CheckedSite, Counts, LeftOut, RulesInForce, UrlVerdict
from siterecon.model.identity import Visitor
from siterecon.permission.grants import grants_for_site

_SHOWN_CAUSES = 20
_COUNTED_CAUSES = 1000  # a page's own reservation names the page, so there may be as many causes as URLs

_encode = msgspec.json.Encoder().encode


def bad_verdicts(rows: Iterator[Row], checked_at: str) -> Iterator[tuple[int, bytes]]:
    for _, problem, line, text in rows:
        yield line, _encode(UrlVerdict(text or "", Answer.UNKNOWN, problem, checked_at, line))


class SiteTally:
    def __init__(self) -> None:
        self.counts = Counts()
        self.requests = 0
        self.bytes = 0
        self._rules: list[RulesInForce] = []
        self._causes: Counter[tuple[Answer, str]] = Counter()

    def verdicts(self, rows: Iterator[Row], journal: Path, otherwise: Judged) -> Iterator[tuple[int, bytes]]:
        """Each record's line and its verdict as JSON. URLs that the journal lacks get `otherwise`."""
        by_url = groupby(rows, itemgetter(1))
        for (url, records), judged in zip(by_url, self._judged(journal, otherwise), strict=False):
            for _, _, line, text in records:
                self._count(judged)
                yield line, _encode(UrlVerdict(text or url, judged.verdict, judged.source, judged.checked_at, line))

    def result(self, site: str, url: str, visitor: Visitor) -> CheckedSite:
        causes = self._causes.most_common(_SHOWN_CAUSES)
        return CheckedSite(
            site=site,
            agent=visitor.identity.agent,
            purpose=visitor.purpose,
            counts=self.counts,
            left_out=[LeftOut(verdict, source, records) for (verdict, source), records in causes],
            rules=self._rules,
            grants=grants_for_site(visitor.grants, url),
            requests=self.requests,
            bytes=self.bytes,
        )

    def _judged(self, journal: Path, otherwise: Judged) -> Iterator[Judged]:
        for line in read_journal(journal):
            if isinstance(line, RulesRead):
                self._rules.append(line.rules)
            else:
                self.requests += line.requests
                self.bytes += line.bytes
                yield line
        yield from repeat(otherwise)

    def _count(self, judged: Judged) -> None:
        self.counts.add(judged.verdict)
        if judged.verdict is Answer.ALLOWED:
            return
        cause = judged.verdict, judged.source
        if cause in self._causes or len(self._causes) < _COUNTED_CAUSES:
            self._causes[cause] += 1
