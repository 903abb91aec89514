import json

import cv2
import numpy as np
import pytest
from page_files import line, page, page_xml, put
from program import call

import htrseg
from htrseg.metrics import count_panoptic
from htrseg.metrics.overlaps import mask_overlaps, polygon_overlaps, runs_of
from htrseg.page import Page, Region, Word

OFFICIAL = {"Fscore": "f1", "PQ": "pq"}


def worded(box, *word_boxes):
    whole = line(box)
    whole.words = [Word(polygon=line(word).polygon) for word in word_boxes]
    return whole


def test_every_figure_is_the_official_evaluators(shared):
    folder = shared / "hierarchy/hiertext"
    files = (folder / "gt.json", "--predicted", folder / "predictions.json")
    scores = json.loads(call("evaluate", *files, "--metric", "pq", "--json").stdout)
    expected = json.loads((folder / "expected.json").read_text())
    for level, figures in expected["metrics"].items():
        for name, value in figures.items():
            task, figure = name.split("-")
            ours = scores[level]["end_to_end"] if task == "E2E" else scores[level]
            assert ours[OFFICIAL.get(figure, figure.lower())] == pytest.approx(value, abs=1e-6)
    for image, levels in expected["counts_per_image"].items():
        for level, counts in levels.items():
            ours = scores["by_page"][image][level]
            assert (ours["found"], ours["predicted"], ours["truth"]) == tuple(
                counts[key] for key in ("tp_det_cnt", "num_prediction", "num_groundtruth")
            )


@pytest.mark.parametrize("seed", range(20))
def test_runs_overlap_as_whole_page_masks_do_also_over_the_edge(seed):
    random = np.random.default_rng(seed)
    shapes = random.integers(-20, 80, (6, 2, 1, 2)) + random.integers(-25, 25, (6, 2, 5, 2))
    masks = np.zeros((6, 50, 60), np.uint8)
    for mask, parts in zip(masks, shapes, strict=True):
        for part in parts:
            cv2.fillPoly(mask, [part.astype(np.int32)], 1)
    runs = [[runs_of(part.astype(float), 60, 50) for part in parts] for parts in shapes]
    overlaps, shared = mask_overlaps(runs[:3], runs[3:]), np.zeros((3, 3))
    shared[overlaps.true, overlaps.predicted] = overlaps.shared
    assert (shared == (masks[:3, None] & masks[3:]).sum((2, 3))).all()
    assert [*overlaps.true_areas, *overlaps.predicted_areas] == masks.sum((1, 2)).tolist()


def test_a_polygon_that_crosses_itself_keeps_both_halves():
    bow_tie = np.array([[0, 0], [10, 10], [10, 0], [0, 10]], float)
    assert polygon_overlaps([bow_tie], [line((0, 0, 10, 10)).polygon]).shared.tolist() == [50]


def test_truth_without_words_is_compared_with_lines_not_words():
    truth = page(line((0, 0, 99, 9)), line((0, 20, 99, 29)))
    counts = count_panoptic(truth, page(worded((0, 0, 79, 9), (0, 0, 9, 9))))
    assert counts.word.pq is None
    assert counts.line.end_to_end.pq is None
    assert (counts.line.f1, counts.line.tightness) == pytest.approx((2 / 3, 0.8))
    assert (counts.paragraph.pq, counts.foreground_iou) == (0, 0.4)
    assert counts.mean_pq == pytest.approx(0.8 / 3)


def test_a_predicted_line_without_words_is_one_word():
    truth = page(worded((0, 0, 99, 9), (0, 0, 39, 9), (60, 0, 99, 9)))
    counts = count_panoptic(truth, page(line((0, 0, 99, 9))))
    assert (counts.word.truth, counts.word.predicted, counts.word.pq) == (2, 1, 0)
    assert counts.line.pq == pytest.approx(0.8)


def test_words_in_a_true_line_that_has_none_are_not_wrong():
    done = worded((0, 0, 99, 9), (0, 0, 99, 9))
    split = worded((0, 20, 99, 29), (0, 20, 39, 29), (60, 20, 99, 29))
    counts = count_panoptic(page(done, line((0, 20, 99, 29))), page(done, split))
    assert (counts.word.truth, counts.word.predicted, counts.line.found) == (1, 1, 2)


def test_only_a_single_illegible_shape_excuses_a_prediction():
    blots = [Region(polygon=line((x, 0, x + 39, 9)).polygon, legible=False) for x in (0, 60)]
    truth = Page(regions=[*blots, Region(lines=[line((0, 50, 99, 59))])])
    boxes = (0, 0, 99, 9), (0, 0, 79, 9)  # 40 % in each, and exactly half in one
    predicted = Page(regions=[Region(lines=[line(box)]) for box in boxes])
    counts = count_panoptic(truth, predicted).paragraph
    assert (counts.truth, counts.predicted) == (1, 1)


def test_hiertext_without_words_follows_the_official_exceptions(tmp_path):
    def shape(*box):
        return {"vertices": line(box).polygon.tolist(), "text": ""}

    def file(name, **images):
        annotations = [{"image_id": key, "paragraphs": value} for key, value in images.items()]
        return put(tmp_path / name, json.dumps({"annotations": annotations}))

    wordless = shape(0, 0, 99, 19) | {"lines": [shape(0, 0, 99, 11)]}
    found = [{"lines": [{"words": [shape(0, 0, 99, 11)]}]}]
    truth, predicted = file("t.json", a=[wordless], blank=[]), file("p.json", a=found, blank=found)
    counts = htrseg.evaluate(truth, predicted, metric="pq").total
    assert (counts.word.truth, counts.word.predicted, counts.word.recall) == (0, 2, 1)
    assert (counts.line.precision, counts.line.tightness) == (0.5, 1)
    assert counts.paragraph.tightness == pytest.approx(0.6)


def test_a_missing_page_costs_its_lines_in_the_table(tmp_path):
    for name in ("truth/a", "truth/b", "out/a"):
        page_xml(tmp_path / f"{name}.xml")
    result = call("evaluate", tmp_path / "truth", "--predicted", tmp_path / "out", "--metric", "pq")
    assert result.stdout.splitlines()[1].split()[:5] == ["ALL", "2", "-", "-", "0.6667"]
