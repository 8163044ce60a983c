"""Which of a page's links lead to the site's terms. Every audit asks this, so it loads no vocabulary."""

import re
from typing import NamedTuple

from turbohtml import Element, Text

from siterecon.auditor.analyzers.terms.vocabulary import fold
from siterecon.formats.html import Page
from siterecon.formats.urls import path_of, site_of

_MAX_LABEL_LENGTH = 70

# A label is matched whole or by a set phrase, after `fold`: "Glossary of terms" and "Search terms" are not terms.
_TERMS = re.compile(
    r"\bterms (of (use|service|usage|access)|(and|&) conditions)$|^terms of (use|service)"
    r"|\bconditions of (use|access)\b"
    r"|^((our|site|website|user|legal|general|service|privacy (and|&)) )?(terms|t ?& ?cs?|tos)( (and|&) \w+)?$"
    r"|\b(user|visitor|services?|subscriber) agreement$|^acceptable use( policy)?$"
    r"|(用户|服务|使用|注册|会员|许可|网站|平台)(协议|条款|规约|合约)$|^条款$|条款[与及和](条件|细则)|使用(条件|须知|规范)$"
    r"|利用(规约|規約|条件)$|(nutzungs|geschafts|benutzungs)(bedingungen|bestimmungen)|^agbs?$"
    r"|^(allgemeine )?(nutzungs(regeln|hinweise|vereinbarung|ordnung)|teilnahmebedingungen)$"
    r"|^(website|site) (use|usage|rules)$|^(use of (this|our|the) (web)?site|user terms|usage (policy|rules))$"
    r"|\b(membership|member|use|usage) agreement$|\b(website|site|legal|user) terms$"
    r"|^(fair|acceptable) us(e|age) policy$"
    r"|^(会员|ご?利用)?规约$|^(modalites|regles) d'utilisation|^(normas|politica) de uso$"
    r"|\bconditions (generales )?d'utilisation|^conditions generales$|^cgv?u\b"
    r"|\b(terminos|condiciones) (generales )?(y condiciones|de uso|del? servicio)|^(terminos|condiciones( generales)?)$"
)
_NOTICES = re.compile(
    r"^(legal( (notices?|information|statement))?|copyright (notice|policy|statement)|(site|ai|crawling) policy)$"
    r"|^(legal )?disclaimers?$|^免责(条款|事项)$"
    r"|(法律|版权|著作权|产权|免责|网站|权利)(声明|公告)$|^サイトポリシー$|^(この)?サイトのご利用|^ご利用にあたって$"
    r"|^(impressum|rechtliche hinweise|mentions legales|aviso legal|nota legal)$"
)
# Chinese sites name their terms after themselves (知乎协议), but 协议 is also a protocol or any other contract.
_NAMED_AGREEMENT = re.compile(r"^\w{2,10}(协议|条款)$")
_OTHER_AGREEMENT = re.compile(
    r"隐私|私隐|网络|通信|通讯|传输|路由|加密|开源|合作|保密|劳动|就业|离婚|贸易|购买|支付|充值|续费|签署|签订|达成|框架|免责"
    r"|^(https?|tcp|ip|udp|ftp|ssl|tls|mqtt|mcp|robots|mit|gpl|cc|apache|cookies?)"
)
_TERMS_PATH = re.compile(
    r"/(terms[-_]?(of[-_]?(use|service)|(and[-_]?)?conditions)|user[-_]?agreement|legal/terms)(\.\w+|/)?$",
    re.IGNORECASE,
)
_BARE_PATH = re.compile(r"/(terms|tos)(\.\w+|/)?$", re.IGNORECASE)
_GLOSSARY = re.compile(r"glossar|glosario|dictionar|vocabular|taxonom|/(wiki|tags?|blog|news|posts?)/", re.IGNORECASE)
_DECORATION = " .·|›»>《》「」[]【】()"


class TermsLink(NamedTuple):
    url: str | None  # None when only a script can follow the link
    label: str
    is_main: bool  # it names terms, not just a legal notice that may hold some


def terms_links(page: Page) -> list[TermsLink]:
    """The likeliest first, each target once."""
    found: dict[str | None, TermsLink] = {}
    for anchor in page.tree.select("a[href]"):
        link = _terms_link(anchor, page)
        if link is None:
            continue
        earlier = found.get(link.url)
        if earlier is None or (link.is_main and not earlier.is_main):
            found[link.url] = link
    if any(link.url and link.is_main for link in found.values()):
        found.pop(None, None)  # a sign-up dialog's copy of the footer's link
    return sorted(found.values(), key=lambda link: (not link.is_main, _is_offsite(link.url, page)))


def _terms_link(anchor: Element, page: Page) -> TermsLink | None:
    text = " ".join(anchor.text.split())
    label = text or anchor.attr("aria-label") or anchor.attr("title") or ""
    if len(label) > _MAX_LABEL_LENGTH:
        return None
    url = _target(anchor, page)
    name = fold(label).strip(_DECORATION)
    is_main = _names_terms(name, url)
    if not (is_main or (url and _may_hold_terms(name))):
        return None
    # A form that a captcha guards has to link to the vendor's terms, which are not the site's.
    if _is_offsite(url, page) and "captcha" in _text_beside(anchor).lower():
        return None
    return TermsLink(url, label, is_main)


def _names_terms(name: str, url: str | None) -> bool:
    path = path_of(url) if url else ""
    is_glossary = bool(_GLOSSARY.search(path))
    if _TERMS.search(name):
        return not (is_glossary and name in ("terms", "terminos"))
    if is_glossary:
        return False
    if not name and _BARE_PATH.search(path):
        return True
    return bool(_TERMS_PATH.search(path))


def _may_hold_terms(name: str) -> bool:
    is_named_agreement = _NAMED_AGREEMENT.search(name) and not _OTHER_AGREEMENT.search(name)
    return bool(is_named_agreement or _NOTICES.search(name))


def _target(anchor: Element, page: Page) -> str | None:
    """None for a link that only a script can follow."""
    reference = (anchor.attr("href") or "").strip()
    url = page.resolve(reference)
    keeps_route = url is not None and "#" in url  # only a rendered page's links do
    if reference in ("", "#", "#!"):
        return None
    if reference.startswith("#/") and not keeps_route:
        return None
    return url


def _is_offsite(url: str | None, page: Page) -> bool:
    return url is not None and site_of(url) != site_of(page.url)


def _text_beside(anchor: Element) -> str:
    siblings = anchor.parent or ()
    return "".join(node.data for node in siblings if isinstance(node, Text))
