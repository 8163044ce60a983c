"""What a field of an options value says about itself: its flag, its help and its bounds."""

from enum import Enum, auto
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin


class Topic(Enum):
    """The groups of `--help`, in order."""

    WHO = "Who you are"
    PACE = "Pace"
    EXTENT = "What to fetch"
    OUTPUT = "What to write"
    LOGIN = "Your own login"
    AUDIT = "The audit"
    NETWORK = "Network"
    MANY = "Many sites"


class Form(Enum):
    """How a value is typed on the command line, where that differs from Python."""

    DURATION = auto()  # 30m
    SIZE = auto()  # 2GB
    HEADERS = auto()  # 'Name: value', repeated
    FIELDS = auto()  # name=value, repeated
    URL_FILE = auto()  # a file of URLs


class Flag(NamedTuple):
    topic: Topic
    help: str
    metavar: str | None = None
    name: str | None = None  # where it is not the field's
    form: Form | None = None
    least: float | None = None
    most: float | None = None
    is_path: bool = False
    is_secret: bool = False  # never stored with a run


class Field(NamedTuple):
    name: str
    kind: Any  # its type, less None
    flag: Flag

    @property
    def option(self) -> str:
        return "--" + (self.flag.name or self.name).replace("_", "-")


@cache
def fields_of(options: type) -> dict[str, Field]:
    """The fields that are annotated with a `Flag`, those of the base classes first."""
    fields = {}
    for each in reversed(options.__mro__):
        for name, annotation in getattr(each, "__annotations__", {}).items():
            flag = getattr(annotation, "__metadata__", [None])[0]
            if isinstance(flag, Flag):
                fields[name] = Field(name, without_none(annotation.__origin__), flag)
    return fields


def without_none(kind: Any) -> Any:
    if get_origin(kind) in (UnionType, Union):
        return next(member for member in get_args(kind) if member is not NoneType)
    return kind
