"""A folder in the crawl's folder that an output keeps in step with the stored replies."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from siterecon.crawler.store import Store
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, StreamedExchange
from siterecon.model.messages import msg
from siterecon.storage.files import has_content, has_sha256

_DRAFT = ".draft"  # no URL gets a name that starts with a dot


class WrittenFolder:
    def __init__(self, root: Path) -> None:
        self._root = root

    @classmethod
    def open(cls, store: Store, name: str, paths: Collection[str]) -> "WrittenFolder":
        """Deletes the files that an earlier run wrote and that are not among `paths`."""
        folder = cls((store.folder / name).resolve())
        fact = f"{name} files"
        for path in store.fact(fact, list[str]) or ():
            if path not in paths:
                folder._remove(path)
        store.remember(fact, list(paths))  # before they exist, so that a crash leaves no stray
        store.commit()
        return folder

    def write(self, path: str, content: bytes) -> None:
        """A file that is already right keeps its date."""
        file = self._inside(path)
        if not has_content(file, content):
            self._replace(file, [content])

    def write_body(self, path: str, exchange: Exchange) -> None:
        """Also one that is too large for memory."""
        if not isinstance(exchange, StreamedExchange):
            self.write(path, exchange.body)
            return
        file = self._inside(path)
        if not has_sha256(file, exchange.content.sha256):
            self._replace(file, exchange.pieces())

    def _replace(self, file: Path, pieces: Iterable[bytes]) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._root / _DRAFT
        draft.unlink(missing_ok=True)
        with draft.open("wb") as opened:
            opened.writelines(pieces)
        draft.replace(file)

    def _remove(self, path: str) -> None:
        file = self._inside(path)
        if file.is_file():
            file.unlink()
        with suppress(OSError):  # at the first folder that is not empty
            for parent in Path(path).parents[:-1]:
                (self._root / parent).rmdir()

    def _inside(self, path: str) -> Path:
        file = self._root / path
        if not file.parent.resolve().is_relative_to(self._root):
            raise InputError(
                msg(
                    "{parent} leads out of the folder {name}. Remove that link, and run this again.",
                    parent=file.parent,
                    name=self._root.name,
                )
            )
        return file
