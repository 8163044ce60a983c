"""The summary of `run` for people."""

from typing import TYPE_CHECKING

from siterecon.formats.quantities import counted, duration_text
from siterecon.model.messages import msg
from siterecon.model.run import RunCounts, RunSummary
from siterecon.proxy.running import not_isolated_text
from siterecon.report import document as d

if TYPE_CHECKING:
    from rich.console import RenderableType


def run_view(summary: RunSummary) -> "RenderableType":
    from siterecon.report.console import LABEL_WIDTH, Page, blocks_view, verdict_view

    groups = (_facts(summary), _refusals(summary.counts), _cautions(summary))
    views = [blocks_view(blocks, LABEL_WIDTH) for blocks in groups if blocks]
    return Page(verdict_view(_verdict(summary), summary.program), *views)


def direct_advice() -> str:
    """For the clients that ignore the proxy variables."""
    return msg(
        "Give aiohttp's ClientSession trust_env=True. In place of urllib3's PoolManager, use "
        "ProxyManager(os.environ[\"https_proxy\"]). For Node's fetch use Node 24 or later, or undici's "
        "EnvHttpProxyAgent. Open a database of your own with --allow HOST:PORT."
    )


def _verdict(summary: RunSummary) -> d.Verdict:
    if summary.interrupted:
        badge = d.Badge(msg("Interrupted"), "caution")
    elif summary.exit_code:
        badge = d.Badge(msg("Failed"), "bad")
    else:
        badge = d.Badge(msg("Finished"), "good")
    headline = msg(
        "The command exited with {code} after {duration}.",
        code=summary.exit_code,
        duration=duration_text(summary.seconds),
    )
    return d.Verdict(badge, headline, [])


def _facts(summary: RunSummary) -> list[d.Block]:
    counts = summary.counts
    if not counts.requests:
        return d.facts((msg("Requests"), msg("None came to the proxy.")))
    requests = msg(
        "{requests:,} for {hosts}: {sent:,} sent, {refused:,} refused or withheld.",
        requests=counts.requests,
        hosts=counted(counts.hosts, "host"),
        sent=counts.sent,
        refused=sum(group.count for group in counts.refused),
    )
    rows: list[tuple[str, d.Text | None]] = [(msg("Requests"), requests)]
    statuses = [f"{count:,} × {status}" for status, count in sorted(counts.statuses.items())]
    rows.append((msg("Replies"), ", ".join(statuses)))
    if counts.failed:
        text = msg("{count:,} got no reply. The first: {error}.", count=counts.failed, error=counts.first_error)
        rows.append((msg("Failed"), text))
    if counts.sent:
        text = msg("The longest wait for a turn was {duration}.", duration=duration_text(counts.longest_wait_seconds))
        rows.append((msg("Pace"), text))
    if counts.renamed:
        text = msg("Your agent's name was put into {count:,} of the User-Agents.", count=counts.renamed)
        rows.append((msg("Name"), text))
    return d.facts(*rows)


def _refusals(counts: RunCounts) -> list[d.Block]:
    notes: list[d.Block] = []
    for group in counts.refused:
        text = msg(
            "{count:,} × {reason}, such as {url}: {detail}.",
            count=group.count,
            reason=group.reason,
            url=d.readable(group.url),
            detail=group.detail,
        )
        notes.append(d.Note(d.Badge(msg("refused"), "bad"), text))
    return notes


def _cautions(summary: RunSummary) -> list[d.Block]:
    texts = []
    if summary.why_not_isolated:
        texts.append(not_isolated_text(summary.why_not_isolated))
    if summary.went_direct:
        texts.append(msg("Something tried to connect without the proxy, and failed. A browser does that by itself."))
    if summary.went_direct or (not summary.isolated and not summary.counts.requests):
        texts.append(direct_advice())
    if summary.distrusted_at:
        texts.append(
            msg(
                "The command turned down the proxy's certificate for {host}. Have it trust the file that "
                "SSL_CERT_FILE names. siterecon verifies the site's own certificate.",
                host=summary.distrusted_at,
            )
        )
    return [d.Note(d.Badge(msg("caution"), "caution"), text) for text in texts]
