"""`siterecon owner` in the terminal."""

from rich.console import RenderableType

from siterecon.model.finding import Outcome
from siterecon.model.owner import OwnerResult
from siterecon.report.console import Page, labelled, text_view
from siterecon.report.findings import findings_table
from siterecon.report.sections.site import owner_facts
from siterecon.report.text import plain


def owner_view(result: OwnerResult) -> RenderableType:
    rows = [(plain(label, "bold"), text_view(value)) for label, value in owner_facts(result.owner)]
    facts = labelled(rows)
    notable = [finding for finding in result.findings if finding.outcome is not Outcome.PASSED]
    return Page(facts, findings_table(notable) if notable else None)
