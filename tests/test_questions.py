import json

import numpy as np
import pytest

from htrseg.errors import InputError
from htrseg.formats import questions as q
from htrseg.geometry import box_outline

SIZE = (640, 480)


def test_the_published_examples():
    assert q.encode_points((320, 240), SIZE) == "<loc_500><loc_500>"
    assert q.encode_points((640, 480), SIZE) == "<loc_999><loc_999>"
    assert q.encode_points((-3, 0), SIZE) == "<loc_0><loc_0>"
    assert q.boxes_answer([box_outline(80, 60, 160, 120)], SIZE) == (
        "<loc_125><loc_125><loc_250><loc_125><loc_250><loc_250><loc_125><loc_250>"
    )
    assert q.decode_points("<loc_500><loc_0>", SIZE)[0] == pytest.approx([320.32, 0.24])
    assert q.boxes_answer([], SIZE) == q.points_answer([], SIZE) == "None"


def test_answers_come_back_within_half_a_bin_and_sorted_by_leftmost_x():
    boxes = np.random.default_rng(0).random((30, 4, 2)) * SIZE
    by_left = boxes[boxes[..., 0].min(1).argsort()]
    assert abs(q.parse_boxes(q.boxes_answer(boxes, SIZE), SIZE) - by_left).max() <= 0.32
    centres = boxes[:, 0]
    by_x = centres[centres[:, 0].argsort()]
    assert abs(q.parse_points(q.points_answer(centres, SIZE), SIZE) - by_x).max() <= 0.32
    assert q.parse_boxes("None", SIZE).shape == (0, 4, 2)
    with pytest.raises(InputError, match="neither boxes"):
        q.parse_boxes("<loc_1><loc_2>", SIZE)


@pytest.mark.parametrize(
    ("text", "kind", "subject"),
    [
        ("detect in nomine", "detect", "in nomine"),
        ("points out None", "points out", "None"),
        ("what text on point <loc_0><loc_999>", "what text on point", "<loc_0><loc_999>"),
    ],
)
def test_questions(text, kind, subject):
    assert q.parse_question(text) == q.Question(kind, subject)
    assert str(q.Question(kind, subject)) == text


@pytest.mark.parametrize("text", ["detect ", "find a", "what text on point <loc_1000><loc_1>"])
def test_what_is_no_question(text):
    with pytest.raises(InputError, match="no question"):
        q.parse_question(text)


def test_near_misses():
    assert all(q.is_near_miss(text, {"abc", "a"}) for text in ("abx", "ac", "abcd", "bac"))
    assert not any(q.is_near_miss(text, {"abc", "a"}) for text in ("abc", "x", "xyc"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_samples_as_people_save_them(tmp_path, encoding):
    samples = [q.Sample("a.png", "detect ſ\u2028é", "None"), q.Sample("b.png", "detect b")]
    text = q.serialize_samples(samples).decode().replace("\n", "\r\n\r\n")
    (tmp_path / "qa_samples.jsonl").write_bytes(text.encode(encoding))
    assert q.read_samples(tmp_path) == samples


def test_a_bad_line_and_a_missing_image_are_named(tmp_path):
    file = tmp_path / "set.jsonl"
    file.write_text('{"image": "a.png", "question": "detect a"}\n{"image": 3}\n')
    with pytest.raises(InputError, match="line 2"):
        q.read_samples(file)
    with pytest.raises(InputError, match=r"a\.png was not found"):
        q.find_image(file, "a.png")
    (tmp_path / "images").mkdir()
    (tmp_path / "images/a.png").touch()
    assert q.find_image(file, "a.png") == tmp_path / "images/a.png"


def test_an_annotation_falls_back_on_its_upright_box(tmp_path):
    item = {"text": "a", "bbox": [2, 4, 6, 10]}
    (tmp_path / "a.json").write_text(json.dumps({"image": "a", "items": [item], "substrings": []}))
    (read,) = q.read_annotation(tmp_path / "a.json").items
    assert read.box.tolist() == [[2, 4], [6, 4], [6, 10], [2, 10]]
    assert read.centres.tolist() == [[4, 7]]
