"""A site's earlier audits. Each keeps its files in `history/`; the bodies of all stay in `evidence/bodies/`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from siterecon.storage.files import exclusive
from siterecon.storage.results import AUDIT_NAME, PLAN_NAME, SIGNATURE_NAME

HISTORY_FOLDER = "history"

_WAIT_SECONDS = 60.0
_ENTRY = re.compile(r"(\d+)-\d{8}T\d{6}Z")
# audit.json marks a finished audit, so it leaves first.
AUDIT_FILES = (AUDIT_NAME, PLAN_NAME, "report.md", "report.html", "evidence/manifest.json", "evidence/manifest.sha256")


class _Plan(msgspec.Struct):
    created: datetime


class _Dated(msgspec.Struct):
    plan: _Plan


def entries_in(history: Path) -> list[Path]:
    """The oldest first."""
    numbered = []
    for path in history.glob("*"):
        found = _ENTRY.fullmatch(path.name)
        if found:
            numbered.append((int(found[1]), path))
    return [path for _, path in sorted(numbered)]


def next_entry(history: Path, moment: datetime) -> Path:
    """The number gives the order, which the time does not: a replay has the time of its source."""
    earlier = entries_in(history)
    number = 1
    if earlier:
        latest, _, _ = earlier[-1].name.partition("-")
        number += int(latest)
    return history / f"{number:04d}-{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def earlier_audits(audit_folder: Path) -> list[Path]:
    """The folders of the finished audits before the one in `audit_folder`, the oldest first."""
    entries = entries_in(audit_folder / HISTORY_FOLDER)
    return [entry for entry in entries if (entry / AUDIT_NAME).is_file()]


def latest_folder(audit_folder: Path) -> Path:
    """The site's own folder, given that or the folder of one of its earlier audits."""
    whole = audit_folder.resolve()
    if whole.parent.name == HISTORY_FOLDER and _ENTRY.fullmatch(whole.name):
        return whole.parent.parent
    return audit_folder


@contextmanager
def making_room(audit_folder: Path) -> Iterator[None]:
    """Move the folder's audit into its history, and keep other writers out until the new one is written."""
    with exclusive(audit_folder / ".lock", _WAIT_SECONDS):
        _retire(audit_folder)
        yield


def _retire(audit_folder: Path) -> None:
    """If this is cut short, the next call finishes the move."""
    moving = audit_folder / HISTORY_FOLDER / "moving"
    for name in (*AUDIT_FILES, SIGNATURE_NAME):
        if (audit_folder / name).exists():
            (moving / name).parent.mkdir(parents=True, exist_ok=True)
            (audit_folder / name).replace(moving / name)
    if moving.exists():
        moving.rename(next_entry(moving.parent, _time_of(moving)))


def _time_of(entry: Path) -> datetime:
    try:
        return msgspec.json.decode((entry / AUDIT_NAME).read_bytes(), type=_Dated).plan.created
    except (FileNotFoundError, msgspec.DecodeError):
        return datetime.now(UTC)
