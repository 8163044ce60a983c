"""Findings that a team knows of and has accepted, so that only new ones stop the pipeline."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from siterecon.formats.urls import path_of
from siterecon.gate import rules
from siterecon.model.gate import Basis, Check, Status
from siterecon.model.messages import msg
from siterecon.storage.files import pretty_json, read_versioned, write_file

ACCEPTED_NAME = "siterecon.accepted.json"
ACCEPTED_SCHEMA = 1
RUN_LEEWAY = 0.2  # of the site's delay. The gaps that a run shows vary with the machine and the site


class Known(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A finding, without its line numbers and wording, which change while it stays the same."""

    id: str
    status: Status
    basis: Basis
    site: str = ""
    spider: str = ""
    path: str = ""  # without the query, which often holds a date or a page number
    quotes: tuple[str, ...] = ()  # the site's words
    cause: str = ""


class _Entry(Known, frozen=True):
    extent: float = 0


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    schema: int
    findings: list[_Entry]


Extents = dict[Known, float]  # how far each finding oversteps its limit


def read_accepted(path: Path) -> Extents:
    if not path.exists():
        return {}
    accepted = {}
    for entry in read_versioned(path, _File, msg("a list of accepted findings"), ACCEPTED_SCHEMA).findings:
        *fields, extent = astuple(entry)
        accepted[Known(*fields)] = extent
    return accepted


def write_accepted(path: Path, accepted: Extents) -> None:
    entries = [_Entry(**asdict(known), extent=extent) for known, extent in accepted.items()]
    entries.sort(key=astuple)
    write_file(path, pretty_json(_File(ACCEPTED_SCHEMA, entries)))


def extents_of(checks: list[Check]) -> Extents:
    """Of those that could be accepted."""
    extents: Extents = {}
    for check in checks:
        known = _known_as(check)
        if known:
            extents[known] = max(_extent(check), extents.get(known, 0))
    return extents


def apply_accepted(check: Check, accepted: Extents) -> Check:
    known = _known_as(check)
    if known is None or known not in accepted:
        return check
    tolerated = accepted[known]
    if check.basis is Basis.RUN:
        tolerated += RUN_LEEWAY
    if _extent(check) <= tolerated:
        return replace(check, status=Status.ACCEPTED)
    summary = check.finding.summary + " " + msg("That is worse than what was accepted.")
    return replace(check, finding=replace(check.finding, summary=summary))


def _known_as(check: Check) -> Known | None:
    """For a check that has not been merged. None if it does not stop the pipeline, or cannot be accepted."""
    finding = check.finding
    if not check.status.exit_code or finding.id in rules.NEVER_ACCEPTED:
        return None
    quotes = {citation.quote for citation in finding.citations if citation.quote}
    known = Known(finding.id, check.status, check.basis, check.site, quotes=tuple(sorted(quotes)))
    if check.spiders:
        known = replace(known, spider=check.spiders[0])
    if check.requests and finding.id not in rules.ABOUT_A_WHOLE_RUN:
        known = replace(known, path=path_of(check.requests[0]))
    if check.overstep:
        known = replace(known, cause=check.overstep.cause)
    return known


def _extent(check: Check) -> float:
    return check.overstep.extent if check.overstep else 0
