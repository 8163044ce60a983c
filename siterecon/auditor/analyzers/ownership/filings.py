"""The licence numbers that a site hosted in mainland China has to show on its home page."""

import re
import unicodedata

from siterecon.formats.html import Page

_PROVINCE = "[京津沪渝冀豫云滇辽黑湘皖鲁新苏浙赣鄂桂甘陇晋蒙陕秦吉闽贵黔粤青藏川蜀宁琼滬遼魯蘇贛晉陝閩貴粵寧瓊雲]"
# 京ICP备12345678号-1 is a filing; 京ICP证123456号 and 浙B2-20080224 are licences to trade online.
_ICP = (
    rf"{_PROVINCE}(?:(?i:ICP)[备備证證]字?[:第]?(?:[AB]\d-)?\d{{5,12}}|(?:B1\.)?B[12]-\d{{8}})"
    r"[号號]?(?:-\d{1,3}(?!\d)[号號]?)?"
)
_POLICE = rf"{_PROVINCE}公[网網]安[备備]:?\d{{10,16}}[号號]?"
_MAX_LICENCES = 5  # a page with more lists other sites' numbers
_END_LENGTH = 20_000  # characters of text; the numbers stand in the footer


def find_filings(page: Page) -> tuple[list[str], str | None]:
    """The ICP numbers, and the public security bureau's number."""
    if not re.search("(?i:icp)|B[12]-|ＩＣＰ|安[备備]", page.source):
        return [], None
    footer = " ".join(page.text_runs)[-_END_LENGTH:]
    text = _closed_up(unicodedata.normalize("NFKC", footer))
    licences = list(dict.fromkeys(re.findall(_ICP, text)))
    police = re.search(_POLICE, text)
    return licences[-_MAX_LICENCES:], police[0] if police else None


def _closed_up(text: str) -> str:
    """Markup and spaces may split a number anywhere, but must not join it to the digits that follow."""
    kept_apart = re.sub(r"(?<=\d)\s+(?=\d)", "|", text)
    return "".join(kept_apart.split())
