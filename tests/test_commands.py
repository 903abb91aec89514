"""The commands that need no model."""

import json

import pytest
from page_files import TWO_LINES, alto_xml, image, page_xml, put
from program import call, imports_of

import htrseg
from htrseg.formats.inputs import find_pages


def files(folder):
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in found if not name.startswith(".htrseg"))


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page_xml(tmp_path / "data/v/a.xml"), image(tmp_path / "data/v/a.png")
    alto_xml(tmp_path / "data/b.xml")
    return tmp_path / "data"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("formats", "expected"),
    [
        ([], ["b.xml", "v/a.xml"]),
        (["txt", "alto", "txt"], ["b.txt", "b.xml", "v/a.txt", "v/a.xml"]),
        (["page", "alto"], ["alto/b.xml", "alto/v/a.xml", "page/b.xml", "page/v/a.xml"]),
    ],
)
def test_convert_mirrors_the_folders(out, formats, expected):
    result = call("convert", "data", "-o", "out", *(f"--format={name}" for name in formats))
    assert (result.exit_code, result.stdout, result.stderr) == (0, "2 pages written to out\n", "")
    assert files(out) == expected
    assert htrseg.evaluate("data", out).total.f1 == 1


def test_convert_keeps_the_own_format_and_fits_others_to_the_image(data, out):
    alto_xml(data / "b.xml", unit="mm10"), image(data / "b.png", (400, 200))
    assert htrseg.convert(data / "b.xml", out, formats=["alto", "page"]).done == ["b"]
    assert htrseg.read(out / "alto/b.xml").unit == "mm10"
    assert htrseg.read(out / "page/b.xml").lines[0].polygon.max(0).tolist() == [380, 60]


def test_another_format_is_added_and_a_correction_is_kept(out):
    call("convert", "data", "-o", "out", "-f", "txt")
    assert (out / "v/a.txt").read_text().splitlines() == ["abc", "de fg"]
    put(out / "v/a.txt", "corrected")
    result = call("convert", "data", "-o", "out", "-f", "txt", "-f", "json")
    assert (result.exit_code, result.stderr) == (0, "Kept the corrections to 1 page: v/a\n")
    assert (out / "v/a.txt").read_text() == "corrected"
    assert files(out) == ["b.json", "b.txt", "v/a.json", "v/a.txt"]


def test_another_format_of_the_same_suffix_is_not_taken_for_done(out):
    call("convert", "data", "-o", "out", "-f", "page")
    assert "2 pages written" in call("convert", "data", "-o", "out", "-f", "alto").stdout
    assert "<alto" in (out / "v/a.xml").read_text()


def test_an_output_folder_knows_its_images(data, out):
    call("convert", "data", "-o", "out", "-f", "page", "-f", "alto")
    assert [(p.name, p.image) for p in find_pages([out])] == [
        ("b", None),
        ("v/a", data / "v/a.png"),
    ]
    assert find_pages([out / "alto/v/a.xml"])[0].image == data / "v/a.png"


def test_an_output_folder_inside_the_input_is_not_input():
    call("convert", "data", "-o", "data/out")
    assert (
        "0 pages written to data/out, 2 skipped" in call("convert", "data", "-o", "data/out").stdout
    )


def test_converting_in_place_needs_overwrite(data):
    before = (data / "b.xml").read_bytes()
    result = call("convert", "data", "-o", "data", "-f", "page")
    assert (result.exit_code, (data / "b.xml").read_bytes()) == (2, before)
    assert "is an input" in result.stderr
    assert call("convert", "data", "-o", "data", "-f", "page", "--overwrite").exit_code == 0
    assert b"PcGts" in (data / "b.xml").read_bytes()


def test_a_bad_page_is_named_as_it_is_and_the_rest_are_done(data, out):
    bad = put(data / "[red]:smile:.xml", "<PcGts><Page")
    result = call("convert", "data", "-o", "out", "-f", "txt")
    assert (result.exit_code, result.stdout) == (1, "2 pages written to out, 1 failed\n")
    assert result.stderr.startswith(f"{bad}: not well-formed XML")
    assert files(out) == ["b.txt", "v/a.txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert missing -o out", "no such file"),
        ("convert data -o out -f docx", "no format 'docx'"),
        ("convert data -o out --shard 0/2", "from 1 to N"),
        ("convert data -o out --shard half", "such as 1/4"),
        ("convert data -o out --workers 0", "at least 1"),
        ("convert data -o data/b.xml", "cannot be the output folder"),
        ("transcribe data -o out --model missing", "no model missing"),
        ("segment data -o out --score 50", "from 0 to 1"),
        ("evaluate data --predicted data --metric beauty", "no metric"),
        ("evaluate data", "--predicted"),
    ],
)
def test_a_wrong_call_writes_nothing(out, arguments, message):
    result = call(*arguments.split())
    assert (result.exit_code, result.stdout, out.exists()) == (2, "", False)
    assert message in result.stderr


def test_scores_as_json(out):
    page_xml(out / "a.xml", [(TWO_LINES[0][0], "abd")])
    result = call("cer", "data", "--predicted", "out", "--json", "--normalization", "nfd")
    expected = {"cer": 10 / 12, "wer": 1, "edits": 10, "characters": 12, "pages": 2}
    assert json.loads(result.stdout).items() >= (expected | {"normalization": "NFD"}).items()
    assert "lack of a prediction: 1 page (b)" in result.stderr
    result = call("evaluate", "data", "--predicted", "out", "--json")
    expected = {"f1": 0.5, "precision": 1, "recall": 1 / 3, "ap50": 34 / 101, "ap": 34 / 101}
    assert {key: json.loads(result.stdout)[key] for key in expected} == pytest.approx(expected)
    assert json.loads(result.stdout)["reading_order"] is None


def test_scores_as_tables(data):
    page_xml(data / "[bold]/:smile:.xml")
    result = call("cer", "data", "--predicted", "data", "--per-page")
    rows = {row.split()[0]: row.split()[1:] for row in result.stdout.splitlines() if row}
    assert rows["ALL"] == ["3", "20", "0", "0", "0", "0.0000", "0.0000", "0.0000"]
    assert rows["[bold]"] == rows["[bold]/:smile:"] == rows["v/a"]
    assert "NFC" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "cv2"}),
        ("convert data -o out", {"scipy"}),
        ("cer data --predicted data", set()),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    imported = imports_of(arguments)
    assert "typer" in imported
    assert not imported & (unwanted | {"torch", "onnxruntime"})


def test_every_public_name_is_there():
    assert all(callable(getattr(htrseg, name)) for name in htrseg.__all__)
    assert not hasattr(htrseg, "nothing")
