"""MEMORY_BYTES CHARACTERS SECONDS: a program that reads a PDF on standard input, and prints its text as JSON.

It imports nothing of siterecon, so that it starts quickly.
"""

import ctypes
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any

import pypdfium2
from pypdfium2 import raw

_MAX_LINKS_A_PAGE = 1000
_MAX_URL_LENGTH = 2048


def read(data: bytes, max_characters: int) -> dict[str, Any]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"problem": "encrypted" if is_encrypted else "torn"}
    pages = []
    links: list[str] = []
    # PDFium repairs what it can, so a file that was cut off may open with some of its text missing.
    tail = data.rstrip(b"\0")[-4096:]
    problem = "" if b"%%EOF" in tail else "torn"
    room = max_characters
    for number in range(len(document)):
        try:
            with closing(document[number]) as page:
                text_page = page.get_textpage()
                text = text_page.get_text_range()
                links += islice(_links_of(document, page), _MAX_LINKS_A_PAGE)
        except pypdfium2.PdfiumError:
            problem = "torn"
            continue
        pages.append(text[:room])
        room -= len(text)
        if room < 0:
            problem = "long"
            break
    title = _stated(document.get_metadata_value, "Title")
    author = _stated(document.get_metadata_value, "Author")
    return {"pages": pages, "links": links, "title": title, "author": author, "problem": problem}


def _stated(value_of: Callable[[str], str], name: str) -> str:
    try:
        return value_of(name)[:1000]
    except UnicodeError:
        return ""


def _links_of(document: Any, page: Any) -> Iterator[str]:
    position = ctypes.c_int(0)
    link = raw.FPDF_LINK()
    buffer = ctypes.create_string_buffer(_MAX_URL_LENGTH)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action:
            continue
        size = raw.FPDFAction_GetURIPath(document, action, buffer, _MAX_URL_LENGTH)  # with the closing NUL
        if 1 < size <= _MAX_URL_LENGTH:
            yield buffer.value.decode(errors="replace")


def _limit(memory_bytes: int, seconds: int) -> None:
    """The limit on CPU time ends this process even if its parent was killed."""
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_AS, memory_bytes), (resource.RLIMIT_CPU, seconds + 1)):
            with suppress(ValueError, OSError):  # a stricter limit is in force already
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    memory_bytes, characters, seconds = map(int, sys.argv[1:])
    _limit(memory_bytes, seconds)
    json.dump(read(sys.stdin.buffer.read(), characters), sys.stdout)
