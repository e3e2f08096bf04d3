"""Time `predict` beside transformers' pipeline and ONNX Runtime in int8, in one run, on the OEI test sentences.

python -m benchmarks.taggers.prediction_speed --data DIR --model FOLD_0_MODEL

The peers have the same encoder under a linear head, and so do less than crowdspan. Needs onnx and onnxruntime.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from benchmarks.taggers.protocols import oei_two_fold
from crowdspan import load
from crowdspan.metrics.scores import exact_f1

BATCH = 32
_ONNX_BATCH = 16
Run = Callable[[Sequence[str]], object]


def pipeline(encoder: str) -> Run:
    model = transformers.AutoModelForTokenClassification.from_pretrained(encoder, num_labels=5)
    tag = transformers.pipeline("token-classification", model, tokenizer=encoder, aggregation_strategy="simple")
    return lambda texts: tag(list(texts), batch_size=BATCH)


def onnx_int8(encoder: str, folder: Path) -> Run:
    """Fused, dynamically quantised, and given batches sorted by length. It stops at the tags, and builds no spans."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        encoder, num_labels=5, attn_implementation="eager", return_dict=False
    )
    names, example = ["input_ids", "attention_mask"], tokenizer(["你好", "今天很好"], padding=True, return_tensors="pt")
    axes = {name: {0: "batch", 1: "length"} for name in names}
    inputs = tuple(example[name] for name in names)
    torch.onnx.export(model.eval(), inputs, folder / "plain.onnx", input_names=names, dynamic_axes=axes, dynamo=False)
    heads, size = model.config.num_attention_heads, model.config.hidden_size
    fused = optimize_model(str(folder / "plain.onnx"), "bert", heads, size, opt_level=0)
    fused.save_model_to_file(str(folder / "fused.onnx"))
    options = {"DefaultTensorType": 1}
    quantize_dynamic(folder / "fused.onnx", folder / "int8.onnx", per_channel=True, extra_options=options)
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(folder / "int8.onnx", settings)

    def run(texts: Sequence[str]) -> object:
        rows = sorted(tokenizer(list(texts))["input_ids"], key=len)
        tags = []
        for start in range(0, len(rows), _ONNX_BATCH):
            batch = tokenizer.pad({"input_ids": rows[start : start + _ONNX_BATCH]}, return_tensors="np")
            tags.append(session.run(None, {name: batch[name].astype(np.int64) for name in names})[0].argmax(2))
        return tags

    return run


def timed(run: Run, texts: Sequence[str]) -> tuple[float, object]:
    """Sentences a second after a warm-up, and the result."""
    run(texts[:4])
    started = time.perf_counter()
    result = run(texts)
    return len(texts) / (time.perf_counter() - started), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True, help="trained on fold 0 of the two-fold protocol")
    arguments = parser.parse_args()
    protocol = oei_two_fold(arguments.data)
    gold = protocol.folds[0].test
    texts = [item.text for item in gold]

    rows = [("transformers' pipeline, float32", timed(pipeline(protocol.encoder), texts)[0], "")]
    with tempfile.TemporaryDirectory() as folder:
        rows.append(("ONNX Runtime, int8", timed(onnx_int8(protocol.encoder, Path(folder)), texts)[0], ""))
    for precision in ("float32", "bfloat16", "int8"):
        tagger = load(arguments.model, device="cpu", precision=precision)
        pace, found = timed(tagger.predict, texts)
        f1 = exact_f1((ours.spans, theirs.spans) for ours, theirs in zip(found, gold, strict=True))
        rows.append((f"crowdspan, {precision}", pace, f"{100 * f1:.2f}"))

    config = tagger.pretrained.model.config
    pieces = np.mean([sum(len(window.ids) for window in text.windows) for text in tagger.splitter.split(gold)])
    layer = 2 * config.hidden_size * (4 * config.hidden_size + 2 * config.intermediate_size)
    work = pieces * config.num_hidden_layers * layer / 1e9
    print(f"{len(texts):,} sentences of {pieces:.1f} pieces, {torch.get_num_threads()} threads\n")
    print("| | sentences a second | times the pipeline | encoder GFLOP/s | exact F1 |\n|---|---|---|---|---|")
    for name, pace, f1 in rows:
        print(f"| {name} | {pace:.1f} | {pace / rows[0][1]:.1f} | {pace * work:.0f} | {f1} |")


if __name__ == "__main__":
    main()
