"""`Content-Signal`, Cloudflare's convention, in robots.txt or a header: `/blog/ search=yes, ai-train=no`."""

import re
from collections.abc import Iterable

from siterecon.formats.signals.reading import Reading, split_path
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Stance

_KEYS = {"search": Purpose.SEARCH, "ai-input": Purpose.AI_INPUT, "ai-train": Purpose.AI_TRAINING}
_VALUES = {"yes": Stance.ALLOWED, "no": Stance.RESERVED}
_SEPARATOR = re.compile(r"[\s,;，；]+")


def parse_content_signal(statements: Iterable[tuple[str, Citation]]) -> Reading:
    """For each key the longest path wins. A key that is left out says nothing."""
    reading = Reading("Content-Signal")
    for text, citation in statements:
        path, rest = split_path(text.strip())
        for member in _members(rest):
            key, _, value = member.partition("=")
            if key in _KEYS and value in _VALUES:
                reading.declare({_KEYS[key]: _VALUES[value]}, citation, path)
            elif key in _KEYS:
                reading.fault(msg("Content-Signal takes only yes or no for {key}.", key=key), citation)
            elif key == "use":
                reading.remark(msg("Content-Signal limits how far the content may be reused."), citation)
            elif value != "yes":
                reading.fault(msg("Content-Signal has no such key; a refusal was probably meant."), citation)
    return reading


def _members(text: str) -> list[str]:
    """Each `key=value` once, in lower case. Sites also write `key = value`."""
    parts = text.lower().split("=")
    closed_up = "=".join(map(str.strip, parts))
    members = filter(None, _SEPARATOR.split(closed_up))
    return list(dict.fromkeys(members))
