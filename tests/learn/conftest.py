import pytest

from tests.support.learn import Learner


@pytest.fixture
def learner(home):
    return Learner(home)
