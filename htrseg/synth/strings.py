"""Random strings, turned and scattered on white."""

from collections.abc import Sequence

import numpy as np
from matplotlib.transforms import Affine2D

from htrseg.errors import InputError
from htrseg.geometry import bounds, box_iou
from htrseg.page import Page, Region
from htrseg.synth.chance import Random, pick
from htrseg.synth.fonts import Font, characters
from htrseg.synth.settings import StringSettings
from htrseg.synth.writing import Pen, SetLine, set_line, write


def scatter(
    families: Sequence[Sequence[Font]], settings: StringSettings, random: Random
) -> tuple[Page, list[SetLine]]:
    """Each font must draw some of the alphabet."""
    lines: list[SetLine] = []
    for _ in range(random.integers(*settings.strings, endpoint=True)):
        if line := _string(pick(pick(families, random), random), lines, settings, random):
            lines.append(line)
    if not lines:
        raise InputError("no string fits on the image; set a smaller size or length")
    lines.sort(key=lambda line: line.truth.polygon[:, 1].min())
    regions = [Region(polygon=line.truth.polygon, lines=[line.truth]) for line in lines]
    return Page(width=settings.width, height=settings.height, regions=regions), lines


def _string(
    font: Font, others: Sequence[SetLine], settings: StringSettings, random: Random
) -> SetLine | None:
    alphabet = [*filter(font.draws, characters(settings.alphabet))]
    length = random.integers(*settings.length, endpoint=True)
    if not (shape := font.shape("".join(pick(alphabet, random) for _ in range(length)))):
        return None
    colour = random.integers(*settings.colour, 3, endpoint=True) / 255
    pen = Pen(font, random.uniform(*settings.size), tuple(colour))
    word = write(shape, pen, random)
    turn = Affine2D().rotate_deg(random.uniform(-settings.rotation, settings.rotation))
    box = np.array(bounds(set_line([word], [0], pen, turn.transform, None).truth.polygon))
    room = (settings.width, settings.height) - (box[2:] - box[:2])
    shifts = random.random((settings.tries, 2)) * room - box[:2]
    taken = np.array([bounds(other.truth.polygon) for other in others]).reshape(-1, 4)
    free = shifts[~box_iou(box + np.tile(shifts, 2), taken).any(1)]
    if room.min() < 0 or not len(free):
        return None
    return set_line([word], [0], pen, turn.translate(*free[0]).transform, None)
