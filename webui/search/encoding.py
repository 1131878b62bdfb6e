"""Our end of the encoder process."""

import json
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path

from webui.core.errors import Refusal
from webui.search.models import Model

ENTRY_TOKENS = 256
# A message is encoded while its turn waits, at a cost that grows with its length.
MESSAGE_TOKENS = 128


class Encoding:
    def __init__(self, model: Model, name: str) -> None:
        self._name = name
        program = Path(__file__).with_name("encoder.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", program, model.graph, model.tokenizer, model.pooling],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._numbers = count()
        self._waiting: dict[str, Future[bytes]] = {}
        self._lock = threading.Lock()
        self._fault: Refusal | None = None
        self._listener = threading.Thread(target=self._listen, name="encoder", daemon=True)
        self._listener.start()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def check(self) -> None:
        if self._fault is not None:
            raise self._fault

    def encode(self, text: str, tokens: int) -> Future[bytes]:
        """The vector's float32 bytes, or a Refusal."""
        assert self._process.stdin is not None
        future: Future[bytes] = Future()
        with self._lock:
            self.check()
            number = next(self._numbers)
            self._waiting[str(number)] = future
            # If the process is gone, the listener is about to say why.
            with suppress(OSError, ValueError):
                print(json.dumps([number, text[: tokens * 8], tokens]), file=self._process.stdin, flush=True)
        return future

    def close(self) -> None:
        self._process.kill()
        self._listener.join()
        with suppress(OSError):
            self._process.__exit__(None, None, None)

    def _listen(self) -> None:
        assert self._process.stdout is not None
        said = deque(["the encoder was stopped"], 1)
        for line in self._process.stdout:
            number, _, reply = line.strip().partition(" ")
            if (future := self._waiting.pop(number, None)) is None:
                said.append(line.strip() or said[0])
            elif reply.startswith("!"):
                future.set_exception(self._refusal(reply[2:]))
            else:
                future.set_result(bytes.fromhex(reply))
        with self._lock:
            self._fault = self._refusal(said[0])
            while self._waiting:
                self._waiting.popitem()[1].set_exception(self._fault)

    def _refusal(self, cause: str) -> Refusal:
        return Refusal("search.model_failed", model=self._name, cause=cause[:300])
