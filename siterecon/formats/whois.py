"""A WHOIS reply as a `Registration`."""

import re
from collections.abc import Iterable
from datetime import date

from msgspec.structs import replace

from siterecon.formats.registration import (
    MAX_REPLY_SIZE,
    read_day,
    read_holder,
    read_name_servers,
    read_statuses,
    stated,
)
from siterecon.formats.whois_layout import Block, Fields, read_blocks
from siterecon.model.messages import msg
from siterecon.model.owner import LookupResult, Registration

_RATE_LIMITED = re.compile(
    r"(?:limit|quota|rate)\b.{0,60}\b(?:exceeded|reached)|(?:exceeded|reached)\b.{0,40}\b(?:limit|quota|maximum|allow)"
    r"|limit_?exceeded|too many (?!queries are)|maximum .{0,40}(?:reached|exceeded)|requests? per \w+ allowed"
    r"|excessive (?:querying|access)|too (?:fast|frequent|short)|(?:queries|requests) exceeded|rate.?limited"
    r"|too quickly|slow down|440 request denied|look ?up refused|过于频繁"
)
_NOT_REGISTERED = re.compile(
    r"\bno[ _](?:match|entr(?:y|ies)|found|data (?:was )?found|objects? found|records? (?:was )?found|such domain"
    r"|information (?:is )?(?:available|was found)|domain records? (?:was|were) found)|(?:not|nothing)[ _]found"
    r"|not (?:been )?registered|does not exist|\bis (?:free|available)(?: for (?:registration|purchase)|\W*$)"
    r"|returned 0 objects|^domain unknown|^no domain found"
    r"|not have an entry|domain name not known|^available$|no se encuentra registrado|no existe|未注册|未被注册"
)
_FAILED = re.compile(r"error|unavailable|denied|refused|not permitted|invalid|reserved|try again")
_FREE = re.compile(r"(?:\d+ )?(?:free|available|no object found|not (?:registered|found))", re.IGNORECASE)
_UNSETTLED = re.compile(r"invalid|reserved|not allowed|unassignable|error|prohibited string|denied", re.IGNORECASE)
_TERMS = re.compile(r"^\W{0,8}(?:last update of|terms of use:|notice:)", re.MULTILINE)
_HANDLE = re.compile(r"(?=.*\d)[\w:]+(?:-\w+)+|[A-Za-z]{0,8}\d{4,}\w*")
_REGISTRAR_NOTE = re.compile(r"\[Tag = |\( ?(?:https?://|www\.)")
_UNTITLED = ("organization", "description")  # how the holder's block starts in .int and .il
_MAX_FALLBACK_LENGTH = 16 * 1024
_MAX_MESSAGE_LENGTH = 250  # a longer line is legal text
_MONTH_FIRST = (".tk", ".ml", ".ga", ".cf", ".gq")
_DOMAIN_KINDS = frozenset({"domain", "expires"})
_CONTACT_KINDS = frozenset({"handle", "contact", "name", "organization"})
_SHARED_KINDS = frozenset({"created", "status", "state"})  # a contact has these too, and they are not the domain's

_HolderFields = tuple[str | None, str | None]  # the organisation and the name, as `read_holder` takes them


def parse_whois(text: str, domain: str = "") -> Registration:
    """Read a registry's or a registrar's reply, or both end to end. The first to give a field wins."""
    if len(text) > MAX_REPLY_SIZE:
        return Registration(domain=domain or None, result="no-answer", detail=msg("the reply is larger than 1 MiB"))
    blocks = _about_the_domain(read_blocks(text.removeprefix("\ufeff")))
    record = _read_record(blocks, domain)
    names_domain = any("domain" in block.fields for block in blocks)
    if record.name_servers or record.created or (record.expires and names_domain):
        return record

    result, detail = _read_message(text, record.status)
    if result == "no-answer":
        completed = _completed_by_python_whois(record, text)
        if completed:
            return completed
        is_settled = not _UNSETTLED.search(" ".join(record.status))
        if names_domain and is_settled and (record.registrar or record.status):
            return record
    return Registration(domain=record.domain, result=result, detail=detail)


