"""Chooses the precision and the number of loader processes."""

from dataclasses import dataclass

import torch

from htrseg.batch.machine import default_workers
from htrseg.models.torch_bridge import has_bf16
from htrseg.training.ranks import Ranks
from htrseg.training.recipe import Recipe


@dataclass(frozen=True)
class Hardware:
    ranks: Ranks
    dtype: torch.dtype
    loaders: int

    @property
    def device(self) -> torch.device:
        return self.ranks.device

    def __str__(self) -> str:
        processes = f", {self.ranks.size} processes" if self.ranks.size > 1 else ""
        return f"{self.device}, {str(self.dtype).removeprefix('torch.')}{processes}"


def choose_hardware(recipe: Recipe, ranks: Ranks) -> Hardware:
    half = has_bf16(ranks.device) if recipe.precision == "auto" else recipe.precision == "bf16"
    loaders = recipe.loaders
    if loaders is None:
        spare = default_workers(["cpu"]) // ranks.on_this_node - 1
        loaders = max(0, min(spare, 12)) if ranks.device.type == "cuda" else 0
    return Hardware(ranks, torch.bfloat16 if half else torch.float32, loaders)
