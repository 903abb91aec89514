import csv
import json

import numpy as np
import pytest
from program import call

import htrseg
from htrseg.models.lines.segmenter import LineSegmenter
from htrseg.pipeline.search import first_of_best, middle_of_best


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_middle_of_the_widest_plateau_wins():
    values = np.zeros((7, 7))
    values[0, 0] = values[2:5, 2:7] = 1
    assert middle_of_best(values) == (3, 4) and first_of_best(values) == (0, 0)
    values[6, 1] = 1.001
    assert middle_of_best(values) == (6, 1)


def test_196_cells_take_one_pass_over_val(sample, tmp_path, monkeypatch):
    passes, candidates = [], LineSegmenter.candidates
    monkeypatch.setattr(LineSegmenter, "candidates", lambda *a: passes.append(1) or candidates(*a))
    result = json.loads(call("gridsearch", sample, "--json").stdout)
    assert (result["cells"], result["pages"], len(passes)) == (196, 1, 1)
    rows = list(csv.DictReader((tmp_path / "gridsearch.csv").read_text().splitlines()))
    assert sorted({float(row["nms"]) for row in rows}) == pytest.approx(np.arange(30, 96, 5) / 100)
    assert result["f1"] == max(float(row["f1"]) for row in rows) > 0.9
    call("gridsearch", sample, "--score", "0.5", "--nms", "0.5")
    assert (tmp_path / "gridsearch-2.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("by", "command"), [("f1", "evaluate"), ("cer", "cer")])
def test_the_saved_model_gives_exactly_what_was_reported(by, command, sample):
    # So high a score drops some lines, which shows that the saved thresholds are used.
    scores = sorted(line.score for line in htrseg.segment(sample / "val").lines)
    search = ["gridsearch", sample, "--by", by, "-o", "tuned.safetensors", "--json"]
    search += ["--score", f"{scores[5]}:1:3"]
    result = call(*search)
    found = json.loads(result.stdout)
    assert found["on_border"] == ["score"] and "border of the grid" in result.stderr
    call("transcribe", sample / "val", "-o", "out", "--model", "tuned.safetensors")
    again = json.loads(call(command, sample / "val", "--predicted", "out", "--json").stdout)
    assert again[by] == found[by] and 0.5 < found["f1"] < 0.95
    assert "exists" in call(*search).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--score 0.3-0.9", "write 0.3:0.95"),
        ("--nms 0:2", "from 0 to 1"),
        ("--model text", "a segmenter is needed"),
        ("--recognizer text", "--by cer"),
        ("-o .", "cannot be written"),
    ],
)
def test_wrong_calls(arguments, message, sample):
    result = call("gridsearch", sample, *arguments.split())
    assert result.exit_code == 2 and message in result.stderr
