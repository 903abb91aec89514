"""Cuts lines from a page and reads them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from htrseg.crops import bands, layout
from htrseg.imaging import Scan
from htrseg.models.engine import Engine
from htrseg.models.interfaces import Reading
from htrseg.models.text import strips
from htrseg.models.text.decoding import reading
from htrseg.page import Line
from htrseg.ribbon import CELL, straighten

_WIDTH_MULTIPLE = 32
_BATCH_PIXELS = 2048


class TextRecognizer:
    def __init__(self, engine: Engine, settings: dict[str, Any]) -> None:
        self._engine = engine
        self._alphabet, self._crop = settings["alphabet"], settings.get("crop", "straightened")
        self._height, self._margin = settings["height"], settings["margin"]

    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        # A line's padding depends on its own width alone, so its neighbours cannot change it.
        groups, corner = defaultdict(list), np.array(scan.grey.shape[::-1]) - 1
        for index, band in enumerate(bands(scan.grey, lines, self._crop, self._margin)):
            if band:
                distances, rises = layout(band.ribbon, self._height, self._margin)
                width = strips.padded_width((len(distances) - 1) * CELL, _WIDTH_MULTIPLE)
                groups[width].append((index, band, distances, band.ribbon.grid(distances, rises)))

        readings: list[Reading | None] = [None] * len(lines)
        for width, group in groups.items():
            size = max(1, _BATCH_PIXELS // width)
            for batch in (group[at : at + size] for at in range(0, len(group), size)):
                cuts = [straighten(band.image, grid) for _, band, _, grid in batch]
                outputs = self._engine(strips.stack(cuts, width))
                for (index, band, distances, _), logits in zip(batch, outputs, strict=True):
                    frame = (distances[1] - distances[0]) * (width / CELL) / len(logits)
                    read = reading(logits, self._alphabet, band.ribbon, distances[0], frame)
                    for word in read.words:
                        word.polygon = (word.polygon + band.origin).clip(0, corner)
                    readings[index] = read
        return readings
