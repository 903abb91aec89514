"""Reads short lines again, cut close around their glyphs: their outlines are often far too wide."""

from collections.abc import Sequence

import numpy as np

from htrseg.imaging import Scan
from htrseg.models.interfaces import Locator
from htrseg.models.slots import BOTTOM, END, START, TOP, Slots
from htrseg.page import Line

_LONGEST = 12  # characters
_DESCENT, _MARGIN = 0.28, 0.08  # of the tallest glyph's height


def looked_at_twice(scan: Scan, lines: Sequence[Line], reader: Locator) -> list[Slots]:
    """For each line that shows anything, the surer of its readings."""
    seen = [slots for slots in reader.locate(scan, lines) if slots]
    short = [n for n, slots in enumerate(seen) if 0 < slots.inked.sum() <= _LONGEST]
    for n, again in zip(short, reader.locate(scan, [_close(seen[n]) for n in short]), strict=True):
        if again and again.inked.any() and _sureness(again) > _sureness(seen[n]):
            seen[n] = again
    return seen


def _close(slots: Slots) -> Line:
    glyphs = slots.extents[slots.inked]
    base, top = np.quantile(glyphs[:, BOTTOM], 0.6), glyphs[:, TOP].max()
    bottom, margin = (
        min(glyphs[:, BOTTOM].min(), base - _DESCENT * (top - base)),
        _MARGIN * (top - base),
    )
    ends = glyphs[:, START].min() - margin, glyphs[:, END].max() + margin
    band, level = slots.ribbon.boxes(np.array([[*ends, bottom, top + margin], [*ends, base, base]]))
    return Line(polygon=band, baseline=level[:2])


def _sureness(slots: Slots) -> float:
    """For each character, so that reading less is no gain."""
    return float(np.log(slots.chances.max(axis=1)).sum() / slots.inked.sum())
