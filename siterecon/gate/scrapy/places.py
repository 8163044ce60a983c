"""The line of a project at which a finding points. No verdict depends on finding the right one."""

import ast
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from siterecon.gate.lines import shown_path
from siterecon.gate.scrapy.answers import Failure, Spider
from siterecon.model.gate import Place

# Spider attributes that Scrapy takes for settings.
_ATTRIBUTES = {
    "DOWNLOAD_DELAY": "download_delay",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "max_concurrent_requests",
    "USER_AGENT": "user_agent",
}
_START_NAMES = ("start", "start_requests", "start_urls", "sitemap_urls")

Mentions = dict[str, int]  # the last line on which each name is set or defined, or stands as a text


class Places:
    def __init__(self, settings_files: list[str]) -> None:
        self._settings_files = settings_files
        self._sources: dict[str, _Source] = {}

    def of_setting(self, name: str, spider: Spider) -> Place:
        own = None
        if name in _ATTRIBUTES:
            own = self.in_spider(spider, _ATTRIBUTES[name])
        if spider.settings and name in spider.settings.set_by_spider:
            own = self.in_spider(spider, name, "custom_settings") or own or self.of_spider(spider)
        return own or self._in_settings(name)

    def of_start(self, spider: Spider) -> Place:
        return self.in_spider(spider, *_START_NAMES) or self.of_spider(spider)

    def of_failure(self, failure: Failure, spider: Spider | None = None) -> Place:
        if failure.frames:
            file, line = failure.frames[-1]
            return Place(self._source(file).shown, line)
        if spider:
            return self.of_spider(spider)
        return self._in_settings("SPIDER_MODULES")

    def of_spider(self, spider: Spider) -> Place:
        return self.in_spider(spider, "name") or self._in_settings("SPIDER_MODULES")

    def in_spider(self, spider: Spider, *names: str) -> Place | None:
        """In the nearest of its classes that mentions one of the names."""
        for file, class_name in spider.lineage:
            source = self._source(file)
            mentions = source.classes.get(class_name, {})
            for name in names:
                if name in mentions:
                    return Place(source.shown, mentions[name])
        return None

    def _in_settings(self, name: str) -> Place:
        sources = list(map(self._source, self._settings_files))
        for source in sources:
            if name in source.assigned:
                return Place(source.shown, source.assigned[name])
        return Place(sources[0].shown)

    def _source(self, file: str) -> "_Source":
        if file not in self._sources:
            self._sources[file] = _Source(Path(file))
        return self._sources[file]


class _Source:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.shown = shown_path(path)

    @cached_property
    def classes(self) -> dict[str, Mentions]:
        classes = [node for node in self._parse().body if isinstance(node, ast.ClassDef)]
        return {node.name: dict(sorted(_mentions(node))) for node in classes}

    @cached_property
    def assigned(self) -> Mentions:
        names = [node for node in ast.walk(self._parse()) if isinstance(node, ast.Name)]
        return dict(sorted((name.id, name.lineno) for name in names if isinstance(name.ctx, ast.Store)))

    def _parse(self) -> ast.Module:
        try:
            return ast.parse(self._path.read_bytes())
        except (OSError, SyntaxError, ValueError, RecursionError):  # the project's Python may be newer than ours
            return ast.Module([], [])


def _mentions(code: ast.AST) -> Iterator[tuple[str, int]]:
    for node in ast.walk(code):
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                yield name, node.lineno
            case ast.Constant(str(name)) | ast.keyword(str(name)) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name, node.lineno
