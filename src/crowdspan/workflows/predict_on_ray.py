"""`crowdspan predict --ray`: a folder of files, shared out among the workers of a Ray cluster."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from crowdspan.errors import CrowdspanError, counted, notices, some_of
from crowdspan.formats import ReadOptions
from crowdspan.workflows.predict import Predictor, Request


class _Worker:
    """Loads the model once, and then tags a file at a time."""

    def __init__(self, request: Request, reading: ReadOptions | None, resume: bool) -> None:
        self._request, self._reading, self._resume = request, reading, resume
        self._predictor: Predictor | None = None

    def __call__(self, job: dict[str, Any]) -> dict[str, Any]:
        # One bad file must not cost the others their results, so its error travels back as data.
        try:
            self._predictor = self._predictor or Predictor(self._request)
            self._predictor.tag_file(Path(job["source"]), Path(job["output"]), self._reading, resume=self._resume)
        except CrowdspanError as error:
            return {"error": str(error)}
        return {"error": ""}


def predict_folder(
    request: Request,
    source: Path,
    output: Path,
    *,
    address: str,
    reading: ReadOptions | None = None,
    resume: bool = False,
) -> None:
    """Write NAME.jsonl under `output` for each file NAME under `source`. Every node must see the same paths."""
    source, output = source.resolve(), output.resolve()
    if not source.is_dir() or output.is_relative_to(source):
        raise CrowdspanError(f"with --ray, {source} must be a folder of files, and -o another folder outside it")
    names = [path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()]
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise CrowdspanError(f"{source} holds no files; check the path")
    jobs = [{"source": str(source / name), "output": f"{output / name}.jsonl"} for name in names]
    jobs = [job for job in jobs if not (resume and Path(job["output"]).exists())]
    request = replace(request, model=request.model.resolve())
    errors = _run(jobs, address, (request, reading, resume), on_gpu=request.device.startswith("cuda")) if jobs else []
    if errors:
        raise CrowdspanError(
            f"{len(errors)} of {counted(len(jobs), 'file')} failed, and --resume tries only those again: "
            f"{some_of(sorted(set(errors)), 3)}"
        )
    notices.info("Tagged %s into %s", counted(len(jobs), "file"), output)


def _run(jobs: list[dict[str, str]], address: str, arguments: tuple[Any, ...], *, on_gpu: bool) -> list[str]:
    try:
        import ray.data
    except ImportError:
        raise CrowdspanError('--ray needs Ray Data; in the checkout, run `pip install ".[ray]"`') from None
    try:
        ray.init(address, include_dashboard=False)
    except (ConnectionError, ValueError) as error:
        raise CrowdspanError(f"cannot reach Ray at {address} ({error}); --ray local starts one here") from error
    try:
        workers = min(len(jobs), max(int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 0)), 1))
        results = ray.data.from_items(jobs, override_num_blocks=len(jobs)).map(
            _Worker,
            fn_constructor_args=arguments,
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
            num_cpus=1,
            num_gpus=int(on_gpu),
        )
        return [row["error"] for row in results.iter_rows() if row["error"]]
    finally:
        ray.shutdown()
