"""The bundled models, against what the sample page's renderer knows."""

import cv2
import numpy as np
import pytest
from program import call

import htrseg
from htrseg import Page
from htrseg.api.demo import DEMO_PAGE
from htrseg.geometry import bounds, box_iou
from htrseg.imaging import Scan, load_image
from htrseg.metrics import count_lines, count_text, match_lines
from htrseg.models.lines.columns import supported
from htrseg.models.registry import load_grouper, load_recognizer, load_segmenter
from htrseg.pipeline.transcribe import recognize, segment

IMAGE = load_image(DEMO_PAGE)


@pytest.fixture(scope="module")
def transcribe():
    segmenter, grouper, recognizer = load_segmenter(), load_grouper("paragraphs"), load_recognizer()

    def run(image):
        page = Page(regions=segment(Scan(image), segmenter, grouper=grouper))
        recognize(page, Scan(image), recognizer)
        return page

    return run


@pytest.fixture
def truth():
    return htrseg.read(DEMO_PAGE.with_suffix(".xml"))


@pytest.mark.parametrize(
    ("scale", "degrees"), [(1, 0), (0.5, 0), (4, 0), (1, 12), (1, -90), (1, 90), (1, 180)]
)
def test_the_sample_is_read_at_any_size_and_angle(transcribe, truth, scale, degrees):
    side = int(1600 * scale)
    matrix = cv2.getRotationMatrix2D((740, 450), degrees, scale)
    matrix[:, 2] += np.array([side / 2 - 740, side / 2 - 450])
    for line in truth.lines:
        line.polygon = line.polygon @ matrix[:, :2].T + matrix[:, 2]
    page = transcribe(cv2.warpAffine(IMAGE, matrix, (side, side), borderValue=220))
    counts = count_lines(truth, page)
    assert (counts.f1, counts.reading_order) == (1, 1)
    assert count_text(truth, page).cer < 0.2


def test_baselines_and_words_lie_where_they_were_drawn(transcribe, truth):
    page, overlaps = transcribe(IMAGE), []
    for i, j, _ in match_lines(truth.lines[:-1], page.lines):
        true, found = truth.lines[i], page.lines[j]
        x, y = true.baseline[1:-1].T
        assert np.interp(x, *found.baseline.T) == pytest.approx(
            y, abs=8
        )  # a fifth of the type size
        if len(true.words) == len(found.words):
            boxes = [np.array([bounds(word.polygon) for word in a.words]) for a in (true, found)]
            boxes[1][:, 1::2] = boxes[0][:, 1::2]  # a word is as tall as its line's outline
            assert boxes[1] == pytest.approx(boxes[0], abs=25)  # a letter and a half
            overlaps += box_iou(*boxes).diagonal().tolist()
    assert len(overlaps) > 50 and np.mean(overlaps) > 0.75


def test_words_and_paragraphs_are_found_without_reading(truth):
    page = htrseg.segment(DEMO_PAGE)
    assert [len(region.lines) for region in page.regions] == [1, 7, 7, 1]
    misses = [len(a.words) - len(b.words) for a, b in zip(truth.lines, page.lines, strict=True)]
    assert np.mean(np.abs(misses) <= 1) > 0.8


def test_there_is_no_cap_on_lines(transcribe):
    column = cv2.resize(
        IMAGE[235:755, 140:740], None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA
    )
    assert (
        len(transcribe(np.tile(np.pad(column, ((0, 0), (40, 40)), "edge"), (12, 5))).lines) == 420
    )


def test_small_writing_on_a_large_sheet_is_found():
    column = cv2.resize(IMAGE[235:755, 140:740], None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)
    sheet = np.pad(np.tile(column, (8, 4)), 2000, constant_values=220)
    assert len(Page(regions=segment(Scan(sheet), load_segmenter())).lines) == pytest.approx(
        224, rel=0.1
    )


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (9000, 40), (1500, 1000)])
@pytest.mark.parametrize("shade", [0, 235])
def test_blank_pages_of_any_shape_have_no_lines(transcribe, shape, shade):
    assert transcribe(np.full(shape, shade, np.uint8)).lines == []


def test_a_line_is_read_the_same_in_any_company(truth):
    recognizer = load_recognizer()
    together = recognizer.read(Scan(IMAGE), truth.lines * 3)
    alone = [recognizer.read(Scan(IMAGE), [line])[0] for line in truth.lines] * 3
    assert [read.text for read in together] == [read.text for read in alone]
    assert [r.confidence for r in together] == pytest.approx([r.confidence for r in alone])


def test_demo_prints_the_text_and_keeps_other_files(tmp_path):
    result = call("demo", "-o", tmp_path / "demo")
    assert result.exit_code == 0 and "harbour master" in result.stdout
    assert str(tmp_path / "demo/report/index.html") in result.stderr
    assert "harbour master" in (tmp_path / "demo/report/data/text-0.js").read_text("utf-8")
    assert call("demo", "-o", tmp_path / "demo").stdout == result.stdout
    (tmp_path / "journal.txt").write_text("mine")
    assert call("demo", "-o", tmp_path).exit_code == 2
    assert (tmp_path / "journal.txt").read_text() == "mine"


def test_models_lists_and_describes():
    assert [row.split()[:2] for row in call("models").stdout.splitlines()[1:]] == [
        ["ink", "binarizer"],
        ["lines", "segmenter"],
        ["paragraphs", "grouper"],
        ["text", "recognizer"],
    ]
    assert "alphabet:" in call("models", "text").stdout


def test_accuracy_on_real_pages(shared):
    scores = htrseg.cer(shared / "corpus/val/timeus", options=htrseg.Options(workers=1))
    assert scores.total.cer < 0.12


def test_a_doubtful_line_gains_from_the_sure_ones_in_its_column():
    cells = [(100, 130, 0), (100, 130, 40), (102, 128, 80), (300, 330, 40), (100, 130, 900)]
    ends = np.array([[(left, y), (right, y)] for left, right, y in cells], float)
    scores = supported(np.array([0.95, 0.6, 0.95, 0.6, 0.6]), ends, 20)
    assert scores == pytest.approx([0.95, 1 - 0.4 * 0.75**2, 0.95, 0.6, 0.6])


def test_the_cut_off_ends_of_a_facing_page_are_no_lines(transcribe):
    assert len(transcribe(IMAGE[235:755, 600:]).lines) == 7
    assert len(transcribe(IMAGE[235:755, 300:]).lines) == 14  # Most of these are left.
