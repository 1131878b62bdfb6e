"""An entry as lines of Markdown, such that the parser reads exactly it back."""

from webui.store.entry import Draft, Layer
from webui.store.marks import escape, write_comment
from webui.store.parser import LOOKALIKE


def item(draft: Draft, layer: Layer, *, timed: bool, indent: str = "") -> list[str]:
    """`timed` puts the time before the text, for a log line that no heading dates."""
    text = escape(draft.text)
    if layer is Layer.LOG:
        text = f"\\{text}" if LOOKALIKE.match(text) else text
        text = f"{draft.time} {text}" if timed and draft.time else text
    first, *rest = text.split("\n")
    comment = write_comment(draft.id, draft.marks)
    if rest:
        rest.append(comment)
    else:
        first += f" {comment}"
    if draft.quote:
        rest += [f"> {line}" if line else ">" for line in escape(draft.quote).split("\n")]
    return [f"{indent}- {first}", *(f"{indent}  {line}" if line else "" for line in rest)]


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {escape(text)}"
