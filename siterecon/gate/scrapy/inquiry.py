"""Asks Scrapy what each spider of a project would do, and downloads nothing.

The project's own Python runs this file as a script, in the project's folder, so it imports nothing of siterecon.
Its arguments are a file for the answers, which are JSON lines, and patterns for the spiders' names.
"""

from __future__ import annotations

import asyncio
import fnmatch
import importlib
import inspect
import json
import logging
import os
import pkgutil
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

MAX_STARTS = 1000  # read from one spider
SPIDER_SECONDS = 20

_NETWORK_EVENTS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKUP_EVENTS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_ROBOTS_MIDDLEWARE = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
_POLITE_MIDDLEWARE = "siterecon.integrations.scrapy.PoliteMiddleware"
_HEADER_MIDDLEWARES = ("DefaultHeadersMiddleware", "UserAgentMiddleware")
_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_NUMBERS = (
    "AUTOTHROTTLE_MAX_DELAY",
    "CONCURRENT_REQUESTS",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "CONCURRENT_REQUESTS_PER_IP",
    "DOWNLOAD_DELAY",
)
_LOCATED = (
    *_NUMBERS,
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOADER_MIDDLEWARES",
    "DOWNLOAD_SLOTS",
    "ROBOTSTXT_OBEY",
    "ROBOTSTXT_USER_AGENT",
    "USER_AGENT",
)


class TooSlow(BaseException):
    """Not an `Exception`, which the spider's own code might catch."""


_FAILURES = (Exception, SystemExit, TooSlow)


def main(answers: IO[str], patterns: list[str]) -> None:
    def tell(kind: str, facts: dict[str, Any]) -> None:
        print(json.dumps({"type": kind, **facts}), file=answers, flush=True)

    warnings.simplefilter("ignore")
    logging.disable()
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    sys.addaudithook(_refuse_network)
    try:
        importlib.import_module("scrapy.utils.reactor").install_reactor(_REACTOR)
        settings, settings_files = _project_settings()
        classes, broken_modules = _spider_classes(settings)
    except _FAILURES as error:
        tell("Failure", _failure(error))
        return
    names = sorted(classes)
    if patterns:
        names = [name for name in names if any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)]
    outline = {"bot_name": str(settings["BOT_NAME"]), "settings_files": settings_files, "spiders": names}
    tell("Outline", {**outline, "broken_modules": broken_modules})
    for name in names:
        facts: dict[str, Any] = {"name": name, "lineage": _lineage(classes[name])}
        try:
            with _time_limit():
                loop.run_until_complete(_ask(classes[name], settings, facts))
        except _FAILURES as error:
            facts["failure"] = _failure(error)
        tell("Spider", facts)


def _refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    """For systems that give the process no network namespace. It also gives a clearer error than one does."""
    is_internet = event in _NETWORK_EVENTS and arguments[0].family in (socket.AF_INET, socket.AF_INET6)
    if is_internet or event in _LOOKUP_EVENTS:
        raise OSError("the gate gives the project no network")


@contextmanager
def _time_limit() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise TooSlow(f"no answer in {SPIDER_SECONDS} s")

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SPIDER_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)


def _failure(error: BaseException) -> dict[str, Any]:
    frames = [(frame.filename, frame.lineno or 1) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1))
    own_frames = [frame for frame in frames if _is_in_project(frame[0])]
    text = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
    return {"error": text, "frames": own_frames}


def _file_of(module: str) -> str:
    """Empty for a module that has none."""
    return getattr(sys.modules.get(module), "__file__", None) or ""


def _is_in_project(file: str) -> bool:
    if not file or "site-packages" in file or file == __file__:
        return False
    return file.startswith(str(Path.cwd()) + os.sep)


def _project_settings() -> tuple[Any, list[str]]:
    """Also the files that they come from, the settings module first."""
    from scrapy.utils.project import get_project_settings

    before = set(sys.modules)
    settings = get_project_settings()
    module = os.environ.get("SCRAPY_SETTINGS_MODULE")
    if not module:
        raise LookupError("scrapy.cfg has no `default = ...` under [settings]")
    imported = sorted(set(sys.modules) - before)
    own_files = [file for file in map(_file_of, imported) if _is_in_project(file)]
    files = [_file_of(module), *own_files]
    # Extensions write feeds, open ports and send mail. None of them decides what is requested.
    unused: dict[str, Any] = {"EXTENSIONS": {}, "EXTENSIONS_BASE": {}}
    reactor = {"TWISTED_REACTOR": _REACTOR, "TWISTED_REACTOR_ENABLED": True, "ASYNCIO_EVENT_LOOP": None}
    settings.setdict({**unused, **reactor, "LOG_VERSIONS": [], "SPIDER_LOADER_WARN_ONLY": False}, "cmdline")
    return settings, list(dict.fromkeys(files))


