"""A reply saved by `curl -i`, with or without `-L`, or by `curl -I` or `curl -D`."""

import re

from msgspec.structs import replace

from siterecon.formats.urls import resolve_header
from siterecon.model.bodies import GZIP_MAGIC
from siterecon.model.errors import InputError
from siterecon.model.exchange import REDIRECT_STATUSES, Exchange, Fetch, Headers
from siterecon.model.messages import msg

MAX_HEAD_BYTES = 256 * 1024
MAX_REPLIES = 100

_STATUS_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,100}HTTP/[0-9.]{1,3} +([0-9]{3})\b([^\r\n]*)")
_END_OF_HEAD = re.compile(rb"\n\r?\n")


def is_saved_reply(data: bytes) -> bool:
    return bool(_STATUS_LINE.match(data))


def parse_saved_reply(data: bytes, url: str) -> Fetch:
    """The chain of replies. The file does not hold the first one's address, so `url` stands for it."""
    if not is_saved_reply(data):
        raise InputError(
            msg("It does not start with a line such as `HTTP/1.1 200 OK`. Save the reply with `curl -i -o`.")
        )
    hops: list[Exchange] = []
    position = 0
    status = _STATUS_LINE.match(data)
    while status:
        end = _END_OF_HEAD.search(data, status.end())
        position = end.end() if end else len(data)
        head = data[status.end() : position]
        if len(head) > MAX_HEAD_BYTES or len(hops) == MAX_REPLIES:
            raise InputError(
                msg(
                    "It holds more than {max_replies} replies, or headers of more than 256 KiB in one.",
                    max_replies=MAX_REPLIES,
                )
            )
        if hops and hops[-1].status in REDIRECT_STATUSES:
            location = hops[-1].header("location") or ""
            url = resolve_header(url, location) or url
        elif hops:  # 100 Continue, 103 Early Hints, or a proxy's answer to CONNECT
            hops.pop()
        code, reason = status.groups()
        reply = Exchange(url=url, status=int(code), reason=_text(reason), headers=_fields(head))
        hops.append(reply)
        status = _STATUS_LINE.match(data, position)

    last = replace(hops.pop(), body=data[position:])
    if last.header("content-encoding") and last.body.startswith(GZIP_MAGIC):
        raise InputError(msg("Its body is still compressed. Save the reply with `curl -i --compressed`."))
    return Fetch([*hops, last])


def _fields(head: bytes) -> Headers:
    unfolded = re.sub(rb"\r?\n[ \t]+", b" ", head)
    fields = []
    for line in unfolded.splitlines():
        name, colon, value = line.partition(b":")
        if colon:
            fields.append((_text(name), _text(value)))
    return fields


def _text(data: bytes) -> str:
    return data.strip().decode("latin-1")
