"""The modules that a script imports by a literal URL, found and replaced without running it."""

import re
from collections.abc import Callable

# JavaScript cannot be cut into tokens without parsing it. So only comments that start a line are passed over, and a
# declaration must stand where a statement can begin.
_TOKEN = re.compile(
    r"""^[ \t]*+(?://[^\n]*+|/\*(?s:.*?)(?:\*/|\Z))
    | (?P<lead>
        (?:^|(?<=[;}/]))[ \t]*+
        (?:import\s*+|(?:import|export)\b (?:[\s{},*]|(?!(?:import|export|from)\b)[\w$]++)++ from\s*+)
        | (?<![\w$.])import\s*+\(\s*+(?=["'][^"'\n]*+["']\s*+[,)])
      )
      (?P<quote>["'])(?P<url>(?:\.{0,2}/|https?://)[^"'\\\n]*+)(?P=quote)""",
    re.MULTILINE | re.VERBOSE,
)
_MAPPED_URL = re.compile(r'(?P<lead>:\s*+)(?P<quote>")(?P<url>(?:\.{0,2}/|https?://)[^"\n]*+)(?<!/)"')

SwapUrl = Callable[[str], str | None]


def rewrite_imports(source: str, swap: SwapUrl) -> str:
    """`swap` is given each URL in `import`, `export … from` and `import()`. None leaves it as it is."""
    if "import" not in source and "export" not in source:
        return source
    return _TOKEN.sub(lambda token: _swapped(token, swap), source)


def rewrite_import_map(source: str, swap: SwapUrl) -> str:
    """Entries that name a folder stay as they are."""
    return _MAPPED_URL.sub(lambda token: _swapped(token, swap), source)


def _swapped(token: re.Match[str], swap: SwapUrl) -> str:
    lead, quote, url = token.group("lead", "quote", "url")
    if not url:  # a comment
        return token[0]
    new = swap(url.replace("\\/", "/"))
    if new is None:
        return token[0]
    if not new.startswith(("../", "http://", "https://")):
        new = f"./{new}"  # else it would be a package's name
    escaped = new.replace("'", "%27").replace("\\", "%5C")
    return f"{lead}{quote}{escaped}{quote}"
