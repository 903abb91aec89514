"""The one training loop."""

import math
import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from accelerate.utils import convert_to_fp32
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import OnnxEngine
from htrseg.models.learning import Task
from htrseg.models.torch_bridge import (
    autocast,
    check_agreement,
    export_graph,
    own_state,
    tensors_of,
)
from htrseg.training.data import Examples, batches
from htrseg.training.hardware import Hardware
from htrseg.training.observer import Observer
from htrseg.training.optimiser import build_optimisers, rate_factor
from htrseg.training.recipe import Recipe
from htrseg.training.run_folder import RunFolder

_STEPS_A_RECORD = 50
_SECONDS_A_STATE = 60
_MOST_TIME_VALIDATING = 0.2
_MOST_VALIDATIONS = 100


@dataclass
class Standing:
    step: int = 0
    seconds: float = 0.0
    validation_seconds: float = 0.0
    """What the last validation took."""
    before: float | None = None
    best: float | None = None
    best_step: int = 0
    in_vain: int = 0
    """Validations since the last gain, or since the rate was lowered."""
    lowered: bool = False


class Loop:
    def __init__(
        self,
        task: Task,
        network: nn.Module,
        recipe: Recipe,
        validation: Examples,
        provenance: dict[str, Any],
        hardware: Hardware,
        folder: RunFolder,
        observer: Observer,
    ) -> None:
        self._task, self._recipe, self._validation = task, recipe, validation
        self._provenance, self._hardware = provenance, hardware
        self._folder, self._observer = folder, observer
        self.standing = Standing()
        self._graph = b""
        if task.free_axes is not None:
            # It holds no weights, so one export serves every save, and fails early if at all.
            self._example = task.batch(np.random.default_rng(recipe.seed))["images"][:1]
            self._graph = export_graph(network, self._example, task.free_axes)
        self._network = network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._set_training()
        self._prepared = hardware.accelerator.prepare(self._network)
        self._optimisers = build_optimisers(self._network, recipe.optimiser, hardware.dtype)

    def restore(self, state: dict[str, Any]) -> None:
        self.standing = Standing(**state["standing"])
        self._network.load_state_dict(self._network.state_dict() | state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def run(self) -> Standing:
        recipe, standing, hardware = self._recipe, self.standing, self._hardware
        if (recipe.start or recipe.base) and standing.before is None:
            standing.before = self._validate()
        self._save_state()
        stream = batches(self._task, recipe.seed, standing.step, hardware.loaders, hardware.is_gpu)
        began, saved, losses = time.monotonic() - standing.seconds, standing.seconds, []
        if (progress := self._progress()) >= 1:
            self._observer.say("This run is complete; a larger --minutes or --epochs extends it.")
        while progress < 1:
            losses.append(self._step(next(stream), progress))
            standing.step += 1
            standing.seconds = time.monotonic() - began
            previous, progress = progress, self._progress()
            self._observer.progress("Training", min(progress, 1))
            validate = progress >= 1 or self._validation_is_due(previous, progress)
            if validate or standing.step % _STEPS_A_RECORD == 0:
                self._record(losses, previous)
                losses.clear()
            if validate:
                self._validate()
                progress = 1 if self._out_of_patience() else progress
            if validate or standing.seconds > saved + _SECONDS_A_STATE:
                self._save_state()
                saved = standing.seconds
        if self._graph:
            check_agreement(self._network.eval(), self._model(), self._example)
        return standing

    def _set_training(self) -> None:
        self._network.train()
        if self._recipe.start and self._recipe.freeze_norms:
            for module in self._network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()

    def _out_of_patience(self) -> bool:
        """The first time that it runs out, the rate falls instead. The best score stands."""
        standing, patience = self.standing, self._recipe.patience
        if patience is None or standing.in_vain < patience:
            return False
        if standing.lowered:
            self._observer.say(f"No gain in {patience} validations: the run ends")
            return True
        self._observer.say(f"No gain in {patience} validations: the rate falls to a tenth")
        standing.in_vain, standing.lowered = 0, True
        return False

    def _progress(self) -> float:
        if self._recipe.epochs:
            return self.standing.step / math.ceil(self._recipe.epochs * self._task.steps_per_epoch)
        budget = 60 * self._recipe.minutes
        last_validation = min(self.standing.validation_seconds, _MOST_TIME_VALIDATING * budget)
        return self.standing.seconds / (budget - last_validation)

    def _validation_is_due(self, previous: float, progress: float) -> bool:
        count = self._recipe.validations or self._recipe.epochs or _MOST_VALIDATIONS
        if not self._recipe.epochs and self.standing.validation_seconds:
            time_for_them = _MOST_TIME_VALIDATING * 60 * self._recipe.minutes
            count = min(count, int(time_for_them / self.standing.validation_seconds))
        return int(progress * count) > int(previous * count)

    def _step(self, batch: dict[str, Tensor], progress: float) -> Tensor:
        hardware, settings = self._hardware, self._recipe.optimiser
        torch.manual_seed(hash((self._recipe.seed, self.standing.step)))
        batch = {key: value.to(hardware.device, non_blocking=True) for key, value in batch.items()}
        loss = self._task.loss(self._forward, batch)
        hardware.accelerator.backward(loss)
        hardware.accelerator.clip_grad_norm_(self._network.parameters(), settings.clip)
        peak = settings.rate if self._recipe.start else settings.scratch_rate or settings.rate
        peak *= 0.1 if self.standing.lowered else 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = peak * rate_factor(progress, settings)
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    def _forward(self, *inputs: Any) -> Any:
        with autocast(self._hardware.device, self._hardware.dtype):
            return convert_to_fp32(self._prepared(*inputs))

    def _record(self, losses: list[Tensor], progress: float) -> None:
        loss = torch.stack(losses).mean().item()
        if not math.isfinite(loss):
            raise InputError("the loss is no longer finite: lower the optimiser's rate")
        rate = self._optimisers[0].param_groups[0]["lr"]
        self._log(progress=progress, loss=loss, rate=rate)

    def _validate(self) -> float:
        task, standing, began = self._task, self.standing, time.monotonic()
        self._observer.progress("Validating", min(self._progress(), 1))
        model = self._model()
        engine: Any = (self._network.eval(), self._hardware.dtype)
        if self._graph:
            # The loaders' cores stand idle meanwhile, and a CPU meets new image sizes at no cost.
            engine = OnnxEngine(model, max(torch.get_num_threads(), self._hardware.loaders))
        counts = [task.count(engine, example) for example in self._validation]
        self._set_training()
        score = task.score(counts[0].total(counts))
        standing.validation_seconds = time.monotonic() - began

        sign = 1 if task.higher_is_better else -1
        gain = math.inf if standing.best is None else sign * (score - standing.best)
        # A tie goes to the longer training, but not against the starting weights.
        improved = gain > 0 or (gain == 0 and standing.best_step > 0)
        standing.in_vain = 0 if gain > 0 else standing.in_vain + 1
        if improved:
            standing.best, standing.best_step = score, standing.step
            minutes = round(standing.seconds / 60, 1)
            model.provenance["runs"][-1] |= {"steps": standing.step, "minutes": minutes}
            model.provenance["validation"] = {task.metric: round(score, 4)}
            self._folder.save_best(model)
        self._log(**{task.metric.lower(): score})
        self._observer.say(
            f"Epoch {standing.step / task.steps_per_epoch:.1f}, {standing.seconds / 60:.1f} min: "
            f"{task.metric} {score:.4f}{', saved' if improved else ''}"
        )
        return score

    def _log(self, **values: float) -> None:
        step, seconds = self.standing.step, round(self.standing.seconds, 1)
        self._folder.log(
            step=step, epoch=step / self._task.steps_per_epoch, seconds=seconds, **values
        )

    def _model(self) -> ModelFile:
        tensors = tensors_of(self._network)
        return ModelFile(
            self._recipe.architecture,
            self._task.settings,
            tensors,
            {name: list(tensor.shape) for name, tensor in tensors.items()},
            self._graph,
            self._provenance,
        )

    def _save_state(self) -> None:
        self._folder.save_state(
            {
                "standing": asdict(self.standing),
                "settings": self._task.settings,
                "provenance": self._provenance,
                "network": own_state(self._network),
                "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            }
        )
