"""Python callers may give a path as a string, and one path in place of several."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

PathName = str | PathLike[str]
Inputs = PathName | Iterable[PathName]


def as_paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | PathLike) else [Path(p) for p in inputs]
