"""Scores predictions, or models, against the truth."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from htrseg import formats
from htrseg.api.grounding_scoring import evaluate_grounding
from htrseg.api.ink_scoring import evaluate_ink
from htrseg.api.loading import Crew
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.scores import Scores
from htrseg.api.tallying import note_training, pair_up, tally
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats.inputs import load_page, read_markup, read_page
from htrseg.formats.journal import uncorrected
from htrseg.formats.masks import Ink
from htrseg.formats.status import with_status
from htrseg.formats.truth import Pair, find_predictions, find_truth
from htrseg.metrics import LineCounts, Normalization, TextCounts, count_lines, count_text
from htrseg.metrics.counts import Counts
from htrseg.metrics.matching import FOUND_IOU
from htrseg.metrics.panoptic import PanopticCounts, count_panoptic
from htrseg.metrics.published import (
    PublishedLineCounts,
    count_lines_as_published,
    count_text_as_published,
)
from htrseg.models.interfaces import Procedure, is_paper
from htrseg.page import Page

if TYPE_CHECKING:
    from htrseg.api.steps import Steps

type Metric[AnyCounts: Counts] = Callable[[Page, Page], AnyCounts]


def cer(
    truth: Inputs,
    predicted: PathName | None = None,
    *,
    model: PathName | None = None,
    recognizer: PathName | None = None,
    score: float | None = None,
    nms: float | None = None,
    base: PathName | None = None,
    protocol: Procedure = "default",
    normalization: Normalization = "NFC",
    options: Options | None = None,
) -> Scores[TextCounts]:
    """Line-matched CER and WER. Without `predicted`, the truth's images are transcribed first.

    With both `predicted` and a `recognizer`, predicted lines that have no text are read.
    """
    if normalization not in get_args(Normalization):
        raise InputError(f"the normalization is one of {', '.join(get_args(Normalization))}")
    if predicted is None:
        model, recognizer = model or "lines", recognizer or "text"
    elif (model, score, nms) != (None, None, None):
        raise InputError("--model, --score and --nms find lines, but --predicted has them already")
    steps = None
    if recognizer:
        from htrseg.api.steps import Steps

        steps = Steps.of(
            model, recognizer, score, nms, grouping="none", base=base, protocol=protocol
        )
    kind, metric = text_metric(protocol, normalization)
    form = "none" if protocol == "paper" else normalization
    scores = Scores(kind, {"normalization": form, "protocol": protocol})
    options = options or Options()
    pairs = find_pairs(scores, truth, predicted, options)
    if steps is None and _has_lines_but_no_text(pairs):
        raise InputError(
            f"the lines in {predicted} have no text; add `--recognizer text` to read them, "
            "or score the lines alone with `evaluate`"
        )
    return _score(scores, pairs, metric, steps, options)


def evaluate(
    truth: Inputs,
    predicted: PathName,
    *,
    metric: str = "lines",
    protocol: Procedure = "default",
    truth_ink: Ink | None = None,
    predicted_ink: Ink | None = None,
    options: Options | None = None,
) -> Scores[Any]:
    """`lines`: precision, recall, F1, AP and reading order. `ink`: the DIBCO scores of masks.

    `pq`: HierText's Panoptic Quality of words, lines and paragraphs. `grounding`: the share of
    a set's questions that a file answers correctly.
    """
    options = options or Options()
    if metric == "ink":
        return evaluate_ink(as_paths(truth), Path(predicted), truth_ink, predicted_ink, options)
    if metric == "grounding":
        return evaluate_grounding(as_paths(truth), Path(predicted), options)
    if metric not in ("lines", "pq"):
        raise InputError(f"no metric {metric!r}; choose from lines, pq, ink, grounding")
    kind, count = (PanopticCounts, count_panoptic) if metric == "pq" else line_metric(protocol)
    scores = Scores(kind, {"iou": FOUND_IOU, "protocol": protocol})
    pairs = find_pairs(scores, truth, predicted, options)
    return _score(scores, pairs, count, None, options)


def line_metric(protocol: Procedure) -> tuple[Any, Metric[Any]]:
    """The kind of its counts, and how a page is counted."""
    if is_paper(protocol):
        return PublishedLineCounts, count_lines_as_published
    return LineCounts, count_lines


def text_metric(protocol: Procedure, form: Normalization = "NFC") -> tuple[Any, Metric[Any]]:
    return TextCounts, count_text_as_published if is_paper(protocol) else partial(
        count_text, form=form
    )


def find_pairs[AnyCounts: Counts](
    scores: Scores[AnyCounts], truth: Inputs, predicted: PathName | None, options: Options
) -> Sequence[Pair]:
    """This shard's pairs. What has no partner is noted in the scores."""
    paths, images = as_paths(truth), options.image_folder
    found = find_truth(paths, images=images, exclude=Path(predicted) if predicted else None)
    scores.images_without_truth = [source.name for source in found if not source.xml]
    true_pages = with_status([s for s in found if s.xml], options.status, options.progress.tell)
    machine_made = uncorrected([source.xml for source in true_pages if source.xml])
    scores.uncorrected = [source.name for source in true_pages if source.xml in machine_made]
    if predicted is None:
        return options.share([Pair(source) for source in true_pages])
    predictions = find_predictions(Path(predicted), images, paths[0])
    return pair_up(
        scores, true_pages, predictions, Path(predicted), "PAGE, ALTO or box file", options
    )


