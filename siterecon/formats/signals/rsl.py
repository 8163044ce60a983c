"""Really Simple Licensing 1.0: an XML document of licences for path patterns."""

from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from siterecon.formats.signals.reading import MAX_QUOTE_LENGTH, PURPOSES, Reading, as_pattern, cite
from siterecon.formats.urls import canonical, site_of, target_of
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Stance

_NS = "{https://rslstandard.org/rsl}"
_TERMS = frozenset(_NS + name for name in ("permits", "prohibits", "payment", "reporting", "legal"))
_LIST_TYPES = ("usage", "user", "geo")
# The usage tokens that speak to each purpose, narrowest first.
_USAGES = {
    Purpose.SEARCH: ("search", "all"),
    Purpose.RESEARCH: ("all",),
    Purpose.COMMERCIAL: ("all",),
    Purpose.AI_INPUT: ("ai-input", "ai-all", "all"),
    Purpose.AI_TRAINING: ("ai-train", "ai-all", "all"),
}
_OLD_USAGES = {"train-ai": "ai-train", "train-genai": "ai-train", "ai-use": "ai-input", "ai-summarize": "ai-input"}
_KNOWN_USAGES = {"ai-index", *(token for tokens in _USAGES.values() for token in tokens)}

# Licences for one path are alternative offers. Of the kinds that they make, the first in this order decides.
_Kind = Literal["prohibited", "allowed", "silent", "withheld"]
_STANCES: dict[_Kind, Stance | None] = {
    "prohibited": Stance.RESERVED,
    "allowed": Stance.ALLOWED,
    "silent": None,
    "withheld": Stance.RESERVED,
}


class _Offer(NamedTuple):
    kind: _Kind
    quote: str = ""
    note: str = ""
    condition: str = ""


