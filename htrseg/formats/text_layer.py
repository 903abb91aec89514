"""Where each word of a page stands, as a slanted box that a PDF can stretch its letters over."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from htrseg.formats import xml_geometry
from htrseg.formats.xml_tree import storable
from htrseg.geometry import box_outline, upward
from htrseg.page import Line, Page, Points

_RIGHT_TO_LEFT = ("R", "AL")


@dataclass(frozen=True)
class Placed:
    text: str
    """From left to right, as it is seen."""
    start: Points
    """(2,), the left end of its baseline."""
    along: Points
    """(2,), from there to the right end."""
    up: Points
    """(2,), as long as the line is high."""


def placed_words(page: Page) -> Iterator[list[Placed]]:
    """Line by line. One that nothing locates goes to the top edge, so that it can be searched."""
    for line in page.lines:
        if words := storable(line.text).split():
            yield list(_place(line, words, page))


def _place(line: Line, words: list[str], page: Page) -> Iterator[Placed]:
    outline, baseline = xml_geometry.outline(line, page), xml_geometry.baseline(line, page)
    if not len(outline):
        outline = box_outline(0, 0, page.width or 1, 10)
        baseline = outline[[3, 2]]
    chord = baseline[-1] - baseline[0]
    along = chord / np.hypot(*chord) if chord.any() else np.array([1.0, 0.0])
    up, reach = upward(along), outline @ along
    x, y = outline.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    height = max(area / max(np.ptp(reach), 1), 1)
    located = [word for word in line.words if word.text.strip() and len(word.polygon) > 2]
    if [storable(word.text).strip() for word in located] == words:
        spans = [((w.polygon @ along).min(), (w.polygon @ along).max()) for w in located]
    else:
        spans = _even_spans(words, reach.min(), reach.max())
    baseline = baseline[np.argsort(baseline @ along)]
    for word, (left, right) in sorted(zip(words, spans, strict=True), key=lambda pair: pair[1]):
        level = np.interp((left + right) / 2, baseline @ along, baseline @ up)
        text = word[::-1] if _runs_leftwards(word) else word
        yield Placed(text, left * along + level * up, max(right - left, 1) * along, height * up)


def _even_spans(words: list[str], left: float, right: float) -> list[tuple[float, float]]:
    """As if every character had the same width."""
    text = " ".join(words)
    edges = np.linspace(left, right, len(text) + 1)[:: -1 if _runs_leftwards(text) else 1]
    pairs = (edges[[*word.span()]] for word in re.finditer("[^ ]+", text))
    return [(pair.min(), pair.max()) for pair in pairs]


def _runs_leftwards(text: str) -> bool:
    """Its first letter decides, as in Unicode's bidirectional algorithm."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind for kind in kinds if kind in ("L", *_RIGHT_TO_LEFT)), "L") != "L"
