import re
from string import Formatter

import pytest

from webui.core.assets import PACKAGE
from webui.core.catalogue import LOCALES, strings

AREAS = sorted({path.stem for path in LOCALES.rglob("*.toml")})


def placeholders(language, area):
    found = strings(language, area).items()
    return {
        key: {field for _, field, _, _ in Formatter().parse(text) if field} for key, text in found if key[-4:] != "_one"
    }


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_have_the_same_strings(area):
    assert placeholders("en", area) == placeholders("zh", area)


def test_every_refusal_has_its_string():
    raised = re.compile(r'(?:Refusal|NotFound|Conflict|TooLarge|StorageFault)\(\s*"(\w+)\.(\w+)"')
    keys = {key for path in PACKAGE.rglob("*.py") for key in raised.findall(path.read_text("utf-8"))}
    assert len(keys) > 50
    assert [(area, key) for area, key in keys if key not in strings("en", area)] == []
