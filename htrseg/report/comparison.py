"""Where a page differs from its truth. Lines are paired as they are for the CER."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from htrseg.metrics import TextCounts, count_text, match_lines, normalize
from htrseg.metrics.matching import FOUND_IOU, Match, outlined
from htrseg.metrics.overlaps import polygon_overlaps
from htrseg.page import Line, Page

_PIECE = 0.5
"""A line is a piece of another if more than this share of its area lies in that."""

Difference = tuple[str, str]
"""A stretch of the truth, and what was read for it. They are equal where it was read right."""


@dataclass(frozen=True)
class Fault:
    kind: Literal["missed", "extra", "split", "merged", "misplaced"]
    true: Sequence[Line]
    predicted: Sequence[Line]


@dataclass(frozen=True)
class Comparison:
    counts: TextCounts
    faults: list[Fault]
    differences: dict[Line, list[Difference]]
    """By predicted line, for those that were misread."""
    confusions: Counter[Difference]
    """Of single characters, in lines without a fault: a split is not its letters' doing."""


def compare(truth: Page, predicted: Page) -> Comparison | None:
    """Both are in the same coordinates. A page without lines is no truth."""
    true_lines, lines = outlined(truth.lines), outlined(predicted.lines)
    if not true_lines:
        return None
    matches = match_lines(true_lines, lines)
    faults = [
        fault
        for fault in _faults(true_lines, lines, matches)
        if not fault.true or any(line.legible for line in fault.true)
    ]
    differences = {}
    for i, j, _ in matches if predicted.text.strip() else ():
        true, read = normalize(true_lines[i].text), normalize(lines[j].text)
        if true and true != read:
            differences[lines[j]] = [
                (true[step.src_start : step.src_end], read[step.dest_start : step.dest_end])
                for step in Levenshtein.opcodes(true, read)
            ]
    faulty = {line for fault in faults for line in fault.predicted}
    confusions = Counter(
        characters
        for line in differences.keys() - faulty
        for true, read in differences[line]
        if true != read
        for characters in zip_longest(true, read, fillvalue="")
    )
    return Comparison(count_text(truth, predicted), faults, differences, confusions)


def _faults(truth: list[Line], lines: list[Line], matches: list[Match]) -> Iterator[Fault]:
    found = {i: j for i, j, iou in matches if iou >= FOUND_IOU}
    found_back = {j: i for i, j in found.items()}
    both = polygon_overlaps([line.polygon for line in truth], [line.polygon for line in lines])
    splits = _pieces(both.true, both.predicted, both.shared, both.predicted_areas, found_back)
    merges = _pieces(both.predicted, both.true, both.shared, both.true_areas, found)
    faults = [
        *(Fault("split", [truth[i]], [lines[j] for j in parts]) for i, parts in splits.items()),
        *(Fault("merged", [truth[i] for i in parts], [lines[j]]) for j, parts in merges.items()),
    ]
    yield from faults
    explained = {line for fault in faults for line in (*fault.true, *fault.predicted)}
    for i, j, _ in matches:
        if i in found or explained.isdisjoint((truth[i], lines[j])):
            explained |= {truth[i], lines[j]}
            if i not in found:
                yield Fault("misplaced", [truth[i]], [lines[j]])
    yield from (Fault("missed", [line], []) for line in truth if line not in explained)
    yield from (Fault("extra", [], [line]) for line in lines if line not in explained)


def _pieces(
    wholes: NDArray[np.intp],
    parts: NDArray[np.intp],
    shared: NDArray[np.float64],
    part_areas: NDArray[np.float64],
    partners: dict[int, int],
) -> dict[int, list[int]]:
    """The lines that hold two pieces or more. One that has its own partner is no piece."""
    homes = {}
    for n in np.argsort(shared):  # Its greatest overlap comes last, and stays.
        whole, part = int(wholes[n]), int(parts[n])
        if shared[n] > _PIECE * part_areas[part] and partners.get(part, whole) == whole:
            homes[part] = whole
    pieces = defaultdict(list)
    for part, whole in sorted(homes.items()):
        pieces[whole].append(part)
    return {whole: inside for whole, inside in pieces.items() if len(inside) > 1}
