"""The program that turns texts into unit vectors with an ONNX model: `encoder.py GRAPH TOKENIZER POOLING`.

It is a process of its own because loading a model holds the interpreter for a second, which a turn cannot spare.
Each line in is `[number, text, tokens]` as JSON; each line out is the number and the vector's float32 bytes in hex.
It exits when its input closes.
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer


class Encoder:
    def __init__(self, graph: Path, tokenizer: Path, pooling: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One thread a text: the other cores are the user's.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._takes_first = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

    def vector(self, text: str, tokens: int) -> NDArray[np.float32]:
        """One text a run: an int8 model scales a batch as a whole, so company would change a text's vector."""
        ids = self._tokenizer.encode(text[: tokens * 8].encode(errors="replace").decode()).ids
        row = np.array([ids if len(ids) <= tokens else [*ids[: tokens - 1], ids[-1]]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._takes_first else output.mean(axis=0)
        return np.asarray(output / np.linalg.norm(output), dtype=np.float32)


def serve(encoder: Encoder) -> None:
    replying = threading.Lock()

    def answer(number: int, text: str, tokens: int) -> None:
        try:
            reply = encoder.vector(text, tokens).tobytes().hex()
        except Exception as error:  # noqa: BLE001 - ONNX Runtime's errors share no other base.
            reply = f"! {error!a}"
        with replying:
            print(number, reply, flush=True)

    # The server sends one entry at a time, so a message always finds a free thread.
    with ThreadPoolExecutor(3) as threads:
        for line in sys.stdin:
            threads.submit(answer, *json.loads(line))


if __name__ == "__main__":
    serve(Encoder(*map(Path, sys.argv[1:])))
