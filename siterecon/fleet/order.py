"""What is to be done with each site of a run, and which options make sense for many."""

from pathlib import Path

from msgspec import Struct

from siterecon.config.checking import CheckOptions
from siterecon.config.options import AuditOptions, CrawlOptions, VisitOptions
from siterecon.model.errors import InputError
from siterecon.model.fleet import Command
from siterecon.model.messages import msg

ORDER_SCHEMA = 3

_PUBLIC_HEADERS = ("accept", "accept-language", "from")

SiteOptions = AuditOptions | CrawlOptions | CheckOptions


class Order(Struct, frozen=True, kw_only=True):
    """With an entry, it is the whole of a message to a worker."""

    schema: int = ORDER_SCHEMA
    run: str
    out: str
    options: SiteOptions
    language: str = "en"  # of the reports

    @property
    def command(self) -> Command:
        return command_of(self.options)


def command_of(options: SiteOptions) -> Command:
    if isinstance(options, CheckOptions):
        return "check"
    if isinstance(options, CrawlOptions):
        return "crawl"
    return "audit"


def check_for_many_sites(options: CrawlOptions) -> None:
    for_one_site = {
        "--basic-auth": options.basic_auth,
        "--login": options.login,
        "--login-field": options.login_fields,
        "--host": options.hosts,
    }
    given = [option for option, value in for_one_site.items() if value]
    given += [msg("--header {name}", name=name) for name in _private_headers(options)]
    if given:
        raise InputError(
            msg("{given} is meant for one site, and would apply to all. Crawl that site alone.", given=given[0])
        )
    if options.extract:
        _check_outputs(options.extract)


def check_for_broker(options: VisitOptions) -> None:
    """A message is stored in the broker, so it may hold no secret."""
    if "@" in (options.proxy or ""):
        raise InputError(
            msg("The proxy's password would be stored in the broker. Set HTTPS_PROXY on the workers instead.")
        )
    if not isinstance(options, CrawlOptions):
        return
    for name, value in [*_private_headers(options).items(), *options.login_fields.items()]:
        if "${" not in value:
            raise InputError(
                msg(
                    "The value of {name} would be stored in the broker. Write ${{NAME}}, and set NAME on the workers.",
                    name=name,
                )
            )


def _private_headers(options: CrawlOptions) -> dict[str, str]:
    return {name: value for name, value in options.headers.items() if not _is_public(name)}


def _is_public(header: str) -> bool:
    return header.strip().lower() in _PUBLIC_HEADERS


def _check_outputs(rules: str) -> None:
    from siterecon.extraction.files import FILE_SUFFIXES
    from siterecon.extraction.rules import read_rules

    for table in read_rules(rules):
        path = Path(table.output).expanduser()
        is_outside = path.is_absolute() or ".." in path.parts
        if "://" not in table.output and is_outside and path.suffix.lower() in FILE_SUFFIXES:
            raise InputError(
                msg(
                    "Every site would overwrite {output}. Use a path inside the crawl, or a database.",
                    output=table.output,
                )
            )
