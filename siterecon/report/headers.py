"""`siterecon headers` in the terminal: each request and reply as HTTPie prints them, then what they mean."""

from rich.console import Group, RenderableType
from rich.text import Text

from siterecon.model.exchange import Headers
from siterecon.model.headers import SAVED_URL, HeaderResult, Hop
from siterecon.model.messages import msg
from siterecon.report.console import Page
from siterecon.report.findings import findings_table
from siterecon.report.text import plain, verbatim

_STATUS_STYLES = {2: "bold green", 3: "bold yellow"}


def headers_view(result: HeaderResult) -> RenderableType:
    chain = result.headers.chain if result.headers else []
    hops = [Group(*_hop_lines(hop)) for hop in chain]
    return Page(*hops, findings_table(result.findings))


def _hop_lines(hop: Hop) -> list[Text]:
    lines = []
    if not hop.url.startswith(SAVED_URL):
        lines += [verbatim(f"GET {hop.url}", "bold"), *_field_lines(hop.request_headers), Text()]
    style = _STATUS_STYLES.get((hop.status or 0) // 100, "bold red")
    if hop.status:
        status = verbatim(f"HTTP {hop.status} {hop.reason}".strip(), style)
    else:
        status = plain(msg("No reply: {reason}", reason=hop.reason), style)
    if hop.elapsed_seconds is not None:
        took = msg("{milliseconds:.0f} ms", milliseconds=hop.elapsed_seconds * 1000)
        status.append(plain(f"  {took}", "not bold dim"))
    return [*lines, status, *_field_lines(hop.headers)]


def _field_lines(headers: Headers) -> list[Text]:
    return [Text.assemble(verbatim(name, "cyan"), ": ", verbatim(value), overflow="fold") for name, value in headers]
