"""CodeBuddy's command line: its instructions, its profile, its memory folders and its sessions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from webui.connect.chat import Chat, Event, without
from webui.connect.formats.claude import cwds_in, sessions_under
from webui.connect.jsonl import part, texts
from webui.connect.markdown import front_matter, instructions, pieces, typed_memory, with_imports
from webui.connect.places import Places
from webui.connect.sources import Format, Found, Memo, Owner

TOOL = "CodeBuddy"
_INJECTED = ("system-reminder", "cb_summary", "conversation_history_summary")
_NOT_TYPED = ("<command-", "<local-command-", "<teammate-message", *(f"<{tag}" for tag in _INJECTED))
_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)
_PROFILE_LINE = re.compile(r"^(?:> (?:Last updated|Version):.*|## Memory Block)$", re.MULTILINE)


def profile(path: Path) -> Iterator[Memo]:
    """The profile that the cloud keeps. Its copy as JSON is a comment, even when the file is cut off inside it."""
    return pieces(_PROFILE_LINE.sub("", front_matter(path)[1].partition("<!-- RAW_JSON_START")[0]), path)


def talk(chat: Chat) -> Iterator[Sequence[Event]]:
    for record in chat.records():
        role = record.get("role") if record.get("type") == "message" else None
        if role == "assistant":
            yield chat.say(role, "\n".join(texts(record.get("content"))), record.get("timestamp"))
        elif role == "user" and not part(record, "providerData").get("skipRun"):
            yield chat.say(role, _typed("\n".join(texts(record.get("content")))), record.get("timestamp"))
        else:
            yield ()


def _typed(text: str) -> str:
    rest = without(text, *_INJECTED)
    # An unclosed reminder runs on to the query. An unclosed summary only quotes old ones.
    if not rest and "summary>" not in text:
        rest = "".join(text.rpartition("<user_query>")[1:]) if "<user_query>" in text else ""
    if queries := _QUERY.findall(rest):
        return "\n".join(queries)
    return "" if text.lstrip().startswith(_NOT_TYPED) else rest


def _root(places: Places) -> Path:
    return places.root("CODEBUDDY_CONFIG_DIR", places.home.user / ".codebuddy")


def _slug(path: str) -> str:
    return re.sub(r"[-/\\:]+", "-", path[:1].lower() + path[1:]).strip("-")


def _find_instructions(places: Places) -> Iterator[Found]:
    root = _root(places)
    rules = places.under(root / "rules", ".md", deep=True)
    paths = with_imports([*places.named(root, "CODEBUDDY.md"), *(rule.path for rule in rules)], places.home.user)
    return (Found(path, folder=root / "rules") for path in paths)


def _find_profile(places: Places) -> Iterator[Found]:
    return places.under(_root(places) / "memery", "_memery.md", deep=True)


def _find_memory(places: Places) -> Iterator[Found]:
    root = _root(places)
    earlier = [(folder, folder.name) for folder in places.folders(root / "memories")]
    for folder, name in [*earlier, *((folder / "memory", folder.name) for folder in places.folders(root / "projects"))]:
        if paths := list(places.files(folder, ".md")):
            beside = cwds_in(places, root / "projects" / name)
            owner = Owner() if name == "global" else places.slug_owner(folder, name, _slug, beside)
            yield from (Found(path, owner, folder) for path in paths)


FORMATS = (
    Format("codebuddy-global", TOOL, _find_instructions, instructions),
    Format("codebuddy-memory", TOOL, _find_profile, profile),
    Format("codebuddy-notes", TOOL, _find_memory, typed_memory, importable=True),
    Format("codebuddy-sessions", TOOL, lambda places: sessions_under(places, _root(places)), talk=talk),
)
