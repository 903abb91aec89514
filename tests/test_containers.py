"""PDFs, TIFFs of several pages and zips as input."""

import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest
from page_files import alto_xml, image, page_xml, put
from PIL import Image
from program import call

import htrseg
from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats.charset import read_charset
from htrseg.formats.inputs import find_pages, find_splits, load_page
from htrseg.formats.model_file import fingerprint
from htrseg.imaging import image_size, load_image


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(seed, size=(200, 100)):
    return np.random.default_rng(seed).integers(256, size=size[::-1], dtype="u1")


def book(path, count=2):
    """Page N is all of the grey 50 N."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *others = (Image.new("L", (200, 100), 50 * n) for n in range(1, count + 1))
    first.save(path, save_all=True, append_images=others)
    return path


def pack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else content.read_bytes())
    return path


def plain_pdf(content=b"", size=b"144 72", trailer=b""):
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 %b]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R%b>>\n%%%%EOF"
    ) % (size, len(content), content, trailer)


@pytest.mark.parametrize("name", ["b.1 ø.PDF", "b.1 ø.tif"])
@pytest.mark.parametrize("packed", [False, True])
def test_each_page_of_a_file_is_a_page(tmp_path, name, packed):
    file = book(tmp_path / "in" / name, 3)
    file = pack(tmp_path / "in.zip", {name: file}) if packed else file
    pages = find_pages([file])
    assert [page.name for page in pages] == ["b.1 ø_0001", "b.1 ø_0002", "b.1 ø_0003"]
    assert [page.files for page in pages] == [[file]] * 3
    assert [round(load_page(page)[1].grey.mean()) for page in pages] == [50, 100, 150]
    assert load_page(pages[1])[0].image_name == "b.1 ø_0002.png"
    assert len({fingerprint(page.image) for page in pages}) == 3


@pytest.mark.parametrize(("dpi", "turns", "in_form"), [(72, 0, 0), (300, 1, 0), (417, 0, 1)])
def test_a_scanned_pdf_page_has_the_very_pixels_of_its_scan(tmp_path, dpi, turns, in_form):
    pixels, size = noise(dpi, (1237, 801)), (round(1237 * 72 / dpi, 2), round(801 * 72 / dpi, 2))
    document = pdfium.PdfDocument.new()
    page, scan = document.new_page(*size), pdfium.PdfImage.new(document)
    scan.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(pixels)))
    scan.set_matrix(pdfium.PdfMatrix().scale(*size))
    page.insert_obj(scan), page.set_rotation(90 * turns), page.gen_content()
    if in_form:
        inner, document = document, pdfium.PdfDocument.new()
        form = inner.page_as_xobject(0, document).as_pageobject()
        form.transform(pdfium.PdfMatrix().scale(2, 2))
        page = document.new_page(2 * size[0], 2 * size[1])
        page.insert_obj(form), page.gen_content()
    document.save(tmp_path / "a.pdf")
    assert [page.name for page in find_pages([tmp_path])] == ["a"]
    np.testing.assert_array_equal(load_image(tmp_path / "a.pdf"), np.rot90(pixels, -turns))


def test_other_pdf_pages_are_rendered_at_300_dpi_within_a_bound(tmp_path):
    (tmp_path / "a.pdf").write_bytes(plain_pdf(b"0 36 72 36 re f"))
    grey = load_image(tmp_path / "a.pdf")
    assert grey.shape == (300, 600)
    assert (grey[:149, :299].max(), grey[151:].min(), grey[:, 301:].min()) == (0, 255, 255)
    (tmp_path / "a.pdf").write_bytes(plain_pdf(size=b"14400 14400"))
    assert image_size(tmp_path / "a.pdf") == (7071, 7071)


def test_truth_pairs_with_the_pages_of_a_file(tmp_path):
    book(tmp_path / "a.pdf"), page_xml(tmp_path / "page/a_0002.xml")
    book(tmp_path / "b.tif"), alto_xml(tmp_path / "b.xml", ["one", "two"])
    loaded = {source.name: load_page(source) for source in find_pages([tmp_path])}
    assert {name: (page.text, scan.grey[0, 0]) for name, (page, scan) in loaded.items()} == {
        "a_0001": ("", 50),
        "a_0002": ("abc\nde fg", 100),
        "b_0001": ("one", 50),
        "b_0002": ("two", 100),
    }
    assert [(p.name, p.xml) for p in find_pages([tmp_path], afresh=True)] == [
        (name, None) for name in loaded
    ]


def test_files_of_one_stem_do_not_share_names(tmp_path):
    book(tmp_path / "a.pdf"), book(tmp_path / "a.tif")
    names = [page.name for page in find_pages([tmp_path])]
    assert names == ["a.pdf_0001", "a.pdf_0002", "a.tif_0001", "a.tif_0002"]


def test_a_cut_off_tiff_gives_the_pages_that_it_has_and_a_failure(tmp_path):
    file = book(tmp_path / "a.tif", 4)
    file.write_bytes(file.read_bytes()[:35_000])
    first, *others = find_pages([file])
    assert load_page(first)[1].grey[0, 0] == 50
    assert others
    for number, page in enumerate(others, 2):
        with pytest.raises(InputError, match=f"a.tif: page {number}: .*cut off"):
            _ = load_page(page)[1].grey


@pytest.mark.parametrize(
    ("folder", "markup"), [("", ""), ("export_job_1/77/Brev/", "page/"), ("x\\", "page\\")]
)
def test_exports_are_read_as_they_come(tmp_path, folder, markup):
    scan, xml = image(tmp_path / "loose/å.png"), page_xml(tmp_path / "loose/å.xml")
    members = {f"{folder}å.PNG": scan, f"{folder}{markup}å.xml": xml, "log.txt": b"done"}
    members |= {f"{folder}mets.xml": b"<mets/>", "__MACOSX/._å.png": b"x", "Thumbs.db": b"x"}
    (source,) = find_pages([pack(tmp_path / "e.zip", members)])
    assert source.name == folder.replace("\\", "/") + "å"
    assert load_page(source)[0].text == "abc\nde fg"
    assert fingerprint(source.image) == fingerprint(scan)
    assert htrseg.evaluate("e.zip", "loose").total.f1 == 1
    assert call("lmdb", "e.zip", "-o", "lines").exit_code == 0
    assert call("check", "e.zip").exit_code == 0


def test_a_zip_in_a_folder_is_a_folder_unless_it_is_unpacked_there(tmp_path):
    scan = image(tmp_path / "a/train/p.png")
    pack(tmp_path / "a.zip", {"train/p.png": scan}), pack(tmp_path / "b.ZIP", {"val/p.png": scan})
    assert [page.name for page in find_pages([tmp_path])] == ["a/train/p", "b/val/p"]
    assert [page.name for page in find_pages([find_splits(tmp_path / "b.ZIP")["val"]])] == ["p"]


def test_no_member_leads_out_of_the_output_folder(tmp_path):
    xml = page_xml(tmp_path / "x.xml")
    pack(tmp_path / "e.zip", dict.fromkeys(["../a.xml", "/b.xml", "C:\\..\\c.xml"], xml))
    assert htrseg.convert("e.zip", "out").done == ["_/a", "_/c", "b"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["e.zip", "out", "x.xml"]


def test_zips_are_bounded_and_their_damage_is_named(tmp_path, monkeypatch):
    data = pack(tmp_path / "a.zip", {"p.png": image(tmp_path / "p.png")}).read_bytes()
    flags = data.index(b"PK\1\2") + 8
    for name, content, cause in [
        ("big", data[: flags + 16] + (2**31).to_bytes(4, "little") + data[flags + 20 :], "1 GB"),
        ("locked", data[:flags] + b"\1" + data[flags + 1 :], "locked"),
        ("spoilt", data[:40] + bytes(20) + data[60:], "zip is damaged"),
        ("cut", data[:-30], "cut off"),
        ("outer", pack(tmp_path / "o.zip", {"a.zip": data}).read_bytes(), "within a zip"),
    ]:
        (tmp_path / f"{name}.zip").write_bytes(content)
        (source,) = find_pages([tmp_path / f"{name}.zip"])
        with pytest.raises(InputError, match=f"{name}.zip.*{cause}"):
            load_page(source)
    monkeypatch.setattr(zips, "MAX_MEMBERS", 0)
    with pytest.raises(InputError, match="more than 0 files"):
        load_page(*find_pages([tmp_path / "a.zip"]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_may_name_containers_as_windows_saves_it(tmp_path, encoding):
    book(tmp_path / "ø.pdf"), pack(tmp_path / "e.zip", {"p.png": image(tmp_path / "x.png")})
    (tmp_path / "list.txt").write_bytes('"ø.pdf"\r\n\r\ne.zip\r\n'.encode(encoding))
    report = htrseg.binarize_all(
        "@list.txt", "out", method="otsu", options=htrseg.Options(workers=1)
    )
    assert sorted(report.done) == ["p", "ø_0001", "ø_0002"]


def test_an_emptied_json_file_is_reported(tmp_path):
    page_xml(tmp_path / "in/a.xml"), put(tmp_path / "in/b.json"), put(tmp_path / "in/c.json", "{}")
    report = htrseg.convert("in", "out")
    assert (report.done, [f.file for f in report.failures]) == (["a"], [f"{tmp_path}/in/b.json"])


def test_spaces_that_an_editor_left_are_no_part_of_an_alphabet(tmp_path):
    assert read_charset(put(tmp_path / "charset.txt", "a  \n   \nø \n")) == "a ø"


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_bad_files_fail_alone_within_3_gb(tmp_path):
    book(tmp_path / "in/good.pdf"), put(tmp_path / "in/empty.png"), put(tmp_path / "in/bad.zip")
    put(tmp_path / "in/text.jpg", "Dear Sir"), put(tmp_path / "in/text.pdf", "Dear Sir")
    Image.fromarray(noise(0)).save(cut := tmp_path / "in/cut.jpg")
    cut.write_bytes(cut.read_bytes()[:5000])
    png = image(huge := tmp_path / "in/huge.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + png[24:29]
    huge.write_bytes(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:])
    lock = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % ((b"x" * 32,) * 2)
    (tmp_path / "in/locked.pdf").write_bytes(plain_pdf(trailer=lock))
    capped = 'ulimit -v 3000000; exec "$0" -m htrseg segment in -o out --workers 1 --device cpu'
    result = subprocess.run(["sh", "-c", capped, sys.executable], capture_output=True, text=True)
    assert result.returncode == 1
    assert sorted(p.name for p in tmp_path.glob("out/*.xml")) == ["good_0001.xml", "good_0002.xml"]
    for message in [
        "bad.zip: not a zip",
        "cut.jpg: the image is damaged or cut off",
        "empty.png: the file is empty",
        "huge.png: the image has more than 400 megapixels",
        "locked.pdf: the PDF is locked",
        "text.jpg: not a JPEG",
        "text.pdf: not a PDF",
    ]:
        assert message in result.stderr


@pytest.mark.parametrize("name", ["a.tif", "a.pdf", "a.zip"])
def test_no_damage_to_a_container_stops_the_search_or_goes_unnamed(tmp_path, name):
    small = Image.new("L", (4, 4))
    small.save(tmp_path / "a.tif", save_all=True, append_images=[small])
    pack(tmp_path / "a.zip", {"ø.tif": tmp_path / "a.tif", "b.xml": page_xml(tmp_path / "b.xml")})
    book(tmp_path / "a.pdf")
    data, random = np.frombuffer((tmp_path / name).read_bytes(), "u1"), np.random.default_rng(0)
    for turn in range(60):
        spoilt, file = data.copy(), tmp_path / f"{turn}" / name
        spoilt[random.integers(len(data), size=3)] = random.integers(256, size=3)
        put(file).write_bytes(spoilt.tobytes())
        image(file.with_name("good.png"), (4, 4))
        for source in find_pages([file.parent]):
            try:
                assert load_page(source)[1].grey.ndim == 2
            except InputError as error:
                assert name in str(error)


def test_a_rerun_does_a_changed_pdf_again(tmp_path):
    def run():
        return htrseg.binarize_all("a.pdf", "out", method="otsu", options=htrseg.Options(workers=1))

    book(tmp_path / "a.pdf"), run()
    assert run().skipped == ["a_0001", "a_0002"]
    book(tmp_path / "a.pdf", 3)
    assert run().done == ["a_0001", "a_0002", "a_0003"]
