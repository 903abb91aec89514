"""Carries a plan out: in this process, in several, or in a method's own trainer."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import cv2
import torch

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile, read_model
from htrseg.models.files import HUB, link_base
from htrseg.models.learning import Borrower, Delegate, Finisher, Learner, Task
from htrseg.models.registry import method_of, open_model
from htrseg.training.data import load_corpus
from htrseg.training.finishing import finished
from htrseg.training.handover import hand_over
from htrseg.training.hardware import choose_hardware
from htrseg.training.launcher import launch
from htrseg.training.loop import Loop
from htrseg.training.masks import with_masks
from htrseg.training.observer import Observer
from htrseg.training.parts import deal
from htrseg.training.plan import Plan, Trained, provenance_of, task_for
from htrseg.training.ranks import Ranks, devices_for, is_launched, joined
from htrseg.training.recipe import Recipe


def carry_out(plan: Plan, observer: Observer) -> Trained:
    recipe, task = plan.recipe, task_for(plan.recipe)
    if not isinstance(task, Borrower) and (recipe.base or recipe.masks):
        raise InputError(f"the recipe {recipe.architecture} takes neither --base nor --masks")
    if recipe.masks and "ink" not in task.needs:
        raise InputError(f"the recipe {recipe.architecture} learns no ink, so it takes no --masks")
    if not is_launched():
        devices_for(recipe.nproc, plan.device)  # Too many are refused before any starts.
    if isinstance(task, Delegate):
        if is_launched():
            raise InputError(f"{recipe.architecture} starts its own processes: use --nproc")
        # In a fresh process, as its library takes its settings only when it is first imported.
        return launch(partial(hand_over, plan), 1, observer)
    if recipe.nproc > 1 and not is_launched():
        return launch(partial(_as_a_rank, plan), recipe.nproc, observer)
    return _as_a_rank(plan, "env://", observer)


def _as_a_rank(plan: Plan, meeting_place: str, observer: Observer) -> Trained:
    with joined(plan.device, meeting_place) as ranks:
        return _train(plan, ranks, observer)


def _train(plan: Plan, ranks: Ranks, observer: Observer) -> Trained:
    recipe, split, folder = plan.recipe, plan.split, plan.folder
    state = folder.read_state() if plan.resumed else None
    if state:
        recipe = recipe.model_copy(update={"model": state["settings"]})
    start = open_model(folder.best if state else recipe.start) if recipe.start else None
    task, hardware = cast(Task, task_for(recipe)), choose_hardware(recipe, ranks)
    base = _borrow(task, recipe, start)
    cv2.setNumThreads(1)  # its pool does not survive the loaders' fork
    observer.say(recipe.as_yaml())
    origin = f"step {state['standing']['step']} of this run" if state else recipe.start
    observer.say(f"Starting weights: {origin or base or 'random'}\nDevice: {hardware}")

    if not state and {"lines", "ink"} <= task.needs:
        split = replace(split, train=with_masks(split.train, recipe, folder.masks, ranks, observer))
    corpus = load_corpus(split, task, recipe, hardware, observer)
    torch.manual_seed(recipe.seed)
    marks = frozenset[str]().union(*(corpus.prepared[page].marks for page in corpus.split.train))
    try:
        network, remarks = task.begin(marks, start)
    except InputError as error:
        if base:
            raise InputError(f"{recipe.start or base}: {error}") from error
        raise InputError(
            f"{recipe.start} does not fit the recipe's model ({error}); a new shape needs --scratch"
        ) from error
    if state and task.settings != state["settings"]:
        raise InputError(f"the pages of {folder.path} have changed: start a new run with --from")
    provenance = state["provenance"] if state else provenance_of(recipe, start, corpus)
    if seen := len(corpus.fingerprints(corpus.split.val) & set(provenance["pages"])):
        remarks.append(f"The model has learned from {seen} validation pages: scores will flatter")
    earlier = set(start.provenance.get("pages", ())) if start and not state else set()
    if known := len(corpus.fingerprints(corpus.split.train) & earlier):
        remarks.append(f"The starting model has learned from {known} training pages already")
    for remark in remarks:
        observer.say(remark)

    parts = deal(corpus, task, recipe, ranks)
    loop = Loop(
        task, network, recipe, parts, corpus.validation, provenance, hardware, folder, observer
    )
    if state:
        loop.restore(state)
    if ranks.leads:
        if not state:
            folder.clear()
        if base and "base" in task.settings and not base.startswith(HUB):
            link_base(folder.path, Path(base))
        folder.save_plan(recipe, corpus.split)
    end, role = loop.run(), method_of(recipe.architecture).roles[0]
    improved, best = end.best_step > 0, end.best
    if isinstance(task, Finisher) and ranks.leads:
        model, score = finished(
            read_model(folder.best), task, corpus, parts.draws[0], improved, observer
        )
        if improved:
            best, model.provenance["validation"] = score, {task.metric: round(score, 4)}
        folder.save_best(model)
    return Trained(
        folder.best, role, task.metric, end.before, ranks.agree(best), improved, corpus.failed
    )


def _borrow(task: Learner, recipe: Recipe, start: ModelFile | None) -> str | None:
    return task.borrow(recipe.base, start) if isinstance(task, Borrower) else None
