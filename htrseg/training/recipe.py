"""A recipe: all that decides a training run, apart from its data."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, PositiveFloat

from htrseg.errors import InputError
from htrseg.formats.configs import CONFIGS, parse_yaml
from htrseg.models.learning import Section


class Optimiser(Section):
    kind: Literal["muon", "adamw"] = "muon"
    rate: float = Field(gt=0)
    scratch_rate: float | None = Field(default=None, gt=0)
    boost: float = Field(default=1.0, ge=1)
    clip: float = Field(default=2.0, gt=0)
    weight_decay: float = Field(ge=0)
    warmup: float = Field(ge=0, le=1)
    decay: float = Field(ge=0, le=1)
    cosine: bool = False


class Recipe(Section):
    architecture: str
    start: str | None
    base: str | None = None
    masks: str | None = None
    ink_model: str = "ink"
    status: str | list[str] = Field([])
    shots: int | None = Field(None, ge=1)
    nproc: int = Field(1, ge=1)
    accumulate: int = Field(1, ge=1)
    minutes: float = Field(gt=0)
    epochs: float | None = Field(gt=0)
    most_epochs: float | None = Field(None, gt=0)
    patience: int | None = Field(None, ge=1)
    seed: int = Field(ge=0)
    validations: int | None = Field(None, ge=1)
    held_out: float = Field(gt=0, lt=1)
    balance: float = Field(0, ge=0, le=1)
    shares: dict[str, PositiveFloat] = Field({})
    freeze_norms: bool = False
    precision: Literal["auto", "bf16", "fp32"]
    loaders: int | None = Field(None, ge=0)
    optimiser: Optimiser = Optimiser(rate=1e-3, weight_decay=0, warmup=0, decay=0)
    data: dict[str, Any]
    model: dict[str, Any]

    def as_yaml(self) -> str:
        """Without the alphabet, which the starting model and the data decide."""
        values = self.model_dump(exclude={"model": {"alphabet"}}, exclude_unset=True)
        return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def read_recipe(name_or_path: str | Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of the architecture's bundled recipe, and those that a file sets over them."""
    bundled = {path.stem: path for path in sorted(CONFIGS.glob("*.yaml"))}
    path, choices = bundled.get(str(name_or_path), Path(name_or_path)), ", ".join(sorted(bundled))
    if not path.is_file():
        raise InputError(f"no recipe {path}: give a YAML file, or one of {choices}")
    values = parse_yaml(path.read_bytes(), str(path))
    architecture = values.get("architecture") if isinstance(values, dict) else None
    if str(architecture) not in bundled:
        raise InputError(
            f"{path} needs `architecture:` with one of {choices}, not {architecture!r}"
        )
    if path == bundled[str(architecture)]:
        return values, {}
    return read_recipe(str(architecture))[0], values
