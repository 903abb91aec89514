"""A line's slots in the order in which its text is stored, for comparing the two."""

from dataclasses import replace

import numpy as np

from htrseg.characters import characters_of, is_mark
from htrseg.direction import has_right_to_left, logical_order, mirrored, runs_leftwards
from htrseg.models.ctc import BLANK
from htrseg.models.slots import BOTTOM, END, START, TOP, Slots


def logical(slots: Slots) -> Slots:
    """The best reading decides the order. Doubtful slots stay between their neighbours."""
    text = _best_ink(slots)
    if not has_right_to_left(text):
        return slots
    characters, alphabet = characters_of(text), slots.alphabet
    inked = np.flatnonzero(slots.chances.argmax(axis=1) != BLANK)
    firsts = inked[np.cumsum([0, *map(len, characters[:-1])])]
    owners = (firsts.searchsorted(np.arange(len(slots)), "right") - 1).clip(0)
    places, flipped = np.array(logical_order(characters)).T
    ranks = places.argsort()[owners]
    leftwards = flipped[ranks].astype(bool)
    marks = np.array([is_mark(alphabet[n]) for n in slots.chances[:, 1:].argmax(axis=1)])
    steps = (np.arange(len(slots)) - firsts[owners]) * np.where(leftwards & ~marks, -1, 1)
    order = np.lexsort([steps, ranks])
    mirrors = [alphabet.find(mirrored(c)) + 1 or n for n, c in enumerate(alphabet, 1)]
    chances = np.where(leftwards[:, None], slots.chances[:, [BLANK, *mirrors]], slots.chances)
    return replace(slots, chances=chances[order], extents=slots.extents[order])


def as_read(slots: Slots) -> Slots:
    """In logical order, along a ribbon that starts where reading starts."""
    if not runs_leftwards(_best_ink(slots)):
        return logical(slots)
    ribbon, slots = slots.ribbon, logical(slots)
    turned = replace(
        ribbon,
        points=ribbon.points[::-1],
        along=-ribbon.along[::-1],
        above=ribbon.below[::-1],
        below=ribbon.above[::-1],
        middle=-ribbon.middle,
    )
    extents = (ribbon.length, ribbon.length, 0, 0) - slots.extents[:, [END, START, TOP, BOTTOM]]
    return replace(slots, ribbon=turned, extents=extents)


def _best_ink(slots: Slots) -> str:
    best = slots.chances.argmax(axis=1)
    return "".join(slots.alphabet[index - 1] for index in best[best != BLANK].tolist())
