"""The two unrelated formats called ai.txt. Sites put either at either address, so a file is read as both."""

import re

from siterecon.formats.robots import Record, Robots, parse_robots, product_token
from siterecon.formats.robots.lines import printable, split_lines
from siterecon.formats.signals.reading import MINING, Reading, as_pattern, cite
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Stance

DATASET_PURPOSES = (Purpose.RESEARCH, Purpose.COMMERCIAL, Purpose.AI_TRAINING)

_FILE_TYPE = re.compile(r"/?\*\.\w+")
# For each field of the draft: what `allow` allows, and what anything else reserves.
_POLICIES: dict[str, tuple[tuple[Purpose, ...], tuple[Purpose, ...]]] = {
    "training": ((Purpose.AI_TRAINING,), (Purpose.AI_TRAINING,)),
    "scraping": ((Purpose.AI_INPUT,), MINING),
    "indexing": ((Purpose.SEARCH,), (Purpose.SEARCH,)),
    "caching": ((), ()),
}
_TRAINING_PATHS = {"training-allow": Stance.ALLOWED, "training-deny": Stance.RESERVED}
_DRAFT_FIELDS = frozenset({*_POLICIES, *_TRAINING_PATHS, "site-name"})
_RULE_STANCES = {"allow": Stance.ALLOWED, "disallow": Stance.RESERVED}
_WHOLE_SITE = ""  # stands for an agent's name, for the lines outside every `Agent:` block


def parse_ai_txt(data: bytes, url: str, agent: str) -> list[Reading]:
    """One reading for the path rules and one for each policy field, since none of them outranks another."""
    file = parse_robots(data)
    readings = [_path_rules(file, url, agent)]
    if any(record.field in _DRAFT_FIELDS for record in file.all_records):
        blocks = _blocks(file.all_records, split_lines(file.data))
        readings += [_policy(field, blocks, url, product_token(agent)) for field in _POLICIES]
    return readings


def _path_rules(file: Robots, url: str, agent: str) -> Reading:
    """Spawning's convention: robots.txt syntax, mostly by file type, about datasets and not about fetching."""
    reading = Reading("ai.txt")
    for group in (file.ungrouped, *file.groups_for(agent)):
        for rule in group.rules:
            if not rule.value:
                continue
            stances = dict.fromkeys(DATASET_PURPOSES, _RULE_STANCES[rule.field])
            citation = cite(url, rule.text, rule.line)
            for pattern in _patterns_of(rule):
                reading.declare(stances, citation, pattern)
    return reading


def _patterns_of(rule: Record) -> list[str]:
    path = as_pattern(printable(rule.value))
    if _FILE_TYPE.fullmatch(path):  # it must end the path: as a prefix, `*.h` would cover every `.html` page
        return [f"{path}$", f"{path}?"]
    return [path]


def _blocks(records: list[Record], lines: list[str]) -> dict[str, list[Record]]:
    """The lines of each `Agent:` block, by the agent's name.

    An indented block ends at the first line that is not indented. Any other runs on to the next `Agent:` line, so
    that an `allow` for one agent never opens the whole site.
    """
    blocks: dict[str, list[Record]] = {}
    agent = _WHOLE_SITE
    is_indented = False
    for record in records:
        if record.field in ("agent", "user-agent"):
            agent = product_token(record.value)
            is_indented = False
            continue
        if lines[record.line - 1].startswith((" ", "\t")):
            is_indented = True
        elif is_indented:
            agent = _WHOLE_SITE
        blocks.setdefault(agent, []).append(record)
    return blocks


def _narrowest_settings(field: str, blocks: list[list[Record]]) -> list[Record]:
    for block in blocks:
        settings = [record for record in block if record.field == field]
        if settings:
            return settings
    return []


def _policy(field: str, blocks: dict[str, list[Record]], url: str, token: str) -> Reading:
    """A field of the individual draft (draft-car-ai-txt-wellknown), from the narrowest block that sets it."""
    reading = Reading("ai.txt")
    ours = [blocks.get(name, []) for name in (token, "*", _WHOLE_SITE)]
    settings = _narrowest_settings(field, ours)
    allows, reserves = _POLICIES[field]
    for record in settings:
        value = record.value.lower()
        citation = cite(url, record.text, record.line)
        if value == "allow":
            reading.declare(dict.fromkeys(allows, Stance.ALLOWED), citation)
            continue
        reading.declare(dict.fromkeys(reserves, Stance.RESERVED), citation)
        if value not in ("deny", "conditional"):
            reading.fault(msg("ai.txt takes only allow, deny or conditional; this is read as deny."), citation)
        elif field == "caching":
            reading.remark(msg("ai.txt restricts keeping copies."), citation)
    if field == "training":
        _training_paths(reading, settings, [record for block in ours for record in block], url)
    return reading


def _training_paths(reading: Reading, settings: list[Record], records: list[Record], url: str) -> None:
    if not settings:
        note = msg("The file has no Training line, which means deny.")
        reading.declare({Purpose.AI_TRAINING: Stance.RESERVED}, Citation(url), note=note)
    is_conditional = {record.value.lower() for record in settings} == {"conditional"}
    for record in records:
        stance = _TRAINING_PATHS.get(record.field)
        if not stance or not record.value:
            continue
        if is_conditional or stance is Stance.RESERVED:  # only `Training: conditional` lets a path be opened
            path = as_pattern(printable(record.value))
            reading.declare({Purpose.AI_TRAINING: stance}, cite(url, record.text, record.line), path)
