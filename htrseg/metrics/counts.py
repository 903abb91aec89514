"""Scores are kept as counts, which add up over pages; rates are taken only of the sum."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any, Self


@dataclass(frozen=True)
class Counts:
    """Fields are numbers, which are summed, or tuples, which are joined."""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        sums: dict[str, Any] = {}
        for field in fields(cls):
            values = (getattr(part, field.name) for part in parts)
            sums[field.name] = tuple(chain(*values)) if field.default == () else sum(values)
        return cls(**sums)

    def as_dict(self) -> dict[str, float | None]:
        """The rates, which are the properties, and then the numbers."""
        members = ChainMap(*(dict(vars(kind)) for kind in type(self).__mro__))
        rates = [name for name, member in members.items() if isinstance(member, property)]
        numbers = [field.name for field in fields(self) if field.default != ()]
        return {name: getattr(self, name) for name in rates + numbers}

    def __add__(self, other: Self) -> Self:
        return self.total((self, other))


def rate(part: float, whole: float) -> float | None:
    return part / whole if whole else None
