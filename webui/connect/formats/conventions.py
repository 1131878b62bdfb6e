"""The rule files that coding tools read from a project, and Copilot's personal ones."""

import os
from collections.abc import Iterator
from pathlib import Path

from webui.connect.markdown import instructions, with_imports
from webui.connect.places import Places
from webui.connect.sources import Format, Found

LOADED_BY_DSH = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
_FILES = (
    *LOADED_BY_DSH,
    "AGENTS.override.md",
    ".claude/CLAUDE.md",
    "CODEBUDDY.md",
    "CODEBUDDY.local.md",
    ".codebuddy/CODEBUDDY.md",
    "GEMINI.md",
    "Windsurf.md",
    ".windsurfrules",
    ".cursorrules",
    ".clinerules",
    ".github/copilot-instructions.md",
)
_FOLDERS = (
    ".claude/rules",
    ".codebuddy/rules",
    ".cursor/rules",
    ".windsurf/rules",
    ".clinerules",
    ".roo/rules",
    ".trae/rules",
    ".github/instructions",
)


def is_loaded_by_dsh(found: Found) -> bool:
    return found.path.name in LOADED_BY_DSH and found.path.parent == Path(found.owner.name)


def _find_conventions(places: Places) -> Iterator[Found]:
    for checkout, owner in places.checkouts():
        named = (checkout / name for name in _FILES)
        paths = [path for path in named if os.path.isfile(path) and path.resolve() == path]  # noqa: PTH113
        rules = [
            rule for name in _FOLDERS for rule in places.committed(checkout / name, owner, ".md", ".mdc", deep=True)
        ]
        yield from rules
        for path in with_imports(paths, places.home.user, within=checkout):
            if all(rule.path != path for rule in rules):
                yield Found(path, owner, in_repository=True)


def _find_copilot(places: Places) -> Iterator[Found]:
    root = places.home.user / ".copilot"
    yield from map(Found, places.named(root, "copilot-instructions.md"))
    yield from places.under(root / "instructions", ".instructions.md", deep=True)


FORMATS = (
    Format("project-conventions", "Project files", _find_conventions, instructions),
    Format("copilot-global", "GitHub Copilot", _find_copilot, instructions),
)
