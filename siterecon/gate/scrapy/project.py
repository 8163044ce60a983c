"""Runs `inquiry.py` on a Scrapy project, with the project's own Python and no network."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from siterecon.formats.urls import canonical
from siterecon.gate.scrapy.answers import Failure, Outline, Spider
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.proxy.command import run_offline
from siterecon.proxy.log import masked_url
from siterecon.storage.files import PathLike

PROJECT_FILE = "scrapy.cfg"
PROJECT_SECONDS = 1800

_INQUIRY = Path(__file__).with_name("inquiry.py")
_ENVIRONMENTS = (".venv", "venv")
# Not strict, since numbers come as text.
_DECODER = msgspec.json.Decoder(Outline | Spider | Failure, strict=False)


class ProjectChoice(Struct, frozen=True):
    folder: Path
    spiders: tuple[str, ...] = ()  # names or patterns; none means all
    settings: str | None = None
    python: str | None = None


class Project(Struct, frozen=True):
    outline: Outline
    spiders: list[Spider]
    is_whole: bool  # no choice of spiders narrowed it


def choose_project(
    named: PathLike | None, beside: Path | None, spiders: Sequence[str], settings: str | None, python: str | None
) -> ProjectChoice | None:
    """The project in the folder that was named, or else one that lies `beside` the policy."""
    if named:
        return ProjectChoice(Path(named), tuple(spiders), settings, python)
    if beside and (beside / PROJECT_FILE).is_file():
        return ProjectChoice(beside, tuple(spiders), settings, python)
    if spiders or settings or python:
        raise InputError(msg("--spider, --settings and --python are for a Scrapy project. Name it with --scrapy."))
    return None


def read_project(choice: ProjectChoice) -> Project:
    if not (choice.folder / PROJECT_FILE).is_file():
        raise InputError(
            msg("{folder} has no scrapy.cfg. Give --scrapy the folder that holds that file.", folder=choice.folder)
        )
    python = _python_of(choice)
    outline, *answers = _ask(python, choice)
    if not isinstance(outline, Outline):
        raise _unloadable(choice, python, outline)
    _check_choice(choice, outline)
    answered = {answer.name: answer for answer in answers if isinstance(answer, Spider)}
    silence = Failure(msg("the project's Python ended before it answered"))
    spiders = [answered.get(name) or Spider(name, failure=silence) for name in outline.spiders]
    return Project(outline, [_with_web_starts(spider) for spider in spiders], is_whole=not choice.spiders)


def _python_of(choice: ProjectChoice) -> str:
    if choice.python:
        named = shutil.which(choice.python)
        if named is None:
            raise InputError(
                msg("{python} is not a program. Give --python the project's Python.", python=choice.python)
            )
        return str(Path(named).absolute())
    homes = [folder / name for folder in (choice.folder, Path()) for name in _ENVIRONMENTS]
    folders = [home / scripts for home in homes for scripts in ("bin", "Scripts")]
    for folder in [*map(str, folders), *os.get_exec_path()]:
        python = shutil.which("python", path=folder) or shutil.which("python3", path=folder)
        if python and shutil.which("scrapy", path=folder):
            return str(Path(python).absolute())
    if find_spec("scrapy"):
        return sys.executable
    return shutil.which("python3") or sys.executable


def _ask(python: str, choice: ProjectChoice) -> list[Outline | Spider | Failure]:
    """Never empty."""
    environment = dict(os.environ)
    if choice.settings:
        environment["SCRAPY_SETTINGS_MODULE"] = choice.settings
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as printed:
        answers = Path(scratch, "answers.jsonl")
        answers.touch()
        command = [python, str(_INQUIRY), str(answers), *choice.spiders]
        _run(command, choice.folder, environment, printed)
        whole_lines = answers.read_bytes().rpartition(b"\n")[0]
        printed.seek(0)
        output = printed.read()
    try:
        told = _DECODER.decode_lines(whole_lines)
    except msgspec.DecodeError as error:
        return [Failure(str(error))]
    if told:
        return told
    last_words = output[-300:].decode(errors="replace").strip()
    return [Failure(last_words or msg("it ended without an answer"))]


def _run(command: list[str], folder: Path, environment: dict[str, str], printed: IO[bytes]) -> None:
    if sys.platform == "win32":  # it has no sandbox, so only the inquiry's own guard keeps the network away
        subprocess.run(command, cwd=folder, env=environment, stdout=printed, stderr=printed, check=False)
        return
    ended = run_offline(
        command, cwd=folder, env=environment, stdout=printed, stderr=printed, timeout_seconds=PROJECT_SECONDS
    )
    if ended.interrupted:
        raise KeyboardInterrupt


def _unloadable(choice: ProjectChoice, python: str, failure: Spider | Failure) -> InputError:
    assert isinstance(failure, Failure)  # no spider comes before the outline
    where = str(choice.folder)
    if failure.frames:
        file, line = failure.frames[-1]
        where = f"{file}:{line}"
    return InputError(
        msg(
            "{where}: {python} cannot load the Scrapy project: {error}. Correct that, "
            "or name the project's Python with --python or its settings with --settings.",
            where=where,
            python=python,
            error=masked_url(failure.error),
        )
    )


def _check_choice(choice: ProjectChoice, outline: Outline) -> None:
    if outline.broken_modules:  # the missing spiders may be in those, which the report names
        return
    for pattern in choice.spiders:
        if not any(fnmatchcase(name, pattern) for name in outline.spiders):
            raise InputError(msg("No spider is named {pattern}. `scrapy list` shows their names.", pattern=pattern))
    if not outline.spiders:
        raise InputError(
            msg(
                "{folder} has no spider in its SPIDER_MODULES, so there is nothing to check. Add one.",
                folder=choice.folder,
            )
        )


def _with_web_starts(spider: Spider) -> Spider:
    """Canonical, and without `file:` and `data:` URLs. A start that failed halfway says nothing reliable."""
    if spider.failure:
        return replace(spider, starts=[])
    urls = [canonical(masked_url(start.url)) for start in spider.starts]
    starts = [replace(start, url=url) for start, url in zip(spider.starts, urls, strict=True) if url]
    return replace(spider, starts=starts)
