"""Baselines that were drawn the way right-to-left text is read, and would put it upside down."""

from collections.abc import Callable, Sequence
from statistics import median

from htrseg.direction import runs_leftwards
from htrseg.page import Line
from htrseg.ribbon import ribbons


def turn_round(lines: Sequence[Line], is_declared: Callable[[Line], bool]) -> None:
    """`is_declared` tells whether the file says that a line runs from right to left."""
    chords = {line: line.baseline[-1] - line.baseline[0] for line in lines if len(line.baseline)}
    leftwards = [line for line, (x, y) in chords.items() if -x > abs(y)]
    if not leftwards:
        return
    votes = [runs_leftwards(n.text) or is_declared(n) for n in lines if n.text or is_declared(n)]
    if sum(votes) <= len(votes) / 2:
        return
    if len(leftwards) > len(chords) / 2:  # a habit, which sideways notes share
        groups = [leftwards, *([line] for line, (x, y) in chords.items() if abs(x) <= abs(y))]
    else:
        groups = [[line] for line in leftwards]
    for group in groups:
        # Writing that really is upside down has most of its outline on its own upper side.
        outlined = ribbons([line for line in group if len(line.polygon) > 2])
        if median([ribbon.middle for ribbon in outlined if ribbon] or [0]) <= 0:
            for line in group:
                line.baseline = line.baseline[::-1].copy()
