"""Losses, targets, the way from maps to instances, and training."""

import math

import cv2
import numpy as np
import pytest
import torch
from page_files import line, page_xml
from PIL import Image
from program import call

import htrseg
from htrseg.formats.configs import parse_changes
from htrseg.geometry import bounds, box_outline
from htrseg.imaging import Scan
from htrseg.models.hi_sam.decoders import LEVELS, LINE, PARAGRAPH, WORD
from htrseg.models.hi_sam.views import Augmentation, Sheet
from htrseg.models.learning import Example
from htrseg.models.losses import containment_loss, lovasz_loss
from htrseg.models.mobile_hi_sam.loss import Weights, levels_loss
from htrseg.models.mobile_sam.kernels import as_kernels
from htrseg.models.mobile_sam.segmenter import MapSegmenter
from htrseg.page import Page, Region, Word
from htrseg.pipeline.transcribe import segment
from htrseg.training.plan import resolve_recipe, task_for

PAPER = np.full((2048, 1536, 3), 200, np.uint8)


def printed():
    """Two paragraphs of two lines of three words. All of them touch their neighbours."""
    regions = []
    for top in (200, 296):
        lines = [line((100, y, 580, y + 48)) for y in (top, top + 48)]
        for one, y in zip(lines, (top, top + 48), strict=True):
            one.words = [Word(polygon=box_outline(x, y, x + 160, y + 48)) for x in (100, 260, 420)]
        regions.append(Region(polygon=box_outline(100, top, 580, top + 96), lines=lines))
    return Page(regions=regions)


def test_lovasz_is_one_less_iou_for_hard_errors_and_containment_the_share_outside():
    targets = torch.tensor([[1.0, 1, 1, 0, 0, 0]])
    # A logit of 0 has a hinge error of 1. So one pixel is missed, and one is false.
    assert lovasz_loss(torch.tensor([[1.0, 1, 0, 0, -1, -1]]), targets) == pytest.approx(1 - 2 / 4)
    inner, outer = torch.tensor([[[50.0, 50, 50, 50, -50]], [[50.0, 50, 50, -50, 50]]])
    assert containment_loss(inner, outer) == pytest.approx(1 / 4)
    assert containment_loss(inner, inner + 1) == 0


@pytest.mark.parametrize(
    ("known", "weights", "expected"),
    [
        ([0, 1, 0], (20, 0, 0), 20 * 0.25 * 0.5**2 * math.log(2) + 1 / 3 + 0.3**2),
        ([1, 1, 1], (0, 0, 0), 3 * (1 / 3 + 0.3**2)),
        ([0, 1, 0], (0, 2, 5), 1 / 3 + 0.3**2 + 2),
    ],
)
def test_the_loss_of_undecided_masks_on_full_targets(known, weights, expected):
    output = {"masks": torch.zeros(1, 3, 64, 64), "scores": torch.full((1, 3), 0.3)}
    batch = {"targets": torch.ones(1, 3, 256, 256), "owners": torch.tensor([0])}
    weights = Weights(**dict(zip(("focal", "lovasz", "containment"), weights, strict=True)))
    loss = levels_loss(output, batch | {"known": torch.tensor([known]).bool()}, weights)
    assert loss == pytest.approx(expected, abs=1e-3)


