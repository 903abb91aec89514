"""Writes pages out as ultralytics wants them, and hands over to its trainer."""

import csv
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import yaml
from pydantic import Field

from htrseg.errors import InputError
from htrseg.formats.boxes import to_yolo
from htrseg.formats.model_file import ModelFile
from htrseg.models.learning import (
    Example,
    Order,
    Prepared,
    Section,
    StoredThresholds,
    checked_sections,
)
from htrseg.models.yolo.checkpoints import checked, kind_of, network_of, unpickle
from htrseg.models.yolo.library import prepare_for_training, ultralytics
from htrseg.models.yolo.segmenter import resized

type Sample = tuple[bytes, bytes]
"""A JPEG image and its labels."""

_TRAINERS = {
    "detect": ("models.yolo.detect", "DetectionTrainer"),
    "segment": ("models.yolo.segment", "SegmentationTrainer"),
    "rt-detr": ("models.rtdetr.train", "RTDETRTrainer"),
}
_MOST_LINES = 5000
_DETR_WIDTH = 256


class Settings(Section):
    layout: str | dict[str, Any]
    size: int = Field(ge=64, multiple_of=32)
    queries: int | None = Field(None, ge=1)
    classes: list[int] = Field([0])
    thresholds: StoredThresholds


class Options(Section):
    batch: int = Field(ge=1)
    arguments: dict[str, Any]


class Task:
    needs = frozenset({"lines"})

    def __init__(self, **sections: dict[str, Any]) -> None:
        self._settings, self._options = checked_sections(sections, Settings, Options)
        self._layout = _layout(self._settings)
        self._kind = kind_of(self._layout)
        known = ultralytics("utils").DEFAULT_CFG_DICT
        if unknown := self._options.arguments.keys() - known.keys():
            raise InputError(f"data.arguments.{min(unknown)} is no setting of ultralytics")

    def prepare(self, example: Example) -> Prepared:
        page = np.array(example.scan.colour.shape[1::-1])
        scale = self._settings.size / (page.min() if self._kind == "rt-detr" else page.max())
        image = resized(example.scan.colour, (page * min(scale, 1)).round().clip(16).astype(int))
        labels = to_yolo(example.page, outlines=self._kind == "segment")
        sample = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes(), labels
        count = labels.count(b"\n")
        return Prepared(sample, min(count, 1), count, len(example.page.lines) - count)

    def fit(
        self, order: Order, say: Callable[[str], None]
    ) -> tuple[ModelFile, list[dict[str, float]]]:
        prepare_for_training()
        run, arguments = order.folder / "run", self._arguments(order)
        last = run / "weights/last.pt"
        if order.resumed and last.is_file():
            arguments["resume"] = str(last)
            if not order.epochs:
                spent = _records(run)[-1]["seconds"] / 3600
                arguments["time"] = max(arguments["time"] - spent, 1e-4)
        if "resume" in arguments and _is_finished(last):
            say("This run is complete; to train it further, start a new one with --from")
        else:
            self._train(order, arguments, say)
        best = unpickle(run / "weights/best.pt")
        settings = best.settings | {"thresholds": self._settings.thresholds.model_dump()}
        return replace(best, settings=settings), _records(run)

    def _train(self, order: Order, arguments: dict[str, Any], say: Callable[[str], None]) -> None:
        threads, (module, name) = torch.get_num_threads(), _TRAINERS[self._kind]
        trainer = getattr(ultralytics(module), name)(overrides=arguments)
        torch.set_num_threads(threads)  # It takes one core fewer than the machine has.
        if order.start:
            trainer.model = trainer.get_model(self._layout, network_of(order.start), verbose=False)
        if len(order.devices) == 1:  # Its other processes cannot call back into this one.
            run = trainer.save_dir
            line = "Epoch {epoch:.0f}, {seconds:.0f} s: loss {loss:.3f}, AP {ap:.4f}"
            trainer.add_callback("on_model_save", lambda _: say(line.format(**_records(run)[-1])))
        trainer.train()

    def _arguments(self, order: Order) -> dict[str, Any]:
        layout, batch = order.folder / "layout.yaml", self._options.batch * len(order.devices)
        # It takes the size from a file's name, so the file holds only the chosen one.
        scales = {
            n: v
            for n, v in self._layout.get("scales", {}).items()
            if n == self._layout.get("scale")
        }
        layout.write_text(
            yaml.safe_dump(self._layout | ({"scales": scales} if scales else {})), "utf-8"
        )
        # It has bf16 only on a GPU, and its check for float16 would download a model.
        half = order.bf16 and order.devices != ["cpu"]
        defaults = {
            "nbs": batch,
            "max_det": _MOST_LINES,
            "epochs": math.ceil(order.epochs or 1000),
            "time": None if order.epochs else order.minutes / 60,
            "patience": order.patience or 0,
        }
        ours = {
            "task": "segment" if self._kind == "segment" else "detect",
            "model": str(layout),
            "data": str(_written(order)),
            "save_dir": str(order.folder / "run"),
            "device": ",".join(device.removeprefix("cuda:") for device in order.devices),
            "imgsz": self._settings.size,
            "batch": batch,
            "seed": order.seed,
            "pretrained": False,
            "amp": "bf16" if half else False,
            "plots": False,
        }
        if taken := ours.keys() & self._options.arguments.keys():
            raise InputError(f"data.arguments.{min(taken)} is set by the rest of the recipe")
        return defaults | self._options.arguments | ours


