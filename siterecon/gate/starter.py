"""The policy that `gate --init` writes."""

import json
from collections import Counter
from pathlib import Path

from siterecon.config.file import PYPROJECT_NAME
from siterecon.formats.quantities import listed_text
from siterecon.formats.urls import origin_of, site_key
from siterecon.formats.user_agent import claimed_names
from siterecon.gate.scrapy.project import Project, ProjectChoice, read_project
from siterecon.model.crawlers import is_well_known
from siterecon.model.errors import InputError
from siterecon.model.messages import msg

_MAX_NAMED_SPIDERS = 3
_EXAMPLE_AGENT = "acmebot"

_TOP = """\
# What our scrapers do. `siterecon gate` checks it against what each site says.

agent = "{agent}"        # the name that the scraper goes by in User-Agent
purpose = "general"      # general, search, research, commercial, ai-input or ai-training
# contact = "crawl@example.com"
# min_score = 60         # the lowest audit score to accept; costs a whole audit of each site
# baseline_days = 30     # how old a baseline `gate --offline` accepts

# One table for each site. A site may have its own agent, purpose and min_score.
"""

_EXAMPLE_SITE = """\
[[site]]
url = "https://example.com"
paths = ["/"]            # what the scraper requests: one real path of each kind, with its query
delay = 1.0              # the seconds that it leaves between requests
# concurrency = 1        # its requests at once
# hours = "01:00-05:00"  # when it runs, in UTC; needed where robots.txt sets a Visit-time

"""

_END = """\
# A waiver records that somebody has read a finding, such as a clause in the terms. It never opens a path.
# [[waiver]]
# id = "terms.no-restriction"
# site = "https://example.com"  # or "*" for all
# seen = []                     # the marks of the clauses that were read, which the gate prints
# reason = "Section 4 covers resale only."
# expires = 2030-12-31

# A grant records the owner's written permission. It opens paths, and can lift a reserved purpose on them.
# [[grant]]
# site = "https://example.com"
# by = "The site's data team"
# reference = "Where the letter is filed"
# paths = ["/archive/"]
# purposes = ["research"]
# expires = 2030-12-31
"""


def write_starter(path: Path, choice: ProjectChoice | None = None) -> None:
    """With the agent and the sites of a Scrapy project, if one is chosen."""
    if path.name == PYPROJECT_NAME:
        raise InputError(msg("--init does not edit pyproject.toml. Run it alone, then move the tables there."))
    if path.exists():
        raise InputError(msg("{path} exists already. Edit it, or name a new file with --policy.", path=path))
    agent, sites = _EXAMPLE_AGENT, _EXAMPLE_SITE
    if choice:
        project = read_project(choice)
        agent = _agent_of(project)
        sites = _site_tables(project) or _EXAMPLE_SITE
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_TOP.format(agent=agent) + sites + _END)
    except OSError as error:
        raise InputError(
            msg("{path} cannot be written: {why}. Name another file with --policy.", path=path, why=error.strerror)
        ) from None


def _agent_of(project: Project) -> str:
    """The name of their own that most spiders go by, or else BOT_NAME."""
    names: Counter[str] = Counter()
    for spider in project.spiders:
        if spider.settings and spider.starts:
            claimed = claimed_names(spider.settings.robots_agent or spider.starts[0].user_agent)
            names.update(claimed[:1])
    commonest_first = [name for name, _ in names.most_common()]
    for name in (*commonest_first, *claimed_names(project.outline.bot_name)):
        if name != "Scrapy" and not is_well_known(name):
            return name
    return _EXAMPLE_AGENT


def _site_tables(project: Project) -> str:
    origins: dict[str, str] = {}
    spiders: dict[str, list[str]] = {}
    for spider in project.spiders:
        for start in spider.starts:
            key = site_key(start.url)
            origins.setdefault(key, origin_of(start.url))
            spiders.setdefault(key, []).append(spider.name)
    tables = []
    for key in sorted(origins):
        names = listed_text(spiders[key], _MAX_NAMED_SPIDERS)
        comment = json.dumps(names)[1:-1]  # escaped, to stay on its line
        tables.append(f"[[site]]\nurl = {json.dumps(origins[key])}  # {comment}\n\n")
    return "".join(tables)
