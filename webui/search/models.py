"""Finds an embedding model: in a folder, among earlier downloads, or on the Hugging Face hub."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webui.core.errors import Refusal

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"

_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
# The names that publishers give the graph, int8 ones first.
_GRAPHS = tuple(
    f"{folder}{name}.onnx"
    for name in ("model_quantized", "model_quint8_avx2", "model_int8", "model")
    for folder in ("onnx/", "")
)


@dataclass(frozen=True, slots=True)
class Model:
    graph: Path
    tokenizer: Path
    pooling: Path

    @classmethod
    def in_folder(cls, folder: Path, name: str) -> "Model":
        graph = _graph_among([file for file in (*_GRAPHS, _TOKENIZER) if (folder / file).is_file()], name)
        return cls(folder / graph, folder / _TOKENIZER, folder / _POOLING)


def fetch(name: str, downloads: Path, progress: Callable[[int, int], None]) -> Model:
    """Asks the hub only for a model that is not here yet. `progress` gets bytes, and may raise to stop."""
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    class Meter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.arrived, self.expected = initial, total or 0

        def update(self, n: float | None = 1) -> None:
            self.arrived += int(n or 0)
            progress(self.arrived, self.expected)

    folder = downloads / name.replace("/", "--")
    with suppress(Refusal):
        return Model.in_folder(folder, name)
    progress(0, 0)
    try:
        files = HfApi(token=False).list_repo_files(name)
        graph = _graph_among(files, name)
        # The graph comes last, so a folder that has it is whole.
        for file in (_POOLING, _TOKENIZER, f"{graph}_data", graph):
            if file in files:
                hf_hub_download(name, file, local_dir=folder, token=False, tqdm_class=Meter)
    except Refusal:
        raise
    except Exception as error:
        # The hub's client lets its HTTP library's errors through, and that library differs between its versions.
        raise Refusal("search.download_failed", model=name, cause=str(error).strip().partition("\n")[0]) from error
    return Model.in_folder(folder, name)


def _graph_among(files: Collection[str], name: str) -> str:
    graph = next((graph for graph in _GRAPHS if graph in files), None)
    if graph is None or _TOKENIZER not in files:
        raise Refusal("search.not_a_model", model=name)
    return graph
