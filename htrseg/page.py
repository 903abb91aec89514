"""The data model of every stage: Page > Region > Line > Word > Glyph.

Coordinates are (x, y) from the top left corner of the upright image. Lists are in reading order.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.float64]
"""(N, 2). N is 0 where a file gives no geometry."""


def no_points() -> Points:
    return np.empty((0, 2))


@dataclass(eq=False, kw_only=True)
class Element:
    id: str = ""
    """Empty until a writer gives it one."""
    polygon: Points = field(default_factory=no_points)
    legible: bool = True
    """False where the truth marks writing that cannot be read, and need not be found."""


@dataclass(eq=False, kw_only=True)
class TextElement(Element):
    text: str = ""
    confidence: float | None = None
    """In the text, from 0 to 1."""


@dataclass(eq=False, kw_only=True)
class Glyph(TextElement):
    pass


@dataclass(eq=False, kw_only=True)
class Word(TextElement):
    glyphs: list[Glyph] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Line(TextElement):
    baseline: Points = field(default_factory=no_points)
    """Runs from left to right when the page is turned so that the writing stands upright."""
    score: float | None = None
    """The segmenter's confidence that this is a line, from 0 to 1."""
    in_row: bool = False
    """The segmenter takes it for a cell of a table that is read across. No file holds this."""
    paragraph: int | None = None
    """The same number for the lines that the segmenter takes for one region. Nor this."""
    kind: str = ""
    words: list[Word] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Region(Element):
    kind: str = ""
    lines: list[Line] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Page:
    width: float | None = None
    height: float | None = None
    unit: str = "pixel"
    """Another unit only in an ALTO page that has not been fitted to its image."""
    image_name: str = ""
    image_path: Path | None = None
    regions: list[Region] = field(default_factory=list)
    source: Any = field(default=None, repr=False)
    """What a reader keeps so that writing in the same format is a patch."""

    @property
    def lines(self) -> list[Line]:
        return [line for region in self.regions for line in region.lines]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
