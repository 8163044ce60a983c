"""How the site received the audit: its start page, any challenge, and what had to be left out."""

from msgspec.structs import replace

from siterecon.auditor.probe import Probe
from siterecon.formats.quantities import utc_text
from siterecon.formats.urls import site_of
from siterecon.formats.walls import find_wall
from siterecon.model.exchange import HELD_BACK, Exchange, Refusal
from siterecon.model.finding import Analysis, Citation, Finding, Rule, Severity
from siterecon.model.messages import msg
from siterecon.model.size import Size
from siterecon.model.statuses import is_try_later

ADMITS_CRAWLERS = Rule(
    id="entry.admits-crawlers",
    severity=Severity.BLOCKER,
    reference="RFC 9110, sections 15.5.2 and 15.5.3; RFC 7725",
    why=msg("A challenge, a login, a price or a legal block is the site saying no, and siterecon works around none."),
    advice=msg("Ask the owner for access, or use an API or feed that the site offers."),
)
START_PAGE_READ = Rule(
    id="entry.start-page-read",
    severity=Severity.CAUTION,
    why=msg("The start page holds the links to the terms and the page-level rules. Without it the audit is partial."),
    advice=msg("Check the start URL, and read the site's terms yourself."),
)
SAME_SITE = Rule(
    id="entry.same-site",
    severity=Severity.CAUTION,
    why=msg("The audit and the crawl follow the start URL to where it ends, which may be somebody else's site."),
    advice=msg("Check that this is the site that you mean."),
)
UNCHALLENGED = Rule(
    id="entry.unchallenged",
    severity=Severity.CAUTION,
    why=msg("A challenge on any page ends a crawl."),
    advice=msg("Ask the owner to let your crawler through."),
)
LINKS_OPEN = Rule(
    id="entry.links-open",
    severity=Severity.CAUTION,
    why=msg("A crawl follows no link that is marked nofollow, so it would end after the start page."),
    advice=msg("Ask the owner for written permission, and record it as a grant in siterecon.toml."),
)
COMPLETE = Rule(
    id="audit.complete",
    severity=Severity.INFO,
    why=msg("An audit makes at most 40 requests. After 60 seconds it reads only what the decision needs."),
    advice=msg("The list of requests names each one that was left out."),
)

DEMANDS = {401: msg("asks for a login"), 402: msg("asks for payment"), 451: msg("is blocked for legal reasons")}
_LEFT_OUT = HELD_BACK | {"wall"}


def refusal_in(reply: Exchange) -> str | None:
    """How a reply turns crawlers away, as a clause."""
    if not reply.status:
        return None
    wall = find_wall(reply.status, reply.headers, reply.body)
    if wall:
        return msg("is a bot challenge ({wall})", wall=wall)
    if reply.status not in DEMANDS:
        return None
    details = ", ".join(filter(None, [str(reply.status), reply.header("crawler-price")]))
    return f"{DEMANDS[reply.status]} ({details})"


def analyze(probe: Probe) -> Analysis[None]:
    return Analysis(None, judge_entry(probe))


def judge_entry(probe: Probe) -> list[Finding]:
    entry = probe.entry
    cited = Citation(probe.start_url)
    findings = []
    if entry.hops:
        asked = entry.hops[0].url
        if site_of(asked) != site_of(probe.start_url):
            summary = msg("{url} leads to another site, {start_url}.", url=asked, start_url=probe.start_url)
            findings.append(SAME_SITE.failed(summary, cited))
    if entry.final is None:
        return findings + _judge_unread(entry.refusal, cited)
    return [*findings, _judge_reply(probe, entry.final, cited)]


def _judge_reply(probe: Probe, reply: Exchange, cited: Citation) -> Finding:
    refusal = refusal_in(reply) or _challenge_in_browser(probe, reply)
    if refusal:
        return ADMITS_CRAWLERS.failed(msg("The start page {refusal}.", refusal=refusal), cited)
    if is_try_later(reply.status):
        summary = msg("The start page could not be read: {problem}.", problem=probe.entry.problem)
        return ADMITS_CRAWLERS.unknown(summary, cited, advice=msg("Try again later."))
    if not probe.entry.found:
        return START_PAGE_READ.failed(msg("The start page answered {status}.", status=reply.status), cited)
    return ADMITS_CRAWLERS.passed(msg("The start page answered with no challenge or login."), cited)


def _challenge_in_browser(probe: Probe, reply: Exchange) -> str | None:
    wall = probe.client.walls.get(site_of(reply.url))
    if probe.renderings and wall and wall.exchange is reply:
        return msg("is a bot challenge ({wall})", wall=wall.evidence)
    return None


def _judge_unread(refusal: Refusal | None, cited: Citation) -> list[Finding]:
    if refusal is None or refusal.reason in ("robots-unknown", "never-contact"):  # those have findings of their own
        return []
    summary = msg("The start page was not read: {detail}.", detail=refusal.detail)
    if refusal.reason in ("evidence", "stopped", "deadline"):
        return [ADMITS_CRAWLERS.unknown(summary, cited, advice=msg("Audit again."))]
    advice = ""
    if refusal.until:
        advice = msg("Audit again after {time}.", time=utc_text(refusal.until))
    return [START_PAGE_READ.unknown(summary, cited, advice=advice)]


def judge_nofollow(start_url: str, nofollow_links: list[str], size: Size) -> list[Finding]:
    is_listed = any(file.entries for file in size.sitemaps if file.kind != "feed")
    if is_listed or not nofollow_links:
        return []
    summary = msg("The start page asks crawlers not to follow its links (nofollow), and no sitemap was read.")
    return [LINKS_OPEN.failed(summary, Citation(start_url))]


def left_out(probe: Probe) -> list[Refusal]:
    refusals = list(probe.left_out)
    if probe.renderings:
        why = msg("loaded by a rendered page")
        refusals += [replace(refusal, why=why) for refusal in probe.renderings.refusals]
    return list({refusal.url: refusal for refusal in refusals if refusal.reason in _LEFT_OUT}.values())


def analyze_course(probe: Probe) -> Analysis[None]:
    """How the audit itself went: a challenge on the way, and requests that were left out. To be run last."""
    findings = []
    wall = probe.client.walls.get(site_of(probe.start_url))
    if wall and wall.exchange is not probe.entry.final and wall.exchange is not probe.rules.fetch.final:
        summary = msg(
            "{url} is a bot challenge ({evidence}); the audit asked no more.",
            url=wall.exchange.url,
            evidence=wall.evidence,
        )
        findings.append(UNCHALLENGED.failed(summary, Citation(wall.exchange.url)))
    missed = left_out(probe)
    if missed:
        names = ", ".join(dict.fromkeys(refusal.why for refusal in missed))
        findings.append(
            COMPLETE.unknown(msg("Left out, since {detail}: {names}.", detail=missed[0].detail, names=names))
        )
    return Analysis(None, findings)
