"""What a site's terms of service say about automated access."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr

from siterecon.model.purpose import Purpose

ClauseKind = Literal["automated-access", "bulk-copying", "data-mining", "ai-training"]
Topic = Literal["automated access", "bulk copying", "data mining", "AI training"]
TermsState = Literal["read", "not found", "not read"]

_TOPICS: dict[ClauseKind, Topic] = {
    "automated-access": "automated access",
    "bulk-copying": "bulk copying",
    "data-mining": "data mining",
    "ai-training": "AI training",
}
# `general` may turn out to be any purpose, so every kind bears on it.
_PURPOSES: dict[ClauseKind, set[Purpose]] = {
    "automated-access": set(Purpose),
    "bulk-copying": set(Purpose),
    "data-mining": set(Purpose) - {Purpose.SEARCH},
    "ai-training": {Purpose.AI_TRAINING, Purpose.AI_INPUT, Purpose.GENERAL},
}


class Clause(Struct, frozen=True, kw_only=True):
    """A sentence that restricts automated access, scraping, mining or AI training."""

    quote: str  # the site's own words, unchanged
    url: str = ""
    heading: str | None = None
    lead_in: str | None = None  # the words that introduce the list of which `quote` is an item
    kinds: list[ClauseKind] = []
    topics: list[Topic] = []  # the kinds in words

    def __post_init__(self) -> None:
        if not self.kinds:  # files of release 0.1.0 hold only topics
            force_setattr(self, "kinds", [kind for kind, topic in _TOPICS.items() if topic in self.topics])
        force_setattr(self, "topics", [_TOPICS[kind] for kind in self.kinds])

    def bears_on(self, purpose: Purpose | str) -> bool:
        """Whether the clause restricts a crawl for `purpose`. One of no known kind restricts every crawl."""
        purpose = Purpose(purpose)
        if not self.kinds:
            return True
        return any(purpose in _PURPOSES[kind] for kind in self.kinds)


class TermsDocument(Struct, frozen=True, kw_only=True):
    url: str
    label: str  # the text of the home page's link to it
    problem: str | None = None  # why it was not read, or not to its end, as a clause


class Terms(Struct, frozen=True, kw_only=True):
    state: TermsState  # "read" when at least one document was
    reason: str | None = None  # why the state is "not read", as a clause
    documents: list[TermsDocument] = []
    clauses: list[Clause] = []  # from the documents and from the comments of robots.txt
    unsure: list[Clause] = []  # sentences that speak of the same things, and may or may not restrict them
