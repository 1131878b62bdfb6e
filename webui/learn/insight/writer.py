"""One question to the model, from a prompt in `templates/prompts/insight`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel

from webui.core.catalogue import Language
from webui.core.prompts import prompt
from webui.learn import material
from webui.learn.asking import Ask, Asker
from webui.store.entry import Entry

T = TypeVar("T", bound=BaseModel)

_MATERIAL_CHARS = 24_000


def _line(text: str) -> str:
    for admitted in material.texts([text]):
        return admitted
    raise ValueError


# A sentence of the model's that has passed the gate.
Line = Annotated[str, AfterValidator(_line)]


def ask(
    asker: Asker,
    name: str,
    shape: type[T],
    language: Language,
    groups: Mapping[str, Sequence[Entry]],
    *,
    clicked: bool,
    question: str = "",
    **values: object,
) -> T:
    """`groups` are screened entries under their headings. `values` go to the instructions, so none is anyone's text."""
    listing = material.listing(
        {title: material.within(entries, _MATERIAL_CHARS // len(groups)) for title, entries in groups.items()}
    )
    system = prompt(f"insight/{name}", language="Simplified Chinese" if language == "zh" else "English", **values)
    return asker.json(Ask(system, prompt("insight/material", listing=listing, question=question), 4000, clicked), shape)
