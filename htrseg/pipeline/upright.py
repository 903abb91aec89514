"""Asks the recognizer which way up lines stand: a segmenter errs, above all on Hebrew."""

from collections.abc import Sequence
from dataclasses import replace

from htrseg.geometry import upward
from htrseg.imaging import Scan
from htrseg.models.interfaces import Recognizer
from htrseg.page import Line
from htrseg.ribbon import Ribbon, ribbons

_SAMPLE = 4  # lines
_POOR = 0.7  # a confidence


def reads_badly(lines: Sequence[Line]) -> bool:
    """A quarter of the text is so unsure that it may stand on its head."""
    poor = sum(len(line.text) for line in lines if (line.confidence or 0) < _POOR)
    return 4 * poor > sum(len(line.text) for line in lines)


def turn_upright(lines: Sequence[Line], scan: Scan, recognizer: Recognizer) -> bool:
    """Lines that run one way are turned together, if the longest then read better. Were any?"""

    def sureness(sample: list[Line]) -> float:
        return sum(read.confidence for read in recognizer.read(scan, sample) if read)

    shapes = {n: r for n, r in zip(lines, ribbons(lines), strict=True) if r and len(n.baseline)}
    longest, changed = sorted(shapes, key=lambda line: -shapes[line].length), False
    for leftwards in (False, True):
        group = [line for line in longest if (shapes[line].along[:, 0].sum() < 0) == leftwards]
        turned = [_turned(line, shapes[line]) for line in group]
        if group and sureness(turned[:_SAMPLE]) > sureness(group[:_SAMPLE]):
            for line, other in zip(group, turned, strict=True):
                line.baseline, changed = other.baseline, True
    return changed


def _turned(line: Line, ribbon: Ribbon) -> Line:
    """Its baseline lies as far from the other edge."""
    shift = 2 * ribbon.middle * upward(ribbon.along.mean(axis=0))
    return replace(line, baseline=(line.baseline + shift)[::-1].round().clip(0))
