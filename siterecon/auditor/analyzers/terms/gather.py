"""Gather a site's terms from its home page's links and the comments in its robots.txt.

The readers take a while to load, so they are imported only once there is something to read.
"""

from msgspec.structs import replace

from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.auditor.analyzers.terms.links import TermsLink, terms_links
from siterecon.auditor.probe import Probe
from siterecon.formats.html import Page
from siterecon.model.messages import msg
from siterecon.model.terms import Clause, Terms, TermsDocument

MAX_DOCUMENTS = 10


def gather(probe: Probe) -> Terms:
    return with_robots_comments(_linked_terms(probe), probe)


def with_robots_comments(terms: Terms, probe: Probe) -> Terms:
    if b"#" not in probe.robots.data:
        return terms
    from siterecon.auditor.analyzers.terms.comments import read_comments

    found = read_comments(probe.robots.data, probe.robots_url)
    return replace(terms, clauses=terms.clauses + found.clauses, unsure=terms.unsure + found.unsure)


def _linked_terms(probe: Probe) -> Terms:
    if probe.home is None and probe.entry.found:
        return Terms(state="not read", reason=msg("the start page is not HTML"))
    if probe.home is None:
        reason = msg("the start page was not read ({problem})", problem=probe.entry.problem)
        return Terms(state="not read", reason=reason)
    links = terms_links(probe.home)[:MAX_DOCUMENTS]
    if links:
        return _read_links(probe, probe.home, links)
    if find_shell(probe.home):
        return Terms(state="not read", reason=msg("the start page is empty without JavaScript"))
    return Terms(state="not found")


def _read_links(probe: Probe, home: Page, links: list[TermsLink]) -> Terms:
    from siterecon.auditor.analyzers.terms.documents import read_documents

    documents: dict[str, TermsDocument] = {}
    clauses: list[Clause] = []
    unsure: list[Clause] = []
    for link, document in read_documents(probe, home, links):
        if document.url not in documents:  # two links may redirect to one document
            documents[document.url] = TermsDocument(url=document.url, label=link.label, problem=document.problem)
            clauses += document.found.clauses
            unsure += document.found.unsure
    if not documents:
        return Terms(state="not found")
    terms = Terms(state="read", documents=list(documents.values()), clauses=clauses, unsure=unsure)
    problems = [document.problem for document in terms.documents]
    if clauses or None in problems:
        return terms
    return replace(terms, state="not read", reason=problems[0])
