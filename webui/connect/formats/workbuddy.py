"""WorkBuddy, in its domestic and its international build. Its profile and its sessions are in CodeBuddy's formats."""

from collections.abc import Iterator
from pathlib import Path

from webui.connect.formats.claude import sessions_under
from webui.connect.formats.codebuddy import profile, talk
from webui.connect.markdown import instructions
from webui.connect.places import Places
from webui.connect.sources import Format, Found

TOOL = "WorkBuddy"


def _roots(places: Places) -> tuple[Path, ...]:
    return places.home.user / ".workbuddy", places.home.user / ".workbuddy-ai"


def _find_user(places: Places) -> Iterator[Found]:
    """IDENTITY.md and SOUL.md describe the assistant, and are left out."""
    for root in _roots(places):
        for folder in (root, *(inner for inner in places.folders(root) if inner.match("user-*-personal"))):
            yield from map(Found, places.named(folder, "MEMORY.md", "USER.md"))


def _find_profile(places: Places) -> Iterator[Found]:
    for root in _roots(places):
        yield from places.under(root / "memory", "_memory.md", deep=True)
        yield from places.under(root / "memery", "_memery.md", deep=True)


def _find_project(places: Places) -> Iterator[Found]:
    for checkout, owner in places.checkouts():
        yield from places.committed(checkout / ".workbuddy" / "memory", owner, ".md")


def _find_sessions(places: Places) -> Iterator[Found]:
    for root in _roots(places):
        yield from sessions_under(places, root)


FORMATS = (
    Format("workbuddy-user", TOOL, _find_user, instructions),
    Format("workbuddy-profile", TOOL, _find_profile, profile),
    Format("workbuddy-project", TOOL, _find_project, instructions),
    Format("workbuddy-sessions", TOOL, _find_sessions, talk=talk),
)
