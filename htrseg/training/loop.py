"""The one training loop. Every rank runs it, and only the first writes."""

import math
import time
import warnings
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import OnnxEngine
from htrseg.models.learning import Task
from htrseg.models.torch_bridge import (
    Placed,
    autocast,
    check_agreement,
    export_graph,
    own_state,
    tensors_of,
)
from htrseg.training.data import Examples, batches
from htrseg.training.hardware import Hardware
from htrseg.training.observer import Observer
from htrseg.training.optimiser import build_optimisers
from htrseg.training.parts import Parts
from htrseg.training.recipe import Recipe
from htrseg.training.run_folder import RunFolder
from htrseg.training.schedule import Schedule, Standing

_STEPS_A_RECORD = 50
_SECONDS_A_STATE = 60


class Loop:
    def __init__(
        self,
        task: Task,
        network: nn.Module,
        recipe: Recipe,
        parts: Parts,
        validation: Examples,
        provenance: dict[str, Any],
        hardware: Hardware,
        folder: RunFolder,
        observer: Observer,
    ) -> None:
        self._task, self._recipe, self._parts, self._validation = task, recipe, parts, validation
        self._provenance, self._hardware, self._ranks = provenance, hardware, hardware.ranks
        self._folder, self._observer = folder, observer
        self._schedule = Schedule(recipe, parts.batches_per_epoch, Standing())
        graph = b""
        if task.free_axes is not None and self._ranks.leads:
            # It holds no weights, so one export serves every save, and fails early if at all.
            self._example = parts.draws[0](np.random.default_rng(recipe.seed))["images"][:1]
            graph = export_graph(network, self._example, task.free_axes)
        self._graph = self._ranks.agree(graph)
        self._network = network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._set_training()
        self._together = self._network
        if self._ranks.size > 1:
            warnings.filterwarnings("ignore", "Grad strides do not match")  # in axes of size 1
            idle = getattr(network, "has_idle_parts", False)
            self._together = DistributedDataParallel(self._network, find_unused_parameters=idle)
        self._optimisers = build_optimisers(self._network, recipe.optimiser, hardware.dtype)

    def restore(self, state: dict[str, Any]) -> None:
        self._schedule.standing = Standing(**state["standing"])
        self._network.load_state_dict(self._network.state_dict() | state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def run(self) -> Standing:
        recipe, schedule, standing = self._recipe, self._schedule, self._schedule.standing
        if (recipe.start or recipe.base) and standing.before is None:
            schedule.begin(self._validate(), self._task.higher_is_better)
            if getattr(self._task, "outgrows_start", False):
                standing.best = None  # The score does not show what the start has yet to learn.
        self._save_state()
        stream = batches(self._parts.draws, recipe.seed, standing.step, self._hardware)
        began, saved, losses = time.monotonic() - standing.seconds, standing.seconds, []
        if schedule.progress >= 1:
            self._observer.say("This run is complete; a larger --minutes or --epochs extends it.")
        while (previous := schedule.progress) < 1:
            losses.append(self._step(next(stream)))
            standing.step += 1
            standing.batches += self._parts.count
            standing.seconds = self._ranks.agree(time.monotonic() - began)
            self._observer.progress("Training", min(schedule.progress, 1))
            validate = schedule.validation_is_due(previous)
            if validate or standing.step % _STEPS_A_RECORD == 0:
                self._record(losses, previous)
                losses.clear()
            if validate:
                self._validate()
                standing.seconds = self._ranks.agree(time.monotonic() - began)
            if validate or standing.seconds > saved + _SECONDS_A_STATE:
                self._save_state()
                saved = standing.seconds
        if self._graph and self._ranks.leads:
            check_agreement(self._network.eval(), self._model(), self._example)
        return standing

    def _set_training(self) -> None:
        self._network.train()
        if self._recipe.start and self._recipe.freeze_norms:
            for module in self._network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()

    def _step(self, some: list[dict[str, Tensor]]) -> Tensor:
        """This rank's share of the step's loss."""
        device = self._hardware.device
        losses: list[Tensor] = []
        for part, share, batch in zip(self._parts.draws, self._parts.shares, some, strict=True):
            torch.manual_seed(hash((self._recipe.seed, self._schedule.standing.step, part)))
            batch = {key: value.to(device, non_blocking=True) for key, value in batch.items()}
            more = self._ranks.size > 1 and len(losses) + 1 < len(some)
            with self._together.no_sync() if more else nullcontext():
                loss = share * self._task.loss(self._forward, batch)
                (loss * self._ranks.size).backward()  # The ranks' gradients are averaged.
            losses.append(loss.detach())
        nn.utils.clip_grad_norm_(self._network.parameters(), self._recipe.optimiser.clip)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._schedule.rate
            optimiser.step()
            optimiser.zero_grad()
        return torch.stack(losses).sum()

    def _forward(self, *inputs: Any) -> Any:
        with autocast(self._hardware.device, self._hardware.dtype):
            output = self._together(*inputs)
        if isinstance(output, dict):
            return {name: value.float() for name, value in output.items()}
        return output.float()

    def _record(self, losses: list[Tensor], progress: float) -> None:
        loss = sum(self._ranks.gather(torch.stack(losses).mean().item()))
        if not math.isfinite(loss):
            raise InputError("the loss is no longer finite: lower the optimiser's rate")
        self._log(progress=progress, loss=loss, rate=self._optimisers[0].param_groups[0]["lr"])

    def _validate(self) -> float:
        task, schedule, standing = self._task, self._schedule, self._schedule.standing
        began = time.monotonic()
        self._observer.progress("Validating", min(schedule.progress, 1))
        if self._ranks.size > 1:  # Each rank's last batch has moved its norms' statistics.
            for buffer in self._network.buffers():
                torch.distributed.broadcast(buffer, 0)
        model = self._model()
        engine: Any = Placed(self._network.eval(), self._hardware.dtype, torch.get_num_threads())
        if self._graph:
            # The loaders' cores stand idle meanwhile, and a CPU meets new image sizes at no cost.
            engine = OnnxEngine(model, max(torch.get_num_threads(), self._hardware.loaders))
        shares = self._ranks.gather([task.count(engine, page) for page in self._validation])
        score = task.score(shares[0][0].total(counts for share in shares for counts in share))
        self._set_training()
        standing.validation_seconds = self._ranks.agree(time.monotonic() - began)

        sign = 1 if task.higher_is_better else -1
        gain = math.inf if standing.best is None else sign * (score - standing.best)
        # A tie goes to the longer training, but not against the starting weights.
        improved = gain > 0 or (gain == 0 and standing.best_step > 0)
        if improved:
            standing.best, standing.best_step = score, standing.step
            minutes = round(standing.seconds / 60, 1)
            model.provenance["runs"][-1] |= {"steps": standing.step, "minutes": minutes}
            model.provenance["validation"] = {task.metric: round(score, 4)}
        self._log(**{task.metric.lower(): score})
        if self._ranks.leads:
            if improved:
                self._folder.save_best(model)
            self._folder.plot(task.metric)
        self._observer.say(
            f"Epoch {schedule.epoch:.1f}, {standing.seconds / 60:.1f} min: "
            f"{task.metric} {score:.4f}{', saved' if improved else ''}"
        )
        if consequence := schedule.note(gain > 0):
            self._observer.say(consequence)
        return score

    def _log(self, **values: float) -> None:
        standing, epoch = self._schedule.standing, self._schedule.epoch
        if self._ranks.leads:
            seconds = round(standing.seconds, 1)
            self._folder.log(step=standing.step, epoch=epoch, seconds=seconds, **values)

    def _model(self) -> ModelFile:
        tensors = tensors_of(self._network)
        shapes = {name: list(tensor.shape) for name, tensor in tensors.items()}
        architecture, settings = self._recipe.architecture, self._task.settings
        language = getattr(self._task, "language", {})
        return ModelFile(
            architecture,
            settings,
            tensors,
            shapes,
            self._graph,
            self._provenance,
            language=language,
        )

    def _save_state(self) -> None:
        if self._ranks.leads:
            self._folder.save_state(
                {
                    "standing": asdict(self._schedule.standing),
                    "settings": self._task.settings,
                    "provenance": self._provenance,
                    "network": own_state(self._network),
                    "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
                }
            )
