"""RDAP replies (RFC 9083) and IANA's list of servers (RFC 9224).

Servers stray from the schema in many small ways, so a member of the wrong type is read as absent.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

import msgspec

from siterecon.formats.registration import (
    MAX_REPLY_SIZE,
    is_hidden,
    read_day,
    read_holder,
    read_name_servers,
    read_statuses,
    stated,
)
from siterecon.model.messages import msg
from siterecon.model.owner import LookupResult, Registration

Object = dict[str, Any]

_RESULTS: dict[str, LookupResult] = {"404": "not-registered", "429": "rate-limited"}
_HIDING_STATUSES = frozenset({"removed", "private", "obscured"})


def parse_rdap(data: bytes) -> Registration:
    """Read the body of a reply to a domain query, or of an error."""
    if len(data) > MAX_REPLY_SIZE:
        return Registration(result="no-answer", detail=msg("the reply is larger than 1 MiB"))
    reply = _decode(data)
    if "errorCode" in reply:
        code = str(reply["errorCode"])
        detail = msg("error {code} {reply}", code=code, reply=_text(reply, "title"))
        return Registration(result=result_of_status(code), detail=stated(detail) or "")
    if not _is_domain_record(reply):
        return Registration(result="no-answer", detail=msg("the reply is not an RDAP record of a domain"))

    domain = _name_of(reply).lower().removesuffix(".")
    abuse = _card(reply, "abuse")
    organization, redacted = _holder(reply)
    servers = _objects(reply, "nameservers") or _objects(reply, "nameServers")
    return Registration(
        domain=domain or None,
        result="registered",
        registrar=_name_on(_card(reply, "registrar")),
        organization=organization,
        redacted=redacted,
        created=_event(reply, "registration"),
        expires=_event(reply, "expiration") or _event(reply, "registrar expiration"),
        status=read_statuses(_texts(reply.get("status"))),
        name_servers=read_name_servers(map(_name_of, servers)),
        abuse_email=stated(abuse.get("email", "")),
        abuse_phone=stated(abuse.get("tel", "").removeprefix("tel:")),
        referral=_related_record(reply),
    )


def result_of_status(status: object) -> LookupResult:
    """What an error status means when it comes from the registry's own server (RFC 7480, section 5)."""
    return _RESULTS.get(str(status), "no-answer")


def read_bootstrap(data: bytes) -> dict[str, str]:
    """The base URL for each suffix in IANA's `dns.json`, HTTPS where there is a choice."""
    servers = {}
    for service in _list(_decode(data).get("services")):
        if len(_list(service)) != 2:
            continue
        suffixes, urls = map(_texts, service)
        if not urls:
            continue
        secure_urls = [url for url in urls if url.startswith("https:")]
        for suffix in suffixes:
            servers[suffix.lower()] = (secure_urls or urls)[0]
    return servers


def _is_domain_record(reply: Object) -> bool:
    kind = _text(reply, "objectClassName")
    if kind:
        return kind.lower() == "domain"
    return bool(_name_of(reply))


def _name_of(domain_or_host: Object) -> str:
    return _text(domain_or_host, "ldhName") or _text(domain_or_host, "unicodeName")


def _name_on(card: dict[str, str]) -> str | None:
    full_name = stated(card.get("fn", ""))
    return full_name or stated(card.get("org", ""))


def _holder(reply: Object) -> tuple[str | None, bool]:
    """The holder, and whether it is redacted."""
    card = _card(reply, "registrant")
    organization = card.get("org")
    redacted_fields = _redacted_fields(reply)
    if any(field.startswith("registrant org") for field in redacted_fields):
        return None, True
    if "registrant name" in redacted_fields and not organization:
        return None, True

    if not organization and card.get("kind") == "individual":
        organization = ""  # which tells read_holder that the name is a person's
    holder, redacted = read_holder(organization, card.get("fn"))
    if holder is None and _is_registrant_marked_private(reply):
        return None, True
    return holder, redacted


def _redacted_fields(reply: Object) -> list[str]:
    """The names that RFC 9537 gives the redacted fields, in lower case."""
    fields = []
    for entry in _objects(reply, "redacted"):
        for name in _objects(entry, "name"):
            words = _texts(list(name.values()))
            fields.append(" ".join(words).lower())
    return fields


def _is_registrant_marked_private(reply: Object) -> bool:
    """Servers from before RFC 9537 mark the whole entity, by a remark or a status."""
    registrants = _entities(reply, "registrant")
    if not registrants:
        return False
    for remark in _objects(registrants[0], "remarks"):
        if is_hidden(_text(remark, "title")):
            return True
    statuses = _texts(registrants[0].get("status"))
    return not _HIDING_STATUSES.isdisjoint(statuses)


def _entities(reply: Object, role: str) -> list[Object]:
    entities = _objects(reply, "entities")
    if role == "abuse":  # a registrar keeps its abuse contact inside its own entity
        entities += [inner for entity in entities for inner in _objects(entity, "entities")]
    return [entity for entity in entities if _has_role(entity, role)]


def _has_role(entity: Object, role: str) -> bool:
    return role in map(str.lower, _texts(entity.get("roles")))


def _card(reply: Object, role: str) -> dict[str, str]:
    """The first value of each jCard property among the entities in a role."""
    card: dict[str, str] = {}
    for entity in _entities(reply, role):
        for name, value in _card_properties(entity):
            card.setdefault(name, value)
    return card


def _card_properties(entity: Object) -> Iterator[tuple[str, str]]:
    """A jCard (RFC 7095) is `["vcard", [[name, parameters, type, value], ...]]`."""
    card = _list(entity.get("vcardArray"))
    if len(card) < 2:
        return
    for entry in map(_list, _list(card[1])):
        if len(entry) < 4:
            continue
        values = _texts(entry[3])
        if values and values[0]:
            yield str(entry[0]).lower(), values[0]


def _event(reply: Object, action: str) -> date | None:
    for event in _objects(reply, "events"):
        if _text(event, "eventAction").lower() == action:
            return read_day(_text(event, "eventDate"))
    return None


def _related_record(reply: Object) -> str | None:
    """The URL of the registrar's record. Other links, such as a home page, may be marked `related` too."""
    for link in _objects(reply, "links"):
        url = _text(link, "href")
        is_rdap = _text(link, "type") in ("application/rdap+json", "")
        if _text(link, "rel") == "related" and is_rdap and "/domain/" in url:
            return url
    return None


def _decode(data: bytes) -> Object:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig", "replace"), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _list(value: object) -> list[Any]:
    """Servers put a lone value where a list belongs."""
    return value if isinstance(value, list) else [value]


def _objects(parent: Object, key: str) -> list[Object]:
    return [member for member in _list(parent.get(key)) if isinstance(member, dict)]


def _texts(value: object) -> list[str]:
    return [member for member in _list(value) if isinstance(member, str)]


def _text(parent: Object, key: str) -> str:
    value = parent.get(key)
    return value if isinstance(value, str) else ""
