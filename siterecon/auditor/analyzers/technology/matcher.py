"""Match fingerprints against one reply."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import SelectorSyntaxError

from siterecon.auditor.analyzers.technology.clues import Clues, gather_clues, is_markup
from siterecon.auditor.analyzers.technology.fingerprints import DomTest, Fingerprints, listed
from siterecon.auditor.analyzers.technology.patterns import Pattern, Sieve
from siterecon.formats.html import Page, attributes_of
from siterecon.model.exchange import Headers
from siterecon.model.messages import msg
from siterecon.model.technology import Technology

MAX_EVIDENCE = 3
MAX_QUOTE = 120
_MAX_TRIES = 20  # matches of one pattern that are looked at before the rest are taken for prose too
_SURE = 51  # Wappalyzer gives a pattern that needs a second one a confidence of 50 or less
# A generator's name ends before its version, a comment or an address.
_GENERATOR = re.compile(
    r"([^\W\d][\w.!+-]{1,29}(?: (?!v\d|version|by\b|http)[^\W\d][\w.!+-]{0,29}){0,3})(?:[ /]v?(\d[\d.]*))?"
)
_QUOTED_WHOLE = frozenset({"header", "meta", "script", "asset", "URL"})


class Sighting(NamedTuple):
    technology: str
    evidence: str
    version: str | None = None
    confidence: int = 100
    generator: bytes | None = None  # the content of the generator element, if it was seen there


Sightings = dict[str, list[Sighting]]  # by technology


def match_technologies(known: Fingerprints, url: str, headers: Headers, page: Page | None) -> list[Technology]:
    """Sorted by name."""
    sightings = list(_pattern_sightings(known, gather_clues(url, headers, page)))
    if page:
        sightings += _dom_sightings(known, page)
    found = _established(known, sightings)
    excluded: set[str] = set()
    for name in found:
        excluded.update(map(known.current_name, listed(known.by_name[name].excludes)))
    technologies = [_describe(known, name, found[name]) for name in found if name not in excluded]
    if page:
        technologies += _unknown_generators(page, found)
    return sorted(technologies, key=lambda technology: technology.name.casefold())


def _established(known: Fingerprints, sightings: list[Sighting]) -> Sightings:
    """The technologies that were seen surely enough and have what they require, and those that they imply."""
    seen: Sightings = {}
    confidence: Counter[str] = Counter()
    for sighting in sightings:
        seen.setdefault(sighting.technology, []).append(sighting)
        confidence[sighting.technology] += sighting.confidence
    sure = [name for name in seen if confidence[name] >= _SURE]
    found: Sightings = {}
    while True:
        ready = [name for name in sure if name not in found and _requirements_met(known, name, found)]
        if not ready:
            return found
        found |= {name: seen[name] for name in ready}
        _add_implied(known, found)


def _unknown_generators(page: Page, found: Sightings) -> list[Technology]:
    """A page that names its generator needs no fingerprint."""
    explained = {sighting.generator for sightings in found.values() for sighting in sightings}
    found_names = {name.casefold() for name in found}
    unknown = {}
    for content in map(str.strip, page.meta_values("generator")[:_MAX_TRIES]):
        text = content.encode(errors="replace")
        named = _GENERATOR.match(content)
        if not named or text in explained:
            continue
        name, version = named.groups()
        words = content.casefold().split()
        if name in found or found_names.intersection(words):
            continue
        evidence = msg("meta generator: {content}", content=_quote(text))
        unknown[name] = Technology(name=name, version=version, categories=["Generators"], evidence=[evidence])
    return list(unknown.values())


def _pattern_sightings(known: Fingerprints, clues: Clues) -> Iterator[Sighting]:
    for (place, name), values in clues.items():
        keys = [name]
        if place == "cookie":
            keys += [prefix + "*" for prefix in known.cookie_prefixes if name.startswith(prefix)]
        for key in keys:
            sieve = known.sieves.get((place, key))
            if sieve:
                yield from _sift(sieve, place, name, values)


def _sift(sieve: Sieve, place: str, name: str, values: list[str]) -> Iterator[Sighting]:
    """The first sighting of each pattern, or its first with a version."""
    best: dict[Pattern, Sighting] = {}
    for value in values:
        text = value.encode(errors="replace")
        for pattern in sieve.candidates(value):
            earlier = best.get(pattern)
            if earlier and (earlier.version or not pattern.has_version):
                continue
            sighting = _sight(pattern, place, name, text)
            if sighting and (not earlier or sighting.version):
                best[pattern] = sighting
    return iter(best.values())


def _sight(pattern: Pattern, place: str, name: str, text: bytes) -> Sighting | None:
    for match in islice(pattern.matches(text), _MAX_TRIES):
        if place == "markup" and not is_markup(text, *match.span()):
            continue
        quoted = text if place in _QUOTED_WHOLE else match[0]
        sighting = Sighting(
            pattern.technology, _evidence(place, name, quoted), pattern.version(match), pattern.confidence
        )
        if (place, name) == ("meta", "generator"):
            return sighting._replace(generator=text)
        return sighting
    return None


def _evidence(place: str, name: str, text: bytes) -> str:
    where = f"{place} {name}".strip()
    if place == "cookie" or name == "set-cookie":  # a cookie's value may be a credential
        return where
    return f"{where}: {_quote(text)}"


def _quote(text: bytes) -> str:
    """A long quotation loses its middle: a URL's host and file name say the most."""
    quote = " ".join(text.decode(errors="replace").split())
    if len(quote) <= MAX_QUOTE:
        return quote
    half = MAX_QUOTE // 2
    return f"{quote[: half - 1]}…{quote[-half:]}"


