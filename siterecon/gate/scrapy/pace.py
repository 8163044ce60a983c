"""Whether a spider's settings keep the pace that a site states. Scrapy paces each download slot by itself."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from siterecon.gate import rules
from siterecon.gate.judge import rounded_up, too_fast, too_many_at_once
from siterecon.gate.rules import Located
from siterecon.gate.scrapy.answers import Settings, Slot, Spider
from siterecon.gate.scrapy.places import Places
from siterecon.gate.snapshot import PaceLimit
from siterecon.model.gate import Overstep
from siterecon.model.messages import msg

_MAX_AT_ONCE = 1_000_000  # stands for no limit, since JSON cannot hold infinity
_OR_MIDDLEWARE = msg("Or enable siterecon.integrations.scrapy.PoliteMiddleware in DOWNLOADER_MIDDLEWARES.")


class _Delay(NamedTuple):
    setting: str
    seconds: float
    jitter: float

    @property
    def shortest(self) -> float:
        return max(0.0, self.seconds * (1 - self.jitter))


def keeps_delay(spider: Spider, slots: list[str], limit: PaceLimit, places: Places) -> Located:
    rule = rules.KEEPS_DELAY
    assert spider.settings is not None  # a spider that has start requests has settings
    if spider.settings.has_polite_middleware:
        finding = rule.passed(msg("PoliteMiddleware keeps the site's delay."))
        return Located(finding, places.of_setting("DOWNLOADER_MIDDLEWARES", spider))
    delay = min(_delays(spider.settings, slots), key=lambda delay: delay.shortest)
    summary = msg(
        "The shortest gap between requests is {gap:g} s ({setting} is {delay:g}, less up to {jitter:.0%} at random), "
        "and the site asks for {seconds:g} s.",
        gap=delay.shortest,
        setting=delay.setting,
        delay=delay.seconds,
        jitter=delay.jitter,
        seconds=limit.seconds,
    )
    at = places.of_setting(delay.setting, spider)
    if delay.shortest >= limit.seconds or math.isclose(delay.shortest, limit.seconds):
        return Located(rule.passed(summary, limit.citation), at)
    advice = f"{_longer_delay(delay, limit)} {_OR_MIDDLEWARE}"
    return Located(rule.failed(summary, limit.citation, advice=advice), at, overstep=too_fast(limit, delay.shortest))


def one_at_a_time(spider: Spider, slots: list[str], has_own_slots: bool, limit: PaceLimit, places: Places) -> Located:
    rule = rules.ONE_AT_A_TIME
    settings = spider.settings
    assert settings is not None
    if settings.has_polite_middleware:
        finding = rule.passed(msg("PoliteMiddleware makes one request at a time."))
        return Located(finding, places.of_setting("DOWNLOADER_MIDDLEWARES", spider))
    if has_own_slots and len(slots) > 1:
        summary = msg("download_slot spreads the site's requests over several slots, each with its own pace.")
        finding = rule.failed(summary, limit.citation, advice=msg("Remove that meta key."))
        at = places.in_spider(spider, "download_slot") or places.of_start(spider)
        return Located(finding, at, overstep=Overstep("download_slot", len(slots) - 1))
    setting, at_once = max(_concurrencies(settings, slots), key=lambda pair: pair[1])
    at = places.of_setting(setting, spider)
    in_all = settings.numbers["CONCURRENT_REQUESTS"] or _MAX_AT_ONCE
    if at_once <= 1 or in_all == 1:
        return Located(rule.passed(msg("One request is made at a time.")), at)
    summary = msg(
        "{setting} allows {count:g} requests at once, and the site states a limit.", setting=setting, count=at_once
    )
    advice = msg("Set the concurrency in {setting} to 1.", setting=setting)
    finding = rule.failed(summary, limit.citation, advice=f"{advice} {_OR_MIDDLEWARE}")
    return Located(finding, at, overstep=too_many_at_once(min(_MAX_AT_ONCE, at_once, in_all)))


def _delays(settings: Settings, slots: list[str]) -> Iterator[_Delay]:
    """Each delay that Scrapy may come to use. AutoThrottle moves every slot between its two bounds."""
    for name in slots:
        slot = settings.slots.get(name, Slot(settings.jitter))
        jitter = min(1.0, abs(slot.jitter))
        if slot.delay is not None:
            yield _Delay("DOWNLOAD_SLOTS", slot.delay, jitter)
        if slot.delay is None or settings.is_throttled:
            yield _Delay("DOWNLOAD_DELAY", settings.numbers["DOWNLOAD_DELAY"], jitter)
        if settings.is_throttled:
            yield _Delay("AUTOTHROTTLE_MAX_DELAY", settings.numbers["AUTOTHROTTLE_MAX_DELAY"], jitter)


def _concurrencies(settings: Settings, slots: list[str]) -> Iterator[tuple[str, float]]:
    setting = "CONCURRENT_REQUESTS_PER_IP"
    if not settings.numbers[setting]:
        setting = "CONCURRENT_REQUESTS_PER_DOMAIN"
    for name in slots:
        slot = settings.slots.get(name)
        if slot and slot.concurrency is not None:
            yield "DOWNLOAD_SLOTS", slot.concurrency
        else:
            yield setting, settings.numbers[setting]


def _longer_delay(delay: _Delay, limit: PaceLimit) -> str:
    steady = rounded_up(limit.seconds)
    if not delay.jitter:
        return msg("Set {setting} to {steady:g} or more.", setting=delay.setting, steady=steady)
    if delay.jitter == 1:
        return msg("Set {setting} to {steady:g} with DOWNLOAD_DELAY_JITTER = 0.", setting=delay.setting, steady=steady)
    return msg(
        "Set {setting} to {jittery:g} or more, or to {steady:g} with DOWNLOAD_DELAY_JITTER = 0 "
        "(in an older Scrapy, RANDOMIZE_DOWNLOAD_DELAY = False).",
        setting=delay.setting,
        jittery=rounded_up(limit.seconds / (1 - delay.jitter)),
        steady=steady,
    )
