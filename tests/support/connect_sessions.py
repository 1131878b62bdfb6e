"""Writes session files as DSH does: a zstd frame for each flush."""

import json
from datetime import datetime

import zstandard


def compact(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


def text(words):
    return [{"type": "text", "text": words}]


class SessionFile:
    def __init__(self, dsh, name="session-1", cwd="/p/shop", at="2026-10-08T12:00:00+00:00", **header):
        self.path = dsh / "sessions" / "--project--" / name / "session.v4.jsonl.zstd"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.time = int(datetime.fromisoformat(at).timestamp() * 1000)
        self.turns = 0
        self.flush({"type": "session", "version": 4, "id": name, "createdAt": self.time, "cwd": str(cwd), **header})

    def flush(self, *records):
        with self.path.open("ab") as out:
            out.write(zstandard.compress("".join(map(compact, records)).encode()))

    def event(self, kind, **data):
        self.time += 1000
        return {"type": kind, "seq": 0, "time": self.time, "data": data}

    def turn(self, asked, answered="Done.", *, provider="deepseek-official", calls=(), output="ok", finished=True):
        """`calls` are pairs of a tool's name and its arguments. With no `provider` the last one stays."""
        self.turns += 1
        events = [
            self.event("turn/start", turn=self.turns),
            self.event("user/message", content=text(asked), source={"kind": "user"}),
            self.event(
                "user/message", content=text("<memory>SKIP our note</memory>"), source={"kind": "plugin:memory"}
            ),
        ]
        if provider:
            events.append(self.event("request/header", header={"config": {"provider": provider, "model": "m"}}))
        for name, arguments in calls:
            events.append(self.event("tool/call", name=name, arguments=json.dumps(arguments)))
            events.append(self.event("tool/result", message={"content": text(output)}))
        self.flush(*events)
        blocks = [{"type": "reasoning", "text": "SKIP thinking"}, *text(answered)]
        self.flush(self.event("assistant/message", message={"content": blocks}))
        if finished:
            self.end()
        return self

    def end(self):
        self.flush(self.event("turn/end", turn=self.turns, reason={"kind": "completed"}))
