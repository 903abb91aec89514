"""Cuts and joins found lines, so that each outline holds its text and no other writing."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import outline_between, upward
from htrseg.models.slots import END, START, Slots
from htrseg.page import Line
from htrseg.pipeline.passages import Passage, Passages
from htrseg.pipeline.transcription import Transcription
from htrseg.ribbon import Ribbon

_FEWEST_CUT_OFF = 3  # characters
_LONGEST_OMISSION = 300
_WIDEST_JOIN = 25  # in line heights

Span = tuple[Ribbon, float, float]


def lines_for(
    seen: Mapping[Line, Slots], passages: Passages, known: Transcription
) -> tuple[dict[Line, list[Passage]], list[Line]]:
    """The lines that carry passages, in the text's order, and the writing that carries none."""
    lines, slots = list(seen), list(seen.values())
    groups: list[list[Passage]] = []
    for passage in passages.found:
        if not groups or not _goes_on(groups[-1][-1], passage, slots, known, passages.lined):
            groups.append([])
        groups[-1].append(passage)

    claims = defaultdict(list)
    for number, group in enumerate(groups):
        for line, own in itertools.groupby(group, lambda passage: passage.line):
            some = list(own)
            claims[line].append((some[0].slots.start, some[-1].slots.stop, number))
    spans: dict[int | None, list[tuple[Line, Span]]] = defaultdict(list)
    for index, line in enumerate(lines):
        for owner, span in _shares(slots[index], sorted(claims[index])):
            spans[owner].append((line, span))
    carried = {_line_over(spans[number]): group for number, group in enumerate(groups)}
    return carried, [_line_over([part]) for part in spans[None]]


def _goes_on(
    first: Passage, second: Passage, slots: Sequence[Slots], known: Transcription, lined: bool
) -> bool:
    """Whether two passages that follow each other in the text belong in one line."""
    between = slice(first.text.stop, second.text.start)
    broken = lined and known.breaks[between].any()
    if first.line == second.line:
        near = len(known.breaks[between]) < _LONGEST_OMISSION
        parted = broken and _is_gap(slots[first.line], second.slots.start)
        return first.slots.stop <= second.slots.start and near and not parted
    if broken:
        return False
    left, right = slots[first.line].ribbon, slots[second.line].ribbon
    step = (right.points[0] - left.points[-1]) / max(left.height, right.height)
    ahead, above = step @ left.along[-1], step @ upward(left.along[-1])
    return lined and -1.5 < ahead < _WIDEST_JOIN and abs(above) < 0.7 + 0.05 * ahead


def _is_gap(slots: Slots, place: int) -> bool:
    """Whether the writing before this slot lies further off than words do."""
    inked = np.flatnonzero(slots.inked)
    gaps = slots.extents[inked[1:], START] - slots.extents[inked[:-1], END]
    here = np.flatnonzero(inked[1:] >= place)[:1]
    others = np.delete(gaps, here)
    usual = np.quantile(others, 0.93) if len(others) > 10 else 0
    return bool(gaps[here].sum() > min(usual + 0.15 * slots.ribbon.height, slots.ribbon.height))


def _shares(slots: Slots, claims: list[tuple[int, int, int]]) -> list[tuple[int | None, Span]]:
    """The line's length, dealt out to those who claim a first and a last slot, and to nobody."""
    parts: list[tuple[int, int | None]] = []
    inked, reached = slots.inked, 0
    for start, end, owner in [*claims, (len(slots), 0, None)]:
        if inked[reached:start].sum() >= _FEWEST_CUT_OFF or not claims:
            parts.append((reached, None))
        parts.append((start, owner))
        reached = max(reached, end)
    parts.pop()
    borders = [_border(slots, inked, place) for place, _ in parts[1:]]
    ends = np.maximum.accumulate(np.clip([0, *borders, np.inf], 0, slots.ribbon.length))
    return [(owner, (slots.ribbon, ends[n], ends[n + 1])) for n, (_, owner) in enumerate(parts)]


def _border(slots: Slots, inked: NDArray[np.bool_], place: int) -> float:
    """Midway between the writing before a slot and that from it on."""
    before, after = slots.extents[:place][inked[:place]], slots.extents[place:][inked[place:]]
    return (before[:, END].max(initial=0) + after[:, START].min(initial=slots.ribbon.length)) / 2


def _line_over(parts: list[tuple[Line, Span]]) -> Line:
    line, (ribbon, start, end) = max(parts, key=lambda part: part[1][2] - part[1][1])
    if len(parts) == 1 and end - start == ribbon.length:
        return line
    paths = [_paths(*span) for _, span in parts]
    paths.sort(key=lambda path: path[1, 0] @ ribbon.along[0])
    top, baseline, bottom = np.concatenate(paths, axis=1)
    tolerance = 0.04 * ribbon.height
    baseline = cv2.approxPolyDP(baseline.astype(np.float32), tolerance, closed=False)[:, 0]
    polygon = outline_between(top, bottom, tolerance)
    return replace(line, polygon=polygon.round(), baseline=baseline.astype(float).round())


def _paths(ribbon: Ribbon, start: float, end: float) -> np.ndarray:
    """(3, N, 2): the top, the baseline and the bottom."""
    distances = np.linspace(start, max(end, start + 2), int(3 * (end - start) / ribbon.height) + 2)
    (points, along), (above, below) = ribbon.at(distances), ribbon.reach(distances)
    return points + upward(along) * np.array([above, 0 * above, -below])[..., None]
