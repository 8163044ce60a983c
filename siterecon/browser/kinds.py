"""What a request of the browser's is for. Over plain HTTP it sends no Sec-Fetch-Dest, so other signs count too."""

import re

from siterecon.formats.media import is_media_url
from siterecon.formats.urls import host_of, path_of, site_of
from siterecon.proxy.attempts import Attempt

_UNSEEN = frozenset({"image", "font", "audio", "video", "track", "manifest", "report"})
_CHANGING = re.compile(r"\d{10,}|0\.\d{6,}")  # the time or a random number, which keeps caches from answering
_TRACKERS = (
    *(".google-analytics.com", ".analytics.google.com", ".googletagmanager.com", ".doubleclick.net"),
    *(".googlesyndication.com", ".googleadservices.com", ".connect.facebook.net", ".clarity.ms", ".bat.bing.com"),
    *(".hotjar.com", ".mixpanel.com", ".amplitude.com", ".segment.io", ".cdn.segment.com", ".fullstory.com"),
    *(".cloudflareinsights.com", ".plausible.io", ".nr-data.net", ".ingest.sentry.io", ".scorecardresearch.com"),
    *(".criteo.com", ".taboola.com", ".outbrain.com", ".adnxs.com", ".amazon-adsystem.com", ".mc.yandex.ru"),
    *(".hm.baidu.com", ".zz.bdstatic.com", ".push.zhanzhang.baidu.com", ".pos.baidu.com", ".cnzz.com", ".umeng.com"),
    *(".51.la", ".growingio.com", ".mmstat.com", ".pingjs.qq.com", ".tajs.qq.com"),
)


def is_navigation(attempt: Attempt) -> bool:
    """Of the tab or of a frame."""
    return bool(attempt.header("upgrade-insecure-requests")) and not _is_prefetch(attempt)


def adds_nothing(attempt: Attempt) -> bool:
    """Whether the page's markup is the same without the reply."""
    if attempt.header("sec-fetch-dest") in _UNSEEN or _is_prefetch(attempt):
        return True
    if _is_played(attempt) or _field(attempt, "accept").startswith("image/"):
        return True
    may_be_data = path_of(attempt.url).endswith((".gz", ".bin"))
    return is_media_url(attempt.url) and not may_be_data


def is_tracker(url: str, page_url: str) -> bool:
    if site_of(url) == site_of(page_url):
        return False
    return f".{host_of(url)}".endswith(_TRACKERS)


def is_stream(attempt: Attempt) -> bool:
    return attempt.is_websocket or attempt.header("accept") == "text/event-stream"


def question_of(attempt: Attempt) -> tuple[str, str, str | None]:
    """The same for the requests of a page that polls."""
    return attempt.method, _CHANGING.sub("", attempt.url), attempt.header("content-length")


def _is_prefetch(attempt: Attempt) -> bool:
    """By the browser, or by a router that fetches links ahead, as those of Next.js and Turbo do."""
    if attempt.header("next-router-prefetch"):
        return True
    return any("prefetch" in _field(attempt, name) for name in ("sec-purpose", "x-sec-purpose", "purpose"))


def _is_played(attempt: Attempt) -> bool:
    """Chromium asks for audio and video in ranges, and uncompressed."""
    return bool(attempt.header("range")) and "identity" in _field(attempt, "accept-encoding")


def _field(attempt: Attempt, name: str) -> str:
    return attempt.header(name) or ""
