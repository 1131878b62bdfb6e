"""Gives documents their terms and hands them to the writer. In a long rebuild, a second process finds the terms."""

import subprocess
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import tantivy
from pydantic_core import to_json

from webui.core.assets import PACKAGE
from webui.search.analysis import index_terms
from webui.search.documents import Unfinished

_CHUNK = 250
_CHUNKS_AHEAD = 3
# Starting the process costs about as much as this many entries.
_ALONE = 3000


class Conveyor:
    """Call `flush` before each commit, and `close` at the end."""

    def __init__(self) -> None:
        self._carried = 0
        self._chunk: list[Unfinished] = []
        self._sent: deque[tuple[list[Unfinished], Future[list[str]]]] = deque()
        self._process: subprocess.Popen[bytes] | None = None
        self._courier = ThreadPoolExecutor(1, "index-terms")

    def add(self, writer: tantivy.IndexWriter, unfinished: Unfinished) -> None:
        self._carried += 1
        if self._carried <= _ALONE:
            writer.add_document(unfinished.finish(index_terms(unfinished.text)))
            return
        self._chunk.append(unfinished)
        if len(self._chunk) >= _CHUNK:
            self._advance(writer, _CHUNKS_AHEAD)

    def flush(self, writer: tantivy.IndexWriter) -> None:
        self._advance(writer, 0)

    def close(self) -> None:
        self._courier.shutdown(cancel_futures=True)
        if self._process is not None:
            self._process.kill()
            with suppress(OSError):
                self._process.__exit__(None, None, None)

    def _advance(self, writer: tantivy.IndexWriter, ahead: int) -> None:
        chunk, self._chunk = self._chunk, []
        if chunk:
            self._sent.append((chunk, self._courier.submit(self._terms, [each.text for each in chunk])))
        while len(self._sent) > ahead:
            chunk, found = self._sent.popleft()
            for unfinished, terms in zip(chunk, found.result(), strict=True):
                writer.add_document(unfinished.finish(terms))

    def _terms(self, texts: list[str]) -> list[str]:
        reply = b""
        with suppress(OSError):
            # It ends when its input closes, so it cannot outlive us.
            self._process = process = self._process or subprocess.Popen(
                [sys.executable, "-m", "webui.search.analysis"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=PACKAGE.parent,
            )
            assert process.stdin is not None and process.stdout is not None
            process.stdin.write(to_json(texts) + b"\n")
            process.stdin.flush()
            reply = process.stdout.readline()
        # If it was killed, the rebuild is only slower.
        return reply[:-1].decode().split("\t") if reply.endswith(b"\n") else list(map(index_terms, texts))
