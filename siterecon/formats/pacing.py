"""What a reply says about pace: `Retry-After`, and quotas in every dialect of the RateLimit fields."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from siterecon.model.exchange import Exchange, header_values

_NUMBER = re.compile(r"\d{1,16}(\.\d+)?", re.ASCII)
_PREFIXES = ("ratelimit-", "x-ratelimit-", "x-rate-limit-")


class Quota(Struct, frozen=True, kw_only=True):
    """Any part may be unstated."""

    source: str  # the fields as sent
    limit: float | None = None
    window_seconds: float | None = None
    remaining: float | None = None
    reset_seconds: float | None = None
    unit: str = "requests"  # or "content-bytes", "concurrent-requests"


def parse_time(text: str) -> float | None:
    """An HTTP date in any of its three forms, or an ISO 8601 one, in seconds since the epoch."""
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        try:
            moment = parse(text.strip())
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=UTC)
            return moment.timestamp()
        except (ValueError, OverflowError):
            continue
    return None


def retry_after_seconds(exchange: Exchange) -> float | None:
    waits = []
    for value in header_values(exchange.headers, "retry-after"):
        if _NUMBER.fullmatch(value.strip()):
            waits.append(float(value.strip()))
            continue
        wait = _seconds_until(parse_time(value), exchange)
        if wait is not None:
            waits.append(wait)
    return max(waits, default=None)


def quotas(exchange: Exchange) -> list[Quota]:
    fields = _quota_fields(exchange)
    if not fields:
        return []
    found = _structured(fields)
    for prefix in _PREFIXES:
        quota = _separate(fields, prefix, exchange)
        if quota:
            found.append(quota)
    if _number(exchange.header("age")):  # a cached reply tells the policy, but its count is stale
        return [replace(quota, remaining=None, reset_seconds=None) for quota in found]
    return found


def _quota_fields(exchange: Exchange) -> dict[str, str]:
    """By lower-case name, with the lines of a repeated field joined."""
    fields: dict[str, str] = {}
    for sent_name, value in exchange.headers:
        name = sent_name.lower()
        if name != "ratelimit" and not name.startswith(_PREFIXES):
            continue
        if name in fields:
            fields[name] += f", {value}"
        else:
            fields[name] = value
    return fields


def _structured(fields: dict[str, str]) -> list[Quota]:
    """`RateLimit` and `RateLimit-Policy`: named lists from draft 8 on, one dictionary in draft 7."""
    sent = [name for name in ("ratelimit", "ratelimit-policy") if name in fields]
    source = "; ".join(f"{name}: {fields[name]}" for name in sent)
    by_policy: dict[str, dict[str, object]] = {}
    for field in reversed(sent):
        for policy, parameters in _policies(fields[field]):
            by_policy.setdefault(policy, {}).update(parameters)
    found = []
    for parameters in by_policy.values():
        quota = Quota(
            source=source,
            limit=_amount(parameters, "q", "limit"),
            window_seconds=_amount(parameters, "w"),
            remaining=_amount(parameters, "r", "remaining"),
            reset_seconds=_amount(parameters, "t", "reset"),
            unit=str(parameters.get("qu", "requests")),
        )
        if quota.limit is not None or quota.remaining is not None:
            found.append(quota)
    return found


def _policies(text: str) -> list[tuple[str, dict[str, object]]]:
    """Each policy's name and parameters. A malformed field is ignored, as the draft says."""
    members = _parse_field(text, "list")
    if members is None:
        dictionary = _parse_field(text, "dictionary") or {}
        return [("", {key: value for key, (value, _) in dictionary.items()})]
    policies = []
    for name, parameters in members:
        if isinstance(name, int):  # up to draft 7, a policy is its limit
            policies.append((f"{name}", {**parameters, "q": name}))
        else:
            policies.append((str(name), parameters))
    return policies


def _parse_field(text: str, kind: str) -> Any:
    import http_sf  # few sites need it

    try:
        return http_sf.parse(text.strip().encode(errors="replace"), tltype=kind)
    except ValueError:
        return None


def _amount(parameters: dict[str, object], *names: str) -> float | None:
    for name in names:
        value = parameters.get(name)
        if isinstance(value, bool):  # a parameter without a value
            continue
        if isinstance(value, int | Decimal) and value >= 0:
            return float(value)
    return None


def _separate(fields: dict[str, str], prefix: str, exchange: Exchange) -> Quota | None:
    """`-Limit`, `-Remaining` and `-Reset`: the early drafts, and the vendors' `X-` forms."""
    limit = _number(fields.get(prefix + "limit"))
    remaining = _number(fields.get(prefix + "remaining"))
    if limit is None and remaining is None:
        return None
    reset = fields.get(f"{prefix}reset-after") or fields.get(f"{prefix}reset", "")
    window = None
    for _, parameters in _policies(fields.get(prefix + "limit", "")):  # such as `10, 10;w=1, 50;w=60`
        if window is None or parameters.get("q") == limit:
            window = _amount(parameters, "w") or window
    return Quota(
        source="; ".join(f"{name}: {value}" for name, value in fields.items() if name.startswith(prefix)),
        limit=limit,
        window_seconds=window,
        remaining=remaining,
        reset_seconds=_reset_seconds(reset, exchange),
    )


def _reset_seconds(text: str, exchange: Exchange) -> float | None:
    number = _number(text)
    if number is None:
        return _seconds_until(parse_time(text), exchange)
    if number < 1e9:
        return number
    if number >= 1e12:  # milliseconds since the epoch
        number /= 1000
    return _seconds_until(number, exchange)


def _seconds_until(moment: float | None, exchange: Exchange) -> float | None:
    """Measured against the reply's own Date, since the two clocks may differ."""
    if moment is None:
        return None
    sent_at = parse_time(exchange.header("date") or "") or exchange.ended_at
    return max(0.0, moment - sent_at)


def _number(text: str | None) -> float | None:
    first = re.split(r"[,;]", text or "", maxsplit=1)[0].strip()
    return float(first) if _NUMBER.fullmatch(first) else None
