"""Other engines on the same encoder under a linear head. They stop at the tags, and so do less than crowdspan."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import openvino
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic, quantize_static
from onnxruntime.transformers.optimizer import optimize_model

from crowdspan.tagger.hardware import int8_pairs_saturate

Run = Callable[[Sequence[str]], object]
_PIPELINE_BATCH, _BATCH = 32, 16
_INPUTS = ["input_ids", "attention_mask"]


def pipeline(encoder: str) -> Run:
    model = transformers.AutoModelForTokenClassification.from_pretrained(encoder, num_labels=5)
    tag = transformers.pipeline("token-classification", model, tokenizer=encoder, aggregation_strategy="simple")
    return lambda texts: tag(list(texts), batch_size=_PIPELINE_BATCH)


class Exported:
    """The encoder as an ONNX graph in `folder`, which the engines quantise and feed with batches sorted by length."""

    def __init__(self, encoder: str, folder: Path) -> None:
        self._folder, self._plain = folder, folder / "plain.onnx"
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            encoder, num_labels=5, attn_implementation="eager", return_dict=False
        )
        self._config = model.config
        example = tuple(map(torch.from_numpy, next(self._batches(["你好", "今天很好"])).values()))
        axes = {name: {0: "batch", 1: "length"} for name in _INPUTS}
        torch.onnx.export(model.eval(), example, self._plain, input_names=_INPUTS, dynamic_axes=axes, dynamo=False)
        self._weights = {"per_channel": True, "reduce_range": int8_pairs_saturate()}
        onnxruntime.disable_telemetry_events()

    def on_onnx_runtime(self) -> Run:
        """Fused, and dynamically quantised."""
        fused, quantised = self._folder / "fused.onnx", self._folder / "dynamic.onnx"
        heads, size = self._config.num_attention_heads, self._config.hidden_size
        optimize_model(str(self._plain), "bert", heads, size, opt_level=0).save_model_to_file(str(fused))
        quantize_dynamic(fused, quantised, extra_options={"DefaultTensorType": 1}, **self._weights)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(quantised, settings)
        return lambda texts: [session.run(None, batch)[0].argmax(2) for batch in self._batches(texts)]

    def on_openvino(self, samples: Sequence[str]) -> Run:
        """Statically quantised, on the ranges that `samples` reach."""
        quantised = self._folder / "static.onnx"
        options = {"MatMulConstBOnly": True, "OpTypesToExcludeOutputQuantization": ["MatMul"]}
        quantize_static(
            self._plain,
            quantised,
            _Calibration(self._batches(samples)),
            op_types_to_quantize=["MatMul"],
            activation_type=onnxruntime.quantization.QuantType.QUInt8,
            extra_options=options,
            **self._weights,
        )
        model = openvino.Core().compile_model(quantised, "CPU", {"INFERENCE_NUM_THREADS": torch.get_num_threads()})
        return lambda texts: [model(batch)[0].argmax(2) for batch in self._batches(texts)]

    def _batches(self, texts: Sequence[str]) -> Iterator[dict[str, Any]]:
        rows = sorted(self._tokenizer(list(texts))["input_ids"], key=len)
        for start in range(0, len(rows), _BATCH):
            batch = self._tokenizer.pad({"input_ids": rows[start : start + _BATCH]}, return_tensors="np")
            yield {name: batch[name].astype(np.int64) for name in _INPUTS}


class _Calibration(onnxruntime.quantization.CalibrationDataReader):
    def __init__(self, batches: Iterator[dict[str, Any]]) -> None:
        self._batches = batches

    def get_next(self) -> dict[str, Any] | None:
        return next(self._batches, None)
