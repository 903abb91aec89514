"""A character n-gram model in back-off form, with Kneser-Ney smoothing (Chen and Goodman, 1999).

A symbol is a class of the network plus one, and the blank's stands for the end of a line. An n-gram
is its symbols as the digits of one number, so the model is a sorted array.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from htrseg.errors import InputError

type Keys = NDArray[np.int64]
type Chances = NDArray[np.float64]

LINE_END = 1
_ORDER = 6
_STEP = 0.1  # of stored logarithms
_UNSEEN = 1e-6


@dataclass(frozen=True)
class Ngrams:
    keys: Keys
    chances: NDArray[np.float32]
    """For each key, the log probability of its last symbol after the others."""
    backoffs: NDArray[np.float32]
    """For each key, the log weight of the shorter context for symbols not seen after it."""
    bits: int
    """Of a symbol."""

    @property
    def order(self) -> int:
        return _order_for(self.bits)

    @classmethod
    def of(cls, tables: Mapping[str, NDArray[Any]], alphabet: str) -> Self:
        """An alphabet of over a thousand characters leaves no room for the longest n-grams."""
        if odd := tables.keys() ^ {"symbols", "followers", "values"}:
            raise InputError(f"the tensor language.{min(odd)} is missing or unexpected")
        symbols, followers, bits = tables["symbols"], tables["followers"], _bits_for(alphabet)
        levels, start = [np.zeros(1, np.int64)], 0
        for _ in range(_order_for(bits)):
            end = start + len(levels[-1])
            contexts = (levels[-1] << bits).repeat(followers[start:end])
            levels.append(contexts | symbols[end - 1 : end - 1 + len(contexts)])
            start = end
        keys = np.concatenate(levels[1:])
        chances, backoffs = tables["values"][:, : len(keys)] * np.float32(_STEP)
        return cls(keys, chances, backoffs, bits)

    def tables(self) -> dict[str, NDArray[Any]]:
        """As a tree, at 6 bytes an n-gram: its last symbol, and how many continue it."""
        values = (np.array([self.chances, self.backoffs]) / _STEP).round().clip(-127, 127)
        followers = self.followers().astype(np.uint16)
        return {"symbols": self.symbols(), "followers": followers, "values": values.astype(np.int8)}

    def symbols(self) -> NDArray[np.uint16]:
        return _last(self.keys, 1, self.bits).astype(np.uint16)

    def followers(self) -> NDArray[np.intp]:
        """How many keys continue the empty context, and then each key."""
        contexts = self.keys.searchsorted(self.keys >> self.bits, "right")
        return np.bincount(contexts, minlength=len(contexts) + 1)

    def shorter(self) -> NDArray[np.intp]:
        """For each key, the number (from 1) of the key that lacks its first symbol, or 0."""
        tails = [_last(self.grams(n + 1), n, self.bits) for n in range(self.order)]
        return self.keys.searchsorted(np.concatenate(tails), "right")

    def chances_of(self, grams: Keys, length: int) -> Chances:
        """The probability of each one's last symbol, whether it was seen there or not."""
        at, seen = _find(self.keys, grams)
        result, unseen = np.exp(self.chances[at], dtype=float), grams[~seen]
        if length == 1:
            result[~seen] = _UNSEEN
        else:
            at, known = _find(self.keys, unseen >> self.bits)
            shorter = self.chances_of(_last(unseen, length - 1, self.bits), length - 1)
            result[~seen] = np.exp(self.backoffs[at] * known) * shorter
        return result

    def grams(self, length: int) -> Keys:
        ends = self.keys.searchsorted([1 << self.bits * n for n in (length - 1, length)])
        return self.keys[ends[0] : ends[1]]


