"""Adam with clipping, and a running average of the weights, in a form that a checkpoint can hold."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from crowdspan.errors import CrowdspanError
from crowdspan.tagger.settings import Settings
from crowdspan.tagger.storage import Weights, trained_weights

_WARM_UP = 0.08
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def peak_rate(weight_name: str, settings: Settings) -> float:
    if "_adapter." in weight_name:
        return settings.learning_rate / settings.adapter_slowdown
    if weight_name == "annotators":
        return settings.learning_rate * settings.annotator_speedup
    is_pretrained = settings.finetune and weight_name.startswith("encoder.")
    return settings.encoder_learning_rate if is_pretrained else settings.learning_rate


class Optimiser:
    def __init__(self, module: nn.Module, settings: Settings, steps_per_epoch: int, *, slowdown: float) -> None:
        self.weights = trained_weights(module)
        self._settings = settings
        # Noisy labels make single steps swing, so the model that is scored and kept is an average of recent ones.
        self._horizon = settings.averaging * steps_per_epoch
        self.average = {name: weight.detach().clone() for name, weight in self.weights.items() if self._horizon > 1}
        groups: dict[float, list[nn.Parameter]] = {}
        for name, weight in self.weights.items():
            groups.setdefault(peak_rate(name, settings) / slowdown, []).append(weight)
        self._adam = torch.optim.Adam([{"params": group, "peak": rate} for rate, group in groups.items()], fused=True)

    def step(self, number: int, total: int) -> None:
        """Apply the gradients as step `number`, from 0, of a stage that has `total`."""
        norm = nn.utils.clip_grad_norm_(self.weights.values(), self._settings.clip)
        if not norm.isfinite():
            raise CrowdspanError("training diverged; lower the rate with --set learning_rate=0.0003")
        factor = 1.0
        if self._settings.schedule == "linear":
            factor = min((number + 1) / (_WARM_UP * total), (total - number) / ((1 - _WARM_UP) * total), 1.0)
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * factor
        self._adam.step()
        self._adam.zero_grad()
        share = 1 / min(max(self._horizon, 1), 1 + number / 4)
        for name, average in self.average.items():
            average.lerp_(self.weights[name].detach(), share)

    def state(self) -> dict[str, Mapping[str, Tensor]]:
        stepped = {name: self._adam.state[w] for name, w in self.weights.items() if self._adam.state.get(w)}
        moments = {moment: {name: state[moment] for name, state in stepped.items()} for moment in _MOMENTS}
        return {"weights": self.weights, "average": self.average, **moments}

    def load(self, groups: Mapping[str, Weights]) -> None:
        for name, weight in self.weights.items():
            weight.detach().copy_(groups["weights"][name])
            if self.average:
                self.average[name].copy_(groups["average"][name])
            if name in groups.get("step", ()):
                self._adam.state[weight] = {moment: groups[moment][name].to(weight.device) for moment in _MOMENTS}
