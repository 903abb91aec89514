"""Marks what was found on a scan."""

from collections.abc import Sequence

import cv2
import numpy as np

from htrseg.errors import InputError
from htrseg.imaging import Colour
from htrseg.page import Points

_COLOURS = ((220, 30, 40), (20, 110, 220), (20, 150, 60), (190, 40, 190), (230, 130, 0))


def draw_answers(
    image: Colour, answers: Sequence[Sequence[tuple[Points, Points]]], suffix: str
) -> bytes:
    """An image file with a colour for each answer, whose finds are a box and centres each."""
    if not cv2.haveImageWriter(f"picture{suffix}"):
        raise InputError("the picture's name must end in .png, .jpg, .tif or .webp")
    picture, pen = image.copy(), max(1, round(max(image.shape) / 900))
    for number, finds in enumerate(answers):
        colour = _COLOURS[number % len(_COLOURS)]
        for box, centres in finds:
            cv2.polylines(picture, [np.rint(box).astype(np.int32)], True, colour, pen, cv2.LINE_AA)
            for centre in np.rint(centres).astype(int).tolist():
                cv2.circle(picture, centre, pen, colour, cv2.FILLED, cv2.LINE_AA)
    return cv2.imencode(suffix, picture[..., ::-1])[1].tobytes()
