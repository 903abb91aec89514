"""Finding text: in made-up chances, and on the sample page with the bundled models."""

import json

import numpy as np
import pytest
from made_up_reader import line_at, slots_of
from program import call

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats.questions import parse_boxes, parse_question
from htrseg.geometry import bounds, box_iou
from htrseg.imaging import load_image
from htrseg.models.slots import reading
from htrseg.page import Line
from htrseg.pipeline.answers import answer_from
from htrseg.pipeline.ground import Read, Written
from htrseg.ribbon import ribbons


def slots(x, y, ink, doubts=None):
    return slots_of(ink, ribbons([line_at(x, y, len(ink))])[0], doubts=doubts)


def ask(page, question):
    return answer_from(page, parse_question(question), (1000, 1000)).text


@pytest.fixture(params=["read", "written"])
def index(request):
    lines = [slots(300.2, 100.2, "aaa Deus"), slots(100.2, 200.2, "deus an\u0303o")]
    known = [Line(words=reading(line, glyphs=True).words) for line in lines]
    return lambda loose=False: (
        Read(lines, loose) if request.param == "read" else Written(known, loose)
    )


def test_answers_by_hand(index):
    deus = "<loc_100><loc_188><loc_140><loc_188><loc_140><loc_200><loc_100><loc_200>"
    capital = "<loc_340><loc_88><loc_380><loc_88><loc_380><loc_100><loc_340><loc_100>"
    assert ask(index(), "detect deus") == deus
    assert ask(index(loose=True), "detect DEVS") == f"{deus}<sep>{capital}"
    overlapping = [f"<loc_{x}><loc_94>" for x in (305, 315, 315, 325)]
    assert ask(index(), "points out aa") == "<sep>".join(overlapping)
    assert ask(index(), "what text on point <loc_344><loc_92>") == "D"
    assert ask(index(), "what text on point <loc_165><loc_195>") == "ñ"
    assert ask(index(), "what text on point <loc_344><loc_150>") == "None"


def test_accents_count_and_nothing_is_found_across_lines(index):
    counts = {"año": 1, "an": 0, "s a": 1, "Deus deus": 0, "sd": 0, "ж": 0, "deut": 0, "dus": 0}
    assert {text: len(index().find(text)) for text in counts} == counts
    assert len(index(loose=True).find("ano")) == 1


def test_a_close_second_reading_is_found_and_a_far_one_is_not():
    doubts = {3: {"u": 0.55, "i": 0.4}, 5: {"n": 0.96, "u": 0.002}}
    page = Read([slots(0, 50, "domunns", doubts)], loose=False)
    assert [len(page.find(text)) for text in ("domunns", "dominns", "dominus")] == [1, 1, 0]
    assert page.find("domunns")[0].score > page.find("dominns")[0].score


def test_a_blank_page_has_nothing():
    for page in (Read([], loose=False), Written([], loose=True)):
        assert ask(page, "detect a") == ask(page, "what text on point <loc_1><loc_1>") == "None"


@pytest.mark.parametrize("text", [None, "txt", "xml"])
def test_a_word_is_found_on_the_sample(tmp_path, text):
    truth, options = htrseg.read(DEMO_PAGE.with_suffix(".xml")), []
    if text:
        htrseg.write(truth, tmp_path / f"edition.{text}")
        options = ["--text", tmp_path / f"edition.{text}"]
    result = call("ground", DEMO_PAGE, "detect harbour", "detect zebra", *options)
    found, absent = result.stdout.splitlines()
    words = [word for line in truth.lines for word in line.words if word.text == "harbour"]
    boxes = [*map(bounds, parse_boxes(found, (truth.width, truth.height)))]
    true = sorted(bounds(word.polygon) for word in words)
    assert absent == "None" and len(boxes) == len(true)
    assert box_iou(np.array(boxes), np.array(true)).diagonal().min() > 0.5


def test_json_and_a_picture_that_replaces_nothing(tmp_path):
    picture = tmp_path / "found.png"
    result = call("ground", DEMO_PAGE, "points out harbour", "--json", "--draw", picture)
    match = json.loads(result.stdout)["answers"][0]["matches"][0]
    x, y = np.rint(match["centres"][3]).astype(int)
    assert load_image(picture, "RGB")[y, x].tolist() == [220, 30, 40] and 0 < match["score"] <= 1
    assert call("ground", DEMO_PAGE, "detect a", "--draw", picture).exit_code == 2
    assert call("ground", picture, "detect a", "--draw", picture, "--overwrite").exit_code == 2
    assert "no question" in call("ground", DEMO_PAGE, "where is it").stderr


def test_a_set_of_questions_is_answered_in_its_order_and_scored(tmp_path):
    data = tmp_path / "strings"
    call("synth", "--style", "strings", "-o", data, "--count", 6, "--workers", 1)
    result = call("ground", "--questions", data / "qa_samples.jsonl", "--workers", 1)
    asked = (data / "qa_samples.jsonl").read_text().splitlines()
    assert [json.loads(row)["question"] for row in result.stdout.splitlines()] == [
        json.loads(row)["question"] for row in asked
    ]
    (answers := tmp_path / "answers.jsonl").write_text(result.stdout)
    scores = call("evaluate", data, "--predicted", answers, "--metric", "grounding", "--json")
    assert json.loads(scores.stdout)["detect"]["accuracy"] > 0.7


@pytest.mark.parametrize("format", ["page", "alto", "json"])
def test_transcribe_writes_glyphs_when_asked(tmp_path, format):
    call("transcribe", DEMO_PAGE, "-o", tmp_path, "--glyphs", "-f", format, "--workers", 1)
    words = [w for line in htrseg.read(next(tmp_path.glob("journal.*"))).lines for w in line.words]
    assert len(words) > 80
    for word in words:
        assert "".join(glyph.text for glyph in word.glyphs) == word.text
        edges = bounds(np.vstack([glyph.polygon for glyph in word.glyphs]))
        assert edges == pytest.approx(bounds(word.polygon), abs=8)
