"""Fetch the documents that a page names as terms, and read those that can be read."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml.detect import detect_language

from siterecon.auditor.analyzers.technology.shells import find_shell
from siterecon.auditor.analyzers.terms.clauses import Passages, read_blocks
from siterecon.auditor.analyzers.terms.links import TermsLink, terms_links
from siterecon.auditor.analyzers.terms.vocabulary import LANGUAGES
from siterecon.auditor.probe import Probe
from siterecon.formats.blocks import page_blocks, text_blocks
from siterecon.formats.decoding import decode_markup
from siterecon.formats.html import Page
from siterecon.formats.languages import primary_language
from siterecon.model.exchange import Exchange, Fetch
from siterecon.model.messages import msg
from siterecon.model.statuses import GONE_STATUSES

MAX_FETCHED = 3
MAX_BYTES = 2 * 1024 * 1024

_MAX_REDIRECTS = 5  # to the earlier documents; after more, the rest of the audit needs the requests
_MIN_PROSE_LENGTH = 200  # characters outside links; a page with fewer may only frame or list the terms
_DECLARED_LANGUAGES = (*LANGUAGES, "cn", "jp")  # the country is often given by mistake
_DETECTED_LANGUAGES = ("eng", "cmn", "jpn", "deu", "fra", "spa")  # LANGUAGES, in ISO 639-3
_SURE_OF_LANGUAGE = 0.9


class Document(NamedTuple):
    url: str
    problem: str | None  # why more may have gone unseen
    found: Passages = Passages([], [])


def read_documents(probe: Probe, home: Page, links: list[TermsLink]) -> Iterator[tuple[TermsLink, Document]]:
    fetched = redirects = 0
    for link in links:
        if link.url is None:
            yield link, _read_dialog(home)
        elif not probe.may_follow(probe.entry.hops[-1]):
            yield link, Document(link.url, msg("the start page asks crawlers not to follow its links"))
        elif fetched >= MAX_FETCHED:
            yield link, Document(link.url, msg("an audit reads {count} documents of terms", count=MAX_FETCHED))
        elif redirects > _MAX_REDIRECTS:
            yield link, Document(link.url, msg("the redirects to other documents of terms took too many requests"))
        else:
            fetch = probe.get(link.url, msg("terms of service"), offsite=True, max_bytes=MAX_BYTES)
            if fetch.hops:
                fetched += 1
                redirects += len(fetch.hops) - 1
            is_gone = fetch.final is not None and fetch.final.status in GONE_STATUSES
            if link.is_main or not is_gone:  # a notice that does not exist holds no terms
                yield link, _read(probe, home, link.url, fetch, links)


def _read_dialog(home: Page) -> Document:
    """The text of a dialog is often in the page already."""
    found = read_blocks(page_blocks(home), home.url)
    if found.clauses:
        return Document(home.url, None, found)
    return Document(home.url, msg("only a script can follow the link to the terms"))


def _read(probe: Probe, home: Page, url: str, fetch: Fetch, links: list[TermsLink]) -> Document:
    exchange = fetch.found
    if exchange is None:
        return Document(url, fetch.problem)
    page = probe.page(exchange)
    if page is None:
        return _read_file(exchange)
    is_home = page.url == home.url or page.source == home.source
    if is_home and url != home.url:
        return Document(url, msg("it answered with the home page"))
    found = read_blocks(page_blocks(page), page.url)
    problem = _cut(exchange)
    if not (problem or found.clauses):
        problem = _why_unreadable(page, links)
    return Document(page.url, problem, found)


def _read_file(exchange: Exchange) -> Document:
    if exchange.body.startswith(b"%PDF") or exchange.media_type == "application/pdf":
        return Document(exchange.url, msg("it is a PDF"))
    if not exchange.media_type:
        return Document(exchange.url, msg("it is of no declared type, not a page"))
    if exchange.media_type not in ("text/plain", "text/markdown"):
        return Document(exchange.url, msg("it is {media_type}, not a page", media_type=exchange.media_type))
    _, text = decode_markup(exchange.header("content-type"), exchange.body)
    blocks = text_blocks(text)
    if not blocks:
        return Document(exchange.url, msg("it is empty"))
    found = read_blocks(blocks, exchange.url)
    problem = _cut(exchange)
    if not (problem or found.clauses):
        problem = _strange_language(text)
    return Document(exchange.url, problem, found)


def _cut(exchange: Exchange) -> str | None:
    if exchange.truncated:
        return msg("it goes on past the limit of {size} MiB", size=MAX_BYTES // 2**20)
    return None


def _why_unreadable(page: Page, links: list[TermsLink]) -> str | None:
    """Why finding no clause on this page says nothing about the terms."""
    if find_shell(page):
        return msg("it is empty without JavaScript")
    link_length = sum(len(text) for _, text in page.anchors)
    prose_length = sum(map(len, page.text_runs)) - link_length
    if prose_length < _MIN_PROSE_LENGTH:
        if page.tree.select_one("iframe, frame, embed, object"):
            return msg("its text is in an embedded document")
        known = {page.url, None, *(link.url for link in links)}
        further = [link for link in terms_links(page) if link.url not in known]
        if any(link.is_main for link in further):
            return msg("it only lists other documents")
        if prose_length <= 0 or page.tree.select_one("script[src]"):  # a menu and a footer around an empty middle
            return msg("it has almost no text of its own")
    declared = primary_language(page.language)
    if len(declared) == 2 and declared not in _DECLARED_LANGUAGES:
        return _cannot_read(declared)
    return _strange_language(" ".join(page.text_runs))


def _strange_language(text: str) -> str | None:
    """Many pages declare no language, or the English of their template."""
    if len(text) < _MIN_PROSE_LENGTH:
        return None
    detected = detect_language(text)
    if detected.language is None or detected.confidence < _SURE_OF_LANGUAGE:
        return None
    if detected.language in _DETECTED_LANGUAGES:
        return None
    return _cannot_read(detected.language)


def _cannot_read(language: str) -> str:
    return msg('it is in a language ("{language}") whose clauses siterecon cannot recognise', language=language)
