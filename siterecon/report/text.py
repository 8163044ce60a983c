"""Text made harmless. For the terminal, wrap it with `plain` or `verbatim`, and never pass it to rich as a string."""

import re
from typing import TYPE_CHECKING

from siterecon.report.language import Language, current_language, translate

if TYPE_CHECKING:
    from rich.text import Text

# Control characters, the overrides that reorder text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_C1_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")


def clean(text: object) -> str:
    return _UNSAFE.sub(_stand_in, str(text))


def _stand_in(unsafe: re.Match[str]) -> str:
    return " " if unsafe[0] in "\t\n\r" else "\ufffd"


def clean_json(document: bytes) -> bytes:
    """JSON may hold C1 controls as they are, and a terminal acts on those."""
    return _C1_CONTROL.sub(_json_escape, document)


def _json_escape(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % ord(control[1])


def plain(text: object, style: str = "") -> "Text":
    """Our own words, in the reader's language."""
    return verbatim(translate(str(text)), style)


def verbatim(text: object, style: str = "") -> "Text":
    """The words of a site or of the user, which are never translated."""
    return text_class()(clean(text), style=style, overflow="fold")


def text_class() -> "type[Text]":
    """Imported here, so that HTML and Markdown do not pay for rich."""
    if current_language() is Language.ENGLISH:
        from rich.text import Text

        return Text
    from siterecon.report.language.wrapping import WideText

    return WideText
