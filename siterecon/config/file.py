"""`siterecon.toml`, or `[tool.siterecon]` in `pyproject.toml`: where it is, and the settings in it."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from siterecon.config.settings import Settings, SiteSettings
from siterecon.formats.never_contact import parse_never_contact
from siterecon.formats.urls import origin_of, site_url
from siterecon.model.errors import InputError
from siterecon.model.gate import ALL_SITES, Waiver
from siterecon.model.grant import Grant
from siterecon.model.messages import msg
from siterecon.model.purpose import Purpose
from siterecon.model.signing import KeyForm
from siterecon.storage.files import PathLike, is_file, read_text, read_toml
from siterecon.storage.validation import convert

CONFIG_NAME = "siterecon.toml"
PYPROJECT_NAME = "pyproject.toml"

_TABLES = ("site", "grant", "waiver")
_ONLY_AT_THE_TOP = ("never_contact", "key", "key_url", "key_form")


class _Tools(Struct, frozen=True):
    siterecon: dict[str, Any] = {}


class _Project(Struct):
    tool: _Tools = _Tools()


class SettingsFile(Struct, kw_only=True):
    """The keys that every command reads. The gate adds its own, and checks that there are no others."""

    agent: str | None = None
    contact: str | None = None
    purpose: Purpose | None = None
    never_contact: list[str] = []
    key: str | None = None
    key_url: str | None = None
    key_form: KeyForm | None = None
    site: Sequence[SiteSettings] = ()
    grant: list[Grant] = []
    waiver: list[Waiver] = []


def find_config() -> Path | None:
    """The one in the current folder."""
    if is_file(CONFIG_NAME):
        return Path(CONFIG_NAME)
    if is_file(PYPROJECT_NAME) and "tool.siterecon" in read_text(PYPROJECT_NAME):
        return Path(PYPROJECT_NAME)
    return None


def read_config(path: PathLike) -> dict[str, Any]:
    """With each purpose in its proper spelling."""
    table = read_toml(path)
    if Path(path).name == PYPROJECT_NAME:
        table = convert(table, _Project, str(path)).tool.siterecon
    sites = table.get("site")
    tables = [table]
    if isinstance(sites, list):
        tables += sites
    for each in tables:
        if isinstance(each, dict) and isinstance(each.get("purpose"), str):
            each["purpose"] = as_choice(each["purpose"])
    return table


def as_choice(text: str) -> str:
    """`ai-training` for ` AI_Training`."""
    return text.strip().lower().replace("_", "-")


def read_settings(path: PathLike | None = None) -> Settings:
    path = path or find_config()
    if path is None:
        return Settings()
    table = read_config(path)
    _check_spelling(table, path)
    _check_places(table, path)
    file = convert(table, SettingsFile, str(path))
    return Settings(
        agent=file.agent and file.agent.strip(),
        contact=file.contact,
        purpose=file.purpose,
        sites=tuple(replace(site, url=site_url(site.url)) for site in file.site),
        grants=tuple(map(_for_whole_origin, file.grant)),
        waivers=tuple(map(_with_canonical_site, file.waiver)),
        never_contact=_never_contact(file.never_contact, path),
        key=file.key and _beside(path, file.key),
        key_url=file.key_url,
        key_form=file.key_form,
    )


def _for_whole_origin(grant: Grant) -> Grant:
    origin = origin_of(site_url(grant.site))
    return replace(grant, site=origin + "/")


def _beside(config_path: PathLike, path: str) -> str:
    """An absolute path. A relative one starts from the folder of the file that names it."""
    folder = Path(config_path).absolute().parent
    return str(folder / os.path.expanduser(path))  # noqa: PTH111  # Path's raises for the `~name` of no user


def _never_contact(entries: list[str], path: PathLike) -> tuple[str, ...]:
    try:
        return parse_never_contact(entries)
    except InputError as error:
        raise InputError(msg("{path}, `never_contact`: {error}", path=path, error=error)) from None


def _check_places(table: dict[str, Any], path: PathLike) -> None:
    """In TOML a line at the end of the file belongs to the last table, where it would do nothing."""
    for name, value in table.items():
        items = value if isinstance(value, list) else [value]
        inner_tables = [item for item in items if isinstance(item, dict)]
        for key in _ONLY_AT_THE_TOP:
            if any(key in inner for inner in inner_tables):
                raise InputError(
                    msg(
                        "{path}: `{key}` is inside `{name}`. Move it above the first table.",
                        path=path,
                        key=key,
                        name=name,
                    )
                )


def _with_canonical_site(waiver: Waiver) -> Waiver:
    if waiver.site == ALL_SITES:
        return waiver
    return replace(waiver, site=site_url(waiver.site))


def _check_spelling(table: dict[str, Any], path: PathLike) -> None:
    """A misspelt `purpose` would otherwise mean that none is checked."""
    known = SettingsFile.__struct_fields__
    for key in table:
        meant = difflib.get_close_matches(key.lower(), known, 1, cutoff=0.8)
        if key in known or not meant:
            continue
        if meant[0] in _TABLES:
            raise InputError(
                msg(
                    "{path}: `{key}` is not a key. Start each {meant} with [[{meant}]].",
                    path=path,
                    key=key,
                    meant=meant[0],
                )
            )
        raise InputError(msg("{path}: `{key}` is not a key. Write `{meant}`.", path=path, key=key, meant=meant[0]))
