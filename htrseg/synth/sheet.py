"""A page as it is written on: it lies askew, is not flat, and keeps the truth."""

from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib.transforms import Affine2D

from htrseg.page import Page, Points, Region
from htrseg.synth.chance import Random, sometimes
from htrseg.synth.settings import PageSettings
from htrseg.synth.writing import Pen, SetLine, Written, set_line


class Sheet:
    def __init__(self, width: int, height: int, settings: PageSettings, random: Random) -> None:
        self.page, self.random = Page(width=width, height=height), random
        self.width, self.height = width, height
        self.lines: list[SetLine] = []
        self.rules: list[Points] = []
        self.figures: list[Points] = []
        angle = random.uniform(-1, 1) ** 3 * settings.rotation
        self._turn = Affine2D().rotate_deg_around(width / 2, height / 2, angle)
        self._sag = sometimes(settings.curved, 0.002, 0.018, random) * width
        self._wave = random.uniform(2.5, 7) / width
        self._phase, self._twist = random.uniform(0, 7), random.uniform(-2, 2) / height

    def bend(self, points: Points) -> Points:
        x, y = points.T
        sag = self._sag * np.sin(self._wave * x + self._phase + self._twist * y)
        return self._turn.transform(np.column_stack([x, y + sag]))

    def line(
        self, words: Sequence[Written], starts: Points, pen: Pen, origin: Affine2D
    ) -> SetLine | None:
        """None, and nothing is written, if it would leave the sheet."""
        wave, phase = self.random.uniform(0.05, 0.2) / pen.x_height, self.random.uniform(0, 7)
        drift = self.random.uniform(0, 0.25) * pen.unrest * pen.x_height

        def place(points: Points) -> Points:
            x, y = points.T
            wavy = np.column_stack([x, y + drift * np.sin(wave * x + phase)])
            return self.bend(origin.transform(wavy))

        margin = pen.x_height * (0.2 if pen.unrest else 0.08)
        line = set_line(words, starts, pen, place, margin)
        outline = line.truth.polygon
        if outline.min() < 0 or (outline.max(0) > (self.width - 1, self.height - 1)).any():
            return None
        self.lines.append(line)
        return line

    def region(self, lines: Sequence[SetLine | None], kind: str) -> None:
        if truth := [line.truth for line in lines if line]:
            corners = np.concatenate([line.polygon for line in truth]).astype(np.float32)
            hull = cv2.convexHull(corners)[:, 0].astype(float)
            self.page.regions.append(Region(polygon=hull, kind=kind, lines=truth))

    def rule(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.rules.append(self.bend(np.linspace(start, end, 24)))
