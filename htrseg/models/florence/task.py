"""Teaches Florence-2 the answers to questions, token by token."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.formats.questions import Question
from htrseg.imaging import Colour, Scan
from htrseg.metrics.grounding import GroundingCounts, count_grounding
from htrseg.models.florence.base import PUBLISHED, read_base
from htrseg.models.florence.grounder import GenerativeGrounder
from htrseg.models.florence.network import Florence, network_of, question_tokens, stretched
from htrseg.models.florence.settings import Settings
from htrseg.models.florence.vocabulary import PADDING, Vocabulary, bytes_tokenizer, padded
from htrseg.models.learning import (
    Batch,
    Draw,
    Example,
    Forward,
    Odds,
    Prepared,
    Section,
    chances,
    checked_sections,
)
from htrseg.models.torch_bridge import Placed

_REMEMBERED_IMAGES = 64


class Options(Section):
    batch: PositiveInt
    validation_questions: PositiveInt | None


@dataclass(frozen=True, eq=False)
class Lesson:
    image: Path
    """Read when it is drawn, as a set of the published size would take 6 GB."""
    pairs: list[tuple[list[int], list[int]]]
    """The tokens of each question and of its answer."""


class Task:
    needs = frozenset({"questions"})
    metric, higher_is_better, free_axes = "accuracy", True, None

    def __init__(self, **sections: dict[str, Any]) -> None:
        self._settings, self._options = checked_sections(sections, Settings, Options)
        self._tensors: Mapping[str, NDArray[Any]] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings.model_dump()

    def borrow(self, base: str | None, start: ModelFile | None) -> str | None:
        settings = self._settings
        if base and start:
            raise InputError("give --base or --from, not both: a grounder holds all its weights")
        if base:
            read = read_base(base)
            self._tensors = read.tensors
            changes = {"shape": read.shape, "alphabet": read.tokenizer_json}
        elif not settings.shape:
            raise InputError(
                f"the grounder starts from Florence-2: give --base {PUBLISHED} or a folder. "
                "The recipe grounding-tiny starts from random weights"
            )
        else:
            self._tensors = start.tensors if start else None
            changes = {"alphabet": settings.alphabet or bytes_tokenizer()}
        self._settings = settings.model_copy(update=changes)
        self._vocabulary = Vocabulary(self._settings.alphabet)
        self._longest_question = question_tokens(self._settings)
        return base

    def prepare(self, example: Example) -> Prepared:
        assert example.asked
        assert example.page.image_path
        _counted(example, example.asked.answered, {})  # A bad image or answer must fail now.
        pairs = [*filter(None, (self._tokens(*pair) for pair in example.asked.answered))]
        lesson, left_out = (
            Lesson(example.page.image_path, pairs),
            len(example.asked.answered) - len(pairs),
        )
        return Prepared(lesson, len(pairs) / self._options.batch, len(pairs), left_out)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        assert self._settings.shape
        tensors, self._tensors = self._tensors, None
        network = network_of(self._settings, tensors) if tensors else Florence(self._settings.shape)
        if (rows := network.florence.lm_head.out_features) < len(self._vocabulary):
            raise InputError(f"vocab_size is {rows}, but there are {len(self._vocabulary)} tokens")
        return network, []

    def sampler(self, pages: Sequence[Lesson], weights: Sequence[float]) -> Draw:
        assert self._settings.shape
        odds = chances([w * len(page.pairs) for w, page in zip(weights, pages, strict=True)])
        return _Batches(pages, odds, self._options.batch, self._settings.shape.picture.size)

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        logits = network(batch["images"], batch["about"], batch["questions"], batch["answers"])
        wanted = batch["answers"].flatten()
        return nn.functional.cross_entropy(logits.flatten(0, 1), wanted, ignore_index=PADDING)

    def count(self, engine: Placed[Florence], example: Example) -> GroundingCounts:
        """Greedily, and each time on the same few of the image's questions."""
        assert example.asked
        fitting = [pair for pair in example.asked.answered if self._tokens(*pair)]
        chosen = np.random.default_rng(0).permutation(len(fitting))
        truth = [fitting[index] for index in chosen[: self._options.validation_questions]]
        greedy = self._settings.model_copy(update={"beams": 1})
        questions = [question for question, _ in truth]
        grounder = GenerativeGrounder(engine, self._vocabulary, greedy)
        answers = grounder.answer(example.scan, [*map(str, questions)])
        return _counted(example, truth, dict(zip(questions, answers, strict=True)))

    def score(self, total: GroundingCounts) -> float:
        return total.accuracy or 0.0

    def _tokens(self, question: Question, answer: str) -> tuple[list[int], list[int]] | None:
        """None if either is too long, as a cut answer would teach a wrong one."""
        asked, answered = self._vocabulary.question(question), self._vocabulary.answer(answer)
        fits = (
            len(asked) <= self._longest_question and len(answered) <= self._settings.answer_tokens
        )
        return (asked, answered) if fits else None


@dataclass
class _Batches:
    lessons: Sequence[Lesson]
    odds: Odds
    count: int
    sides: tuple[int, int]

    def __call__(self, random: np.random.Generator) -> Batch:
        drawn = random.choice(len(self.lessons), self.count, p=self.odds)
        pairs = (self.lessons[index].pairs for index in drawn.tolist())
        questions, answers = zip(*(some[random.integers(len(some))] for some in pairs), strict=True)
        distinct, about = np.unique(drawn, return_inverse=True)
        return {
            "images": np.stack([_read(self.lessons[n], self.sides) for n in distinct.tolist()]),
            "about": about,
            "questions": padded(questions),
            "answers": padded(answers),
        }


def _counted(
    example: Example, truth: Sequence[tuple[Question, str]], given: Mapping[Question, str]
) -> GroundingCounts:
    assert example.asked
    height, width = example.scan.colour.shape[:2]
    return count_grounding(truth, given, example.asked.annotation, (width, height))


@lru_cache(_REMEMBERED_IMAGES)
def _read(lesson: Lesson, size: tuple[int, int]) -> Colour:
    return stretched(Scan(lesson.image).colour, size)
