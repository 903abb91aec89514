"""Cuts lines from a page and reads them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from htrseg.imaging import Grey
from htrseg.models.engine import Engine
from htrseg.models.interfaces import Reading
from htrseg.models.text import strips
from htrseg.models.text.decoding import reading
from htrseg.page import Line
from htrseg.ribbon import CELL, Ribbon, ribbons, straighten

_WIDTH_MULTIPLE = 32
_BATCH_PIXELS = 2048


class TextRecognizer:
    def __init__(self, engine: Engine, settings: dict[str, Any]) -> None:
        self._engine = engine
        self._alphabet = settings["alphabet"]
        self._height, self._margin = settings["height"], settings["margin"]

    def read(self, image: Grey, lines: Sequence[Line]) -> list[Reading | None]:
        # A line's padding depends on its own width alone, so its neighbours cannot change it.
        groups = defaultdict(list)
        for index, ribbon in enumerate(ribbons(lines)):
            if ribbon and touches(ribbon, image):
                distances, rises = strips.layout(ribbon, self._height, self._margin)
                width = strips.padded_width((len(distances) - 1) * CELL, _WIDTH_MULTIPLE)
                groups[width].append((index, ribbon, distances, ribbon.grid(distances, rises)))

        readings: list[Reading | None] = [None] * len(lines)
        for width, group in groups.items():
            size = max(1, _BATCH_PIXELS // width)
            for batch in (group[at : at + size] for at in range(0, len(group), size)):
                images = strips.stack([straighten(image, grid) for *_, grid in batch], width)
                for (index, ribbon, distances, _), logits in zip(
                    batch, self._engine(images), strict=True
                ):
                    frame = (distances[1] - distances[0]) * (width / CELL) / len(logits)
                    readings[index] = reading(logits, self._alphabet, ribbon, distances[0], frame)
        for word in (word for read in readings if read for word in read.words):
            word.polygon = word.polygon.clip(0, np.array(image.shape[::-1]) - 1)
        return readings


def touches(ribbon: Ribbon, image: Grey) -> bool:
    reach = ribbon.height / 2
    near = (ribbon.points > -reach) & (ribbon.points < np.array(image.shape[::-1]) + reach)
    return bool(near.all(axis=1).any())
