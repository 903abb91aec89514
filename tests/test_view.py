"""Building a report. What a browser makes of it is in test_view_in_browser.py."""

import base64
import io
import json
import random

import pytest
from page_files import TWO_LINES, alto_xml, image, line, page, page_xml, put
from PIL import Image
from program import call, imports_of

import htrseg
from htrseg.formats.journal import Journal, Setback, Written
from htrseg.report.comparison import compare


def loaded(script):
    return json.loads(script.read_text("utf-8").partition("=")[2].rstrip(";\n"))


def index_of(report):
    return loaded(report / "data/index.js")


def data_of(report, number=0):
    return loaded(report / f"pages/{index_of(report)['pages'][number]['place']}.js")


def files_in(report):
    return {p.relative_to(report): p.read_bytes() for p in report.glob("[!.]*/**/*.*")}


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        image(tmp_path / f"in/{name}.png"), page_xml(tmp_path / f"in/{name}.xml")
    return tmp_path / "in"


def row(number, left=0, right=100, text="abc"):
    return line((left, 20 * number, right, 20 * number + 10), text)


def test_each_kind_of_fault():
    truth = [row(0), row(1), row(2), row(3, 0, 45), row(3, 55, 100), row(4)]
    found = [row(0), row(2, 0, 60), row(2, 65, 100), row(3), row(4, 70, 100), row(5)]
    faults = compare(page(*truth), page(*found)).faults
    assert {
        f.kind: ([*map(truth.index, f.true)], [*map(found.index, f.predicted)]) for f in faults
    } == {
        "missed": ([1], []),
        "split": ([2], [1, 2]),
        "merged": ([3, 4], [3]),
        "misplaced": ([5], [4]),
        "extra": ([], [5]),
    }
    assert len(faults) == 5


def test_a_gloss_inside_a_line_is_no_split_and_an_illegible_line_is_not_missed():
    truth = page(row(0), row(0, 40, 50), row(1, text=""))
    truth.lines[2].legible = False
    assert compare(truth, page(row(0), row(0, 40, 50))).faults == []
    assert compare(page(), page(row(0))) is None


def test_confusions_come_from_sound_lines_alone():
    truth = page(row(0, text="nun ne\u0301"), row(1, text="abcdef"), row(2, text=""))
    found = page(row(0, text="uuu  né."), row(1, 0, 50, "abc"), row(1, 50, 100, "def"), row(2))
    assert compare(truth, found).confusions == {("n", "u"): 2, ("", "."): 1}


@pytest.mark.parametrize("seed", range(20))
def test_differences_spell_both_texts_and_cost_what_the_cer_counts(seed):
    chance = random.Random(seed)
    true, read = ("".join(chance.choices("ab𝔞", k=chance.randint(1, 12))) for _ in "12")
    result = compare(page(row(0, text=true)), page(row(0, text=read + "!")))
    [differences] = result.differences.values()
    assert ["".join(side) for side in zip(*differences, strict=True)] == [true, read + "!"]
    assert result.confusions.total() == result.counts.edits


def test_a_rerun_does_only_what_changed(pages, tmp_path):
    def rerun():
        return htrseg.view(pages, "report", truth="truth").done

    for name in "ab":
        page_xml(tmp_path / f"truth/{name}.xml")
    assert rerun() == ["a", "b"]
    assert rerun() == []
    page_xml(tmp_path / "truth/b.xml", [(TWO_LINES[0][0], "abx"), TWO_LINES[1]])
    assert rerun() == ["b"]
    assert index_of(tmp_path / "report")["confusions"] == [["x", "c", 1]]
    (pages / "b.xml").write_text("<PcGts")
    assert call("view", pages, "-o", "report").exit_code == 1
    index = index_of(tmp_path / "report")
    assert [p["name"] for p in index["pages"]] == ["a"]
    assert [f["file"] for f in index["failures"]] == [str(pages / "b.xml")]


def test_nothing_is_lost(pages, tmp_path):
    mine = put(tmp_path / "site/index.html", "mine")
    result = call("view", pages, "-o", "site")
    assert result.exit_code == 2 and "not written by htrseg" in result.stderr
    assert mine.read_text() == "mine" and not (tmp_path / "site/pages").exists()
    assert call("view", pages, "-o", "site", "--overwrite").exit_code == 0
    style = put(tmp_path / "site/assets/view.css", "mine")
    assert call("view", pages, "-o", "site").exit_code == 0
    assert style.read_text() == "mine"


def test_shards_make_the_same_report(pages, tmp_path):
    htrseg.view(pages, "whole")
    for shard in ("1/2", "2/2", "1/1"):
        result = call("view", pages, "-o", "parts", "--shard", shard)
    assert "2 skipped" in result.stdout
    assert files_in(tmp_path / "parts") == files_in(tmp_path / "whole")


def test_a_report_among_the_pages_adds_none(pages):
    htrseg.view(pages, pages / "report")
    assert htrseg.view(pages, "other").done == ["a", "b"]


def test_a_large_scan_is_reduced_but_not_its_coordinates(tmp_path):
    image(tmp_path / "in/a.tif", (4000, 2000)), page_xml(tmp_path / "in/a.xml")
    htrseg.view(tmp_path / "in", tmp_path / "report")
    data = data_of(tmp_path / "report")
    copy = Image.open(io.BytesIO(base64.b64decode(data["scan"].partition(",")[2])))
    assert (copy.format, copy.size) == ("JPEG", (2828, 1414))
    assert data["regions"][0]["lines"][0]["polygon"][2] == [3800, 600]


def test_a_page_without_its_scan_takes_that_of_its_truth(pages, tmp_path):
    alone = alto_xml(tmp_path / "far/a.xml", ["abc"])
    assert "without their scan" in call("view", alone, "-o", "report").stderr
    assert data_of(tmp_path / "report")["scan"] is None
    assert "left out: 1" in call("view", alone, "-o", "report", "--truth", pages).stderr
    assert data_of(tmp_path / "report")["scan"]


def test_a_true_page_without_a_result_costs_what_it_does_in_cer(pages, tmp_path):
    page_xml(tmp_path / "out/a.xml", [(TWO_LINES[0][0], "abd"), TWO_LINES[1]])
    htrseg.view("out", "report", truth=pages)
    assert {p["name"]: p["truth"] for p in index_of(tmp_path / "report")["pages"]} == {
        "a": {"edits": 1, "characters": 8, "faults": {}},
        "b (no result)": {"edits": 8, "characters": 8, "faults": {"missed": 2}},
    }
    assert htrseg.cer(pages, "out").total.edits == 9


def test_confidences_and_failures_come_from_the_journal(pages, tmp_path):
    journal = Journal(pages)
    journal.append(
        Written("a.xml", "", "", None, None, confidence=0.25), Setback("c", "c.jpg", "no")
    )
    journal.close()
    for given, failures in ((pages, [{"file": "c.jpg", "cause": "no"}]), (pages / "a.xml", [])):
        assert call("view", given, "-o", "report").exit_code == 0
        index = index_of(tmp_path / "report")
        assert (index["pages"][0]["confidence"], index["failures"]) == (0.25, failures)


def test_it_needs_no_torch(pages):
    assert "torch" not in imports_of("view in -o report --truth in")
