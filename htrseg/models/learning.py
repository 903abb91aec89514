"""What training needs from a method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, create_model
from torch import Tensor, nn

from htrseg.formats.model_file import ModelFile
from htrseg.formats.questions import Annotation, Question
from htrseg.imaging import Grey, Mask, Scan
from htrseg.metrics import LineCounts, TextCounts, compare_texts, count_lines
from htrseg.metrics.counts import Counts
from htrseg.models.interfaces import Recognizer, Segmenter
from htrseg.page import Page, Region

type Batch = dict[str, NDArray[Any]]
type Odds = NDArray[np.float64]
type Draw = Callable[[np.random.Generator], Batch]
"""A batch that depends on nothing but the generator. A graph is traced on its `images`."""
type Forward = Callable[..., Any]
"""The network, at the run's precision inside and float32 outside."""


class Section(BaseModel):
    """A part of a recipe. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def checked_sections[Settings: Section, Options: Section](
    sections: dict[str, Any], model: type[Settings], data: type[Options]
) -> tuple[Settings, Options]:
    """Checked together, so that a fault's key begins with its section."""
    both: Any = create_model("Sections", model=(model, ...), data=(data, ...))(**sections)
    return both.model, both.data


class StoredThresholds(Section):
    score: float = Field(ge=0, le=1)
    nms: float = Field(ge=0, le=1)


@dataclass(frozen=True)
class Asked:
    """The questions about an image, each with its true answer."""

    answered: Sequence[tuple[Question, str]]
    annotation: Annotation


@dataclass(frozen=True)
class Example:
    """A page with its truth."""

    page: Page
    scan: Scan
    ink: Mask | None = None
    precut: bool = False
    """Its lines' boxes are images from a database, which were cut in the model's way already."""
    asked: Asked | None = None

    def settings(self, own: dict[str, Any]) -> dict[str, Any]:
        """A recognizer's, as they apply to this page."""
        return own | {"crop": "box"} if self.precut else own


@dataclass(frozen=True)
class Prepared:
    """A page in the form that a task learns from."""

    samples: Any
    batches: float
    """What it adds to an epoch; 0 if it has nothing to teach."""
    lines: int = 0
    """Or questions, where it learns from those."""
    left_out: int = 0
    marks: frozenset[str] = frozenset()
    """What it has that decides the model's shape: characters, or levels."""
    fingerprint: str = ""
    texts: Sequence[str] = ()
    """For a language model."""


class Learner(Protocol):
    needs: frozenset[str]
    """The truth that it learns from: "lines", "text", "ink" or "questions"."""

    def __init__(self, **sections: dict[str, Any]) -> None:
        """Check the recipe's `model` and `data` sections."""

    def prepare(self, example: Example) -> Prepared: ...


class Task(Learner, Protocol):
    """A method that learns in our loop.

    If `begin` sets `outgrows_start`, it learns what the metric cannot see, and the starting weights
    are not kept even if they score better.
    """

    metric: str
    higher_is_better: bool
    free_axes: list[int] | None
    """The axes of the ONNX graph's input that may have any size; None if it has no graph."""
    settings: dict[str, Any]

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        """From the marks of all training pages: the network, and remarks."""

    def sampler(self, pages: Sequence[Any], weights: Sequence[float]) -> Draw:
        """From some pages' samples, and how often to draw each."""

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor: ...

    def count(self, engine: Any, example: Example) -> Counts:
        """Validate on one page, with the graph's `Engine` or else the `Placed` network."""

    def score(self, total: Any) -> float:
        """The metric, from the sum of those counts."""


@runtime_checkable
class Finisher(Task, Protocol):
    """A task whose best model gets more when the run ends, such as a graph in 8-bit integers."""

    quantized_operators: tuple[str, ...]

    def finish(
        self, model: ModelFile, texts: Sequence[str], validation: Iterable[Example], threads: int
    ) -> tuple[ModelFile, list[str]]:
        """With remarks. From then on, `count` validates this model."""


@runtime_checkable
class Borrower(Protocol):
    """A task whose network takes a part from a base, which its model file may only name."""

    def borrow(self, base: str | None, start: ModelFile | None) -> str | None:
        """Read the base before any page, and say which it is."""


@dataclass(frozen=True)
class Order:
    """What a delegate is to do, in a folder of its own."""

    folder: Path
    train: Sequence[Any]
    val: Sequence[Any]
    start: ModelFile | None
    resumed: bool
    devices: list[str]
    bf16: bool
    minutes: float
    epochs: float | None
    patience: int | None
    seed: int


@runtime_checkable
class Delegate(Learner, Protocol):
    """A segmenter that brings its own trainer."""

    def fit(
        self, order: Order, say: Callable[[str], None]
    ) -> tuple[ModelFile, list[dict[str, float]]]:
        """The best model, and for each epoch its `epoch`, `seconds`, `loss`, `rate` and `ap`."""


def count_found(segmenter: Segmenter, example: Example) -> LineCounts:
    lines = segmenter.select(segmenter.candidates(example.scan), segmenter.thresholds)
    return count_lines(example.page, Page(regions=[Region(lines=lines)]))


def count_read(recognizer: Recognizer, example: Example) -> TextCounts:
    lines = [line for line in example.page.lines if line.text.strip()]
    return TextCounts.total(
        compare_texts(line.text, read.text if read else "")
        for line, read in zip(lines, recognizer.read(example.scan, lines), strict=True)
    )


def chances(weights: Sequence[float] | Odds) -> Odds:
    return np.divide(weights, np.sum(weights))


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def shrink(image: Grey, scale: float) -> Grey:
    if scale >= 1:
        return image
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
