"""Chooses the device, the precision and the number of loader processes."""

from dataclasses import dataclass

import torch
from accelerate import Accelerator

from htrseg.batch.machine import default_workers
from htrseg.models.engine import resolve_devices
from htrseg.models.torch_bridge import has_bf16
from htrseg.training.recipe import Recipe


@dataclass(frozen=True)
class Hardware:
    accelerator: Accelerator
    dtype: torch.dtype
    loaders: int

    @property
    def device(self) -> torch.device:
        return self.accelerator.device

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"


def choose_hardware(recipe: Recipe, device: str | None) -> Hardware:
    chosen = torch.device(resolve_devices(device)[0])
    gpu = chosen.type == "cuda"
    if gpu:
        torch.cuda.set_device(chosen)
    half = has_bf16(chosen) if recipe.precision == "auto" else recipe.precision == "bf16"
    loaders = recipe.loaders
    if loaders is None:
        loaders = min(default_workers(["cpu"]) - 1, 12) if gpu else 0
    # Accelerate fixes its precision once for a process, so each run does its own autocasting.
    return Hardware(Accelerator(cpu=not gpu), torch.bfloat16 if half else torch.float32, loaders)
