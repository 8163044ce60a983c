"""The questions that the gate asks. Blockers and cautions stop the pipeline; the rest are warnings."""

from typing import NamedTuple

from msgspec.structs import replace

from siterecon.auditor.analyzers import entry
from siterecon.auditor.analyzers.robots import checks as robots
from siterecon.auditor.analyzers.terms import checks as terms
from siterecon.auditor.analyzers.usage import checks as usage
from siterecon.model.finding import Finding, Rule, Severity
from siterecon.model.gate import Overstep, Place
from siterecon.model.messages import msg

UPDATE_BASELINE = msg("Run `siterecon gate --update-baseline` and commit the baseline.")
WATCH_A_RUN = msg("Correct that, or judge a run of the spider with `siterecon gate -- scrapy crawl NAME`.")
GO_LIVE = msg("Run the gate with the network, and update the baseline if you keep one.")


class Located(NamedTuple):
    finding: Finding
    at: Place
    url: str | None = None  # the request that it is about
    overstep: Overstep | None = None


PATH_OPEN = Rule(
    id="gate.path-open",
    severity=Severity.BLOCKER,
    reference="RFC 9309, section 2.2.2",
    why=msg("robots.txt says which paths each crawler may request."),
    advice=msg("Stop requesting it, or ask the owner for written permission and record that as a [[grant]]."),
)
KEEPS_PACE = Rule(
    id="gate.keeps-pace",
    severity=Severity.BLOCKER,
    why=msg("A stated delay or quota means one request at a time, and no faster than it says."),
)
KEEPS_HOURS = Rule(
    id="gate.keeps-hours",
    severity=Severity.BLOCKER,
    why=msg("Visit-time sets the hours in which a site may be crawled."),
)
SCORE_REACHED = Rule(
    id="gate.score-reached",
    severity=Severity.BLOCKER,
    why=msg("The policy sets the lowest audit score that it accepts."),
    advice=msg("Run `siterecon audit` on the site to see where it loses points, or lower min_score."),
)
PAGES_READ = Rule(
    id="gate.pages-read",
    severity=Severity.WARNING,
    why=msg("A page can carry a reservation of its own, in a header or a meta element."),
    advice=msg("List it in the site's paths, or judge a run. If it is new since the baseline, update that."),
)
COMPLETE = Rule(
    id="gate.complete",
    severity=Severity.INFO,
    why=msg("Once robots.txt has decided against a scraper, the site is asked for nothing more."),
    advice=msg("Run the gate again when the failures are fixed."),
)
BASELINE_COVERS = Rule(
    id="baseline.covers-policy",
    severity=Severity.BLOCKER,
    why=msg("An offline run knows only what the baseline holds, and a site's rules change."),
    advice=UPDATE_BASELINE,
)
UNCHANGED = Rule(
    id="baseline.unchanged",
    severity=Severity.BLOCKER,
    why=msg("Pull requests are judged from the baseline, so it must say what the site says."),
    advice=msg("Read the changes. {update_baseline}", update_baseline=UPDATE_BASELINE),
)
WAIVER_IN_FORCE = Rule(
    id="waiver.in-force",
    severity=Severity.BLOCKER,
    why=msg("A waiver has an end so that somebody looks again."),
    advice=msg("Look at the finding again, then set a new date or remove the waiver."),
)
WAIVER_USED = Rule(
    id="waiver.used",
    severity=Severity.WARNING,
    why=msg("A waiver that matches nothing today would hide a finding tomorrow."),
    advice=msg("Remove it, or correct its id or site."),
)
ACCEPTED_OCCURS = Rule(
    id="accepted.still-occurs",
    severity=Severity.WARNING,
    why=msg("A finding that was fixed and is still accepted could come back unnoticed."),
    advice=msg("Run the gate with --accept once it passes, and commit the file."),
)
SITE_DECLARED = Rule(
    id="scrapy.site-declared",
    severity=Severity.BLOCKER,
    why=msg("The gate reads the rules only of sites that the policy lists."),
    advice=msg("Add a [[site]] for each to the policy. `siterecon gate --init --policy new.toml` lists them all."),
)
START_URLS_KNOWN = Rule(
    id="scrapy.start-urls-known",
    severity=Severity.BLOCKER,
    why=msg("Without its start requests, the gate cannot tell which sites a spider crawls."),
    advice=WATCH_A_RUN,
)
OBEYS_ROBOTS = Rule(
    id="scrapy.obeys-robots",
    severity=Severity.BLOCKER,
    why=msg("A spider follows links that no policy lists, so it has to consult robots.txt itself."),
)
NAMES_AGENT = Rule(
    id="scrapy.names-agent",
    severity=Severity.BLOCKER,
    why=msg("The gate checks the rules for the policy's agent, which apply only if the spider goes by that name."),
)
KEEPS_DELAY = Rule(
    id="scrapy.keeps-delay",
    severity=Severity.BLOCKER,
    why=msg("Scrapy does not read Crawl-delay, and by default it shortens DOWNLOAD_DELAY at random by up to half."),
)
ONE_AT_A_TIME = Rule(
    id="scrapy.one-at-a-time",
    severity=Severity.BLOCKER,
    why=msg("A stated delay means one request at a time, and Scrapy's requests overlap when replies are slow."),
)