def test_containment_counts_words_beyond_their_line():
    masks = torch.full((1, 3, 4, 4), 50.0)
    masks[0, LINE, :1] = -50
    output, known = {"masks": masks, "scores": torch.ones(1, 3)}, torch.ones(1, 3, dtype=bool)
    batch = {"targets": torch.ones(1, 3, 16, 16), "owners": torch.tensor([0]), "known": known}
    plain, contained = (
        levels_loss(output, batch, Weights(focal=0, lovasz=0, containment=n)) for n in (0, 2)
    )
    assert contained - plain == pytest.approx(2 / 4, abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_crop_is_that_part_of_the_whole_view(seed):
    page, image = printed(), PAPER.copy()
    image[200:392, 100:580] = 0
    sheet = Sheet(page, image, image[..., 0] == 0, 1.3)
    how = Augmentation(colour=0, hue=0, degrees=20, scales=(0.7, 1))
    whole, part = (sheet.augmented(how, np.random.default_rng(seed), n) for n in (1024, 256))
    window = np.s_[part.crop.top : part.crop.top + 256, part.crop.left : part.crop.left + 256]
    assert part.ink.any() and np.abs(part.ink - whole.ink[window].astype(int)).mean() < 1
    assert np.abs(part.image - whole.image[window].astype(int)).mean() < 1
    drawn = sheet.prompts(part, None, 1, np.random.default_rng(0))["targets"][:, LINE].any(0)
    assert (drawn != (part.ink > 127)).mean() < 0.01


def found_in_true_maps(levels):
    sheet = Sheet(printed(), PAPER, None, 1, as_kernels)
    view, maps = sheet.plain(), np.zeros((3, 1024, 768), np.uint8)
    for level in (WORD, LINE, PARAGRAPH):
        view.draw(maps[level], [kernel for one in sheet.lines for kernel in one[level]])
    cv2.circle(maps[WORD], (600, 900), 9, 1, cv2.FILLED)  # in no line
    maps[LINE, 800:802, 600:602] = 1  # a speck
    settings = {"levels": levels, "thresholds": {"score": 0.7, "nms": 0.7}}
    return segment(Scan(PAPER), MapSegmenter(lambda _: maps * np.float32(10) - 5, settings))


def test_true_maps_give_back_words_in_lines_in_paragraphs():
    def boxes(regions):
        parts = [[[one, *one.words] for one in region.lines] for region in regions]
        return np.array([[[bounds(x.polygon) for x in one] for one in some] for some in parts])

    assert boxes(found_in_true_maps(LEVELS)) == pytest.approx(boxes(printed().regions), abs=4)


def test_a_level_that_was_not_taught_is_not_given():
    (region,) = found_in_true_maps(["line"])
    assert [one.words for one in region.lines] == [[]] * 4


def test_a_blank_page_has_no_lines():
    settings = {"levels": LEVELS, "thresholds": {"score": 0.7, "nms": 0.7}}
    blank = MapSegmenter(lambda image: -np.ones((3, *image.shape[:2]), np.float32), settings)
    assert segment(Scan(PAPER), blank) == []


def test_a_page_teaches_only_the_levels_that_it_has():
    changes = ["data.batch=1", "data.crop=1024", "data.augmentation={degrees: 0, scales: [1, 1]}"]
    task = task_for(resolve_recipe("mobile-sam-narrow", parse_changes(changes)))
    task.begin(frozenset(LEVELS), None)
    page = printed()
    page.lines[0].words = []
    for region in page.regions:
        region.polygon = np.empty((0, 2))
    draw = task.sampler([task.prepare(Example(page, Scan(PAPER))).samples], [1])
    batch = {key: torch.from_numpy(x) for key, x in draw(np.random.default_rng(0)).items()}
    logits = torch.zeros(1, 3, 512, 512, requires_grad=True)
    task.loss(lambda _: logits, batch).backward()
    pull = logits.grad[0]
    assert pull[LINE].all() and not pull[PARAGRAPH].any()
    assert not pull[WORD, 51:61, 26:144].any()  # the line whose words nobody marked
    assert pull[WORD, 68, 45] < 0 < pull[WORD, 68, 65]  # a word, and the gap after it


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("mobile-sam-narrow", ["model.widths=[8, 8, 8]"]),
        ("mobile-hi-sam-narrow", ["model={channels: 16, hidden: 8, attention_heads: 1}"]),
    ],
)
def test_a_trained_model_holds_all_that_it_needs(recipe, changes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, split in enumerate(("train", "val")):
        page_xml(tmp_path / f"data/{split}/p.xml")
        page = np.full((100, 200), 220 + number, np.uint8)
        page[15:25, 20:180:6] = page[55:65, 20:180:6] = 30
        Image.fromarray(page).save(f"data/{split}/p.png")
    changes = [*changes, "model.backbone=mobilenetv3_large_100", "data.crop=64", "validations=1"]
    changes = [word for change in changes for word in ("--set", change)]
    result = call("train", recipe, "--data", "data", "-o", "run", "--epochs", "2", *changes)
    assert result.exit_code == 0, result.stderr
    assert "mobilenetv3_large_100 from scratch" in result.stderr
    assert htrseg.describe_model("run")["settings"]["levels"] == ["line", "paragraph"]
    assert htrseg.segment("data/val", model="run").width == 200
    result = call("train", "--data", "data", "-o", "more", "--from", "run", "--base", "sam.pt")
    assert result.exit_code == 2 and "--base or --from, not both" in result.stderr
