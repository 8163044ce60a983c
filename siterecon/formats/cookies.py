"""A browser's cookies.txt, in the Netscape format."""

import io
import re
from http.cookiejar import Cookie, MozillaCookieJar

from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_HEADING = "# Netscape HTTP Cookie File\n"
_TIME = re.compile(r"-?\d{1,20}(\.\d*)?")
_WITHOUT_SUBDOMAINS = re.compile(r"[\d.]+|.*\.local")


def parse_cookies_txt(text: str, source: str) -> list[Cookie]:
    """`http.cookiejar` refuses any flaw, so the lines are cleaned first.

    Its public `load` takes only a path. The private method keeps the cleaned copy of these secrets off the disk.
    """
    lines = [_HEADING]
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            lines.append(_clean(line, msg("{source}, line {number}", source=source, number=number)))
    jar = MozillaCookieJar()
    jar._really_load(io.StringIO("".join(lines)), source, True, True)  # type: ignore[attr-defined]
    if not jar:
        raise InputError(
            msg("{source} holds no cookies. Log in with the browser, and export cookies.txt again.", source=source)
        )
    return list(jar)


def _is_cookie(fields: list[str]) -> bool:
    if len(fields) < 7:
        return False
    domain, _, _, _, expires, *_ = fields
    return bool(domain.strip(".") and _TIME.fullmatch(expires))


def _clean(line: str, where: str) -> str:
    fields = [*line.split(None, 6), ""]  # the value may be empty
    if not _is_cookie(fields):
        raise InputError(msg("{where} is not a cookie. Export cookies.txt in the Netscape format.", where=where))
    domain, subdomains, path, secure, expires, name, value = fields[:7]
    host = domain.lower().lstrip(".")
    if "." not in host:
        host += ".local"  # as http.cookiejar files a name without dots
    if subdomains.upper() == "TRUE" and not _WITHOUT_SUBDOMAINS.fullmatch(host):
        scope = f".{host}\tTRUE"
    else:
        scope = f"{host}\tFALSE"
    ends_at = int(float(expires))
    lifetime = str(ends_at) if ends_at > 0 else ""  # browsers write 0 or -1 for a session cookie
    cookie = f"{name}\t{value.expandtabs(1)}".encode().decode("latin-1")  # browsers send it in UTF-8
    return "\t".join([scope, path, secure.upper(), lifetime, cookie]) + "\n"
