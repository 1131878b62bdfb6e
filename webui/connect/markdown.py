"""Other tools' Markdown to memos: a file of many notes, or a file that is one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from webui.connect.jsonl import Record, moment, part, string
from webui.connect.sources import Memo
from webui.core import files
from webui.core.errors import StorageFault
from webui.store import gate
from webui.store.entry import Entry, Kind, Layer, Marks, MemoryFile, Scope
from webui.store.outline import date_in
from webui.store.parser import parse

_OPENING = re.compile(r"\s*---[ \t]*\n(?=[\w-]+[ \t]*[:：])")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^[ \t]*([\w-]+)[ \t]*[:：](.*)$", re.MULTILINE)
_CODE = r"```(?:(?!```).)*```|`[^`\n]*`"
_CODE_OR_COMMENT = re.compile(rf"{_CODE}|(<!--(?:(?!<!--).)*?-->)", re.DOTALL)
_CODE_OR_IMPORT = re.compile(rf"{_CODE}|(?<!\S)@([^\s`]{{1,300}}\.md)\b", re.DOTALL)
_ONLY_IMPORTS = re.compile(r"(?:@\S+\s*)+")
_INDEX_LINE = re.compile(r"\[[^\n]*?\]\([^)\n]+\.md\)")
_TITLE = re.compile(r"\s*# ([^\n]*)")
_FOLDER_OF_GLOB = re.compile(r"(?:[^*?\[{,/\s\"']+/)+")
_TYPES = {"user": Kind.RULE, "feedback": Kind.FEEDBACK, "project": Kind.DECISION, "reference": Kind.REFERENCE}
_IMPORT_DEPTH = 5


def text_of(path: Path) -> str:
    return gate.clean(files.read_text(path)[0])


def front_matter(path: Path) -> tuple[str, str]:
    """The header and the body. The body has blank lines in the header's place, so its line numbers hold."""
    text = text_of(path)
    if not (opening := _OPENING.match(text)):
        return "", _uncommented(text)
    if not (closing := _CLOSING.search(text, opening.end())):
        raise StorageFault("connect.unclosed_header", path=path)
    body = "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]
    return text[opening.end() : closing.start()], _uncommented(body)


def bare_fields(header: str) -> dict[str, str]:
    return {name: value.strip().strip("\"'") for name, value in _FIELD.findall(header)}


def fields(header: str) -> Record:
    """Tools write globs and colons unquoted, which is not YAML. Such a header is read line by line."""
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        if found := part(yaml.load(header, yaml.BaseLoader)):
            return found
    return bare_fields(header)


def words(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else string(value).split(",")
    return tuple(filter(None, (string(item).strip() for item in items)))


def day_of(*values: object) -> date | None:
    """The first that is a time, in ISO 8601 or in epoch milliseconds."""
    times = (moment(int(text) if (text := string(value)[:40]).isdecimal() else text) for value in values)
    return next((time.date() for time in times if time), None)


def pieces(body: str, path: Path, day: date | None = None) -> Iterator[Memo]:
    """A memo for each list item or paragraph, but none from under a credentials heading."""
    day = day or date_in(path.stem)[0] or _modified(path)
    for entry in _entries(body, path):
        if not (entry.hidden or entry.pointer or entry.marks.trust.retired or _ONLY_IMPORTS.fullmatch(entry.text)):
            yield Memo(entry.text, entry.text, entry.topic, entry.day or day, entry.line)


def whole(body: str, path: Path, memo: Memo) -> Iterable[Memo]:
    """A file's body as `memo`'s text, or in pieces if it is too long for one entry or a part of it is hidden."""
    title = _TITLE.match(body)
    text = body[title.end() if title else 0 :].strip() or memo.text or (title[1] if title else "")
    memo = replace(memo, topic=memo.topic or (title[1].strip() if title else ""), day=memo.day or _modified(path))
    if len(text) > gate.MAX_ENTRY_CHARS or any(entry.hidden for entry in _entries(text, path)):
        return [replace(piece, marks=memo.marks) for piece in pieces(body, path, memo.day)]
    return [replace(memo, text=text)] if text else []


def instructions(path: Path) -> Iterator[Memo]:
    """A file of rules. Those limited to the paths in one folder get it as their area."""
    header, body = front_matter(path)
    found = fields(header) if header else {}
    globs = words(found.get("paths") or found.get("globs") or found.get("applyTo"))
    folders = {match[0].strip("/") if (match := _FOLDER_OF_GLOB.match(glob)) else "" for glob in globs}
    marks = Marks(area=folders.pop() if len(folders) == 1 else "")
    return (replace(memo, marks=marks) for memo in pieces(body, path))


def typed_memory(path: Path) -> Iterable[Memo]:
    """A file of a memory folder in Claude Code's manner. An index keeps only the facts that it holds itself."""
    header, body = front_matter(path)
    if not header:
        return [memo for memo in pieces(body, path) if not _INDEX_LINE.match(memo.text)]
    found = fields(header)
    return whole(body, path, described({**part(found, "metadata"), **found}))


def described(found: Record) -> Memo:
    """What a header with `name`, `description` and `type` says."""
    description = string(found.get("description"))
    day, created = day_of(*map(found.get, ("modified", "updated", "created"))), day_of(found.get("created"))
    marks = Marks(
        kind=_TYPES.get(string(found.get("type")).lower()),
        keys=tuple(filter(None, (description, *words(found.get("keywords"))))),
        other=(("created", str(created)),) if created and created != day else (),
    )
    return Memo(description, topic=string(found.get("title") or found.get("name")), day=day, marks=marks)


def with_imports(paths: Iterable[Path], user: Path, within: Path | None = None) -> list[Path]:
    """The files and the Markdown that they name as `@path`. From a project, only what lies `within` it."""
    found = dict.fromkeys(paths)
    level = list(found)
    for _ in range(_IMPORT_DEPTH):
        named = [(path, name) for path in level for name in _imports(path)]
        level = []
        for path, name in named:
            with suppress(OSError, ValueError, RuntimeError):
                target = (user / name[2:] if name.startswith("~/") else path.parent / name).resolve()
                # In a project no step on the way may be a symlink.
                is_allowed = within is None or (target.is_relative_to(within) and _is_direct(path.parent, name))
                if is_allowed and target.is_file() and target not in map(Path.resolve, found):
                    found[target] = None
                    level.append(target)
    return list(found)


def _is_direct(folder: Path, name: str) -> bool:
    return not any(step.is_symlink() for step in (folder / name, *(folder / name).parents))


def _imports(path: Path) -> list[str]:
    with suppress(StorageFault):
        return list(filter(None, _CODE_OR_IMPORT.findall(front_matter(path)[1])))[:100]
    return []


def _entries(body: str, path: Path) -> tuple[Entry, ...]:
    return parse(body, MemoryFile(path, "", Scope.LINKED, Layer.NOTES)).entries


def _uncommented(text: str) -> str:
    if "<!--" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n") if match[1] else match[0], text)


def _modified(path: Path) -> date | None:
    with suppress(OSError, ValueError, OverflowError):
        return date.fromtimestamp(path.stat().st_mtime)
    return None
