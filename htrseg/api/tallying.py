"""What scoring by any metric does: pair pages, count each pair, and note what would mislead."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from htrseg import zips
from htrseg.api.scores import Scores
from htrseg.batch.options import Options, Progress
from htrseg.batch.pool import Failed, Task, attempt, map_items
from htrseg.batch.runner import failure_of
from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import models_behind
from htrseg.formats.truth import Pair, pair_pages
from htrseg.metrics.counts import Counts
from htrseg.models.registry import trained_on
from htrseg.places import is_there


def pair_up[AnyCounts: Counts](
    scores: Scores[AnyCounts],
    truth: Sequence[PageSource],
    predictions: Sequence[PageSource],
    place: Path,
    noun: str,
    options: Options,
) -> Sequence[Pair]:
    """This shard's pairs. What has no partner is noted in the scores."""
    pairs = pair_pages(truth, predictions)
    # A file for one page may have any name, unless it says itself which image it is for.
    lone = len(pairs) == len(predictions) == 1 and zips.is_file(place)
    if lone and predictions[0].files and not predictions[0].entry:
        pairs = [Pair(truth[0], predictions[0])]
    paired = {pair.predicted for pair in pairs if pair.predicted}
    if not paired:
        example = f"; it has {predictions[0].name}" if predictions else ""
        raise InputError(
            f"no {noun} in {place} is named like a page of the truth, "
            f"such as {truth[0].name}{example}"
        )
    scores.unpaired_predictions = [source.name for source in predictions if source not in paired]
    scores.missing_predictions = [p.truth.name for p in options.share(pairs) if not p.predicted]
    return options.share(pairs)


def tally[AnyCounts: Counts](
    scores: Scores[AnyCounts],
    pairs: Sequence[Pair],
    task: Task[Pair, tuple[AnyCounts, list[str]]],
    as_missed: Callable[[Pair], AnyCounts],
    workers: Sequence[str],
    progress: Progress,
) -> None:
    """The task gives a pair's counts, and warnings."""
    progress.begin(len(pairs))
    with closing(map_items(task, pairs, workers)) as outcomes:
        for pair, outcome in outcomes:
            if isinstance(outcome, Failed):
                files = [*_predicted_files([pair]), *pair.truth.files]
                scores.failures.append(failure_of(files, outcome.cause))
                progress.tell(str(scores.failures[-1]))
                # Failing must not pay: the page counts as missed, if its truth can be read.
                if not isinstance(missed := attempt(as_missed, pair), Failed):
                    scores.counts[pair.truth] = missed
            else:
                scores.counts[pair.truth], warnings = outcome
                for warning in warnings:
                    progress.tell(f"{pair.truth.name}: {warning}")
            progress.advance()


def note_training[AnyCounts: Counts](
    scores: Scores[AnyCounts], pairs: Sequence[Pair], models: Iterable[Path]
) -> None:
    """The pages that these models, or those behind the predictions, have learned from."""
    names = {pair.image: pair.truth.name for pair in pairs if pair.image and is_there(pair.image)}
    seen: set[Path] = set()
    for model in {*models, *models_behind(_predicted_files(pairs))}:
        with suppress(InputError, OSError):  # The model of an earlier run may be gone.
            seen.update(trained_on(model, list(names)))
    scores.trained_on = sorted(names[image] for image in seen)


def _predicted_files(pairs: Sequence[Pair]) -> list[Path]:
    sources = filter(None, (pair.predicted for pair in pairs))
    return [file for source in sources if (file := source.mask or source.xml)]
