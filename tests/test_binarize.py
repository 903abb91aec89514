from pathlib import Path

import cv2
import numpy as np
import pytest
from page_files import line, page_xml
from PIL import Image
from program import call, imports_of

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.imaging import Scan, load_image
from htrseg.metrics import count_ink
from htrseg.models.ink.tiles import TiledInk
from htrseg.models.registry import load_binarizer
from htrseg.page import Line
from htrseg.pipeline.binarize import binarize, line_outlines


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()


def writing(height=100, width=200):
    """Writing on a stained page, and its ink."""
    ink = np.zeros((height, width), np.uint8)
    for y in range(28, height, 40):
        cv2.putText(ink, "the harbour " * 9, (12, y), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 255, 1)
    page = np.full((height, width, 3), (215, 200, 170), np.float32)
    page[ink > 127] = (60, 45, 35)
    page = cv2.GaussianBlur(page, (0, 0), 0.6) + np.random.default_rng(0).normal(0, 2, page.shape)
    return page.astype(np.uint8), ink > 127


def test_fused_is_the_model_or_green_otsu_inside_the_lines():
    class Corners:
        def ink(self, scan):
            return np.eye(6, dtype=bool) & np.isin(np.arange(6), (0, 5))

    page = np.full((6, 6, 3), 255, np.uint8)
    page[1, 1], page[4, 4], page[2, 2] = (255, 0, 255), (0, 0, 0), (0, 255, 0)
    outlines = line_outlines([line((-9, -9, 2, 2)), line((1, 1, 3, 3))])
    fused = binarize(Scan(page), "fused", Corners(), outlines)
    assert np.argwhere(fused).tolist() == [[0, 0], [1, 1]]


def test_a_line_with_only_a_baseline_keeps_its_ink():
    page, ink = writing()
    lines = [line((5, 5, 199, 35)), Line(baseline=np.array([[5.0, 68], [199, 68]]))]
    assert count_ink(ink, binarize(Scan(page), "otsu", None, line_outlines(lines))).f_measure > 0.8


def test_the_default_follows_the_xml_and_is_told():
    for name in "abc":
        Image.fromarray(writing()[0]).save(f"scans/{name}.png")
    page_xml(Path("scans/a.xml"), [((0, 0, 199, 40), "")])
    page_xml(Path("scans/c.xml"), [])
    result = call("binarize", "scans", "-o", "out", "--workers", 1)
    assert "fused with Otsu, inside the line polygons: 1" in result.stderr
    assert "Masks by the model alone: 2" in result.stderr
    cut, whole = load_image("out/a.png"), load_image("out/b.png")
    assert set(np.unique(cut)) == {0, 255} and not cut[41:].any() and whole[41:].any()
    assert np.array_equal(htrseg.binarize("scans/a.png"), cut == 255)
    assert "3 skipped" in call("binarize", "scans", "-o", "out").stdout

    call("binarize", "scans", "-o", "out", "--no-polygons", "--invert", "--workers", 1)
    assert np.array_equal(load_image("out/a.png"), ~whole)
    result = call("binarize", "scans", "-o", "out", "--method", "fused", "--workers", 1)
    assert result.exit_code == 1 and "b.png: no PAGE or ALTO file outlines" in result.stderr


def test_a_scan_is_never_replaced_by_its_mask():
    Image.fromarray(writing()[0]).save("scans/a.png")
    result = call("binarize", "scans", "-o", "scans", "--overwrite")
    assert result.exit_code == 2 and "is the scan itself" in result.stderr
    assert np.array_equal(load_image("scans/a.png", "RGB"), writing()[0])


def test_masks_beside_their_scans_are_no_pages():
    for name in ("a.jpg", "a_GT.png", "b_gt.jpg"):
        Image.new("L", (1, 1)).save(f"scans/{name}")
    assert htrseg.binarize_all("scans", "scans", method="otsu").done == ["a", "b_gt"]
    again = htrseg.binarize_all("scans", "scans", method="otsu")
    assert (again.done, again.skipped) == ([], ["a", "b_gt"])
    assert load_image("scans/a.png").shape == (1, 1)


def test_the_model_ignores_borders_stains_and_the_other_side():
    page, ink = writing(400, 600)
    ink[:, 480:] = False
    ghost = cv2.GaussianBlur(np.roll(ink, 20, 0)[:, ::-1].astype(np.float32), (0, 0), 1.5)
    stain = cv2.circle(np.zeros(ink.shape, np.float32), (200, 200), 110, 1, -1)
    page = page * (1 - 0.35 * ghost - 0.4 * cv2.GaussianBlur(stain, (0, 0), 6))[..., None]
    page[:, 480:] = 15
    scan = Scan(page.astype(np.uint8))
    assert count_ink(ink, binarize(scan, "otsu", None, None)).f_measure < 0.5
    assert count_ink(ink, load_binarizer().ink(scan)).f_measure > 0.8


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_blank_page_has_no_ink(grey):
    page = np.random.default_rng(0).normal(grey, 2, (300, 300)).clip(0, 255).astype(np.uint8)
    assert not load_binarizer().ink(Scan(page)).any()


@pytest.mark.parametrize("shape", [(1, 1), (3, 2500), (1025, 1100), (2049, 17)])
def test_tiles_cover_any_page_exactly(shape):
    page = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    tiled = TiledInk(lambda images: images[..., 0] - 100.5)
    assert np.array_equal(tiled.ink(Scan(page)), page[..., 0] > 100)


def test_binarize_needs_no_torch():
    assert "torch" not in imports_of(f"binarize {DEMO_PAGE} -o out --device cpu")
