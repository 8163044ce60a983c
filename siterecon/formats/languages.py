"""Language tags, as pages write them."""


def primary_language(tag: str | None) -> str:
    """`zh` for `zh-CN` and for `ZH_cn`. Empty where there is no tag."""
    language, _, _ = (tag or "").replace("_", "-").partition("-")
    return language.strip().lower()
