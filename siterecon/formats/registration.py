"""Values as registries write them, whether over WHOIS or RDAP: dates, holders, statuses and name servers."""

import re
from collections.abc import Iterable
from datetime import date

MAX_REPLY_SIZE = 1024 * 1024  # real replies are a few kilobytes
_MAX_VALUE_LENGTH = 300
_FIRST_REAL_YEAR = 1980  # registries write the years 1 and 1970 for "unknown"
_EPP_PREFIXES = ("client", "server", "pending", "redemption")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[+-]\d\d:?\d\d)?")
_DATE_PART = re.compile(r"[0-9]+|[a-z]{3,}")
_HOST = re.compile(r"(?:[\w-]{1,63}\.)+[^\W\d][\w-]{1,62}(?![\w@/-]|\.\w)")
_HIDDEN = re.compile(
    r"redact|withheld|(?:not|non|un)[ -]?(?:disclosed|shown|public|published)|\bhidden\b|masked|masking|gdpr"
    r"|priva(?:cy(?! (?:international|rights|foundation|commission))|te (?:person|registra|user|individual|by design))"
    r"|\bproxy\b|whois|anonymi[sz]|\bano nymous"
    r"|(?:data|domain|identity|id) ?(?:protect|shield)|protection (?:service|of private)|personal data"
    r"|registration private|on behalf of .{1,80} owner|statutory|please query|domain ?guard|restricted access"
    r"|^\W*(?:private|protected|confidential|anonymous|restricted)\W*$|隐私|隱私|非公開|已隐藏"
)
_PLACEHOLDER = re.compile(r"\W*(?:n/?a|none|null|nil|unknown|not (?:applicable|available.*))?\W*", re.IGNORECASE)
_ROLE = re.compile(r"(?:domain|dns)s?(?: name)? (?:admin\w*|manage\w+)|hostmaster|admin\w*", re.IGNORECASE)
_COMPANY = re.compile(
    r"\b(?:inc|llc|llp|ltd|ltda|limited|corp|corporation|company|co|gmbh|ag|plc|s\.?a\.?s?|s\.?r\.?l|b\.?v|ab|a/s|oy"
    r"|pty|foundation|university|institute|association|society)\b|公司|大学|会社",
    re.IGNORECASE,
)


def read_day(text: str, *, month_first: bool = False) -> date | None:
    """The day as printed, whatever zone follows it. `before Aug-1996` and `N/A` name no day."""
    text = text[:_MAX_VALUE_LENGTH].strip().lower()
    if "before" in text:
        return None
    iso = _ISO_DAY.match(text)
    try:
        if iso:
            day = date(*map(int, iso.groups()))
        else:
            day = _spelt_day(text, month_first)
    except (ValueError, OverflowError):
        return None
    if day.year < _FIRST_REAL_YEAR:
        return None
    return day


def _spelt_day(text: str, month_first: bool) -> date:
    """Such as `02-jan-2027`, `2027/01/02` and `02.01.2027`. Raises ValueError for text that is none."""
    parts = _DATE_PART.findall(_TIME.sub(" ", text))
    numbers = [int(part) for part in parts if part.isdigit()]
    month_names = [part[:3] for part in parts if part[:3] in _MONTHS]
    if month_names:
        numbers.insert(1, _MONTHS.index(month_names[0]) + 1)
    first, middle, last = numbers[:3]
    if first > 31:
        return date(year=first, month=middle, day=last)
    if not month_names and (month_first or middle > 12):
        return date(year=last, month=first, day=middle)
    return date(year=last, month=middle, day=first)


def stated(text: str) -> str | None:
    """The text on one line; None for a placeholder such as `N/A`."""
    text = " ".join(text[:_MAX_VALUE_LENGTH].split())
    return None if _PLACEHOLDER.fullmatch(text) else text


def is_hidden(name: str) -> bool:
    """Whether this is a redaction notice or a privacy service, where a holder's name should be."""
    return bool(_HIDDEN.search(name[:_MAX_VALUE_LENGTH].lower()))


def read_holder(organization: str | None, name: str | None) -> tuple[str | None, bool]:
    """The holder, and whether it is redacted. Pass None for a field that the reply does not have.

    Beside an empty organisation the name is a person's, unless it reads like a company's.
    """
    stated_organization = stated(organization or "")
    holder = stated_organization or stated(name or "")
    if holder is None:
        return None, False
    if is_hidden(holder):
        return None, True
    is_organization_empty = organization is not None and not stated_organization
    is_person = is_organization_empty and not _COMPANY.search(holder)
    if is_person or _ROLE.fullmatch(holder):
        return None, False
    return holder, False


def read_name_servers(values: Iterable[str]) -> list[str]:
    """Host names in lower case, without final dots, glue addresses or repeats."""
    hosts = set()
    for value in values:
        for word in value.replace(",", " ").split():
            host = _HOST.match(word)
            if not host:  # the rest of the line is addresses or a remark
                break
            hosts.add(host[0].lower())
    return sorted(hosts)


def read_statuses(values: Iterable[str]) -> list[str]:
    """`client hold` (RFC 8056) and `clientHold https://icann.org/epp#clientHold` both give `clientHold`."""
    statuses: dict[str, str] = {}
    for value in values:
        without_link = value[:_MAX_VALUE_LENGTH].partition("http")[0]
        without_remark = without_link.partition("(")[0]
        for part in without_remark.split(","):
            words = part.strip(" .-").split()
            if words:
                status = _status_of(words)
                statuses.setdefault(status.lower(), status)
    return list(statuses.values())


def _status_of(words: list[str]) -> str:
    first, *rest = words
    if first in _EPP_PREFIXES:
        return first + "".join(map(str.title, rest))
    return " ".join(words)
