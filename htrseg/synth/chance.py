"""Random choices."""

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np

Random: TypeAlias = np.random.Generator
Item = TypeVar("Item")


def pick(items: Sequence[Item], random: Random) -> Item:
    return items[int(random.integers(len(items)))]


def shuffled(items: Sequence[Item], random: Random) -> list[Item]:
    return [items[index] for index in random.permutation(len(items))]


def sometimes(chance: float, low: float, high: float, random: Random) -> float:
    """Uniform with that chance, and else 0."""
    return random.uniform(low, high) if random.random() < chance else 0.0
