"""Random choices."""

from collections.abc import Sequence

import numpy as np

type Random = np.random.Generator


def pick[Item](items: Sequence[Item], random: Random) -> Item:
    return items[int(random.integers(len(items)))]


def shuffled[Item](items: Sequence[Item], random: Random) -> list[Item]:
    return [items[index] for index in random.permutation(len(items)).tolist()]


def sometimes(chance: float, low: float, high: float, random: Random) -> float:
    """Uniform with that chance, and else 0."""
    return random.uniform(low, high) if random.random() < chance else 0.0
