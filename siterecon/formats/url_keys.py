"""Which URLs are the same page on any site."""

import re
from functools import lru_cache

from siterecon.formats.robots.matching import normalise
from siterecon.formats.urls import origin_of, target_of

_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)
# Only names that a framework or an advertiser has fixed. `sid`, `s` and `session` also name talks, songs and stories.
_MEANINGLESS_PARAMETER = re.compile(
    r"(?:utm_\w+|gclid|fbclid|spm|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cftoken|cfid)=.*"
    r"|[\w-]+=\[secret\]",
    re.IGNORECASE,
)


@lru_cache(maxsize=2048)  # the pages of a site repeat their links
def url_key(url: str) -> str:
    """The same for URLs that differ only in escaping, a framework's session id or a tracking parameter."""
    path, _, query = _SESSION_IN_PATH.sub("", target_of(url)).partition("?")
    if query:
        kept = [part for part in query.split("&") if not _MEANINGLESS_PARAMETER.fullmatch(part)]
        query = "&".join(kept)
    return origin_of(url) + normalise(f"{path}?{query}" if query else path)
