"""Training and fine-tuning."""

from collections.abc import Mapping, Sequence
from os import environ
from pathlib import Path
from typing import Any

from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.errors import InputError
from htrseg.formats.configs import merged, parse_changes
from htrseg.models.files import model_name
from htrseg.training.observer import Observer
from htrseg.training.plan import Trained, plan_run, resolve_recipe, resumed_recipe
from htrseg.training.ranks import is_launched
from htrseg.training.run_folder import RunFolder
from htrseg.training.runs import carry_out


def train(
    recipe: PathName | None = None,
    *,
    output: PathName,
    data: Inputs = (),
    val: Inputs = (),
    start: PathName | None = None,
    scratch: bool = False,
    base: PathName | None = None,
    masks: PathName | None = None,
    ink_model: PathName | None = None,
    minutes: float | None = None,
    epochs: float | None = None,
    seed: int | None = None,
    nproc: int | None = None,
    shots: int | None = None,
    status: str | Sequence[str] = (),
    changes: Sequence[str] = (),
    resume: bool = False,
    overwrite: bool = False,
    device: str | None = None,
    observer: Observer | None = None,
) -> Trained:
    """Trains by a recipe, `lines` by default. `changes` are such as "optimiser.rate=0.001"."""
    files = {"base": base, "masks": masks, "ink_model": ink_model}
    plain = {"seed": seed, "nproc": nproc, "shots": shots, "status": status or None}
    values = recipe_changes(start, scratch, minutes, epochs, changes, files, plain)
    folder, name = RunFolder(Path(output)), None if recipe is None else str(recipe)
    if observer is None or not speaks():
        observer = Observer()
    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both")
    if not resume:
        if not as_paths(data):
            raise InputError("say with --data where the pages are")
        folder.claim(overwrite)
    plan = plan_run(name, values, as_paths(data), as_paths(val), folder, resume, device, observer)
    return carry_out(plan, observer)


def speaks() -> bool:
    """Under torchrun, only the first process does."""
    return not is_launched() or environ["RANK"] == "0"


def recipe_text(recipe: PathName | None, changes: dict[str, Any], resumed: Path | None) -> str:
    """The YAML that a run with these changes would follow."""
    if resumed:
        return resumed_recipe(RunFolder(resumed), changes).as_yaml()
    return resolve_recipe(None if recipe is None else str(recipe), changes).as_yaml()


def recipe_changes(
    start: PathName | None,
    scratch: bool,
    minutes: float | None,
    epochs: float | None,
    changes: Sequence[str],
    files: Mapping[str, PathName | None],
    plain: Mapping[str, Any],
) -> dict[str, Any]:
    """Each of these options is short for a change to the recipe."""
    if start is not None and scratch:
        raise InputError("give --from or --scratch, not both")
    if minutes is not None and epochs is not None:
        raise InputError("give --minutes or --epochs, not both")
    values: dict[str, Any] = {key: model_name(name) for key, name in files.items() if name}
    if start is not None or scratch:
        values["start"] = None if scratch else str(start)
    if minutes is not None:
        values |= {"minutes": minutes, "epochs": None}
    if epochs is not None:
        values["epochs"] = epochs
    values |= {key: value for key, value in plain.items() if value is not None}
    return merged(parse_changes([changes] if isinstance(changes, str) else changes), values)
