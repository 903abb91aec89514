import os
import pickle
import random
from pathlib import Path

import pytest
from page_files import alto_xml, image, page_xml, put

from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource, find_pages, find_splits, load_page, read_page
from htrseg.formats.truth import pair_pages


def found(root, *inputs, **options):
    """Each page's name, image and XML, relative to the root."""
    pages = find_pages([root / name for name in inputs or ["."]], **options)
    return [
        (page.name, *(f and f.relative_to(root).as_posix() for f in (page.image, page.xml)))
        for page in pages
    ]


def names(root, *inputs, **options):
    return [name for name, _, _ in found(root, *inputs, **options)]


@pytest.mark.parametrize(
    ("scan", "xml", "name", "collection"),
    [
        ("v/a.png", "v/a.xml", "v/a", "v"),
        ("v/a.PNG", "v/A.XML", "v/a", "v"),
        ("v/a.png", "v/page/a.xml", "v/a", "v"),
        ("v/a.png", "v/ALTO/a.xml", "v/a", "v"),
        ("v/Images/a.png", "v/gt_xml/a.xml", "v/Images/a", "v"),
        ("Images/v/a.png", "gt_xml/v/a.xml", "Images/v/a", "v"),
        ("a.b c.png", "a.b c.xml", "a.b c", "."),
        ("a.png", "a.png.xml", "a", "."),
    ],
)
def test_layouts_pair_from_either_side(tmp_path, scan, xml, name, collection):
    image(tmp_path / scan), page_xml(tmp_path / xml, image_name="unhelpful.png")
    assert found(tmp_path) == [(name, scan, xml)]
    assert find_pages([tmp_path])[0].collection == collection
    assert found(tmp_path, scan)[0][1:] == found(tmp_path, xml)[0][1:] == (scan, xml)


def test_a_transkribus_export_as_it_comes(tmp_path):
    book = tmp_path / "job/17/book"
    image(book / "scan.png")
    page_xml(book / "page/0001_scan.xml", image_name="scan.png")
    put(book / "mets.xml", "<mets/>"), put(book / "metadata.xml", "<trpDocMetadata/>")
    put(book / "._scan.png"), put(book / "Thumbs.db"), put(tmp_path / "__MACOSX/x.png")
    assert found(book) == [("scan", "scan.png", "page/0001_scan.xml")]
    assert names(tmp_path) == ["job/17/book/scan"]


@pytest.mark.parametrize("with_image", [True, False])
def test_page_wins_over_alto(tmp_path, with_image):
    alto_xml(tmp_path / "alto/a.xml"), page_xml(tmp_path / "page/a.xml")
    if with_image:
        image(tmp_path / "a.png")
    assert found(tmp_path) == [("a", "a.png" if with_image else None, "page/a.xml")]


def test_named_xml_wins_over_what_lies_near(tmp_path):
    image(tmp_path / "a.png"), alto_xml(tmp_path / "alto/a.xml"), page_xml(tmp_path / "page/a.xml")
    assert found(tmp_path, "alto") == [("a", "a.png", "alto/a.xml")]


def test_afresh_drops_xml_only_where_the_image_is_given(tmp_path):
    image(tmp_path / "a.png"), page_xml(tmp_path / "a.xml")
    assert found(tmp_path, afresh=True) == [("a", "a.png", None)]
    assert found(tmp_path, "a.png", "a.xml", afresh=True) == [("a", "a.png", None)]
    assert found(tmp_path, "a.xml", afresh=True) == [("a", "a.png", "a.xml")]


def test_clashing_stems_keep_their_extension_and_the_xml_says_whose_it_is(tmp_path):
    image(tmp_path / "a.jpg"), image(tmp_path / "a.tif")
    page_xml(tmp_path / "a.xml", image_name=r"C:\scans\a.tif")
    assert found(tmp_path) == [("a.jpg", "a.jpg", None), ("a.tif", "a.tif", "a.xml")]


def test_several_inputs_are_told_apart(tmp_path):
    for path in ("x/scans/1.png", "y/scans/1.png", "y/other/2.png"):
        image(tmp_path / path)
    assert names(tmp_path, "x", "y/other") == ["other/2", "x/scans/1"]
    assert names(tmp_path, "x/scans", "y/scans") == ["x/scans/1", "y/scans/1"]
    assert names(tmp_path, "x/scans/1.png", "y/other/2.png") == ["1", "2"]
    assert names(tmp_path, "x/scans/1.png", "y/scans/1.png") == ["x/scans/1", "y/scans/1"]
    assert names(tmp_path, "x", "x", "x/scans/1.png") == ["scans/1"]


