"""Whether the site reserves the policy's purpose on the paths that the scraper requests."""

from collections.abc import Callable, Iterator

from siterecon.auditor.analyzers.usage.checks import (
    MAX_NAMED,
    PURPOSE_PERMITTED,
    UNCONDITIONAL,
    no_operator_is_shut_out,
    signals_are_well_formed,
)
from siterecon.formats.quantities import counted
from siterecon.formats.urls import target_of
from siterecon.gate import rules
from siterecon.gate.policy import SitePolicy
from siterecon.gate.rules import Located
from siterecon.gate.snapshot import PageSeen, Snapshot, UsageSeen, limiting
from siterecon.model.finding import Citation, Finding
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Signal, Stance
from siterecon.permission import Permission

_AGAIN = msg("Run the gate again later.")
_ASK = msg("Ask the owner for written permission, and record that as a [[grant]].")


def judge_purpose(
    site: SitePolicy, snapshot: Snapshot, permission: Permission, settled: Callable[[str], bool]
) -> Iterator[Located]:
    """`settled(url)` says that a grant lifts the reservation there, or that the URL is closed or refused anyway."""
    purpose = site.purpose
    usage = snapshot.usage
    at = site.place("purpose")
    if purpose is Purpose.GENERAL:
        yield Located(PURPOSE_PERMITTED.passed(msg("No purpose is declared, so no reservation was looked for.")), at)
        return
    if usage is None or snapshot.purpose is not purpose:
        summary = msg("The baseline does not say whether {purpose} is reserved.", purpose=purpose)
        yield Located(rules.BASELINE_COVERS.unknown(summary), at)
        return

    urls = [url for url in site.requests if not settled(url)]
    pages_may_differ = not usage.pages or _has_signals_on_pages(usage, permission)
    found = []
    unseen = []
    for url in urls:
        page = usage.pages.get(url)
        signals = page.signals if page else _site_wide(permission, url)
        limit = limited_by(url, purpose, signals)
        if limit:
            found.append(Located(limit, site.requests[url], url))
        if limit and limit.id == PURPOSE_PERMITTED.id:
            continue
        if page and page.problem:
            found.append(Located(_unreadable(url, purpose, page), site.requests[url], url))
        elif page is None and pages_may_differ:
            found.append(Located(_unread(url), site.requests[url], url))
        elif page is None:
            unseen.append(url)
    shut_out = [signal for url in urls for signal in permission.lone_shut_out(url)]
    found += [Located(finding, at) for finding in no_operator_is_shut_out(purpose, shut_out)]
    found += [Located(finding, at) for finding in _judge_files(usage, purpose)]
    yield from found
    if unseen:
        yield Located(_only_site_wide(unseen, usage), site.requests[unseen[0]])
    answered = {located.finding.id for located in found}
    if site.requests and PURPOSE_PERMITTED.id not in answered:
        summary = msg("No reservation of {purpose} stands against these paths.", purpose=purpose)
        yield Located(PURPOSE_PERMITTED.passed(summary), at)


def _has_signals_on_pages(usage: UsageSeen, permission: Permission) -> bool:
    pages = usage.pages.items()
    return any(page.signals != _site_wide(permission, url) for url, page in pages)


def _site_wide(permission: Permission, url: str) -> list[Signal]:
    return limiting(permission.statement(url).signals)


def _unreadable(url: str, purpose: Purpose, page: PageSeen) -> Finding:
    summary = msg(
        "Whether {path} reserves {purpose} is not known: {problem}.",
        path=target_of(url),
        purpose=purpose,
        problem=page.problem,
    )
    advice = _ASK if page.is_closed_to_us else _AGAIN
    return PURPOSE_PERMITTED.unknown(summary, Citation(url), advice=advice)


def _unread(url: str) -> Finding:
    summary = msg(
        "{path} was not read, and on this site a page may carry a reservation of its own.", path=target_of(url)
    )
    return PURPOSE_PERMITTED.unknown(summary, advice=rules.PAGES_READ.advice)


def _only_site_wide(unseen: list[str], usage: UsageSeen) -> Finding:
    summary = msg(
        "Only site-wide signals were checked for {paths}, from {path}. Of {pages} read, none had a signal of its own.",
        paths=counted(len(unseen), "path"),
        path=target_of(unseen[0]),
        pages=counted(len(usage.pages), "page"),
    )
    return rules.PAGES_READ.unknown(summary)


def limited_by(url: str, purpose: Purpose, signals: list[Signal]) -> Finding | None:
    reserving = [signal for signal in signals if signal.stance is Stance.RESERVED]
    if reserving:
        cited = [*dict.fromkeys(signal.citation for signal in reserving)][:MAX_NAMED]
        if all(signal.presumed for signal in reserving):
            summary = msg(
                "The licence for {path} could not be read, and may reserve {purpose}.",
                path=target_of(url),
                purpose=purpose,
            )
            return PURPOSE_PERMITTED.unknown(summary, *cited, advice=_AGAIN)
        families = ", ".join(dict.fromkeys(signal.family for signal in reserving))
        return PURPOSE_PERMITTED.failed(
            msg(
                "The site reserves {purpose} for {path} ({families}).",
                purpose=purpose,
                path=target_of(url),
                families=families,
            ),
            *cited,
        )
    if signals:
        cited = [Citation(signal.citation.url, quote=signal.condition) for signal in signals[:MAX_NAMED]]
        return UNCONDITIONAL.failed(
            msg("The licence allows {purpose} for {path} only to some users.", purpose=purpose, path=target_of(url)),
            *cited,
        )
    return None


def _judge_files(usage: UsageSeen, purpose: Purpose) -> Iterator[Finding]:
    for file in usage.unread[:MAX_NAMED]:
        summary = msg(
            "{url}, which could reserve {purpose}, was not read: {why}.", url=file.url, purpose=purpose, why=file.why
        )
        yield PURPOSE_PERMITTED.unknown(summary, Citation(file.url), advice=_AGAIN)
    if usage.closed:
        summary = msg(
            "robots.txt closes {files} in which {purpose} could be reserved.",
            files=counted(len(usage.closed), "file"),
            purpose=purpose,
        )
        yield rules.FILES_OPEN.unknown(summary, *(Citation(file.url) for file in usage.closed[:MAX_NAMED]))
    yield from signals_are_well_formed(usage.faults)
