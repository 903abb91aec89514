"""Placing known text: with a made-up reader, whose every box is known, and with the real one."""

import itertools
import random
import shutil
import textwrap

import numpy as np
import pytest
from made_up_reader import Sheet, line_at
from program import call

import htrseg
from htrseg import Page, Region
from htrseg.api.demo import DEMO_PAGE
from htrseg.geometry import bounds
from htrseg.metrics import count_text
from htrseg.models.edits import Edits, Side
from htrseg.pipeline.align import align_lines, align_text

VERSES = [
    "in principio creavit deus caelum et terram",
    "terra autem erat inanis et vacua et tenebrae",
    "super faciem abyssi et spiritus dei ferebatur",
    "dixitque deus fiat lux et facta est lux",
    "appellavitque lucem diem et tenebras noctem",
    "factumque est vespere et mane dies unus",
]
FOREIGN = "the quick brown fox jumps over a lazy dog by my window"


def column(inks, x=100):
    return [(x, 100 + 25 * row, ink) for row, ink in enumerate(inks)]


def aligned(rows, text):
    page, sheet = Page(), Sheet(rows)
    return page, align_text(page, None, text, sheet, sheet)


def where(page):
    return [(*line.baseline[0].tolist(), line.text) for line in page.lines if line.text]


@pytest.mark.parametrize("seed", range(30))
def test_the_best_pairing_is_that_of_trying_all(seed):
    draw = np.random.default_rng(seed)
    rows, columns = draw.integers(0, 5, 2)
    match, skips = draw.normal(size=(rows, columns)), [-draw.random(n) for n in (rows, columns)]

    def score(some, others):
        left_out = np.delete(skips[0], some).sum() + np.delete(skips[1], others).sum()
        return match[some, others].sum() + left_out

    best = max(
        score(list(some), list(others))
        for count in range(min(rows, columns) + 1)
        for some in itertools.combinations(range(rows), count)
        for others in itertools.combinations(range(columns), count)
    )
    pairing = Edits(match, *map(Side.whole, skips)).best()
    assert [pairing.score, score(*pairing.pairs.T)] == pytest.approx([best, best])


def test_columns_may_come_in_any_order_and_keep_the_texts():
    left, right = column(VERSES[:3]), column(VERSES[3:], x=700)
    page, unplaced = aligned(left + right, "\r\n".join(VERSES[3:] + VERSES[:3]))
    assert (where(page), unplaced) == (right + left, [])
    word = page.lines[0].words[1]  # "deus" begins 9 characters into its line
    assert [bounds(glyph.polygon) for glyph in word.glyphs] == [
        pytest.approx((x, 88, x + 10, 100)) for x in (790, 800, 810, 820)
    ]


def test_running_text_is_broken_where_the_ink_is_and_gains_no_hyphen():
    inks = ["in principio creavit deus cae-", "lum et terram terra autem erat", "inanis et vacua"]
    text = "In principio creavit Deus caelum et terram. Terra autem erat inanis et vacua."
    page, unplaced = aligned(column(inks), text)
    expected = "In principio creavit Deus cae|lum et terram. Terra autem erat|inanis et vacua."
    assert (page.text.split("\n"), unplaced) == (expected.split("|"), [])


def test_an_edition_differs_from_the_ink_and_comes_out_as_it_went_in():
    inks = ["in principio creauit ds celum et terram", *VERSES[1:3]]
    text = ["IN PRINCIPIO  creavit Deus cælum ⁊ terra\u0304m,", *VERSES[1:3]]
    page, unplaced = aligned(column(inks), "\n".join(text))
    assert (page.text.split("\n"), unplaced) == (text, [])
    deus = page.lines[0].words[3]
    assert bounds(deus.polygon)[::2] == pytest.approx((310, 330))  # on "ds"
    assert [glyph.confidence > 0.9 for glyph in deus.glyphs] == [True, False, False, True]
    assert page.lines[0].confidence < page.lines[1].confidence


