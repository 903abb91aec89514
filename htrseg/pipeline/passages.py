"""Which passage of a known text each line shows.

Lines that fit one passage beyond doubt are settled first. Their neighbours then need less
evidence to continue where those end, and last, what is left of both is paired where it fits.
Scores are log odds, as in `spelling`.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from htrseg.models.edits import NEVER, Edits, Side
from htrseg.models.spelling import Evidence, Symbols
from htrseg.pipeline.transcription import Transcription, runs_of

_BEYOND_DOUBT = 20.0
_PART_OF_A_LINE = -9.0
_WITHIN_A_WORD, _WITHIN_A_TEXT_LINE, _ACROSS_A_BREAK = -2.0, -4.0, -3.0
_NEIGHBOURS = 3  # lines to either side, as a stray one may come between two that follow on
_LENIENCE = 0.15  # for each letter and each neighbour that the passage touches
_LEAST_SHARE = 0.25  # of the text or of the writing, below which the text is another page's
_LEFTOVER = 5.0
_LONGEST_LEFTOVER = 400
_LONGEST_WORD = 12


@dataclass(frozen=True)
class Passage:
    line: int
    slots: range
    text: range
    score: float
    pairs: NDArray[np.intp]
    """(N, 2): the slots and the characters that stand for each other."""


Stretch = tuple[int, range]
"""A line, and some of its slots."""


class Passages:
    def __init__(self, text: Transcription, lines: Sequence[Evidence], symbols: Symbols) -> None:
        """The lines come in reading order."""
        self._text, self._lines, self._symbols = text, lines, symbols
        self._hyphen = symbols.of(["-"])
        self._skip = np.log(symbols.skip[text.numbers])
        self._of_line: list[list[Passage]] = [[] for _ in lines]
        self._open = {(n, range(len(line.skip))) for n, line in enumerate(lines) if len(line.skip)}
        self._choose_edges(lined=False)
        self._choose_edges(self._follows_the_page())
        self._settle(self._beyond_doubt, self._following_on)
        if self._is_this_page():
            self._settle(self._leftovers, self._following_on)
            placed = self._whole_words(sorted(self._placed(), key=lambda p: p.text.start))
            self.found = [part for passage in placed for part in self._parted(passage)]
        else:
            self.found = []

    def _choose_edges(self, lined: bool) -> None:
        """Where a passage may begin and end. Even the page's breaks bind only loosely, as
        editions complete a hyphenated word.
        """
        self.lined = lined
        self._breaks = self._text.breaks & lined
        self._free = np.ones(len(self._text), bool)
        self._fits: dict[tuple[Stretch, range, bool], Passage] = {}
        words, rows = (
            np.r_[True, m] | np.r_[m, True] for m in (self._text.spaces, self._text.breaks)
        )
        self._edges = _WITHIN_A_WORD * ~words + _WITHIN_A_TEXT_LINE * (~rows & lined)
        self._row_edges = rows

    def _follows_the_page(self) -> bool:
        """Whether the text's line breaks are the page's, by a sample of lines."""
        sample = sorted(self._open, key=lambda stretch: (-len(stretch[1]), stretch[0]))[:30:3]
        sure = list(self._beyond_doubt(sample)) if self._text.breaks.any() else []
        ends = [end for passage in sure for end in (passage.text.start, passage.text.stop)]
        near = sum(self._row_edges[max(0, end - 2) : end + 3].any() for end in ends)
        return bool(self._text.breaks.any() and near >= 0.45 * len(ends))

    def _settle(self, *ways: Callable[[list[Stretch]], Iterable[Passage]]) -> None:
        """Takes the best of what the first way proposes that has anything, until none has."""
        while True:
            waiting = sorted(self._open, key=lambda stretch: (stretch[0], stretch[1].start))
            for way in ways:
                proposals = sorted(way(waiting), key=lambda passage: -passage.score)
                if sum(map(self._take, proposals)):
                    break
            else:
                return

    def _take(self, passage: Passage) -> bool:
        line, slots, text = passage.line, passage.slots, passage.text
        home = next((s for n, s in self._open if n == line and slots.start in s), None)
        if not home or slots.stop > home.stop or not text or not self._free[text].all():
            return False
        self._free[text] = False
        self._of_line[line].append(passage)
        self._open.remove((line, home))
        rests = (range(home.start, slots.start), range(slots.stop, home.stop))
        self._open |= {(line, rest) for rest in rests if self._letters((line, rest)) > 0.7}
        return True

    def _beyond_doubt(self, waiting: list[Stretch]) -> Iterator[Passage]:
        for stretch in waiting:
            for inside, span in self._text.guesses(self._reading(stretch)):
                if window := self._free_part(span, inside):
                    passage = self._fit(stretch, window, whole=False)
                    if passage.score >= min(_BEYOND_DOUBT, len(self._text) / 3):
                        yield passage

    def _following_on(self, waiting: list[Stretch]) -> Iterator[Passage]:
        for stretch in waiting:
            before, after = self._neighbours(stretch)
            room, letters = 2 * len(stretch[1]) + 8, self._letters(stretch)
            windows = [self._free_part(range(end, end + room), end) for end in before]
            windows += [self._free_part(range(max(0, s - room), s), s - 1) for s in after]
            for window in filter(None, dict.fromkeys(windows)):
                passage = self._fit(stretch, window, whole=True)
                touched = (passage.text.start in before) + (passage.text.stop in after)
                allowance = touched * (_LENIENCE * letters + 2) if touched else -_LEFTOVER * 2
                if passage.score + allowance > 0:
                    yield replace(passage, score=passage.score + 2 * touched)

    def _leftovers(self, waiting: list[Stretch]) -> Iterator[Passage]:
        runs = [self._text.trimmed(run) for run in runs_of(self._free & ~self._breaks)]
        runs = [run for run in runs if 0 < len(run) <= _LONGEST_LEFTOVER]
        texts = [self._text.numbers[run][self._text.is_letter[run]].tolist() for run in runs]
        scorer = fuzz.ratio if self.lined else fuzz.partial_ratio
        for stretch in waiting:
            reading = self._reading(stretch).tolist()
            for _, _, index in process.extract(reading, texts, scorer=scorer, limit=3):
                passage = self._fit(stretch, runs[index], whole=True)
                if passage.score > (0 if passage.text == runs[index] else _LEFTOVER):
                    yield passage

    def _fit(self, stretch: Stretch, window: range, whole: bool) -> Passage:
        """The best passage in the window for all of the stretch, or else for any part of it."""
        if (known := self._fits.get((stretch, window, whole))) is not None:
            return known
        evidence, (line, slots) = self._lines[stretch[0]], stretch
        ink, text = slice(slots.start, slots.stop), slice(window.start, window.stop)
        enter = np.r_[0, np.full(len(slots), NEVER if whole else _PART_OF_A_LINE)]
        edges = self._edges[window.start : window.stop + 1]
        crossing = _ACROSS_A_BREAK * self._breaks[text]
        hyphenated = evidence.chances[ink][-3:, self._hyphen].sum() > 0.5
        best = Edits(
            evidence.match[ink][:, self._text.numbers[text]] + crossing,
            Side(evidence.skip[ink], enter, enter[::-1]),
            Side(self._skip[text] + crossing, edges, edges.clip(-1) if hyphenated else edges),
        ).best()
        span = self._text.trimmed(window[best.columns.start : best.columns.stop])
        passage = Passage(
            line,
            slots[best.rows.start : best.rows.stop],
            span,
            best.score,
            best.pairs + np.array([slots.start, window.start]),
        )
        self._fits[stretch, window, whole] = passage
        return passage

    def _neighbours(self, stretch: Stretch) -> tuple[list[int], list[int]]:
        """Where the text goes on after the passages before it, and before those after it."""
        line, slots = stretch
        near = self._of_line[max(0, line - _NEIGHBOURS) : line + _NEIGHBOURS + 1]
        spaces, before, after = self._text.spaces, [], []
        for passage in itertools.chain(*near):
            start, end = passage.text.start, passage.text.stop
            if (passage.line, passage.slots.start) < (line, slots.start):
                before += [end + int(spaces[end])] if end < len(spaces) else []
            else:
                after += [start - int(spaces[start - 1])] if start else []
        return before, after

    def _free_part(self, span: range, inside: int) -> range:
        """The run of unplaced text within the span that holds this character."""
        if not self._free[inside]:
            return span[:0]
        free = self._free[span.start : span.stop]
        run = next((run for run in runs_of(free) if inside - span.start in run), range(0))
        return span[run.start : run.stop]

    def _is_this_page(self) -> bool:
        placed = list(self._placed())
        text = sum(self._text.is_letter[passage.text].sum() for passage in placed)
        ink = sum(self._letters((passage.line, passage.slots)) for passage in placed)
        all_ink = sum(line.letters.sum() for line in self._lines)
        return bool(
            text >= _LEAST_SHARE * self._text.is_letter.sum() or ink >= _LEAST_SHARE * all_ink
        )

    def _whole_words(self, passages: list[Passage]) -> list[Passage]:
        """The unplaced rest of a word, and stray punctuation, go with the passage beside them."""
        text, free, grown = self._text, self._free, []
        for passage in passages:
            start, end = passage.text.start, passage.text.stop
            start -= self._loose_end(range(start - 1, max(-1, start - 1 - _LONGEST_WORD), -1))
            end += self._loose_end(range(end, min(len(text), end + _LONGEST_WORD)))
            free[start:end] = False
            grown.append(replace(passage, text=text.trimmed(range(start, end))))
        return grown

    def _loose_end(self, outward: range) -> int:
        """How many characters lead to the end of the word, and on over words without letters."""
        count, beyond = 0, False
        for index, place in enumerate(outward):
            if (
                not self._free[place]
                or self._breaks[place]
                or (beyond and self._text.is_letter[place])
            ):
                break
            if self._text.spaces[place]:
                count, beyond = index, True
            elif not beyond or place in (0, len(self._text) - 1) or self._row_edges[place + 1]:
                count = index + 1
        return count

    def _parted(self, passage: Passage) -> Iterator[Passage]:
        """At the page's line breaks."""
        slot, text, (slots, characters) = passage.slots.start, passage.text, passage.pairs.T
        for run in runs_of(~self._breaks[text.start : text.stop]):
            part = text[run.start : run.stop]
            later = slots[characters > part.stop] if part.stop < text.stop else []
            end = int(later[0]) if len(later) else passage.slots.stop
            yield replace(passage, slots=range(slot, end), text=part)
            slot = end

    def _placed(self) -> Iterator[Passage]:
        return itertools.chain(*self._of_line)

    def _letters(self, stretch: Stretch) -> float:
        return float(self._lines[stretch[0]].letters[stretch[1].start : stretch[1].stop].sum())

    def _reading(self, stretch: Stretch) -> np.ndarray:
        """Its likeliest letters, as symbols."""
        best = self._lines[stretch[0]].chances[stretch[1].start : stretch[1].stop].argmax(axis=1)
        return best[self._symbols.is_letter[best]]
