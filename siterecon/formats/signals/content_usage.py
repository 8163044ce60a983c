"""`Content-Usage`, from the IETF aipref drafts, in robots.txt or a header: `/blog/ train-ai=n, search=y`."""

from collections.abc import Iterable

from siterecon.formats.signals.reading import Reading, split_path
from siterecon.model.finding import Citation
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.usage import Stance

_KEYS = {"train-ai": Purpose.AI_TRAINING, "ai-use": Purpose.AI_INPUT, "search": Purpose.SEARCH}
_VALUES = {"y": Stance.ALLOWED, "n": Stance.RESERVED}


def parse_content_usage(statements: Iterable[tuple[str, Citation]]) -> Reading:
    """The statement with the longest path wins as a whole, even for the keys that it leaves out."""
    reading = Reading("Content-Usage")
    for text, citation in statements:
        path, rest = split_path(text.strip())
        tokens = _tokens(rest)
        if not tokens:
            reading.fault(msg("Content-Usage must be lower-case key=value pairs with commas between them."), citation)
            continue
        known = {_KEYS[key]: token for key, token in tokens.items() if key in _KEYS}
        stances = {purpose: _VALUES[token] for purpose, token in known.items() if token in _VALUES}
        unknown = [token for key, token in tokens.items() if key not in _KEYS]
        if len(stances) < len(known):
            reading.fault(msg("Content-Usage takes only y or n; a refusal may have been meant."), citation)
        elif any(token != "y" for token in unknown):
            reading.fault(msg("Content-Usage has no such key in its current draft; a refusal may be meant."), citation)
        else:  # only a well-formed statement may hide the reservation of a shorter path
            stances = dict.fromkeys(_KEYS.values(), Stance.NO_STATEMENT) | stances
        reading.declare(stances, citation, path)
    return reading


def _tokens(text: str) -> dict[str, str]:
    """The members of a Structured Fields dictionary. A value that is no token is empty."""
    import http_sf  # few sites need it

    try:
        members = http_sf.parse(text.encode(), tltype="dictionary")
    except ValueError:
        return {}
    assert isinstance(members, dict)
    tokens = dict.fromkeys(members, "")
    for key, member in members.items():
        value = member[0] if isinstance(member, tuple) else member  # a tuple holds the parameters too
        if isinstance(value, http_sf.Token):
            tokens[key] = str(value)
    return tokens
