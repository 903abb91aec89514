"""PDF, TEI and the packages for eScriptorium and Transkribus."""

import csv
import io
import shutil
import subprocess
import zipfile

import numpy as np
import pypdfium2 as pdfium
import pytest
from lxml import etree
from page_files import alto_xml, image, line, page, page_xml, put
from PIL import ExifTags, Image
from program import call

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats import FORMATS, serialize
from htrseg.formats.inputs import find_pages
from htrseg.formats.tables import serialize_table
from htrseg.geometry import turned_clockwise
from htrseg.imaging import load_image
from htrseg.page import Page, Word

TEI = {"t": "http://www.tei-c.org/ns/1.0"}
TEXTS = ["ſøn ꝑ q̃ 𝔄", "Ἀθῆναι 漢字", "<script> &amp; (a\\", "=1+1"]
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(tmp_path, texts):
    made = page(*(line((100, 100 * n, 500, 100 * n + 50), t) for n, t in enumerate(texts, 1)))
    made.width, made.height, made.image_path = 600, 900, image(tmp_path / "a b.jpg", (600, 900))
    return made


def poppler(data, *options):
    command = ["pdftotext", "-enc", "UTF-8", *options, "-", "-"]
    result = subprocess.run(command, input=data, capture_output=True, check=True)
    assert not result.stderr
    return result.stdout


def test_a_pdf_shows_the_scan_alone_and_holds_the_text(tmp_path):
    made = written(tmp_path, TEXTS)
    htrseg.write(made, "a.pdf")
    data = (tmp_path / "a.pdf").read_bytes()
    assert made.image_path.read_bytes() in data
    assert data == serialize(made, "pdf")
    assert np.array_equal(load_image("a.pdf"), np.full((900, 600), 255))
    assert pdfium.PdfDocument(data)[0].get_textpage().get_text_bounded().splitlines() == TEXTS


@needs_poppler
def test_a_second_reader_finds_the_words_in_their_places(tmp_path):
    made = written(tmp_path, [*TEXTS, "שלום עולם"])
    assert poppler(serialize(made, "pdf"), "-raw").decode().splitlines()[:4] == TEXTS
    assert "שלום עולם" in poppler(serialize(made, "pdf")).decode()
    made = written(tmp_path, ["I wandered"])
    boxes = [(100, 100, 300, 150), (350, 100, 500, 150)]
    made.lines[0].words = [
        Word(text=text, polygon=line(box).polygon)
        for text, box in zip(["I", "wandered"], boxes, strict=True)
    ]
    words = etree.fromstring(poppler(serialize(made, "pdf"), "-bbox")).iter("{*}word")
    found = [[float(word.get(side)) for side in ("xMin", "yMin", "xMax", "yMax")] for word in words]
    np.testing.assert_allclose(np.array(found) * 300 / 72, boxes, atol=1)


def test_a_pdf_without_its_scan_is_refused(tmp_path):
    (failure,) = htrseg.convert(page_xml(tmp_path / "a.xml"), "out", formats="pdf").failures
    assert "--images" in failure.cause


def test_tei_line_breaks_point_at_their_zones(tmp_path):
    root = etree.fromstring(serialize(written(tmp_path, TEXTS), "tei"))
    assert root.xpath("t:facsimile/t:surface/t:graphic/@url", namespaces=TEI) == ["a%20b.jpg"]
    breaks = root.xpath("t:text/t:body//t:lb", namespaces=TEI)
    assert [node.tail.strip() for node in breaks] == TEXTS
    outline = root.xpath("//*[@xml:id=$name]/@points", name=breaks[1].get("facs")[1:])
    assert outline == ["100,200 500,200 500,250 100,250"]


@pytest.mark.parametrize("format", ["page", "page2019", "alto", "json", "hiertext", "tei", "txt"])
def test_text_stays_text(tmp_path, format):
    texts = ["<script>", "=1+1", "a\x00\x1bb", "]]>&x;"]
    kept = texts if "json" in FORMATS[format].suffix else [*texts[:2], "ab", texts[3]]
    htrseg.write(written(tmp_path, texts), path := tmp_path / f"a{FORMATS[format].suffix}", format)
    if format == "tei":
        assert [node.tail.strip() for node in etree.parse(path).iter("{*}lb")] == kept
    else:
        text = path.read_text() if format == "txt" else htrseg.read(path).text
        assert text.splitlines() == kept


def test_text_stays_text_in_pdf_and_csv(tmp_path):
    data = serialize(written(tmp_path, ["a\x00\x1bb"]), "pdf")
    assert pdfium.PdfDocument(data)[0].get_textpage().get_text_bounded() == "ab"
    table = serialize_table([["<script>", "=1+1", "@a", 'a\n",b', -1.5]]).decode()
    assert [*csv.reader(io.StringIO(table))] == [["<script>", "'=1+1", "'@a", 'a\n",b', "-1.5"]]


