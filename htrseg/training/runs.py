"""Sets a run up from a recipe, data and starting weights, or from its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import cv2
import torch

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.files import HUB
from htrseg.models.learning import Borrower, Task
from htrseg.models.registry import method_of, open_model
from htrseg.training.data import Corpus, Split, find_split, load_corpus, page_weights
from htrseg.training.hardware import choose_hardware
from htrseg.training.loop import Loop
from htrseg.training.masks import with_masks
from htrseg.training.observer import Observer
from htrseg.training.recipe import Recipe, checking_recipe, merged, read_recipe
from htrseg.training.run_folder import RunFolder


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


def resolve_recipe(
    name: str | Path | None, changes: dict[str, Any]
) -> tuple[Recipe, ModelFile | None]:
    """The recipe with the changes and the starting model's own settings, and that model."""
    if name is None:
        name = _start_of(changes).architecture if changes.get("start") else "lines"
    defaults, own = read_recipe(name)
    changes = merged(own, changes)
    values = merged(defaults, changes)
    start = _start_of(values) if values["start"] else None
    if start:
        if start.architecture != values["architecture"]:
            raise InputError(
                f"{values['start']} is a {start.architecture!r} model, "
                f"but the recipe trains {values['architecture']!r}"
            )
        values = merged(merged(defaults, {"model": start.settings}), changes)
    return _checked(values), start


def resumed_recipe(folder: RunFolder, changes: dict[str, Any]) -> Recipe:
    if not folder.recipe.is_file():
        raise InputError(f"{folder.path} holds no run to resume")
    values = merged(*read_recipe(folder.recipe))
    changed = merged(values, changes)
    if fixed := [key for key in ("architecture", "start", "model") if changed[key] != values[key]]:
        raise InputError(f"a resumed run cannot change its {fixed[0]}: start a new one with --from")
    return _checked(changed)


def start_run(
    name: str | Path | None,
    changes: dict[str, Any],
    data: Sequence[Path],
    val: Sequence[Path],
    folder: RunFolder,
    device: str | None,
    overwrite: bool,
    observer: Observer,
) -> Trained:
    folder.claim(overwrite)
    recipe, start = resolve_recipe(name, changes)
    split = find_split(data, val, folder.path, _task_for(recipe))
    return _train(recipe, start, None, split, folder, device, observer)


def resume_run(
    name: str | Path | None,
    changes: dict[str, Any],
    data: Sequence[Path],
    val: Sequence[Path],
    folder: RunFolder,
    device: str | None,
    observer: Observer,
) -> Trained:
    recipe = resumed_recipe(folder, changes)
    state, split = folder.read_state(), folder.read_split()
    if name and read_recipe(name)[0]["architecture"] != recipe.architecture:
        raise InputError(f"{folder.path} trains {recipe.architecture!r}, not {name}")
    if data and _files(find_split(data, val, folder.path, _task_for(recipe))) != _files(split):
        raise InputError(f"{folder.path} was begun on other pages: for new data, use --from")
    recipe = recipe.model_copy(update={"model": state["settings"]})
    return _train(recipe, None, state, split, folder, device, observer)


def _train(
    recipe: Recipe,
    start: ModelFile | None,
    state: dict[str, Any] | None,
    split: Split,
    folder: RunFolder,
    device: str | None,
    observer: Observer,
) -> Trained:
    task = _task_for(recipe)
    hardware = choose_hardware(recipe, device)
    base = _borrow(task, recipe, open_model(folder.best) if state and recipe.start else start)
    cv2.setNumThreads(1)  # its pool does not survive the loaders' fork
    observer.say(recipe.as_yaml())
    origin = f"step {state['standing']['step']} of this run" if state else recipe.start
    observer.say(f"Starting weights: {origin or base or 'random'}")
    observer.say(f"Device: {hardware.device}, {str(hardware.dtype).removeprefix('torch.')}")

    if not state and task.needs == {"lines", "ink"}:
        pages = with_masks(split.train, recipe, folder.masks, str(hardware.device), observer)
        split = Split(pages, split.val)
    corpus = load_corpus(split, task, recipe, hardware.loaders, observer)
    torch.manual_seed(recipe.seed)
    weights = page_weights(corpus.split.train, recipe.balance)
    try:
        network, remarks = task.begin(corpus.prepared, weights, start)
    except InputError as error:
        if base:
            raise InputError(f"{recipe.start or base}: {error}") from error
        raise InputError(
            f"{recipe.start} does not fit the recipe's model ({error}); a new shape needs --scratch"
        ) from error
    if state and task.settings != state["settings"]:
        raise InputError(f"the pages of {folder.path} have changed: start a new run with --from")
    provenance = state["provenance"] if state else _provenance(recipe, start, corpus)
    if seen := len(corpus.val_fingerprints & set(provenance["pages"])):
        remarks.append(f"The model has learned from {seen} validation pages: scores will flatter")
    for remark in remarks:
        observer.say(remark)

    loop = Loop(task, network, recipe, corpus.validation, provenance, hardware, folder, observer)
    if state:
        loop.restore(state)
    else:
        folder.clear()
    if base and not base.startswith(HUB):
        folder.link_base(Path(base))
    folder.save_plan(recipe, corpus.split)
    end = loop.run()
    return Trained(
        folder.best,
        method_of(recipe.architecture).roles[0],
        task.metric,
        end.before,
        end.best,
        end.best_step > 0,
        corpus.failed,
    )


def _borrow(task: Task, recipe: Recipe, start: ModelFile | None) -> str | None:
    if isinstance(task, Borrower):
        return task.borrow(recipe.base, start)
    if recipe.base or recipe.masks:
        raise InputError(f"the recipe {recipe.architecture} takes neither --base nor --masks")
    return None


def _checked(values: dict[str, Any]) -> Recipe:
    with checking_recipe():
        recipe = Recipe.model_validate(values)
        _task_for(recipe)
    return recipe


def _task_for(recipe: Recipe) -> Task:
    module = import_module(f"{method_of(recipe.architecture).package}.task")
    return module.Task(model=recipe.model, data=recipe.data)


def _files(split: Split) -> set[Path | None]:
    return {page.xml or page.mask for page in split.train + split.val + split.unused}


def _start_of(values: dict[str, Any]) -> ModelFile:
    return open_model(str(values["start"]))


def _provenance(recipe: Recipe, start: ModelFile | None, corpus: Corpus) -> dict[str, Any]:
    """Model files get shared, so it names no folder and no page."""
    earlier = start.provenance if start else {}
    run = {
        "htrseg": metadata.version("htrseg"),
        "pages": len(corpus.split.train),
        "recipe": _without_folders(
            recipe.model_dump(exclude={"start", "model"}, exclude_unset=True)
        ),
    }
    return {
        "runs": [*earlier.get("runs", []), run],
        "pages": sorted({*earlier.get("pages", []), *corpus.train_fingerprints}),
    }


def _without_folders(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    return Path(value).name if isinstance(value, str) else value
