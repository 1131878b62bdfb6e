"""A scripted model, and a user who talks to it, for the tests of learning."""

import json
import re

from tests.support.home import CWD
from webui.host.model import ModelReply
from webui.store.entry import Trust

NOTHING = {"changes": []}


class Script:
    """A reply is JSON data, text, a ModelReply, an exception, or a function of the request that gives one."""

    def __init__(self):
        self.requests = []
        self.replies = []
        self.otherwise = NOTHING

    def complete(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.otherwise
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, ModelReply):
            return reply
        return ModelReply(reply if isinstance(reply, str) else json.dumps(reply), input_tokens=100, output_tokens=10)

    @property
    def sent(self):
        return "\n".join(request.prompt for request in self.requests)


class Learner:
    def __init__(self, home):
        self.home = home
        self.model = home.model = Script()
        home.clock.set("2027-03-03T09:00")
        home.configure(autoConsolidateMinChars=1, autoConsolidateCooldownMinutes=0, reflectEnabled=False)

    def talk(self, user, assistant="Done.", *, session="s1", provider="local", **more):
        """One finished turn, which takes a second."""
        started = self.home.clock.now().timestamp() * 1000
        self.home.clock.advance(seconds=1)
        messages = [{"role": "user", "text": user}, {"role": "assistant", "text": assistant}]
        turn = {"started": started, "ended": started + 500, "model": "chat", "messages": messages, **more}
        self.home.post("turn", session=session, provider=provider, **turn)

    def work(self, *replies, **later):
        """Lets time pass and the background do what is due."""
        self.model.replies += replies
        self.home.clock.advance(**later)
        self.home.memory.learning.background.round()
        crashes = [fault for fault in self.home.store.faults.recent() if "Error(" in fault.message]
        assert not crashes

    def propose(self, *changes, **later):
        self.work({"changes": changes}, **later)
        assert not self.model.replies, "the model was not called"

    def status(self):
        return self.home.memory.learning.status()

    def notes(self, cwd=CWD):
        return self.home.store.read(self.home.shelf(cwd).notes)

    def current(self, cwd=CWD):
        return [
            note.text
            for note in self.notes(cwd)
            if note.marks.trust in (Trust.CANDIDATE, Trust.UNMARKED, Trust.VERIFIED)
        ]

    def log(self, cwd=CWD):
        return [entry for file in self.home.shelf(cwd).logs() for entry in self.home.store.read(file)]

    def holders_of(self, text):
        """Every file of the home that holds the text."""
        return [path for path in self.home.user.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def add(text, quote, **more):
    return {"type": "add", "kind": "decision", "text": text, "quote": quote, **more}


def log(text, quote, **more):
    return {"type": "log", "topic": "Work", "text": text, "quote": quote, **more}


def replace(old, text, quote, **more):
    return {"type": "replace", "id": old, "text": text, "quote": quote, **more}


def id_of(request, text):
    """The id that a request gives the entry with this text."""
    return re.search(rf"- \[(\w{{10}})[^\]]*\] [^\n]*{re.escape(text)}", request.prompt)[1]
