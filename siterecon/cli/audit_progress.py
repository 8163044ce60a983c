"""An audit's progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from siterecon.cli.output import console, is_watched
from siterecon.formats.quantities import duration_text
from siterecon.model.messages import msg
from siterecon.report.language import translate

if TYPE_CHECKING:
    from siterecon.auditor.probe import AuditProgress, OnProgress


@contextmanager
def audit_progress(site: str) -> Iterator["OnProgress | None"]:
    """Only where somebody is watching."""
    if not is_watched():
        yield None
        return
    from rich import progress

    columns = [
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(16),
        progress.TextColumn("{task.fields[left]}", markup=False),
    ]
    bar = progress.Progress(*columns, console=console(stderr=True), transient=True, refresh_per_second=4)
    task = bar.add_task(translate(msg("Auditing {site}", site=site)), total=None, left="")

    def update(now: "AuditProgress") -> None:
        duration = duration_text(max(1, round(now.seconds_left)))
        left = translate(msg("{why}, about {duration} left", why=now.why, duration=duration))
        bar.update(task, completed=now.requests_done, total=now.requests_done + now.requests_left, left=left)

    with bar:
        yield update