def whois_server_in(text: str) -> str | None:
    """The server that IANA's record of a top-level domain names."""
    referrals = []
    for block in read_blocks(text[:MAX_REPLY_SIZE]):
        referrals += block.fields.get("referral", [])
    return _first(read_name_servers(referrals))


def _first(values: Iterable[str] | None) -> str | None:
    return next(iter(values or ()), None)


def _about_the_domain(blocks: list[Block]) -> list[Block]:
    """Without IANA's record of the top-level domain, which the `whois` command prints first."""
    starts = [index for index, block in enumerate(blocks) if block.first("domain")]
    if not starts:
        return blocks
    first_domain = blocks[starts[0]].first("domain") or ""
    if "." in first_domain:
        return blocks
    if len(starts) == 1:
        return []
    return blocks[starts[1] :]


def _read_record(blocks: list[Block], domain: str) -> Registration:
    fields = _merged_fields(blocks)
    domain_line = _first(fields.get("domain")) or ""
    named_domain = domain_line.partition(" ")[0].lower()
    domain = domain or named_domain
    organization, redacted = read_holder(*_holder_fields(blocks, fields))
    statuses = fields.get("status", []) + fields.get("state", [])[:1]
    servers = read_name_servers(fields.get("servers", []))
    abuse = fields.get("abuse", [])
    return Registration(
        domain=domain or None,
        result="registered",
        registrar=_registrar(blocks, fields),
        organization=organization,
        redacted=redacted,
        created=_first_day(fields.get("created", []), domain),
        expires=_first_day(fields.get("expires", []), domain),
        status=read_statuses(statuses),
        name_servers=[host for host in servers if host != named_domain],  # in .dk, `DNS:` repeats the domain
        abuse_email=_first(value for value in abuse if "@" in value),
        abuse_phone=_first(filter(_is_phone_number, abuse)),
        referral=_referral(fields),
    )


def _merged_fields(blocks: list[Block]) -> Fields:
    fields: Fields = {}
    for block in blocks:
        for kind, values in block.fields.items():
            if kind in _SHARED_KINDS and _is_contact(block):
                continue
            fields.setdefault(kind, []).extend(filter(None, values))
        if block.heading == "servers":
            fields.setdefault("servers", []).extend(block.fields.get("name", ()))
    return fields


def _is_contact(block: Block) -> bool:
    return _DOMAIN_KINDS.isdisjoint(block.fields) and not _CONTACT_KINDS.isdisjoint(block.fields)


def _is_phone_number(value: str) -> bool:
    return value[0] in "+0123456789" and "@" not in value


def _referral(fields: Fields) -> str | None:
    value = _first(fields.get("referral")) or ""
    host = value.removeprefix("http://").rstrip("/")
    return _first(read_name_servers([host]))


def _first_day(values: list[str], domain: str) -> date | None:
    for value in values:
        day = read_day(value, month_first=domain.endswith(_MONTH_FIRST))
        if day:
            return day
    return None


def _registrar(blocks: list[Block], fields: Fields) -> str | None:
    name = _first(fields.get("registrar")) or ""
    if " " not in name:  # absent, or a handle
        name = _name_in_registrar_block(blocks) or name
    if name.startswith("No registrar"):
        return None
    return stated(_REGISTRAR_NOTE.split(name)[0])


def _name_in_registrar_block(blocks: list[Block]) -> str | None:
    for block in blocks:
        if block.subject != "registrar":
            continue
        name = block.first("organization") or block.first("name")
        if name:
            return name
    return None


