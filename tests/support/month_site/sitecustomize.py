"""Python runs this at its start when the folder is on PYTHONPATH. See `tests.support.month_clock`."""

import os
import sys
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path


def _move(folder):
    from webui.core.clock import Clock

    def now(_):
        return (datetime.now() + timedelta(seconds=float((folder / "offset").read_text()))).astimezone()

    Clock.now = now


def _hurry(folder):
    from webui.learn import background

    plain, plain_start = background.Background.round, background.Background.start

    def round_on_record(self):
        asked = (folder / "asked").read_text()
        plain(self)
        (folder / f"round-{os.getpid()}").write_text(asked)

    def wake_when_asked(self):
        last = None
        while True:
            if last != (last := (folder / "asked").read_text()):
                self.wake()
            time.sleep(0.05)

    def start(self):
        threading.Thread(target=wake_when_asked, args=(self,), daemon=True).start()
        plain_start(self)

    background.Background.round, background.Background.start = round_on_record, start
    background._SETTLING_SECONDS = 0.01


if "webui" in sys.orig_argv:
    _move(Path(os.environ["DSH_MEMORY_TEST_CLOCK"]))
    if "--child" in sys.orig_argv:
        _hurry(Path(os.environ["DSH_MEMORY_TEST_CLOCK"]))
