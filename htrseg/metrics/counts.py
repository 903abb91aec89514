"""Scores are kept as counts, which add up over pages; rates are taken only of the sum."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any, Self


@dataclass(frozen=True)
class Counts:
    """Fields are numbers or other counts, which are summed, or tuples, which are joined."""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        sums: dict[str, Any] = {}
        for field in fields(cls):
            values = (getattr(part, field.name) for part in parts)
            if field.default == ():
                sums[field.name] = tuple(chain(*values))
            elif isinstance(field.default, Counts):
                sums[field.name] = field.default.total(values)
            else:
                sums[field.name] = sum(values)
        return cls(**sums)

    def as_dict(self) -> dict[str, Any]:
        """The rates, which are the properties, and then the numbers."""
        members = ChainMap(*(dict(vars(kind)) for kind in type(self).__mro__))
        rates = [name for name, member in members.items() if isinstance(member, property)]
        numbers = [field.name for field in fields(self) if field.default != ()]
        values = {name: getattr(self, name) for name in rates + numbers}
        return {name: v.as_dict() if isinstance(v, Counts) else v for name, v in values.items()}

    def __add__(self, other: Self) -> Self:
        return self.total((self, other))


def rate(part: float, whole: float) -> float | None:
    return part / whole if whole else None
