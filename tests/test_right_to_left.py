"""Right-to-left text, from truth to output. In these tests A to G stand for Hebrew letters."""

import random
import shutil
import subprocess
import sys
from types import SimpleNamespace

import made_up_reader
import numpy as np
import pypdfium2 as pdfium
import pytest
from bidi import get_display
from lxml import etree
from made_up_reader import WIDTH, Sheet, line_at, slots_of
from page_files import image

from htrseg import Page, Region
from htrseg.api.steps import LoadedSteps, Steps
from htrseg.characters import characters_of
from htrseg.crops import Band
from htrseg.direction import in_ink_order, in_logical_order, logical_order, runs_leftwards
from htrseg.formats import read, serialize
from htrseg.geometry import bounds, box_outline
from htrseg.metrics import compare_texts
from htrseg.models.ctc import with_classes
from htrseg.models.slots import Reading, reading
from htrseg.models.text.task import _label
from htrseg.page import Glyph, Word
from htrseg.pipeline.align import align_lines, align_text
from htrseg.pipeline.ground import Read, Written
from htrseg.pipeline.transcribe import WithGlyphs
from htrseg.ribbon import ribbons

QAMATS, RLM = "\u05b8", "\u200f"
VERSES = [
    "בראשית ברא אלהים את השמים ואת הארץ",
    "והארץ היתה תהו ובהו וחשך על פני תהום",
    "ויאמר אלהים (פרק 12) יהי lux ויהי אור",
    "ויקרא לאור יום ולחשך קרא לילה",
]
INKS = [verse[::-1] for verse in VERSES]
INKS[2] = INKS[2].replace("21", "12").replace("xul", "lux").translate(str.maketrans("()", ")("))


def he(text):
    return text.translate(str.maketrans("ABCDEFG^", "אבגדהוז" + QAMATS))


@pytest.fixture(autouse=True)
def hebrew_alphabet(monkeypatch):
    letters = "".join(map(chr, range(0x5D0, 0x5EB)))
    monkeypatch.setattr(made_up_reader, "ALPHABET", f" abclux.()123{letters}{QAMATS}")


def seen(ink, doubts=None):
    return slots_of(ink, ribbons([line_at(0, 100, len(ink))])[0], doubts=doubts)


def cells(outline):
    left, _, right, _ = bounds(outline)
    return round(left / WIDTH), round(right / WIDTH)


@pytest.mark.parametrize(
    ("logical", "ink"),
    [
        ("AB CD.", ".DC BA"),
        ("AB 123", "123 BA"),
        ("AB^C (DE) F", "F (ED) CB^A"),
        ("AB [C", "C] BA"),
        ("AB ms 12 (two) C", "C ms 12 (two) BA"),
        ("see AB CD here.", "see DC BA here."),
        ("عدد 12-34 و 50%", "%50 و 34-12 ددع"),
        ("ܐܒ\u0742ܓ 3.5", "3.5 ܓܒ\u0742ܐ"),
        ("می\u200cشد ۱۲", "۱۲ دش\u200cیم"),
        ("\U00010900\U00010901 12", "12 \U00010901\U00010900"),
        ("plain (text) 12", "plain (text) 12"),
    ],
)
def test_both_orders_by_hand(logical, ink):
    assert in_ink_order(he(logical)) == he(ink)
    assert in_logical_order(he(ink)) == he(logical)


def test_controls_steer_but_have_no_ink():
    assert in_ink_order(he(f"{RLM}A \u2066a b!\u2069 {RLM} B")) == he("B a b! A")
    assert in_ink_order(he("A a b! B")) == he("B !a b A")
    assert in_ink_order("a\u200e b") == "a b"


def test_any_line_is_shown_as_the_library_shows_it_and_read_as_one_that_looks_the_same():
    draw = random.Random(0)
    words = he("AB بت ab 12 ٣٤ (CD) [cd] 3.5 E^F, 1-2 5% x. G AB CD").split()
    for _ in range(500):
        text = " ".join([he("A"), *draw.choices(words, k=draw.randrange(7))])
        ink = in_ink_order(text)
        assert ink == get_display(text, base_dir="R" if runs_leftwards(text) else "L")
        assert sorted(characters_of(in_logical_order(ink))) == sorted(characters_of(text))
        if ink.endswith(he("A")) and runs_leftwards(ink) == runs_leftwards(text):
            assert in_ink_order(in_logical_order(ink)) == ink


def test_any_misreading_is_reordered_without_loss():
    draw = random.Random(0)
    codes = he("AB^^ \t\na1٣()<>\u200c\u200d\u202e\u2067\u2069\u200f\x1c\0\U000e0031\ufe0f")
    for _ in range(2000):
        ink = characters_of("".join(draw.choices(codes, k=draw.randrange(1, 15))))
        assert sorted(place for place, _ in logical_order(ink)) == [*range(len(ink))]


