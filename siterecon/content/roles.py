"""What an element's tag, class, id and ARIA role say that it is for."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element


class Role(IntEnum):
    BODY = 0  # names that publishing programs give to an article's own text
    CONTENT = 1
    MAIN = 2
    ARTICLE = 3
    MENU = 4
    HEADER = 5
    FOOTER = 6
    SIDE = 7
    COMMENTS = 8
    RELATED = 9
    PROMOTION = 10
    OVERLAY = 11
    BYLINE = 12
    CAPTION = 13
    CARD = 14
    DETAILS = 15
    POST = 16
    FORM = 17
    HIDDEN = 18
    LINK = 19
    ITEM = 20


_TAGS = {
    "main": Role.MAIN,
    "article": Role.ARTICLE,
    "nav": Role.MENU,
    "menu": Role.MENU,
    "header": Role.HEADER,
    "footer": Role.FOOTER,
    "aside": Role.SIDE,
    "figcaption": Role.CAPTION,
    "details": Role.DETAILS,
    "form": Role.FORM,
    "a": Role.LINK,
    "li": Role.ITEM,
}
_ARIA_ROLES = {
    "main": Role.MAIN,
    "article": Role.ARTICLE,
    "navigation": Role.MENU,
    "menu": Role.MENU,
    "search": Role.MENU,
    "banner": Role.HEADER,
    "contentinfo": Role.FOOTER,
    "complementary": Role.SIDE,
    "dialog": Role.OVERLAY,
    "alertdialog": Role.OVERLAY,
}
# Each pattern matches whole words of one name. `post-body`, `post_body` and `postBody` are all read as "post body".
_NAMES = {
    Role.BODY: r"(article|art|entry|post|story|blog|news|page|main|detail|rich media|v news) ?"
    r"(body|content|text|txt|con|cont)|markdown|prose|rich ?text|wysiwyg|rte|parser output|body ?(text|content)"
    r"|trs u?editor|zoom|zhengwen|artibody|vsb content|t f",
    Role.CONTENT: r"content|main|article|entry|story|text|body|document|section|chapter",
    Role.MENU: r"\w*nav|nav(bar|igation|header|footer|links?|box)|\w*menu|\w*crumbs?|toc|table of contents|pagination"
    r"|pager|toolbar|dropdown|skip|jump|search|filters?|facets?|daohang|weizhi|position|prev|next|catlinks"
    r"|page id",
    Role.HEADER: r"header|masthead|top ?bar|top|head",
    Role.FOOTER: r"\w*footer|foot|copyright|colophon|bottom|legal|disclaimer|disclosure|beian|banquan"
    r"|doc info|lastmod|last (modified|updated)",
    Role.SIDE: r"\w*sidebar\w*|side|aside|rail|widget area|secondary",
    Role.COMMENTS: r"comments?|commentlist|respond|disqus|reviews?|pinglun",
    Role.RELATED: r"related|recommend\w*|popular|trending|recent|latest|similar|more|also|upsells?|hot|rank|tuijian"
    r"|xiangguan",
    Role.PROMOTION: r"share|sharing|social|newsletter|subscribe|subscription|sign ?up|cta|promo\w*|ads?|advert\w*"
    r"|sponsor\w*|banner|login|fenxiang|qrcode|ewm",
    Role.OVERLAY: r"cookies?|consent|gdpr|modal|popup|overlay|drawer|tooltip|cart|onetrust|offcanvas",
    Role.BYLINE: r"author|byline|bio|meta|date|time|tags?|categories|signature|user|profile|source|stats",
    Role.CAPTION: r"caption|credits?",
    Role.CARD: r"cards?|teaser|tile|excerpt|carousel|slider?|swiper|testimonials?|item",
    Role.DETAILS: r"description|faqs?|accordion|specs?|specifications?|features?|details?|summary|abstract|intro",
    Role.POST: r"message|post|answer|question|cooked|reply|topic|thread",
    Role.HIDDEN: r"hidden|hide|d none|noprint",
}
_PATTERNS = {role: re.compile(rf"\b(?:{words})\b") for role, words in _NAMES.items()}
_ANY_NAME = re.compile(rf"\b(?:{'|'.join(_NAMES.values())})\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These describe a state or a topic, as in `has-sidebar` and `category-menu`, or they are a style's own shorthand.
_SAYS_NOTHING = re.compile(r"(has|no|with|is|tag|category|author|overflow|text|top|bottom)-(?!bio|box|info)|.*[:\[]")
_UNSEEN = re.compile(r"display: ?none|visibility: ?hidden", re.IGNORECASE)
_MAX_NAMES_LENGTH = 300


def roles_of(element: Element) -> set[Role]:
    names = f"{element.attr('id', '')} {element.attr('class', '')} {element.attr('itemprop', '')}"
    roles = set(_roles_of_names(names[:_MAX_NAMES_LENGTH]))
    for role in (_TAGS.get(element.tag), _ARIA_ROLES.get(element.attr("role") or "")):
        if role is not None:
            roles.add(role)
    if "hidden" in element.attrs or element.attr("aria-hidden") == "true":
        roles.add(Role.HIDDEN)
    style = element.attr("style")
    if style and _UNSEEN.search(style):
        roles.add(Role.HIDDEN)
    return roles


@lru_cache(maxsize=4096)
def _roles_of_names(names: str) -> tuple[Role, ...]:
    roles: list[Role] = []
    for name in names.split():
        roles += _roles_of_name(name)
    return tuple(roles)


@lru_cache(maxsize=16_384)
def _roles_of_name(name: str) -> tuple[Role, ...]:
    if _SAYS_NOTHING.match(name):
        return ()
    words = " ".join(_WORD.findall(name)).lower()
    if not _ANY_NAME.search(words):
        return ()
    return tuple(role for role, pattern in _PATTERNS.items() if pattern.search(words))
