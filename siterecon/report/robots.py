"""`siterecon robots` in the terminal."""

from rich.console import Group, RenderableType
from rich.table import Table

from siterecon.model.finding import Outcome
from siterecon.model.messages import msg
from siterecon.model.robots import Answer, RobotsAnswers, RobotsReport
from siterecon.report.console import Page, columns, text_view
from siterecon.report.findings import findings_table
from siterecon.report.sections.permissions import access_table
from siterecon.report.text import plain, verbatim

_VERDICTS = {True: (msg("allowed"), "green"), False: (msg("closed"), "red"), None: (msg("unknown"), "magenta")}


def robots_view(result: RobotsAnswers) -> RenderableType:
    parts: list[RenderableType] = [plain(result.robots.url, "bold")]
    if result.answers:
        parts += ["", _answers(result.answers)]
    elif result.robots.access:
        parts += ["", _access(result.robots)]
        parts += [plain(msg("Sitemap: {url}", url=url)) for url in result.robots.sitemaps[:10]]
    notable = result.findings
    if result.robots.state == "read":  # otherwise even a finding that passed says why there are no rules
        notable = [finding for finding in notable if finding.outcome is not Outcome.PASSED]
    if notable:
        parts += ["", findings_table(notable)]
    return Page(Group(*parts))


def _answers(answers: list[Answer]) -> Table:
    table = columns(msg("Agent"), "URL", msg("Verdict"), msg("Because"))
    for answer in answers:
        verdict = plain(*_VERDICTS[answer.allowed])
        reason = plain(_because(answer))
        table.add_row(verbatim(answer.agent), verbatim(answer.url), verdict, reason)
    return table


def _because(answer: Answer) -> str:
    if answer.allowed is None:
        return ""
    reason = msg("no rule matches")
    if answer.rule:
        reason = msg("line {line}: {rule}", line=answer.line, rule=answer.rule)
    if answer.grant:
        return msg("the grant {grant} lifts {reason}", grant=answer.grant, reason=reason)
    return reason


def _access(report: RobotsReport) -> Table:
    access = access_table(report.access)
    table = columns(*access.headings)
    for row in access.rows:
        table.add_row(*map(text_view, row))
    return table
