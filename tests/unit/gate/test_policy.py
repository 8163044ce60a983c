from pathlib import Path

import pytest

from siterecon.gate.policy import read_policy
from siterecon.model.errors import InputError
from tests.support.policy import grant

POLICY = """\
agent = "acmebot"
purpose = "AI_Training"
[[site]]
url = "example.com"
paths = [
  "/a",  # not "/文章"
  '/文章',
]
delay = 2
[[site]]
url = "http://example.org/docs/"
agent = "otherbot"
"""


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_policy_reads_the_same_however_it_was_saved(encoding, newline):
    Path("siterecon.toml").write_text(POLICY, encoding=encoding, newline=newline)
    first, second = read_policy(None).sites
    lines = {url: at.line for url, at in first.requests.items()}
    assert lines == {"https://example.com/a": 6, "https://example.com/%E6%96%87%E7%AB%A0": 7}
    assert (first.purpose, first.place("purpose").line, first.place("delay").line) == ("ai-training", 2, 9)
    assert (second.identity.agent, second.place("agent").line) == ("otherbot", 12)
    assert list(second.requests) == ["http://example.org/docs/"]


def test_pyproject_holds_a_policy_too():
    policy = POLICY.replace("[[site]]", "[[tool.siterecon.site]]")
    Path("pyproject.toml").write_text(f'[project]\nname = "x"\n[tool.siterecon]\n{policy}', encoding="utf-8")
    site = read_policy(None).sites[0]
    assert [str(site.place(key)) for key in ("purpose", "delay")] == ["pyproject.toml:5", "pyproject.toml:12"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("delay = 2", "dealy = 2", r":9: .*`dealy`.*Did you mean `delay`"),
        ("delay = 2", 'delay = "soon"', r":9: .*site\[0\].delay.*delay = 2.0"),
        ("delay = 2", "delay = -1", r":9: .*delay"),
        ("delay = 2", "delay = nan", r":9: .*delay"),
        ("delay = 2", 'contact = "a@example.com"', r":9: .*`contact`.*another table"),
        ("delay = 2", 'hours = "nights"', r":9: `hours`"),
        ('agent = "acmebot"', '"a\\nb" = 1', r"unknown field `a\nb`"),
        ("[[site]]", "[[sites]]", r"Did you mean `site`"),
        ("AI_Training", "fun", r":2: .*purpose.*any of general, search"),
        ('agent = "acmebot"', "", r"`agent` is missing"),
        ('"acmebot"', '"acme bot"', r":1: .*not a crawler's name"),
        ('url = "example.com"', "", r":3: .*`url`.*url = "),
        ('"example.com"', '"not a site"', r":4: .*not a web address"),
        ('"/a"', '"a"', r":6: .*Start it with a slash"),
        ('"/a"', '"/a/*"', r":6: .*pattern"),
        ('"/a"', '"https://example.net/a"', r":6: .*another site"),
        ("delay = 2", '[[waiver]]\nid = "x"\nsite = "a.com"\nreason = "y"', r":9: .*`expires`.*expires = 2030"),
        (POLICY, 'agent = "a"\nsite = []', r":2: `site` lists no site"),
        (POLICY, grant("example.com", "/"), r"lists no site"),
        (POLICY, 'agent = "a"\n[site]\nurl = "a.com"', r"\[\[site\]\]"),
    ],
)
def test_a_bad_policy_names_the_line_the_key_and_the_fix(old, new, message):
    Path("siterecon.toml").write_text(POLICY.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_policy(None)


def test_no_policy():
    with pytest.raises(InputError, match="gate --init"):
        read_policy(None)
