"""What went over the wire, and what was held back."""

import hashlib
import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from siterecon.model.messages import msg

Headers = list[tuple[str, str]]
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

Failure = Literal["dns", "connection", "certificate", "timeout", "address", "protocol", "handshake", "proxy"]
RefusalReason = Literal[
    "robots",  # a rule closes the URL
    "robots-unknown",  # the rules could not be read
    "reserved",  # the site reserves the purpose
    "purpose-unknown",  # a file that could reserve it was not read
    "stale-rules",  # robots.txt grew old during the wait; the client then reads it again by itself
    "never-contact",  # the host is in the user's own list
    "scope",
    "action",  # a rendered page asked for something that would act on the site
    "unwanted",  # the user's own patterns and limits leave it out
    "budget",
    "visit-time",
    "wait",  # the site asked for a longer pause than we are willing to sit through
    "wall",  # the site has shown a challenge page
    "redirects",  # a loop, or too many hops
    "evidence",  # a replay has no record of the request
    "deadline",  # the user's limit on time
    "stopped",
]
# These are a definite no, whatever the purpose.
CLOSING = frozenset({"robots", "never-contact"})
# These say nothing of the URL. They hold back whatever is asked of the host just now.
HELD_BACK = frozenset({"budget", "visit-time", "wait", "evidence", "deadline", "stopped"})


class Role(StrEnum):
    """What a request is for."""

    RULES = "rules"  # robots.txt, a signal file or a licence: evidence of what the site permits
    FILE = "file"  # what an audit has to see whatever the purpose, such as the start page, the terms or a sitemap
    SAMPLE = "sample"  # an ordinary page, for an audit
    PAGE = "page"  # for a crawl or a scraper
    LOGIN = "login"  # never stored

    @property
    def is_content(self) -> bool:
        """A reservation of the purpose keeps it from being requested."""
        return self is Role.PAGE or self is Role.SAMPLE


def header_values(headers: Headers, name: str) -> list[str]:
    """Every value of the field `name`, which must be given in lower case."""
    return [value for field, value in headers if field.lower() == name]


@lru_cache(maxsize=64)  # each step of a page's way asks for it
def media_type_in(content_type: str) -> str:
    media_type, _, _ = content_type.partition(";")
    return media_type.strip().lower()


class Exchange(Struct, kw_only=True):
    """One request and its reply. Credentials are never part of it."""

    url: str
    method: str = "GET"
    request_headers: Headers = []
    started_at: float = 0.0  # seconds since the epoch
    elapsed_seconds: float = 0.0
    status: int | None = None  # None when no complete reply came; `failure` and `error` then say why
    reason: str = ""
    headers: Headers = []  # as sent, in order, decoded as Latin-1
    body: bytes = b""  # with Content-Encoding undone
    encoded_body: bytes | None = None  # as sent, where that differs
    truncated: bool = False  # the body was cut at the size cap
    failure: Failure | None = None
    error: str | None = None
    certificate_expires_at: float | None = None
    role: Role = Role.FILE
    why: str = ""  # what the request was for, in a few words for people

    def header(self, name: str) -> str | None:
        """The first value of the field `name`, which must be given in lower case."""
        for field, value in self.headers:
            if field.lower() == name:
                return value
        return None

    @property
    def ok(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return media_type_in(self.header("content-type") or "")

    @property
    def is_rendered(self) -> bool:
        return isinstance(self, RenderedExchange)

    @property
    def ended_at(self) -> float:
        return self.started_at + self.elapsed_seconds

    @property
    def wire_bytes(self) -> int:
        return len(self.body if self.encoded_body is None else self.encoded_body)

    def pieces(self) -> Iterable[bytes]:
        """The body, also where it is too large for memory."""
        return (self.body,)


class LargeBody(Struct, frozen=True):
    pieces: Callable[[], Iterable[bytes]]  # each call starts at the beginning
    size: int
    sha256: str

    @classmethod
    def measured(cls, pieces: Callable[[], Iterable[bytes]]) -> "LargeBody":
        digest = hashlib.sha256()
        size = 0
        for piece in pieces():
            digest.update(piece)
            size += len(piece)
        return cls(pieces, size, digest.hexdigest())


class StreamedExchange(Exchange, kw_only=True):
    """A whole file that is too large for memory. Its `body` is empty."""

    content: LargeBody  # with Content-Encoding undone
    encoded: LargeBody | None = None  # as sent, where that differs

    @property
    def wire_bytes(self) -> int:
        return (self.encoded or self.content).size

    def pieces(self) -> Iterable[bytes]:
        return self.content.pieces()

    def head(self) -> Exchange:
        """All but the body, as a plain exchange."""
        fields = {name: getattr(self, name) for name in Exchange.__struct_fields__}
        return Exchange(**fields)


class Refusal(Struct, frozen=True):
    """A request that was not made."""

    url: str
    reason: RefusalReason
    detail: str  # a clause that completes "not requested: ..."
    until: float | None = None  # when asking again makes sense, in seconds since the epoch
    why: str = ""  # what the request would have been for


class RenderedExchange(Exchange, kw_only=True):
    """A page as the browser built it. Its `body` was never sent, and its `url` may end in a route.

    `error` says what it lacks. With no body, nothing came of it.
    """

    refused: list[Refusal] = []  # what it asked for in vain


class Fetch(Struct, frozen=True):
    """A request followed through its redirects."""

    hops: list[Exchange]
    refusal: Refusal | None = None  # set when the first or a later hop was not made

    @property
    def final(self) -> Exchange | None:
        """The end of the chain, whatever its status; None when a hop was refused."""
        return None if self.refusal else self.hops[-1]

    @property
    def found(self) -> Exchange | None:
        """The end of the chain if it is a 2xx reply."""
        return self.final if self.final and self.final.ok else None

    @property
    def problem(self) -> str:
        """Why there is no 2xx reply, as a clause."""
        if self.refusal:
            return self.refusal.detail
        last = self.hops[-1]
        return last.error or msg("it answered {status}", status=last.status)
