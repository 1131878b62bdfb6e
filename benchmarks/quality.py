"""Recall@5 of `search`, and what `context` adds unasked, on labelled sets. Each set is one home, each store a project.

python -m benchmarks.quality [FOLDER ...] [--model NAME_OR_FOLDER] [--basic-memory PROGRAM]
"""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import sets
from benchmarks.basic_memory import basic_memory
from benchmarks.scan import scan
from benchmarks.server import Server, scratch_home, serving
from benchmarks.sets import Ask, Record
from benchmarks.timing import print_table
from webui.store.entry import Layer, MemoryFile, Scope
from webui.store.parser import parse

Stores = dict[str, list[Record]]


def measure(folder: Path, model: str | None, peer: Path | None) -> dict[str, str]:
    stores: Stores = {}
    for record in sets.records(folder):
        stores.setdefault(record.store, []).append(record)
    asks = sets.asks(folder)
    with scratch_home() as home:
        for name, records in stores.items():
            home.add_logs(name, ((date.fromisoformat(record.date), record.text) for record in records))

        def scanned(ask: Ask) -> list[str]:
            found = scan(home.folder(ask.store), ask.text)
            return [[r.id for r in stores[ask.store] if r.date == path.stem][place] for path, place in found]

        figures = {"Recall@5, keyword scan": _recall(asks, scanned)}
        if peer:
            texts = {name: [record.text for record in records] for name, records in stores.items()}
            with basic_memory(peer, texts) as other:
                figures["Recall@5, basic-memory (text search)"] = _recall(
                    asks, lambda ask: [stores[ask.store][place].id for place in other.search(ask.store, ask.text)]
                )
        with serving(home) as server:
            figures |= _ours(server, stores, asks, "")
            if model:
                home.configure(semanticEnabled=True, semanticModel=model)
                _wait_for_vectors(server)
                figures |= _ours(server, stores, asks, ", with embeddings")
    return figures


def _ours(server: Server, stores: Stores, asks: Sequence[Ask], variant: str) -> dict[str, str]:
    cwd = {name: server.home.project(name) for name in stores}
    labels = _labels(server, stores)

    def labelled(ask: Ask, entries: Iterable[Any]) -> list[str]:
        return [labels[ask.store].get(entry["id"], "") for entry in entries]

    def searched(scope: str) -> Callable[[Ask], list[str]]:
        return lambda ask: labelled(
            ask, server.post("search", cwd=cwd[ask.store], query=ask.text, limit=5, scope=scope)["hits"]
        )

    briefed, noted, silent = [], [], []
    for ask in (ask for ask in asks if ask.relevant or ask.is_off_topic):
        session = {"cwd": cwd[ask.store], "session": f"{ask.store} {ask.id}{variant}"}
        briefing = server.post("context", **session)
        note = server.post("context", **session, message=ask.text, visible=[briefing["id"]])
        if ask.relevant:
            briefed.append(not set(ask.relevant).isdisjoint(labelled(ask, briefing["entries"] + note["entries"])))
            noted.append(not set(ask.relevant).isdisjoint(labelled(ask, note["entries"])))
        else:
            silent.append(not note["text"])
    return {
        f"**Recall@5{variant}**": _recall(asks, searched("project")),
        f"Recall@5, searching all projects{variant}": _recall(asks, searched("all")),
        f"Unasked: needed entry in the briefing or the note{variant}": _percent(briefed),
        f"Unasked: needed entry in the note{variant}": _percent(noted),
        f"Unasked: off-topic messages that get nothing{variant}": _percent(silent),
    }


def _labels(server: Server, stores: Stores) -> dict[str, dict[str, str]]:
    """For each store, the set's id of each of our ids. Lines keep their order within a day."""
    labels: dict[str, dict[str, str]] = {name: {} for name in stores}
    for name, records in stores.items():
        folder = server.home.folder(name)
        for path in folder.glob("*-*-*.md"):
            file = MemoryFile(path, folder.name, Scope.PROJECT, Layer.LOG, date.fromisoformat(path.stem))
            ours = [entry.id for entry in parse(path.read_text(encoding="utf-8"), file).entries]
            labels[name].update(zip(ours, (r.id for r in records if r.date == path.stem), strict=True))
    return labels


def _wait_for_vectors(server: Server) -> None:
    while "Search by meaning: ready" not in (status := server.tool("memory_status", str(server.home.user))):
        if "Search by meaning: not working" in status:
            raise RuntimeError(status)
        time.sleep(0.5)


def _recall(asks: Sequence[Ask], search: Callable[[Ask], list[str]]) -> str:
    return _percent([len(set(ask.relevant) & set(search(ask))) / len(ask.relevant) for ask in asks if ask.relevant])


def _percent(values: Sequence[float]) -> str:
    return f"{100 * fmean(values):.1f}" if values else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[sets.OWN], help="a set, or a folder of sets")
    parser.add_argument("--model", help="also measure with this embedding model")
    parser.add_argument("--basic-memory", type=Path, help="its program, to measure it too")
    arguments = parser.parse_args()
    folders = [corpus.parent for folder in arguments.folders for corpus in sorted(folder.rglob("corpus.jsonl"))]
    if not folders:
        parser.error("no corpus.jsonl in those folders")
    model = (
        str(Path(arguments.model).resolve()) if arguments.model and Path(arguments.model).is_dir() else arguments.model
    )
    columns = [measure(folder, model, arguments.basic_memory) for folder in folders]
    print_table(["%", *(f.name for f in folders)], ([row, *(column[row] for column in columns)] for row in columns[0]))


if __name__ == "__main__":
    main()
