"""Cut blocks of text into the pieces that can be quoted, each with the words that lead in to it."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from siterecon.auditor.analyzers.terms.vocabulary import has_cjk, plays
from siterecon.formats.blocks import Block

MAX_QUOTE_LENGTH = 1500  # text that runs on for longer without a stop or a semicolon is cut at a space
_LONG_SENTENCE = 500  # a longer one is an inline list, and is quoted item by item
_MIN_WRAPPED_BYTES = 30  # a shorter line without a stop is a title or a menu entry

LIST_MARKER = re.compile(
    r"[-*•·①-⒛]|[(（]?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4}|[一二三四五六七八九十]{1,3})[.)）、．]|第.{1,4}[条條章]"
)
_SENTENCE_END = re.compile(r"[。！？][”」』）]?|[.!?][\"”’)]? (?=[\"“¿(]?[A-ZÀ-Ý]|\d{1,2}\.)")
_ABBREVIATION = re.compile(
    r"(?:^|[ (.])(?:\w|\d\d|[ivx]+|inc|ltd|co|corp|no|art|abs|nr|bzw|ggf|vgl|inkl|insb|sog|ex|ej)$"
)
_STOPS = tuple(".:;!?。：；！？")
_ENDS_MID_PHRASE = re.compile(r"(?:,| (?:the|an?|any|our|this|of|to|or|and|not|by|from|with))$")
_ITEM = re.compile(r"[^;；]+[;；]?")
_UP_TO_COLON = re.compile(r".*(?::(?!//)|：)")
_CHUNK = re.compile(rf".{{1,{MAX_QUOTE_LENGTH}}}(?: |$)|.{{1,{MAX_QUOTE_LENGTH}}}")


def rejoined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join the blocks that are only the lines of one hard-wrapped sentence."""
    lines: list[Block] = []
    for block in blocks:
        if lines and not _carries_on(lines, block):
            yield _as_one(lines)
            lines = []
        lines.append(block)
    if lines:
        yield _as_one(lines)


def _as_one(lines: list[Block]) -> Block:
    return replace(lines[0], text=" ".join(line.text for line in lines))


def _carries_on(lines: list[Block], block: Block) -> bool:
    first = lines[0]
    last = lines[-1].text
    is_short = len(last.encode(errors="replace")) < _MIN_WRAPPED_BYTES
    if is_short or last.endswith(_STOPS):
        return False
    if block.heading in (last, block.text) or LIST_MARKER.match(block.text):
        return False
    if first.lead_ins and not LIST_MARKER.match(first.text):  # the items of a list often have no stops either
        return False
    first_letter = block.text[0]
    if has_cjk(first_letter):
        return has_cjk(last[-2:])
    ends_mid_phrase = _ENDS_MID_PHRASE.search(last[-6:]) is not None
    return first_letter.islower() or ends_mid_phrase


def statements(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each quotable piece of a block, with the earlier pieces whose force may carry over to it."""
    opening: list[str] = []
    previous = ""
    for sentence in _sentences(text):
        carried = []
        if previous and plays(sentence[:60], "continuation"):
            carried = [previous]
        pieces = _pieces(sentence)
        if not pieces:
            continue
        last = len(pieces) - 1
        for position, piece in enumerate(pieces):
            # An inline list has its verb at the start or, in German and Japanese, at the end.
            ends = [pieces[end] for end in (0, last) if end != position]
            yield piece, [*ends, *carried, *opening]
        previous = pieces[0]
        up_to_colon = _UP_TO_COLON.match(previous)
        if up_to_colon:
            opening = [up_to_colon[0], *opening[:1]]
        elif plays(previous, "announcement"):
            opening = [previous]


def list_opening(text: str) -> str | None:
    """The sentence of a block that opens the list after it. A finished statement opens none."""
    last_sentences = list(_sentences(text))[-3:]
    for whole in reversed(last_sentences):
        sentence = whole[-MAX_QUOTE_LENGTH:]
        is_finished = sentence.endswith((".", "。", "!", "！")) and not plays(sentence, "announcement")
        if not is_finished and plays(sentence, "force"):
            return sentence
    return None


def _pieces(sentence: str) -> list[str]:
    items = [sentence]
    if len(sentence) > _LONG_SENTENCE:
        items = _ITEM.findall(sentence)
    return [chunk.strip() for item in items for chunk in _CHUNK.findall(item)]


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in _SENTENCE_END.finditer(text):
        position = stop.start()
        before = text[max(0, position - 6) : position].lower()
        if stop[0].startswith(".") and _ABBREVIATION.search(before):
            continue
        yield text[start : stop.end()].strip()
        start = stop.end()
    rest = text[start:].strip()
    if rest:
        yield rest
