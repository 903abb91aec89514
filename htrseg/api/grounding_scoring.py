"""Scores a file of answers against a data set of questions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

from htrseg.api.scores import Scores
from htrseg.api.tallying import pair_up, tally
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats import questions
from htrseg.formats.inputs import PageSource
from htrseg.formats.questions import Question
from htrseg.formats.truth import Pair
from htrseg.imaging import image_size
from htrseg.metrics.grounding import GroundingCounts, count_grounding
from htrseg.metrics.matching import FOUND_IOU

Answered = Mapping[PageSource, Sequence[tuple[Question, str]]]
"""For each image, which is named as the file names it."""


def evaluate_grounding(
    truth: list[Path], predicted: Path, options: Options
) -> Scores[GroundingCounts]:
    if len(truth) != 1:
        raise InputError("--metric grounding takes one set of questions as its truth")
    if options.status:
        raise InputError("--status chooses among XML pages, and questions have none")
    file, answers_file = map(questions.samples_file, (truth[0], predicted))
    if file.is_file() and not (file.parent / questions.ANNOTATION_FOLDER).is_dir():
        raise InputError(
            f"{file}: no {questions.ANNOTATION_FOLDER}/ beside it says where the glyphs are"
        )
    asked = {
        replace(source, xml=file.parent / questions.annotation_name(source.name)): rows
        for source, rows in _by_image(file, is_truth=True).items()
    }
    answered = _by_image(answers_file, is_truth=False)
    scores = Scores(GroundingCounts, {"iou": FOUND_IOU})
    pairs = pair_up(scores, [*asked], [*answered], answers_file, "image", options)
    count = partial(_count, asked, answered, file, options.image_folder)

    def as_missed(pair: Pair) -> GroundingCounts:
        return count(replace(pair, predicted=None))[0]

    workers = options.light_workers(len(pairs))
    tally(scores, pairs, partial(_start, count), as_missed, workers, options.progress)
    return scores


def _by_image(file: Path, is_truth: bool) -> Answered:
    images = defaultdict(list)
    for sample in questions.read_samples(file):
        if sample.answer is not None:
            images[sample.image].append((questions.parse_question(sample.question), sample.answer))
        elif is_truth:
            raise InputError(f"{file}: `{sample.question}` on {sample.image} has no true answer")
    if not images:
        raise InputError(f"{file}: it has questions, but no answers")
    return {PageSource(name=PureWindowsPath(name).as_posix()): images[name] for name in images}


Count = Callable[[Pair], tuple[GroundingCounts, list[str]]]


def _start(count: Count, _device: str) -> Count:
    return count


def _count(
    asked: Answered, answered: Answered, file: Path, images: Path | None, pair: Pair
) -> tuple[GroundingCounts, list[str]]:
    assert pair.truth.xml
    size = image_size(questions.find_image(file, pair.truth.name, images))
    truth, answers = asked[pair.truth], dict(answered[pair.predicted] if pair.predicted else ())
    counts = count_grounding(truth, answers, questions.read_annotation(pair.truth.xml), size)
    unasked = len(answers.keys() - {question for question, _ in truth})
    return counts, [f"answers to questions that it does not have: {unasked}"] if unasked else []
