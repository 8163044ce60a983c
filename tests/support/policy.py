"""Writing a gate policy, and reading the report."""

import json
from pathlib import Path

from siterecon.model.finding import Citation
from siterecon.model.gate import Status, marks_text


def write_policy(url, more="", *, agent="acmebot", purpose="research", **keys):
    """`paths` is on line 5 and `delay` on line 6."""
    keys = {"paths": ["/page/1"], "delay": 1.0} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value is not None]
    top = [f'agent = "{agent}"', f'purpose = "{purpose}"', "[[site]]", f'url = "{url}"']
    Path("siterecon.toml").write_text("\n".join([*top, *lines, more]), encoding="utf-8")


def waiver(id, url, expires="2099-01-01", quotes=()):
    """`quotes` are the site's words that its writer has read."""
    text = f'[[waiver]]\nid = "{id}"\nsite = "{url}"\nreason = "Read and understood."\nexpires = {expires}\n'
    if quotes:
        text += f"seen = {marks_text(Citation(url, quote=quote) for quote in quotes)}\n"
    return text


def grant(url, path, purposes=(), expires="2099-01-01"):
    who = 'by = "The owner"\nreference = "Letter 7"'
    return f'[[grant]]\nsite = "{url}"\n{who}\npaths = ["{path}"]\npurposes = {list(purposes)}\nexpires = {expires}\n'


def remarks(report):
    """The status and id of each check that did not pass."""
    return [f"{check.status} {check.finding.id}" for check in report.checks if check.status is not Status.PASSED]
