"""A scripted model on loopback that speaks DSH's wire format, which is Anthropic's Messages stream.

with ScriptedModel() as model:
    model.say(Call("memory_note", content="Deploys go through port 8443."), "Saved.")
    ...
    assert "8443" in model.chats[-1].text
"""

import json
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Call:
    """The model calls a tool."""

    def __init__(self, tool: str, /, **arguments):
        self.tool = tool
        self.arguments = arguments


@dataclass(frozen=True)
class CutShort:
    """The model runs out of tokens after this text."""

    text: str


@dataclass(frozen=True)
class Failure:
    """The provider answers with an error. In a chat DSH retries a 429 or a 5xx, and a 400 ends the turn."""

    status: int
    message: str = "Scripted failure."


TOO_LONG = Failure(400, "This model's maximum context length is 1000 tokens.")

Reply = str | Call | CutShort | Failure


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict[str, str]

    @property
    def kind(self) -> str:
        """`chat`, DSH's own `title` and `compaction`, or `background` for a call that belongs to no session."""
        if "x-deepseek-harness-compact" in self.headers:
            return "compaction"
        if self.body.get("tools"):
            return "chat"
        return "title" if self.session else "background"

    @property
    def session(self) -> str | None:
        return self.headers.get("x-deepseek-harness-session-id")

    @property
    def system(self) -> str:
        return self.body.get("system", "")

    @property
    def tools(self) -> list[dict]:
        return self.body.get("tools", [])

    @property
    def messages(self) -> list[dict]:
        return self.body["messages"]

    @property
    def text(self) -> str:
        """All the text in the messages, tool results included."""
        return "\n".join(text for message in self.messages for text in _texts(message["content"]))

    @property
    def latest(self) -> str:
        """The text that the model has not answered yet: the new message, its notes and any tool results."""
        return "\n".join(_texts(self.messages[-1]["content"]))

    @property
    def results(self) -> list[str]:
        """The text of every tool result so far."""
        blocks = [block for message in self.messages for block in _blocks(message["content"])]
        return ["\n".join(_texts(block["content"])) for block in blocks if block["type"] == "tool_result"]


def _blocks(content) -> list[dict]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _texts(content) -> Iterator[str]:
    for block in _blocks(content):
        if block["type"] == "text":
            yield block["text"]
        elif block["type"] == "tool_result":
            yield from _texts(block["content"])


class ScriptedModel:
    """Answers chats from the queue that `say` fills, then with `chat`. Set `background` to answer memory's calls."""

    def __init__(self):
        self.requests: list[Request] = []
        self.chat: Callable[[Request], Reply] = lambda request: "Scripted reply."
        self.background: Callable[[Request], Reply] = lambda request: "{}"
        self._queue: deque[Reply | Callable[[Request], Reply]] = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def say(self, *replies: Reply | Callable[[Request], Reply]) -> None:
        self._queue.extend(replies)

    def drop_unsaid(self) -> None:
        self._queue.clear()

    def of_kind(self, kind: str) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    @property
    def chats(self) -> list[Request]:
        return self.of_kind("chat")

    def answer(self, request: Request) -> Reply:
        self.requests.append(request)
        if request.kind == "title":
            return "Scripted title"
        if request.kind == "compaction":
            return "Scripted summary."
        if request.kind == "background":
            return self.background(request)
        reply = self._queue.popleft() if self._queue else self.chat
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.model.answer(Request(body, {key.lower(): value for key, value in self.headers.items()}))
        if isinstance(reply, Failure):
            self._send(reply.status, "application/json", json.dumps({"error": {"message": reply.message}}))
        else:
            frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(reply))
            self._send(200, "text/event-stream", "".join(frames))

    def _send(self, status: int, media_type: str, text: str):
        data = text.encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        """Keep the tests' output clean."""


def _events(reply: str | Call | CutShort) -> list[dict]:
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex[:12]}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        stop = "tool_use"
    else:
        text, stop = (reply.text, "max_tokens") if isinstance(reply, CutShort) else (reply, "end_turn")
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": text}
    return [
        {"type": "message_start", "message": {"usage": {"input_tokens": 100, "cache_read_input_tokens": 20}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]
