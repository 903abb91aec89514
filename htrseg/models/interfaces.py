"""What the rest of the toolkit knows about a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args, runtime_checkable

from htrseg.errors import InputError
from htrseg.imaging import Mask, Scan
from htrseg.models.slots import Reading, Slots
from htrseg.page import Line

Procedure = Literal["default", "paper"]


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
    words: bool = True
    """A segmenter may leave them out where a reading will bring its own."""
    language_model: bool = True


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


class Grouper(Protocol):
    def paragraphs(self, scan: Scan, lines: Sequence[Line]) -> list[int]:
        """A number for each line, which the lines of one paragraph share."""


class Grounder(Protocol):
    def answer(self, scan: Scan, questions: Sequence[str]) -> list[str]:
        """Each in the published format, as far as the model keeps to it."""


class InkModel(Protocol):
    def ink(self, scan: Scan) -> Mask: ...


class Recognizer(Protocol):
    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        """One reading a line, or None where it marks no part of the image."""


@runtime_checkable
class Locator(Protocol):
    """A recognizer that can also tell where each character is, and what else it might be."""

    alphabet: str

    def locate(self, scan: Scan, lines: Sequence[Line]) -> list[Slots | None]:
        """None where a line marks no part of the image."""


def locator(recognizer: Recognizer) -> Locator:
    if not isinstance(recognizer, Locator):
        raise InputError("this recognizer cannot place characters: use one of the `text` kind")
    return recognizer
