"""Reading back the audits and plans that siterecon wrote, and that people may have edited."""

from pathlib import Path

from msgspec.structs import replace

from siterecon.formats.urls import canonical, in_scope, origin_of
from siterecon.model.audit import AUDIT_SCHEMA, Audit
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.model.plan import PLAN_SCHEMA, CrawlPlan
from siterecon.storage.files import PathLike, read_versioned

SIGNATURE_NAME = "signature.txt"
AUDIT_NAME = "audit.json"
PLAN_NAME = "plan.json"
SUMMARY_NAME = "crawl.json"


def load_audit(path: PathLike) -> Audit:
    """Read an `audit.json`, or the one in a folder."""
    return read_versioned(_file_in(path, AUDIT_NAME), Audit, msg("an audit"), AUDIT_SCHEMA)


def load_plan(path: PathLike) -> CrawlPlan:
    """Read a `plan.json`, or the one in a folder."""
    if Path(path).name == AUDIT_NAME:
        raise InputError(msg("{path} is an audit. Give the plan.json beside it.", path=path))
    path = _file_in(path, PLAN_NAME)
    return checked_plan(read_versioned(path, CrawlPlan, "a plan", PLAN_SCHEMA), str(path))


def checked_plan(plan: CrawlPlan, source: str) -> CrawlPlan:
    """With every URL in its canonical form."""

    def web_address(key: str, url: str) -> str:
        found = canonical(url)
        if found is None:
            raise InputError(
                msg("{source}: {key} holds {url!r}. Use a whole http or https URL.", source=source, key=key, url=url)
            )
        return found

    site = web_address("site", plan.site)
    scope = web_address("scope", plan.scope)
    if origin_of(scope) != origin_of(site):
        raise InputError(
            msg(
                "{source}: the scope is not on {site}. Audit the other site for a plan of its own.",
                source=source,
                site=origin_of(site),
            )
        )
    entry_points = [web_address("entry_points", url) for url in plan.entry_points]
    has_way_in = any(in_scope(url, scope) for url in entry_points)
    if entry_points and not has_way_in:  # somebody narrowed the scope
        entry_points.append(scope)
    return replace(plan, site=site, scope=scope, entry_points=entry_points)


def _file_in(path: PathLike, name: str) -> PathLike:
    return Path(path, name) if Path(path).is_dir() else path