def _spider_classes(settings: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """By name, and a failure for each module that cannot be imported."""
    from scrapy.utils.misc import load_object
    from scrapy.utils.spider import iter_spider_classes

    try:
        loader = load_object(settings["SPIDER_LOADER_CLASS"]).from_settings(settings.frozencopy())
        return {name: loader.load(name) for name in loader.list()}, []
    except _FAILURES as error:
        loader_failure = _failure(error)
    # Scrapy stops at the first broken module, which would leave every other spider unjudged.
    classes = {}
    broken = []
    waiting = list(settings.getlist("SPIDER_MODULES"))
    while waiting:
        name = waiting.pop()
        try:
            module = importlib.import_module(name)
        except _FAILURES as error:
            broken.append({**_failure(error), "module": name})
            continue
        classes.update({spider.name: spider for spider in iter_spider_classes(module)})
        waiting += [found.name for found in pkgutil.iter_modules(getattr(module, "__path__", []), name + ".")]
    return classes, broken or [{**loader_failure, "module": str(settings["SPIDER_LOADER_CLASS"])}]


def _lineage(found: type) -> list[tuple[str, str]]:
    """The file and name of the class, and of each of its bases that the project defines."""
    files = [(_file_of(base.__module__), base.__name__) for base in found.__mro__]
    return [(file, name) for file, name in files if _is_in_project(file)]


async def _ask(spider_class: Any, project_settings: Any, facts: dict[str, Any]) -> None:
    """Fills `facts` step by step, so that what was learnt before a failure is kept."""
    from scrapy import Request, signals
    from scrapy.crawler import Crawler

    facts["domains"] = _domains(spider_class)
    crawler: Any = Crawler(spider_class, project_settings)
    facts["settings"] = _effective_settings(crawler, spider_class)
    spider = spider_class.from_crawler(crawler)
    crawler.spider = spider
    if hasattr(crawler, "_apply_settings"):  # before Scrapy 2.11 the constructor does this
        crawler._apply_settings()
    facts["domains"] = _domains(spider)
    facts["settings"] = _effective_settings(crawler, spider)
    middlewares = []
    try:
        middlewares = list(_middlewares_to_run(crawler))
    except Exception as error:
        facts["middleware_failure"] = _failure(error)
    crawler.signals.send_catch_log(signals.spider_opened, spider=spider)
    starts = facts.setdefault("starts", [])
    async for request in _start_requests(spider):
        if not isinstance(request, Request):
            continue
        if len(starts) == MAX_STARTS:
            facts["has_more_starts"] = True
            break
        try:
            await _prepare(request, spider, middlewares)
        except Exception as error:
            facts["middleware_failure"] = _failure(error)
        starts.append(_described(request))


def _domains(spider: Any) -> list[str]:
    listed = getattr(spider, "allowed_domains", None)
    if not isinstance(listed, (list, tuple, set)):
        return []
    return [domain.lower() for domain in listed if isinstance(domain, str)]


def _effective_settings(crawler: Any, spider: Any) -> dict[str, Any]:
    settings = crawler.settings
    numbers = {name: settings.getfloat(name) for name in _NUMBERS}
    if not hasattr(crawler, "_apply_deprecated_spider_attr"):  # in an older Scrapy these outrank every setting
        for attribute, name in (
            ("download_delay", "DOWNLOAD_DELAY"),
            ("max_concurrent_requests", "CONCURRENT_REQUESTS_PER_DOMAIN"),
        ):
            numbers[name] = float(getattr(spider, attribute, numbers[name]))
    enabled: set[str] = set()  # with their bases, since a subclass does the same job
    for middleware in _middlewares(settings):
        enabled.update(f"{base.__module__}.{base.__name__}" for base in inspect.getmro(middleware))
    slots = settings.getdict("DOWNLOAD_SLOTS")
    jitter = _jitter(settings)
    return {
        "numbers": {name: str(value) for name, value in numbers.items()},  # JSON has no way to write infinity
        "obeys_robots": settings.getbool("ROBOTSTXT_OBEY"),
        "has_robots_middleware": _ROBOTS_MIDDLEWARE in enabled,
        "has_polite_middleware": _POLITE_MIDDLEWARE in enabled,
        "robots_agent": _text(settings["ROBOTSTXT_USER_AGENT"]),
        "is_throttled": settings.getbool("AUTOTHROTTLE_ENABLED"),
        "jitter": jitter,
        "slots": {str(name): _slot(slot, jitter) for name, slot in slots.items()},
        "set_by_spider": [name for name in _LOCATED if _is_set_by_spider(settings, name)],
    }


def _is_set_by_spider(settings: Any, name: str) -> bool:
    from scrapy.settings import SETTINGS_PRIORITIES

    priority: int = settings.getpriority(name) or 0
    return priority >= SETTINGS_PRIORITIES["spider"]


def _knows_jitter() -> bool:
    from scrapy.settings import default_settings

    return hasattr(default_settings, "DOWNLOAD_DELAY_JITTER")


def _jitter(settings: Any) -> float:
    """The share of a delay that Scrapy may take off at random."""
    older_priority = settings.getpriority("RANDOMIZE_DOWNLOAD_DELAY") or 0
    if _knows_jitter() and older_priority <= settings.getpriority("DOWNLOAD_DELAY_JITTER"):
        return float(settings.getfloat("DOWNLOAD_DELAY_JITTER"))
    return 0.5 if settings.getbool("RANDOMIZE_DOWNLOAD_DELAY") else 0.0


def _slot(slot: Any, jitter: float) -> dict[str, float]:
    if "jitter" in slot and _knows_jitter():
        jitter = float(slot["jitter"])
    elif "randomize_delay" in slot:
        jitter = 0.5 if slot["randomize_delay"] else 0.0
    return {"jitter": jitter, **{key: float(slot[key]) for key in ("delay", "concurrency") if key in slot}}


def _middlewares(settings: Any) -> list[Any]:
    from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
    from scrapy.utils.misc import load_object

    return [load_object(path) for path in DownloaderMiddlewareManager._get_mwlist_from_settings(settings)]


def _middlewares_to_run(crawler: Any) -> Iterator[Any]:
    """Those that may set a request's User-Agent. Scrapy's others, and ours, would fetch or write something."""
    from scrapy.exceptions import NotConfigured

    for found in _middlewares(crawler.settings):
        bases = [base for base in inspect.getmro(found) if base.__module__.startswith(("scrapy.", "siterecon."))]
        if bases and bases[0].__name__ not in _HEADER_MIDDLEWARES:
            continue
        if not hasattr(found, "process_request"):
            continue
        try:
            if hasattr(found, "from_crawler"):
                yield found.from_crawler(crawler)
            elif hasattr(found, "from_settings"):
                yield found.from_settings(crawler.settings)
            else:
                yield found()
        except NotConfigured:
            continue


async def _start_requests(spider: Any) -> AsyncIterator[Any]:
    import scrapy

    if hasattr(scrapy.Spider, "start"):  # since Scrapy 2.13
        async for request in spider.start():
            yield request
    else:
        for request in spider.start_requests():
            yield request


async def _prepare(request: Any, spider: Any, middlewares: list[Any]) -> None:
    from twisted.internet.defer import Deferred

    for middleware in middlewares:
        parameters = inspect.signature(middleware.process_request).parameters
        is_optional = "spider" in parameters and parameters["spider"].default is not inspect.Parameter.empty
        if is_optional or len(parameters) == 1:  # a newer Scrapy passes no spider
            result = middleware.process_request(request)
        else:
            result = middleware.process_request(request, spider)
        if isinstance(result, Deferred):
            await result.asFuture(asyncio.get_running_loop())
        elif inspect.isawaitable(result):
            await result


def _described(request: Any) -> dict[str, Any]:
    return {
        "url": request.url,
        "method": request.method,
        "user_agent": _text(request.headers.get("User-Agent")),
        "skips_robots": bool(request.meta.get("dont_obey_robotstxt")),
        "slot": _text(request.meta.get("download_slot")),
    }


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return "" if value is None else str(value)


if __name__ == "__main__":
    # Python put this file's folder first, where its modules would hide the project's.
    own_folder = str(Path(__file__).resolve().parent)
    sys.path = [entry for entry in sys.path if entry != own_folder]
    sys.path.insert(0, str(Path.cwd()))
    with Path(sys.argv[1]).open("w", encoding="utf-8") as output:
        main(output, sys.argv[2:])
    os._exit(0)  # a thread that the project started must not keep the gate waiting
