"""Scores ink masks against true ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from htrseg.api.scores import Scores
from htrseg.api.tallying import note_training, pair_up, tally
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource
from htrseg.formats.masks import Ink, find_masks, load_mask, polarity
from htrseg.formats.truth import Pair, refuse_splits
from htrseg.metrics import InkCounts, count_ink

_MOST_INK = 0.7


def evaluate_ink(
    truth: list[Path],
    predicted: Path,
    truth_ink: Ink | None,
    predicted_ink: Ink | None,
    options: Options,
) -> Scores[InkCounts]:
    refuse_splits(truth)
    if options.status:
        raise InputError("--status chooses among XML pages, and masks have none")
    true_pages, predictions = find_masks(truth, predicted), find_masks([predicted], truth[0], True)
    if not true_pages:
        raise InputError(f"no masks in {', '.join(map(str, truth))}")
    inks = _ink_of(true_pages, truth_ink), _ink_of(predictions, predicted_ink)
    scores = Scores(InkCounts, {"truth_ink": inks[0], "predicted_ink": inks[1]})
    pairs = pair_up(scores, true_pages, predictions, predicted, "mask", options)

    def as_missed(pair: Pair) -> InkCounts:
        return _count(*inks, replace(pair, predicted=None))[0]

    workers = options.light_workers(len(pairs))
    tally(scores, pairs, partial(_start, *inks), as_missed, workers, options.progress)
    note_training(scores, pairs, ())
    return scores


def _ink_of(sources: Sequence[PageSource], given: Ink | None) -> Ink:
    if given not in (None, *get_args(Ink)):
        raise InputError(f"ink is white or black, not {given!r}")
    return given or polarity([source.mask for source in sources if source.mask])


def _start(
    truth_ink: Ink, predicted_ink: Ink, _device: str
) -> Callable[[Pair], tuple[InkCounts, list[str]]]:
    return partial(_count, truth_ink, predicted_ink)


def _count(truth_ink: Ink, predicted_ink: Ink, pair: Pair) -> tuple[InkCounts, list[str]]:
    assert pair.truth.mask
    truth = load_mask(pair.truth.mask, truth_ink)
    predicted = np.zeros_like(truth)
    if pair.predicted and pair.predicted.mask:
        predicted = load_mask(pair.predicted.mask, predicted_ink, (truth.shape[1], truth.shape[0]))
    masks = {"true": truth, "predicted": predicted} if pair.predicted else {"true": truth}
    warnings = [
        f"the {name} mask is {share:.0%} ink: is it saved as the others are?"
        for name, mask in masks.items()
        if not 0 < (share := np.count_nonzero(mask) / mask.size) < _MOST_INK
    ]
    return count_ink(truth, predicted), warnings
