"""The line study's scores, files and logs, against its fact sheet's examples."""

import csv
import json

import pytest
from page_files import line, page, page_xml, put
from program import call

import htrseg
from htrseg.formats import serialize
from htrseg.metrics import count_lines, count_text
from htrseg.metrics.published import count_lines_as_published, count_text_as_published
from htrseg.page import Page

FIRST, SECOND, THIRD = ((0, y, 100, y + 10) for y in (0, 20, 40))


def test_extra_lines_and_missed_pages_flatter_only_the_published_cer():
    truth = page(line(FIRST, "abc"), line(SECOND, "defg"))
    found = page(line(FIRST, "abd"), line(SECOND, "defg"), line(THIRD, "xy"))
    assert count_text_as_published(truth, found).cer == 3 / 9
    assert count_text(truth, found).cer == 3 / 7
    assert count_text_as_published(truth, Page()).characters == 0
    assert count_text_as_published(page(line(FIRST, "abc")), page(line(THIRD, "abc"))).cer == 0


def test_the_published_f1_is_greedy_and_a_mean_over_pages():
    truth = page(line((0, 0, 100, 10)), line((25, 0, 125, 10)))
    found = page(line((10, 0, 110, 10)), line((-20, 0, 80, 10)))
    assert count_lines(truth, found).f1 == 1
    greedy = count_lines_as_published(truth, found)
    assert greedy.f1 == 0.5
    assert (greedy + count_lines_as_published(Page(), Page())).as_dict()["f1"] == 0.25


def test_the_bag_of_words_ignores_lines_order_and_case():
    truth = page(line(FIRST, "The cat and"), line(SECOND, "the dog"))
    found = page(line(THIRD, "dog the cat cut"))
    assert count_text(truth, found).bag_wer == (abs(5 - 4) + 3) / (2 * 5)


def test_box_files_are_read_only_by_a_recognizer(sample, tmp_path):
    htrseg.convert(sample / "val", tmp_path, formats="boxes")
    boxes = tmp_path / "p4.txt"
    boxes.write_bytes(b"\xef\xbb\xbf" + boxes.read_bytes().replace(b"\n", b" 0.9\r\n"))
    assert htrseg.evaluate(sample / "val", tmp_path).total.ap == 1
    with pytest.raises(htrseg.InputError, match="have no text"):
        htrseg.cer(sample / "val", tmp_path)
    assert htrseg.cer(sample / "val", tmp_path, recognizer="text").total.cer < 0.4
    boxes.write_text("0 0.5 0.5 0.2 0.1\n")
    assert "YOLO" in htrseg.evaluate(sample / "val", tmp_path).failures[0].cause


def test_yolo_labels_by_hand():
    labelled = page(line((20, 10, 120, 30)), line((150, 90, 250, 110)), line((300, 0, 400, 9)))
    labelled.width, labelled.height = 200, 100
    rows = [list(map(float, row.split())) for row in serialize(labelled, "yolo").splitlines()]
    assert rows == [[0, 0.35, 0.2, 0.5, 0.2], [0, 0.875, 0.95, 0.25, 0.1]]
    assert serialize(labelled, "yolo-seg").startswith(b"0 0.100000 0.100000 0.600000 0.100000 ")


def test_the_log_gains_a_row_and_its_note_stays_text(tmp_path):
    truth, log = page_xml(tmp_path / "truth/a.xml"), tmp_path / "log.csv"
    scoring = (truth, "--predicted", page_xml(tmp_path / "out/a.xml"), "--log", log)
    call("cer", *scoring, "--note", '=1+1, "é"\nmore')
    log.write_bytes(log.read_bytes().rstrip())
    assert json.loads(call("evaluate", *scoring, "--protocol", "paper", "--json").stdout)["f1"] == 1
    with log.open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["cer"], first["note"]) == ("0.0", '\'=1+1, "é"\nmore')
    assert (second["f1"], second["protocol"], second["truth"]) == ("1.0", "paper", str(truth))
    put(log, "name;value\n")
    assert call("cer", *scoring).exit_code == 2 and log.read_text() == "name;value\n"
