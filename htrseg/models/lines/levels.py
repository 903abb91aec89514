"""What a true page knows of words and paragraphs, along each of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Scan
from htrseg.metrics.matching import outlined
from htrseg.models.interfaces import Locator
from htrseg.models.lines import maps
from htrseg.models.slots import BOTTOM, END, START, TOP
from htrseg.models.spelling import spell
from htrseg.page import Line, Page
from htrseg.ribbon import Ribbon

_NARROWEST_GAP = 0.15  # in line heights, so that words that touch can be told apart
_SURE_SPELLING = 0.55


@dataclass
class Levels:
    """None where the truth does not say."""

    words: NDArray[np.float64] | None = None
    """(N, 2) starts and ends along the line's ribbon."""
    shapes: NDArray[np.float64] | None = None
    """(M, 4) extents of glyphs, or of words."""
    opens: bool | None = None
    closes: bool | None = None

    def along(self, distances: NDArray[np.float64], height: float) -> NDArray[np.float64]:
        """(len(LEVEL_MAPS), N) at distances from the line's start, and NaN where unknown."""
        gap, top, bottom, opens, closes = values = np.full((5, len(distances)), np.nan)
        if self.words is not None:
            starts, ends = self.words[self.words[:, START].argsort()].T
            middles, half = (starts[1:] + ends[:-1]) / 2, _NARROWEST_GAP * height / 2
            starts[1:] = np.maximum(starts[1:], middles + half)
            ends[:-1] = np.minimum(ends[:-1], middles - half)
            gap[:] = ~((distances >= starts[:, None]) & (distances <= ends[:, None])).any(axis=0)
        if self.shapes is not None:
            edges = self.shapes[self.shapes[:, :2].sum(axis=1).argsort()]
            places = np.maximum.accumulate(edges[:, :2].ravel())
            for profile, side in ((top, TOP), (bottom, BOTTOM)):
                profile[:] = np.interp(distances, places, edges[:, side].repeat(2))
            values[1:3, gap == 1] = np.nan
        reach = maps.PARAGRAPH_REACH * height
        opens[distances < reach], closes[distances > distances[-1] - reach] = (
            self.opens,
            self.closes,
        )
        return values


def levels_of(
    page: Page, ribbons: dict[Line, Ribbon], scan: Scan, aligner: Locator | None
) -> dict[Line, Levels]:
    levels = {line: Levels() for line in ribbons}
    # Some tools write each line as one word, and each page as one region.
    if any(len(outlined(line.words)) > 1 for line in ribbons) or _all_single_words(page):
        for line, ribbon in ribbons.items():
            if words := outlined(line.words):
                parts = [[g.polygon for g in outlined(w.glyphs)] or [w.polygon] for w in words]
                levels[line].words = ribbon.extents([word.polygon for word in words])[:, :2]
                levels[line].shapes = ribbon.extents([shape for part in parts for shape in part])
    elif aligner:
        _find_gaps(levels, [line for line in ribbons if line.text.strip()], scan, aligner)
    regions = [lines for r in page.regions if (lines := [n for n in r.lines if n in levels])]
    for lines in regions if len(regions) > 1 else ():
        for line in lines:
            levels[line].opens, levels[line].closes = line is lines[0], line is lines[-1]
    return levels


def _all_single_words(page: Page) -> bool:
    return all(line.words and len(line.text.split()) == 1 for line in page.lines)


def _find_gaps(
    levels: dict[Line, Levels], lines: Sequence[Line], scan: Scan, aligner: Locator
) -> None:
    """The spaces of a line's text tell where its words part, if the recognizer can follow it."""
    for line, slots in zip(lines, aligner.locate(scan, lines), strict=True):
        if (
            slots
            and (spelt := spell(slots, " ".join(line.text.split()))).confidence > _SURE_SPELLING
        ):
            spaces = np.flatnonzero([character == " " for character in spelt.characters])
            starts, ends = spelt.extents[spaces + 1, START], spelt.extents[spaces - 1, END]
            levels[line].words = np.column_stack([np.r_[-np.inf, starts], np.r_[ends, np.inf]])