def _holder_fields(blocks: list[Block], fields: Fields) -> _HolderFields:
    """From wherever this layout keeps them."""
    holder = _first(fields.get("holder") or fields.get("holder_handle"))
    holder_name = _first(fields.get("holder_name"))
    if fields.get("holder_organization"):
        return fields["holder_organization"][0], holder_name
    in_own_block = _holder_in_own_block(blocks, holder or "")
    if in_own_block:
        return in_own_block
    if fields.get("holder") and holder and not _HANDLE.fullmatch(holder):
        return None, holder
    if holder_name and "holder_organization" in fields:  # the label is there, with no value
        return "", holder_name
    return None, holder_name or _unlabelled_holder(blocks)


def _holder_in_own_block(blocks: list[Block], holder: str) -> _HolderFields | None:
    """`holder` is what follows the label `Holder` or the like: a handle, a name or nothing."""
    for block in blocks:
        organization = block.first("organization")
        name = block.first("name")
        if holder and holder == block.first("handle"):
            return organization, name or block.first("contact")
        if holder and holder == block.first("contact"):  # .cz and its kin label a handle `contact`
            return organization, name
        names_somebody = organization is not None or name is not None
        if block.subject == "holder" and " " not in holder and names_somebody:
            return organization, name
    return None


def _unlabelled_holder(blocks: list[Block]) -> str | None:
    for block in blocks:
        is_untitled = block.subject in _UNTITLED and "handle" not in block.fields
        if not block.first("domain") and not is_untitled:
            continue
        name = block.first("organization") or block.first("description") or block.first("name")
        if name:
            return name
    return None


def _read_message(text: str, statuses: list[str]) -> tuple[LookupResult, str]:
    """What a reply without a record says. Limits come first: .fr follows "too many requests" with "no entries"."""
    lines = _message_lines(text)
    for line in lines:
        if _RATE_LIMITED.search(line.lower()):
            return "rate-limited", line
    for status in statuses:
        if _FREE.match(status):
            return "not-registered", f"Status: {status}"
    for line in lines:
        if _NOT_REGISTERED.search(line.lower()):
            return "not-registered", line
    for line in lines:
        words = line.lower()
        if _FAILED.search(words) and "rights" not in words:  # not "All rights reserved"
            return "no-answer", line
    if not lines:
        return "no-answer", msg("the reply is empty")
    return "no-answer", msg("the reply holds no record")


def _message_lines(text: str) -> list[str]:
    """The short lines above the terms of use, without comment marks."""
    terms = _TERMS.search(text.lower(), 1)
    if terms:
        text = text[: terms.start()]
    short_lines = [line for line in text.splitlines() if len(line) < _MAX_MESSAGE_LENGTH]
    lines = [line.strip("%#*>- \t\ufeff") for line in short_lines]
    return list(filter(None, lines))


def _completed_by_python_whois(record: Registration, text: str) -> Registration | None:
    """python-whois has patterns for each of many registries, which may know a layout that is strange here.

    They run on RE2: under `re` those for .hk take a minute on 18 KB.
    """
    import re2
    from whois.parser import WhoisEntry

    domain = record.domain or ""
    patterns = WhoisEntry.load(domain, "-")._regex
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    data = text[:_MAX_FALLBACK_LENGTH].encode(errors="replace")

    def lines(field: str) -> list[str]:
        try:
            pattern = f"(?m){patterns[field]}".encode()
            matches = list(re2.finditer(pattern, data, options))
        except (KeyError, re2.error):  # the registry has no such field, or the pattern looks ahead
            return []
        groups = [group for match in matches for group in match.groups() if group]
        return [line for group in groups for line in group.decode(errors="replace").splitlines()]

    servers = read_name_servers(lines("name_servers"))
    expires = _first_day(lines("expiration_date"), domain)
    if not servers and not expires:  # a creation date alone may be a contact's
        return None
    created = _first_day(lines("creation_date"), domain)
    return replace(record, name_servers=servers, expires=expires, created=created)