def _dom_sightings(known: Fingerprints, page: Page) -> Iterator[Sighting]:
    for technology, selector, test in known.selectors:
        for source, value in _dom_values(page, selector, test):
            sighting = _sight(Pattern(technology, source), "element", "", value.encode(errors="replace"))
            if sighting:
                yield sighting._replace(evidence=msg("element: {selector}", selector=_quote(selector.encode())))
                break


def _dom_values(page: Page, selector: str, test: DomTest) -> Iterator[tuple[str, str]]:
    """Each pattern of `test`, with a value of the selected elements to try it on."""
    try:
        elements = page.tree.select(selector)
    except SelectorSyntaxError:  # Wappalyzer, too, passes over a selector that it cannot parse
        return
    for element in elements[:_MAX_TRIES]:
        if test.exists is not None:
            yield test.exists, ""
        if test.text is not None:
            yield test.text, element.text
        attributes = attributes_of(element)
        for name, source in test.attributes.items():
            if name in attributes:
                yield source, attributes[name] or ""


def _requirements_met(known: Fingerprints, name: str, found: Sightings) -> bool:
    """Any one of the technologies or categories that a fingerprint requires will do."""
    fingerprint = known.by_name[name]
    technologies = listed(fingerprint.requires)
    categories = set(known.category_names(listed(fingerprint.requires_category)))
    if not technologies and not categories:
        return True
    for other in found:
        its_categories = known.category_names(known.by_name[other].cats)
        if other in technologies or categories.intersection(its_categories):
            return True
    return False


def _add_implied(known: Fingerprints, found: Sightings) -> None:
    names = list(found)
    for name in names:  # which grows, since what is implied may imply more
        for source in listed(known.by_name[name].implies):
            implication = Pattern(name, source)
            implied = known.current_name(implication.expression)
            if implied not in found and implied in known.by_name and implication.confidence >= _SURE:
                found[implied] = [Sighting(implied, msg("implied by {name}", name=name))]
                names.append(implied)


def _describe(known: Fingerprints, name: str, sightings: list[Sighting]) -> Technology:
    fingerprint = known.by_name[name]
    categories = known.category_names(fingerprint.cats)
    ranked = sorted(sightings, key=_parts_of_version, reverse=True)
    general_notes = (known.catalogue.notes.get(category) for category in categories)
    return Technology(
        name=name,
        version=ranked[0].version,
        categories=categories,
        evidence=list({sighting.evidence: None for sighting in ranked})[:MAX_EVIDENCE],
        crawl_note=fingerprint.note or next(filter(None, general_notes), ""),
    )


def _parts_of_version(sighting: Sighting) -> int:
    if not sighting.version:
        return 0
    return len(sighting.version.split("."))
