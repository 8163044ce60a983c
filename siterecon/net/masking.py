"""Which values are secrets, and copies without them for storing. Nothing that is judged or followed is masked."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus, unquote

from msgspec import Struct
from msgspec.structs import asdict, replace

from siterecon.model.exchange import Exchange, LargeBody, StreamedExchange

MASK = "[secret]"

_SECRET_NAME = re.compile(
    r"auth(?!or(?!iz))|key(?!word)|token|secret|pass|sess|(?<!de)sign|credential|jwt|csrf|xsrf|ticket|logged|remember"
    r"|sid$|^s$",
    re.IGNORECASE,
)
_RUN = re.compile(r"\d+|[A-Za-z]+")
_LONG_RUN = re.compile(r"\d{20}|[A-Za-z]{20}")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{1,11}(?:[ _./-]|$))+|[A-Z]{1,7}")
_ORIGIN = re.compile(r"https?://[^/\s]*(?=/)")
_SHORTEST_PASSWORD = 6  # a shorter one is too often an ordinary word for it to be masked wherever it stands
_SHORTEST_UNMISTAKABLE = 12  # a shorter value is masked only where it is no part of a longer word
_REMEMBERED_RENEWALS = 100  # some sites renew a cookie with every reply
# Patterns for what must stand before a value for it to be masked.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%3D)|(?<=%26)|(?<=%3F))"
_QUOTE = r"""(?:\\?["']|&quot;|%22)"""
_PASSWORD_WORD = r"(?:pass(?:word|wd|phrase|code)|pwd|(?<![a-z])pin|密码|口令)"
_LABEL_END = r"(?:\s{0,40}(?:=>|[:=]|：|是|为|is\b|</?\w{1,8}(?:\s[^<>]{0,80})?>)){1,5}"
_MAX_LEAD = 1000  # characters that those patterns can span, at most
_PLACEHOLDER = re.compile("\t([^\t]*)\t")  # no URL holds a tab, so a site cannot write one

T = TypeVar("T")


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


def _in_phps_json(text: str) -> str:
    return _in_json(text).replace("/", "\\/")


# The ways in which a page may write a value. Stored URLs refer to them by their place in this list.
_ESCAPES: list[Callable[[str], str]] = [
    str,
    partial(quote, safe=""),
    quote_plus,
    unquote,
    html.escape,
    _in_json,
    _in_phps_json,
]


@lru_cache(128)  # the proxy asks it of each field of each request
def has_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def looks_random(value: str) -> bool:
    """As `x7Kq9a` does, and `shop42`, `en-GB` and `/docs/chapter-12` do not."""
    is_address = value.startswith(("/", "%2F", "http"))
    if len(value) < 6 or is_address or " " in value:
        return False
    if _LONG_RUN.search(value):
        return True
    return any(map(_is_jumble, re.split(r"[\W_]+", value)))


def _is_jumble(part: str) -> bool:
    """Of letters and digits."""
    if part.isalpha() or part.isdigit():
        return False
    alternations = len(_RUN.findall(part))
    return len(part) >= 16 or alternations >= 4


def _is_ordinary(value: str) -> bool:
    """Whether a page could hold it by chance, as a word or a number."""
    if value.isdigit():
        return len(value) < 6
    return len(value) < 4 or bool(_WORDS.fullmatch(value))


def _password_lead(names: Iterable[str]) -> str:
    """Matches what shows that a password follows: one of `names` as a key, a label, or the start of its input."""
    name = "|".join(map(re.escape, names))
    as_key = rf"{_WORD_START}(?:{name}){_QUOTE}?(?:=|%3D|%3A| ?: ?)"
    as_label = rf"{_PASSWORD_WORD}{_QUOTE}?{_LABEL_END}\s{{0,40}}"
    is_its_input = rf"(?=[^>]{{0,400}}\s(?:type={_QUOTE}?password|name={_QUOTE}?(?:{name}))[^\w-])"
    in_input = rf"<input{is_its_input}[^>]{{0,400}}\svalue="
    return rf"(?i:{as_key}|{as_label}|{in_input}){_QUOTE}?"


@lru_cache(256)
def _as_in_bytes(pattern: str) -> str:
    """For a body that is read as Latin-1, where a character beyond ASCII is several, in UTF-8 or GBK."""

    def encoded(found: re.Match[str]) -> str:
        in_utf8 = found[0].encode()
        in_gbk = found[0].encode("gbk", "ignore") or in_utf8
        choices = re.escape(in_utf8) + b"|" + re.escape(in_gbk)
        return f"(?:{choices.decode('latin-1')})"

    return re.sub(r"[^\x00-\x7f]", encoded, pattern)


class _Spelling(Struct, frozen=True):
    """One way in which a page may write a secret."""

    text: str
    placeholder: str  # says whose value it is and how it is escaped, and gives nothing of it away
    lead: str | None = None  # a pattern for what must stand before it. With one, no letter or digit may follow it

    def replaced(self, text: str, mask: str) -> str:
        if self.text not in text:
            return text
        if self.lead is None:
            return text.replace(self.text, mask)
        pattern = rf"({self.lead}){re.escape(self.text)}(?![A-Za-z0-9])"
        return re.sub(pattern, lambda found: found[1] + mask, text)

    def for_bytes(self) -> "_Spelling":
        text = self.text.encode().decode("latin-1")
        return replace(self, text=text, lead=self.lead and _as_in_bytes(self.lead))


def _masked_bytes(data: bytes, spellings: list[_Spelling]) -> bytes:
    text = data.decode("latin-1")  # one character for each byte, so that all else stays as it is
    for spelling in spellings:
        text = spelling.replaced(text, MASK)
    return text.encode("latin-1")


def _masked_pieces(pieces: Callable[[], Iterable[bytes]], spellings: list[_Spelling]) -> Iterator[bytes]:
    """Each piece's end is held back, since a secret may begin there."""
    longest = _MAX_LEAD + max((len(spelling.text) for spelling in spellings), default=0)
    held = b""
    for piece in pieces():
        masked = _masked_bytes(held + piece, spellings)
        yield masked[:-longest]
        held = masked[-longest:]
    yield held


class Secrets:
    """Values are added on the threads that fetch, so each change replaces the list that readers use."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}  # by placeholder
        self._given: list[_Spelling] = []
        self._renewed: list[list[_Spelling]] = []
        self._spellings: list[_Spelling] = []

    def add_password(self, source: str, value: str, names: Iterable[str] = ()) -> None:
        """A value that the user has called a secret.

        A short one that could be an ordinary word or number is masked only where the text shows it to be the password.
        `names` are what may stand before it there, such as its form field and the user's name.
        """
        if not value:
            return
        if len(value) >= _SHORTEST_PASSWORD:
            lead = None
        elif _is_ordinary(value):
            lead = _password_lead([source, *names])
        else:
            lead = _WORD_START
        self._add(self._spell(source, value, lead))

    def add_token(self, source: str, name: str, value: str, renewed: bool = False) -> None:
        """One that could be an ordinary word or number is masked only as `name=value`."""
        value = value.strip('"')
        if not value or self._latest.get(f"{source} 0") == value:
            return
        if _is_ordinary(value):
            lead = f"{_WORD_START}{re.escape(name)}="
        elif len(value) < _SHORTEST_UNMISTAKABLE:
            lead = _WORD_START
        else:
            lead = None
        self._add(self._spell(source, value, lead), renewed)

    def masked(self, text: str) -> str:
        """A URL keeps its origin, even if the password is the site's name."""
        if not self._spellings:
            return text
        return self._replaced(text, lambda spelling: MASK)

    def template(self, url: str) -> str:
        """What `filled` needs to make the URL again, with no secret in it."""
        return self._replaced(url, lambda spelling: f"\t{spelling.placeholder}\t")

    def filled(self, template: str) -> str | None:
        """With today's secrets; None if one of them is not known."""
        needed = set(_PLACEHOLDER.findall(template))
        if not needed <= self._latest.keys():
            return None
        return _PLACEHOLDER.sub(lambda found: self._latest[found[1]], template)

    def masked_value(self, value: T) -> T:
        """A copy of a result, with every text in it masked."""
        if not self._spellings:
            return value
        return cast("T", self._masked_within(value))

    def masked_exchange(self, exchange: Exchange) -> Exchange:
        """A copy without what the site echoes of the login, and without the values of the cookies that it sets."""
        headers = []
        for name, value in exchange.headers:
            if name.lower() == "set-cookie":
                value = re.sub(r"=[^;]*", f"={MASK}", value, count=1)
            headers.append((name, self.masked(value)))
        stored = replace(exchange, url=self.masked(exchange.url), headers=headers)
        stored.request_headers = self.masked_value(exchange.request_headers)
        stored.error = self.masked_value(exchange.error)
        spellings = [spelling.for_bytes() for spelling in self._spellings]
        if isinstance(stored, StreamedExchange):
            content = LargeBody.measured(partial(_masked_pieces, stored.content.pieces, spellings))
            if content.sha256 == stored.content.sha256:
                return stored
            return replace(stored, content=content, encoded=None)
        body = _masked_bytes(exchange.body, spellings)
        if body == exchange.body:
            return stored
        return replace(stored, body=body, encoded_body=None)

    def _masked_within(self, value: Any) -> Any:
        if type(value) is str:
            return self.masked(value)
        if isinstance(value, Struct):
            return replace(value, **self._masked_within(asdict(value)))
        if type(value) in (list, tuple):
            return type(value)(map(self._masked_within, value))
        if isinstance(value, dict):
            return {key: self._masked_within(member) for key, member in value.items()}
        return value

    def _replaced(self, text: str, mask_for: Callable[[_Spelling], str]) -> str:
        origin = _ORIGIN.match(text)
        start = origin.end() if origin else 0
        rest = text[start:]
        for spelling in self._spellings:
            rest = spelling.replaced(rest, mask_for(spelling))
        return text[:start] + rest

    def _spell(self, source: str, value: str, lead: str | None) -> list[_Spelling]:
        spellings: dict[str, _Spelling] = {}
        for number, escaped in enumerate(_ESCAPES):
            text = escaped(value)
            placeholder = f"{source} {number}"
            self._latest[placeholder] = text
            spellings.setdefault(text, _Spelling(text, placeholder, lead))
        return list(spellings.values())

    def _add(self, spellings: list[_Spelling], renewed: bool = False) -> None:
        if renewed:
            self._renewed = [*self._renewed[-_REMEMBERED_RENEWALS:], spellings]
        else:
            self._given += [spelling for spelling in spellings if spelling not in self._given]
        known = self._given + [spelling for renewal in self._renewed for spelling in renewal]
        self._spellings = sorted(known, key=lambda spelling: len(spelling.text), reverse=True)
