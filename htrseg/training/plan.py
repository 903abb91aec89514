"""What a run is to do, from a recipe, data and starting weights, or from its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.configs import checking, merged
from htrseg.formats.line_database import crop_of
from htrseg.formats.model_file import ModelFile
from htrseg.models.learning import Learner
from htrseg.models.registry import method_of, open_model
from htrseg.training.data import Corpus
from htrseg.training.observer import Observer
from htrseg.training.recipe import Recipe, read_recipe
from htrseg.training.run_folder import RunFolder
from htrseg.training.split import Split, find_split

_FIXED = ("architecture", "start", "model", "shots", "status")


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    split: Split
    folder: RunFolder
    device: str | None
    resumed: bool = False


@dataclass(frozen=True)
class Trained:
    model: Path
    role: str
    metric: str
    before: float | None
    """The starting model's score on the validation pages."""
    best: float | None
    improved: bool
    failed_pages: int


def resolve_recipe(name: str | Path | None, changes: dict[str, Any]) -> Recipe:
    """The recipe with the changes, and with the starting model's own settings."""
    if name is None:
        name = open_model(str(changes["start"])).architecture if changes.get("start") else "lines"
    defaults, own = read_recipe(name)
    changes = _asked_length(merged(own, changes))
    values = merged(defaults, changes)
    if values["start"]:
        start = open_model(str(values["start"]))
        if start.architecture != values["architecture"]:
            raise InputError(
                f"{values['start']} is a {start.architecture!r} model, "
                f"but the recipe trains {values['architecture']!r}"
            )
        values = merged(merged(defaults, {"model": start.settings}), changes)
    return _checked(values)


def resumed_recipe(folder: RunFolder, changes: dict[str, Any]) -> Recipe:
    if not folder.recipe.is_file():
        raise InputError(f"{folder.path} holds no run to resume")
    values = merged(*read_recipe(folder.recipe))
    changed = merged(values, _asked_length(changes))
    if fixed := [key for key in _FIXED if changed.get(key) != values.get(key)]:
        raise InputError(f"a resumed run cannot change its {fixed[0]}: start a new one with --from")
    return _checked(changed)


def plan_run(
    name: str | Path | None,
    changes: dict[str, Any],
    data: Sequence[Path],
    val: Sequence[Path],
    folder: RunFolder,
    resume: bool,
    device: str | None,
    observer: Observer,
) -> Plan:
    """A resumed run needs no data. If it is given some, that must be the same."""
    recipe = resumed_recipe(folder, changes) if resume else resolve_recipe(name, changes)
    if name and read_recipe(name)[0]["architecture"] != recipe.architecture:
        raise InputError(f"{folder.path} trains {recipe.architecture!r}, not {name}")
    if resume and not data:
        return Plan(recipe, folder.read_split(), folder, device, resumed=True)
    split = find_split(data, val, folder.path, task_for(recipe).needs, recipe, observer)
    if resume:
        if _files(split) != _files(begun := folder.read_split()):
            raise InputError(f"{folder.path} was begun on other pages: for new data, use --from")
        return Plan(recipe, begun, folder, device, resumed=True)
    crops = {crop_of(path) for path in {page.database for page in split.pages} if path}
    if len(crops) > 1:
        raise InputError(f"the databases' lines are cut differently: {' and '.join(sorted(crops))}")
    if crops:
        recipe = recipe.model_copy(update={"model": recipe.model | {"crop": crops.pop()}})
    return Plan(recipe, split, folder, device)


def task_for(recipe: Recipe) -> Learner:
    module = import_module(f"{method_of(recipe.architecture).package}.task")
    return module.Task(model=recipe.model, data=recipe.data)


def provenance_of(recipe: Recipe, start: ModelFile | None, corpus: Corpus) -> dict[str, Any]:
    """Model files get shared, so it names no folder and no page."""
    earlier = start.provenance if start else {}
    values = recipe.model_dump(exclude={"start", "model"}, exclude_unset=True)
    if "shares" in values:  # Its keys are folders.
        values["shares"] = list(values["shares"].values())
    run = {
        "htrseg": metadata.version("htrseg"),
        "pages": len(corpus.split.train),
        "recipe": _without_folders(values),
    }
    return {
        "runs": [*earlier.get("runs", []), run],
        "pages": sorted({*earlier.get("pages", []), *corpus.fingerprints(corpus.split.train)}),
    }


def _asked_length(changes: dict[str, Any]) -> dict[str, Any]:
    """Whoever names the minutes gets them all."""
    return {"most_epochs": None} | changes if "minutes" in changes else changes


def _checked(values: dict[str, Any]) -> Recipe:
    with checking("the recipe", "--print-recipe"):
        recipe = Recipe.model_validate(values)
        task_for(recipe)
    return recipe


def _files(split: Split) -> set[Path | None]:
    return {page.xml or page.mask or page.database for page in split.pages}


def _without_folders(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return Path(value).name if isinstance(value, str) else value
