import re

import pytest

from webui.cli import main
from webui.core.assets import ROOT
from webui.core.settings import Settings
from webui.tools.registry import COMMANDS, TOOLS

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_tool_is_in_the_manual_with_its_arguments(tool):
    [row] = [line for line in page("docs/tools.md").splitlines() if line.startswith(f"| `{tool.name}`")]
    assert [name for name in tool.parameters["properties"] if f"`{name}`" not in row] == []


def test_every_command_is_in_the_manual():
    names = [*(f"/{name}" for name in COMMANDS), *(f"dsh-memory {name}" for name in main.commands)]
    assert [name for name in names if f"`{name}" not in page("docs/tools.md")] == []


def test_every_setting_is_in_the_manual():
    keys = [field.alias for field in Settings.model_fields.values()]
    assert [key for key in keys if f"`{key}`" not in page("docs/settings.md")] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readme_lists_every_page(readme):
    assert [path.name for path in (ROOT / "docs").glob("*.md") if f"docs/{path.name}" not in page(readme)] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        found = path.parent / target if target else path
        assert found.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", found.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
