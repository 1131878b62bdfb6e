import pytest

from tests.support.connect_tools import project
from tests.support.frame import browser, visit

__all__ = ["browser", "visit"]


@pytest.fixture
def shop(home):
    return project(home)


@pytest.fixture
def blog(home):
    return project(home, "blog")
