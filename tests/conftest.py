import os
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import ScratchHome

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """No test, and no process that it starts, can reach the real home."""
    user = tmp_path / "user"
    user.mkdir(exist_ok=True)
    for name in list(os.environ):
        if name.startswith(("DSH_", "XDG_", "LC_")) or name.endswith(("_CONFIG_DIR", "CODEX_HOME", "CLI_HOME")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    monkeypatch.setenv("DSH_HOME", str(user / ".dsh"))
    monkeypatch.setenv("LANG", "C.UTF-8")


@pytest.fixture
def zone():
    """Sets the local time zone: `zone("Asia/Shanghai")`."""
    with pytest.MonkeyPatch.context() as patch:

        def move_to(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield move_to
    time.tzset()


@pytest.fixture
def home(tmp_path, scratch_environment):
    scratch = ScratchHome(tmp_path / "user")
    yield scratch
    scratch.close()
