"""Words to ink and truth, for every style.

Outlines are moved, slanted and bent as points, and both the ink and the boxes are made from those
same points. That is what makes the truth exact.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path as Curve
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from htrseg.geometry import box_outline, upward
from htrseg.page import Glyph, Line, Points, Word
from htrseg.synth.chance import Random
from htrseg.synth.fonts import Font, Shape

type Placement = Callable[[Points], Points]
"""From points (N, 2) of a line, whose baseline is y = 0, to the image."""


@dataclass(frozen=True)
class Pen:
    font: Font
    size: float
    """Of the em, in pixels."""
    colour: tuple[float, ...]
    """Red, green and blue from 0 to 1."""
    stretch: float = 1
    slant: float = 0
    tracking: float = 0
    """Added between letters, in ems."""
    weight: float = 0
    """Added to the width of strokes, in pixels."""
    unrest: float = 0
    """How unevenly it writes: 0 in print, 1 in a hasty hand."""

    @property
    def x_height(self) -> float:
        return self.font.x_height * self.size

    @property
    def body(self) -> float:
        """From the ascenders to the descenders."""
        return (self.font.ascent + self.font.descent) * self.size


@dataclass(frozen=True, eq=False)
class Written:
    """A word in pixels, whose ink starts at x = 0."""

    shape: Shape
    points: Points
    width: float


def write(shape: Shape, pen: Pen, random: Random) -> Written:
    points = shape.points * (pen.size * pen.stretch, pen.size)
    owners = np.repeat(np.arange(len(shape.counts)), shape.counts)
    points[:, 0] += owners * (pen.tracking * pen.size)
    if pen.unrest:
        points = _unsteady(points, pen, random)
    # The width is that of the upright word, since slanted words reach over each other.
    points[:, 0] -= points[:, 0].min()
    width = float(points[:, 0].max())
    points[:, 0] -= points[:, 1] * (pen.slant + 0.06 * pen.unrest * random.normal())
    return Written(shape, points, width)


def _unsteady(points: Points, pen: Pen, random: Random) -> Points:
    """Size, place and form waver smoothly along the word, so that joined letters stay joined."""
    along = points[:, 0] / pen.x_height
    knots = np.arange(along.min(), along.max() + 1.3, 1.3)
    noise = random.normal(0, pen.unrest, (3, len(knots))).clip(-2, 2)
    shift, rise, height = (
        np.interp(along + 0.5 * points[:, 1] / pen.x_height, knots, n) for n in noise
    )
    size, lift, slope = random.normal(0, pen.unrest, 3).clip(-2, 2) * (0.06, 0.07, 0.012)
    x = points[:, 0] + 0.11 * pen.x_height * shift
    y = points[:, 1] * (1 + 0.1 * height) + pen.x_height * (0.05 * rise + lift)
    return np.column_stack([x, y + slope * (x - x.mean())]) * (1 + size)


@dataclass(frozen=True, eq=False)
class SetLine:
    truth: Line
    ink: Curve
    pen: Pen


def set_line(
    words: Sequence[Written],
    starts: Sequence[float] | Points,
    pen: Pen,
    place: Placement,
    margin: float | None,
) -> SetLine:
    """The outline follows the letters at `margin` pixels; with None it is the font's whole band."""
    flat = np.concatenate([w.points + np.array([x, 0]) for w, x in zip(words, starts, strict=True)])
    counts = np.concatenate([word.shape.counts for word in words])
    firsts = np.cumsum(counts) - counts
    lows, highs = np.minimum.reduceat(flat, firsts), np.maximum.reduceat(flat, firsts)
    points, spread = place(flat), pen.weight / 2
    lows, highs = lows - spread, highs + spread

    lengths = np.array([len(word.shape.counts) for word in words])
    openers = np.cumsum(lengths) - lengths
    glyph_boxes = _boxes(points, counts, _directions(lows, highs, place), spread)
    word_directions = _directions(lows[openers], highs[openers + lengths - 1], place)
    word_boxes = _boxes(points, np.add.reduceat(counts, openers), word_directions, spread)
    boxes = iter(glyph_boxes)
    parts = [
        Word(
            text="".join(word.shape.characters),
            polygon=box,
            glyphs=[Glyph(text=text, polygon=next(boxes)) for text in word.shape.characters],
        )
        for word, box in zip(words, word_boxes, strict=True)
    ]
    outline = _band(lows, highs, pen) if margin is None else _envelope(lows, highs, pen, margin)
    left, right = lows[:, 0].min(), highs[:, 0].max()
    pieces = 1 if margin is None else 1 + int((right - left) / (8 * pen.x_height))
    truth = Line(
        text=" ".join(word.text for word in parts),
        polygon=place(outline),
        baseline=place(np.linspace((left, 0), (right, 0), pieces + 1)),
        words=parts,
    )
    return SetLine(truth, Curve(points, np.concatenate([w.shape.codes for w in words])), pen)


