"""Tries many thresholds on one pass of a segmenter, and chooses among them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Scan
from htrseg.metrics.counts import Counts
from htrseg.models.interfaces import Recognizer, Segmenter, Thresholds
from htrseg.page import Line, Page, Region
from htrseg.pipeline.transcribe import candidates, recognize


def count_cells[AnyCounts: Counts](
    truth: Page,
    scan: Scan,
    segmenter: Segmenter,
    recognizer: Recognizer | None,
    cells: Sequence[Thresholds],
    metric: Callable[[Page, Page], AnyCounts],
) -> list[AnyCounts]:
    """Each line is read once, and cells that choose the same lines are counted once."""
    found = candidates(scan, segmenter)
    lines: dict[bytes, Line] = {}
    choices = []
    for cell in cells:
        chosen = {
            line.polygon.tobytes() + line.baseline.tobytes(): line
            for line in segmenter.select(found, cell)
        }
        lines |= {key: replace(chosen[key]) for key in chosen.keys() - lines.keys()}
        choices.append(tuple(chosen))
    if recognizer:
        recognize(_page(list(lines.values())), scan, recognizer)
    counts = {keys: metric(truth, _page([lines[key] for key in keys])) for keys in set(choices)}
    return [counts[keys] for keys in choices]


def middle_of_best(values: NDArray[np.float64]) -> tuple[int, int]:
    """Of the largest plateau of highest cells, the cell nearest to its centre."""
    from scipy import ndimage

    plateaus, _ = ndimage.label(values >= values.max() - 1e-12)
    cells = np.argwhere(plateaus == np.bincount(plateaus.ravel())[1:].argmax() + 1)
    row, column = cells[np.square(cells - cells.mean(0)).sum(1).argmin()].tolist()
    return row, column


def first_of_best(values: NDArray[np.float64]) -> tuple[int, int]:
    """As published, a tie goes to the lower thresholds."""
    return divmod(int(values.argmax()), values.shape[1])


def _page(lines: list[Line]) -> Page:
    return Page(regions=[Region(lines=lines)])
