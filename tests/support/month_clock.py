"""A clock that a test moves for other processes. The product has no switch for it, so it comes in by PYTHONPATH."""

import time
from datetime import datetime, timedelta
from pathlib import Path

from tests.support.dsh import wait_for

SITE = Path(__file__).with_name("month_site")
DSH_ROW = {"insert": [{"id": "test-clock", "name": str(SITE / "clock.mjs")}]}


class SharedClock:
    """It runs on from where it is set. Under it, a background round follows each turn without the usual pause."""

    def __init__(self, folder: Path, start: str):
        self._folder, self._offset, self._asked = folder, 0.0, 0
        self.environment = {"PYTHONPATH": str(SITE), "DSH_MEMORY_TEST_CLOCK": str(folder)}
        folder.mkdir(parents=True)
        self._write("asked", self._asked)
        self.set(start)

    def now(self) -> datetime:
        return datetime.now() + timedelta(seconds=self._offset)

    def set(self, moment: str) -> None:
        self._offset = datetime.fromisoformat(moment).timestamp() - time.time()
        self._write("offset", self._offset)

    def advance(self, **length) -> None:
        self.set((self.now() + timedelta(**length)).isoformat())

    def round(self, *pids: int) -> None:
        """Waits until each of these memory processes has been through a whole round that began after this call."""
        self._asked += 1
        self._write("asked", self._asked)
        files = [self._folder / f"round-{pid}" for pid in pids]
        wait_for(lambda: all(file.exists() and file.read_text() == str(self._asked) for file in files), "a round")

    def _write(self, name: str, value: float) -> None:
        (self._folder / "draft").write_text(str(value))
        (self._folder / "draft").replace(self._folder / name)