def _has_lines_but_no_text(pairs: Sequence[Pair]) -> bool:
    has_lines = False
    for source in filter(None, (pair.predicted for pair in pairs)):
        with suppress(InputError, OSError):  # It is named when its turn comes.
            page = read_markup(source)
            if page.text.strip():
                return False
            has_lines |= bool(page.lines)
    return has_lines


def _score[AnyCounts: Counts](
    scores: Scores[AnyCounts],
    pairs: Sequence[Pair],
    metric: Metric[AnyCounts],
    steps: Steps | None,
    options: Options,
) -> Scores[AnyCounts]:
    workers, threads = options.light_workers(len(pairs)), 1
    if steps:
        crew = Crew.of(steps.models, options)
        workers, threads = crew.workers(len(pairs)), crew.threads
    task = partial(_start, metric, steps, threads)
    tally(scores, pairs, task, partial(_as_missed, metric), workers, options.progress)
    note_training(scores, pairs, steps.models if steps else ())
    return scores


def _start[AnyCounts: Counts](
    metric: Metric[AnyCounts], steps: Steps | None, threads: int, device: str
) -> Callable[[Pair], tuple[AnyCounts, list[str]]]:
    loaded = steps.load(device, threads) if steps else None

    def work(pair: Pair) -> tuple[AnyCounts, list[str]]:
        if loaded and (loaded.segmenter or pair.predicted):
            source = replace(pair.truth, image=pair.image)
            truth, scan = load_page(source)
            predicted = _prediction(pair, truth)
            warnings = loaded.apply(predicted, scan)
            return metric(truth, predicted), warnings
        truth = read_page(pair.truth)
        return metric(truth, _prediction(pair, truth)), []

    return work


def _prediction(pair: Pair, truth: Page) -> Page:
    """In the truth's coordinates."""
    if pair.predicted is None:
        return Page(width=truth.width, height=truth.height)
    page = read_markup(pair.predicted)
    if truth.width and truth.height:
        return formats.fit_to_image(page, round(truth.width), round(truth.height))
    if page.unit != truth.unit:
        raise InputError(f"it is in {page.unit}, the truth in {truth.unit}; --images would tell")
    return page


def _as_missed[AnyCounts: Counts](metric: Metric[AnyCounts], pair: Pair) -> AnyCounts:
    return metric(read_markup(pair.truth), Page())