@pytest.fixture
def mixed(tmp_path):
    """Two pages of one stem, ALTO in another unit on a WebP, and a JPEG that EXIF turns."""
    for name in ("x/p", "y/p"):
        image(tmp_path / f"in/{name}.png"), page_xml(tmp_path / f"in/{name}.xml")
    image(tmp_path / "in/q.webp", (400, 200)), alto_xml(tmp_path / "in/q.xml", unit="mm10")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (100, 200)).save(tmp_path / "in/r.JPG", exif=exif)
    page_xml(tmp_path / "in/r.xml", image_name="C:\\scans\\r.JPG")


def assert_importable(xml, name, scan):
    root = etree.fromstring(xml)
    assert root.prefix is None
    assert root.xpath("@*[local-name()='schemaLocation']")
    assert root.xpath("//@imageFilename | //*[local-name()='fileName']/text()") == [name]
    node, stored = root.find(".//{*}Page"), Image.open(io.BytesIO(scan))
    size = [node.get(f"image{side}") or node.get(side.upper()) for side in ("Width", "Height")]
    assert tuple(map(int, size)) == stored.size
    assert ExifTags.Base.Orientation not in stored.getexif()
    for row in root.iter("{*}TextLine"):
        assert row.get("BASELINE") or row.find("{*}Baseline") is not None


@pytest.mark.parametrize(
    ("format", "file"), [("page", "escriptorium.zip"), ("alto", "escriptorium-alto.zip")]
)
def test_the_zip_for_escriptorium_is_flat_with_each_image_first(mixed, tmp_path, format, file):
    arguments = ["convert", "in", "-f", format, "--package", "escriptorium", "-o"]
    assert call(*arguments, "out").exit_code == 0
    with zipfile.ZipFile(tmp_path / "out" / file) as archive:
        names = archive.namelist()
        assert names[::2] == ["q.png", "r.JPG", "x_p.png", "y_p.png"]
        for scan, xml in zip(names[::2], names[1::2], strict=True):
            assert_importable(archive.read(xml), scan, archive.read(scan))
    assert [page.name for page in find_pages([tmp_path / "out"])] == ["q", "r", "x/p", "y/p"]
    for shard in ("2/2", "1/2"):
        call(*arguments, "shards", "--shard", shard)
    assert htrseg.cer(f"out/{file}", f"shards/{file}").total.edits == 0
    assert zipfile.ZipFile(f"shards/{file}").namelist() == names
    put(tmp_path / "out" / file, "mine")
    call(*arguments, "out")
    assert (tmp_path / "out" / file).read_text() == "mine"


def test_the_folders_for_transkribus(mixed, tmp_path):
    assert call("convert", "in", "-o", "out", "--package", "transkribus").exit_code == 0
    for scan in (tmp_path / "out" / name for name in ["q.png", "r.JPG", "x/p.png", "y/p.png"]):
        xml = (scan.parent / "page" / f"{scan.stem}.xml").read_bytes()
        assert b"pagecontent/2013-07-15" in xml
        assert_importable(xml, scan.name, scan.read_bytes())
    assert (tmp_path / "out/x/p.png").read_bytes() == (tmp_path / "in/x/p.png").read_bytes()
    assert htrseg.evaluate("in", "out").total.f1 == 1
    for wrong in (["kraken"], ["transkribus", "-f", "alto"]):
        assert call("convert", "in", "-o", "other", "--package", *wrong).exit_code == 2


def test_packages_of_real_files_keep_their_lines(shared, tmp_path, schema_errors):
    for package in ("escriptorium", "transkribus"):
        samples = sorted((shared / "formats/samples").glob("page*.xml"))
        assert not htrseg.convert(samples, "out", options=htrseg.Options(package=package)).failures
    with zipfile.ZipFile("out/escriptorium.zip") as archive:
        for sample in samples:
            data, original = archive.read(sample.name), htrseg.read(sample)
            assert not schema_errors(data, "page")
            flat = etree.fromstring(data).findall("{*}Page/{*}TextRegion/{*}TextLine")
            assert len(flat) == len(original.lines)
            assert htrseg.read(f"out/page/{sample.name}").text == original.text
    assert b"TableCell" in (tmp_path / "out/page/page2013_transkribus_table.xml").read_bytes()


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_pdf_shows_a_turned_page_upright(tmp_path, quarters):
    upright, page = load_image(DEMO_PAGE), htrseg.read(DEMO_PAGE.with_suffix(".xml"))
    Image.fromarray(np.rot90(upright, -quarters)).save(scan := tmp_path / "a.png")
    for part in page.lines:
        part.polygon = turned_clockwise(part.polygon, upright.shape[::-1], quarters)
        part.baseline = turned_clockwise(part.baseline, upright.shape[::-1], quarters)
    htrseg.write(Page(image_path=scan, regions=page.regions), tmp_path / "a.pdf")
    shown = pdfium.PdfDocument(tmp_path / "a.pdf")[0].render(300 / 72, grayscale=True).to_pil()
    assert np.abs(np.array(shown.resize(upright.shape[::-1]), float) - upright).mean() < 5