@pytest.mark.parametrize("separator", ["\n", " "])
def test_extra_text_is_reported_and_extra_ink_stays_without_text(separator):
    text = [VERSES[0], FOREIGN, *VERSES[2:4], VERSES[4].replace("diem", "diem [sic?]"), VERSES[5]]
    page, unplaced = aligned(column(VERSES), separator.join(text))
    assert unplaced == [FOREIGN, "[sic?]"]
    assert where(page) == [row for row in column(VERSES) if row[2] != VERSES[1]]
    assert [line.baseline[0, 1] for line in page.lines if not line.text] == [125]


def test_another_pages_text_is_not_placed():
    page, unplaced = aligned(column(VERSES), f"{FOREIGN}\net terram\n{FOREIGN[::-1]}")
    assert not page.text.strip() and len(unplaced) == 3


def test_the_texts_line_breaks_cut_and_join_what_the_segmenter_found():
    across_a_gutter = (100, 100, f"{VERSES[0]}   {VERSES[3]}")
    broken = [(100, 125, VERSES[1][:16]), (270, 125, VERSES[1][17:])]
    page, _ = aligned([across_a_gutter, *broken, (100, 150, VERSES[2])], "\n".join(VERSES[:4]))
    assert page.text.split("\n") == VERSES[:4]
    edges = np.array([bounds(line.polygon)[::2] for line in page.lines])
    assert edges == pytest.approx(
        np.array([(100, 535), (100, 540), (100, 550), (535, 940)]), abs=20
    )


@pytest.mark.parametrize("seed", range(25))
def test_each_character_is_placed_once_or_reported(seed):
    draw = random.Random(seed)
    rows = [*draw.sample([*VERSES, FOREIGN, "et", ". -"], draw.randrange(1, 9))]
    text = "".join(
        draw.choice(["ж", "", " ", "\n", "\u0301", "\t"]) if draw.random() < 0.1 else character
        for character in draw.choice(" \n").join(rows)
    )
    page, unplaced = aligned(column(draw.sample(VERSES, draw.randrange(7))), text)
    assert sorted("".join((page.text + "".join(unplaced)).split())) == sorted("".join(text.split()))
    for line in page.lines:
        assert ["".join(g.text for g in word.glyphs) for word in line.words] == line.text.split()


def test_lines_with_text_only_gain_words_and_a_wrong_one_gains_none():
    lines = [line_at(x, y, len(ink)) for x, y, ink in column(VERSES[:2])]
    lines[0].text, lines[1].text = VERSES[0].title(), FOREIGN
    unplaced = align_lines(Page(regions=[Region(lines=lines)]), None, Sheet(column(VERSES)))
    assert unplaced == [FOREIGN] and (lines[1].text, lines[1].words) == (FOREIGN, [])
    assert [word.text for word in lines[0].words] == VERSES[0].title().split()


