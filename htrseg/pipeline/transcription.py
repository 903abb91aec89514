"""A known text, indexed so that the passage that a line shows can be looked up."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from htrseg.characters import characters_of
from htrseg.models.spelling import SPACE, Symbols

_GRAM = 4
_COMMONEST_GRAM = 30
_DRIFT = 5  # letters by which the grams of one passage may disagree about its start
_MOST_GUESSES = 3


class Transcription:
    def __init__(self, text: str, symbols: Symbols) -> None:
        self.characters = characters_of(text.strip())
        self.numbers = symbols.of(self.characters)
        self.spaces = self.numbers == SPACE
        self.breaks = np.array([c.splitlines() != [c] for c in self.characters], bool)
        self.is_letter = symbols.is_letter[self.numbers]
        self._places = np.flatnonzero(np.r_[self.is_letter, True])  # of each letter, and the end
        grams = _grams(self.numbers[self.is_letter])
        self._order = grams.argsort(kind="stable")
        self._grams = grams[self._order]

    def __len__(self) -> int:
        return len(self.characters)

    def text(self, span: Iterable[int]) -> str:
        """As one line."""
        return "".join(" " if self.breaks[n] else self.characters[n] for n in span)

    def trimmed(self, span: range) -> range:
        """Without a space at either end."""
        written = np.flatnonzero(~self.spaces[span.start : span.stop]) + span.start
        return range(written[0], written[-1] + 1) if len(written) else span[:0]

    def guesses(self, letters: NDArray[np.intp]) -> list[tuple[int, range]]:
        """Where a reading's letters may stand: a character within, and a generous span."""
        grams = _grams(letters)
        first, last = (self._grams.searchsorted(grams, side) for side in ("left", "right"))
        rare = np.flatnonzero((last > first) & (last - first <= _COMMONEST_GRAM)).tolist()
        if not rare:
            return []
        hits = np.concatenate([self._order[first[n] : last[n]] for n in rare])
        offsets = hits - np.repeat(rare, (last - first)[rare])
        hits, offsets = hits[offsets.argsort()], np.sort(offsets)
        votes = offsets.searchsorted(offsets + _DRIFT, "right") - offsets.searchsorted(
            offsets - _DRIFT
        )
        guesses: list[tuple[int, range]] = []
        enough, slack = votes.max() / 3, len(letters) // 3 + 8
        while len(guesses) < _MOST_GUESSES and votes.max() >= enough:
            best = int(np.median(np.flatnonzero(votes == votes.max())[:_DRIFT]))
            ends = np.array([-slack, len(letters) + slack]) + offsets[best]
            start, end = self._places[ends.clip(0, len(self._places) - 1)]
            guesses.append((int(self._places[hits[best]]), range(start if ends[0] > 0 else 0, end)))
            votes[abs(offsets - offsets[best]) <= 2 * _DRIFT] = 0
        return guesses


def runs_of(mask: NDArray[np.bool_]) -> list[range]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [range(*pair) for pair in edges.reshape(-1, 2).tolist()]


def _grams(letters: NDArray[np.intp]) -> NDArray[np.int64]:
    count = max(0, len(letters) - _GRAM + 1)
    return np.sum([letters[n : n + count].astype(np.int64) << 15 * n for n in range(_GRAM)], axis=0)
