"""Which blocks are the page's own content: small decision trees judge each, and a few rules keep the result whole."""

import math
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from siterecon.content.features import STOPS, Measures
from siterecon.content.outline import Kind, Outline
from siterecon.content.roles import Role

_KEPT_FROM = 0.45
_DOUBTFUL_FROM = 0.12
_UNLIKELY = 0.02
_TREES_A_ROUND = 16
_SURE_SCORE = 3.0  # further trees hardly ever turn such a score around
_MAX_HEADLINE_DISTANCE = 25  # blocks


def choose(outline: Outline, title: str, template: frozenset[int]) -> list[bool]:
    """For each block, whether it is kept. `template` has the marks of the blocks that the site's pages share."""
    measures = Measures(outline, title)
    likelihoods = []
    own = []  # the same, but 0 for what is known to be the site's
    for number, block in enumerate(outline.blocks):
        if measures.is_label_in_menu(block):  # many blocks are, and the trees are slow
            likelihood = _UNLIKELY
        else:
            likelihood = _likelihood(measures.row(number))
        likelihoods.append(likelihood)
        is_template = block.mark in template and block.kind is not Kind.CODE
        if is_template or measures.is_menu_beside_prose(number):
            likelihood = 0
        own.append(likelihood)
    kept = _convincing(outline, own)
    _keep_article_bodies(outline, measures, own, kept)
    _fill_holes(outline, own, kept)
    _keep_headings(outline, likelihoods, kept)
    _keep_headline(outline, measures.headline, own, kept)
    return kept


def _convincing(outline: Outline, likelihoods: list[float]) -> list[bool]:
    """A page that has nothing convincing still gives the best that it has."""
    of_text = [likelihoods[number] for number, block in enumerate(outline.blocks) if block.kind is not Kind.HEADING]
    least = min(_KEPT_FROM, 0.6 * max(of_text, default=0))
    return [likelihood > least for likelihood in likelihoods]


def _keep_article_bodies(outline: Outline, measures: Measures, likelihoods: list[float], kept: list[bool]) -> None:
    """What an author wrote stays whole: sentences beside kept text, and all in a box that is named as an article's."""
    parents = [outline.boxes[block.box].parent for block in outline.blocks]
    with_kept = {parent for parent, is_kept in zip(parents, kept, strict=True) if is_kept}
    for number, block in enumerate(outline.blocks):
        if parents[number] not in with_kept or not likelihoods[number]:
            continue
        if block.kind in (Kind.LOOSE, Kind.HEADING):
            continue
        is_sentence = block.kind is Kind.PARAGRAPH and not block.links and block.text.endswith(STOPS)
        is_authors = is_sentence or measures.lies_in(block, Role.BODY)
        element = outline.boxes[block.box].element
        if is_authors and not element.attr("class"):
            kept[number] = True


def _fill_holes(outline: Outline, likelihoods: list[float], kept: list[bool]) -> None:
    """Code beside kept text belongs to it, and so does a doubtful paragraph, list or table between two kept blocks."""
    for number, block in enumerate(outline.blocks):
        before = any(kept[max(number - 2, 0) : number])
        after = any(kept[number + 1 : number + 3])
        if block.kind is Kind.CODE:
            is_beside_kept = before or after
            kept[number] |= is_beside_kept and likelihoods[number] > 0
        elif block.kind is not Kind.LOOSE:
            kept[number] |= before and after and likelihoods[number] >= _DOUBTFUL_FROM


def _keep_headings(outline: Outline, likelihoods: list[float], kept: list[bool]) -> None:
    """A heading goes with what follows it, even one that every page has, such as "Examples"."""
    for number in reversed(range(len(kept) - 1)):
        block = outline.blocks[number]
        if block.kind is Kind.HEADING and kept[number + 1]:
            kept[number] |= likelihoods[number] >= _DOUBTFUL_FROM


def _keep_headline(outline: Outline, headline: int, likelihoods: list[float], kept: list[bool]) -> None:
    """Bylines and buttons often stand between it and the text. A heading that is a link is the site's logo."""
    if not any(kept[headline : headline + _MAX_HEADLINE_DISTANCE]):
        return
    block = outline.blocks[headline]
    if block.kind is Kind.HEADING and not block.links and likelihoods[headline]:
        kept[headline] = True


def _likelihood(row: list[float]) -> float:
    score = 0.0
    for trees in _rounds():
        for node in trees:
            while type(node) is list:
                feature, threshold, up_to, above = node
                node = up_to if row[feature] <= threshold else above
            score += node
        if abs(score) > _SURE_SCORE:
            break
    return 1 / (1 + math.exp(-score))


@cache
def _rounds() -> list[list[Any]]:
    """A tree is a leaf's score, or [feature, threshold, the tree for values up to it, the tree for the others]."""
    trees = msgspec.json.decode(files(__package__).joinpath("trees.json").read_bytes())
    starts = range(0, len(trees), _TREES_A_ROUND)
    return [trees[start : start + _TREES_A_ROUND] for start in starts]
