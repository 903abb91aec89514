"""Cuts lines from a page and reads them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from htrseg.crops import Band, bands, layout
from htrseg.imaging import Grey, Scan
from htrseg.models.engine import Engine
from htrseg.models.slots import Reading, Slots, reading
from htrseg.models.text import strips
from htrseg.models.text.choosing import Chooser
from htrseg.models.text.decoding import guessed_extents, learned_extents, peaks
from htrseg.page import Line, Points
from htrseg.ribbon import CELL, straighten

_WIDTH_MULTIPLE = 32
_BATCH_PIXELS = 2048


class TextRecognizer:
    def __init__(
        self,
        engine: Engine,
        settings: dict[str, Any],
        language: Mapping[str, NDArray[Any]] | None = None,
    ) -> None:
        self._engine, self._choose = engine, Chooser.of(settings, language or {})
        self.alphabet, self._crop = settings["alphabet"], settings.get("crop", "straightened")
        self._height, self._margin = settings["height"], settings["margin"]

    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        return [None if slots is None else reading(slots) for slots in self.locate(scan, lines)]

    def locate(self, scan: Scan, lines: Sequence[Line]) -> list[Slots | None]:
        # A line's padding depends on its own width alone, so its neighbours cannot change it.
        groups, corner = defaultdict(list), np.array(scan.grey.shape[::-1]) - 1
        for index, band in enumerate(bands(scan.grey, lines, self._crop, self._margin)):
            if band:
                distances, strip = self._cut(band)
                width = strips.padded_width(strip.shape[1], _WIDTH_MULTIPLE)
                groups[width].append((index, band, distances, strip))

        found: list[Slots | None] = [None] * len(lines)
        for width, group in groups.items():
            size = max(1, _BATCH_PIXELS // width)
            for batch in (group[at : at + size] for at in range(0, len(group), size)):
                outputs = self._engine(strips.stack([strip for *_, strip in batch], width))
                for (index, band, distances, _), output in zip(batch, outputs, strict=True):
                    pixel = (distances[1] - distances[0]) / CELL
                    places = (np.arange(len(output)) + 0.5) * (width / len(output) * pixel)
                    found[index] = self._slots(output, band, places + distances[0], pixel, corner)
        return found

    def _cut(self, band: Band) -> tuple[NDArray[np.float64], Grey]:
        """The distances of a strip's nodes along the ribbon, and the strip."""
        distances, rises = layout(band.ribbon, self._height, self._margin)
        strip = straighten(band.image, band.ribbon.grid(distances, rises))
        cells = round((len(distances) - 1) * strips.easing_stretch(strip))
        if cells == len(distances) - 1:
            return distances, strip
        distances = np.linspace(distances[0], distances[-1], cells + 1)
        return distances, straighten(band.image, band.ribbon.grid(distances, rises))

    def _slots(
        self,
        output: NDArray[np.float32],
        band: Band,
        places: NDArray[np.float64],
        pixel: float,
        corner: Points,
    ) -> Slots:
        """`places` are the frames' distances along the ribbon."""
        ribbon, classes = band.ribbon, len(self.alphabet) + 1
        frames, chances = peaks(output[:, :classes])
        if output.shape[1] > classes:
            size = pixel, ribbon.height * self._margin / self._height
            extents = learned_extents(output[frames, classes:], places[frames], size, ribbon.middle)
        else:
            extents = guessed_extents(places[frames], chances.argmax(axis=1) > 0, ribbon)
        on_page = replace(ribbon, points=ribbon.points + band.origin)
        return Slots(self.alphabet, chances, extents, on_page, corner, self._choose)
