"""Random views of training pages, with their targets."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import upward
from htrseg.imaging import Grey
from htrseg.models.learning import log_uniform
from htrseg.models.lines import targets
from htrseg.page import Points

_NOTE_ANGLES = (0.35, 0.35, 0.15, 0.15)

Crop: TypeAlias = tuple[Grey, NDArray[np.float16]]


@dataclass(frozen=True)
class Sheet:
    pyramid: list[Grey]
    cores: NDArray[np.float32]
    line_height: float

    def warped(self, linear: Points, shift: Points, size: tuple[int, int], beyond: float) -> Grey:
        scale = math.sqrt(np.linalg.det(linear))
        level = int(np.clip(-math.log2(scale), 0, len(self.pyramid) - 1))
        coarse = linear * 2**level
        matrix = np.column_stack([coarse, shift + coarse @ [0.5, 0.5] - 0.5])  # in pixel centres
        return cv2.warpAffine(self.pyramid[level], matrix, size, borderValue=[beyond])


@dataclass(frozen=True)
class Crops:
    sheets: list[Sheet]
    chances: NDArray[np.float64]
    line_height: float
    strength: float
    paste: float

    def draw(self, random: np.random.Generator, side: int) -> Crop:
        """One view of a page, or two side by side, as a margin in another hand or direction is."""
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
        sheet = self.sheets[random.choice(len(self.sheets), p=self.chances)]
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
        view = _View(image, cores, sheet, linear, zoom * self.line_height)
        if len(cores) and zoom > 0.75 and random.random() < 0.25 * self.paste:
            view.add_glosses(random)
        if len(cores) and not far and random.random() < 0.6 * self.paste:
            view.add_notes(random)
        return image, targets.draw(view.cores, width, height)


@dataclass
class _View:
    """Gains copies of its page's words, in places where true pages seldom have them marked."""

    image: Grey
    cores: NDArray[np.float32]
    sheet: Sheet
    linear: Points
    line_height: float

    def add_glosses(self, random: np.random.Generator) -> None:
        size, rise = random.uniform(0.4, 0.75), random.uniform(0.42, 0.62)
        for host in self.cores[random.integers(len(self.cores), size=random.integers(2, 14))]:
            place = host[:2] + upward(host[2:4]) * self.line_height * random.normal(rise, 0.03)
            self._copy(random, place, size, 0, longest=random.uniform(6, 14), clearance=0.38)

    def add_notes(self, random: np.random.Generator) -> None:
        """Headings and marginal notes, of any size and direction, where there is room."""
        writing = self.cores[:, :2]
        for _ in range(12):
            # Step outward from the edge of the writing.
            outward = random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)], p=[0.42, 0.42, 0.08, 0.08])
            some = writing[random.integers(len(writing), size=100)]
            place = some[(some @ outward).argmax()]
            place = place + outward * self.line_height * log_uniform(random, 1.1, 4)
            size, upright = log_uniform(random, 0.6, 1.8), 90 * outward[0]
            angle = random.choice([upright, -upright, 0, random.uniform(-60, 60)], p=_NOTE_ANGLES)
            angle += random.normal(0, 2)
            if ((place > 0) & (place < self.image.shape[::-1])).all():
                self._copy(random, place, size, angle, longest=40, clearance=0.4 + 0.6 * size)

    def _copy(
        self,
        random: np.random.Generator,
        place: Points,
        size: float,
        angle: float,
        longest: float,
        clearance: float,
    ) -> None:
        """Lengths are in line heights. Nothing is written over writing or on a dark surround."""
        sheet, height = self.sheet, size * self.line_height
        length = sheet.line_height * log_uniform(random, longest / 8, longest)
        words = targets.piece(sheet.cores, int(random.integers(len(sheet.cores))), length)
        linear = cv2.getRotationMatrix2D((0, 0), angle, size)[:, :2] @ self.linear
        shift = place - linear @ words[len(words) // 2, :2]
        copy = targets.transformed(words, np.column_stack([linear, shift]))
        gaps = np.linalg.norm(copy[::8, None, :2] - self.cores[None, ::5, :2], axis=2)
        left, top = np.floor(copy[:, :2].min(axis=0) - height / 2).astype(int).clip(0)
        right, bottom = np.ceil(copy[:, :2].max(axis=0) + height / 2).astype(int).clip(0)
        patch = self.image[top:bottom, left:right]
        if gaps.min(initial=np.inf) < clearance * self.line_height or min(patch.shape) < 2:
            return

        band = np.zeros(patch.shape, np.uint8)
        path = np.rint(copy[:, :2] - (left, top)).astype(np.int32)
        cv2.polylines(band, [path], False, [255], max(1, round(0.75 * height)))
        ink = sheet.warped(linear, shift - (left, top), patch.shape[::-1], 255)
        if not band.any():
            return
        paper = np.percentile(ink[band > 0], 70) + 1
        if np.percentile(patch[band > 0], 20) > 0.6 * paper:
            darkness = (1 - ink / paper).clip(0) * cv2.blur(band, (3, 3)) / 255
            patch[:] = patch * (1 - darkness)
            self.cores = targets.with_line(self.cores, copy)


def _distortion(random: np.random.Generator, strength: float, turned: float) -> Points:
    angle = random.normal(0, 2 if random.random() > 0.15 else 20) * strength
    if random.random() < turned * strength:
        angle += random.choice([90, -90, 180, random.uniform(-90, 90)], p=[0.25, 0.25, 0.35, 0.15])
    stretch, slant = math.exp(random.normal(0, 0.14 * strength)), random.normal(0, 0.06 * strength)
    return cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] @ np.array([[stretch, slant], [0, 1]])
