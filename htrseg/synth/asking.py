"""Questions with their answers, from any page whose words have glyphs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np
import shapely

from htrseg.errors import InputError
from htrseg.formats import questions as published
from htrseg.formats.questions import Annotation, Located, Question, Sample, Size
from htrseg.page import Line, Page, Points, Word
from htrseg.synth.chance import Random, pick, shuffled
from htrseg.synth.fonts import characters
from htrseg.synth.settings import StringSettings
from htrseg.synth.writing import tight_box

_TRIES = 300
_LONGEST_WORD = 100
_START_AND_END = 2
"""Tokens that a model adds to an answer."""

_Asked = list[tuple[Question, str]]


def annotate(page: Page) -> Annotation:
    """Its items are the words that are wholly located by glyphs."""
    items, substrings = [], []
    for line in page.lines:
        for word in filter(_has_glyphs, line.words):
            along = _direction(line, word)
            texts, boxes = zip(*_character_boxes(word, along), strict=True)
            corners = np.array(boxes)
            for start in range(len(texts)):
                for end in range(start + 1, len(texts) + 1):
                    box = tight_box(corners[start:end].reshape(-1, 2), along)
                    text, centres = "".join(texts[start:end]), corners[start:end].mean(1)
                    substrings.append(Located(text, box, centres))
                if start == 0:
                    items.append(substrings[-1])
    if not items:
        raise InputError("it has no words with glyphs, so nothing can be asked about it")
    return Annotation(page.image_name, items, substrings)


def _has_glyphs(word: Word) -> bool:
    located = (len(g.polygon) >= 3 and g.text.split() == [g.text] for g in word.glyphs)
    return 0 < len(word.glyphs) <= _LONGEST_WORD and all(located)


def _direction(line: Line, word: Word) -> Points:
    """That of the baseline's nearest piece, or else to the right."""
    if len(line.baseline) >= 2:
        middles = (line.baseline[1:] + line.baseline[:-1]) / 2
        nearest = np.hypot(*(middles - word.glyphs[0].polygon.mean(0)).T).argmin()
        along = line.baseline[nearest + 1] - line.baseline[nearest]
        if along.any():
            return along / np.hypot(*along)
    return np.array([1.0, 0.0])


def _character_boxes(word: Word, along: Points) -> Iterator[tuple[str, Points]]:
    """The characters of a ligature get equal shares of it."""
    for glyph in word.glyphs:
        box, parts = tight_box(glyph.polygon, along), characters(glyph.text)
        cuts = np.linspace(box[[0, 3]], box[[1, 2]], len(parts) + 1)
        for text, (left, right) in zip(parts, pairwise(cuts), strict=True):
            yield text, np.array([left[0], right[0], right[1], left[1]])


def ask(
    page: Page, annotation: Annotation, size: Size, settings: StringSettings, random: Random
) -> list[Sample]:
    """The kinds take turns, so that the many substrings do not crowd out the rest."""
    asker = _Asker(page, annotation, size, settings, random)
    present, on_text = asker.present(), asker.points_on_text()
    off_text = islice(asker.points_off_text(), len(asker.singles))
    kinds = [
        *(present, on_text, off_text) * 2,
        islice(asker.absent(1, 1), settings.absent_characters),
        islice(asker.absent(2, max(2, settings.length[1])), settings.absent_strings),
        islice(asker.near_misses(), settings.near_misses),
    ]
    asked: dict[Question, str] = {}
    while len(asked) < settings.questions and (
        turn := [*filter(None, (next(k, None) for k in kinds))]
    ):
        asked.update(chain(*turn))
    kept = islice(asked.items(), settings.questions)
    return [Sample(annotation.image, str(question), answer) for question, answer in kept]


