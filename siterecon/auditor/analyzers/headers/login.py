"""Tell a login wall from an open page that merely has a login form."""

import re

from siterecon.formats.html import Page
from siterecon.formats.logins import is_login_url
from siterecon.model.exchange import Fetch

_LOGIN_WORDS = re.compile(
    r"\b(?:log|sign)[ -]?[io]n\b|password|登录|登入|登錄|登陆|身份认证|ログイン|로그인|anmeld|connexion"
)
_MAX_WALL_TEXT = 600  # characters; a page with more has something to read
_MAX_WALL_LINKS = 2  # "register" and "forgot password"


def find_login_wall(fetch: Fetch, page: Page | None) -> str | None:
    """The URL of the login page, if that is all that the start URL leads to."""
    start = fetch.hops[0].url
    end = fetch.refusal.url if fetch.refusal else fetch.hops[-1].url  # a login page is not requested
    if is_login_url(end) and not is_login_url(start):
        return end
    if page is None or fetch.refusal or not page.tree.select_one('input[type="password" i]'):
        return None
    has_login_title = _LOGIN_WORDS.search((page.title or "").lower())
    if has_login_title and end != start:
        return end
    if sum(map(len, page.text_runs)) > _MAX_WALL_TEXT:
        return None
    if has_login_title or len(page.links) <= _MAX_WALL_LINKS:
        return end
    return None
