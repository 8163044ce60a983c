"""File names that follow URLs, and that Linux, macOS and Windows all accept and tell apart."""

import hashlib
import re
import unicodedata
from urllib.parse import unquote

from siterecon.formats.urls import origin_of, path_of, target_of

OTHER_HOSTS = "_hosts"
INDEX_NAME = "index.html"
# Together they leave 70 of the 260 characters in a Windows path for the folder that the mirror is in.
MAX_NAME_BYTES = 70
MAX_FOLDER_BYTES = 90

# From a file, a browser tells the type by the suffix. The first is the one that is added.
SUFFIXES = {
    "text/html": (".html", ".htm"),
    "application/xhtml+xml": (".xhtml",),
    "text/css": (".css",),
    "text/javascript": (".js", ".mjs"),
    "image/svg+xml": (".svg",),
    "image/png": (".png",),
    "image/jpeg": (".jpg", ".jpeg"),
    "image/gif": (".gif",),
    "image/webp": (".webp",),
    "image/avif": (".avif",),
    "application/pdf": (".pdf",),
    "application/json": (".json",),
}
_RUNS_SCRIPTS = (".html", ".htm", ".shtml", ".xhtml", ".svg")
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}\Z")
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|\A[. ]|[. ]\Z')  # `~` marks Windows' short names, and our digests
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|\Z)", re.IGNORECASE)


class Names:
    """Ask for every URL's `folder` first, so that no file takes a name that a folder needs."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        # Both are keyed by the path as `_folded` gives it.
        self._folders: dict[str, str] = {}  # the path as first spelt
        self._files: dict[str, tuple[str, str]] = {}  # the path as first spelt, and the file's content

    def folder(self, url: str) -> str:
        """Empty, or ending in a slash. Folders that differ only in letter case become one."""
        parts = path_of(url).split("/")[1:-1]
        if origin_of(url) != self._origin:
            parts = [OTHER_HOSTS, origin_of(url).partition("//")[2], *parts]
        path = ""
        for number, part in enumerate(parts):
            name = _safe(part)
            if _folded(path + name) == INDEX_NAME:  # that name is kept for the mirror's start page
                name = f"_{name}"
            too_deep = len((path + name).encode()) > MAX_FOLDER_BYTES
            if too_deep:  # one short name stands for all the remaining folders
                name = _digest("/".join(parts[number:]))
            path += name
            path = self._folders.setdefault(_folded(path), path) + "/"
            if too_deep:
                break
        return path

    def file(self, url: str, media_type: str, content: str) -> str:
        """URLs that want one name share it if their `content` is the same, as `/` and `/index.html` often do."""
        path, _, query = target_of(url).partition("?")
        stem, suffix = _split(path.rpartition("/")[2] or "index", media_type)
        if query:
            stem += f"@{query}"
        stem = self.folder(url) + _safe(stem)
        while True:
            folded = _folded(stem + suffix)
            if folded not in self._folders:
                name, holds = self._files.setdefault(folded, (stem + suffix, content))
                if holds == content:
                    return name
            stem += _digest(url)


def _split(name: str, media_type: str) -> tuple[str, str]:
    """The stem, and a suffix that fits the type."""
    found = _SUFFIX.search(name)
    suffix = found[0] if found else ""
    suitable = SUFFIXES.get(media_type)
    if suitable and suffix.lower() not in suitable:
        return name, suitable[0]
    if suitable or (suffix and suffix.lower() not in _RUNS_SCRIPTS):
        return name.removesuffix(suffix), suffix
    if media_type.endswith("xml"):
        return name, ".xml"
    if media_type.startswith("text/"):
        return name, ".txt"
    return name, ".bin"


def _safe(part: str) -> str:
    try:
        text = unicodedata.normalize("NFC", unquote(part, errors="strict"))
    except UnicodeDecodeError:  # escaped in another encoding, which the URL does not name
        text = part
    text = "".join(letter if letter.isprintable() else "_" for letter in text)
    text = _UNSAFE.sub("_", text)
    if not text or _DEVICE.match(text):
        text = f"_{text}"
    if len(text.encode()) > MAX_NAME_BYTES:
        digest = _digest(part)
        start = text.encode()[: MAX_NAME_BYTES - len(digest)]
        return start.decode(errors="ignore") + digest
    return text


def _folded(path: str) -> str:
    """Windows compares names in upper case, and macOS folded and decomposed."""
    return unicodedata.normalize("NFD", path.upper().casefold())


def _digest(text: str) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()
    return f"~{digest[:8]}"
