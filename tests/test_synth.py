import json
from collections import Counter

import cv2
import numpy as np
import pytest
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image, ImageDraw, ImageFont
from program import call

import htrseg
from htrseg.api.synthesis import synth_settings
from htrseg.formats import questions
from htrseg.formats.masks import find_masks
from htrseg.geometry import box_outline
from htrseg.imaging import load_image
from htrseg.page import Glyph, Line, Page, Region, Word
from htrseg.raster import fill
from htrseg.synth.asking import annotate, ask
from htrseg.synth.fonts import BUNDLED, Font
from htrseg.synth.writing import Pen, paint, set_line, write

ALONE = htrseg.Options(workers=1)
SMALL = {"height": [500, 600], "x_height": [7, 9]}


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    """A font of rectangles, 1000 units to the em. `c` is blank, and `d` is the box."""
    boxes = {".notdef": (0, 0, 300, 900), "a": (100, 0, 500, 400), "b": (0, -200, 300, 700)}
    boxes |= {"c": None, "d": boxes[".notdef"], "ab": (0, 0, 50, 50), "bar": (-500, 500, -100, 600)}
    glyphs = {}
    for name, box in boxes.items():
        pen = TTGlyphPen(None)
        if box:
            first, *others = map(tuple, box_outline(*box))
            pen.moveTo(first)
            for corner in others:
                pen.lineTo(corner)
            pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(boxes))
    font.setupCharacterMap({**{ord(c): c for c in "abcd"}, 0x304: "bar", 0xF1AC: "a", 0x5D0: "a"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(
        {n: (600 * (n != "bar"), b[0] if b else 0) for n, b in boxes.items()}
    )
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": "Blocks", "styleName": "Regular"})
    font.addOpenTypeFeatures(
        "feature kern {pos a b -150;} kern; feature liga {sub a b by ab;} liga;"
        "feature calt {sub b b by ab;} calt; markClass bar <anchor 0 0> @top;"
        "feature mark {pos base a <anchor 600 0> mark @top;} mark;"
    )
    font.save(path := tmp_path_factory.mktemp("font") / "blocks.ttf")
    return path


def set_word(font, text, size=100, place=lambda points: points + np.array([10, 100])):
    pen = Pen(Font(font), size, (0, 0, 0))
    word = write(pen.font.shape(text), pen, np.random.default_rng(0))
    return set_line([word], [0], pen, place, None)


def test_boxes_are_kerned_and_tight_and_ligatures_are_off(blocks):
    line = set_word(blocks, "ab")
    a, b = line.truth.words[0].glyphs
    assert a.polygon == pytest.approx(box_outline(10, 60, 50, 100))
    assert b.polygon == pytest.approx(box_outline(45, 30, 75, 120))  # 600 - 150 - 100 units on
    assert line.truth.words[0].polygon == pytest.approx(box_outline(10, 30, 75, 120))
    expected = np.zeros((130, 90))
    expected[60:100, 10:50] = expected[30:120, 45:75] = 255
    assert np.array_equal(paint([line], 90, 130)[..., 3], expected)


def test_corners_turn_with_the_text(blocks):
    upwards = set_word(blocks, "a", place=lambda points: points[:, ::-1] * (1, -1) + 100)
    corners = np.array([[60, 100], [60, 60], [100, 60], [100, 100]])
    assert upwards.truth.words[0].glyphs[0].polygon == pytest.approx(corners)


def test_a_mark_belongs_to_its_letter_and_joined_letters_are_parted(blocks):
    glyphs = set_word(blocks, "a\u0304bb").truth.words[0].glyphs
    assert [glyph.text for glyph in glyphs] == ["a\u0304", "b", "b"]
    assert glyphs[0].polygon == pytest.approx(box_outline(10, 40, 50, 100))
    assert glyphs[2].polygon - glyphs[1].polygon == pytest.approx(np.tile((60, 0), (4, 1)))


def test_what_a_font_lacks_is_never_drawn(blocks, tmp_path):
    font = Font(blocks)
    assert [c for c in "abcde\uf1ac\u05d0" if font.draws(c)] == ["a", "b", "\uf1ac"]
    (tmp_path / "text.txt").write_text("ab ac ba ad aab ae", "utf-16")
    how = {"fonts": blocks, "count": 1, "options": ALONE}
    htrseg.synthesize(tmp_path / "p", text=tmp_path / "text.txt", changes=SMALL, **how)
    htrseg.synthesize(tmp_path / "s", style="strings", **how)
    for file in ("p/page/page_00000.xml", "s/page/sample_00000.xml"):
        assert set(htrseg.read(tmp_path / file).text) - {" ", "\n"} == {"a", "b"}


def test_the_ink_agrees_with_freetype():
    file, text = BUNDLED / "JunicodeTwoBeta-Regular.otf", "AVTog"
    image = Image.new("L", (800, 300))
    ImageDraw.Draw(image).text((30, 200), text, 255, ImageFont.truetype(file, 200), anchor="ls")
    theirs = np.asarray(image) > 127
    origin = np.array([theirs.any(0).argmax(), 200])
    ours = (
        paint([set_word(file, text, 200, lambda points: points + origin)], 800, 300)[..., 3] > 127
    )
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.05)
    assert (ours.any(1) != theirs.any(1)).sum() <= 2


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    everything = dict.fromkeys(("columns", "marginalia", "glosses", "tables", "curved"), 0.7)
    assert (
        len(htrseg.synthesize(folder, count=6, changes=SMALL | everything, options=ALONE).done) == 6
    )
    return folder


def test_pages_are_training_data(pages):
    assert htrseg.check(pages, options=ALONE).faults == []
    assert [mask.image.stem for mask in find_masks([pages])] == [f"page_0000{n}" for n in range(6)]
    kinds = {region.kind for xml in pages.glob("page/*") for region in htrseg.read(xml).regions}
    assert kinds >= {"paragraph", "heading", "marginalia", "gloss", "cell", "page-number"}


@pytest.mark.parametrize("number", range(6))
def test_the_truth_of_a_page_fits_its_ink(pages, number):
    page = htrseg.read(pages / f"page/page_0000{number}.xml")
    ink = load_image(pages / f"gt/page_0000{number}.png") > 0
    words = [word for line in page.lines for word in line.words]
    glyphs = [glyph for word in words for glyph in word.glyphs]
    for level in (page.regions, page.lines, words, glyphs):
        inside = cv2.dilate(fill(np.zeros(ink.shape, np.uint8), [e.polygon for e in level]), None)
        assert not (ink & (inside == 0)).any()
    far = cv2.distanceTransform((~ink).view(np.uint8), cv2.DIST_L2, 3)
    centres = np.array([glyph.polygon.mean(0) for glyph in glyphs]).astype(int)
    assert np.median(far[centres[:, 1], centres[:, 0]]) < 2
    assert all(word.text == "".join(glyph.text for glyph in word.glyphs) for word in words)
    assert all(line.text == " ".join(word.text for word in line.words) for line in page.lines)
    scan = load_image(pages / f"images/page_0000{number}.jpg")
    assert scan[ink].mean() < scan[~ink].mean() - 20


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.glob("[!.]*/*")} | {
        p.name: p.read_bytes() for p in folder.glob("*.jsonl")
    }


