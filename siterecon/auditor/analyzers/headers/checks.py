"""What each group of headers means for a crawl."""

from siterecon.auditor.analyzers.headers import rules
from siterecon.formats.directives import robots_directives
from siterecon.formats.pacing import Quota, quotas, retry_after_seconds
from siterecon.model.exchange import Exchange, header_values
from siterecon.model.finding import Citation, Finding
from siterecon.model.headers import Charset, HeaderReport
from siterecon.model.messages import msg

SLOW_SECONDS = 2.0
CERTIFICATE_NOTICE_DAYS = 14
WORTH_COMPRESSING_BYTES = 1400  # less fits one packet

_UNRESTRICTIVE = frozenset({"all", "index", "follow", "archive"})
_HARMLESS_VARY = frozenset({"accept-encoding", "origin"})


def judge(report: HeaderReport, reply: Exchange, agent: str) -> list[Finding]:
    """`reply` is the last hop. One that was read from a file has no time, and tells nothing of the connection."""
    findings = [_has_no_login_wall(report), _is_direct(report)]
    if reply.status is not None:
        findings += [_is_within_quota(reply), _has_no_robots_tag(reply, agent)]
    if reply.status is not None and reply.started_at:
        findings += [_uses_https(reply), _certificate_lasts(report, reply), _is_responsive(reply)]
    if reply.ok:  # an error page's headers say little of the site's pages
        checks = (_charset_is_correct, _is_compressed, _revalidates, _is_cacheable, _is_same_for_all, _sets_no_cookies)
        findings += [*(check(report, reply) for check in checks), _list_security_headers(report)]
    return [finding for finding in findings if finding]


def _cite(reply: Exchange, *names: str) -> list[Citation]:
    quotes = [f"{name}: {value}" for name in names for value in header_values(reply.headers, name.lower())]
    return [Citation(reply.url, quote=quote) for quote in quotes] or [Citation(reply.url)]


def _has_no_login_wall(report: HeaderReport) -> Finding | None:
    if not report.login_url:
        return None
    return rules.NO_LOGIN.failed(msg("The start URL leads only to a login page."), Citation(report.login_url))


def _is_direct(report: HeaderReport) -> Finding | None:
    if len(report.chain) <= 2:
        return None
    summary = msg(
        "The start URL goes through {count} redirects to {url}.", count=len(report.chain) - 1, url=report.chain[-1].url
    )
    return rules.DIRECT.failed(summary, *(Citation(hop.url) for hop in report.chain))


def _uses_https(reply: Exchange) -> Finding:
    if reply.url.startswith("https:"):
        return rules.HTTPS.passed(msg("The page is served over HTTPS."), *_cite(reply))
    return rules.HTTPS.failed(msg("The page is served over plain HTTP."), *_cite(reply))


def _certificate_lasts(report: HeaderReport, reply: Exchange) -> Finding | None:
    if reply.certificate_expires_at is None:
        return None
    if reply.certificate_expires_at - reply.ended_at < CERTIFICATE_NOTICE_DAYS * 86400:
        summary = msg("The certificate expires on {date}.", date=report.certificate_expires)
        return rules.CERTIFICATE.failed(summary, *_cite(reply))
    summary = msg("The certificate is valid until {date}.", date=report.certificate_expires)
    return rules.CERTIFICATE.passed(summary, *_cite(reply))


def _is_responsive(reply: Exchange) -> Finding:
    summary = msg("The page took {elapsed_seconds:.2f} s.", elapsed_seconds=reply.elapsed_seconds)
    if reply.elapsed_seconds > SLOW_SECONDS:
        return rules.RESPONSIVE.failed(summary, *_cite(reply))
    return rules.RESPONSIVE.passed(summary, *_cite(reply))


def _charset_is_correct(report: HeaderReport, reply: Exchange) -> Finding | None:
    charset = report.charset
    if not charset or not reply.body:
        return None
    cited = _cite(reply, "Content-Type")
    fault = _charset_fault(charset)
    if fault:
        return rules.CHARSET.failed(fault, *cited)
    if charset.actual == "ascii":
        return rules.CHARSET.passed(msg("The page is plain ASCII."), *cited)
    summary = msg("The page is in {encoding}, as it declares.", encoding=charset.actual)
    if not charset.in_header:
        summary += " " + msg("The header does not say so: decode the bytes, not requests' `.text`.")
    return rules.CHARSET.passed(summary, *cited)


def _charset_fault(charset: Charset) -> str | None:
    if charset.actual is None:
        return msg("Browsers read the page as {used}, but some of its bytes are not valid in that.", used=charset.used)
    if charset.actual not in ("ascii", charset.used):
        return msg(
            "The page is declared as {used}, but its bytes read as {actual}.", used=charset.used, actual=charset.actual
        )
    if charset.in_header and charset.in_page and charset.in_header != charset.in_page:
        return msg(
            "The header declares {in_header} and the page {in_page}; browsers use {used}.",
            in_header=charset.in_header,
            in_page=charset.in_page,
            used=charset.used,
        )
    if not (charset.in_header or charset.in_page or charset.actual == "ascii"):
        return msg(
            "Neither the header nor a meta element declares an encoding. The bytes read as {actual}.",
            actual=charset.actual,
        )
    return None


