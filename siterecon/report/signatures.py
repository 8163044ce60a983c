"""`siterecon key` and `siterecon verify --key` in the terminal."""

from rich.console import Group, RenderableType

from siterecon.formats.quantities import utc_text
from siterecon.model.messages import msg
from siterecon.model.signing import PublishedKeys, SignatureCheck
from siterecon.report.console import Page
from siterecon.report.findings import findings_table
from siterecon.report.language import translate
from siterecon.report.text import clean, plain, verbatim
from siterecon.report.verify import OUTCOME_STYLES


def key_lines(published: PublishedKeys) -> list[str]:
    path, key_id = next(iter(published.key_ids.items()))
    if published.is_new:
        lines = [msg("Made the key {path}. Keep it secret, and out of version control.", path=path)]
    else:
        lines = [msg("Kept the key {path}.", path=path)]
    lines.append(msg("Key id: {id}", id=key_id))
    lines.append(msg("Public keys, to publish or hand out: {path}", path=published.directory))
    if published.expires is None:
        lines.append(msg("To sign requests too, run this again with --key-url https://YOUR-HOST."))
    else:
        lines += [
            msg("Serve that file at {url}", url=published.url),
            msg("Its response headers: {path}", path=published.headers),
            msg("Or, for nginx, include: {path}", path=published.nginx),
            msg("The headers expire on {date}. Run this again before then.", date=published.expires.date()),
        ]
    return [clean(translate(line)) for line in lines]


def signatures_view(checks: list[SignatureCheck]) -> RenderableType:
    parts: list[RenderableType] = []
    for check in checks:
        outcome = plain(check.outcome.upper(), OUTCOME_STYLES[check.outcome])
        parts.append(outcome + verbatim(f" {check.path}"))
        if check.signed_at:
            time = utc_text(check.signed_at.timestamp())
            parts.append(plain(msg("Signed by the key {id}.", id=check.key_id)))
            parts.append(
                plain(msg("Files covered: {count:,}. The signer's time: {time}.", count=check.files, time=time))
            )
        if check.findings:
            parts.append(findings_table(check.findings))
    return Page(Group(*parts))
