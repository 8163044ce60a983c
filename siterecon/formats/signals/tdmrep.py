"""The TDM Reservation Protocol (W3C Community Group report): tdmrep.json, and a header or meta element."""

import json
import re
from collections.abc import Iterable

import msgspec

from siterecon.formats.signals.reading import MINING, Reading, as_pattern, cite
from siterecon.formats.urls import canonical, resolve, target_of
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Pointer, Stance

_VALUES = {"1": Stance.RESERVED, "0": Stance.ALLOWED}
_MENTION = re.compile(r"tdm.?reservation", re.IGNORECASE)
_RESEARCH_NOTE = msg("Article 3 of the EU DSM Directive has a separate exception for mining by research organisations.")


def parse_tdmrep_file(text: str, url: str) -> Reading:
    """The first rule that matches wins, not the longest."""
    reading = Reading("TDMRep")
    if not _MENTION.search(text):  # an error text that the site gives for any unknown path
        return reading
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        reading.fault(msg("tdmrep.json is not valid JSON, so its reservations cannot be read."), cite(url, text))
        return reading
    if isinstance(document, list):
        for position, rule in enumerate(document):
            _read_rule(reading, rule, url, -position, may_allow=True)
    else:
        reading.fault(msg("tdmrep.json must hold an array of rules."), cite(url, text))
        _read_rule(reading, document, url, 0, may_allow=False)
    return reading


def parse_tdmrep_values(values: Iterable[tuple[str, Citation]]) -> Reading:
    """The `tdm-reservation` headers of a reply, or the meta elements of a page."""
    reading = Reading("TDMRep")
    for value, citation in values:
        # Proxies join repeated headers with commas.
        for part in dict.fromkeys(part.strip() for part in value.split(",")):
            if part in _VALUES:
                _declare(reading, _VALUES[part], citation)
            else:
                reading.fault(msg("tdm-reservation takes only 1 or 0."), citation)
    return reading


def _read_rule(reading: Reading, rule: object, url: str, rank: int, *, may_allow: bool) -> None:
    """A malformed rule can still reserve, but never allow."""
    fields = rule if isinstance(rule, dict) else {}
    scalars = {name: field for name, field in fields.items() if not isinstance(field, list | dict)}
    citation = cite(url, json.dumps(scalars, ensure_ascii=False))
    location = scalars.get("location")
    value = scalars.get("tdm-reservation")
    path = _path(location)
    is_one_or_zero = type(value) is int and value in (0, 1)  # `true` is an int to isinstance
    if not is_one_or_zero or path != location:
        reading.fault(msg("A TDMRep rule needs a location that is a path and a tdm-reservation of 1 or 0."), citation)
        may_allow = False
    stance = _VALUES.get(str(value))
    if stance is Stance.RESERVED or (stance and may_allow):
        _declare(reading, stance, citation, path, rank)

    policy = scalars.get("tdm-policy")
    if isinstance(policy, str):
        policy_url = resolve(url, policy)
        if policy_url:
            reading.pointers.append(Pointer("TDM policy", policy_url))


def _path(location: object) -> str:
    if not isinstance(location, str):
        return "/"
    absolute = canonical(location)
    if absolute:
        return target_of(absolute)
    return as_pattern(location)


def _declare(reading: Reading, stance: Stance, citation: Citation, path: str = "", rank: int = 0) -> None:
    for purpose in MINING:
        note = ""
        if purpose is Purpose.RESEARCH and stance is Stance.RESERVED:
            note = _RESEARCH_NOTE
        reading.declare({purpose: stance}, citation, path, rank=rank, note=note)
