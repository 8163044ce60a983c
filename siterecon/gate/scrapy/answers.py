"""What `inquiry.py` reports, one value a line."""

from msgspec import Struct


class Failure(Struct, frozen=True, tag=True):
    """As a line of its own, it says that the project could not be loaded at all."""

    error: str
    frames: list[tuple[str, int]] = []  # the files and lines of the project in its traceback
    module: str = ""


class Outline(Struct, frozen=True, tag=True):
    bot_name: str
    settings_files: list[str]
    spiders: list[str]  # the names of those that will be asked
    broken_modules: list[Failure]


class Slot(Struct, frozen=True):
    """An entry of DOWNLOAD_SLOTS."""

    jitter: float
    delay: float | None = None
    concurrency: float | None = None


class Settings(Struct, frozen=True):
    numbers: dict[str, float]  # by Scrapy's names
    obeys_robots: bool
    has_robots_middleware: bool
    has_polite_middleware: bool
    robots_agent: str
    is_throttled: bool
    jitter: float
    slots: dict[str, Slot]
    set_by_spider: list[str]


class Start(Struct, frozen=True):
    """A start request, after the downloader middlewares."""

    url: str
    method: str
    user_agent: str
    skips_robots: bool
    slot: str


class Spider(Struct, frozen=True, tag=True):
    name: str
    lineage: list[tuple[str, str]] = []  # the file and name of its class, then of its bases in the project
    domains: list[str] = []
    settings: Settings | None = None
    starts: list[Start] = []
    has_more_starts: bool = False
    failure: Failure | None = None
    middleware_failure: Failure | None = None

    def may_follow_links_to(self, host: str) -> bool:
        suffixes = tuple("." + domain.removeprefix("www.") for domain in self.domains)
        return f".{host}".endswith(suffixes)