def _directions(lows: Points, highs: Points, place: Placement) -> Points:
    """(N, 2): that of the baseline on the image, under each span."""
    along = place(highs * (1, 0) + (1, 0)) - place(lows * (1, 0) - (1, 0))
    return along / np.hypot(*along.T)[:, None]


def _boxes(points: Points, counts: NDArray[np.intp], along: Points, spread: float) -> Points:
    """(N, 4, 2): the tight box of each run of `counts` points, turned to its direction."""
    down, firsts, sides = -upward(along), np.cumsum(counts) - counts, []
    for axis in (along, down):
        reach = np.einsum("nk,nk->n", points, np.repeat(axis, counts, 0))
        low, high = np.minimum.reduceat(reach, firsts), np.maximum.reduceat(reach, firsts)
        sides += [(low - spread)[:, None] * axis, (high + spread)[:, None] * axis]
    left, right, top, bottom = sides
    return np.stack([left + top, right + top, right + bottom, left + bottom], 1)


def tight_box(points: Points, along: Points) -> Points:
    """(4, 2) around the points, for text that runs in this direction, of length 1."""
    return _boxes(points, np.array([len(points)]), along[None], 0)[0]


def _band(lows: Points, highs: Points, pen: Pen) -> Points:
    left, top = np.minimum(lows.min(0), (np.inf, -pen.font.ascent * pen.size)) - 1
    right, bottom = np.maximum(highs.max(0), (-np.inf, pen.font.descent * pen.size)) + 1
    return box_outline(left, top, right, bottom)


def _envelope(lows: Points, highs: Points, pen: Pen, margin: float) -> Points:
    left, right = lows[:, 0].min() - margin, highs[:, 0].max() + margin
    x, step = np.linspace(left, right, 2 + int((right - left) / pen.x_height / 1.2), retstep=True)
    # A corner clears all letters up to the next corners, so no edge cuts one.
    near = (highs[:, 0] > x[:, None] - step) & (lows[:, 0] < x[:, None] + step)
    top = np.where(near, lows[:, 1], 0).min(1).clip(max=-1.15 * pen.x_height) - margin
    bottom = np.where(near, highs[:, 1], 0).max(1).clip(min=0.2 * pen.x_height) + margin
    return np.column_stack([np.r_[x, x[::-1]], np.r_[top, bottom[::-1]]])


def paint(lines: Sequence[SetLine], width: int, height: int) -> NDArray[np.uint8]:
    """(H, W, 4): the ink's colour, and how much of each pixel it covers."""
    renderer = RendererAgg(width, height, 72)  # so that a point is a pixel
    downwards, brush = Affine2D().scale(1, -1).translate(0, height), renderer.new_gc()
    brush.set_snap(False)
    brush.set_joinstyle("round")
    brush.set_capstyle("round")
    for line in lines:
        red, green, blue = line.pen.colour
        brush.set_foreground((red, green, blue))
        brush.set_linewidth(line.pen.weight)
        renderer.draw_path(brush, line.ink, downwards, (red, green, blue))
    return np.array(renderer.buffer_rgba())
