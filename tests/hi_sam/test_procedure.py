"""From masks to lines, with a stand-in for the network that knows the page's true lines."""

import cv2
import numpy as np
import pytest

from htrseg.geometry import bounds
from htrseg.imaging import Scan
from htrseg.models.hi_sam.patches import PatchedInk
from htrseg.models.hi_sam.predictor import Answer, on_canvas
from htrseg.models.hi_sam.segmenter import HiSamSegmenter, matrix_nms
from htrseg.models.interfaces import Thresholds
from htrseg.pipeline.transcribe import segment

# On the canvas: two paragraphs side by side, and a page number with very little ink.
COLUMNS = [[(x, y, x + 320, y + 24) for y in range(80, 960, 40)] for x in (40, 400)]
PARAGRAPHS = [*COLUMNS, [(712, 16, 728, 40)]]
SCAN = Scan(np.zeros((2048, 1536), np.uint8))


def logits(boxes, side=256):
    mask = np.full((1024, 1024), -1, np.float32)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] = 1
    return cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA)


class Oracle:
    def __init__(self, paragraphs=PARAGRAPHS):
        self.paragraphs, self.prompts = paragraphs, 0

    def look(self, image):
        lines = [line for lines in self.paragraphs for line in lines]
        strokes = [(x, t + 8, x + 2, b - 6) for a, t, z, b in lines for x in range(a + 4, z, 8)]
        return None, logits(strokes, 1024)[:, :768]

    def ask(self, embedding, point, words):
        self.prompts += 1
        for lines in self.paragraphs:
            for left, top, right, bottom in lines:
                if left <= point[0] < right and top <= point[1] < bottom:
                    kernels = [(x + 8, top + 8, x + 72, bottom - 8) for x in range(left, right, 80)]
                    line = logits([(left, top, right, bottom), (760, 1000, 764, 1004)])
                    found = logits(kernels, 384) if words else None
                    return Answer(0.9, line, logits(lines) > 0, found)
        raise AssertionError("a prompt fell beside the ink")


def segmenter(oracle, protocol="default", levels=("line", "paragraph"), **more):
    settings = {"levels": levels, "paper_points": 300, "thresholds": {"score": 0.5, "nms": 0.5}}
    return HiSamSegmenter(oracle, settings | more, protocol)


def test_matrix_nms_as_published():
    masks = [set(range(*span)) for span in ((0, 10), (0, 10), (5, 15), (16, 20))]
    ious = np.array([[len(a & b) / len(a | b) for a in masks] for b in masks])
    scores = matrix_nms(np.array([0.6, 0.9, 0.8, 0.7]), ious)
    assert scores == pytest.approx([0.6, 0.1218, 0.6406, 0.7], abs=1e-4)


def test_each_line_takes_few_prompts_and_comes_with_its_paragraph_and_baseline():
    oracle = Oracle()
    regions = segment(SCAN, segmenter(oracle))
    assert 45 <= oracle.prompts <= 90
    found = [[bounds(line.polygon) for line in region.lines] for region in regions]
    for lines, boxes in zip(found, [PARAGRAPHS[2], *COLUMNS], strict=True):
        assert np.array(lines) == pytest.approx(2 * np.array(boxes), abs=2)
    assert regions[1].lines[0].baseline[:, 1] == pytest.approx(2 * (104 - 6), abs=4)


def test_the_papers_random_points_repeat_and_leave_one_line_of_each():
    oracle = Oracle()
    runs = [segment(SCAN, segmenter(oracle, "paper")) for _ in range(2)]
    first, second = ([bounds(x.polygon) for r in regions for x in r.lines] for regions in runs)
    assert oracle.prompts == 600 and first == second and len(set(first)) == len(first) >= 43


def test_words_are_grown_from_their_kernels():
    (region,) = segment(SCAN, segmenter(Oracle([COLUMNS[0][:1]]), levels=("word", "line")))
    grown = 2 * (64 * 8) / (2 * (64 + 8))
    boxes = [(x + 8 - grown, 88 - grown, x + 72 + grown, 96 + grown) for x in (40, 120, 200, 280)]
    words = np.array([bounds(word.polygon) for word in region.lines[0].words])
    assert words == pytest.approx(2 * np.array(boxes), abs=5)


@pytest.mark.parametrize(("protocol", "kept"), [("default", 0.8), ("paper", 0.6)])
def test_the_better_duplicate_wins_and_empty_masks_do_no_harm(protocol, kept):
    class Doubtful(Oracle):
        def ask(self, embedding, point, words):
            answer, empty = super().ask(embedding, point, words), self.prompts > 2
            line = logits([]) if empty else answer.line
            return Answer(0.6 if self.prompts == 1 else 0.8, line, line > 0, None)

    model = segmenter(Doubtful([COLUMNS[0][:1]]), protocol)
    candidates = model.candidates(SCAN)
    assert [line.score for line in model.select(candidates, model.thresholds)] == [kept]
    assert model.select(candidates, Thresholds(0.85, 0.3)) == []


@pytest.mark.parametrize("protocol", ["default", "paper"])
def test_a_page_without_ink_has_no_lines(protocol):
    assert segment(SCAN, segmenter(Oracle([]), protocol)) == []


@pytest.mark.parametrize(("threshold", "lines"), [(0.5, 0), (0.4, 1)])
def test_doubtful_ink_is_prompted_only_above_the_models_threshold(threshold, lines):
    class Unsure(Oracle):
        def look(self, image):
            return None, super().look(image)[1] - 1.2  # a probability of 0.45 on the strokes

    model = segmenter(Unsure([COLUMNS[0][:1]]), ink_threshold=threshold)
    assert len(segment(SCAN, model)) == lines


@pytest.mark.parametrize(("shape", "passes"), [((900, 1200), 9), ((40, 600), 2), ((512, 512), 1)])
def test_patches_cover_the_page(shape, passes):
    looks = []

    class Dark:
        def look(self, image):
            looks.append(image.shape)
            return None, 128 - on_canvas(image)[..., 0].astype(np.float32)

    ink = np.kron(np.random.default_rng(0).random((300, 300)) < 0.3, np.ones((4, 4), bool))
    ink = ink[: shape[0], : shape[1]]
    assert np.array_equal(PatchedInk(Dark()).ink(Scan(~ink * np.uint8(255))), ink)
    assert len(looks) == passes