def test_other_text_does_not_import_the_library():
    code = "from htrseg.direction import *; import sys; in_logical_order(in_ink_order('é (1)'))"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'bidi' not in sys.modules"], check=True)


def test_words_and_glyphs_are_read_in_logical_order_with_their_boxes():
    found = reading(seen(he("(DC) 12 B^A")), glyphs=True)
    assert found.text == he("AB^ 12 (CD)")
    assert [cells(word.polygon) for word in found.words] == [(8, 11), (5, 7), (0, 4)]
    glyphs = [(g.text, cells(g.polygon)[0]) for word in found.words for g in word.glyphs]
    texts = he("A B^ 1 2 ( C D )").split()
    assert glyphs == list(zip(texts, [10, 8, 5, 6, 3, 2, 1, 0], strict=True))


def test_glyph_truth_follows_the_labels():
    from htrseg.models.text.extents import true_extents

    line = line_at(0, 100, 7)
    line.text = he(f"A^BC{RLM} 12")
    boxes = {"A^": (60, 70), "BC": (40, 60), "1": (10, 20), "2": (20, 30)}
    glyphs = [Glyph(text=he(t), polygon=box_outline(a, 90, b, 100)) for t, (a, b) in boxes.items()]
    line.words, (ribbon,) = [Word(glyphs=glyphs)], ribbons([line])
    labels = in_ink_order(line.text)
    assert labels == he("12 CBA^")
    extents = true_extents(line, labels, Band(None, ribbon, np.zeros(2)), ribbon, 1)
    np.testing.assert_allclose(extents[:, 0], [10, 20, np.nan, 40, 50, 60, np.nan])


def test_aligning_lines_keeps_their_text():
    sheet = Sheet([(0, 100, INKS[2])])
    (line,) = sheet.candidates(None)
    line.text = RLM + VERSES[2]
    assert align_lines(Page(regions=[Region(lines=[line])]), None, sheet) == []
    assert [word.text for word in line.words] == line.text.split()
    assert line.confidence > 0.9
    (match,) = Written([line], loose=False).find("12)")
    assert cells(match.box) == (INKS[2].index("(12"), INKS[2].index("(12") + 3)


def test_a_text_is_aligned_with_lines_that_cross_the_gutter_or_are_broken():
    rows = [(100, 100, f"{INKS[2]}     {INKS[0]}"), (100, 150, INKS[3])]
    rows += [(520, 125, INKS[1][:15]), (680, 125, INKS[1][16:])]
    page, sheet = Page(), Sheet(rows)
    assert align_text(page, None, "\n".join(VERSES), sheet, sheet) == []
    assert [line.text for line in page.lines] == VERSES
    for line, left in zip(page.lines, (520, 520, 100, 100), strict=True):
        ends = [left, left + WIDTH * len(line.text)]
        np.testing.assert_allclose(line.baseline[[0, -1], 0], ends, atol=26)
        assert bounds(line.words[0].polygon)[2] == pytest.approx(ends[1], abs=1)


def test_text_is_found_even_where_the_reader_doubts():
    page = Read([seen(he("G (FE) 12 DCB^A"), {11: {"": 0.6, he("C"): 0.37}})], loose=False)
    for text, place in {"AB^CD": (10, 15), f"{RLM}D 12": (7, 11), "(EF": (3, 6)}.items():
        assert [cells(match.box) for match in page.find(he(text))] == [place]
    assert page.find(he("EF) A")) == page.find(he("FE")) == page.find("21") == []
    assert page.at(np.array([55, 95])).text == "("


def test_found_columns_go_from_the_right_but_given_ones_stay():
    rows = [(x, 100 + 25 * n, ink) for x in (100, 600) for n, ink in enumerate(INKS)]
    sheet = Sheet(rows)
    sheet.most_lines = None

    def starts(page, texts):
        reader = SimpleNamespace(read=lambda _, lines: [reading(seen(texts)) for _ in lines])
        LoadedSteps(Steps(), sheet, reader if texts else WithGlyphs(sheet), None).apply(page, None)
        return [line.baseline[0, 0] for line in page.lines]

    assert starts(Page(), None) == [600] * 4 + [100] * 4
    assert starts(Page(), "abc") == [100] * 4 + [600] * 4
    given = Page(regions=[Region(lines=sheet.candidates(None))])
    assert starts(given, None) == [100] * 4 + [600] * 4


