"""Muon (Jordan et al., 2024) for hidden matrices and kernels, AdamW for the rest."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from htrseg.training.recipe import Optimiser

_MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    """Unlike torch's own, it takes convolution kernels, and treats equal shapes in one batch."""

    def __init__(
        self, parameters: list[nn.Parameter], weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for parameter in group["params"]:
            if parameter.grad is None:  # a part that this page had no truth for
                parameter.grad = torch.zeros_like(parameter)
            by_shape[parameter.shape].append(parameter)
        for shape, parameters in by_shape.items():
            gradients = torch.stack([parameter.grad for parameter in parameters]).flatten(2)
            state = self.state[parameters[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            nesterov = gradients.lerp(state["momentum"].lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
            updates = _orthogonal(nesterov, self._dtype).unflatten(2, shape[1:])
            # This size of update is AdamW's, so one rate serves both (Liu et al., 2025).
            rate = group["lr"] * 0.2 * max(gradients.shape[1:]) ** 0.5
            torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(parameters, updates.unbind(), alpha=-rate)


def _orthogonal(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring the singular values of (N, R, C) near 1 by Newton-Schulz iteration."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = (x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()


def build_optimisers(
    network: nn.Module, settings: Optimiser, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    learning = {
        n: parameter for n, parameter in network.named_parameters() if parameter.requires_grad
    }
    if settings.kind == "adamw":
        return [
            torch.optim.AdamW(learning.values(), weight_decay=settings.weight_decay, foreach=True)
        ]
    hidden: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    for name, parameter in learning.items():
        # First layers and depthwise kernels have one input channel.
        mixes = parameter.ndim > 1 and parameter.shape[1] > 1
        (hidden if mixes and not name.startswith("head") else rest).append(parameter)
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, foreach=True)
    return [Muon(hidden, settings.weight_decay, dtype), adam]


def rate_factor(progress: float, settings: Optimiser) -> float:
    """Up, level, then down to zero as progress goes from 0 to 1."""
    rising = (progress + 1e-4) / settings.warmup if settings.warmup else 1
    falling = (1 - progress) / settings.decay if settings.decay else 1
    if settings.cosine:
        falling = (1 - math.cos(math.pi * min(1, falling))) / 2
    return max(0, min(1, rising, falling))
