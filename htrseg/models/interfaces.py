"""What the rest of the toolkit knows about a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias, get_args

from htrseg.errors import InputError
from htrseg.imaging import Mask, Scan
from htrseg.page import Line, Word

Procedure: TypeAlias = Literal["default", "paper"]


def is_paper(protocol: str) -> bool:
    if protocol not in get_args(Procedure):
        raise InputError(f"the protocol is default or paper, not {protocol!r}")
    return protocol == "paper"


@dataclass(frozen=True)
class Use:
    """How a model is to be run."""

    device: str = "cpu"
    threads: int = 1
    base: str | None = None
    """The weights that its file borrows a frozen part from."""
    protocol: Procedure = "default"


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
    most_lines: int | None
    """Where the network cannot find more."""

    def candidates(self, scan: Scan) -> list[Line]:
        """Finished, scored lines that depend on no threshold."""

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        """A cheap choice among the candidates, which it leaves unchanged."""


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    words: list[Word]


class Grouper(Protocol):
    def paragraphs(self, scan: Scan, lines: Sequence[Line]) -> list[int]:
        """A number for each line, which the lines of one paragraph share."""


class InkModel(Protocol):
    def ink(self, scan: Scan) -> Mask: ...


class Recognizer(Protocol):
    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        """One reading a line, or None where it marks no part of the image."""