@pytest.fixture
def scans(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    shutil.copy(DEMO_PAGE, folder / "p.jpg")
    return folder


TRUTH = htrseg.read(DEMO_PAGE.with_suffix(".xml"))


def test_the_command_makes_truth_and_follows_changes_to_the_text(scans, tmp_path):
    out, text = tmp_path / "out", scans / "P.TXT"
    text.write_text(f"{TRUTH.text}\n{FOREIGN}".replace("\n", "\r\n"), "utf-8-sig")
    assert call("align", scans, "-o", out, "--workers", 1).exit_code == 0
    page = htrseg.read(out / "p.xml")
    assert page.text == TRUTH.text and count_text(TRUTH, page).cer == 0
    assert (out / "p.unplaced").read_text() == FOREIGN + "\n"
    for true, placed in zip(TRUTH.lines, page.lines, strict=True):
        for a, b in zip(true.words, placed.words, strict=True):
            assert bounds(b.polygon)[::2] == pytest.approx(bounds(a.polygon)[::2], abs=25)
    assert not htrseg.formats.journal.uncorrected([out / "p.xml"])  # or train would leave it out

    assert "1 skipped" in call("align", scans, "-o", out, "--workers", 1).stdout
    text.write_text(" ".join(TRUTH.text.split()).replace("harbour", "zzzzzzz"))
    call("align", scans, "-o", out, "--workers", 1, "--min-confidence", 0.8)
    kept = htrseg.read(out / "p.xml")
    assert len(kept.lines) == len(TRUTH.lines) and "zz" not in kept.text and kept.text.strip()


def test_xml_keeps_its_ids_and_its_words(scans, tmp_path):
    shutil.copy(DEMO_PAGE.with_suffix(".xml"), scans / "p.xml")
    page = htrseg.align(scans / "p.jpg").page
    for true, placed in zip(TRUTH.lines, page.lines, strict=True):
        assert [(w.id, w.polygon.tolist()) for w in (placed, *placed.words)] == [
            (w.id, w.polygon.tolist()) for w in (true, *true.words)
        ]
        assert all("".join(g.text for g in w.glyphs) == w.text for w in placed.words)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(None, "no transcription"), (b" \n", "empty"), ("déjà".encode("latin-1"), "UTF-8")],
)
def test_a_page_without_usable_text_says_why(scans, tmp_path, data, cause):
    if data:
        (scans / "p.txt").write_bytes(data)
    result = call("align", scans, "-o", tmp_path / "out", "--workers", 1)
    assert result.exit_code == 2 and cause in result.stderr


def test_a_word_that_the_edition_completed_is_broken_as_the_ink_is():
    inks = [*VERSES[:3], "dixitque deus fiat lux appel-", "lavitque lucem diem et tenebras"]
    text = [*VERSES[:3], "dixitque deus fiat lux appellavitque", "lucem diem et tenebras"]
    page, unplaced = aligned(column(inks), "\n".join(text))
    assert (page.text.split("\n"), unplaced) == ([ink.rstrip("-") for ink in inks], [])


@pytest.mark.parametrize("width", range(36, 52, 2))
def test_text_that_is_wrapped_nearly_as_the_page_is_follows_the_page(width):
    page, unplaced = aligned(column(VERSES), textwrap.fill(" ".join(VERSES), width))
    assert (page.text.split("\n"), unplaced) == (VERSES, [])


def test_bullets_and_line_numbers_are_not_placed():
    marks = ["-", ">", "3", "4.", "|", "*"]
    page, unplaced = aligned(
        column(VERSES), "\n".join(map(" ".join, zip(marks, VERSES, strict=True)))
    )
    assert (page.text.split("\n"), unplaced) == (VERSES, marks)


def test_one_word_is_a_text_too():
    page, _ = aligned(column(VERSES), "spiritus")
    assert [line.text for line in page.lines if line.text] == ["spiritus"]


def test_lines_with_another_pages_text_gain_no_words():
    lines = [line_at(x, y, len(ink)) for x, y, ink in column(VERSES)]
    for line, text in zip(lines, VERSES[1:] + VERSES[:1], strict=True):
        line.text = text
    assert len(align_lines(Page(regions=[Region(lines=lines)]), None, Sheet(column(VERSES)))) == 6
    assert not any(line.words for line in lines)


def test_a_text_file_replaces_the_text_of_xml_only_when_asked_and_found(scans, tmp_path):
    shutil.copy(DEMO_PAGE.with_suffix(".xml"), scans / "p.xml")
    (scans / "p.txt").write_text(TRUTH.text.upper())
    assert htrseg.align(scans / "p.jpg").page.text == TRUTH.text
    assert htrseg.align(scans / "p.jpg", scans / "p.txt").page.text == TRUTH.text.upper()
    with pytest.raises(htrseg.InputError, match="does not replace"):
        htrseg.align(scans / "p.jpg", FOREIGN)
    (scans / "p.txt").write_text(FOREIGN)
    assert "not found" in call("ground", DEMO_PAGE, "detect a", "--text", scans / "p.txt").stderr