class _NoDoctype(TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise ParseError(msg("it has a DOCTYPE"))


def unlicensed(why: str, citation: Citation, *, presumed: bool = False) -> Reading:
    """Content that names a licence but gives no valid one is licensed for nothing. `why` is a clause."""
    reading = Reading("RSL")
    note = msg("The RSL licence is unreadable ({why}), so the content counts as unlicensed.", why=why)
    reading.declare(dict.fromkeys(PURPOSES, Stance.RESERVED), citation, note=note, presumed=presumed)
    if not presumed:
        reading.fault(note, citation)
    return reading


def parse_rsl(text: str, url: str, origin: str) -> Reading:
    """The terms that the document at `url` sets for the site at `origin`. The narrowest path that speaks wins."""
    try:
        parser = XMLParser(target=_NoDoctype())
        parser.feed(text.strip())
        contents = _valid_contents(parser.close())
    except ParseError as error:
        return unlicensed(str(error), Citation(url))
    reading = Reading("RSL")
    for content in contents:
        path = _path(content.get("url", "").strip(), origin)
        if path is None:
            continue
        _read_content(reading, content, path, url)
    return reading


def _read_content(reading: Reading, content: Element, path: str, url: str) -> None:
    licences = [_Licence(element, content) for element in content.findall(_NS + "license")]
    for licence in licences:
        if not _KNOWN_USAGES.issuperset(licence.tokens("prohibits", "usage")):
            citation = cite(url, licence.quote("prohibits", "usage"))
            reading.fault(msg("RSL has no such usage token."), citation)
    for purpose in PURPOSES:
        offers = [licence.offer(purpose) for licence in licences]
        deciding = min(offers, key=_precedence)
        stance = _STANCES[deciding.kind]
        if stance:
            citation = cite(url, deciding.quote)
            reading.declare({purpose: stance}, citation, path, note=deciding.note, condition=deciding.condition)


def _precedence(offer: _Offer) -> int:
    return list(_STANCES).index(offer.kind)


def _valid_contents(root: Element) -> list[Element]:
    contents = root.findall(_NS + "content")
    if root.tag != _NS + "rsl" or not contents:
        raise ParseError(msg("it is not an RSL document with a content element"))
    for content in contents:
        has_licence = content.find(_NS + "license") is not None
        if not has_licence or "url" not in content.attrib:
            raise ParseError(msg("a content element lacks its url or license"))
        for term in content.iterfind(f"{_NS}license/{_NS}*"):
            if not _is_defined(term):
                raise ParseError(msg("a license holds a term that RSL does not define"))
    return contents


def _is_defined(term: Element) -> bool:
    if term.tag in (_NS + "permits", _NS + "prohibits"):
        return term.get("type") in _LIST_TYPES
    return term.tag in _TERMS


def _path(reference: str, origin: str) -> str | None:
    """The path pattern, empty for all that links to the licence; None for another site's content."""
    if not reference:
        return ""
    absolute = canonical(reference)
    if not absolute:
        return as_pattern(reference)
    if site_of(absolute) != site_of(origin + "/"):
        return None
    return target_of(absolute)


class _Licence:
    def __init__(self, element: Element, content: Element) -> None:
        self._lists: dict[tuple[str, str | None], list[str]] = {}
        for term in element:
            key = term.tag.removeprefix(_NS), term.get("type")
            self._lists.setdefault(key, []).append(term.text or "")
        self._demand = _demand(element, content)

    def tokens(self, name: str, list_type: str) -> list[str]:
        text = " ".join(self._lists.get((name, list_type), ()))
        words = text.lower().replace(",", " ").split()  # RSL 0.9 put commas between tokens
        return [_OLD_USAGES.get(word, word) for word in words]

    def quote(self, name: str, list_type: str) -> str:
        texts = self._lists.get((name, list_type), ())
        return "".join(f'<{name} type="{list_type}">{text}</{name}>' for text in texts)

    def offer(self, purpose: Purpose) -> _Offer:
        offer = self._user_refusal(purpose) or self._usage(purpose)
        if offer.kind not in ("allowed", "silent"):
            return offer
        if self._demand:
            return self._demand
        limits = [self.quote(name, limit) for limit in ("user", "geo") for name in ("permits", "prohibits")]
        return offer._replace(condition="".join(limits)[:MAX_QUOTE_LENGTH])

    def _usage(self, purpose: Purpose) -> _Offer:
        for token in _USAGES[purpose]:
            if token in self.tokens("prohibits", "usage"):
                return _Offer("prohibited", self.quote("prohibits", "usage"))
            if token in self.tokens("permits", "usage"):
                return _Offer("allowed", self.quote("permits", "usage"))
        listed = self.quote("permits", "usage")
        if listed:
            return _Offer("withheld", listed, msg("The list of permitted uses is closed."))
        return _Offer("silent")

    def _user_refusal(self, purpose: Purpose) -> _Offer | None:
        """Only the purpose `commercial` tells which class of user is asking."""
        if purpose is not Purpose.COMMERCIAL:
            return None
        if "commercial" in self.tokens("prohibits", "user"):
            return _Offer("prohibited", self.quote("prohibits", "user"))
        listed = self.quote("permits", "user")
        if listed and "commercial" not in self.tokens("permits", "user"):
            return _Offer("withheld", listed, msg("The list of permitted users is closed."))
        return None


def _demand(licence: Element, content: Element) -> _Offer | None:
    """What must be done before the licence grants anything."""
    server = content.get("server")
    if server:
        return _Offer("withheld", f'server="{server}"', msg("A token from the licence server is needed first."))
    for term in filter(_is_condition, licence):
        name = term.tag.removeprefix(_NS)
        kind = term.get("type")
        quote = f"<{name}"
        if kind:
            quote += f' type="{kind}"'
        note = msg("The use is licensed only on a condition: {kind}.", kind=kind or name)
        return _Offer("withheld", quote, note)
    return None


def _is_condition(term: Element) -> bool:
    if term.tag != _NS + "payment":
        return term.tag == _NS + "reporting"
    kind = term.get("type")
    if kind:
        return kind != "free"
    return len(term) > 0  # an empty payment element asks for nothing