def counted(lines: Sequence[str], alphabet: str) -> Ngrams:
    """Characters outside the alphabet are passed over."""
    bits = _bits_for(alphabet)
    symbols = {character: index + LINE_END + 1 for index, character in enumerate(alphabet)}
    symbols["\n"] = LINE_END
    text = "\n" * _ORDER + "\n".join(lines) + "\n"
    stream = np.array([symbols[c] for c in text if c in symbols], np.int64)
    order = _order_for(bits)
    windows = np.lib.stride_tricks.sliding_window_view(stream, order)
    levels = [np.unique(windows @ (1 << bits * np.arange(order)[::-1]), return_counts=True)]
    for length in range(order - 1, 0, -1):  # A shorter one counts the symbols seen before it.
        levels.append(np.unique(_last(levels[-1][0], length, bits), return_counts=True))

    def smoothed(length: int, shorter: Ngrams | None) -> tuple[Keys, Chances]:
        grams, counts = levels[-length]
        if shorter is None:
            return grams, counts / counts.sum()
        few = np.bincount(counts, minlength=5)[1:5] + 1
        share = few[0] / (few[0] + 2 * few[1])
        discounts = (np.arange(1, 4) - share * np.arange(2, 5) * few[1:] / few[:-1]).clip(0.3)
        taken, context = discounts[counts.clip(max=3) - 1], _contexts(grams, bits)[1]
        spread = np.bincount(context, taken)[context]
        below = shorter.chances_of(_last(grams, length - 1, bits), length - 1)
        return grams, (counts - taken + spread * below) / np.bincount(context, counts)[context]

    return _assembled(smoothed, bits)


def mixed(old: Ngrams, new: Ngrams, share: float) -> Ngrams:
    """`share` is the new one's."""

    def level(length: int, _: Ngrams | None) -> tuple[Keys, Chances]:
        grams = np.union1d(old.grams(length), new.grams(length))
        parts = old.chances_of(grams, length), new.chances_of(grams, length)
        return grams, (1 - share) * parts[0] + share * parts[1]

    return _assembled(level, new.bits)


def pruned(model: Ngrams, most: int) -> Ngrams:
    """To about so many n-grams: those that add most to their shorter forms (Stolcke, 1998)."""
    if len(model.keys) <= most:
        return model
    bits, worth, frequency = model.bits, [], np.ones(len(model.keys))
    for length in range(1, model.order + 1):
        grams = model.grams(length)
        chances = model.chances_of(grams, length)
        often = chances * (frequency[_find(model.keys, grams >> bits)[0]] if length > 1 else 1)
        frequency[_find(model.keys, grams)[0]] = often
        below = model.chances_of(_last(grams, length - 1, bits), length - 1) if length > 1 else 0
        worth.append(often * np.log(chances / below) if length > 1 else np.full(len(grams), np.inf))
    least = np.partition(np.concatenate(worth), -most)[-most]
    kept = {model.order: model.grams(model.order)[worth[-1] >= least]}
    for length in range(model.order - 1, 0, -1):  # An n-gram's head and tail must stay with it.
        own, longer = model.grams(length)[worth[length - 1] >= least], kept[length + 1]
        kept[length] = np.unique(np.concatenate([own, longer >> bits, _last(longer, length, bits)]))
    return _assembled(lambda n, _: (kept[n], model.chances_of(kept[n], n)), bits)


def _assembled(level: Callable[[int, Ngrams | None], tuple[Keys, Chances]], bits: int) -> Ngrams:
    """From each length's n-grams and probabilities; the back-offs make every context sum to 1."""
    grams, chances = level(1, None)
    model = Ngrams(grams, np.log(chances, dtype=np.float32), np.zeros(len(grams), np.float32), bits)
    for length in range(2, model.order + 1):
        grams, chances = level(length, model)
        contexts, context = _contexts(grams, bits)
        below = model.chances_of(_last(grams, length - 1, bits), length - 1)
        left, left_below = ((1 - np.bincount(context, p)).clip(1e-5) for p in (chances, below))
        at, known = _find(model.keys, contexts)
        model.backoffs[at[known]] = np.log(left / left_below)[known]
        model = Ngrams(
            np.concatenate([model.keys, grams]),
            np.concatenate([model.chances, np.log(chances)], dtype=np.float32),
            np.pad(model.backoffs, (0, len(grams))),
            bits,
        )
    return model


def _bits_for(alphabet: str) -> int:
    return (len(alphabet) + LINE_END).bit_length()


def _order_for(bits: int) -> int:
    return min(_ORDER, 62 // bits)


def _last(grams: Keys, length: int, bits: int) -> Keys:
    return grams & (1 << bits * length) - 1


def _contexts(grams: Keys, bits: int) -> tuple[Keys, NDArray[np.intp]]:
    return np.unique(grams >> bits, return_inverse=True)


def _find(keys: Keys, wanted: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    at = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return at, keys[at] == wanted
