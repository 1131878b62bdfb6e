"""A scripted model for the Overview's jobs."""

import json
import re
import threading

from webui.host.model import ModelReply, Route

KINDS = {"greeting at the top": "greeting", "summarise periods": "summaries", "draw a map": "map"}
KINDS |= {"keyword searches": "wordings", "answer a person's question": "answer"}


def headings(request):
    return re.findall(r"^## (.+)", request.prompt, re.MULTILINE)


def id_of(request, words):
    return re.search(rf"^- \[(\w+)[^\]]*\] .*{re.escape(words)}", request.prompt, re.MULTILINE)[1]


def summaries(summary, point="A point by the model."):
    written = {"summary": summary, "works": [{"title": "Work by the model", "points": [point]}]}
    return lambda request: {"periods": dict.fromkeys(headings(request), written)}


def first_lines(request):
    ids = re.findall(r"^## .*\n- \[(\w+)", request.prompt, re.MULTILINE)
    return {"topics": [{"label": "Model topic", "detail": "A detail by the model.", "entries": ids}]}


class PageModel:
    """`replies` has, by kind, a reply, an exception or a function of the request. Clear `free` to hold every call."""

    def __init__(self):
        self.requests = []
        self.free = threading.Event()
        self.free.set()
        self.replies = {
            "greeting": {"greeting": "A greeting by the model."},
            "summaries": summaries("A summary by the model."),
            "map": first_lines,
            "wordings": {"queries": []},
            "answer": {"claims": []},
        }

    def complete(self, request):
        kind = next((kind for words, kind in KINDS.items() if words in request.system), "other")
        self.requests.append((kind, request))
        assert self.free.wait(60)
        reply = self.replies.get(kind, "{}")
        if isinstance(reply, Exception):
            raise reply
        reply = reply(request) if callable(reply) else reply
        return ModelReply(reply if isinstance(reply, str) else json.dumps(reply), input_tokens=500, output_tokens=50)

    def of(self, kind):
        return [request for found, request in self.requests if found == kind]

    def default_route(self):
        return Route("scripted", "scripted")

    def routes(self):
        return [self.default_route()]
