"""What a site is built with, who holds it, and how it answers."""

from siterecon.formats.quantities import bytes_text, counted, duration_text
from siterecon.model.audit import Audit
from siterecon.model.headers import HeaderReport, Hop
from siterecon.model.messages import msg
from siterecon.model.owner import Owner
from siterecon.model.technology import Technology
from siterecon.report import document as d
from siterecon.report.sections.findings import start_page_was_read, summary_of

_MOST_FIELDS = 60
_FIELD_LENGTH = 500


def technology_section(audit: Audit) -> d.Section | None:
    found = audit.technologies
    if not found:
        examined = start_page_was_read(audit) and "technology" not in audit.skipped
        return d.Section(msg("Technology"), msg("No known technology shows.")) if examined else None
    rows = [
        (d.verbatim(technology.full_name), ", ".join(technology.categories), d.codes(technology.evidence[:2], " "))
        for technology in found
    ]
    table = d.Table([msg("Technology"), msg("Category"), msg("Evidence")], rows)
    notes = d.facts(*crawl_notes(found))
    names = ", ".join(technology.full_name for technology in found)
    return d.Section(msg("Technology"), d.verbatim(f"{names}."), [table, *notes])


def crawl_notes(technologies: list[Technology]) -> list[tuple[str, str]]:
    """Each note once, after the names of the technologies that share it."""
    names_by_note: dict[str, list[str]] = {}
    for technology in technologies:
        if technology.crawl_note:
            names_by_note.setdefault(technology.crawl_note, []).append(technology.name)
    return [(", ".join(names), note) for note, names in names_by_note.items()]


def owner_section(audit: Audit) -> d.Section | None:
    owner = audit.owner
    if owner is None:
        return None
    summary = summary_of(audit, "owner.identified") or summary_of(audit, "owner.registered")
    summary = summary or msg("No registry was asked.")
    if not (owner.registered or owner.security_txt or owner.icp_licences or owner.police_filing):
        return d.Section(msg("Owner"), summary)
    return d.Section(msg("Owner"), summary, d.facts(*owner_facts(owner)))


def owner_facts(owner: Owner) -> list[tuple[str, d.Inline]]:
    """Without those that are not known. Addresses are code, so that Markdown makes no links of them."""
    look_up = owner.result.replace("-", " ")
    if owner.result == "skipped":
        look_up = msg("skipped: {detail}", detail=owner.detail)
    created = ""
    if owner.age_days is not None:
        created = msg("{date} ({age} ago)", date=owner.created, age=_age(owner.age_days))
    contacts = owner.security_txt.contacts if owner.security_txt else []
    holder = msg("redacted") if owner.redacted else d.verbatim(owner.organization or "")
    facts: dict[str, str | d.Span] = {
        msg("Domain"): d.verbatim(owner.domain or ""),
        msg("Look-up"): look_up,
        msg("Holder"): holder,
        msg("Registrar"): d.verbatim(owner.registrar or ""),
        msg("Created"): created,
        msg("Expires"): str(owner.expires or ""),
        msg("Status"): d.verbatim(", ".join(owner.status)),
        msg("Name servers"): d.verbatim(", ".join(owner.name_servers)),
        msg("Abuse contact"): d.code(", ".join(filter(None, [owner.abuse_email, owner.abuse_phone]))),
        "security.txt": d.code(", ".join(contacts)),
        msg("ICP licence"): d.verbatim(", ".join(owner.icp_licences)),
        msg("Police filing"): d.verbatim(owner.police_filing or ""),
        msg("Sources"): d.code(", ".join(owner.sources)),
    }
    return [(label, value) for label, value in facts.items() if not _is_blank(value)]


def _is_blank(value: str | d.Span) -> bool:
    if isinstance(value, d.Span):
        return not value.text
    return not value


def _age(days: int) -> str:
    if days <= 365:
        return counted(days, "day")
    return counted(int(days / 365.25), "year")


def headers_section(audit: Audit) -> d.Section | None:
    report = audit.headers
    if report is None or not report.chain:
        return None
    *redirects, last = report.chain
    if last.status is None:
        return None
    summary = msg("The start page answered {status}", status=last.status)
    if last.elapsed_seconds:
        duration = duration_text(last.elapsed_seconds)
        summary = msg("The start page answered {status} in {duration}", status=last.status, duration=duration)
    if redirects:
        summary += ", " + msg("after {redirects}", redirects=counted(len(redirects), "redirect"))
    hops = [d.Snippet(_hop_lines(hop), "http") for hop in report.chain]
    raw = d.Details(msg("The headers as sent"), hops)
    return d.Section(msg("Headers"), f"{summary}.", [*_header_facts(report), raw])


def _content_text(report: HeaderReport) -> str:
    parts = [report.media_type, report.charset and report.charset.used, bytes_text(report.decoded_bytes)]
    if report.compression:
        parts.append(
            msg("{size} with {compression}", size=bytes_text(report.wire_bytes), compression=report.compression)
        )
    return ", ".join(part for part in parts if part)


def _validators_text(report: HeaderReport) -> str:
    if report.etag and report.last_modified:
        names = msg("ETag and Last-Modified")
    elif report.etag:
        names = "ETag"
    elif report.last_modified:
        names = "Last-Modified"
    else:
        return ""
    if report.conditional_status:
        return msg("{names}; a conditional request got {status}", names=names, status=report.conditional_status)
    return names


def _header_facts(report: HeaderReport) -> list[d.Block]:
    expires = report.certificate_expires
    cookies = ", ".join(cookie.name for cookie in report.cookies)
    varies_by = ", ".join(report.vary)
    return d.facts(
        (msg("Content"), _content_text(report)),
        (msg("Caching"), report.cache_control and d.code(report.cache_control)),
        (msg("Validators"), _validators_text(report)),
        (msg("Varies by"), varies_by and d.verbatim(varies_by)),
        (msg("Cookies"), cookies and d.verbatim(cookies)),
        (msg("Rate limit"), d.codes(f"{name}: {value}" for name, value in report.rate_limit_fields)),
        (msg("Robots tags"), d.codes(report.robots_tags)),
        (msg("Login page"), report.login_url and d.link(report.login_url)),
        (msg("Certificate"), msg("valid until {date}", date=expires) if expires else None),
        (msg("Security"), ", ".join(report.security_headers)),
    )


def _hop_lines(hop: Hop) -> list[str]:
    fields = [f"{name}: {value}"[:_FIELD_LENGTH] for name, value in hop.headers[:_MOST_FIELDS]]
    return [f"GET {hop.url}", "", f"HTTP {hop.status or '-'} {hop.reason}", *fields]
