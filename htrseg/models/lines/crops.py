"""Random views of training pages, with their targets."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.models.learning import log_uniform
from htrseg.models.lines import layouts, targets
from htrseg.models.lines.collage import Collage, paper_of, turning
from htrseg.models.lines.sheets import Sheet
from htrseg.page import Points

type Crop = tuple[Grey, NDArray[np.float16]]


@dataclass(frozen=True)
class Crops:
    sheets: list[Sheet]
    chances: NDArray[np.float64]
    line_height: float
    strength: float
    paste: float

    def draw(self, random: np.random.Generator, side: int) -> Crop:
        """One view of a page, or two side by side, as a margin in another hand or direction is."""
        if random.random() < 0.3 * self.paste:
            return self._made_up(random, side)
        if random.random() > 0.2 * self.strength:
            return self._view(random, side, side, 0.1)
        strip, axis = 2 * int(random.integers(side // 16, side // 4)), int(random.choice([-1, -2]))
        views = [
            self._view(random, *((size, side) if axis == -1 else (side, size)), turned)
            for size, turned in ((strip, 0.5), (side - strip, 0.06))
        ]
        images, wanted = zip(*views[:: random.choice([-1, 1])], strict=True)
        return np.concatenate(images, axis), np.concatenate(wanted, axis)

    def _view(self, random: np.random.Generator, width: int, height: int, turned: float) -> Crop:
        sheet = self._any(random)
        # Far scales teach the height of the writing, from which the segmenter picks its scale.
        far = random.random() < 0.18
        zoom = log_uniform(random, 0.15, 3.5) if far else math.exp(random.normal(0, 0.24))
        scale = zoom * self.line_height / sheet.line_height
        linear = scale * _distortion(random, self.strength, turned)
        centre = random.random(2) * sheet.pyramid[0].shape[::-1]
        if (focus := random.random()) < 0.35:  # Most faults are in short lines.
            centre = targets.on_short_line(sheet.cores, random)
            centre += random.uniform(-0.35, 0.35, 2) * (width, height) / scale
        elif focus < 0.7:
            centre = (centre + 2 * sheet.cores[random.integers(len(sheet.cores)), :2]) / 3
        shift = np.array([width, height]) / 2 - linear @ centre

        beyond = float(random.choice([0, 255, random.uniform(0, 255)]))
        image = sheet.warped(linear, shift, (width, height), beyond)
        cores = targets.transformed(sheet.cores, np.column_stack([linear, shift]))
        cores = cores[((cores[:, :2] >= 0) & (cores[:, :2] < (width, height))).all(axis=1)]
        view = Collage(image, cores, zoom * self.line_height, random)
        if len(cores) and zoom > 0.75 and random.random() < 0.4 * self.paste:
            layouts.add_glosses(view, sheet)
        if len(cores) and not far and random.random() < 0.2 * self.paste:
            layouts.add_close_notes(view, self._any(random) if random.random() < 0.5 else sheet)
        if len(cores) and not far and random.random() < 0.5 * self.paste:
            layouts.add_notes(view, lambda: self._any(random) if random.random() < 0.5 else sheet)
        return image, targets.draw(view.cores, width, height)

    def _made_up(self, random: np.random.Generator, side: int) -> Crop:
        # Pages with small writing get a closer look.
        sheet, height = self._any(random), self.line_height * math.exp(random.normal(0.1, 0.24))
        linear = np.eye(2) * self.line_height / sheet.line_height
        shift = side / 2 - linear @ sheet.cores[random.integers(len(sheet.cores)), :2]
        paper = paper_of(sheet.warped(linear, shift, (side, side), 255), 2 * self.line_height)
        shade = max(float(np.median(paper[::8, ::8])), 60)
        grain = random.standard_normal(paper.shape, np.float32) * random.uniform(0, 0.012) * shade
        image = (paper.clip(0.9 * shade, 1.1 * shade) + grain).clip(0, 255).astype(np.uint8)
        view = Collage(image, sheet.cores[:0], height, random)
        page = layouts.MadeUpPage(view, lambda: self._any(random))
        (page.letter if random.random() < 0.5 else page.glossed)()
        if len(view.cores) and random.random() < 0.5:
            layouts.add_notes(view, lambda: self._any(random))
        return image, targets.draw(view.cores, side, side)

    def _any(self, random: np.random.Generator) -> Sheet:
        return self.sheets[random.choice(len(self.sheets), p=self.chances)]


def _distortion(random: np.random.Generator, strength: float, turned: float) -> Points:
    angle = random.normal(0, 2 if random.random() > 0.15 else 20) * strength
    if random.random() < turned * strength:
        angle += random.choice([90, -90, 180, random.uniform(-90, 90)], p=[0.25, 0.25, 0.35, 0.15])
    stretch, slant = math.exp(random.normal(0, 0.14 * strength)), random.normal(0, 0.06 * strength)
    if random.random() < 0.1 * strength:  # a sprawling hand
        stretch = random.uniform(1.3, 1.9)
    return turning(angle) @ np.array([[stretch, slant], [0, 1]])
