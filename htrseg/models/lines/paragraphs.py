"""Joins each line to the one above it, unless the network sees a paragraph end between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from htrseg.models.lines import maps
from htrseg.page import Points

PROBES = 8
_FARTHEST = 4.0  # in line heights
_BREAK_LOGIT = -1.0


@dataclass(frozen=True)
class Edges:
    """What decides a line's paragraph."""

    probes: Points
    """(PROBES, 2) cells of its core, in input pixels."""
    up: Points
    """Towards the line above, and one line height long."""
    opens: float
    closes: float


def paragraphs_of(owners: NDArray[np.int32], edges: Sequence[Edges]) -> list[int]:
    """`owners` (H, W) holds the index of the line whose core covers each cell, or else -1."""
    roots = list(range(len(edges)))

    def root_of(line: int) -> int:
        while roots[line] != line:
            roots[line] = line = roots[roots[line]]
        return line

    for line, above in enumerate(_lines_above(owners, edges).tolist()):
        if above >= 0 and edges[line].opens + edges[above].closes < _BREAK_LOGIT:
            roots[root_of(line)] = root_of(above)
    return [root_of(line) for line in range(len(edges))]


def _lines_above(owners: NDArray[np.int32], edges: Sequence[Edges]) -> NDArray[np.int32]:
    """The first other core that a ray upward from each line meets, or -1."""
    probes, ups = np.array([e.probes for e in edges]), np.array([e.up for e in edges])
    steps = np.arange(0.3, _FARTHEST, 0.1)[:, None, None]
    rays = (probes[:, None] + ups[:, None, None] * steps) // maps.STRIDE
    x, y = rays.astype(np.intp).clip(0, np.array(owners.shape[::-1]) - 1).transpose(3, 0, 1, 2)
    met = owners[y, x].reshape(len(edges), -1)
    met[met == np.arange(len(edges))[:, None]] = -1
    return met[np.arange(len(edges)), (met >= 0).argmax(axis=1)]
