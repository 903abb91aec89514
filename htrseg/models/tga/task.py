"""Teaches the adapter to group a page's true lines as its regions do."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from htrseg.formats.model_file import ModelFile
from htrseg.geometry import bounds, box_iou
from htrseg.imaging import Scan
from htrseg.metrics import PanopticCounts, count_panoptic
from htrseg.metrics.matching import outlined
from htrseg.models import assistants
from htrseg.models.engine import Engine
from htrseg.models.interfaces import Segmenter
from htrseg.models.learning import (
    Batch,
    Draw,
    Example,
    Forward,
    Odds,
    Prepared,
    Section,
    chances,
    checked_sections,
)
from htrseg.models.losses import dice_loss
from htrseg.models.tga.grouper import LineGrouper
from htrseg.models.tga.network import GRID, HEADS, build
from htrseg.models.tga.sheet import NEIGHBOURS, SIDE, Array, Sheet, neighbours_in, xy
from htrseg.models.tga.variation import varied
from htrseg.models.torch_bridge import load_tensors
from htrseg.page import Line, Page, Region
from htrseg.raster import fill
from htrseg.ribbon import ribbons

type Sample = tuple[Sheet, Array]
"""A page, and the group (N,) of each of its lines."""

_LEAST_OVERLAP = 0.03
_PADDING = -1
_SIZE_CLASSES = 3


class Settings(Section):
    widths: list[int] = Field(min_length=4, max_length=4)
    width: int = Field(ge=HEADS, multiple_of=HEADS)
    layers: int = Field(ge=1)
    threshold: float = Field(gt=0, lt=1)


class Options(Section):
    batch: int = Field(ge=1)
    lines: int = Field(ge=2)
    augment: float = Field(ge=0, le=3)
    mask_weight: float = Field(ge=0)
    segmenter: str | None = None


class Task:
    metric = "PQ"
    higher_is_better = True
    needs = frozenset({"lines"})

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()
        self.free_axes = [0, 2]
        if self._options.segmenter:  # a wrong name should fail once, not on each page
            assistants.segmenter(self._options.segmenter)

    def prepare(self, example: Example) -> Prepared:
        page, scan = example.page, example.scan
        groups = {n: number for number, region in enumerate(page.regions) for n in region.lines}
        if not (true := _sample(scan, groups)):
            return Prepared(None, 0, 0, len(groups))
        name = self._options.segmenter
        found = name and _sample(scan, _as_found(groups, assistants.segmenter(name), scan))
        samples, count = [true, found] if found else [true], len(true[1])
        return Prepared(samples, 1 / self._options.batch, count, len(groups) - count)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        network = build(self.settings)
        if start:
            load_tensors(network, start.tensors)
        return network, []

    def sampler(self, pages: Sequence[list[Sample]], weights: Sequence[float]) -> Draw:
        shares = [w / len(some) for some, w in zip(pages, weights, strict=True) for _ in some]
        return partial(self._batch, [sample for some in pages for sample in some], chances(shares))

    def _batch(self, pages: list[Sample], odds: Odds, random: np.random.Generator) -> Batch:
        options = self._options
        # Pages of like length share a batch, so that little of it is padding.
        offered = random.choice(len(pages), _SIZE_CLASSES * options.batch, p=odds)
        classes = np.split(np.array(sorted(offered, key=lambda n: len(pages[n][1]))), _SIZE_CLASSES)
        chosen = classes[random.integers(_SIZE_CLASSES)]
        drawn = [varied(*pages[n], random, options.augment, options.lines) for n in chosen]
        most = max(2, *(len(groups) for _, groups in drawn))
        images = np.zeros((options.batch, SIDE, SIDE + most), np.float32)
        labels = np.full((options.batch, most), _PADDING)
        masks = np.zeros((options.batch, most, GRID, GRID), np.uint8)
        for index, (sheet, groups) in enumerate(drawn):
            images[index, :, : SIDE + len(groups)] = sheet.packed()
            labels[index, : len(groups)] = groups
            masks[index, : len(groups)] = _group_masks(sheet, groups)
        return {"images": images, "groups": labels, "masks": masks}

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        output, groups = network(batch["images"], True), batch["groups"]
        near, real = neighbours_in(batch["images"]).long(), groups != _PADDING
        same = groups.gather(1, near.flatten(1)).view_as(near) == groups[..., None]
        # The nearest lines decide where a paragraph ends; and each page counts alike.
        ranks = torch.arange(1, NEIGHBOURS + 1, device=near.device)
        weights = (real[..., None] & (near != near[..., :1])) / ranks
        weights = weights / weights.sum((1, 2), keepdim=True).clamp(min=1e-6) / len(groups)
        links = functional.binary_cross_entropy_with_logits(
            output["affinities"], same.float(), weights, reduction="sum"
        )
        masks = dice_loss(output["masks"][real], batch["masks"][real].float())
        return links + self._options.mask_weight * masks

    def count(self, engine: Engine, example: Example) -> PanopticCounts:
        lines, regions = example.page.lines, defaultdict[int, Region](Region)
        numbers = LineGrouper(engine, self.settings).paragraphs(example.scan, lines)
        for line, number in zip(lines, numbers, strict=True):
            regions[number].lines.append(line)
        return count_panoptic(example.page, Page(regions=list(regions.values())))

    def score(self, total: PanopticCounts) -> float:
        return total.paragraph.pq or 0.0


def _sample(scan: Scan, groups: dict[Line, int]) -> Sample | None:
    bands = ribbons(list(groups))
    if len(found := [band for band in bands if band]) < 2:
        return None
    return Sheet.of(scan.grey, found), np.array([*groups.values()])[[bool(band) for band in bands]]


def _as_found(groups: dict[Line, int], segmenter: Segmenter, scan: Scan) -> dict[Line, int]:
    """Each found line is in the group of the true one that it overlaps most, or alone."""
    found, true = (
        segmenter.select(segmenter.candidates(scan), segmenter.thresholds),
        outlined(list(groups)),
    )
    if not found or not true:
        return {}
    overlaps = box_iou(*(np.array([bounds(n.polygon) for n in some]) for some in (found, true)))
    partners, spare = overlaps.argmax(axis=1), max(groups.values()) + 1
    return {
        found[n]: groups[true[partners[n]]] if overlaps[n].max() > _LEAST_OVERLAP else spare + n
        for n in partners.argsort().tolist()
    }


def _group_masks(sheet: Sheet, groups: Array) -> Array:
    """(N, GRID, GRID): for each line, all the lines of its paragraph."""
    outlines = xy(sheet.spots) * GRID / SIDE - 0.5
    masks = np.zeros((groups.max() + 1, GRID, GRID), np.uint8)
    for group in np.unique(groups):
        fill(masks[group], outlines[groups == group])
    return masks[groups]
