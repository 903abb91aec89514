"""Scores predictions, or models, against the truth."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from htrseg import formats
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.scores import AnyCounts, Scores
from htrseg.batch.options import Options
from htrseg.batch.pool import Failed, attempt, map_items
from htrseg.batch.runner import failure_of
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages, load_page, read_markup, read_page
from htrseg.formats.journal import models_behind, uncorrected
from htrseg.formats.truth import Pair, find_truth, pair_pages
from htrseg.metrics import LineCounts, Normalization, TextCounts, count_lines, count_text
from htrseg.metrics.matching import FOUND_IOU
from htrseg.models.engine import resolve_devices
from htrseg.models.registry import trained_on
from htrseg.page import Page

if TYPE_CHECKING:
    from htrseg.api.steps import Steps

Metric = Callable[[Page, Page], AnyCounts]


def cer(
    truth: Inputs,
    predicted: PathName | None = None,
    *,
    model: PathName | None = None,
    recognizer: PathName | None = None,
    score: float | None = None,
    nms: float | None = None,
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

        steps = Steps.of(model, recognizer, score, nms)
    scores = Scores(TextCounts, {"normalization": normalization})
    options = options or Options()
    pairs = _find_pairs(scores, truth, predicted, options)
    if steps is None and _has_lines_but_no_text(pairs):
        raise InputError(
            f"the lines in {predicted} have no text; add `--recognizer text` to read them, "
            "or score the lines alone with `evaluate`"
        )
    return _score(scores, pairs, partial(count_text, form=normalization), steps, options)


def evaluate(
    truth: Inputs, predicted: PathName, *, metric: str = "lines", options: Options | None = None
) -> Scores[LineCounts]:
    """Precision, recall, F1 and AP of the lines, and their reading order."""
    if metric != "lines":
        raise InputError(f"no metric {metric!r}; choose from lines")
    scores = Scores(LineCounts, {"iou": FOUND_IOU})
    options = options or Options()
    pairs = _find_pairs(scores, truth, predicted, options)
    return _score(scores, pairs, count_lines, None, options)


def _find_pairs(
    scores: Scores[AnyCounts], truth: Inputs, predicted: PathName | None, options: Options
) -> Sequence[Pair]:
    """This shard's pairs. What has no partner is noted in the scores."""
    paths, images = as_paths(truth), options.image_folder
    found = find_truth(paths, images=images, exclude=Path(predicted) if predicted else None)
    scores.images_without_truth = [source.name for source in found if not source.xml]
    true_pages = [source for source in found if source.xml]
    machine_made = uncorrected([source.xml for source in true_pages if source.xml])
    scores.uncorrected = [source.name for source in true_pages if source.xml in machine_made]
    if predicted is None:
        return options.share([Pair(source) for source in true_pages])
    found = find_pages([Path(predicted)], images=images, exclude=paths[0])
    predictions = [source for source in found if source.xml]
    pairs = pair_pages(true_pages, predictions)
    if len(pairs) == len(predictions) == 1 and Path(predicted).is_file():
        pairs = [Pair(true_pages[0], predictions[0])]
    paired = {pair.predicted for pair in pairs if pair.predicted}
    if not paired:
        raise InputError(f"no PAGE or ALTO file in {predicted} is named like a page of the truth")
    scores.unpaired_predictions = [source.name for source in predictions if source not in paired]
    scores.missing_predictions = [p.truth.name for p in options.share(pairs) if not p.predicted]
    return options.share(pairs)


def _has_lines_but_no_text(pairs: Sequence[Pair]) -> bool:
    has_lines = False
    for source in filter(None, (pair.predicted for pair in pairs)):
        with suppress(InputError, OSError):  # It is named when its turn comes.
            page = read_markup(source)
            if page.text.strip():
                return False
            has_lines |= bool(page.lines)
    return has_lines


def _predicted_files(pairs: Sequence[Pair]) -> list[Path]:
    return [pair.predicted.xml for pair in pairs if pair.predicted and pair.predicted.xml]


def _score(
    scores: Scores[AnyCounts],
    pairs: Sequence[Pair],
    metric: Metric[AnyCounts],
    steps: "Steps | None",
    options: Options,
) -> Scores[AnyCounts]:
    if steps:
        workers = options.worker_devices(resolve_devices(options.device), len(pairs))
    else:
        workers = options.light_workers(len(pairs))
    options.progress.begin(len(pairs))
    with closing(map_items(partial(_start, metric, steps), pairs, workers)) as outcomes:
        for pair, outcome in outcomes:
            if isinstance(outcome, Failed):
                files = [*_predicted_files([pair]), *pair.truth.files]
                scores.failures.append(failure_of(files, outcome.cause))
                options.progress.tell(str(scores.failures[-1]))
                # Failing must not pay: the page costs all its lines, if its truth can be read.
                outcome = attempt(partial(_as_missed, metric), pair)
            if not isinstance(outcome, Failed):
                scores.counts[pair.truth], warnings = outcome
                for warning in warnings:
                    options.progress.tell(f"{pair.truth.name}: {warning}")
            options.progress.advance()
    models = models_behind(_predicted_files(pairs)) | set(steps.models if steps else ())
    scores.trained_on = _trained_on(models, pairs)
    return scores


def _start(
    metric: Metric[AnyCounts], steps: "Steps | None", device: str
) -> Callable[[Pair], tuple[AnyCounts, list[str]]]:
    loaded = steps.load(device) if steps else None

    def work(pair: Pair) -> tuple[AnyCounts, list[str]]:
        if loaded and (loaded.segmenter or pair.predicted):
            source = replace(pair.truth, image=pair.image)
            truth, image = load_page(source)
            predicted = _prediction(pair, truth)
            warnings = loaded.apply(predicted, image)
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


def _as_missed(metric: Metric[AnyCounts], pair: Pair) -> tuple[AnyCounts, list[str]]:
    return metric(read_markup(pair.truth), Page()), []


def _trained_on(models: set[Path], pairs: Sequence[Pair]) -> list[str]:
    names = {pair.image: pair.truth.name for pair in pairs if pair.image and pair.image.is_file()}
    seen: set[Path] = set()
    for model in models:
        with suppress(InputError, OSError):  # The model of an earlier run may be gone.
            seen.update(trained_on(model, list(names)))
    return sorted(names[image] for image in seen)
