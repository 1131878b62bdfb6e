"""A process of its own for a large backlog of transcripts, so that no turn shares an interpreter with the work."""

import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

from webui.connect import ingest, passages
from webui.connect.discovery import Discovery
from webui.connect.links import Links
from webui.core.assets import PACKAGE
from webui.store.home import Home
from webui.store.store import Store


def launch(home: Home) -> "subprocess.Popen[bytes]":
    """The worker ends when its work is done, or when its standard input closes."""
    command = [sys.executable, "-m", __name__, *map(str, (home.dsh, home.user, home.memory))]
    flags = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
    # glibc keeps freed memory for each thread that the index starts, which adds a third to the resident size.
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    # `-m` imports from the working folder first, and ours may be a cloned repository.
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        cwd=PACKAGE.parent,
        env=environment,
        creationflags=flags,
    )


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _work(home: Home) -> None:
    with closing(Store(home)) as store, closing(passages.open_index(home)) as shared:
        links = Links(store)
        consent = links.consent()
        work = ingest.plan(shared, Discovery(store).linked(consent, transcripts=True))
        ingest.carry_out(store, shared, work, lambda: links.consent() != consent, patience=-1)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work(Home(*map(Path, sys.argv[1:])))
