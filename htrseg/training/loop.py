"""The one training loop."""

import math
import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.inputs import load_page
from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import OnnxEngine
from htrseg.models.learning import Task
from htrseg.models.torch_bridge import (
    check_agreement,
    export_graph,
    shapes_of,
    tensors_of,
)
from htrseg.training.data import Split, batches
from htrseg.training.hardware import Hardware
from htrseg.training.observer import Observer
from htrseg.training.optimiser import build_optimisers, rate_factor
from htrseg.training.recipe import Recipe
from htrseg.training.run_folder import RunFolder

_STEPS_A_RECORD = 50
_SECONDS_A_STATE = 60
_MOST_TIME_VALIDATING = 0.2


@dataclass
class Standing:
    step: int = 0
    seconds: float = 0.0
    validation_seconds: float = 0.0
    """What the last validation took."""
    before: float | None = None
    best: float | None = None
    best_step: int = 0


class Loop:
    def __init__(
        self,
        task: Task,
        network: nn.Module,
        recipe: Recipe,
        split: Split,
        provenance: dict[str, Any],
        hardware: Hardware,
        folder: RunFolder,
        observer: Observer,
    ) -> None:
        self._task, self._recipe, self._split = task, recipe, split
        self._provenance, self._hardware = provenance, hardware
        self._folder, self._observer = folder, observer
        self.standing = Standing()
        # The graph holds no weights, so one export serves every save, and fails early if at all.
        self._example = task.batch(np.random.default_rng(recipe.seed))["images"][:1]
        self._graph = export_graph(network, self._example, task.free_axes)
        self._network = network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if recipe.start and recipe.freeze_norms:
            for module in network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()
        self._prepared = hardware.accelerator.prepare(self._network)
        self._optimisers = build_optimisers(self._network, recipe.optimiser, hardware.dtype)

    def restore(self, state: dict[str, Any]) -> None:
        self.standing = Standing(**state["standing"])
        self._network.load_state_dict(state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def run(self) -> Standing:
        recipe, standing, hardware = self._recipe, self.standing, self._hardware
        if recipe.start and standing.before is None:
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
            if validate or standing.seconds > saved + _SECONDS_A_STATE:
                self._save_state()
                saved = standing.seconds
        check_agreement(self._network.eval(), self._model(), self._example)
        return standing

    def _progress(self) -> float:
        if self._recipe.epochs:
            return self.standing.step / math.ceil(self._recipe.epochs * self._task.steps_per_epoch)
        budget = 60 * self._recipe.minutes
        last_validation = min(self.standing.validation_seconds, _MOST_TIME_VALIDATING * budget)
        return self.standing.seconds / (budget - last_validation)

    def _validation_is_due(self, previous: float, progress: float) -> bool:
        count = self._recipe.validations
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
        hardware.accelerator.clip_grad_norm_(self._network.parameters(), 2.0)
        peak = settings.rate if self._recipe.start else settings.scratch_rate
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = peak * rate_factor(progress, settings)
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    def _forward(self, images: Tensor) -> Tensor:
        dtype = self._hardware.dtype
        with torch.autocast(self._hardware.device.type, dtype, enabled=dtype != torch.float32):
            return self._prepared(images).float()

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
        # The loaders' cores stand idle meanwhile, and a CPU meets new image sizes at no cost.
        engine = OnnxEngine(model, max(torch.get_num_threads(), self._hardware.loaders))
        score = task.validate(engine, map(load_page, self._split.val))
        standing.validation_seconds = time.monotonic() - began

        sign = 1 if task.higher_is_better else -1
        gain = math.inf if standing.best is None else sign * (score - standing.best)
        # A tie goes to the longer training, but not against the starting weights.
        improved = gain > 0 or (gain == 0 and standing.best_step > 0)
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
        return ModelFile(
            self._recipe.architecture,
            self._task.settings,
            tensors_of(self._network),
            shapes_of(self._network),
            self._graph,
            self._provenance,
        )

    def _save_state(self) -> None:
        self._folder.save_state(
            {
                "standing": asdict(self.standing),
                "settings": self._task.settings,
                "provenance": self._provenance,
                "network": self._network.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            }
        )
