"""The WARC files of a crawl: one for each run, and a new one after every gigabyte."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from siterecon.crawler.store.database import Database
from siterecon.formats.warc import Original, exchange_records, info_record, payload_digest, revisit_records
from siterecon.model.crawl import PageRecord
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, LargeBody, RenderedExchange, StreamedExchange
from siterecon.model.messages import msg
from siterecon.net.compression import decoded_pieces
from siterecon.net.spool import PIECE_BYTES
from siterecon.net.transport import MAX_PAGE_BYTES, decompressed

MAX_WARC_BYTES = 1 << 30

Place = tuple[int, int]  # a WARC's id, and an offset in it


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._db = database.connection
        self._file: BinaryIO | None = None
        self._id = 0
        self._length = 0

    def prepare(self, user_agent: str, now: float) -> None:
        """Call between steps: a file is entered in the database before it exists, so that a crash leaves no stray."""
        if self._file and self._length < MAX_WARC_BYTES:
            return
        self._close_file()
        (self._id,) = self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM warcs").fetchone()
        name = f"crawl-{time.strftime('%Y%m%d%H%M%S', time.gmtime(now))}-{self._id:05}.warc.gz"
        self._db.execute("INSERT INTO warcs VALUES (?, ?, 0)", (self._id, name))
        self._database.commit()
        self._file = (self._database.folder / name).open("xb", buffering=0)
        self._length = 0
        self._append([info_record(name, user_agent, now)])

    def add(self, exchange: Exchange) -> Place:
        place = self._id, self._length
        self._append(exchange_records(exchange))
        return place

    def add_revisit(self, exchange: Exchange, place: Place) -> bool:
        """False, with nothing written, unless the record at `place` can stand for this reply's body."""
        original = self._original_at(place)
        if original is None:
            return False
        if exchange.status != 304 and payload_digest(exchange) != original.payload_digest:
            return False
        self._append([revisit_records(exchange, original)])
        return True

    def read(self, place: Place, record: PageRecord) -> Exchange | None:
        """None if the file was moved away or is damaged."""
        path = self._path_of(place)
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return read_reply(file, place[1], record)

    def _path_of(self, place: Place) -> Path:
        (name,) = self._db.execute("SELECT name FROM warcs WHERE id = ?", (place[0],)).fetchone()
        return self._database.folder / str(name)

    def _original_at(self, place: Place) -> Original | None:
        path = self._path_of(place)
        if not path.is_file():
            return None
        with path.open("rb") as file:
            response = _record_at(file, place[1], with_http_head=False)
        if response is None or response.rec_type != "response":
            return None
        names = "WARC-Record-ID", "WARC-Target-URI", "WARC-Date", "WARC-Payload-Digest"
        return Original(*map(response.rec_headers.get_header, names))

    def rewind(self) -> None:
        """Cut off what a step wrote before it was rolled back."""
        row = self._db.execute("SELECT length FROM warcs WHERE id = ?", (self._id,)).fetchone()
        if self._file and row:
            self._length = self._file.seek(self._file.truncate(row[0]))

    def close(self) -> None:
        self._close_file()
        self.match_database()

    def _append(self, pieces: Iterable[bytes]) -> None:
        assert self._file is not None
        for piece in pieces:
            rest = memoryview(piece)
            while rest:
                written = self._file.write(rest)
                rest = rest[written:]
            self._length += len(piece)
        self._db.execute("UPDATE warcs SET length = ? WHERE id = ?", (self._length, self._id))

    def _close_file(self) -> None:
        if self._file:
            with self._file as file:
                self._file = None
                os.fsync(file.fileno())

    def match_database(self) -> None:
        """Cut each file to its committed length, or forget the pages that a file has lost."""
        for warc, name, length in self._db.execute("SELECT id, name, length FROM warcs").fetchall():
            path = self._database.folder / name
            if not path.exists():  # moved away by its owner
                continue
            size = path.stat().st_size
            if size < length:  # a power cut: go back to the last page that began in it
                found = self._db.execute("SELECT max(offset) FROM urls WHERE warc = ? AND offset <= ?", (warc, size))
                length = found.fetchone()[0] or 0
                self._db.execute(
                    "UPDATE urls SET state = 'queued', status = NULL, record = NULL, warc = NULL, offset = NULL"
                    " WHERE warc = ? AND offset >= ?",
                    (warc, length),
                )
                self._db.execute("UPDATE warcs SET length = ? WHERE id = ?", (length, warc))
                self._database.commit()
            if not length:
                path.unlink()
            elif size > length:
                os.truncate(path, length)


def read_reply(file: BinaryIO, offset: int, record: PageRecord) -> Exchange | None:
    """None if the file does not hold the whole reply there. A large one is read only when its pieces are."""
    response = _response_at(file, offset)
    if response is None:
        return None
    if response.rec_type == "conversion":
        return _rendered_page(response, record)
    headers = response.http_headers.headers
    size = record.size or 0  # the crawl's own cap may have cut it
    if size > MAX_PAGE_BYTES:
        content = LargeBody(partial(_large_body, Path(file.name), offset, record), size, record.sha256 or "")
        return StreamedExchange(url=record.url, status=record.status, headers=headers, content=content)
    body = response.raw_stream.read()
    if len(body) != response.payload_length:
        return None
    coding = response.http_headers.get_header("content-encoding")
    if body and coding:
        body = decompressed(body, coding, size)
    return Exchange(url=record.url, status=record.status, headers=headers, body=body[:size])


def _rendered_page(conversion: Any, record: PageRecord) -> Exchange | None:
    body = conversion.raw_stream.read()
    if len(body) != conversion.length:
        return None
    headers = [("Content-Type", conversion.content_type)]
    return RenderedExchange(url=record.url, status=record.status, headers=headers, body=body)


def damaged(path: Path, record: PageRecord) -> InputError:
    return InputError(
        msg("{path} is damaged at {url}. Restore it, or crawl into a new folder.", path=path, url=record.url)
    )


def _large_body(path: Path, offset: int, record: PageRecord) -> Iterator[bytes]:
    left = record.size or 0
    with path.open("rb") as file:
        response = _response_at(file, offset)
        if response is None:
            raise damaged(path, record)
        sent = iter(partial(response.raw_stream.read, PIECE_BYTES), b"")
        for piece in decoded_pieces(sent, response.http_headers.get_header("content-encoding") or "", left):
            yield piece[:left]
            left -= len(piece)
            if left <= 0:
                return
    raise damaged(path, record)


def _response_at(file: BinaryIO, offset: int) -> Any:
    response = _record_at(file, offset, with_http_head=True)
    if response is None:
        return None
    if response.http_headers is not None or response.rec_type == "conversion":
        return response
    return None


def _record_at(file: BinaryIO, offset: int, with_http_head: bool) -> Any:
    """warcio's record, or None."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    file.seek(offset)
    try:
        return next(ArchiveIterator(file, no_record_parse=not with_http_head), None)
    except (ArchiveLoadFailed, EOFError):
        return None
