"""security.txt (RFC 9116), signed or not. The signature is not checked."""

from siterecon.formats.registration import read_day
from siterecon.model.owner import SecurityTxt

MAX_BYTES = 32 * 1024  # section 5.4 lets a reader stop here


def parse_security_txt(data: bytes, url: str) -> SecurityTxt | None:
    """None without a `Contact`, and for the HTML page that many sites send for any path."""
    text = data[:MAX_BYTES].decode("utf-8-sig", "replace")
    if text.lstrip().startswith("<"):
        return None
    fields: dict[str, list[str]] = {}
    for line in text.partition("-----BEGIN PGP SIGNATURE")[0].splitlines():
        name, _, value = line.removeprefix("- ").partition(":")  # a signed file may escape a line with a dash
        name = name.strip().lower()
        if value.strip():
            fields.setdefault(name, []).append(value.strip())
    if "contact" not in fields:
        return None
    first = {name: values[0] for name, values in fields.items()}
    return SecurityTxt(
        url=url,
        contacts=list(dict.fromkeys(fields["contact"])),
        expires=read_day(first.get("expires", "")),
        policy=first.get("policy"),
        languages=first.get("preferred-languages", "").replace(",", " ").split(),
    )
