"""Finds the thresholds at which a segmenter does best."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from htrseg.api.loading import Crew
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.scores import Scores
from htrseg.api.scoring import find_pairs, line_metric, text_metric
from htrseg.api.steps import Steps
from htrseg.api.tallying import note_training, tally
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats.atomic import obstacle_to, write_atomically
from htrseg.formats.inputs import find_splits, load_page, read_markup
from htrseg.formats.model_file import serialize_model
from htrseg.formats.tables import serialize_table
from htrseg.formats.truth import Pair
from htrseg.metrics.counts import Counts
from htrseg.models.files import base_beside, link_base
from htrseg.models.interfaces import Procedure, Thresholds
from htrseg.models.registry import open_model, ranges_of
from htrseg.page import Page
from htrseg.pipeline.search import count_cells, first_of_best, middle_of_best

_VALUES = 14


@dataclass(frozen=True)
class _Cells(Counts):
    cells: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Search:
    by: str
    scores: list[float]
    nmss: list[float]
    values: NDArray[np.float64]
    """The F1 or CER, with a row for each score threshold."""
    chosen: tuple[int, int]
    best: Scores[Any]
    """All the scores of the chosen cell, and what was left out."""

    @property
    def score(self) -> float:
        return self.scores[self.chosen[0]]

    @property
    def nms(self) -> float:
        return self.nmss[self.chosen[1]]

    @property
    def on_border(self) -> list[str]:
        """The thresholds for which a wider range might do better."""
        axes = zip(("score", "nms"), self.chosen, self.values.shape, strict=True)
        return [name for name, index, count in axes if count > 1 and index in (0, count - 1)]

    def as_dict(self) -> dict[str, Any]:
        chosen = {"score": self.score, "nms": self.nms, "cells": self.values.size, "by": self.by}
        return chosen | {"on_border": self.on_border} | self.best.as_dict()

    def heat_map(self) -> bytes:
        """A PNG image."""
        from htrseg.report.plots import draw_heat_map

        grid = self.values, self.scores, self.nmss, self.chosen
        return draw_heat_map(*grid, self.by.upper(), self.by == "f1")

    def table(self) -> bytes:
        """CSV, with a row for each cell."""
        cells = zip(itertools.product(self.scores, self.nmss), self.values.flat, strict=True)
        return serialize_table([("score", "nms", self.by), *((*c, float(v)) for c, v in cells)])


def gridsearch(
    data: Inputs,
    *,
    model: PathName = "lines",
    by: Literal["f1", "cer"] = "f1",
    recognizer: PathName | None = None,
    scores: Sequence[float] = (),
    nmss: Sequence[float] = (),
    base: PathName | None = None,
    protocol: Procedure = "default",
    output: PathName | None = None,
    table: PathName | None = None,
    options: Options | None = None,
) -> Search:
    """`output` gets the model with its thresholds, `table` the CSV, and a PNG beside it the map."""
    options = options or Options()
    if by not in ("f1", "cer") or (recognizer and by != "cer"):
        raise InputError("the search is --by f1, or --by cer, which alone takes a --recognizer")
    if not all(0 <= value <= 1 for value in (*scores, *nmss)):
        raise InputError("thresholds must be from 0 to 1")
    if table and Path(table).suffix.lower() == ".png":
        raise InputError("--table names the CSV file; the heat map goes beside it")
    files = [
        Path(file) for file in (output, table, table and Path(table).with_suffix(".png")) if file
    ]
    for file in files:
        _claim(file, options.overwrite)
    reader = (recognizer or "text") if by == "cer" else None
    steps = Steps.of(model, reader, grouping="none", base=base, protocol=protocol)
    assert steps.model
    ranges = ranges_of(steps.model)
    axes = [
        sorted(set(given)) or spread(own.low, own.high)
        for given, own in zip((scores, nmss), ranges, strict=True)
    ]
    truth = [find_splits(path).get("val", path) for path in as_paths(data)]
    search = _search(truth, steps, axes, by, options)
    if output:
        _save(steps.model, Thresholds(search.score, search.nms), Path(output))
    if table:
        write_atomically(Path(table), search.table())
        write_atomically(Path(table).with_suffix(".png"), search.heat_map())
    return search


def _search(
    truth: list[Path], steps: Steps, axes: list[list[float]], by: str, options: Options
) -> Search:
    """Each cell is counted by F1, and then by CER if that decides."""
    cells = [Thresholds(*cell) for cell in itertools.product(*axes)]
    kinds, metrics = zip(
        line_metric(steps.protocol),
        *([text_metric(steps.protocol)] if by == "cer" else []),
        strict=True,
    )

    every = Scores(_Cells, {"protocol": steps.protocol})
    pairs, crew = find_pairs(every, truth, None, options), Crew.of(steps.models, options)

    def as_missed(pair: Pair) -> _Cells:
        return _Cells((_counted(metrics, read_markup(pair.truth), Page()),) * len(cells))

    task = partial(_start, steps, cells, partial(_counted, metrics), crew.threads)
    tally(every, pairs, task, as_missed, crew.workers(len(pairs)), options.progress)
    note_training(every, pairs, steps.models)
    by_cell = zip(*(page.cells for page in every.counts.values()), strict=True)
    totals = [getattr(kinds[-1].total(counts.cells[-1] for counts in cell), by) for cell in by_cell]
    if len(every.failures) == len(pairs) or all(total is None for total in totals):
        raise InputError(f"no page could be scored by its {by.upper()}")
    values = np.array(totals, float).reshape(len(axes[0]), -1)
    merits = np.nan_to_num(values if by == "f1" else -values, nan=-np.inf)
    chosen = (first_of_best if steps.protocol == "paper" else middle_of_best)(merits)

    index = chosen[0] * len(axes[1]) + chosen[1]
    at_best = {page: counts.cells[index].cells for page, counts in every.counts.items()}
    best = replace(
        cast(Scores[Any], every), kind=kinds[-1], counts={p: c[-1] for p, c in at_best.items()}
    )
    best.settings["f1"] = kinds[0].total(counts[0] for counts in at_best.values()).f1
    return Search(by, axes[0], axes[1], values, chosen, best)


def _save(model: Path, thresholds: Thresholds, output: Path) -> None:
    """With its weights exactly as they are, so that it scores what the search found."""
    found = open_model(model)
    settings = found.settings | {"thresholds": asdict(thresholds)}
    write_atomically(output, serialize_model(replace(found, settings=settings), exact=True))
    if base := base_beside(found):
        link_base(output.parent, base)


def _claim(file: Path, overwrite: bool) -> None:
    if file.is_dir() or obstacle_to(file.absolute().parent):
        raise InputError(f"{file} cannot be written as a file")
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists: choose another name, or replace it with --overwrite")


def spread(low: float, high: float, count: int = _VALUES) -> list[float]:
    return np.linspace(low, high, count).round(6).tolist()


def _counted(metrics: Sequence[Callable[[Page, Page], Counts]], truth: Page, found: Page) -> _Cells:
    return _Cells(tuple(metric(truth, found) for metric in metrics))


def _start(
    steps: Steps,
    cells: list[Thresholds],
    metric: Callable[[Page, Page], _Cells],
    threads: int,
    device: str,
) -> Callable[[Pair], tuple[_Cells, list[str]]]:
    loaded = steps.load(device, threads)

    def work(pair: Pair) -> tuple[_Cells, list[str]]:
        assert loaded.segmenter
        truth, scan = load_page(pair.truth)
        counts = count_cells(truth, scan, loaded.segmenter, loaded.recognizer, cells, metric)
        return _Cells(tuple(counts)), []

    return work
