"""What a training run leaves on disk."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from htrseg.errors import InputError
from htrseg.formats.atomic import obstacle_to, write_atomically
from htrseg.formats.inputs import PageSource
from htrseg.formats.model_file import ModelFile, serialize_model
from htrseg.report.plots import draw_curves
from htrseg.training.recipe import Recipe
from htrseg.training.split import Split

_FORMAT_VERSION = 1
_SOURCE: dict[str, Any] = {"name": str, "image": Path, "xml": Path, "mask": Path}
_SOURCE |= {"database": Path, "dataset": str, "number": int}
_FILES = ("recipe.yaml", "split.json", "log.jsonl", "curves.png", "state.pt", "best.safetensors")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def best(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.yaml"

    def claim(self, overwrite: bool) -> None:
        """Refuse now what would otherwise fail after the pages are read."""
        if nearest := obstacle_to(self.path):
            raise InputError(
                f"{self.path} cannot be a run's folder: {nearest} is no writable folder"
            )
        if not overwrite and any((self.path / name).exists() for name in (*_FILES, "trainer")):
            raise InputError(
                f"{self.path} holds a run already: continue it with --resume, "
                "replace it with --overwrite, or choose another folder"
            )

    def clear(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            (self.path / name).unlink(missing_ok=True)

    @property
    def masks(self) -> Path:
        return self.path / "masks"

    @property
    def trainer(self) -> Path:
        """For a method that brings its own."""
        return self.path / "trainer"

    def save_plan(self, recipe: Recipe, split: Split) -> None:
        pages = {
            part: [{k: str(v) for k in _SOURCE if (v := getattr(s, k))} for s in sources]
            for part, sources in vars(split).items()
        }
        write_atomically(self.recipe, recipe.as_yaml().encode())
        write_atomically(self.path / "split.json", json.dumps(pages, indent=1).encode())

    def read_split(self) -> Split:
        parts = {
            part: [PageSource(**{k: _SOURCE[k](v) for k, v in page.items()}) for page in pages]
            for part, pages in json.loads((self.path / "split.json").read_bytes()).items()
        }
        return Split(**parts)

    def log(self, **record: Any) -> None:
        with (self.path / "log.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(record), file=file)

    def rewrite_log(self, records: Sequence[dict[str, float]]) -> None:
        rows = "".join(f"{json.dumps(record)}\n" for record in records)
        write_atomically(self.path / "log.jsonl", rows.encode())

    def plot(self, metric: str) -> None:
        records = []
        for row in (self.path / "log.jsonl").read_bytes().splitlines():
            with suppress(ValueError):  # A kill may have cut it off.
                records.append(json.loads(row))
        titles = {"loss": "Training loss", metric.lower(): f"Validation {metric}", "rate": "Rate"}
        write_atomically(self.path / "curves.png", draw_curves(records, titles))

    def save_best(self, model: ModelFile) -> None:
        write_atomically(self.best, serialize_model(model))

    def save_state(self, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        torch.save({"format_version": _FORMAT_VERSION, **state}, buffer)
        write_atomically(self.path / "state.pt", buffer.getvalue())

    def read_state(self) -> dict[str, Any]:
        if not (self.path / "state.pt").is_file():
            raise InputError(f"{self.path} holds no run to resume")
        state = torch.load(self.path / "state.pt", map_location="cpu", weights_only=True)
        if state["format_version"] > _FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer htrseg: upgrade to resume it")
        return state
