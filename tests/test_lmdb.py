import io

import lmdb
import numpy as np
import pytest
from page_files import image, page_xml, put
from PIL import Image
from program import call

import htrseg
from htrseg.api import line_export
from htrseg.crops import cut_lines
from htrseg.formats import line_database
from htrseg.formats.model_file import read_model
from htrseg.page import Line


def contents(folder):
    with lmdb.open(str(folder), readonly=True) as database, database.begin() as transaction:
        return {key.decode(): value for key, value in transaction.cursor()}


@pytest.fixture
def pages(tmp_path):
    lines = [((10, 10, 190, 30), "é b"), ((10, 50, 190, 70), ""), ((900, 0, 990, 9), "far")]
    for name in ("x/p.1", "y/p.1"):
        image(tmp_path / f"pages/{name}.png")
        page_xml(tmp_path / f"pages/{name}.xml", lines)
    return tmp_path / "pages"


def test_the_published_keys_and_what_was_skipped(pages, tmp_path):
    result = call("lmdb", pages, "-o", tmp_path / "db", "--crop", "box")
    assert "2 lines without text" in result.stderr and "2 lines that mark no" in result.stderr
    stored = contents(tmp_path / "db")
    assert stored["num-samples"] == b"2" and stored["label-p.1_0001~2"] == "é b".encode()
    assert Image.open(io.BytesIO(stored["image-p.1_0001"])).size == (180, 20)
    assert (tmp_path / "db/charset.txt").read_text("utf-8") == " \nb\né\n"

    assert "--overwrite" in call("lmdb", pages, "-o", tmp_path / "db").stderr
    call("lmdb", pages, "-o", tmp_path / "db", "--keys", "index", "--overwrite")
    assert [key for key in contents(tmp_path / "db") if "image" in key] == [
        "image-000000001",
        "image-000000002",
    ]
    assert "other things" in call("lmdb", pages, "-o", tmp_path, "--overwrite").stderr


def test_a_stopped_export_leaves_the_old_database(pages, tmp_path, monkeypatch):
    htrseg.lmdb(pages, tmp_path / "db")
    before = contents(tmp_path / "db")

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(line_export, "serialize_charset", stop)
    for folder in ("db", "new"):
        with pytest.raises(KeyboardInterrupt):
            htrseg.lmdb(
                pages, tmp_path / folder, keys="index", options=htrseg.Options(overwrite=True)
            )
    assert contents(tmp_path / "db") == before and not (tmp_path / "new").exists()


def test_line_images_go_in_unchanged_and_the_map_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(line_database, "_FIRST_MAP", 2**15)
    noise = np.random.default_rng(0).integers(0, 255, (60, 2000), np.uint8)
    for name in "abcd":
        Image.fromarray(noise).save(image(tmp_path / f"lines/{name}.png"))
    (tmp_path / "lines/a.gt.txt").write_bytes(b"\xef\xbb\xbf one \r\n")
    put(tmp_path / "lines/b.txt", "\n")
    (tmp_path / "lines/c.txt").write_bytes(b"caf\xe9")
    export = htrseg.lmdb(tmp_path / "lines", tmp_path / "db")
    stored = contents(tmp_path / "db")
    assert (
        stored["image-a"] == (tmp_path / "lines/a.png").read_bytes() and stored["label-a"] == b"one"
    )
    assert +export.skipped == {"lines without text": 1, "line images without a text file": 1}
    assert "c.txt: this is not UTF-8" in export.failures[0].cause


def test_a_masked_cut_hides_the_neighbours():
    page = np.full((40, 40), 200, np.uint8)
    page[12, 12] = page[28, 28] = 0
    triangle = Line(polygon=np.array([[10.0, 10], [30, 10], [10, 30]]))
    (box,), (masked,) = (cut_lines(page, [triangle], kind) for kind in ("box", "masked"))
    assert np.array_equal(box, page[10:30, 10:30])
    assert np.argwhere(masked != 200).tolist() == [[2, 2]]


@pytest.mark.parametrize(("crop", "keys"), [("straightened", "stem"), ("masked", "index")])
def test_a_model_reads_pages_as_its_database_was_cut(crop, keys, sample, tmp_path):
    export = htrseg.lmdb(sample, tmp_path / "db", crop=crop, keys=keys)
    assert [folder.name for folder in export.lines] == ["train", "val"]
    changes = ["data.batch_pixels=1000", "validations=1"]
    run = htrseg.train(
        "text", data=tmp_path / "db", output=tmp_path / "run", epochs=0.1, changes=changes
    )
    assert read_model(run.model).settings["crop"] == crop
    read = htrseg.recognize(sample / "val/p4.xml", recognizer=run.model, replace_text=True)
    truth = htrseg.read(sample / "val/p4.xml")
    assert htrseg.metrics.count_text(truth, read).cer == pytest.approx(run.best, abs=0.03)
    first = read.lines[0]
    assert abs(first.words[0].polygon.min(0) - first.polygon.min(0)).max() < 25
    with pytest.raises(htrseg.InputError, match="training pages too"):
        htrseg.train(
            "crnn-small", data=tmp_path / "db/val", val=sample / "val", output=tmp_path / "x"
        )


def test_anothers_database_trains_and_a_cut_off_one_is_refused(tmp_path):
    with lmdb.open(str(tmp_path / "db")) as database, database.begin(write=True) as transaction:
        for number in range(6):
            line = image(tmp_path / "line.png", (90 + number, 30)).read_bytes()
            transaction.put(b"image-%09d" % number, line)
            transaction.put(b"label-%09d" % number, b"ab")
    run = htrseg.train("crnn-small", data=tmp_path / "db", output=tmp_path / "run", epochs=1)
    assert read_model(run.model).settings.items() >= {"crop": "box", "alphabet": " ab"}.items()
    data = tmp_path / "db/data.mdb"
    data.write_bytes(data.read_bytes()[:-4096])
    with pytest.raises(htrseg.InputError, match="cut off"):
        htrseg.train("text", data=tmp_path / "db", output=tmp_path / "other")
