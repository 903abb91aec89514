"""The best way to pair two sequences in order, when pairing and skipping each have a score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Scores = NDArray[np.float64]

NEVER = -1e9


@dataclass(frozen=True)
class Side:
    """The scores of one sequence of N items."""

    skip: Scores
    """(N,) for leaving an item without a partner."""
    enter: Scores
    """(N + 1,) for beginning before an item."""
    leave: Scores
    """(N + 1,) for ending there."""

    @classmethod
    def whole(cls, skip: Scores) -> Side:
        enter = np.full(len(skip) + 1, NEVER)
        enter[0] = 0
        return cls(skip, enter, enter[::-1])


@dataclass(frozen=True)
class Pairing:
    score: float
    rows: range
    columns: range
    pairs: NDArray[np.intp]
    """(M, 2): a row and a column each."""


class Edits:
    def __init__(self, match: Scores, rows: Side, columns: Side) -> None:
        """`match` is (rows, columns). It is quickest with the shorter sequence as the rows."""
        # With every item's skip paid in advance, a row is a running maximum.
        paid = [np.concatenate([[0], side.skip.cumsum()]) for side in (rows, columns)]
        gain = match - rows.skip[:, None] - columns.skip
        self._entry = (rows.enter - paid[0])[:, None] + (columns.enter - paid[1])
        self._table = table = self._entry.copy()
        np.maximum.accumulate(table[0], out=table[0])
        for above, row, gains in zip(table[:-1], table[1:], gain, strict=True):
            np.maximum(row, above, out=row)
            np.maximum(row[1:], above[:-1] + gains, out=row[1:])
            np.maximum.accumulate(row, out=row)
        self.scores = table + (rows.leave + paid[0])[:, None] + (columns.leave + paid[1])
        """(rows + 1, columns + 1): of the best pairing that ends there."""

    def best(self) -> Pairing:
        return self.ending_at(*divmod(int(self.scores.argmax()), self.scores.shape[1]))

    def ending_at(self, last_row: int, last_column: int) -> Pairing:
        table, entry = self._table.item, self._entry.item
        row, column, pairs = last_row, last_column, []
        while (here := table(row, column)) != entry(row, column):
            if column and here == table(row, column - 1):
                column -= 1
            elif here == table(row - 1, column):
                row -= 1
            else:
                row, column = row - 1, column - 1
                pairs.append((row, column))
        return Pairing(
            float(self.scores[last_row, last_column]),
            range(row, last_row),
            range(column, last_column),
            np.array(pairs[::-1], np.intp).reshape(-1, 2),
        )
