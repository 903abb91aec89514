"""What the training loop needs from a method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from htrseg.formats.model_file import ModelFile
from htrseg.imaging import Grey
from htrseg.models.engine import Engine
from htrseg.page import Page

Batch: TypeAlias = dict[str, NDArray[Any]]
Forward: TypeAlias = Callable[[Tensor], Tensor]
"""The network, at the run's precision inside and float32 outside."""


class Section(BaseModel):
    """A part of a recipe. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class Prepared:
    """A page in the form that a task learns from."""

    samples: Any
    lines: int
    left_out: int


class Task(Protocol):
    metric: str
    higher_is_better: bool
    free_axes: list[int]
    """The axes of the network's input that may have any size."""
    settings: dict[str, Any]
    steps_per_epoch: int

    def __init__(self, **sections: dict[str, Any]) -> None:
        """Check the recipe's `model` and `data` sections."""

    def prepare(self, page: Page, image: Grey) -> Prepared: ...

    def begin(
        self, pages: Sequence[Prepared], weights: Sequence[float], start: ModelFile | None
    ) -> tuple[nn.Module, list[str]]:
        """Take the training pages and how often to draw each; give the network, and remarks."""

    def batch(self, random: np.random.Generator) -> Batch:
        """It has `images` (B, H, W), and depends on nothing but the generator."""

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor: ...

    def validate(self, engine: Engine, pages: Iterable[tuple[Page, Grey]]) -> float: ...


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def shrink(image: Grey, scale: float) -> Grey:
    if scale >= 1:
        return image
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
