"""Lays out what true pages seldom have marked: glosses, notes, letterheads and lone words.

Lengths are in line heights.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from htrseg.geometry import upward
from htrseg.models.learning import log_uniform
from htrseg.models.lines import targets
from htrseg.models.lines.collage import Collage, Pen, turning
from htrseg.models.lines.sheets import Sheet
from htrseg.page import Points

_NOTE_ANGLES = (0.35, 0.35, 0.15, 0.15)

type AnySheet = Callable[[], Sheet]


def add_glosses(view: Collage, sheet: Sheet) -> None:
    """Between the lines that are there, as far as they leave room."""
    random, rise = view.random, view.random.uniform(0.38, 0.62)
    pen = _glossing(_small_pen(sheet, random))
    for host in view.cores[random.integers(len(view.cores), size=random.integers(2, 14))]:
        start = host[:2] + upward(host[2:4]) * view.line_height * random.normal(rise, 0.03)
        view.write(pen, start, log_uniform(random, 0.5, 6), _angle(host[2:4]), clearance=0.33)


def add_close_notes(view: Collage, sheet: Sheet) -> None:
    """Small writing that starts where a line ends, and must not be taken for more of it."""
    random, ends = view.random, targets.last_points(view.cores)
    pen = _small_pen(sheet, random)
    for host in ends[random.integers(len(ends), size=random.integers(1, 6))]:
        step = host[2:4] * log_uniform(random, 0.3, 1.2) + upward(host[2:4]) * random.normal(0, 0.2)
        start = host[:2] + step * view.line_height
        view.write(pen, start, log_uniform(random, 1.5, 6), _angle(host[2:4]), clearance=0.28)


def add_notes(view: Collage, any_sheet: AnySheet) -> None:
    """Headings, folio numbers and notes of any size and direction, where there is room."""
    random, writing = view.random, view.cores[:, :2]
    for _ in range(12):
        # Step outward from the edge of the writing.
        outward = random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)], p=[0.35, 0.35, 0.15, 0.15])
        some = writing[random.integers(len(writing), size=100)]
        middle = some[(some @ outward).argmax()]
        middle = middle + outward * view.line_height * log_uniform(random, 1.1, 5)
        if ((middle > 0) & (middle < view.image.shape[::-1])).all():
            pen = Pen(any_sheet(), log_uniform(random, 0.5, 1.8), ink=_ink(random))
            upright = 90 * outward[0]
            angle = random.choice([upright, -upright, 0, random.uniform(-60, 60)], p=_NOTE_ANGLES)
            angle, length = angle + random.normal(0, 7), pen.size * log_uniform(random, 2, 30)
            if random.random() < 0.3:  # a letter or two
                angle, length = random.normal(0, 5), pen.size * log_uniform(random, 0.5, 1.5)
            start = middle - turning(angle)[:, 0] * view.line_height * length / 2
            view.write(pen, start, length, angle, clearance=0.4 + 0.6 * pen.size)


class MadeUpPage:
    """Fills blank paper from the top down."""

    def __init__(self, view: Collage, any_sheet: AnySheet) -> None:
        self._view, self._any_sheet = view, any_sheet
        self._random = random = view.random
        self._height, self._width = np.divide(view.image.shape, view.line_height).tolist()
        self._angle = random.normal(0, 1.5 if random.random() < 0.8 else 6)
        self._left, self._y = random.uniform(-0.15, 0.35) * self._width, random.uniform(-0.5, 2)

    def letter(self) -> None:
        """Wide, loose writing, with lone words, signatures and small print."""
        random = self._random
        pen = Pen(self._any_sheet(), stretch=log_uniform(random, 0.9, 1.8), ink=_ink(random))
        pitch, length = log_uniform(random, 0.8, 2.2), random.uniform(8, 24)
        gap = log_uniform(random, 0.4, 1.5) if random.random() < 0.5 else 0
        while self._y < self._height:
            if (kind := random.random()) < 0.2:
                self._letterhead()
            elif kind < 0.55:
                self._lone_words(pen)
            else:
                for rest in range(random.integers(2, 7))[::-1]:
                    share = 1 if rest else log_uniform(random, 0.1, 1)
                    self._sprawl(pen, self._left + abs(random.normal(0, 0.5)), length * share, gap)
                    self._y += pitch * random.uniform(0.92, 1.08)

    def glossed(self) -> None:
        """A text with small writing between its lines, and a commentary beside it."""
        random = self._random
        pen = Pen(self._any_sheet(), ink=random.uniform(0.8, 1.2))
        small = _small_pen(pen.sheet if random.random() < 0.6 else self._any_sheet(), random)
        pitch, length = log_uniform(random, 0.95, 1.8), random.uniform(10, 22)
        rise = min(random.uniform(0.28, 0.4) + 0.3 * small.size, 0.55 * pitch)
        spacing, right = log_uniform(random, 1.5, 25), self._left
        while self._y < self._height + 1:
            end = self._left + self._write(pen, self._left, length)
            x, right = self._left + random.exponential(spacing), max(right, end)
            while x < end - 0.5:
                room = min(log_uniform(random, 0.5, 7), end + 2 - x)
                x += self._write(_glossing(small), x, room, random.normal(rise, 0.025), 1)
                x += 0.7 + random.exponential(spacing)
            self._y += pitch
        for on_left in (True, False):
            width, gap = random.uniform(2, 8), log_uniform(random, 0.25, 2)
            self._y = random.uniform(-1, self._height)
            while self._y < self._height:
                x = self._left - gap - width if on_left else right + gap
                self._block(small, x, width, int(log_uniform(random, 1, 12)), centred=False)
                self._y += random.uniform(1, 8)

    def _sprawl(self, pen: Pen, x: float, length: float, gap: float) -> None:
        """One line. With a gap, its words stand about so far apart, and go up and down."""
        random, view, end, rise = self._random, self._view, x + length, 0.0
        start = len(view.cores)
        while x < end - 0.5:
            room = log_uniform(random, 2, 7) if gap else length
            written = self._write(pen, x, room, rise, 2 if gap else 1)
            if not (written and gap):
                break
            x, rise = x + written + gap * random.uniform(0.6, 1.4), random.normal(0.7 * rise, 0.06)
        view.cores = targets.bridged(view.cores, start, view.line_height)

    def _letterhead(self) -> None:
        random, top, bottom = self._random, self._y, self._y
        pen = Pen(self._any_sheet(), log_uniform(random, 0.33, 0.8), log_uniform(random, 0.9, 1.5))
        x = random.uniform(0, 0.6) * self._width
        while x < self._width - 3:
            self._y, width = top + random.uniform(0, 0.5), random.uniform(3, 10)
            self._block(pen, x, width, int(random.integers(1, 5)), centred=True)
            x, bottom = x + width + random.uniform(2, 14), max(bottom, self._y)
        self._y = bottom + random.uniform(0.5, 1.5)

    def _lone_words(self, pen: Pen) -> None:
        random = self._random
        if random.random() < 0.5:
            pen = Pen(self._any_sheet(), log_uniform(random, 0.6, 2.2), ink=_ink(random))
        self._y += max(0, pen.size - 1) * 0.6
        x = random.uniform(0, 0.7) * self._width
        while x < self._width - 1:
            x += self._write(pen, x, pen.size * log_uniform(random, 0.8, 7), 0, 2.5)
            x += pen.size * random.uniform(4, 20)
        self._y += (0.5 + pen.size / 2) * log_uniform(random, 0.85, 2)

    def _block(self, pen: Pen, x: float, width: float, count: int, centred: bool) -> None:
        pitch = pen.size * self._random.uniform(0.8, 1.25)
        pen = replace(pen, looseness=1.15)
        for _ in range(count):
            length = width * self._random.uniform(0.4 if centred else 0.9, 1)
            self._write(pen, x + centred * (width - length) / 2, length)
            self._y += pitch

    def _write(self, pen: Pen, x: float, length: float, rise: float = 0, waver: float = 0) -> float:
        start: Points = turning(self._angle) @ (x, self._y - rise) * self._view.line_height
        return self._view.write(pen, start, length, self._angle + self._random.normal(0, waver) / 2)


def _small_pen(sheet: Sheet, random: np.random.Generator) -> Pen:
    size, stretch = log_uniform(random, 0.36, 0.72), log_uniform(random, 0.9, 1.3)
    return Pen(sheet, size, stretch, random.uniform(0.45, 1.3))


def _glossing(pen: Pen) -> Pen:
    """A true gloss's outline fills the gap between the lines, however small its letters."""
    return replace(pen, looseness=pen.size**-0.4)


def _angle(along: Points) -> float:
    return -float(np.degrees(np.arctan2(along[1], along[0])))


def _ink(random: np.random.Generator) -> float:
    return log_uniform(random, 0.25, 1) if random.random() < 0.35 else random.uniform(0.8, 1.3)
