import importlib.util
import random

import pytest
from lxml import etree
from page_files import TWO_LINES, alto_xml, image, page_xml, put

import htrseg
from htrseg.errors import InputError


@pytest.fixture
def truth(tmp_path):
    page_xml(tmp_path / "truth/x/1.xml"), page_xml(tmp_path / "truth/y/2.xml")
    return tmp_path / "truth"


@pytest.fixture
def predicted(tmp_path):
    page_xml(tmp_path / "predicted/1.xml", [(TWO_LINES[0][0], "abd"), TWO_LINES[1]])
    return tmp_path / "predicted"


def test_a_missing_prediction_costs_its_whole_page(truth, predicted):
    page_xml(predicted / "stray.xml"), image(truth / "undone.png")
    scores = htrseg.cer(truth, predicted)
    assert scores.total.cer == (1 + 8) / 16
    assert {name: counts.cer for name, counts in scores.by_folder.items()} == {"x": 1 / 8, "y": 1}
    assert list(scores.by_page) == ["x/1", "y/2"]
    assert (scores.missing_predictions, scores.unpaired_predictions) == (["y/2"], ["stray"])
    assert scores.images_without_truth == ["undone"]
    assert htrseg.evaluate(truth, predicted).total.recall == 0.5


def test_a_broken_prediction_costs_its_page_and_broken_truth_is_left_out(truth, predicted):
    put(predicted / "2.xml", "<PcGts><Page"), put(truth / "3.xml", "<PcGts><Page")
    scores = htrseg.cer(truth, predicted)
    assert (scores.total.edits, scores.total.pages) == (9, 2)
    assert {f.file for f in scores.failures} == {str(predicted / "2.xml"), str(truth / "3.xml")}


def test_predictions_of_another_size_or_unit_are_scaled(tmp_path):
    true = alto_xml(tmp_path / "true.xml", ["abc"], unit="mm10")
    thrice = page_xml(tmp_path / "thrice.xml", [((30, 30, 570, 90), "abc")], size=(600, 300))
    assert htrseg.evaluate(true, thrice).total.ap == htrseg.evaluate(thrice, true).total.ap == 1


def test_predictions_inside_the_truth_folder_are_not_truth(truth):
    page_xml(truth / "out/x/1.xml")
    assert list(htrseg.cer(truth, truth / "out").by_page) == ["x/1", "y/2"]


def test_calls_that_would_give_a_meaningless_score_are_refused(truth, predicted, tmp_path):
    page_xml(tmp_path / "lines/1.xml", [(box, "") for box, _ in TWO_LINES])
    with pytest.raises(InputError, match="have no text"):
        htrseg.cer(truth, tmp_path / "lines")
    assert htrseg.evaluate(truth, tmp_path / "lines").total.found == 2
    with pytest.raises(InputError, match="named like"):
        htrseg.cer(truth / "y", predicted)
    with pytest.raises(InputError, match="--predicted has them"):
        htrseg.cer(truth, predicted, score=0.5)
    page_xml(truth / "train/a.xml"), page_xml(truth / "val/a.xml")
    with pytest.raises(InputError, match="Which is to be scored"):
        htrseg.evaluate(truth, predicted)


def spoil(source, target, rng):
    """Drops, doubles and moves lines, and misreads their text, in PAGE and ALTO alike."""
    tree = etree.parse(source)
    for node in list(tree.iter("{*}TextLine")):
        if rng.random() < 0.1:
            node.getparent().remove(node)
            continue
        if rng.random() < 0.05:
            node.addnext(etree.fromstring(etree.tostring(node)))
        dx, dy = rng.gauss(0, 10), rng.gauss(0, 6)
        for part in node.iter():
            for key in {"points", "POINTS"} & set(part.attrib):
                xy = [float(n) for n in part.get(key).replace(",", " ").split()]
                moved = (
                    f"{x + dx:.0f},{y + dy:.0f}" for x, y in zip(xy[::2], xy[1::2], strict=True)
                )
                part.set(key, " ".join(moved))
            if part.get("CONTENT"):
                part.set("CONTENT", part.get("CONTENT").replace("e", "c"))
            elif part.text:
                part.text = part.text.replace("e", "c")
    tree.write(target)


def test_scores_agree_with_the_yardstick(shared, tmp_path):
    spec = importlib.util.spec_from_file_location("yardstick", shared / "tools/yardstick.py")
    yardstick = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(yardstick)
    val, rng = shared / "corpus/val", random.Random(0)
    for xml in sorted(val.rglob("*.xml"))[1:]:
        spoil(xml, tmp_path / xml.name, rng)
    expected = yardstick.score(val, tmp_path)["ALL"]
    lines = htrseg.evaluate(val, tmp_path).total
    assert 0.3 < expected["f1_50"] < 0.9
    assert lines.f1 == pytest.approx(expected["f1_50"], abs=0.002)
    assert lines.f1_75 == pytest.approx(expected["f1_75"], abs=0.002)
    assert htrseg.cer(val, tmp_path).total.cer == pytest.approx(expected["cer"], abs=0.002)
