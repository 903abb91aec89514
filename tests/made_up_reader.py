"""A page of monospaced writing, with a segmenter and a reader that know it."""

import numpy as np

from htrseg.geometry import box_outline
from htrseg.models.interfaces import Thresholds
from htrseg.models.slots import Slots
from htrseg.page import Line
from htrseg.ribbon import ribbons

ALPHABET = " abcdefghijklmnopqrstuvwxyzD.-\u0303"
WIDTH = 10


def slots_of(ink, ribbon, start=0.0, doubts=None):
    """`doubts` maps a place to other chances than 0.97 for what is written there."""
    chances = np.full((len(ink), len(ALPHABET) + 1), 0.03 / len(ALPHABET), np.float32)
    for place, character in enumerate(ink):
        for other, chance in (doubts or {}).get(place, {character: 0.97}).items():
            chances[place, ALPHABET.index(other) + 1 if other else 0] = chance
    left = start + WIDTH * np.arange(len(ink))
    extents = np.column_stack([left, left + WIDTH, 0 * left, 0 * left + 12])
    return Slots(ALPHABET, chances, extents, ribbon, np.array([9999, 9999]))


def line_at(x, y, length):
    right = x + WIDTH * length
    baseline = np.array([[x, y], [right, y]], float)
    return Line(polygon=box_outline(x, y - 15, right, y + 5), baseline=baseline, score=0.9)


class Sheet:
    """From (x, y of the baseline, ink) for each line that the segmenter is to find."""

    thresholds = Thresholds(0.7, 0.7)
    alphabet = ALPHABET

    def __init__(self, rows):
        self.rows = rows

    def candidates(self, scan):
        return [line_at(x, y, len(ink)) for x, y, ink in self.rows]

    def select(self, candidates, thresholds):
        return list(candidates)

    def locate(self, scan, lines):
        found = []
        for ribbon in ribbons(lines):
            (left, height), right = ribbon.points[0], ribbon.points[-1, 0]
            row = [" "] * 400
            for x, y, ink in self.rows:
                if abs(y - height) < 3:
                    row[x // WIDTH : x // WIDTH + len(ink)] = ink
            first, last = round(left / WIDTH), round(right / WIDTH)
            found.append(slots_of(row[first:last], ribbon, first * WIDTH - left))
        return found
