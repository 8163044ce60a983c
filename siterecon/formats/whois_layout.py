"""The layout of a WHOIS reply. RFC 3912 gives it none, so labels are read by their kind and lines by their shape.

A reply becomes blocks of fields. A field may be written `Label: value`, `Label....: value`, `[Label] value`,
`Label<tab>value`, `Record created on DATE`, or as a label with its values on the lines below.
"""

import re
from functools import lru_cache

_HOLDER = "(?:domain )?(?:registrant|holder|owner|titular)s?(?: contact)?"
_ORGANIZATION = "(?:org|organi[sz]ation|company)(?: english| chinese)?(?: name)?"
_SUBJECT = "(?:(?:domain|record|entry|registry|registrar|registration|name|first|original) )*"
_WHEN = "(?: (?:date|time|on|at))*"
# Labels are matched whole, in lower case and with only their letters. The first kind that fits wins.
_KINDS = {
    "domain": "domain(?: ?name)?(?: ascii)?|complete domain name|nom de domaine|dominio|ドメイン名|域名",
    "created": f"{_SUBJECT}(?:creat(?:ed?|ion)|regist(?:ered|ration)|activat(?:ed|ion)|commencement|assigned){_WHEN}"
    "|(?:domain )?date ?(?:registered|created|of (?:creation|registration))|date de création|fecha de (?:creación|"
    "registro)|登録年月日|注册(?:时间|日期)|등록일",
    "expires": f"{_SUBJECT}(?:(?:will )?exp(?:ir(?:e[sd]?|y|ation))?|renewal|valid(?:ity| until| till)|paid till)"
    f"{_WHEN}|domain datebilleduntil|date d expiration|fecha de (?:vencimiento|expiración)|有効期限"
    "|(?:到期|过期)(?:时间|日期)|사용 종료일",
    "servers": "(?:(?:domain|primary|secondary|dns) )*(?:name ?|n)?servers?(?: information| in(?: the)? listed order)?"
    "(?: host ?name)?|dns|ns(?: name)?|host ?name|serveurs? de noms|ネームサーバ|dns服务器|호스트이름",
    "status": "(?:(?:domain|registration|epp|query|lock) )?status|domain state|statut|flags|状態|域名状态",
    "state": "state",  # a status beside the domain, a province in an address
    "referral": "(?:registrar )?whois(?: server)?",
    "abuse": "(?:registrar )?abuse(?: contact)?(?: e ?mail| mailbox| phone)?",
    "registrar": f"(?:(?:sponsoring|current|domain) )?registr?ar(?: name| {_ORGANIZATION})?|authorized agency"
    "|registration service provider|registered (?:by|through)|注册商",
    "holder_organization": f"(?:{_HOLDER}|contact) {_ORGANIZATION}",
    "holder_name": f"{_HOLDER} name",
    "holder": f"{_HOLDER}(?: information| details)?|holder of domain name|registered for|domain owners registrant"
    "|organization using domain name|注册(?:者|人)",
    "holder_handle": "holder c",
    "organization": f"{_ORGANIZATION}(?: loc)?",  # .ua may give only the local form
    "name": "name|person(?:name)?|role|nom",
    "description": "descr",
    "handle": "nic (?:hdl(?: br)?|handle)|handle|nsset|keyset",
    "contact": "contact",
    "others": "(?:registrar )?(?:admin(?:istrative)?|tech(?:nical)?|billing|zone|on ?site)"
    "(?: c| s| contacts?)?(?: information| agent)?|contact information",
}
_LABEL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_WORD = re.compile(r"[^\W\d_]+")
_BRACKETED = re.compile(r"(?:[a-z]\.? )?\[([^\]]{1,40})\](.*)")
_SENTENCE = re.compile(r"((?:Record \w+|Registered|Expires) on) +([^\s.:].*)")
_NOT_A_LABEL = re.compile(r"\w\.\w")
_HEADINGS = frozenset({"holder", "registrar", "servers", "others"})
_LISTS = frozenset({"servers", "status", "abuse"})
_MAX_LINE_LENGTH = 400
_MAX_LABEL_LENGTH = 40
_OTHER = ""  # the kind of a label that is of no interest

Fields = dict[str, list[str]]  # values by kind of label, in the order of the reply


class Block:
    """The fields between two blank lines or headings."""

    __slots__ = ("fields", "heading")

    def __init__(self, heading: str | None = None) -> None:
        self.heading = heading
        self.fields: Fields = {}

    def first(self, kind: str) -> str | None:
        """The first value of a kind; empty if it has only labels, None if it has none."""
        if kind not in self.fields:
            return None
        return next(filter(None, self.fields[kind]), "")

    @property
    def subject(self) -> str | None:
        """The kind of its heading or, failing that, of its first label."""
        return self.heading or next(iter(self.fields), None)


def read_blocks(text: str) -> list[Block]:
    reader = _BlockReader()
    for line in text.splitlines():
        reader.read(line.strip())
    return reader.blocks


class _BlockReader:
    def __init__(self) -> None:
        self.blocks = [Block()]
        self._awaited: str | None = None  # the kind that the next line belongs to, if it has no label
        self._has_values = False

    def read(self, line: str) -> None:
        if not line and self._has_values:  # a blank line straight after a heading does not end its block
            self._start_block(None)
        field = _split(line)
        if field is None:
            return
        kind, value = field
        if kind is None:
            self._add(self._awaited, value)
            if self._awaited not in _LISTS:
                self._awaited = None
        elif not value and self._is_heading(kind):
            self._start_block(kind)
        else:
            self._add(kind, value)
            goes_on_below = not value or kind == "servers"
            self._awaited = kind if goes_on_below else None

    def _is_heading(self, kind: str) -> bool:
        if kind == "servers" and self._awaited == "servers":  # an empty `Name Server:` among filled ones
            return False
        return kind in _HEADINGS

    def _start_block(self, heading: str | None) -> None:
        self.blocks.append(Block(heading))
        self._awaited = heading
        self._has_values = False

    def _add(self, kind: str | None, value: str) -> None:
        if value:
            self._has_values = True
        if kind:
            self.blocks[-1].fields.setdefault(kind, []).append(value)


def _split(line: str) -> tuple[str | None, str] | None:
    """A line's kind and value, or None for a line to pass over. The kind is None if the line has no label."""
    is_rule = line.startswith(("-", "=", ">"))
    if not line or is_rule or len(line) > _MAX_LINE_LENGTH:
        return None
    if line[0] in "%#":  # a comment, though .ua writes its headings as comments
        if line.endswith(":") and _kind_of(line) in _HEADINGS:
            return _kind_of(line), ""
        return None
    found = _BRACKETED.match(line) or _SENTENCE.match(line)
    if found:
        label, value = found.groups()
        return _kind_of(label) or _OTHER, value.strip()

    label, colon, value = line.partition(":")
    if colon and not value.startswith("//"):
        kind = _kind_of(label)
        if kind is not None:
            return kind, value.strip()
    label, _, value = line.partition("\t")
    if len(label) < _MAX_LABEL_LENGTH and _kind_of(label):
        return _kind_of(label), value.strip()
    return None, line


@lru_cache(maxsize=2048)
def _kind_of(label: str) -> str | None:
    """None for text that is no label."""
    label = label.partition("(")[0].lower()
    known = _LABEL.fullmatch(" ".join(_WORD.findall(label)))
    if known:
        is_host = "." in label.strip(". \t")  # such as name.server
        return None if is_host else known.lastgroup
    if _NOT_A_LABEL.search(label):
        return None
    return _OTHER
