"""Where to prompt for lines. Neither way depends on a threshold, and both repeat exactly."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from htrseg.imaging import Mask
from htrseg.models.hi_sam.decoders import CELL, CELLS
from htrseg.models.hi_sam.encoder import SIDE
from htrseg.models.hi_sam.predictor import Answer
from htrseg.page import Points

type Ask = Callable[[Points], Answer]

_PAPER_SEED = 42
_MOST_PROMPTS = 1500
_LEAST_DENSITY = 0.04
_PATIENCE = 20
_LEAST_SCORE = 0.3


def at_random(ink: Mask, ask: Ask, count: int) -> Iterator[Answer]:
    """As published, but with the seed set for each page, so that their order does not matter."""
    points = np.argwhere(ink)[:, ::-1].astype(float)
    return map(ask, np.random.default_rng(_PAPER_SEED).permutation(points)[:count])


def where_uncovered(ink: Mask, ask: Ask) -> Iterator[Answer]:
    """Always where most ink is left that no line explains. A doubtful line explains only a part."""
    canvas = np.zeros((SIDE, SIDE), np.float32)
    canvas[: ink.shape[0], : ink.shape[1]] = ink
    left = cv2.resize(canvas, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    in_vain = 0
    for _ in range(_MOST_PROMPTS):
        density = cv2.GaussianBlur(left, (0, 0), 1.5) * (left > 0)
        row, column = divmod(int(density.argmax()), CELLS)
        if density[row, column] < _LEAST_DENSITY or in_vain == _PATIENCE:
            return
        corner = np.array([column, row]) * CELL
        pixels = np.argwhere(canvas[corner[1] :, corner[0] :][:CELL, :CELL])[:, ::-1]
        answer = ask((corner + pixels[len(pixels) // 2]).astype(float))
        yield answer
        line = (answer.line > 0).view(np.uint8)
        in_vain = 0 if line[row, column] and answer.score > _LEAST_SCORE else in_vain + 1
        # So a sure line is asked for once or twice, and a doubtful one about three times.
        share = min(max(0.9 * answer.score, 0.6), 1) if answer.score > _LEAST_SCORE else 0.3
        left *= 1 - cv2.dilate(line, None) * share
        cv2.circle(left, (column, row), 3, 0, cv2.FILLED)
