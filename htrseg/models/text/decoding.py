"""From a line's output to its slots."""

import numpy as np
from numpy.typing import NDArray

from htrseg.models.ctc import BLANK
from htrseg.models.slots import BOTTOM, END, START, TOP
from htrseg.ribbon import Ribbon

EXTENT_UNIT = 8.0
"""Pixels of a strip to a unit of the network's extents."""

_DOUBT = 4.5  # how far below the blank's logit a character still earns a slot


def peaks(logits: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """From (T, classes): a frame for each character that may be there, and its chances."""
    rival = logits[:, 1:].argmax(axis=1) + 1
    lead = logits[np.arange(len(logits)), rival] - logits[:, BLANK]
    inked, same = lead > 0, rival[1:] == rival[:-1]
    kept = lead > -_DOUBT
    kept[1:] &= inked[1:] | ~(same & inked[:-1])  # the flanks of a peak are no second character
    kept[:-1] &= inked[:-1] | ~(same & inked[1:])
    frames = np.flatnonzero(kept)
    runs = np.concatenate([[0], np.cumsum(~(same & kept[1:] & kept[:-1]))])[frames]
    order = np.lexsort([-lead[frames], runs])
    frames = frames[order[np.diff(runs, prepend=-1) > 0]]
    rows = np.exp(logits[frames] - logits[frames].max(axis=1, keepdims=True))
    return frames, rows / rows.sum(axis=1, keepdims=True)


def learned_extents(
    reach: NDArray[np.float32], places: NDArray[np.float64], pixel: tuple[float, float], rise: float
) -> NDArray[np.float64]:
    """From the network's (N, 4), at places along a strip whose middle is `rise` above the baseline.

    `pixel` is the width and the height on the page of a pixel of the strip.
    """
    extents = reach * (EXTENT_UNIT * np.repeat(pixel, 2))
    extents[:, :2] += places[:, None]
    extents[:, 2:] += rise
    extents[:, [END, TOP]] = np.maximum(extents[:, [END, TOP]], extents[:, [START, BOTTOM]] + 1)
    return extents


def guessed_extents(
    places: NDArray[np.float64], inked: NDArray[np.bool_], ribbon: Ribbon
) -> NDArray[np.float64]:
    """For a network that has learned none. CTC marks a point late in each letter."""
    steps = np.diff(places[inked])
    letter = steps.mean() if len(steps) else ribbon.height / 2
    above, below = ribbon.reach(places)
    return np.column_stack([places - 0.7 * letter, places + 0.3 * letter, -below, above])