RUN_SITE_DECLARED = Rule(
    id="run.site-declared",
    severity=Severity.BLOCKER,
    why=SITE_DECLARED.why,
    advice=msg("Stop requesting it, or add a [[site]] for it to the policy."),
)
RUN_NAMES_AGENT = Rule(
    id="run.names-agent",
    severity=Severity.BLOCKER,
    why=msg("A site can set rules for a scraper only if the scraper goes by its own name."),
)
RUN_OBSERVED = Rule(
    id="run.observed",
    severity=Severity.BLOCKER,
    why=msg("A run shows nothing of a scraper that makes no request, and too little of one that fails."),
)
RUN_THROUGH_PROXY = Rule(
    id="run.through-proxy",
    severity=Severity.BLOCKER,
    why=msg("A connection that ignores the proxy variables fails in the gate, and would reach its site in production."),
)
RUN_ISOLATED = Rule(
    id="run.isolated",
    severity=Severity.BLOCKER,
    why=msg("Without a network namespace, a client that ignores the proxy variables reaches the sites unseen."),
    advice=msg("Run the gate on Linux, as root or with user namespaces allowed."),
)

# An audit only informs of terms that it could not look for; the gate cannot pass them.
TERMS_FOUND = replace(terms.FOUND, severity=Severity.CAUTION)
# A site that closes its own signal files cannot expect them to be read.
FILES_OPEN = replace(usage.FILES_OPEN, severity=Severity.WARNING)

# What a person can settle by reading. Paths and purposes take a grant, and nothing lowers a site's pace.
WAIVABLE = (
    TERMS_FOUND,
    terms.NO_RESTRICTION,
    usage.UNCONDITIONAL,
    usage.NO_OPERATOR_SHUT_OUT,
    usage.WELL_FORMED,
    entry.SAME_SITE,
    SCORE_REACHED,
)
WAIVABLE_IF_UNKNOWN = (
    SITE_DECLARED,
    START_URLS_KNOWN,
    OBEYS_ROBOTS,
    NAMES_AGENT,
    KEEPS_DELAY,
    ONE_AT_A_TIME,
    RUN_ISOLATED,
    RUN_THROUGH_PROXY,
)

# These say that the gate could not look, or that its own files are out of date. Accepting one would blind it.
_ABOUT_THE_GATE = (robots.REACHABLE, BASELINE_COVERS, UNCHANGED, WAIVER_IN_FORCE, RUN_OBSERVED, RUN_ISOLATED)
NEVER_ACCEPTED = {rule.id for rule in (*_ABOUT_THE_GATE, robots.MAY_BE_CONTACTED)}
# The requests that these findings name are only examples, so an accepted one is not tied to a path.
ABOUT_A_WHOLE_RUN = {rule.id for rule in (KEEPS_PACE, KEEPS_HOURS, RUN_NAMES_AGENT, RUN_SITE_DECLARED)}

RULES = {
    rule.id: rule
    for rule in (
        *(robots.GRANT_IN_FORCE, robots.MAY_BE_CONTACTED, entry.ADMITS_CRAWLERS, usage.PURPOSE_PERMITTED, FILES_OPEN),
        *(PATH_OPEN, KEEPS_PACE, KEEPS_HOURS, PAGES_READ, COMPLETE, RUN_SITE_DECLARED, RUN_NAMES_AGENT),
        *(WAIVER_USED, ACCEPTED_OCCURS, *_ABOUT_THE_GATE, *WAIVABLE, *WAIVABLE_IF_UNKNOWN),
    )
}