def _is_compressed(report: HeaderReport, reply: Exchange) -> Finding | None:
    if report.compression:
        summary = msg("The page is sent with {compression}.", compression=report.compression)
        if reply.encoded_body:
            summary = msg(
                "The page is sent with {compression}: {wire_bytes:,} bytes for {decoded_bytes:,}.",
                compression=report.compression,
                wire_bytes=report.wire_bytes,
                decoded_bytes=report.decoded_bytes,
            )
        return rules.COMPRESSED.passed(summary, *_cite(reply))
    if report.decoded_bytes < WORTH_COMPRESSING_BYTES or not reply.started_at:  # curl asks for no compression
        return None
    return rules.COMPRESSED.failed(
        msg("The page's {decoded_bytes:,} bytes are sent uncompressed.", decoded_bytes=report.decoded_bytes),
        *_cite(reply),
    )


def _revalidates(report: HeaderReport, reply: Exchange) -> Finding:
    cited = _cite(reply, "ETag", "Last-Modified")
    if not (report.etag or report.last_modified):
        return rules.REVALIDATES.failed(msg("The page has neither ETag nor Last-Modified."), *cited)
    if report.conditional_status == 304:
        return rules.REVALIDATES.passed(msg("A conditional request got 304 Not Modified."), *cited)
    if report.conditional_status == 200:
        return rules.REVALIDATES.failed(
            msg("The page has a validator, but a conditional request got all of it."), *cited
        )
    if report.conditional_status:
        summary = msg("The page has a validator; a conditional request got {status}.", status=report.conditional_status)
    else:
        summary = msg("The page has a validator; a conditional request was not made or not answered.")
    return rules.REVALIDATES.unknown(summary, *cited, advice=msg("Run `siterecon headers` on the live page."))


def _is_cacheable(report: HeaderReport, reply: Exchange) -> Finding | None:
    if report.fresh_seconds is None:
        return None
    cited = _cite(reply, "Cache-Control", "Expires", "Age")
    if report.fresh_seconds == 0:
        return rules.CACHEABLE.failed(msg("The page may not be reused without asking the server again."), *cited)
    return rules.CACHEABLE.passed(
        msg("The page counts as fresh for {fresh_seconds:,} s.", fresh_seconds=report.fresh_seconds), *cited
    )


def _is_same_for_all(report: HeaderReport, reply: Exchange) -> Finding | None:
    names = [name for name in report.vary if name not in _HARMLESS_VARY]
    if not names:
        return None
    if "*" in names:
        summary = msg("The page varies with more than the request's headers.")
    else:
        summary = msg("The page varies with {headers}.", headers=", ".join(names))
    return rules.SAME_FOR_ALL.failed(summary, *_cite(reply, "Vary"))


def _sets_no_cookies(report: HeaderReport, reply: Exchange) -> Finding:
    if not report.cookies:
        return rules.NO_COOKIES.passed(msg("The page sets no cookies."), *_cite(reply))
    names = ", ".join(cookie.name for cookie in report.cookies)
    return rules.NO_COOKIES.failed(msg("The site sets cookies: {names}.", names=names), *_cite(reply))


def _is_within_quota(reply: Exchange) -> Finding | None:
    wait = retry_after_seconds(reply)
    if wait and not reply.ok:
        return rules.WITHIN_QUOTA.failed(
            msg("The site asks for a wait of {wait:,.0f} s.", wait=wait), *_cite(reply, "Retry-After")
        )
    found = quotas(reply)
    if not found:
        return None
    cited = [Citation(reply.url, quote=source) for source in dict.fromkeys(quota.source for quota in found)]
    described = "; ".join(map(_quota_in_words, found))
    summary = msg("The site announces a quota: {quota}.", quota=described)
    if any(quota.remaining == 0 for quota in found):
        return rules.WITHIN_QUOTA.failed(summary, *cited)
    return rules.WITHIN_QUOTA.passed(summary, *cited)


def _quota_in_words(quota: Quota) -> str:
    parts = []
    if quota.limit is not None:
        amount = f"{quota.limit:,.0f} {quota.unit}"
        if quota.window_seconds:
            amount = msg("{amount} per {seconds:,.0f} s", amount=amount, seconds=quota.window_seconds)
        parts.append(amount)
    if quota.remaining is not None:
        parts.append(msg("{remaining:,.0f} left", remaining=quota.remaining))
    if quota.reset_seconds is not None:
        parts.append(msg("renewed in {seconds:,.0f} s", seconds=quota.reset_seconds))
    return ", ".join(parts) or msg("size not stated")


def _has_no_robots_tag(reply: Exchange, agent: str) -> Finding | None:
    if reply.header("x-robots-tag") is None:
        return None
    cited = _cite(reply, "X-Robots-Tag")
    ours = robots_directives(reply.headers, None, agent)
    names = dict.fromkeys(directive.name for directive in ours if directive.name not in _UNRESTRICTIVE)
    if names:
        return rules.NO_ROBOTS_TAG.failed(
            msg("X-Robots-Tag sets {names} for {agent}.", names=", ".join(names), agent=agent), *cited
        )
    return rules.NO_ROBOTS_TAG.passed(msg("X-Robots-Tag puts no limit on {agent}.", agent=agent), *cited)


def _list_security_headers(report: HeaderReport) -> Finding:
    names = ", ".join(report.security_headers) or msg("none")
    return rules.SECURITY.passed(msg("Security headers: {names}.", names=names))
