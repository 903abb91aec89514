import gzip
import json
import shutil

import pytest
from page_files import image, page_xml, put
from program import call

import htrseg
from htrseg.batch import merging
from htrseg.formats import hiertext, read_pages
from htrseg.formats.inputs import find_pages, load_page
from htrseg.training.recipe import Recipe
from htrseg.training.split import find_split


def shape(x0, y0, x1, y1, text="", legible=True):
    vertices = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
    return {"vertices": vertices, "text": text, "legible": legible}


def annotation(name):
    read = [shape(10, 10, 90, 30, "Grüß"), shape(110, 10, 190, 30, "dich")]
    blotted = [shape(10, 50, 90, 70, "half"), shape(110, 50, 190, 70, legible=False)]
    lines = [
        shape(10, 10, 190, 30, "Grüß dich") | {"words": read},
        shape(10, 50, 190, 70, "half", legible=False) | {"words": blotted},
    ]
    paragraphs = [
        shape(10, 10, 190, 70) | {"lines": lines},
        shape(10, 80, 190, 95, legible=False) | {"lines": []},
    ]
    return {"image_id": name, "image_width": 200, "image_height": 100, "paragraphs": paragraphs}


def truth_file(path, *names, encoding="utf-8"):
    document = {"info": {"version": "v1.0"}, "annotations": [*map(annotation, names)]}
    data = json.dumps(document, ensure_ascii=False, indent=2).encode(encoding)
    put(path).write_bytes(gzip.compress(data) if path.suffix.lower() == ".gz" else data)
    return path


def ids(file):
    return [entry["image_id"] for entry in json.loads(file.read_text())["annotations"]]


def merge(inputs, output, *options):
    return call("convert", inputs, "-o", output, "-f", "hiertext", *options)


@pytest.fixture
def published(tmp_path):
    root = tmp_path / "set"
    for split, names in {"train": "ab", "validation": "c", "test": "d"}.items():
        truth_file(root / f"gt/{split}.jsonl.gz", *names)
        for name in names:
            image(root / f"{split}/{name}.jpg")
    return root


@pytest.fixture
def pages(tmp_path):
    for name in ("x/a", "x/b", "y/a"):
        page_xml(tmp_path / f"in/{name}.xml")
        image(tmp_path / f"in/{name}.png")
    return tmp_path / "in"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "t.jsonl.gz", "T.JSON.GZ"])
def test_it_is_read_however_it_was_saved(tmp_path, name, encoding):
    truth_file(tmp_path / name, "a", "b.1", encoding=encoding)
    image(tmp_path / "b.1.jpg", (400, 200))
    first, second = find_pages([tmp_path])
    page = load_page(second)[0]
    assert (first.name, first.image, second.name) == ("a", None, "b.1")
    assert [(line.text, line.legible) for line in page.lines] == [("Grüß dich", True), ("", False)]
    assert page.lines[0].words[1].polygon[0].tolist() == [220, 20]


def test_one_image_a_line_is_read_too(tmp_path):
    file = put(tmp_path / "t.jsonl", "".join(json.dumps(annotation(n)) + "\r\n" for n in "ab"))
    assert len(read_pages(file)) == 2
    with pytest.raises(htrseg.InputError, match="first of 2"):
        htrseg.write(htrseg.read(file), tmp_path / "u.json")


def test_the_published_layout_trains_and_is_parsed_once(published, tmp_path, monkeypatch):
    parsed, read = [], hiertext.read_entries
    monkeypatch.setattr(hiertext, "read_entries", lambda f: parsed.append(f.name) or read(f))
    recipe, needs = Recipe.model_construct(), frozenset({"lines"})
    split = find_split([published], [], tmp_path / "run", needs, recipe, htrseg.Observer())
    assert [page.image.name for page in split.train + split.val] == ["a.jpg", "b.jpg", "c.jpg"]
    assert all(len(load_page(page)[0].lines) == 2 for page in split.pages)
    assert parsed == ["train.jsonl.gz", "validation.jsonl.gz"]


def test_scoring_asks_which_split_and_a_folder_of_images_finds_its_truth(published):
    test = truth_file(published.parent / "predictions.json", "d")
    with pytest.raises(htrseg.InputError, match="several splits"):
        htrseg.evaluate(published, test)
    assert htrseg.evaluate(published / "test", test, metric="pq").total.word.found == 3
    faults = htrseg.check(published).faults  # The blank images are all alike.
    assert [(fault.kind, fault.file[-7:]) for fault in faults] == [
        ("duplicate", f"image {name}") for name in "abc"
    ]


