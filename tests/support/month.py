"""A person who works in real DSH Web under a moved clock, and a cheap model that learns from them."""

import json
import re
import sqlite3
from contextlib import ExitStack, closing, suppress
from itertools import cycle

from playwright.sync_api import Page

from tests.support import overview_model
from tests.support.dsh import Dsh, memory_process, wait_for
from tests.support.model import Request
from tests.support.month_clock import DSH_ROW, SharedClock
from webui.host.model import ModelRequest

_TURN = re.compile(r'<turn n="(\d+)"[^>]*>\n<user>(.*?)</user>', re.DOTALL)
_LINE = re.compile(r"^- \[(\w{10})[^\]]*\] (.*)", re.MULTILINE)
_MANNERS = (
    "{}",
    "```json\n{}\n```",
    '<think>The format is {{"changes": []}}.</think>\n{}',
    "Here is the result:\n{}\nLet me know if you need more!",
)


class MovedDsh(Dsh):
    def __init__(self, root, start):
        super().__init__(root)
        self.clock = SharedClock(root / "clock", start)
        self.environment |= {**self.clock.environment, "TZ": "UTC"}

    def _patch(self, *rows):
        return super()._patch(DSH_ROW, *rows)


class CheapModel:
    """Answers memory's calls. An `of` in a change or a merge is a text, and stands for the id shown with it."""

    def __init__(self):
        self.learns, self.merges, self.distils, self.lessons = {}, [], [], {}
        self.failure = None
        self._pages = overview_model.PageModel()
        self._manners = cycle(_MANNERS)

    def __call__(self, request: Request):
        return self.failure or next(self._manners).format(self._answer(request.system, request.text))

    def _answer(self, system, text):
        lines = _LINE.findall(text)

        def id_of(words):
            return next((key for key, line in lines if words in line), None)

        if "latest turns" in system:
            heard = [(n, said) for n, user in _TURN.findall(text) for said in self.learns if user.startswith(said)]
            changes = [{"turn": n, **change} for n, said in heard for change in self.learns[said]]
            reply = {"changes": [{**each, "id": each.get("of") and id_of(each["of"])} for each in changes]}
        elif "reflection on one day" in system:
            lessons = [lesson for words, lesson in self.lessons.items() if words in text]
            reply = {"results": [line for _, line in lines[:2]], "lessons": lessons or None, "next": []}
        elif "by merging" in system:
            reply = {"merges": [{**each, "ids": list(map(id_of, each["of"]))} for each in self.merges]}
        elif "lasting notes" in system:
            reply = {"changes": self.distils}
        else:
            return self._pages.complete(ModelRequest(system, text, 0)).text
        return json.dumps(reply, ensure_ascii=False)


class Month:
    def __init__(self, dsh: MovedDsh, page: Page):
        self.dsh, self.page, self.clock = dsh, page, dsh.clock
        self.model = dsh.model.background = CheapModel()
        self.web = None
        self._running = ExitStack()
        self._projects = set()

    def start(self, moment):
        self.clock.set(moment)
        is_first, self.web = self.web is None, self._running.enter_context(self.dsh.web())
        if is_first:
            self.web.open(self.page)
        else:
            self.page.goto(self.web.url)
            self._blank(re.compile("|".join(self._projects))).wait_for()

    def stop(self):
        self._running.close()

    def at(self, *moments):
        """Moves the clock, and lets the background do what is then due."""
        for moment in moments:
            self.clock.set(moment)
            self.clock.round(memory_process(self.web.process).pid)

    def session(self, project):
        if project not in self._projects:
            self._projects.add(project)
            self.web.add_workspace(self.page, self.dsh.project(project))
        # DSH starts on a blank session. Asking for another would replace the message box under our typing.
        elif not self._blank(project).is_visible():
            self.page.get_by_role("treeitem", name=project).first.hover()
            self.page.get_by_role("button", name=f"New session in {project}").click()
            self._blank(project).wait_for()

    def _blank(self, project):
        return self.page.get_by_role("button", name="Choose workspace").filter(has_text=project)

    def say(self, text, *replies, learns=()):
        """Returns the note that memory added to the message."""
        self.model.learns[text[:12]] = learns
        asked, began = len(self.dsh.model.chats), self.clock.now().timestamp() * 1000
        self.web.chat(self.page, text, *replies)
        wait_for(lambda: self._has_taken_a_turn(began), "the turn to be queued")
        return "".join(re.findall(r"<memory>.*?</memory>", self.dsh.model.chats[asked].latest, re.DOTALL))

    def _has_taken_a_turn(self, since):
        path = self.dsh.home / "dsh-auto-memory" / "turns.db"
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as queue:
            return queue.execute("SELECT 1 FROM seen WHERE started >= ?", (since,)).fetchone()
        return None

    def file(self, project, name):
        return next((self.dsh.home / "memory" / "workspaces").glob(f"*{project}*")) / name

    def sent(self, words=""):
        """The background requests whose instructions hold these words."""
        return [request.text for request in self.dsh.model.of_kind("background") if words in request.system]
