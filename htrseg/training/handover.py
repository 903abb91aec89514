"""A run whose method brings its own trainer, with our data, run folder and score around it."""

import json
import shutil
from dataclasses import replace
from typing import cast

import torch

from htrseg.errors import InputError
from htrseg.formats.atomic import write_atomically
from htrseg.metrics import LineCounts
from htrseg.models.interfaces import Use
from htrseg.models.learning import Delegate, Order, count_found
from htrseg.models.registry import load_segmenter, open_model
from htrseg.training.data import load_corpus
from htrseg.training.hardware import choose_hardware
from htrseg.training.observer import Observer
from htrseg.training.plan import Plan, Trained, provenance_of, task_for
from htrseg.training.ranks import Ranks, devices_for


def hand_over(plan: Plan, _meeting_place: str, observer: Observer) -> Trained:
    recipe, folder, task = plan.recipe, plan.folder, cast(Delegate, task_for(plan.recipe))
    devices = list(dict.fromkeys(devices_for(recipe.nproc, plan.device)))
    hardware = choose_hardware(recipe, Ranks(torch.device(devices[0])))
    observer.say(f"{recipe.as_yaml()}\nStarting weights: {recipe.start or 'random'}")
    if len(devices) < recipe.nproc:
        observer.say("On a CPU, this trainer runs as one process with all the cores")
    start = open_model(recipe.start) if recipe.start and not plan.resumed else None
    corpus = load_corpus(plan.split, task, recipe, hardware, observer)

    def score(model: str) -> float:
        segmenter = load_segmenter(model, Use(devices[0], torch.get_num_threads()))
        return LineCounts.total(count_found(segmenter, page) for page in corpus.validation).f1 or 0

    before = score(str(start.path)) if start else None
    kept = folder.trainer / "provenance.json"
    if not plan.resumed:
        folder.clear()
        shutil.rmtree(folder.trainer, ignore_errors=True)
        write_atomically(kept, json.dumps(provenance_of(recipe, start, corpus)).encode())
    elif not kept.is_file():
        raise InputError(f"{folder.path} holds no run to resume")
    folder.save_plan(recipe, corpus.split)
    train, val = (
        [corpus.prepared[page].samples for page in part]
        for part in (corpus.split.train, corpus.split.val)
    )
    order = Order(
        folder.trainer.absolute(),
        train,
        val,
        start,
        plan.resumed,
        devices,
        hardware.dtype == torch.bfloat16,
        recipe.minutes,
        recipe.epochs,
        recipe.patience,
        recipe.seed,
    )
    model, records = task.fit(order, observer.say)
    provenance = json.loads(kept.read_bytes())
    provenance["runs"][-1]["minutes"] = round(records[-1]["seconds"] / 60, 1)
    folder.save_best(replace(model, provenance=provenance))
    best = score(str(folder.best))
    improved = before is None or best > before
    if start and not improved:
        folder.save_best(start)
    folder.rewrite_log(records)
    folder.plot("AP")
    best = max(best, before or 0)
    return Trained(folder.best, "segmenter", "F1", before, best, improved, corpus.failed)
