"""Reading a model's JSON, whatever it wraps it in."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import AfterValidator, BaseModel, ValidationError

from webui.core.errors import Refusal

M = TypeVar("M", bound=BaseModel)

_THINKING = re.compile(r"\A.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\]|◁/think▷)", re.DOTALL)
_OPENING = re.compile(r'\{\s*"')
_LIST = re.compile(r"\[\s*\{")
_EMPTY_LIST = re.compile(r"(?:```\w*)?\s*\[\s*\]\s*(?:```)?")
# A quotation mark ends a string only where JSON can go on.
_STRING = r'"(?:[^"\\]|\\.|"(?!\s*(?:[:}\]]|//|,\s*(?:["{\[\]}]|//))))*+"'
_COMMENT = r"//[^\n]*+"
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[}}\]])|\b(?:None|True|False)\b", re.DOTALL)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
_PYTHON = {"None": "null", "True": "true", "False": "false"}

# An entry's id, which a model may copy with its brackets and labels.
Id = Annotated[str, AfterValidator(lambda given: given.strip("[] ").partition(" ")[0])]


class BadReply(Refusal):
    """The model answered, and the answer cannot be used."""

    status = 424


def read_json(text: str, shape: type[M]) -> M:
    """The longest value that fits and names one of the shape's fields, so a format that it recites does not count.

    Slips that leave no doubt are mended. Nothing is ever completed: a reply that breaks off is unreadable.
    """
    text = text.strip()
    text = text if text.startswith("{") else _THINKING.sub("", text).strip()
    start = min((found.start() for found in (re.search(r"\{", text), _LIST.search(text)) if found), default=0)
    fitting: list[tuple[int, M]] = []
    for version in dict.fromkeys((text[start:], _TOKEN.sub(_mended, text[start:]))):
        for value in _values(version):
            with suppress(ValueError):
                if (found := shape.model_validate(_fields(value, shape))).model_fields_set:
                    fitting.append((len(str(value)), found))
    if not fitting:
        raise BadReply("learn.unreadable_reply")
    return max(fitting, key=lambda pair: pair[0])[1]


def sound(items: Iterable[Any], shape: type[M]) -> list[M]:
    """The items that fit, so that a bad one does not sink the good ones."""
    found = []
    for item in items:
        with suppress(ValidationError):
            found.append(shape.model_validate(item))
    return found


def _values(text: str) -> Iterator[Any]:
    """Every object in the text, and a list that it begins with."""
    if _EMPTY_LIST.fullmatch(text):
        yield []
    decoder = json.JSONDecoder(strict=False)
    for opening in filter(None, (_LIST.match(text), *islice(_OPENING.finditer(text), 200))):
        with suppress(ValueError, RecursionError):
            yield decoder.raw_decode(text, opening.start())[0]


def _fields(value: Any, shape: type[BaseModel]) -> dict[str, Any]:
    """Models leave out the object around a list, write null for an empty one, and the item for a list of one."""
    lists = [name for name, field in shape.model_fields.items() if get_origin(field.annotation) is list]
    if isinstance(value, list):
        return {lists[0]: value} if len(shape.model_fields) == len(lists) == 1 else {}
    given = {name: value[name] for name in lists if name in value and not isinstance(value[name], list)}
    return {**value, **{name: [item] if item else [] for name, item in given.items()}}


def _mended(token: re.Match[str]) -> str:
    if not token[0].startswith('"'):
        return _PYTHON.get(token[0], "")
    inner = token[0][1:-1]
    # One backslash that is no escape, as in C:\Users\tom, shows that the others are none either.
    if "\\" in _ESCAPE.sub("", inner):
        return json.dumps(re.sub(r'\\(["\\])', r"\1", inner))
    return '"' + re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', inner) + '"'
