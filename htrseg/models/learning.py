"""What the training loop needs from a method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from htrseg.formats.model_file import ModelFile
from htrseg.imaging import Grey, Mask, Scan
from htrseg.metrics import LineCounts, count_lines
from htrseg.metrics.counts import Counts
from htrseg.models.interfaces import Segmenter
from htrseg.page import Page, Region

Batch: TypeAlias = dict[str, NDArray[Any]]
Forward: TypeAlias = Callable[..., Any]
"""The network, at the run's precision inside and float32 outside."""


class Section(BaseModel):
    """A part of a recipe. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class StoredThresholds(Section):
    score: float = Field(ge=0, le=1)
    nms: float = Field(ge=0, le=1)


@dataclass(frozen=True)
class Example:
    """A page with its truth."""

    page: Page
    scan: Scan
    ink: Mask | None = None


@dataclass(frozen=True)
class Prepared:
    """A page in the form that a task learns from."""

    samples: Any
    """None if the page has nothing to teach."""
    lines: int = 0
    left_out: int = 0


class Task(Protocol):
    metric: str
    higher_is_better: bool
    needs: frozenset[Literal["lines", "ink"]]
    """The truth that it learns from."""
    free_axes: list[int] | None
    """The axes of the ONNX graph's input that may have any size; None if it has no graph."""
    settings: dict[str, Any]
    steps_per_epoch: int

    def __init__(self, **sections: dict[str, Any]) -> None:
        """Check the recipe's `model` and `data` sections."""

    def prepare(self, example: Example) -> Prepared: ...

    def begin(
        self, pages: Sequence[Prepared], weights: Sequence[float], start: ModelFile | None
    ) -> tuple[nn.Module, list[str]]:
        """Take the training pages and how often to draw each; give the network, and remarks."""

    def batch(self, random: np.random.Generator) -> Batch:
        """It depends on nothing but the generator. A graph is traced on its `images`."""

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor: ...

    def count(self, engine: Any, example: Example) -> Counts:
        """Validate on one page, with the graph's `Engine` or else the network and its dtype."""

    def score(self, total: Any) -> float:
        """The metric, from the sum of those counts."""


@runtime_checkable
class Borrower(Protocol):
    """A task whose network takes a frozen part from a base, which its model file only names."""

    def borrow(self, base: str | None, start: ModelFile | None) -> str:
        """Read the base before any page, and say which it is."""


def count_found(segmenter: Segmenter, example: Example) -> LineCounts:
    lines = segmenter.select(segmenter.candidates(example.scan), segmenter.thresholds)
    return count_lines(example.page, Page(regions=[Region(lines=lines)]))


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def shrink(image: Grey, scale: float) -> Grey:
    if scale >= 1:
        return image
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
