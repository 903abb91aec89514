"""A recipe: all that decides a training run, apart from its data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, ValidationError

from htrseg.errors import InputError
from htrseg.models.learning import Section

_PACKAGE = Path(__file__).parents[1]
# The build copies the recipes into the package; a checkout has them beside it.
RECIPES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


class Optimiser(Section):
    kind: Literal["muon", "adamw"] = "muon"
    rate: float = Field(gt=0)
    scratch_rate: float | None = Field(default=None, gt=0)
    clip: float = Field(default=2.0, gt=0)
    weight_decay: float = Field(ge=0)
    warmup: float = Field(ge=0, le=1)
    decay: float = Field(ge=0, le=1)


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
    patience: int | None = Field(None, ge=1)
    seed: int = Field(ge=0)
    validations: int | None = Field(None, ge=1)
    held_out: float = Field(gt=0, lt=1)
    balance: float = Field(0, ge=0, le=1)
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
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path, choices = bundled.get(str(name_or_path), Path(name_or_path)), ", ".join(sorted(bundled))
    if not path.is_file():
        raise InputError(f"no recipe {path}: give a YAML file, or one of {choices}")
    values = _parsed(path.read_bytes(), str(path))
    architecture = values.get("architecture") if isinstance(values, dict) else None
    if str(architecture) not in bundled:
        raise InputError(
            f"{path} needs `architecture:` with one of {choices}, not {architecture!r}"
        )
    if path == bundled[str(architecture)]:
        return values, {}
    return read_recipe(str(architecture))[0], values


def parse_changes(changes: Sequence[str]) -> dict[str, Any]:
    """From `a.b=1` to {"a": {"b": 1}}."""
    values: dict[str, Any] = {}
    for change in changes:
        key, equals, text = change.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, not {change!r}")
        value = _parsed(text, f"--set {key}")
        for part in reversed(key.strip().split(".")):
            value = {part: value}
        values = merged(values, value)
    return values


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if nested else value
    return result


@contextmanager
def checking_recipe() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = "; ".join(
            ".".join(map(str, fault["loc"]))
            + (
                " is no key (see --print-recipe)"
                if fault["type"] == "extra_forbidden"
                else f": {fault['msg']}"
            )
            for fault in error.errors()
        )
        raise InputError(f"the recipe is wrong: {faults}") from error


def _parsed(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"{origin} is not YAML: {error}") from error
