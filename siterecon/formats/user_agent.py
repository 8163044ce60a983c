"""Which crawler a User-Agent field claims to be."""

import re
from functools import lru_cache

from siterecon.formats.robots import product_token
from siterecon.model.crawlers import is_well_known
from siterecon.model.identity import Identity

BROWSER = "Mozilla"

_MAX_LENGTH = 1000
_WORD = re.compile(r"[^\s;,()\[\]]+")
_NAME = re.compile(r"([A-Za-z0-9][\w.-]*)(?:/[\w.+-]*)?", re.ASCII)
_COMMENT = re.compile(r"\([^()]*\)")
_COMPATIBLE = re.compile(r"compatible; ?(?!MSIE|Konqueror)([A-Za-z0-9][\w.-]*)", re.ASCII)
_CRAWLER = re.compile(r"bot|spider|crawl|scrap|archiv|slurp", re.IGNORECASE)
_BROWSER_PARTS = re.compile(
    r"mozilla|compatible|applewebkit|gecko|(headless)?chrom(e|ium)|crios|safari|version|mobile|firefox|fxios"
    r"|edg(e|a|ios)?|opr|opera",
    re.IGNORECASE,
)


@lru_cache(4096)
def claimed_names(user_agent: str) -> tuple[str, ...]:
    """The names by which a robots.txt may address the client, its own first. A plain browser has only `Mozilla`."""
    text = user_agent[:_MAX_LENGTH]
    without_comments = _COMMENT.sub(" ", text)
    products = [name for name in _names(without_comments) if not _BROWSER_PARTS.fullmatch(name)]
    crawlers = [*_COMPATIBLE.findall(text), *filter(_CRAWLER.search, _names(text))]
    if text.lower().startswith(BROWSER.lower()):
        return tuple(dict.fromkeys(crawlers + products)) or (BROWSER,)
    return tuple(dict.fromkeys(products + crawlers))


def claims_to_be(user_agent: str, agent: str) -> bool:
    return product_token(agent) in map(str.lower, claimed_names(user_agent))


def well_known_crawler(user_agent: str) -> str | None:
    """The first name in it that is a well-known crawler's."""
    for name in _names(user_agent[:_MAX_LENGTH]):
        if is_well_known(name) and not _BROWSER_PARTS.fullmatch(name):
            return name
    return None


@lru_cache(256)
def naming_agent(user_agent: str, identity: Identity) -> str:
    """What to send in place of `user_agent`: the site must see the name whose rules are kept, and no borrowed one."""
    is_readable = 0 < len(user_agent) <= _MAX_LENGTH
    if not is_readable or well_known_crawler(user_agent):
        return identity.user_agent
    if claims_to_be(user_agent, identity.agent):
        return user_agent
    return f"{user_agent} {identity.user_agent}"


def _names(text: str) -> list[str]:
    """URLs and e-mail addresses are left out: `bot.html` is nobody's name."""
    return [found[1] for found in map(_NAME.fullmatch, _WORD.findall(text)) if found]
