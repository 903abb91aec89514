import csv
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page_files import image
from PIL import Image
from program import call

import htrseg
from htrseg.metrics import InkCounts, count_ink

WEIGHTS = 4 * (1 + 1 / 2 + 1 / math.sqrt(2) + 1 / math.sqrt(8)) + 8 / math.sqrt(5)


def square():
    truth = np.zeros((16, 16), bool)
    truth[2:6, 2:6] = True
    return truth


def save(path, mask, ink=255, paper=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.where(mask, ink, paper).astype(np.uint8)).save(path)


def test_the_scores_by_hand():
    predicted = square()
    predicted[12, 12], predicted[2, 2] = True, False
    counts = count_ink(square(), predicted)
    assert counts.f_measure == pytest.approx(15 / 16) and counts.iou == pytest.approx(15 / 17)
    assert counts.psnr == pytest.approx(10 * math.log10(128))
    # The stray pixel differs from all its neighbours, and the corner from a quadrant of them.
    assert counts.drd == pytest.approx(1 + (WEIGHTS / 4 + 1.5) / WEIGHTS)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(8, 21), st.integers(8, 21))
def test_drd_is_its_definition(seed, height, width):
    truth, predicted = np.random.default_rng(seed).random((2, height, width)) < 0.3
    total = sum(
        1 / math.dist((y, x), (v, u))
        for y, x in np.argwhere(truth != predicted)
        for v in range(max(y - 2, 0), min(y + 3, height))
        for u in range(max(x - 2, 0), min(x + 3, width))
        if (v, u) != (y, x) and truth[v, u] != predicted[y, x]
    )
    blocks = (height // 8) * (width // 8)
    assert count_ink(truth, predicted).drd == pytest.approx(total / WEIGHTS / blocks, rel=1e-5)


def test_means_are_over_pages_and_foreground_iou_over_pixels():
    blank = np.zeros((16, 16), bool)
    total = InkCounts.total([count_ink(square(), square()), count_ink(~square(), blank)])
    assert (total.iou, total.foreground_iou, total.psnr) == (0.5, 16 / 256, None)
    assert count_ink(blank, blank).f_measure == 1 and InkCounts().f_measure is None


@pytest.mark.parametrize(
    ("name", "ink", "paper"),
    [
        ("gt/{}.png", 0, 255),
        ("GT/{}_estGT.TIFF", 255, 0),
        ("{}_gt.bmp", 0, 255),
        ("{}.png", 1, 0),
        ("{}.png", 38, 0),
    ],
)
def test_polarity_is_the_sets_however_the_truth_is_saved(name, ink, paper, tmp_path):
    for page, mask in {"a": square(), "b": square(), "dark": ~square()}.items():
        save(tmp_path / "truth" / name.format(page), mask, ink, paper)
        save(tmp_path / f"out/{page}.png", square())
        if name != "{}.png":
            image(tmp_path / "truth" / ("images" if "/" in name else "") / f"{page}.jpg", (16, 16))
    arguments = ("evaluate", tmp_path / "truth", "--predicted", tmp_path / "out", "--metric", "ink")
    scores = json.loads(call(*arguments, "--json").stdout)
    assert {n: page["f_measure"] for n, page in scores["by_page"].items()} == {
        "a": 1,
        "b": 1,
        "dark": 0,
    }
    colour = "white" if ink else "black"
    assert f"Ink is {colour} in the truth, and white in the predictions" in call(*arguments).stdout


def test_a_missing_wrong_or_grey_mask_scores_nothing(tmp_path):
    for page in "abcd":
        save(tmp_path / f"truth/{page}.png", square())
    save(tmp_path / "out/a.png", square())
    save(tmp_path / "out/b.png", square()[:8])
    Image.linear_gradient("L").resize((16, 16)).save(tmp_path / "out/c.png")
    scores = htrseg.evaluate(tmp_path / "truth", tmp_path / "out", metric="ink")
    assert scores.total.f_measure == 0.25 and scores.missing_predictions == ["d"]
    causes = " ".join(failure.cause for failure in scores.failures)
    assert "16 x 8 pixels, but its page has 16 x 16" in causes and "not black and white" in causes


def test_a_copy_of_the_truth_among_the_predictions_is_not_scored(tmp_path):
    for folder in ("truth", "out"):
        save(tmp_path / f"{folder}/a_gt.png", square())
    save(tmp_path / "out/a.png", np.zeros((16, 16), bool))
    result = call(
        "evaluate", tmp_path / "truth", "--predicted", tmp_path / "out", "--metric", "ink", "--json"
    )
    assert json.loads(result.stdout)["f_measure"] == 0
    assert "a: the predicted mask is 0% ink" in result.stderr


def test_otsu_scores_what_doxapy_measured(shared, tmp_path):
    val = shared / "binarization/val"
    htrseg.binarize_all(val, tmp_path, method="otsu", options=htrseg.Options(workers=1))
    pages = htrseg.evaluate(val, tmp_path, metric="ink").by_page
    with (shared / "binarization/val_baselines.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["method"] == "Otsu"]
    assert len(rows) == len(pages) == 20
    for row in rows:
        page, expected = pages[row["image"]], [float(row[k]) for k in ("f_measure", "psnr", "drd")]
        assert [100 * page.f_measure, page.psnr, page.drd] == pytest.approx(expected, abs=1e-4)
