import cv2
import numpy as np
import pytest
from page_files import line, page

from htrseg.pipeline.confidence import page_confidence

ROWS = range(150, 1150, 50)
LINES = [line((90, y - 28, 900, y + 10), score=1) for y in ROWS]


def paper():
    return np.random.default_rng(0).normal(210, 5, (1400, 1000)).astype(np.uint8)


def written(image):
    for y in ROWS:
        cv2.putText(image, "the quick brown fox jumps over the lazy dog", (100, y), 0, 1.05, 40, 2)
    return image


def spoilt(image):
    """A stain, a scanner's black border, a frame and a speck."""
    cv2.circle(image, (500, 1270), 70, 110, -1)
    image[:, :60] = image[:70] = 15
    cv2.rectangle(image, (75, 90), (940, 1360), 40, 2)
    return cv2.circle(image, (200, 1250), 3, 0, -1)


@pytest.mark.parametrize("found", [20, 15, 10, 0])
@pytest.mark.parametrize("scale", [1, 3])
def test_it_is_the_share_of_equal_lines_that_were_found(found, scale):
    image = cv2.resize(written(spoilt(paper())), None, fx=scale, fy=scale)
    lines = [line(scale * each.polygon[[0, 2]].ravel(), score=1) for each in LINES[:found]]
    assert page_confidence(page(*lines), image) == pytest.approx(found / 20, abs=0.04)


@pytest.mark.parametrize("shape", [(1400, 1000), (1, 1), (1400, 3)])
def test_a_blank_page_is_trusted(shape):
    assert page_confidence(page(), spoilt(paper())[: shape[0], : shape[1]]) > 0.9


def test_the_text_counts_before_the_score_and_by_its_length():
    short, long = line((0, 0, 9, 9), "a", score=1), line((0, 9, 9, 19), "abcde", score=1)
    short.confidence, long.confidence = 0.1, 0.9
    assert page_confidence(page(short, long), paper()) == pytest.approx((0.2 + 5.4) / 8)
    assert page_confidence(page(line((0, 0, 9, 9), "by hand")), paper()) is None