@pytest.mark.parametrize("seed", range(10))
def test_every_image_is_one_page_with_a_name_of_its_own(tmp_path, seed):
    pick = random.Random(seed).choice
    folders, stems = ["x", "y", "x/x", "y/x", "x/Images"], ["a", "A", "a.jpg", "a~2", "b"]
    for _ in range(25):
        put(tmp_path / pick(folders) / (pick(stems) + pick([".jpg", ".JPG", ".png"])))
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    pages = find_pages([pick(files), pick(files), tmp_path / "x", tmp_path / "y"])
    assert sorted(page.image for page in pages) == files
    assert len({page.name.lower() for page in pages}) == len(files)


def test_a_list_may_name_files_that_are_missing(tmp_path):
    image(tmp_path / "ä 1.png")
    listing = put(tmp_path / "list.txt", f"\ufeffä 1.png\r\n\r\n{tmp_path / 'gone.png'}\r\n")
    assert [page.name for page in find_pages([Path(f"@{listing}")])] == ["gone", "ä 1"]


def test_masks_the_output_folder_and_loops_are_not_searched(tmp_path):
    image(tmp_path / "images/a.png"), image(tmp_path / "gt/a.png"), image(tmp_path / "out/b.png")
    (tmp_path / "images/again").symlink_to(tmp_path)
    assert names(tmp_path, exclude=tmp_path / "out") == ["images/a"]


def test_images_elsewhere_are_told_apart_by_folder(tmp_path):
    image(tmp_path / "scans/v1/a.png"), image(tmp_path / "scans/v2/a.png")
    page_xml(tmp_path / "xml/v2/a.xml"), page_xml(tmp_path / "xml/v3/a.xml")
    assert found(tmp_path, "xml", images=tmp_path / "scans") == [
        ("v2/a", "scans/v2/a.png", "xml/v2/a.xml"),
        ("v3/a", None, "xml/v3/a.xml"),
    ]


def test_an_emptied_xml_file_stays_a_page_so_that_it_is_reported(tmp_path):
    put(tmp_path / "a.xml")
    with pytest.raises(InputError, match=r"a\.xml: not well-formed"):
        read_page(find_pages([tmp_path])[0])


def test_each_page_of_an_alto_volume_is_a_page(tmp_path):
    alto_xml(tmp_path / "book.xml", ["one", "two"])
    texts = {page.name: read_page(page).text for page in find_pages([tmp_path])}
    assert texts == {"book_0001": "one", "book_0002": "two"}


@pytest.mark.parametrize(
    ("name", "message"),
    [("nothing", "no such file"), ("@nothing", "list of files"), (".", "no im")],
)
def test_no_usable_input(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        find_pages([Path(name)])


def test_each_folder_is_listed_a_fixed_number_of_times(tmp_path, monkeypatch):
    for n in range(40):
        put(tmp_path / f"{n}.png"), page_xml(tmp_path / f"page/{n}.xml")
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert len(find_pages([tmp_path])) == 40
    assert len(listed) <= 4


def test_loading_fits_the_xml_to_its_image(tmp_path):
    image(tmp_path / "a.png", (400, 200)), page_xml(tmp_path / "a.xml")
    page, pixels = load_page(pickle.loads(pickle.dumps(find_pages([tmp_path])[0])))
    assert pixels.grey.shape == (page.height, page.width) == (200, 400)
    assert page.lines[0].polygon[2].tolist() == [380, 60]


def test_splits(tmp_path):
    put(tmp_path / "Train/a"), put(tmp_path / "val/a"), put(tmp_path / "test")
    assert find_splits(tmp_path) == {"train": tmp_path / "Train", "val": tmp_path / "val"}


def test_predictions_pair_by_path_or_by_a_unique_stem():
    truth = [PageSource(name=name) for name in ("x/1", "y/1", "x/Images/2", "x/3", "y/3")]
    predicted = [PageSource(name=name) for name in ("y/1", "2", "3")]
    partners = [pair.predicted and pair.predicted.name for pair in pair_pages(truth, predicted)]
    assert partners == [None, "y/1", "2", None, None]
