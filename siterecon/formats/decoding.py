"""Bytes as text, by a browser's rules. The `decode_` functions give the encoding and the text."""

import html
import re

from w3lib.encoding import html_encoding, html_to_unicode

_ENDLESS_REFERENCE = re.compile(r"&#[0-9]{100,};?")


def scannable(markup: bytes) -> bytes:
    """The charset scan of frostwork 0.2.2, behind w3lib, panics on input that ends in `<meta`."""
    if markup[-5:].lower() == b"<meta":
        return markup + b" "
    return markup


def decode_markup(content_type: str | None, body: bytes, url: str | None = None) -> tuple[str, str]:
    return html_to_unicode(content_type, scannable(body), url=url)


def decode_plain(data: bytes, url: str | None = None) -> tuple[str, str]:
    """Text that is not markup: a `<meta charset>` that it quotes declares nothing."""
    encoding = html_encoding(None, data.replace(b"<", b" "), url=url)
    return html_to_unicode(f"text/plain; charset={encoding}", data)


def unescape(text: str) -> str:
    """`html.unescape` raises for a reference with thousands of digits."""
    return html.unescape(_ENDLESS_REFERENCE.sub("\ufffd", text))
