"""Stands in for a model while the history is written, with the sentences that the story gives."""

import json
import re

from webui.demo.script import Project
from webui.host.model import ModelReply, ModelRequest, Route

_SECTION = re.compile(r"^## (.+)\n((?:- .*\n?)+)", re.MULTILINE)


class Narrator:
    def __init__(self, project: Project) -> None:
        self._project = project

    def complete(self, request: ModelRequest) -> ModelReply:
        """One reply serves both questions: each reads its own key."""
        periods = {heading: self._summary(lines) for heading, lines in _SECTION.findall(request.prompt)}
        text = json.dumps({"greeting": self._project.greeting, "periods": periods}, ensure_ascii=False)
        return ModelReply(text, input_tokens=len(request.system + request.prompt) // 3, output_tokens=len(text) // 3)

    def default_route(self) -> Route | None:
        return None

    def routes(self) -> list[Route]:
        return []

    def _summary(self, lines: str) -> dict[str, object]:
        works = [work for work in self._project.log if work.summary and work.lines[0] in lines]
        space = " " if self._project.language == "en" else ""
        return {
            "summary": space.join(work.summary for work in works),
            "works": [{"title": work.topic or work.summary.rstrip("."), "points": work.lines} for work in works],
        }
