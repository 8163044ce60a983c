"""A PDF's text, read by a process of its own, which can be held to a deadline and a cap and may crash."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec

from siterecon.formats.urls import resolve
from siterecon.model.content import MainContent
from siterecon.model.exchange import Exchange
from siterecon.model.messages import msg

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 1 << 30
MAX_CHARACTERS = 10_000_000

_MAX_TITLE_LENGTH = 200
_READER = Path(__file__).with_name("pdf_reader.py")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*<\[]|(?<!\w)_|^[#>]|^(?=[-=~]{3})", re.MULTILINE)


class _Read(msgspec.Struct):
    """What the reader prints."""

    pages: list[str] = []
    links: list[str] = []
    title: str = ""
    author: str = ""
    problem: str = ""


def looks_like_pdf(body: bytes) -> bool:
    return body[:1024].lstrip().startswith(b"%PDF-")


def is_pdf(exchange: Exchange) -> bool:
    """Downloads are often served as `application/octet-stream`."""
    if exchange.media_type == "application/pdf":
        return True
    start = next(iter(exchange.pieces()), b"")
    return looks_like_pdf(start)


def read_pdf(body: bytes, url: str, max_seconds: float = MAX_SECONDS) -> MainContent:
    command = [sys.executable, "-P", str(_READER), str(MAX_MEMORY_BYTES), str(MAX_CHARACTERS), str(MAX_SECONDS)]
    try:
        # In a session of its own, so that Ctrl-C does not make a sound file look like one that crashes the reader.
        done = subprocess.run(
            command, input=body, capture_output=True, timeout=max_seconds, check=True, start_new_session=True
        )
    except subprocess.TimeoutExpired:
        return MainContent(error=msg("the PDF could not be read within {seconds:g} s", seconds=max_seconds))
    except subprocess.CalledProcessError:
        return MainContent(error=msg("the PDF's reader failed on it or ran out of memory"))
    read = msgspec.json.decode(done.stdout, type=_Read)
    text = "\n\n".join(filter(None, map(_cleaned, read.pages)))
    first_line = text.partition("\n")[0]
    links = (resolve(url, link) for link in read.links)
    return MainContent(
        markdown=_MARKUP.sub(r"\\\g<0>", text),
        text=text,
        title=_cleaned(read.title) or first_line[:_MAX_TITLE_LENGTH] or None,
        author=_cleaned(read.author) or None,
        links=list(dict.fromkeys(filter(None, links))),
        error=_error(read.problem, text),
    )


def _cleaned(text: str) -> str:
    return _CONTROLS.sub("", text).strip()


def _error(problem: str, text: str) -> str | None:
    if problem == "encrypted":
        return msg("the PDF is encrypted, and needs a password")
    if problem == "torn":
        return msg("the PDF is damaged or incomplete")
    if problem == "long":
        return msg("only the PDF's first {count:,} characters were read", count=MAX_CHARACTERS)
    if not text:
        return msg("the PDF holds no text, and may be a scan")
    return None
