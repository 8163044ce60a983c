"""Snapshots saved beside the policy, and how the site has drifted from them."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct

from siterecon.auditor.planning.diff import rules_by_meaning
from siterecon.formats.quantities import counted
from siterecon.gate import rules
from siterecon.gate.policy import SitePolicy
from siterecon.gate.snapshot import Excerpt, Snapshot, UsageSeen
from siterecon.model.finding import Citation, Finding
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Signal
from siterecon.storage.files import pretty_json, read_versioned, write_file

BASELINE_NAME = "siterecon.baseline.json"
BASELINE_SCHEMA = 1
MAX_CHANGES = 20  # quoted in one finding

_Said = dict[object, Citation]  # keyed by meaning, so that a line that has only moved or been respelt is the same


class Baseline(Struct, frozen=True, forbid_unknown_fields=True):
    schema: int
    sites: list[Snapshot]

    def of(self, site: SitePolicy) -> Snapshot | None:
        """One taken for another purpose still holds the paths, the pace and the terms."""
        held = [snapshot for snapshot in self.sites if _is_of(snapshot, site)]
        return max(held, key=lambda snapshot: _fit(snapshot, site), default=None)


def _is_of(snapshot: Snapshot, site: SitePolicy) -> bool:
    return snapshot.url == site.url and snapshot.agent.lower() == site.identity.agent.lower()


def _fit(snapshot: Snapshot, site: SitePolicy) -> tuple[bool, int]:
    """Several scrapers may be declared for one site. The best snapshot has this one's purpose and most of its pages."""
    pages = [url for url in site.requests if snapshot.page(url) is not None]
    return snapshot.purpose is site.purpose, len(pages)


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        return Baseline(BASELINE_SCHEMA, [])
    return read_versioned(path, Baseline, msg("a baseline"), BASELINE_SCHEMA)


def write_baseline(path: Path, snapshots: list[Snapshot]) -> None:
    write_file(path, pretty_json(Baseline(BASELINE_SCHEMA, snapshots)))


def why_unusable(snapshot: Snapshot, today: date, max_days: int) -> str | None:
    age = (today - snapshot.taken).days
    if age > max_days:
        return msg(
            "The baseline is too old: it was taken {days} ago, and baseline_days is {max_days}.",
            days=counted(age, "day"),
            max_days=max_days,
        )
    if age < -1:
        return msg("The baseline is dated {taken}, which is in the future.", taken=snapshot.taken)
    return None


def judge_drift(saved: Snapshot, fresh: Snapshot) -> Finding:
    """Compares only what both readings settled, so that an outage is not taken for a change."""
    before = dict(_statements(saved))
    changes = []
    for subject, said_now in _statements(fresh):
        if subject not in before:
            continue
        for key, cited in said_now.items():
            if key not in before[subject]:
                changes.append(Citation(cited.url, cited.line, cited.quote or cited.heading, "new"))
        for key, cited in before[subject].items():
            if key not in said_now:
                changes.append(Citation(cited.url, None, cited.quote or cited.heading, "gone"))
    if not changes:
        return rules.UNCHANGED.passed(msg("What was read is as it was on {taken}.", taken=saved.taken))
    summary = msg(
        "The site's rules have drifted from the baseline of {taken}: {changes}.",
        taken=saved.taken,
        changes=counted(len(changes), "change"),
    )
    return rules.UNCHANGED.failed(summary, *changes[:MAX_CHANGES])


def _statements(snapshot: Snapshot) -> Iterator[tuple[str, _Said]]:
    """Each subject that the reading settled, with what the site says on it."""
    for origin, lines in snapshot.robots.items():
        yield origin, _said_in_robots(Excerpt(origin, lines))
    if snapshot.usage and not snapshot.usage.unread:
        yield from _usage_statements(snapshot.usage, snapshot.purpose)
    terms = snapshot.terms
    if terms and terms.state != "not read":
        unread = sorted(document.url for document in terms.documents if document.problem)
        clauses = [*terms.clauses, *terms.unsure]
        # Two readings of the terms are comparable only if the same documents were missing from both.
        yield f"terms-{unread}", {clause.quote: Citation(clause.url, quote=clause.quote) for clause in clauses}
        quota: _Said = {}
        if snapshot.quota:
            quota[snapshot.quota.seconds] = snapshot.quota.citation
        yield "quota", quota


def _said_in_robots(excerpt: Excerpt) -> _Said:
    said: _Said = {}
    for meaning, (_, rule) in rules_by_meaning(excerpt.robots).items():
        said[meaning] = excerpt.cite(rule.line or 0)
    for window, record in excerpt.robots.visit_times("*"):
        said[window] = excerpt.cite(record.line)
    stated_delay = excerpt.robots.stated_delay("*")
    if stated_delay:
        seconds, record = stated_delay
        said[seconds] = excerpt.cite(record.line)
    return said


def _usage_statements(usage: UsageSeen, purpose: Purpose) -> Iterator[tuple[str, _Said]]:
    """First what the site-wide files declare, then what each page adds."""
    in_files: _Said = {}
    site_wide = set()
    for file in usage.files:
        for declared in file:
            in_files[declared.path, _meaning(declared.signal)] = declared.signal.citation
            site_wide.add(declared.signal)
    yield purpose, in_files
    for url, page in usage.pages.items():
        if not page.problem:
            own = [signal for signal in page.signals if signal not in site_wide]
            yield f"{purpose} {url}", {_meaning(signal): signal.citation for signal in own}


def _meaning(signal: Signal) -> tuple[str, str, str]:
    return signal.family, signal.stance, signal.condition
