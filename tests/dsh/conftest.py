import pytest

from tests.support.dsh import Dsh


@pytest.fixture
def dsh(tmp_path):
    with Dsh(tmp_path / "测试 用户") as host:
        host.settings(autoConsolidate=False)
        yield host
