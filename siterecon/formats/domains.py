"""Host names, read by the Public Suffix List."""

from functools import cache
from typing import Any


def registered_domain(host: str) -> tuple[str, bool]:
    """The name that a registry knows, and whether its suffix is public. For foo.github.io it is github.io."""
    suffixes = _public_suffixes()
    is_public = bool(suffixes.publicsuffix(host, accept_unknown=False))
    return suffixes.privatesuffix(host) or host, is_public


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=True)
