"""From a line's logits to its text, its words and where they are."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from htrseg.models.ctc import best_path
from htrseg.models.interfaces import Reading
from htrseg.page import Word
from htrseg.ribbon import Ribbon


def reading(
    logits: NDArray[np.float32], alphabet: str, ribbon: Ribbon, start: float, frame: float
) -> Reading:
    """The first frame begins at the distance `start` along the ribbon, and each is `frame` long."""
    raw, middles, probabilities = best_path(logits, alphabet)
    found = [match.span() for match in re.finditer(r"\S+", raw)]
    if not found:
        return Reading("", 0.0, [])

    first, last = (np.array(found) - [0, 1]).T
    spans = _word_spans(start + middles * frame, first, last, ribbon)
    sums = np.concatenate([[0], np.cumsum(probabilities)])
    confidences = ((sums[last + 1] - sums[first]) / (last + 1 - first)).clip(0, 1).tolist()
    words = [
        Word(text=unicodedata.normalize("NFC", raw[a:b]), polygon=polygon, confidence=confidence)
        for (a, b), polygon, confidence in zip(
            found, ribbon.sections(spans), confidences, strict=True
        )
    ]
    return Reading(" ".join(word.text for word in words), float(probabilities.mean()), words)


def _word_spans(
    places: NDArray[np.float64], first: NDArray[np.intp], last: NDArray[np.intp], ribbon: Ribbon
) -> NDArray[np.float64]:
    """CTC marks a point late in each letter; a word reaches a little past its outer two."""
    steps = (last - first).sum()
    letter = (places[last] - places[first]).sum() / steps if steps else ribbon.height / 2
    borders = np.concatenate([[0], (places[last[:-1]] + places[first[1:]]) / 2, [ribbon.length]])
    left = np.maximum(places[first] - 0.75 * letter, borders[:-1])
    right = np.minimum(places[last] + 0.3 * letter, borders[1:])
    return np.stack([left, np.maximum(right, left + 1)], axis=1)
