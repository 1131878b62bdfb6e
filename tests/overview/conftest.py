import pytest

from tests.support.frame import browser, visit  # noqa: F401
from tests.support.overview_model import PageModel
from webui.store.entry import Actor, Author, Draft
from webui.store.saving import save


@pytest.fixture
def model(home):
    home.model = PageModel()
    yield home.model
    home.model.free.set()
    home.memory.learning.background.finish()


@pytest.fixture
def log(home):
    """Logs lines at the clock's time, as consolidation does, and returns the last."""
    home.clock.set("2027-03-03T10:00")

    def write(topic, *lines, cwd="/p/shop", exposed=False):
        drafts = [Draft(line, topic=topic) for line in lines]
        file = home.shelf(cwd).log(home.store.today())
        return save(home.store, file, drafts, Author(Actor.AUTOMATIC, exposed=exposed))[-1].entry

    return write


@pytest.fixture
def shown(home):
    """The page's HTML, once the jobs that opening it starts have ended."""

    def read(path="", **query):
        for _ in range(2):
            response = home.client.http.get(path, params={"cwd": "/p/shop", **query}).raise_for_status()
            home.memory.learning.background.finish()
        return response.text

    return read
