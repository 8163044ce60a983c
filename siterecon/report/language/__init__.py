"""The language in which texts are shown. Results hold English, which is translated on its way to a person."""

import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from functools import cache

from siterecon.model.errors import InputError
from siterecon.model.messages import msg


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


_chosen: Language | None = None
_of_this_task: ContextVar[Language | None] = ContextVar("language", default=None)


def set_language(language: str | None) -> None:
    """Choose "en" or "zh" for this process's reports, and for those that workers write for it. None is the locale's."""
    global _chosen
    _chosen = None if language is None else _named(language)
    _process_locale.cache_clear()


def current_language() -> Language:
    return _of_this_task.get() or _chosen or _process_locale()


@contextmanager
def using_language(language: str) -> Iterator[None]:
    """For one thread, since a worker serves several people at once."""
    token = _of_this_task.set(_named(language))
    try:
        yield
    finally:
        _of_this_task.reset(token)


def translate(text: str, language: str | None = None) -> str:
    """One of siterecon's own texts, such as a finding's summary or an error, in the chosen language."""
    wanted = current_language() if language is None else _named(language)
    if wanted is Language.ENGLISH:
        return text
    from siterecon.report.language.catalogue import translated

    return translated(text, wanted)


def locale_language() -> Language:
    """As GNU gettext chooses: LANGUAGE lists preferences, and counts for nothing in the C locale."""
    name = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG") or ""
    if not name and sys.platform == "win32":
        name = locale.getlocale()[0] or ""
    if name in ("C", "POSIX"):
        return Language.ENGLISH
    for wanted in [*os.environ.get("LANGUAGE", "").split(":"), name]:
        if wanted.lower().startswith(("zh", "chinese")):
            return Language.CHINESE
        if wanted.lower().startswith("en"):
            break
    return Language.ENGLISH


_process_locale = cache(locale_language)


def _named(name: str) -> Language:
    code = name.lower().replace("-", "_").partition("_")[0]
    try:
        return Language(code)
    except ValueError:
        raise InputError(msg("{name!r} is not a language of siterecon. Use en or zh.", name=name)) from None
