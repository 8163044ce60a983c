"""Which sentences restrict automated access.

A clause has a *force* (a ban or a condition, in the sentence or in what leads in to it) and an *act* (an automated
means, bulk taking, mining or training) that is not the site's own. Both must be in the same language. A sentence that
falls short of this and still speaks of such acts is *unsure*.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from siterecon.auditor.analyzers.terms.sentences import list_opening, rejoined, statements
from siterecon.auditor.analyzers.terms.vocabulary import Span, Wording, fold, plays, wordings
from siterecon.formats.blocks import Block, text_blocks
from siterecon.model.terms import Clause, ClauseKind


class Passages(NamedTuple):
    """What a text says about crawling."""

    clauses: list[Clause]
    unsure: list[Clause]


class _Act(NamedTuple):
    kind: ClauseKind
    part: str
    partner: str | None = None  # a second part that has to stand within `reach` bytes of the first
    reach: int = 0


class _Sense(NamedTuple):
    is_sure: bool
    kinds: list[ClauseKind]
    lead_in: str | None  # what gives the sentence its force, if it has none of its own
    is_explained: bool = False  # it names a telling act, but as the site's own or in a harmless sense


_SCRAPING = _Act("automated-access", "scraping")
_AUTOMATED_TAKING = _Act("automated-access", "automation", "taking", 160)
_MINING = _Act("data-mining", "mining")
_AI_CRAWLING = _Act("ai-training", "ai_crawling")
_TRAINING = _Act("ai-training", "training", "model", 90)
_ACTS = (
    _SCRAPING,
    _AUTOMATED_TAKING,
    _Act("automated-access", "automatically", "copying", 45),
    _Act("automated-access", "program", "harvesting", 60),
    _Act("bulk-copying", "bulk", "copying", 60),
    _Act("bulk-copying", "database_right", "copying", 220),
    _Act("bulk-copying", "database_building"),
    _MINING,
    _TRAINING,
    _AI_CRAWLING,
)
# These make a sentence unsure even if it has no force, and the doubtful ones only if it has.
_TELLING_ACTS = (_SCRAPING, _Act("automated-access", "robot"), _AUTOMATED_TAKING, _MINING, _AI_CRAWLING)
_DOUBTFUL_ACTS = (*_TELLING_ACTS, _Act("automated-access", "doubtful"), _TRAINING)


def find_restrictions(text: str) -> list[Clause]:
    """The clauses of plain `text` that restrict automated access, scraping, mining or AI training."""
    return clauses_in(text_blocks(text))


def clauses_in(blocks: Iterable[Block], url: str = "") -> list[Clause]:
    return read_blocks(blocks, url).clauses


def read_blocks(blocks: Iterable[Block], url: str = "") -> Passages:
    opening_of = cache(list_opening)  # every item of a list asks about the same lead-in
    sure: dict[str, Clause] = {}
    unsure: dict[str, Clause] = {}
    for block in rejoined(blocks):
        if not plays(block.text, "cue"):
            continue
        openings = list(filter(None, map(opening_of, reversed(block.lead_ins))))  # the nearest first
        for quote, earlier in statements(block.text):
            if quote in sure:
                continue
            sense = _sense_of(quote, [*earlier, *openings])
            if sense is None:
                continue
            clause = Clause(quote=quote, url=url, heading=block.heading, lead_in=sense.lead_in, kinds=sense.kinds)
            if sense.is_sure:
                sure[quote] = clause
                unsure.pop(quote, None)
            else:
                unsure.setdefault(quote, clause)
    return Passages(list(sure.values()), list(unsure.values()))


def _sense_of(text: str, lead_ins: list[str]) -> _Sense | None:
    senses = [_sense_in(wording, lead_ins) for wording in wordings(text) if wording.has("cue")]
    for sense in senses:
        if sense.is_sure:
            return sense
    # Every language knows "robot" and "scraping", but only one can tell that "our robot" is the site's own.
    if any(sense.is_explained for sense in senses):
        return None
    return next((sense for sense in senses if sense.kinds), None)


def _sense_in(wording: Wording, lead_ins: list[str]) -> _Sense:
    """What a sentence restricts when read in one language. No kinds means nothing."""
    is_telling = any(_places(act, wording) for act in _TELLING_ACTS)
    wording.blank("harmless")
    has_own_force = wording.has("force")
    lead_in = next((lead for lead in lead_ins if _has_force(lead, wording.language)), None)
    is_item = lead_in is not None or wording.has("orphan_item")
    if has_own_force:
        lead_in = None
    if has_own_force or is_item:
        restricted = _kinds(_ACTS, wording, must_be_governed=not is_item)
        if restricted:
            return _Sense(True, restricted, lead_in)
        suspected = _kinds(_DOUBTFUL_ACTS, wording)
    else:
        suspected = _kinds(_TELLING_ACTS, wording)
    return _Sense(False, suspected, lead_in, is_explained=is_telling and not suspected)


def _has_force(text: str, language: str) -> bool:
    wording = Wording(fold(text), language)
    if not wording.has("force"):
        return False
    wording.blank("harmless")
    return wording.has("force")


def _kinds(acts: Iterable[_Act], wording: Wording, *, must_be_governed: bool = False) -> list[ClauseKind]:
    """The kinds of those `acts` that the sentence puts down to a visitor."""
    kinds: list[ClauseKind] = []
    for act in acts:
        places = [place for place in _places(act, wording) if _is_visitors(place, wording)]
        if must_be_governed:
            places = [place for place in places if _is_governed(place, wording)]
        if places and act.kind not in kinds:
            kinds.append(act.kind)
    return kinds


def _places(act: _Act, wording: Wording) -> list[int]:
    """Where the sentence names `act`."""
    spans = wording.spans(act.part)
    if spans and act.kind == "automated-access":  # a ban on crawling for AI leaves other crawling alone
        spans = [span for span in spans if not _lies_within(span, wording.spans("ai_crawling"))]
    if spans and act.partner:
        spans = [span for span in spans if _is_near(span, wording.spans(act.partner), act.reach)]
    return [start for start, _ in spans]


def _lies_within(span: Span, others: list[Span]) -> bool:
    start, end = span
    return any(other_start <= start and end <= other_end for other_start, other_end in others)


def _is_near(span: Span, others: list[Span], reach: int) -> bool:
    earliest = span[0] - reach
    latest = span[1] + reach
    return any(start <= latest and earliest <= end for start, end in others)


def _is_visitors(place: int, wording: Wording) -> bool:
    """An act is the site's own if the site was named as the one who acts later than any force or any visitor."""

    def last_before(part: str) -> int:
        starts = [start for start, _ in wording.spans(part) if start <= place]
        return max(starts, default=-1)

    addressed_to_visitor = max(last_before("force"), last_before("visitor_acts"))
    return last_before("site_acts") <= addressed_to_visitor


def _is_governed(place: int, wording: Wording) -> bool:
    """Whether a force comes before the act, or after it in the same statement."""
    later_statements = [start for start, _ in wording.spans("new_statement") if start > place]
    end = min(later_statements, default=math.inf)
    return any(start < end for start, _ in wording.spans("force"))
