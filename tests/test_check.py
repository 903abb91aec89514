import json

import pytest
from page_files import image, page_xml, put
from program import call

import htrseg
from htrseg.api.demo import DEMO_PAGE

GOOD = (10, 10, 190, 30)


def with_status(path, status):
    metadata = f'<Metadata><TranskribusMetadata status="{status}"/></Metadata><Page '
    put(path, page_xml(path).read_text().replace("<Page ", metadata))


def test_each_fault_names_its_file_and_line(tmp_path):
    lines = [(GOOD, "aaaaaé"), (GOOD, "a"), ((10, 40, 30, 60), "a" * 50), ((10, 70, 190, 90), "")]
    lines += [((5, 5, 5, 5), "a"), ((900, 10, 990, 30), "a")]
    page_xml(tmp_path / "lines.xml", lines)
    page_xml(tmp_path / "lost.xml")
    put(tmp_path / "broken.xml", "<PcGts><Page")
    for name, size in {
        "lines": (200, 100),
        "half": (100, 50),
        "square": (90, 90),
        "bare": (9, 9),
    }.items():
        image(tmp_path / f"{name}.png", size)
    image(tmp_path / "twin.png")
    for name in ("half", "square", "twin"):
        page_xml(tmp_path / f"{name}.xml")
    result = call("check", tmp_path, "--json")
    found = json.loads(result.stdout)
    faults = {
        (f["file"].removeprefix(f"{tmp_path}/"), f["line"], f["kind"]) for f in found["faults"]
    }
    assert faults == {
        ("lines.xml", "l1", "duplicate"),
        ("lines.xml", "l2", "too short"),
        ("lines.xml", "l3", "empty text"),
        ("lines.xml", "l4", "bad polygon"),
        ("lines.xml", "l5", "bad polygon"),
        ("lost.xml", None, "no image"),
        ("broken.xml", None, "unreadable"),
        ("half.xml", None, "wrong size"),
        ("square.xml", None, "wrong size"),
        ("bare.png", None, "no XML"),
        ("twin.xml", None, "duplicate"),
    }
    assert result.exit_code == 1 and (found["pages"], found["lines"]) == (5, 14)
    assert found["rare"]["é"] == {"count": 1, "first": f"{tmp_path}/lines.xml, line l0"}
    assert "a" not in found["rare"] and found["line_heights"]["median"] == 20
    assert "lines.xml, line l3: empty text" in call("check", tmp_path).stdout


def test_good_truth_has_no_faults_and_machine_output_is_told(sample, tmp_path):
    result = call("check", sample)
    assert result.exit_code == 0 and result.stdout.endswith("No faults\n")
    htrseg.transcribe_all(DEMO_PAGE, tmp_path)
    details = [fault.detail for fault in htrseg.check(tmp_path).faults]
    assert "it is htrseg's own output, unchanged" in details
    assert "every line still has a recognizer's confidence" in details


def test_status_picks_pages_wherever_truth_is_read(tmp_path):
    data = tmp_path / "data"
    for number, status in enumerate(("GT", "DONE", "IN_PROGRESS")):
        image(data / f"{status}.png", (200 + number // 2, 100 + number % 2))
        with_status(data / f"page/{status}.xml", status)
    chosen = htrseg.Options(status=["gt", "done"])
    assert htrseg.check(data).statuses == {"GT": 1, "DONE": 1, "IN_PROGRESS": 1}
    assert htrseg.check(data, options=chosen).pages == 2
    assert list(htrseg.cer(data, data, options=chosen).by_page) == ["DONE", "GT"]
    assert list(htrseg.lmdb(data, tmp_path / "db", options=chosen).lines.values()) == [4]
    result = call("evaluate", data, "--predicted", data, "--status", "GT")
    assert "left out for their status: 1 DONE, 1 IN_PROGRESS" in result.stderr
    with pytest.raises(htrseg.InputError, match="no page has the status FINAL"):
        htrseg.train(data=data, output=tmp_path / "run", status="FINAL")
