"""Where each word of a page stands, as a slanted box that a PDF can stretch its letters over."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from htrseg.characters import characters_of
from htrseg.direction import ink_order, without_controls
from htrseg.formats import xml_geometry
from htrseg.formats.xml_tree import storable
from htrseg.geometry import box_outline, upward
from htrseg.page import Line, Page, Points

_SPACE = -1


@dataclass(frozen=True)
class Placed:
    text: str
    """From left to right, as it is seen."""
    start: Points
    """(2,), the left end of its baseline."""
    along: Points
    """(2,), from there to the right end."""
    up: Points
    """(2,), as long as the line is high."""


def placed_words(page: Page) -> Iterator[list[Placed]]:
    """Line by line. One that nothing locates goes to the top edge, so that it can be searched."""
    for line in page.lines:
        if without_controls(" ".join(words := storable(line.text).split())).strip():
            yield list(_place(line, words, page))


def _place(line: Line, words: list[str], page: Page) -> Iterator[Placed]:
    outline, baseline = xml_geometry.outline(line, page), xml_geometry.baseline(line, page)
    if not len(outline):
        outline = box_outline(0, 0, page.width or 1, 10)
        baseline = outline[[3, 2]]
    chord = baseline[-1] - baseline[0]
    along = chord / np.hypot(*chord) if chord.any() else np.array([1.0, 0.0])
    up, reach = upward(along), outline @ along
    x, y = outline.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    height = max(area / max(np.ptp(reach), 1), 1)
    located = [word for word in line.words if word.text.strip() and len(word.polygon) > 2]
    seen = _as_seen(words)
    numbers = sorted({n for n, _ in seen} - {_SPACE})
    if [storable(word.text).strip() for word in located] == words:
        spans = {n: _span(located[n].polygon @ along) for n in numbers}
    else:  # as if every character had the same width
        edges = np.linspace(reach.min(), reach.max(), len(seen) + 1)
        owners = np.array([n for n, _ in seen])
        spans = {n: _span(edges[np.flatnonzero(owners == n)[:, None] + (0, 1)]) for n in numbers}
    baseline = baseline[np.argsort(baseline @ along)]
    for number, (left, right) in sorted(spans.items(), key=lambda pair: pair[1]):
        level = np.interp((left + right) / 2, baseline @ along, baseline @ up)
        text = "".join(code for n, code in seen if n == number)
        yield Placed(text, left * along + level * up, max(right - left, 1) * along, height * up)


def _as_seen(words: list[str]) -> list[tuple[int, str]]:
    """Code points from left to right, each with the number of its word.

    Viewers reverse them one by one, so marks come before their right-to-left letters.
    """
    characters = characters_of(" ".join(words))
    owners = list(itertools.accumulate(int(character == " ") for character in characters))
    return [
        (_SPACE if code == " " else owners[n], code)
        for n, leftwards in ink_order(characters)
        for code in without_controls(characters[n])[:: -1 if leftwards else 1]
    ]


def _span(places: Points) -> tuple[float, float]:
    return places.min(), places.max()
