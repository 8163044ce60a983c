"""A reply's headers as plain values."""

import re
from datetime import UTC, datetime

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, to_unicode

from siterecon.auditor.analyzers.headers.login import find_login_wall
from siterecon.formats.decoding import decode_plain, scannable
from siterecon.formats.html import Page
from siterecon.formats.pacing import parse_time
from siterecon.model.exchange import Exchange, Fetch, header_values
from siterecon.model.headers import Charset, Cookie, HeaderReport, Hop

SECURITY_HEADERS = (
    "Strict-Transport-Security",
    "Content-Security-Policy",
    "X-Content-Type-Options",
    "X-Frame-Options",
    "Referrer-Policy",
    "Permissions-Policy",
)

_MAX_AGE = re.compile(r'(?<![\w-])max-age="?([0-9]{1,10})')
_PACING_FIELD = re.compile(r"(?:x-)?rate-?limit|retry-after$", re.IGNORECASE)


def describe(fetch: Fetch, page: Page | None) -> HeaderReport:
    """`page` is that of the last hop."""
    last = fetch.hops[-1]
    compression = _joined(last, "content-encoding").lower()
    cache_control = _joined(last, "cache-control")
    cookies = [_cookie(value) for hop in fetch.hops for value in header_values(hop.headers, "set-cookie")]
    report = HeaderReport(
        chain=[_hop(hop) for hop in fetch.hops],
        media_type=last.media_type,
        wire_bytes=last.wire_bytes,
        decoded_bytes=len(last.body),
        etag=last.header("etag") or None,
        last_modified=last.header("last-modified") or None,
        cache_control=cache_control or None,
        fresh_seconds=_fresh_seconds(last, cache_control.lower()),
        vary=_tokens(_joined(last, "vary")),
        cookies=list({cookie.name: cookie for cookie in cookies}.values()),
        rate_limit_fields=[(name, value) for name, value in last.headers if _PACING_FIELD.match(name)],
        robots_tags=header_values(last.headers, "x-robots-tag"),
        login_url=find_login_wall(fetch, page),
        security_headers=[name for name in SECURITY_HEADERS if last.header(name.lower())],
    )
    if page:
        report.charset = _charset(last, page)
    if compression not in ("", "identity"):
        report.compression = compression
    if last.certificate_expires_at:
        report.certificate_expires = datetime.fromtimestamp(last.certificate_expires_at, UTC).date()
    return report


def _joined(exchange: Exchange, name: str) -> str:
    return ", ".join(header_values(exchange.headers, name))


def _tokens(field: str) -> list[str]:
    """Each once, in lower case."""
    words = field.lower().replace(",", " ").split()
    return list(dict.fromkeys(words))


def _hop(exchange: Exchange) -> Hop:
    return Hop(
        url=exchange.url,
        status=exchange.status,
        reason=exchange.reason or exchange.error or "",
        elapsed_seconds=round(exchange.elapsed_seconds, 3) if exchange.started_at else None,
        request_headers=exchange.request_headers,
        headers=[(name, _masked(name, value)) for name, value in exchange.headers],
    )


def _masked(name: str, value: str) -> str:
    """Reports get passed around, and a cookie's value may open a session."""
    if name.lower() != "set-cookie":
        return value
    _, semicolon, attributes = value.partition(";")
    return f"{_cookie(value).name}=...{semicolon}{attributes}"


def _cookie(set_cookie: str) -> Cookie:
    pair, *rest = set_cookie.split(";")
    name, has_name, _ = pair.partition("=")
    attribute_names = [attribute.partition("=")[0] for attribute in rest]
    attributes = {attribute.strip().lower() for attribute in attribute_names}
    return Cookie(
        name=name.strip() if has_name else "",
        persistent=bool(attributes & {"expires", "max-age"}),
        secure="secure" in attributes,
        http_only="httponly" in attributes,
    )


def _fresh_seconds(exchange: Exchange, cache_control: str) -> int | None:
    """RFC 9111, section 4.2.1."""
    if {"no-store", "no-cache"}.intersection(_tokens(cache_control)):
        return 0
    found = _MAX_AGE.search(cache_control)
    if found:
        return int(found[1])
    expires = exchange.header("expires")
    if expires is None:
        return None
    sent_at = parse_time(exchange.header("date") or "") or exchange.ended_at
    if not sent_at:
        return None
    expires_at = parse_time(expires) or 0  # an invalid date is in the past
    return max(0, int(expires_at - sent_at))


def _charset(exchange: Exchange, page: Page) -> Charset:
    in_header = http_content_type_encoding(exchange.header("content-type"))
    in_page = html_body_declared_encoding(scannable(exchange.body))
    actual = _actual_encoding(exchange, page, in_page)
    return Charset(in_header=in_header, in_page=in_page, used=page.encoding, actual=actual)


def _actual_encoding(exchange: Exchange, page: Page, in_page: str | None) -> str | None:
    if not exchange.body:
        return None
    if exchange.body.isascii():
        return "ascii"
    # Almost any bytes are valid in a Western encoding, so it is tried last.
    declared = sorted(filter(None, (page.encoding, in_page)), key=lambda name: name == "cp1252")
    for encoding in ("utf-8", *declared):
        if _decodes(exchange, encoding):
            return encoding
    beyond_ascii = len(page.source) - len(page.source.encode("ascii", "ignore"))
    if page.source.count("\ufffd") * 4 < beyond_ascii:  # a few broken bytes, and not another encoding
        return None
    return decode_plain(exchange.body, page.url)[0]  # a browser's guess, tags aside


def _decodes(exchange: Exchange, encoding: str) -> bool:
    """As in a browser, whose GBK and Latin-1 are wider than Python's."""
    text = to_unicode(exchange.body, encoding)
    if exchange.truncated:
        text = text[:-1]
    return text.count("\ufffd") <= exchange.body.count("\ufffd".encode())