def _layout(settings: Settings) -> dict[str, Any]:
    layout = settings.layout
    if isinstance(layout, str):
        name = layout if layout.endswith((".yaml", ".yml")) else f"{layout}.yaml"
        if ":/" in name:
            raise InputError(
                "model.layout is a name such as yolo11n or a YAML file, not an address"
            )
        try:
            layout = dict(ultralytics("nn.tasks").yaml_model_load(name))
        except FileNotFoundError as error:
            raise InputError(f"ultralytics has no layout {layout}; try yolo11n") from error
        layout.pop("yaml_file", None)
    layout = checked(layout)
    if settings.queries and kind_of(layout) == "rt-detr":
        arguments = layout["head"][-1][3]
        arguments[1:3] = [arguments[1] if len(arguments) > 1 else _DETR_WIDTH, settings.queries]
    return layout


def _written(order: Order) -> Path:
    for part, samples in (("train", order.train), ("val", order.val)):
        for kind, suffix, index in (("images", "jpg", 0), ("labels", "txt", 1)):
            (folder := order.folder / kind / part).mkdir(parents=True, exist_ok=True)
            for number, sample in enumerate(samples):
                (folder / f"{number}.{suffix}").write_bytes(sample[index])
    data = {"path": str(order.folder), "train": "images/train", "val": "images/val"}
    (file := order.folder / "data.yaml").write_text(yaml.safe_dump(data | {"names": ["line"]}))
    return file


def _is_finished(last: Path) -> bool:
    """Its trainer then strips the checkpoint of its epoch."""
    return ultralytics("nn.tasks").torch_safe_load(str(last), safe_only=True)[0]["epoch"] < 0


def _records(run: Path) -> list[dict[str, float]]:
    with (run / "results.csv").open() as file:
        rows = [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
    # Its clock starts again with each resumption.
    times = np.array([row["time"] for row in rows])
    steps = np.diff(times, prepend=0)
    return [
        {
            "epoch": row["epoch"],
            "seconds": float(seconds),
            "loss": sum(value for key, value in row.items() if key.startswith("train/")),
            "rate": row["lr/pg0"],
            "ap": row["metrics/mAP50-95(B)"],
        }
        for row, seconds in zip(rows, np.where(steps > 0, steps, times).cumsum(), strict=True)
    ]
