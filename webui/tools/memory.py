"""All the parts of one home's memory, wired together. Tools, pages and the command line start from here."""

from webui.calendar.calendar import Calendar
from webui.connect.connect import Connect
from webui.core.clock import Clock
from webui.host.model import Model
from webui.learn.learning import Learning
from webui.recall.audit import Audit
from webui.recall.context import Recall
from webui.recall.lookup import Lookup
from webui.recall.searching import Searcher
from webui.search.index import Index
from webui.store.caller import Caller, Visit
from webui.store.home import Home
from webui.store.store import Store


class Memory:
    """Making one opens no file. Without `start` nothing runs in the background."""

    def __init__(self, home: Home, clock: Clock | None = None, model: Model | None = None) -> None:
        self.model = model
        self.store = store = Store(home, clock)
        self.calendar = Calendar(store)
        self.connect = Connect(store)
        self.index = index = Index(store, [store, self.connect.feed])
        self.audit = Audit(store)
        self.lookup = Lookup(store, index, self.connect.feed)
        self.learning = Learning(store, index, self.audit, self.lookup, self.calendar, model)
        contributors = (self.calendar, self.learning, self.connect)
        self.recall = Recall(store, index, self.audit, self.lookup, contributors, self.connect.shelves)
        self.searcher = Searcher(store, index, self.recall, self.lookup, self.connect.transcripts)

    def caller(self, visit: Visit) -> Caller:
        return Caller.of(self.store, visit)

    def start(self) -> None:
        for part in (self.index, self.calendar, self.connect, self.learning):
            part.start()

    def close(self) -> None:
        for part in (self.learning, self.connect, self.calendar, self.index, self.audit, self.store):
            part.close()
