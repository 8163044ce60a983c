"""decisions.jsonl: a line for each request, with no secret in it."""

import hashlib
import os
import re
import threading
import time
from typing import IO
from urllib.parse import unquote_plus

import msgspec

from siterecon.formats.urls import origin_of
from siterecon.model.exchange import Exchange, header_values
from siterecon.model.run import DecisionRecord, RuleRequest, Sending
from siterecon.net.masking import MASK, Secrets, has_secret_name, looks_random
from siterecon.proxy.attempts import Attempt, Decision

_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?/\s]+)=([^&;\s]+)")
_SECRET_PARAMETERS = ("sig", "code", "pwd", "ak", "appid")  # besides those whose names say so
_SHORTEST_CREDENTIAL = 8

# A secret need bear no mark, so a value is also masked for how many of its characters are not in a word or a number.
_SHORTEST_IN_QUERY = 6
_SHORTEST_IN_PATH = 12  # more than the ids of most products and videos have
_ORIGIN_OR_SEGMENT = re.compile(rf"https?://[^/\s]+|(?<=[/?&])([\w.:%+~-]{{{_SHORTEST_IN_PATH},}})", re.ASCII)
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,4}$")
_PART = re.compile(r"[A-Za-z0-9]+")
_WORD_OR_NUMBER = re.compile(r"[0-9]{1,13}|[A-Z]{1,11}|[a-z]{0,19}(?:[A-Z]{1,5}[a-z]{2,19})*")


class _Lines:
    """Safe to share between threads. Each line has left the process when `_append` returns."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = threading.Lock()

    def _append(self, record: DecisionRecord | Sending) -> None:
        line = msgspec.json.encode(record) + b"\n"
        with self._lock:
            if not self._file.closed:
                self._file.write(line)
                self._file.flush()


class SendingLog(_Lines):
    """What the decisions and the summary would lack if the run were killed."""

    def write(self, url: str, arrived_at: float, sent_at: float, is_for_rules: bool = False) -> None:
        self._append(Sending(origin_of(url), arrived_at, sent_at, is_for_rules))


class DecisionLog(_Lines):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._from_environment = Secrets()
        self._secret_words: set[str] = set()  # they could be anything else too, so they count only as a whole value
        for name, value in os.environ.items():
            if not has_secret_name(name):
                continue
            if looks_random(value):
                self._from_environment.add_password(name, value)
            elif len(value) >= _SHORTEST_IN_QUERY:
                self._secret_words.add(value)

    def write(self, decision: Decision) -> DecisionRecord:
        record = self._record_of(decision)
        self._append(record)
        return record

    def _record_of(self, decision: Decision) -> DecisionRecord:
        attempt = decision.attempt
        refusal = decision.refusal
        exchange = decision.exchange
        record = DecisionRecord(
            url=self._masked(attempt.url, attempt),
            method=attempt.method,
            allowed=refusal is None,
            arrived_at=attempt.arrived_at,
            ended_at=time.time(),
            original_user_agent=attempt.user_agent,
            destination=attempt.header("sec-fetch-dest"),
        )
        if decision.visitor:
            record.agent = decision.visitor.identity.agent
            record.contact = decision.visitor.identity.contact
            record.purpose = decision.visitor.purpose
        if refusal:
            record.reason = refusal.reason
            record.detail = self._masked(refusal.detail, attempt)
        if exchange:
            record.sent_at = exchange.started_at
            record.ended_at = exchange.ended_at
            record.status = exchange.status
            record.retry_after = exchange.header("retry-after")
            record.bytes = decision.body_bytes
            record.content_type = exchange.media_type or None
            record.delay_seconds = decision.delay_seconds
            record.error = exchange.error
            record.user_agent = ", ".join(header_values(exchange.request_headers, "user-agent"))
        return record

    def _masked(self, text: str, attempt: Attempt) -> str:
        for credential in _credentials(attempt):
            text = text.replace(credential, MASK)
        text = self._from_environment.masked(text)
        if "=" in text:
            text = _PARAMETER.sub(self._masked_parameter, text)
        return _ORIGIN_OR_SEGMENT.sub(_masked_segment, text)

    def _masked_parameter(self, parameter: re.Match[str]) -> str:
        name, value = parameter.groups()
        plain = unquote_plus(value)
        if plain in self._secret_words or _odd_characters(plain) >= _SHORTEST_IN_QUERY:
            return f"{name}={MASK}"
        return _masked_by_name(parameter)


def rule_request(exchange: Exchange) -> RuleRequest:
    digest = None
    if exchange.ok:
        digest = hashlib.sha256(exchange.body).hexdigest()
    return RuleRequest(
        url=masked_url(exchange.url),
        sent_at=exchange.started_at,
        ended_at=exchange.ended_at,
        status=exchange.status,
        bytes=exchange.wire_bytes,
        sha256=digest,
    )


def masked_url(text: str) -> str:
    """Without the values of parameters such as `api_key`."""
    return _PARAMETER.sub(_masked_by_name, text)


def _masked_by_name(parameter: re.Match[str]) -> str:
    name, value = parameter.groups()
    may_be_secret = name.lower() in _SECRET_PARAMETERS
    if has_secret_name(name) or (may_be_secret and looks_random(value)):
        return f"{name}={MASK}"
    return parameter[0]


def _masked_segment(found: re.Match[str]) -> str:
    segment = found[1]
    if segment and _odd_characters(unquote_plus(segment)) >= _SHORTEST_IN_PATH:
        suffix = _SUFFIX.search(segment)  # rules such as `Allow: /*.pdf$` go by it
        return MASK + (suffix[0] if suffix else "")
    return found[0]


def _odd_characters(text: str) -> int:
    """0 for `green-tea-2024`, and 7 for `hunter2`. Short mixtures such as `mp3` count only beside a longer one."""
    odd_parts = [part for part in _PART.findall(text) if not _WORD_OR_NUMBER.fullmatch(part)]
    lengths = list(map(len, odd_parts))
    if max(lengths, default=0) <= 4:
        return 0
    return sum(lengths)


def _credentials(attempt: Attempt) -> list[str]:
    """What the request's headers hold, in case its URL repeats one."""
    values = []
    for name, value in attempt.headers:
        if name.lower() == "cookie":
            values += [pair.partition("=")[2] for pair in value.split(";")]
        elif has_secret_name(name):
            values.append(value.rpartition(" ")[2])
    long_values = [value for value in values if len(value) >= _SHORTEST_CREDENTIAL]
    return list(filter(looks_random, long_values))
