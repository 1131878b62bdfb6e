"""Every string that a person reads, by language. The key `store.too_long` is `too_long` in `store.toml`."""

import tomllib
from functools import cache
from typing import Literal

from webui.core.assets import PACKAGE

Language = Literal["en", "zh"]
LOCALES = PACKAGE / "locales"


@cache
def strings(language: Language, area: str) -> dict[str, str]:
    return tomllib.loads((LOCALES / language / f"{area}.toml").read_text("utf-8"))


def translate(language: Language, key: str, /, **values: object) -> str:
    area, _, name = key.partition(".")
    found = strings(language, area)
    if values.get("count") == 1:
        return found.get(f"{name}_one", found[name]).format(**values)
    return found[name].format(**values)
