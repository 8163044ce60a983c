"""What a site is built with, and what kind of page a reply is."""

from msgspec import Struct

from siterecon.model.finding import Finding


class Technology(Struct, frozen=True, kw_only=True):
    name: str  # as Wappalyzer spells it
    version: str | None = None
    categories: list[str] = []
    evidence: list[str] = []  # each says where it was seen and quotes it: "header server: nginx/1.22.1"
    crawl_note: str = ""  # what it means for a crawl; empty where it means nothing

    @property
    def full_name(self) -> str:
        if self.version:
            return f"{self.name} {self.version}"
        return self.name


class PageKind(Struct, frozen=True):
    """Each field is None, or a clause of evidence. A wall is never also a shell."""

    wall: str | None = None  # a bot challenge or block page
    shell: str | None = None  # empty without JavaScript


class TechnologyReport(Struct, frozen=True, kw_only=True):
    """What one page says about its site."""

    schema: int = 1
    source: str  # the URL that answered, or the file's name
    status: int | None = None  # None when no reply came
    problem: str | None = None  # why there is no 2xx reply for the page, as a clause
    refused: bool = False  # by robots.txt, a wall, or a demand for a login or payment
    kind: PageKind = PageKind()
    technologies: list[Technology] = []
    findings: list[Finding] = []
