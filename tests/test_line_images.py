"""What is done to a line's image: stretching it to be read, and splicing it to be learned."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.api.steps import Steps
from htrseg.imaging import Scan, load_image
from htrseg.metrics import compare_texts, count_text
from htrseg.models.interfaces import Thresholds
from htrseg.models.registry import load_recognizer
from htrseg.models.text.splicing import hand_of
from htrseg.models.text.strips import easing_stretch
from htrseg.page import Line, Page
from htrseg.pipeline.upright import _turned
from htrseg.ribbon import ribbons

IMAGE = load_image(DEMO_PAGE)


@pytest.fixture
def truth():
    return htrseg.read(DEMO_PAGE.with_suffix(".xml"))


@pytest.mark.parametrize(("pitch", "stretch"), [(5, 1.35), (9, 1.14), (10, 1), (25, 0.85)])
def test_close_strokes_are_set_apart(pitch, stretch):
    strip = np.full((40, 900), 220, np.uint8)
    strip[14:28, 2::pitch] = 30
    assert easing_stretch(strip) == pytest.approx(stretch, abs=0.02)


def test_words_keep_their_places_in_a_cramped_line(truth):
    image = cv2.resize(IMAGE, None, fx=0.6, fy=1, interpolation=cv2.INTER_AREA)
    line = truth.lines[2]
    line.polygon, line.baseline = line.polygon * (0.6, 1), line.baseline * (0.6, 1)
    (read,) = load_recognizer().read(Scan(image), [line])
    found, true = ([word.polygon[:, 0].min() for word in n.words] for n in (read, line))
    assert found == pytest.approx(0.6 * np.array(true), abs=8)


@pytest.mark.parametrize("seed", range(3))
def test_a_spliced_line_says_what_its_label_says(truth, seed):
    reader = load_recognizer()
    seen = zip(reader.locate(Scan(IMAGE), truth.lines), truth.lines, strict=True)
    hand = hand_of(IMAGE, [(slots, line.text) for slots, line in seen], 1.2)
    words = iter(("the other ж seamen wrote their names in another hand " * 3).split())
    image, ribbon, text = hand.write(words, 14, np.random.default_rng(seed))
    assert text.startswith("the other seamen")  # The page has no ж.
    (read,) = reader.read(Scan(image), [Line(polygon=ribbon.outline(), baseline=ribbon.points)])
    assert compare_texts(text, read.text).cer < 0.2


def test_the_reading_rights_lines_that_the_segmenter_has_upside_down(truth):
    class Mistaken:
        thresholds, most_lines = Thresholds(0.5, 0.5), None

        def candidates(self, scan):
            bare = [Line(polygon=line.polygon, baseline=line.baseline) for line in truth.lines]
            return [*map(_turned, bare, ribbons(bare), strict=True)]

        def select(self, candidates, thresholds):
            return candidates

    page = Page()
    replace(Steps.of("lines", "text").load("cpu"), segmenter=Mistaken()).apply(page, Scan(IMAGE))
    assert count_text(truth, page).cer < 0.1
    assert compare_texts(truth.text, page.text).cer < 0.1