def test_illegible_lines_are_neither_taught_nor_scored(published, tmp_path):
    truth = published / "gt/test.jsonl.gz"
    lines = [((10, 10, 190, 30), "Grüß dich"), ((10, 50, 190, 70), "anything")]
    predicted = page_xml(tmp_path / "out/d.xml", lines)
    counts = htrseg.evaluate(truth, predicted).total
    assert (counts.truth, counts.predicted, counts.f1) == (1, 1, 1)
    counts = htrseg.cer(truth, predicted).total
    assert (counts.characters, counts.edits) == (9, 0)
    htrseg.convert(truth, tmp_path / "other", formats=["page", "json"])
    assert htrseg.read(tmp_path / "other/d.xml").text == "Grüß dich\n"
    assert not htrseg.read(tmp_path / "other/d.json").lines[1].legible


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"annotations": [{"image_id": "a", "paragraphs": [', "not valid JSON"),
        (b'{"annotations": [{"paragraphs": []}]}', 'no "image_id"'),
        (b'{"image_id": "a", "paragraphs": []}' * 2, "a is in it 2 times"),
        (gzip.compress(json.dumps(annotation("a")).encode())[:-30], "cut-off gzip"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, cause):
    (file := tmp_path / "p.jsonl.gz").write_bytes(content)
    with pytest.raises(htrseg.InputError, match=cause):
        htrseg.evaluate(truth_file(tmp_path / "t.json", "a"), file, metric="pq")


def test_a_broken_image_costs_one_page_and_no_id_leads_outside(tmp_path):
    broken = {"image_id": "bad", "paragraphs": [{"vertices": [1, 2, 3]}]}
    file = put(tmp_path / "t.json", json.dumps({"annotations": [broken, annotation("/../../up")]}))
    report = htrseg.convert(file, tmp_path / "deep/out", formats="page")
    assert 'image bad: "vertices" must be' in report.failures[0].cause
    assert [*tmp_path.rglob("*.xml")] == [tmp_path / "deep/out/up.xml"]


def test_two_files_for_one_image_are_not_chosen_between(tmp_path):
    files = [truth_file(tmp_path / name, "a") for name in ("gt.json", "mine.json")]
    with pytest.raises(htrseg.InputError, match="name the file"):
        htrseg.check(tmp_path)
    assert htrseg.evaluate(tmp_path, files[1]).total.f1 == 1


@pytest.mark.parametrize("format", ["hiertext", "hiertext-gz"])
def test_truth_survives_being_written(tmp_path, format):
    htrseg.convert(truth_file(tmp_path / "t.json", "a"), tmp_path / "out", formats=format)
    (file,) = (tmp_path / "out").glob("hiertext.*")
    text = gzip.decompress(file.read_bytes()) if format == "hiertext-gz" else file.read_bytes()
    for paragraph in json.loads(text)["annotations"][0]["paragraphs"]:
        assert paragraph["lines"] and all(line["words"] for line in paragraph["lines"])
    page = htrseg.read(file)
    assert [(r.legible, len(r.lines)) for r in page.regions] == [(True, 2), (False, 0)]
    assert [word.text for line in page.lines for word in line.words] == ["Grüß", "dich", "half", ""]


def test_shards_make_the_file_of_one_run_which_is_input_again(pages, tmp_path):
    whole, parts = tmp_path / "whole/hiertext.json", tmp_path / "parts/hiertext.json"
    merge(pages, whole.parent, "-f", "json")
    for shard in ("2/2", "1/2"):
        merge(pages, parts.parent, "--shard", shard)
    assert whole.read_bytes() == parts.read_bytes()
    assert ids(whole) == ["x/a", "b", "y/a"]
    line = json.loads(whole.read_text())["annotations"][0]["paragraphs"][0]["lines"][0]
    assert [(word["text"], str(word["vertices"][0])) for word in line["words"]] == [
        ("abc", "[10, 10]")
    ]
    for output in (whole.parent, parts.parent):
        assert {page.image for page in find_pages([output])} == {*pages.rglob("*.png")}
        assert len(find_pages([output])) == 3
    for image_file in [*pages.rglob("*.png")]:
        image_file.unlink()
    for truth, predicted in ((pages, parts), (parts, pages)):
        counts = htrseg.evaluate(truth, predicted, metric="pq").total
        assert (counts.word.pq, counts.line.pq, counts.line.found) == (None, 1, 6)


def test_a_shard_that_finishes_during_anothers_merge_is_not_lost(pages, tmp_path, monkeypatch):
    def overtaken(path):
        monkeypatch.undo()
        htrseg.convert(pages, path.parent, formats="hiertext", options=htrseg.Options(shard=(2, 2)))
        return merging.draft_of(path)

    monkeypatch.setattr(merging, "draft_of", overtaken)
    merge(pages, tmp_path / "out", "--shard", "1/2")
    assert len(ids(tmp_path / "out/hiertext.json")) == 3


def test_a_rerun_continues_and_keeps_corrections(pages, tmp_path):
    out, file = tmp_path / "out", tmp_path / "out/hiertext.json"
    merge(pages, out)
    first, written = file.read_text(), file.stat().st_mtime_ns
    assert "3 skipped" in merge(pages, out).stdout
    assert file.stat().st_mtime_ns == written
    file.unlink()
    merge(pages, out)
    assert file.read_text() == first
    assert "earlier runs" in merge(page_xml(tmp_path / "new.xml"), out).stderr
    assert len(ids(file)) == 4

    file.write_text(corrected := file.read_text().replace("abc", "abd"))
    assert "Kept the corrections" in merge(pages, out).stderr
    page_xml(pages / "late.xml")
    with pytest.raises(htrseg.InputError, match="was changed since"):
        htrseg.convert(pages, out, formats="hiertext")
    assert file.read_text() == corrected
    merge(pages, out, "--overwrite")
    assert len(ids(file)) == 5


def test_a_file_that_is_not_ours_is_kept(pages, tmp_path):
    file = truth_file(tmp_path / "out/hiertext.json", "mine")
    for given, reason in ((pages, "was not written by htrseg"), (file, "is an input")):
        with pytest.raises(htrseg.InputError, match=reason):
            htrseg.convert(given, file.parent, formats="hiertext")
    assert ids(file) == ["mine"]


def test_segments_are_known_as_our_own_output(sample, tmp_path):
    scan = shutil.copy(min((sample / "val").glob("*.jpg")), tmp_path / "scan.jpg")
    call("segment", scan, "-o", tmp_path / "out", "-f", "hiertext", "--workers", 1)
    assert ids(tmp_path / "out/hiertext.json") == ["scan"]
    assert "uncorrected" in {fault.kind for fault in htrseg.check(tmp_path / "out").faults}
