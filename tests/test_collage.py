"""Made-up training pages: their lines must lie where their ink is."""

import cv2
import numpy as np
import pytest
import torch

from htrseg import Line
from htrseg.models.degrade import degrade
from htrseg.models.lines import maps, targets
from htrseg.models.lines.collage import Collage, Pen
from htrseg.models.lines.decoding import decode
from htrseg.models.lines.layouts import MadeUpPage
from htrseg.models.lines.levels import Levels
from htrseg.models.lines.sheets import Sheet
from htrseg.ribbon import ribbons

WORDS = np.array([(left, left + 50) for left in range(0, 600, 70)], float)


@pytest.fixture(scope="module")
def sheet():
    """One line, 20 pixels high, of words 50 wide and 20 apart, under a neighbour's descenders."""
    image = np.full((100, 700), 200, np.uint8)
    for left, right in WORDS.astype(int) + 40:
        image[52:60, left:right:3] = image[52:60, left + 1 : right : 3] = 60
        image[30:47, left + 20 : left + 23] = 60
    polygon = np.array([[40, 44], [650, 44], [650, 64], [40, 64]], float)
    line = Line(polygon=polygon, baseline=np.array([[40, 60], [650, 60]], float))
    return Sheet([image], targets.core_points(ribbons([line]), 20, [False], [Levels(WORDS)]), 20)


def blank(sheet, seed):
    return Collage(
        np.full((400, 400), 220, np.uint8), sheet.cores[:0], 20, np.random.default_rng(seed)
    )


def lines_of(view):
    output = np.nan_to_num(targets.draw(view.cores, 400, 400).astype(np.float32))
    output[maps.CORE] = 10 * output[maps.CORE] - 5
    return decode(output)


@pytest.mark.parametrize("seed", range(4))
def test_whole_words_are_copied_without_the_neighbours_strokes(sheet, seed):
    view = blank(sheet, seed)
    # Twice the size, so 14 heights are room for two words and a gap: 240 pixels.
    length = view.write(Pen(sheet, size=2), np.array([50.0, 200]), 14, 0)
    rows, columns = np.nonzero(view.image < 180)
    assert 20 * length == pytest.approx(240, abs=8)
    assert (columns.min(), columns.max()) == pytest.approx((50, 290), abs=8)
    assert (rows.min(), rows.max()) == pytest.approx((192, 208), abs=2)
    (line,) = lines_of(view)
    assert line.baseline[:, 1] == pytest.approx(208, abs=2)


def test_nothing_is_written_over_writing_or_on_a_dark_surround(sheet):
    view = blank(sheet, 0)
    view.image[300:] = 10
    assert view.write(Pen(sheet), np.array([50.0, 100]), 8, 0)
    before = view.image.copy()
    assert not view.write(Pen(sheet), np.array([60.0, 106]), 8, 0, clearance=0.5)
    assert not view.write(Pen(sheet), np.array([50.0, 350]), 8, 0)
    assert (view.image == before).all() and len(lines_of(view)) == 1


def test_bridged_words_are_one_line_from_the_first_to_the_last(sheet):
    view = blank(sheet, 0)
    view.write(Pen(sheet), np.array([50.0, 100]), 3, 0)
    start = len(view.cores)
    for x in (50.0, 140.0, 230.0):  # a word of 50 pixels each
        view.write(Pen(sheet), np.array([x, 200]), 3, 0)
    assert len(lines_of(view)) == 4
    view.cores = targets.bridged(view.cores, start, 20)
    _, line = lines_of(view)
    assert line.baseline[[0, -1], 0] == pytest.approx([50, 280], abs=5)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["letter", "glossed"])
def test_a_made_up_page_has_ink_in_its_lines_and_nowhere_else(sheet, kind, seed):
    view = blank(sheet, seed)
    getattr(MadeUpPage(view, lambda: sheet), kind)()
    ink, outlined, inked = view.image < 210, np.zeros((400, 400), np.uint8), []
    for line in lines_of(view):
        inside = cv2.fillPoly(np.zeros_like(outlined), [line.polygon.round().astype(np.int32)], 1)
        inked.append(ink[inside > 0].any())
        outlined |= inside
    assert len(inked) >= 3 and np.mean(inked) > 0.9 and outlined[ink].mean() > 0.95


def test_ageing_leaves_the_writing_in_its_place():
    page = torch.full((64, 40, 120), 200, dtype=torch.uint8)
    page[:, 10:16, 20:26] = 30
    assert degrade(page, 0, stroke=1) == pytest.approx(page.float(), abs=1e-3)
    torch.manual_seed(0)
    aged = degrade(page, 1, stroke=1)
    assert len(aged.mean((1, 2)).unique()) > 55 and 0 <= aged.min() <= aged.max() <= 255
    assert (aged[:, 11:15, 21:25].mean((1, 2)) < aged[:, 11:15, 31:35].mean((1, 2))).sum() > 60
