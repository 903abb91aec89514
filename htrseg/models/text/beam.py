"""Chooses among a line's doubtful characters with a language model."""

from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import NDArray

from htrseg.models.text.ngrams import LINE_END, Ngrams

_LEAST_CHANCE = 0.003
_WIDTH, _MARGIN = 8, 5.0  # beams, and how far in log odds they may lag behind the best
_USUAL_SURPRISE = 2.4  # of a character; paid back, or the model would favour reading less

type _Beam = tuple[float, int, Any]
"""A score, the node of the longest context that the model knows, and a linked list of choices."""


class BeamSearch:
    """Walks the model's tree, in which node 0 is the empty context and node n is its n-th key."""

    def __init__(self, model: Ngrams) -> None:
        followers, shorter = model.followers(), np.pad(model.shorter(), (1, 0))
        context = np.arange(len(followers))
        for _ in range(model.order):  # Beams that the model cannot tell apart are then merged.
            context = np.where(followers > 0, context, context[shorter])
        # For one item at a time, a memoryview is many times quicker than an array.
        self._first = np.pad(followers.cumsum(), (1, 0)).astype(np.int32).data
        self._shorter, self._context = shorter.astype(np.int32).data, context.astype(np.int32).data
        self._symbols, self._backoffs = model.symbols().data, model.backoffs.data
        self._gains = (model.chances + _USUAL_SURPRISE).data

    def choose(self, chances: NDArray[np.float32], weight: float) -> tuple[NDArray[np.intp], float]:
        """From (slots, classes): a class for each slot, and that text's surprise over the usual."""
        slots, classes = np.nonzero(chances >= np.minimum(chances.max(1)[:, None], _LEAST_CHANCE))
        options = list(zip(classes.tolist(), np.log(chances[slots, classes]).tolist(), strict=True))
        step, start = self._step, 0
        beams: list[_Beam] = [(0.0, step(0, LINE_END)[1], ())]
        for end in slots.searchsorted(np.arange(len(chances)), "right").tolist():
            best: dict[int, _Beam] = {}
            least = beams[0][0] + max(evidence for _, evidence in options[start:end]) - _MARGIN - 2
            for chosen, evidence in options[start:end]:
                for score, node, path in beams:
                    if (score := score + evidence) < least:
                        break
                    if chosen:
                        gain, node = step(node, chosen + LINE_END)
                        score += weight * gain
                    if node not in best or best[node][0] < score:
                        best[node] = score, node, (chosen, path)
            beams, start = sorted(best.values(), reverse=True)[:_WIDTH], end
            while beams[-1][0] < beams[0][0] - _MARGIN:
                beams.pop()
        score, _, path = max((s + weight * step(n, LINE_END)[0], n, p) for s, n, p in beams)
        backwards = []
        while path:
            chosen, path = path
            backwards.append(chosen)
        choices = np.array(backwards[::-1], np.intp)
        gains = (score - np.log(chances[np.arange(len(choices)), choices]).sum()) / weight
        return choices, float(1 - gains / (np.count_nonzero(choices) + 1) / _USUAL_SURPRISE)

    def _step(self, node: int, symbol: int) -> tuple[float, int]:
        """How much likelier than usual the symbol is after a context, and the next context."""
        first, symbols, gain = self._first, self._symbols, 0.0
        while True:
            at = bisect_left(symbols, symbol, first[node], end := first[node + 1])
            if at < end and symbols[at] == symbol:
                return gain + self._gains[at], self._context[at + 1]
            if not node:
                return 0.0, 0  # It has no opinion on a character that is newer than it is.
            gain, node = gain + self._backoffs[node - 1], self._shorter[node]
