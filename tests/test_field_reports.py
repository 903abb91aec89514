"""Faults with inputs and formats that users of other tools have reported."""

import json

import pytest
from lxml import etree
from page_files import alto_xml, image, line, page, page_xml, put
from PIL import ExifTags, Image
from program import call

import htrseg
from htrseg.formats import serialize
from htrseg.formats.inputs import find_pages


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edited(path, old, new):
    assert old in path.read_text()
    return put(path, path.read_text().replace(old, new))


def test_a_polygon_that_crosses_itself_or_leaves_the_page_is_a_line(tmp_path):
    """kraken 632; TranskribusCore 38."""
    xml = edited(page_xml(tmp_path / "in/a.xml"), "190,10 190,30", "190,30 190,10")
    edited(xml, '10,50 190,50 190,70 10,70"/>', '-9,50 250,50 250,70 -9,70"/><Baseline points=""/>')
    image(tmp_path / "in/a.png")
    assert htrseg.evaluate("in", "in").total.f1 == 1
    assert not htrseg.convert("in", "out", formats=["alto", "pdf", "tei"]).failures
    assert htrseg.read("out/alto/a.xml").lines[1].polygon.min() == 0
    assert len(htrseg.recognize(xml, replace_text=True).lines) == 2


@pytest.mark.parametrize("size", [(12, 3000), (3000, 12), (1, 1)])
def test_a_blank_spine_is_a_normal_page_whatever_resolution_it_claims(size):
    """eynollah 67."""
    Image.new("L", size, 230).save("a.tif", dpi=(25, 25))
    found = htrseg.transcribe("a.tif")
    assert (found.width, found.height, found.lines) == (*size, [])


def test_xml_that_ignored_the_exif_turn_is_refused(tmp_path):
    """kraken 394."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (200, 100)).save("a.jpg", exif=exif)
    (failure,) = htrseg.convert(page_xml(tmp_path / "a.xml"), "out", formats="alto").failures
    assert "EXIF rotation" in failure.cause


def test_ids_that_start_with_a_digit_or_repeat_are_mended():
    """kraken 701."""
    made = page(line((0, 0, 9, 9)), line((0, 9, 9, 19)))
    made.lines[0].id = made.lines[1].id = "1 a"
    ids = etree.fromstring(serialize(made, "page")).xpath("//@id")
    assert len(set(ids)) == len(ids) == 4
    assert all(name[0].isalpha() and name.isidentifier() for name in ids)


def test_a_namespace_prefix_is_read_and_no_package_has_one(tmp_path):
    """OCR-D core 331."""
    text = page_xml(tmp_path / "a.xml").read_text().replace("xmlns", "xmlns:pc")
    put(tmp_path / "a.xml", text.replace("<", "<pc:").replace("<pc:/", "</pc:"))
    assert call("convert", "a.xml", "-o", "out", "--package", "transkribus").exit_code == 0
    assert htrseg.read("out/page/a.xml").text == "abc\nde fg"
    assert b"pc:" not in (tmp_path / "out/page/a.xml").read_bytes()


def test_alto_gets_a_file_name_and_a_box_on_an_empty_string(tmp_path):
    """htr-united 124; page-to-alto 49."""
    alto_xml(tmp_path / "in/a.xml", [""]), image(tmp_path / "in/a.png")
    call("convert", "in", "-o", "out", "-f", "alto", "--package", "escriptorium")
    root = etree.fromstring(htrseg.read("out/escriptorium-alto.zip/a.xml").source.xml)
    assert root.findtext(".//{*}fileName") == "a.png"
    assert [string.get("WIDTH") for string in root.iter("{*}String")] == ["180"]


def test_an_unordered_group_is_read(tmp_path):
    """dinglehopper 53."""
    order = '<ReadingOrder><UnorderedGroup id="g"><RegionRef regionRef="r"/></UnorderedGroup>'
    xml = edited(page_xml(tmp_path / "a.xml"), "<TextRegion", f"{order}</ReadingOrder><TextRegion")
    assert htrseg.read(xml).text == "abc\nde fg"


def test_each_output_folder_is_the_next_input(tmp_path, sample):
    """htrflow 38 and 40; eynollah 58. Only the journals know where the scans are."""
    scans = [Image.open(source.image) for source in find_pages([sample / "train"])[:2]]
    first, second = (scan.crop((0, 0, scan.width, scan.height // 3)) for scan in scans)
    first.save("book.pdf", save_all=True, append_images=[second], resolution=200)

    def run(*arguments):
        result = call(*arguments)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    for command, source, output, *more in [
        ("segment", "book.pdf", "lines"),
        ("recognize", "lines", "read", "-f", "alto", "-f", "pdf"),
        ("align", "read", "placed", "--package", "escriptorium"),
        ("convert", "placed/escriptorium.zip", "json", "-f", "json"),
        ("convert", "json", "folder", "--package", "transkribus"),
        ("binarize", "json", "masks"),
        ("segment", "masks", "again"),
    ]:
        assert run(command, source, "-o", output, "--workers", 1, *more).startswith("2 pages")
    scores = json.loads(run("cer", "read", "--predicted", "folder", "--json"))
    assert (scores["pages"], scores["cer"]) == (2, 0)
    assert json.loads(run("evaluate", "placed", "--predicted", "lines", "--json"))["f1"] > 0.9
    run("lmdb", "json", "-o", "crops")
    small = ["--epochs", 1, "--set", "validations=1"]
    run("train", "crnn-small", "--data", "placed/escriptorium.zip", "-o", "run", *small)
    assert (tmp_path / "run/best.safetensors").is_file()
