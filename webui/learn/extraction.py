"""The request that turns a batch into proposed changes."""

import re
from collections.abc import Sequence

from webui.core.prompts import prompt
from webui.core.settings import Settings
from webui.host.model import Route
from webui.learn.asking import Ask, language_for
from webui.learn.known import Known
from webui.learn.spending import Cap
from webui.learn.turns import Waiting

_REPLY_TOKENS = 8000
_FEWEST_REPLY_TOKENS = 2000
_FRAME = re.compile(r"<(?=\s*/?\s*(?:turn|user|assistant)\b)", re.IGNORECASE)


def ask_about(batch: Sequence[Waiting], known: Known, project: str, settings: Settings) -> Ask:
    language = language_for(settings, "\n".join(turn.user for turn in batch))
    system = prompt("consolidate", language=language, fixed=settings.locale != "system")
    sessions = list(dict.fromkeys(turn.session for turn in batch))
    turns = [
        {
            "at": f"{turn.started:%Y-%m-%d %H:%M %A}",
            "session": sessions.index(turn.session) + 1,
            "outside": turn.exposed,
            "user": _FRAME.sub(r"<\\", turn.user),
            "assistant": _FRAME.sub(r"<\\", turn.assistant),
        }
        for turn in batch
    ]
    text = prompt("turns", project=project, known=_FRAME.sub(r"<\\", known.listing), turns=turns)
    # A small context window has to hold the reply too.
    tokens = max(_FEWEST_REPLY_TOKENS, min(_REPLY_TOKENS, (batch[0].room or 10**6) // 4))
    return Ask(system, text, tokens, cap=Cap.CONSOLIDATION, seen_by=Route(batch[-1].lane.provider, batch[-1].model))
