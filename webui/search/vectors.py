"""Entries' vectors in memory, and how close they are to a message. Needs the `semantic` extra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from webui.search.documents import shelf_number

Floats = NDArray[np.float32]
# Meanings, and the cosine of each with a message.
Cosines = tuple[NDArray[np.int64], Floats]

# As many rows as stay in the processor's cache once widened.
_CHUNK = 512
# Fewer entries than this cannot show what a usual one is like, so the small talk stands in.
_ENOUGH = 20


def packed(vector: bytes) -> bytes:
    """A byte a dimension. Only the direction matters, so the scale is dropped."""
    values = np.frombuffer(vector, np.float32)
    return bytes(np.rint(values * (127 / np.abs(values).max())).astype(np.int8))


class Bank:
    """One shelf's vectors. One thread adds; any may read meanwhile."""

    def __init__(self, width: int) -> None:
        self.known: set[int] = set()
        self._rows = (np.empty(0, np.int64), np.empty((0, width), np.int8), np.empty(0, np.float32))
        self._size = 0

    def add(self, vectors: dict[int, bytes]) -> None:
        start, end = self._size, self._size + len(vectors)
        if end > len(self._rows[0]):
            old, room = self._rows, end + end // 4
            self._rows = (np.resize(old[0], room), np.resize(old[1], (room, old[1].shape[1])), np.resize(old[2], room))
        meanings, matrix, lengths = self._rows
        meanings[start:end] = list(vectors)
        matrix[start:end] = np.frombuffer(b"".join(vectors.values()), np.int8).reshape(-1, matrix.shape[1])
        lengths[start:end] = np.linalg.norm(matrix[start:end].astype(np.float32), axis=1)
        self._size = end
        self.known.update(vectors)

    def cosines(self, vector: Floats) -> Cosines:
        size = self._size
        meanings, matrix, lengths = (column[:size] for column in self._rows)
        products = np.empty(size, np.float32)
        for start in range(0, size, _CHUNK):
            products[start : start + _CHUNK] = matrix[start : start + _CHUNK].astype(np.float32) @ vector
        return meanings.astype(np.int64), (products / lengths).astype(np.float32)


class SmallTalk:
    """Messages that need no memory. They also show what a cosine means, which differs from model to model."""

    def __init__(self, vectors: Sequence[bytes]) -> None:
        self.matrix = np.stack([np.frombuffer(vector, np.float32) for vector in vectors])
        self.width = int(self.matrix.shape[1])
        self.spread = float((self.matrix @ self.matrix.T)[np.triu_indices(len(vectors), 1)].std())


class Comparison:
    """One message against some shelves: the ranking's `Likeness`."""

    def __init__(self, shelves: dict[int, Cosines], idle: Floats, spread: float) -> None:
        meanings, cosines = zip(*shelves.values(), strict=True)
        self._meanings, self._cosines = np.concatenate(meanings), np.concatenate(cosines)
        self._shelves, self._idle, self._spread = shelves, idle, spread
        usual = self._cosines if len(self._cosines) >= _ENOUGH else np.concatenate([self._cosines, self._idle])
        self._mean, self._deviation = float(usual.mean()), float(usual.std()) or 1.0
        self._seen: dict[int, float] = {}

    @classmethod
    def of(cls, message: bytes, banks: dict[int, Bank], small_talk: SmallTalk) -> "Comparison":
        vector = np.frombuffer(message, np.float32)
        shelves = {shelf: bank.cosines(vector) for shelf, bank in banks.items()}
        return cls(shelves, np.sort(small_talk.matrix @ vector), small_talk.spread)

    def within(self, shelves: Sequence[str]) -> "Comparison | None":
        kept = {shelf: self._shelves[shelf] for shelf in map(shelf_number, shelves) if shelf in self._shelves}
        return Comparison(kept, self._idle, self._spread) if kept else None

    def nearest(self, limit: int) -> list[int]:
        limit = min(limit, len(self._cosines))
        return [int(meaning) for meaning in self._meanings[np.argpartition(self._cosines, -limit)[-limit:]]]

    def closeness(self, meanings: Sequence[int]) -> list[float]:
        rows = np.isin(self._meanings, meanings)
        self._seen.update(zip(self._meanings[rows].tolist(), self._cosines[rows].tolist(), strict=True))
        return [(self._seen.get(meaning, self._mean) - self._mean) / self._deviation for meaning in meanings]

    def knows(self, meaning: int) -> bool:
        return meaning in self._seen

    def lead(self, meaning: int) -> float:
        return (self._seen.get(meaning, self._mean) - float(self._idle[-3:].mean())) / self._spread

    def topicality(self) -> float:
        return (self._mean - float(self._idle.mean())) / self._spread
