"""A line as a recognizer sees it: the places where a character may stand, with their chances."""

import itertools
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from htrseg.characters import characters_of
from htrseg.direction import has_right_to_left, logical_order, rearranged
from htrseg.geometry import outline_between
from htrseg.models.ctc import BLANK
from htrseg.page import Glyph, Points, Word
from htrseg.ribbon import Ribbon

START, END, BOTTOM, TOP = range(4)
"""The columns of extents: distances along a ribbon, and rises above its baseline."""

_OUTLINE_TOLERANCE = 0.06  # in line heights


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    words: list[Word]


@dataclass(frozen=True)
class Choice:
    classes: NDArray[np.intp]
    """One for each slot."""
    sureness: NDArray[np.float32]
    errors: float
    """How many the line is expected to have."""


def likeliest(chances: NDArray[np.float32], doubt_scale: float = 1) -> Choice:
    own = chances.max(axis=1)
    return Choice(chances.argmax(axis=1), own, doubt_scale * float((1 - own).sum()))


@dataclass(frozen=True)
class Slots:
    alphabet: str
    chances: NDArray[np.float32]
    """(N, 1 + len(alphabet)); first comes the chance that nothing stands there."""
    extents: NDArray[np.float64]
    """(N, 4)."""
    ribbon: Ribbon
    """On the page."""
    corner: Points
    """The page's last pixel."""
    choose: Callable[[NDArray[np.float32]], Choice] = likeliest
    """From the chances, in the order of the ink."""

    def __len__(self) -> int:
        return len(self.chances)

    @property
    def inked(self) -> NDArray[np.bool_]:
        """Where the best reading has a character other than a space."""
        best = self.chances.argmax(axis=1)
        return (best != BLANK) & (best != self.alphabet.find(" ") + 1)

    def words(
        self,
        characters: Sequence[str],
        extents: NDArray[np.float64],
        confidences: NDArray[np.floating],
        glyphs: bool,
    ) -> list[Word]:
        """From a line's characters, spaces among them, with an extent (4,) for each.

        They come in logical order, and so do the words and their glyphs.
        """
        boxes = self.ribbon.boxes(extents).clip(0, self.corner)
        reordered = has_right_to_left("".join(characters))
        shares, words, start = confidences.tolist(), [], 0
        tolerance = _OUTLINE_TOLERANCE * self.ribbon.height
        for end in [*(n for n, mark in enumerate(characters) if mark.isspace()), len(characters)]:
            if end > start:
                own = boxes[start:end]
                own = own[extents[start:end, START].argsort()] if reordered else own
                top, bottom = own[:, :2].reshape(-1, 2), own[:, :1:-1].reshape(-1, 2)
                word = Word(
                    text="".join(characters[start:end]),
                    polygon=outline_between(top, bottom, tolerance),
                    confidence=sum(shares[start:end]) / (end - start),
                )
                for n in range(start, end) if glyphs else ():
                    glyph = Glyph(text=characters[n], polygon=boxes[n], confidence=shares[n])
                    word.glyphs.append(glyph)
                words.append(word)
            start = end + 1
        return words


def reading(slots: Slots, glyphs: bool = False) -> Reading:
    """Slots are in the order of the ink, and a reading is in logical order."""
    choice = slots.choose(slots.chances)
    inked = np.flatnonzero(choice.classes != BLANK)
    raw = "".join(slots.alphabet[index - 1] for index in choice.classes[inked].tolist())
    if not raw.strip():
        return Reading("", 0.0, [])
    chances, parts = choice.sureness[inked], characters_of(raw)
    firsts = [0, *itertools.accumulate(map(len, parts[:-1]))]
    characters = [" " if c.isspace() else unicodedata.normalize("NFC", c) for c in parts]
    sure = np.minimum.reduceat(chances, firsts)
    extents = slots.extents[inked[firsts]]
    if has_right_to_left(raw):
        order = logical_order(characters)
        places = [place for place, _ in order]
        characters, extents, sure = rearranged(characters, order), extents[places], sure[places]
    words = slots.words(characters, extents, sure, glyphs)
    text = " ".join(word.text for word in words)
    return Reading(text, max(0.0, 1 - choice.errors / len(text)), words)