@pytest.mark.parametrize(("style", "changes"), [("pages", SMALL), ("strings", {})])
def test_workers_and_shards_change_nothing_but_the_seed_does(tmp_path, style, changes):
    def made(name, seed=1, **options):
        options = htrseg.Options(**{"workers": 1} | options)
        htrseg.synthesize(
            tmp_path / name, style=style, count=2, seed=seed, changes=changes, options=options
        )
        return contents(tmp_path / name)

    alone = made("alone")
    made("shards", shard=(2, 2))
    assert alone == made("shards", shard=(1, 2)) == made("workers", workers=2)
    assert not set(alone.values()) & set(made("other", seed=2).values())


@pytest.fixture(scope="module")
def strings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strings")
    assert call("synth", "--style", "strings", "-o", folder, "--count", 8).exit_code == 0
    return folder


def test_strings_are_the_published_set(strings):
    rows = [json.loads(row) for row in (strings / "qa_samples.jsonl").read_text().splitlines()]
    assert {tuple(row) for row in rows} == {("image", "question", "answer")}
    assert max(Counter(row["image"] for row in rows).values()) == 100
    assert load_image(strings / "images/sample_00007.png", "RGB").shape == (480, 640, 3)
    values = json.loads((strings / "annotations/sample_00000.json").read_text())
    assert list(values["items"][0]) == ["text", "center", "bbox", "obb", "char_centers"]
    lengths = [len(item["text"]) for item in values["items"]]
    assert len(values["substrings"]) == sum(n * (n + 1) // 2 for n in lengths)
    assert htrseg.check(strings, options=ALONE).faults == []


def test_every_answer_follows_from_the_xml(strings):
    seen, size = Counter(), (640, 480)
    truth = {f"{xml.stem}.png": htrseg.read(xml) for xml in strings.glob("page/*")}
    for sample in questions.read_samples(strings):
        question = questions.parse_question(sample.question)
        words = [line.words[0] for line in truth[sample.image].lines]
        if question.kind == "what text on point":
            point = shapely.Point(question.point(size))
            glyphs = [g for word in words for g in word.glyphs]
            away = [(shapely.Polygon(g.polygon).distance(point), g.text) for g in glyphs]
            if sample.answer == "None":
                assert not any(shapely.Polygon(w.polygon).buffer(-1).contains(point) for w in words)
            else:
                assert sample.answer in {text for distance, text in away if distance < 1}
            seen["off" if sample.answer == "None" else "on"] += 1
            continue
        text = question.subject
        starts = [(w, n) for w in words for n in range(len(w.text)) if w.text.startswith(text, n)]
        runs = [word.glyphs[n : n + len(text)] for word, n in starts]
        if question.kind == "detect":
            assert len(questions.parse_boxes(sample.answer, size)) == len(runs)
        else:
            points = questions.parse_points(sample.answer, size)
            assert len(points) == len(runs) * len(text)
            for glyph in (glyph for run in runs for glyph in run):
                assert np.hypot(*(points - glyph.polygon.mean(0)).T).min() < 1.2
        parts = {w.text[a:b] for w in words for b in range(11) for a in range(b)} - {""}
        seen[
            "present" if runs else "near" if questions.is_near_miss(text, parts) else "absent"
        ] += 1
    assert len(seen) == 5
    assert min(seen.values()) > seen.total() / 10


def test_questions_about_a_real_kind_of_page():
    """It has a ligature, a line without glyphs, and a letter that is too frequent to list."""
    glyphs = [Glyph(text="ſt", polygon=box_outline(0, 0, 20, 10))]
    glyphs += [Glyph(text="e", polygon=box_outline(x, 2, x + 5, 10)) for x in range(20, 95, 5)]
    located = Line(text="ſt" + "e" * 15, words=[Word(glyphs=glyphs)])
    vague = Line(text="tx", polygon=box_outline(0, 10, 100, 90))
    page = Page(regions=[Region(lines=[located, vague])])
    settings = synth_settings("strings", changes={"questions": 1000, "absent_characters": 99})
    samples = ask(page, annotate(page), (100, 100), settings, np.random.default_rng(0))
    answers = {sample.question: sample.answer for sample in samples}
    assert answers["points out ſt"] == "<loc_50><loc_50><sep><loc_150><loc_50>"
    assert answers["detect y"] == "None"
    assert not answers.keys() & {"detect t", "detect x", "detect e"}
    assert answers["points out e"].count("<sep>") == 14
    off = [q for q, answer in answers.items() if "point <" in q and answer == "None"]
    assert len(off) == 17
    assert not any(10 < questions.decode_points(q, (100, 100))[0, 1] < 90 for q in off)


def test_questions_from_pages(pages, tmp_path):
    assert (
        call("synth", "--style", "strings", "--from", pages, "-o", tmp_path, "--count", 1).exit_code
        == 0
    )
    (image,) = {sample.image for sample in questions.read_samples(tmp_path)}
    assert (
        questions.find_image(tmp_path, image).read_bytes()
        == (pages / "images" / image).read_bytes()
    )


def test_a_rerun_continues_and_keeps_what_is_not_its_own(tmp_path):
    def run(*more):
        return call("synth", "--style", "strings", "-o", tmp_path, "--count", *more)

    (file := tmp_path / "qa_samples.jsonl").write_text("mine")
    assert "not written by htrseg" in run(1).stderr
    assert not (tmp_path / "images").exists()
    assert run(1, "--overwrite").exit_code == 0
    assert "1 skipped" in run(2).stdout
    assert len({sample.image for sample in questions.read_samples(file)}) == 2
    file.write_text("corrected")
    assert (run(2).exit_code, run(3).exit_code, file.read_text()) == (0, 2, "corrected")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--count 0", "--count is from 1"),
        ("--set colums=1", "colums is no key"),
        ("--set height=[900,500]", "smaller number comes first"),
        ("--fonts nowhere", "no such font"),
        ("--fonts latin.txt", "not a TrueType"),
        ("--text latin.txt", "not UTF-8"),
        ("--text chinese.txt", "no font draws"),
        ("--settings chinese.txt", "key: value"),
        ("--from .", "--style strings"),
        ("--style strings --set alphabet=漢", "no character of the alphabet"),
        ("--style strings --set size=[400,400] --set length=[9,9]", "no string fits"),
    ],
)
def test_wrong_calls(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latin.txt").write_text("déjà", "latin-1")
    (tmp_path / "chinese.txt").write_text("漢字", "utf-8")
    result = call("synth", "-o", "out", "--count", 1, *arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
