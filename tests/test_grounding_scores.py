import json

import pytest
from page_files import image, put
from program import call

import htrseg


def box(x0, x1):
    return [[x0, 100], [x1, 100], [x1, 200], [x0, 200]]


def tokens(*groups):
    return "<sep>".join("".join(f"<loc_{x}><loc_{y}>" for x, y in group) for group in groups)


def points(*xs):
    return tokens(*([(x, 150)] for x in xs))


POINT = "what text on point "
TRUTH = {
    "detect a": tokens(box(100, 200), box(300, 400)),
    "points out ab": points(150, 250),
    POINT + points(250): "b",
    POINT + points(900): "None",
    "detect xyz": "None",
    "detect q": "None",
    "points out abb": "None",
}


def rows(path, answers, name="s.png"):
    samples = ({"image": name, "question": q, "answer": a} for q, a in answers.items())
    return put(path, "".join(json.dumps(sample) + "\n" for sample in samples))


@pytest.fixture
def strings(tmp_path):
    """`aba` on an image in which a bin is a pixel."""
    substrings = [
        {
            "text": "aba"[i:j],
            "obb": box(100 + 100 * i, 100 + 100 * j),
            "char_centers": [[150 + 100 * k, 150] for k in range(i, j)],
        }
        for j in range(4)
        for i in range(j)
    ]
    values = {"image": "s.png", "items": [substrings[3]], "substrings": substrings}
    put(tmp_path / "set/annotations/s.json", json.dumps(values))
    image(tmp_path / "set/images/s.png", (1000, 1000))
    return rows(tmp_path / "set/qa_samples.jsonl", TRUTH).parent


def score(strings, answers):
    file = rows(strings.parent / "answers.jsonl", answers)
    return htrseg.evaluate(strings, file, metric="grounding").total


@pytest.mark.parametrize(
    ("question", "answer", "right"),
    [
        ("detect a", tokens(box(300, 400), box(130, 230)), True),  # an IoU of 70 / 130
        ("detect a", tokens(box(140, 240), box(300, 400)), False),  # of 60 / 140
        ("detect a", tokens(box(100, 200)), False),
        ("detect a", tokens(box(100, 200), box(100, 200)), False),
        ("detect a", tokens(box(100, 200), box(300, 400), box(500, 600)), False),
        # Its upright box is the true one, but it is a thin diagonal.
        (
            "detect a",
            tokens([(100, 110), (190, 200), (200, 190), (110, 100)], box(300, 400)),
            False,
        ),
        ("detect a", "None", False),
        ("detect a", "on the left", False),
        ("points out ab", points(290, 105), True),
        ("points out ab", points(150, 190), False),
        ("points out ab", points(250, 350), False),  # the other a
        (POINT + points(250), "b\n", True),
        (POINT + points(250), "B", False),
    ],
)
def test_an_answer_is_right_or_wrong_as_a_whole(strings, question, answer, right):
    assert score(strings, TRUTH | {question: answer}).accuracy == (6 + right) / 7


def test_false_alarms_are_told_apart(strings):
    wrong = {"points out abb": points(150), "detect q": tokens(box(100, 200))}
    file = rows(strings.parent / "answers.jsonl", TRUTH | wrong)
    arguments = ("evaluate", strings / "qa_samples.jsonl", "--predicted", file)
    scores = json.loads(call(*arguments, "--metric", "grounding", "--json").stdout)
    assert [scores[k]["false_alarms"] for k in ("absent", "near_miss", "off_text")] == [0.5, 1, 0]
    table = call(*arguments, "--metric", "grounding").stdout
    assert table.splitlines()[1].split()[2:5] == ["0.6667", "0.5000", "1.0000"]


def test_silence_does_not_pay(strings):
    counts = score(strings, {"detect a": TRUTH["detect a"], "detect xyz": "?"})
    assert (counts.accuracy, counts.absent.false_alarms) == (1 / 7, 1)
    assert (counts.missing_answers, counts.malformed_answers) == (5, 1)


def test_answers_need_annotations_and_the_same_images(strings):
    with pytest.raises(htrseg.InputError, match="no annotations/"):
        htrseg.evaluate(rows(strings.parent / "q.jsonl", TRUTH), strings, metric="grounding")
    with pytest.raises(htrseg.InputError, match="is named like"):
        other = rows(strings.parent / "a.jsonl", TRUTH, "other.png")
        htrseg.evaluate(strings, other, metric="grounding")
