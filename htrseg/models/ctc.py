"""What recognizers that learn by CTC share: their alphabet, their loss's labels, and decoding."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLANK = 0


def extended(alphabet: str, seen: frozenset[str]) -> tuple[str, list[str]]:
    """The alphabet with the new characters at its end, and remarks on that."""
    added = sorted(seen - set(alphabet))
    remarks = [f"Alphabet: {len(alphabet) + len(added)} characters"]
    if alphabet and added:
        remarks.append(f"New characters: {' '.join(map(shown, added))}")
    return alphabet + "".join(added), remarks


def shown(character: str) -> str:
    if unicodedata.combining(character):
        return f"◌{character}"
    return character if character.isprintable() else f"U+{ord(character):04X}"


def with_classes(
    tensors: Mapping[str, NDArray[Any]], heads: Iterable[str], classes: int, rows: int = 1
) -> dict[str, NDArray[Any]]:
    """Each new class of these layers, which have `rows` for each, is drawn like the old ones.

    Classes that all started as the mean one would take far longer to part.
    """
    grown, random = dict(tensors), np.random.default_rng(0)
    names = {f"{head}.{part}" for head in heads for part in ("weight", "bias")}
    for name in sorted(names & grown.keys()):
        shape = tensors[name].shape[1:]
        old = tensors[name].reshape(-1, rows, *shape)
        new = random.normal(old.mean(axis=0), old.std(axis=0), (classes - len(old), rows, *shape))
        grown[name] = np.concatenate([old, new.astype(old.dtype)]).reshape(-1, *shape)
    return grown


def labels_of(texts: Sequence[str], alphabet: str) -> dict[str, NDArray[Any]]:
    labels = [alphabet.index(character) + BLANK + 1 for text in texts for character in text]
    return {"labels": np.array(labels), "lengths": np.array([len(text) for text in texts])}


def best_path(
    logits: NDArray[np.float32], alphabet: str
) -> tuple[str, NDArray[np.float64], NDArray[np.float64]]:
    """From (T, classes): the text, and each character's middle in frames and its probability."""
    best = logits.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    ends = np.append(starts[1:], len(best))
    inked = best != BLANK
    rows = logits[inked]
    probability = np.zeros(len(best))
    probability[inked] = 1 / np.exp(rows - rows.max(axis=1, keepdims=True)).sum(axis=1)
    kept = inked[starts]
    peaks = np.maximum.reduceat(probability, starts)
    text = "".join(alphabet[index - 1] for index in best[starts[kept]].tolist())
    return text, (starts + ends)[kept] / 2, peaks[kept]
