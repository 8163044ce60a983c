"""`siterecon verify` in the terminal."""

from itertools import islice

from rich.console import Group, RenderableType

from siterecon.formats.quantities import counted, duration_text
from siterecon.model.finding import Outcome
from siterecon.model.messages import msg
from siterecon.model.verification import Verification
from siterecon.report.console import Page
from siterecon.report.findings import findings_table
from siterecon.report.language import translate
from siterecon.report.text import plain, verbatim

_SHOWN = 10
OUTCOME_STYLES = {Outcome.PASSED: "bold green", Outcome.FAILED: "bold red", Outcome.UNKNOWN: "bold magenta"}


def verification_view(result: Verification) -> RenderableType:
    """The verdict comes last, where a long list leaves it in sight."""
    files = {file.name: file for file in result.files}
    parts: list[RenderableType] = []
    for breach in result.breaches:
        place = files[breach.file].place(breach.number)
        parts += [
            verbatim(f"{breach.kind} ", "red") + verbatim(breach.url, "bold"),
            plain(f"  {breach.detail}"),
            verbatim(f"  {breach.time}, {translate(breach.client)}, {translate(place)}", "dim"),
        ]
    unlisted = sum(result.counts.values()) - len(result.breaches)
    if unlisted:
        parts.append(plain(msg("and {unlisted:,} more; --limit lists more of them", unlisted=unlisted), "dim"))
    if len(result.clients) > 1:
        parts += ["", plain(msg("Breaches by client"), "bold")]
        parts += [verbatim(f"{count:>9,}  {name}") for name, count in islice(result.clients.items(), _SHOWN)]
        parts.append(plain(msg("To check one crawler alone, give --agent or --client."), "italic"))
    if result.findings:
        if parts:
            parts.append("")
        parts += [findings_table(result.findings), ""]
    parts += [
        plain(msg("Rules for {origin}: {source}", origin=origin, source=source), "dim")
        for origin, source in islice(result.rules.items(), _SHOWN)
    ]
    outcome = plain(result.outcome.upper(), OUTCOME_STYLES[result.outcome])
    parts.append(outcome + plain(f" {_tally(result)}"))
    return Page(Group(*parts))


def _tally(result: Verification) -> str:
    requests = counted(result.checked, "request")
    parts = [msg("{requests} checked", requests=requests)]
    if result.checked:
        duration = duration_text(result.resolution_seconds)
        parts = [msg("{requests} checked, with times exact to {duration}", requests=requests, duration=duration)]
    if result.unchecked:
        parts.append(msg("{count:,} not checked", count=result.unchecked))
    if result.left_out:
        parts.append(msg("{count:,} of other clients or sites left out", count=result.left_out))
    if result.subrequests:
        parts.append(msg("{count:,} that a browser made by itself left out", count=result.subrequests))
    return "; ".join(parts) + "."