def test_lines_found_upside_down_are_turned_if_they_then_read_better():
    def read(_, lines):
        upright = [line.baseline[0, 0] < line.baseline[-1, 0] for line in lines]
        return [Reading(*((VERSES[0], 0.9) if up else (he("AB"), 0.5)), []) for up in upright]

    lines = [line_at(100, y, 30) for y in (100, 125, 150)]
    for line in lines[:2]:
        line.baseline = line.baseline[::-1] - (0, 10)
    sheet, page = Sheet([]), Page()
    sheet.candidates, sheet.most_lines = lambda _: lines, None
    LoadedSteps(Steps(), sheet, SimpleNamespace(read=read), None).apply(page, None)
    assert [(line.baseline.tolist(), line.text) for line in page.lines] == [
        ([[100, y], [400, y]], VERSES[0]) for y in (100, 125, 150)
    ]


def page_of(texts, turned=()):
    lines = [line_at(100, 100 + 50 * n, 40) for n in range(len(texts))]
    for number, (line, text) in enumerate(zip(lines, texts, strict=True)):
        line.text, line.baseline = text, line.baseline[:: -1 if number in turned else 1]
    return Page(width=600, height=900, image_name="a.jpg", regions=[Region(lines=lines)])


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("page", [("TextRegion", "right-to-left")]),
        ("page2019", [("TextRegion", "right-to-left"), ("TextLine", "left-to-right")]),
        ("alto", [("TextBlock", "rtl"), ("TextLine", "ltr")]),
    ],
)
def test_directions_are_declared(format, expected):
    def declared(texts):
        root = etree.fromstring(serialize(page_of(texts), format))
        values = root.xpath("//@readingDirection | //@BASEDIRECTION")
        return [(etree.QName(value.getparent()).localname, value) for value in values]

    assert declared([*VERSES, "finis", "12"]) == expected
    assert declared(["finis"]) == []


@pytest.mark.parametrize("format", ["page", "alto"])
def test_baselines_drawn_from_the_right_read_like_clean_ones(tmp_path, format):
    def rightwards(page, change=(b"", b"")):
        data = serialize(page, format).replace(*change)
        (tmp_path / "a.xml").write_bytes(data)
        again = read(tmp_path / "a.xml")
        assert serialize(again) == data
        return [line.baseline[0, 0] < line.baseline[-1, 0] for line in again.lines]

    assert all(rightwards(page_of([*VERSES, "finis", ""], turned=range(6))))
    assert all(rightwards(page_of(VERSES, turned=[1])))
    assert not any(rightwards(page_of(["in", "principio"], turned=[0, 1])))
    untyped = page_of(["", ""], turned=[0, 1])
    assert not any(rightwards(untyped))
    declare = {
        "page": (b"<TextRegion", b'<TextRegion readingDirection="right-to-left"'),
        "alto": (b"<TextBlock", b'<TextBlock BASEDIRECTION="rtl"'),
    }
    assert all(rightwards(untyped, declare[format]))
    with_note = page_of(VERSES, turned=[3])
    with_note.lines[3].baseline = with_note.lines[3].baseline - (0, 10)  # it is upside down
    assert rightwards(with_note) == [True, True, True, False]


def test_a_pdf_gives_the_words_back(tmp_path):
    made = page_of([he(f"{RLM}AB^C 123 DE-45 lux FG"), RLM])
    made.image_path = image(tmp_path / "a.jpg", (600, 900))
    data = serialize(made, "pdf")
    texts = [pdfium.PdfDocument(data)[0].get_textpage().get_text_bounded()]
    if shutil.which("pdftotext"):
        command = ["pdftotext", "-enc", "UTF-8", "-", "-"]
        texts.append(subprocess.run(command, input=data, capture_output=True).stdout.decode())
    for text in texts:
        assert all(he(word) in text for word in ("AB^C", "123", "DE", "45", "lux", "FG")), text


def test_the_classes_of_a_new_script_start_apart():
    old = np.random.default_rng(1).normal(5, 2, (40 * 3, 16)).astype(np.float32)
    grown = with_classes({"head.weight": old}, ["head"], 70, rows=3)["head.weight"]
    assert (grown.shape, grown.dtype) == ((210, 16), np.float32)
    assert np.array_equal(grown[:120], old)
    new = grown[120:].reshape(30, -1)
    assert (new.mean(), new.std(axis=0).mean()) == pytest.approx((5, 2), abs=0.2)


def test_a_bidi_mark_steers_a_training_label_and_costs_no_error():
    # The mark draws the exclamation mark into the Hebrew run, to whose left it then stands.
    marked = "abc \u05d0\u05d1!\u200f d"
    assert _label(marked) == "abc !\u05d1\u05d0 d"
    assert compare_texts(marked, "abc \u05d0\u05d1! d").edits == 0
