"""Terms that a site has written as comments in its robots.txt.

Most comments only label the rules below them ("Do not crawl the cart"), so a sentence counts only if it is worded as a
notice to the reader.
"""

import re
from collections.abc import Iterable, Iterator

from siterecon.auditor.analyzers.terms.clauses import Passages, read_blocks
from siterecon.auditor.analyzers.terms.sentences import LIST_MARKER
from siterecon.auditor.analyzers.terms.vocabulary import plays
from siterecon.formats.blocks import text_blocks
from siterecon.formats.decoding import decode_plain
from siterecon.formats.robots.lines import printable, split_lines
from siterecon.model.terms import Clause

_FRAME = "#|*=_~ \t│║"  # what people draw around a notice
_DISABLED_RULE = re.compile(r"(user-?agent|(dis)?allow|sitemap|crawl-delay|noindex|host)\s*:", re.IGNORECASE)


def read_comments(robots_txt: bytes, url: str) -> Passages:
    prose = "".join(_prose(_decoded_lines(robots_txt)))
    found = read_blocks(text_blocks(prose), url)
    clauses = [clause for clause in found.clauses if _is_notice(clause)]
    unsure = [sentence for sentence in found.unsure if _is_notice(sentence)]
    return Passages(clauses, unsure)


def _decoded_lines(robots_txt: bytes) -> Iterator[str]:
    """Line by line, since a file in UTF-8 may have some lines that were pasted from an older encoding."""
    lines = split_lines(robots_txt)
    not_utf8 = {line: line.encode("utf-8", "surrogateescape") for line in lines if line != printable(line)}
    encoding, _ = decode_plain(b"\n".join(not_utf8.values()))
    for line in lines:
        if line in not_utf8:
            yield not_utf8[line].decode(encoding, "replace")
        else:
            yield line


def _prose(lines: Iterable[str]) -> Iterator[str]:
    """The comment lines as running text. A comment after a rule is about that rule, and is left out."""
    for line in lines:
        words = line.strip(_FRAME)
        is_comment = line.lstrip().startswith("#")
        has_letters = any(map(str.isalpha, words))
        if not (is_comment and has_letters) or _DISABLED_RULE.match(words):
            yield "\n\n"
        elif LIST_MARKER.match(words):
            yield f"\n{words}"
        else:
            yield f" {words}"


def _is_notice(clause: Clause) -> bool:
    words = f"{clause.lead_in or ''} {clause.quote}"
    if plays(words, "stock_text"):
        return False
    if plays(words, "formal_notice"):
        return True
    return plays(words, "plain_notice") and not plays(words, "about_rules")