class _Asker:
    """Its methods give questions in random order, as far as they are wanted."""

    def __init__(
        self,
        page: Page,
        annotation: Annotation,
        size: Size,
        settings: StringSettings,
        random: Random,
    ) -> None:
        self.size, self.most_tokens, self.random = size, settings.answer_tokens, random
        self.places: dict[str, list[Located]] = defaultdict(list)
        for located in annotation.substrings:
            self.places[located.text].append(located)
        self.singles = [located for located in annotation.substrings if len(located.centres) == 1]
        self.alphabet = sorted({*characters(settings.alphabet), *(s.text for s in self.singles)})
        # Text without glyphs is on the page too, so no question may depend on it.
        vague: list[Line | Word] = [line for line in page.lines if not line.words]
        vague += [word for line in page.lines for word in line.words if not _has_glyphs(word)]
        self.vague_text = "\n".join(part.text for part in vague)
        self.all_text = "\n".join([page.text, *(item.text for item in annotation.items)])
        outlines = [item.box for item in annotation.items] + [part.polygon for part in vague]
        outlines += [region.polygon for region in page.regions if not region.lines]
        self.written = shapely.STRtree([shapely.Polygon(o) for o in outlines if len(o) >= 3])
        self.boxes = shapely.STRtree(shapely.polygons([single.box for single in self.singles]))
        self.denied: set[str] = set()

    def present(self) -> Iterator[_Asked]:
        for text in shuffled(list(self.places), self.random):
            if text not in self.vague_text and (asked := self._where(text, self.places[text])):
                yield asked

    def absent(self, shortest: int, longest: int) -> Iterator[_Asked]:
        def invent() -> str:
            length = self.random.integers(shortest, longest, endpoint=True)
            return "".join(pick(self.alphabet, self.random) for _ in range(length))

        while asked := self._deny(invent, near=False):
            yield asked

    def near_misses(self) -> Iterator[_Asked]:
        for text in shuffled(list(self.places), self.random):
            if asked := self._deny(partial(self._edited, text), near=True):
                yield asked

    def points_on_text(self) -> Iterator[_Asked]:
        """Never where the boxes of two different characters overlap."""
        for single in shuffled(self.singles, self.random):
            corner, sides = single.box[0], single.box[[1, 3]] - single.box[0]
            for _ in range(_TRIES):
                question, point = self._point(corner + self.random.random(2) @ sides)
                if {self.singles[n].text for n in self.boxes.query(point, "within")} == {
                    single.text
                }:
                    yield [(question, single.text)]
                    break

    def points_off_text(self) -> Iterator[_Asked]:
        failures = 0
        while failures < _TRIES:
            question, point = self._point(self.random.random(2) * self.size)
            failures = failures + 1 if len(self.written.query(point, "intersects")) else 0
            if not failures:
                yield [(question, published.NONE)]

    def _point(self, pixel: Points) -> tuple[Question, shapely.Point]:
        """With where it points once it is rounded to a bin."""
        question = Question("what text on point", published.encode_points(pixel, self.size))
        return question, shapely.Point(question.point(self.size))

    def _where(self, text: str, places: Sequence[Located]) -> _Asked:
        boxes = published.boxes_answer((place.box for place in places), self.size)
        centres = published.points_answer(chain(*(place.centres for place in places)), self.size)
        asked = [(Question("detect", text), boxes), (Question("points out", text), centres)]
        most = (self.most_tokens or np.inf) - _START_AND_END
        return [(question, answer) for question, answer in asked if answer.count("<") <= most]

    def _deny(self, invent: Callable[[], str], near: bool) -> _Asked:
        for _ in range(_TRIES):
            text = invent()
            is_new = text not in self.all_text and text not in self.denied
            if is_new and published.is_near_miss(text, self.places.keys()) == near:
                self.denied.add(text)
                return self._where(text, [])
        return []

    def _edited(self, text: str) -> str:
        parts, new = characters(text), pick(self.alphabet, self.random)
        at, gap = (self.random.integers(len(parts) + more) for more in (0, 1))
        before, after = parts[:at], parts[at + 1 :]
        edits = (
            [*before, new, *after],
            [*before, *after],
            [*parts[:gap], new, *parts[gap:]],
            [*before, *after[:1], parts[at], *after[1:]],
        )
        return "".join(pick(edits, self.random))
