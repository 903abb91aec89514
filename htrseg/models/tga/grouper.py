"""From the affinities between neighbouring lines to paragraphs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from htrseg.imaging import Scan
from htrseg.models.engine import Engine
from htrseg.models.tga.sheet import Array, Sheet, neighbours_in
from htrseg.page import Line
from htrseg.ribbon import ribbons


class LineGrouper:
    def __init__(self, engine: Engine, settings: dict[str, Any]) -> None:
        self._engine, self._threshold = engine, settings["threshold"]

    def paragraphs(self, scan: Scan, lines: Sequence[Line]) -> list[int]:
        """A line that marks no part of the image is a paragraph of its own."""
        bands = {index: band for index, band in enumerate(ribbons(lines)) if band}
        numbers, placed = np.arange(len(lines)), np.array(list(bands))
        if len(bands) > 1:
            packed: Array = Sheet.of(scan.grey, list(bands.values())).packed()
            chances = 0.5 + np.tanh(self._engine(packed[None])[0] / 2) / 2
            near = neighbours_in(packed).astype(int)
            numbers[placed] = placed[cluster(near, chances - self._threshold)]
        return numbers.tolist()


def cluster(near: Array, votes: Array) -> list[int]:
    """For each line, one line of its group; from neighbours (N, K) and votes for joining them.

    The surest links come first, and join two groups only if all the votes between them add up to
    more than nothing. So one wrong link does not merge two paragraphs.
    """
    leaders = list(range(len(near)))
    members = [[line] for line in leaders]
    between: list[dict[int, float]] = [defaultdict(float) for _ in leaders]
    lines, ranks = np.unravel_index(np.argsort(-votes, None, "stable"), votes.shape)
    links = list(
        zip(lines.tolist(), near[lines, ranks].tolist(), votes[lines, ranks].tolist(), strict=True)
    )
    for a, b, vote in links:
        between[a][b] += vote
        between[b][a] += vote
    for a, b, vote in links:
        if vote <= 0:
            break
        small, large = sorted((leaders[a], leaders[b]), key=lambda leader: len(members[leader]))
        if small == large or between[small][large] <= 0:
            continue
        for line in members[small]:
            leaders[line] = large
        members[large] += members[small]
        for other, total in list(between[small].items()):
            between[large][other] += total
            between[other][large] += total
    return leaders
