"""Reading a model's JSON, whatever it wraps it in."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from webui.core.errors import Refusal

M = TypeVar("M", bound=BaseModel)

_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_OPENING = re.compile(r'\{\s*"')


class BadReply(Refusal):
    """The model answered, and the answer cannot be used."""

    status = 424


def read_json(text: str, shape: type[M]) -> M:
    """The first object that fits and names one of the shape's fields. A fence or prose around it does no harm."""
    decoder = json.JSONDecoder(strict=False)
    text = text if text.lstrip().startswith("{") else _THINKING.sub("", text)
    for opening in islice(_OPENING.finditer(text), 200):
        with suppress(ValueError, RecursionError):
            found = shape.model_validate(decoder.raw_decode(text, opening.start())[0])
            if found.model_fields_set:
                return found
    raise BadReply("learn.unreadable_reply")


def sound(items: Iterable[Any], shape: type[M]) -> list[M]:
    """The items that fit, so that a bad one does not sink the good ones."""
    found = []
    for item in items:
        with suppress(ValidationError):
            found.append(shape.model_validate(item))
    return found
