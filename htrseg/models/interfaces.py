"""What the rest of the toolkit knows about a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from htrseg.imaging import Grey
from htrseg.page import Line, Word


@dataclass(frozen=True)
class Thresholds:
    score: float
    nms: float


@dataclass(frozen=True)
class ThresholdRange:
    meaning: str
    low: float
    high: float


class Segmenter(Protocol):
    thresholds: Thresholds
    """Those stored in the model file."""
    score_range: ThresholdRange
    nms_range: ThresholdRange

    def candidates(self, image: Grey) -> list[Line]:
        """Finished, scored lines that depend on no threshold."""

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        """A cheap choice among the candidates, which it leaves unchanged."""


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    words: list[Word]


class Recognizer(Protocol):
    def read(self, image: Grey, lines: Sequence[Line]) -> list[Reading | None]:
        """One reading a line, or None where it marks no part of the image."""
