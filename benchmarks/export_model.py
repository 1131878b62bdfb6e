"""Exports an embedding model to the folder layout that the `semantic_model` setting takes, with int8 weights.

For a model whose ONNX file is not at hand. Run it in an environment of its own:

    pip install torch transformers onnx onnxruntime
    python benchmarks/export_model.py ibm-granite/granite-embedding-97m-multilingual-r2 FOLDER
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel


class TokenVectors(torch.nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(source, attn_implementation="eager", dtype=torch.float32)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(name: str, folder: Path) -> None:
    source = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    for file in ("tokenizer.json", "config.json", "1_Pooling/config.json"):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, folder / file)
    (folder / "onnx").mkdir(exist_ok=True)
    tokens = torch.randint(10, 1000, (2, 200))
    mask = torch.ones_like(tokens)
    mask[1, 150:] = 0
    axes = {name: {0: "batch", 1: "tokens"} for name in ("input_ids", "attention_mask", "last_hidden_state")}
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch, "model.onnx")
        torch.onnx.export(
            TokenVectors(source).eval(),
            (tokens, mask),
            full,
            input_names=["input_ids", "attention_mask"],
            output_names=["last_hidden_state"],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        quantize_dynamic(full, folder / "onnx/model_quantized.onnx", per_channel=True, weight_type=QuantType.QUInt8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name on the Hugging Face hub")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    export(arguments.model, arguments.folder)
