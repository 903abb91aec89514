"""Reports as Chromium shows them, from disk and with no network."""

import json
import re
import shutil

import pytest
from browsing import CHROMIUM, new_tab, on_screen, search, visit
from page_files import image, line, page, page_xml, put
from playwright.sync_api import expect

import htrseg
from htrseg import Glyph, Word
from htrseg.report import site
from htrseg.report.page_data import describe, summarize

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)

ODD_NAME = "<img src=x onerror=alert(1)> #1 50% ?'&é"
ODD_TEXTS = [
    "</script><script>alert(1)</script>",
    "\"'`${x}\\ &amp; <!-- =1+1 (.*",
    "a\0b\x1b\u2028c",
]


def part(kind, box, text, **parts):
    return kind(polygon=line(box).polygon, text=text, **parts)


def save(folder, name, confidence, *lines):
    image(folder / f"{name}.png", (400, 200))
    for each in lines:
        each.confidence = confidence
    htrseg.write(page(*lines), folder / f"{name}.json")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Moved from where it was made, and with its inputs gone."""
    home = tmp_path_factory.mktemp("view")
    first = line((10, 10, 390, 40), "Mi æther")
    glyphs = [part(Glyph, (10, 10, 90, 40), "M"), part(Glyph, (90, 10, 100, 40), "i")]
    first.words = [
        part(Word, (10, 10, 100, 40), "Mi", glyphs=glyphs),
        part(Word, (290, 10, 390, 40), "æther"),
    ]
    rest = line((10, 50, 110, 80), "Fe\u0301ſte"), line((10, 90, 410, 120), "שלום")
    save(home / "in", "weak", 0.3, first, *rest)
    save(home / "in", "good", 0.9, line((10, 10, 390, 40), "feste, feste"))
    odd = (line((10, 40 * n, 390, 40 * n + 30), text) for n, text in enumerate(ODD_TEXTS))
    save(home / "in", ODD_NAME, 0.6, *odd)
    put(home / "in/torn.jpg", "no image")
    htrseg.view(home / "in", home / "made")
    shutil.rmtree(home / "in")
    return (home / "made").rename(home / "moved #1")


@pytest.fixture(scope="module")
def window():
    with new_tab() as tab:
        tab.faults, tab.requests = [], []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("console", lambda message: tab.faults.append(message.text))
        tab.on("dialog", lambda dialog: (tab.faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda request: tab.requests.append(request.url))
        yield tab


@pytest.fixture
def tab(window):
    window.faults.clear(), window.requests.clear()
    yield window
    assert window.faults == []
    assert all(url.startswith(("file:", "data:")) for url in window.requests)


def marked(tab, name):
    """The box around a mark on the scan, in the page's pixels."""
    box = tab.eval_on_selector(
        f"#mark-{name}", "e => ['x', 'y', 'width', 'height'].map(key => e.getBBox()[key])"
    )
    return pytest.approx((box[0], box[1], box[0] + box[2], box[1] + box[3]), abs=0.2)


def highlighted(tab, name):
    return tab.evaluate("name => [...CSS.highlights.get(name)].map(String)", name)


def test_failures_and_then_the_least_confident_come_first(tab, report):
    visit(tab, report)
    expect(tab.locator("#rows .name")).to_have_text(["torn.jpg", "weak", ODD_NAME, "good"])
    expect(tab.locator("#facts")).to_have_text("confidence 30% · 3 lines")
    assert tab.eval_on_selector("#scan image", "e => e.decode().then(() => true)")
    assert tab.evaluate("document.fonts.load('1em Manuscript').then(fonts => fonts.length)") == 1
    tab.click("#row-0")
    expect(tab.locator("#message")).to_contain_text("torn.jpg: not a JPEG")
    tab.click("#row-3")
    expect(tab.locator("#name")).to_have_text("good")
    tab.reload()
    expect(tab.locator("#name")).to_have_text("good")


def test_the_scan_and_the_text_mark_each_other(tab, report):
    visit(tab, report)
    tab.mouse.move(*on_screen(tab, 300, 25))
    expect(tab.locator(".pointed .written")).to_have_text("Mi æther")
    assert highlighted(tab, "word") == ["æther"]
    for point, name in {
        (80, 25): "U+004D LATIN CAPITAL LETTER M",  # by its glyph: evenly it would be the i
        (200, 25): "U+0020 SPACE",
        (300, 25): "U+00E6 LATIN SMALL LETTER AE",
        (40, 60): "U+0065 LATIN SMALL LETTER E + U+0301 COMBINING ACUTE ACCENT",
        (380, 100): "U+05E9 HEBREW LETTER SHIN",
    }.items():
        tab.mouse.click(*on_screen(tab, *point))
        expect(tab.locator("#character")).to_contain_text(name)
    assert marked(tab, "chosen") == (310, 90, 410, 120)
    expect(tab.locator("#character")).to_contain_text("estimated from the line")
    expect(tab.locator(".written").last).to_have_css("direction", "rtl")
    tab.locator(".written").first.click(position={"x": 4, "y": 10})
    assert marked(tab, "line") == (10, 10, 390, 40)
    assert marked(tab, "chosen") == (10, 10, 90, 40)


def test_zoom_keeps_its_point_and_a_drag_moves_the_scan(tab, report):
    visit(tab, report)
    (x, y), corner = on_screen(tab, 200, 25), on_screen(tab, 0, 0)
    tab.mouse.move(x, y)
    tab.mouse.wheel(0, -150)
    tab.wait_for_selector(".pointed")
    tab.mouse.down(), tab.mouse.move(x + 30, y + 50), tab.mouse.up()
    assert on_screen(tab, 200, 25) == pytest.approx([x + 30, y + 50], abs=1)
    assert on_screen(tab, 0, 0)[0] < corner[0] - 50
    assert highlighted(tab, "chosen") == []
    tab.keyboard.press("0")
    assert on_screen(tab, 0, 0) == corner


def test_search_ignores_case_and_accents_and_marks_the_scan(tab, report):
    visit(tab, report)
    search(tab, "FESTE")
    expect(tab.locator("#found")).to_have_text("3 hits, 2 pages")
    assert highlighted(tab, "hit") == ["Fe\u0301ſte"]
    assert marked(tab, "hits") == (10, 50, 110, 80)
    tab.keyboard.press("Enter")
    expect(tab.locator("#name")).to_have_text("good")
    tab.keyboard.press("Enter")
    assert marked(tab, "hit") == (10 + 380 * 7 / 12, 10, 390, 40)
    search(tab, "her fe")
    expect(tab.locator("#name")).to_have_text("weak")
    assert highlighted(tab, "hits") == ["her", "Fe\u0301"]
    assert marked(tab, "hits") == (10, 10, 390, 80)


def test_text_stays_text(tab, report):
    visit(tab, report)
    search(tab, "(.*")
    expect(tab.locator("#found")).to_have_text("1 hit, 1 page")
    expect(tab.locator("#name")).to_have_text(ODD_NAME)
    assert tab.locator(".written").all_text_contents() == [*ODD_TEXTS[:2], "a␀b␛\u2028c"]
    assert tab.locator("body img, body script").count() == 0


def test_the_keyboard_is_enough(tab, report):
    visit(tab, report)
    expect(tab.locator("#scan .glyphs")).to_be_hidden()
    tab.keyboard.press("5")
    expect(tab.locator("#scan .glyphs")).to_be_visible()
    for _ in range(20):
        if not tab.locator("#text:focus").count():
            tab.keyboard.press("Tab")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft"):
        tab.keyboard.press(key)
    expect(tab.locator("#character")).to_contain_text("HEBREW LETTER LAMED")
    for key in ("/", "j", "Backspace", "ArrowDown", "End"):
        tab.keyboard.press(key)
    expect(tab.locator("#name")).to_have_text("good")


def test_differences_from_the_truth(tab, tmp_path):
    boxes = (10, 10, 190, 30), (10, 50, 190, 70)
    page_xml(tmp_path / "truth/a.xml", [(boxes[0], "é 𝔞 nun"), (boxes[1], "<b>")])
    page_xml(tmp_path / "out/a.xml", [(boxes[0], "e\u0301  𝔞 uuu")])
    htrseg.view(tmp_path / "out", tmp_path / "report", truth=tmp_path / "truth")
    visit(tab, tmp_path / "report")
    expect(tab.locator("#totals")).to_have_text("1 page · CER 50.0%")
    expect(tab.locator(".truth ins")).to_have_text(["n", "n"])
    assert highlighted(tab, "misread") == ["u", "u"]
    expect(tab.locator("#faults .item")).to_have_text("missed<b>")
    tab.hover("#faults .item")
    assert marked(tab, "answer") == boxes[1]
    tab.click("#compare")
    expect(tab.locator("#confusions td")).to_contain_text(["2", "LETTER N", "LETTER U"])


def test_questions_are_marked_on_their_image(tab, tmp_path):
    image(tmp_path / "set/images/a.png", (1000, 500))
    box = "<loc_100><loc_200><loc_300><loc_200><loc_300><loc_400><loc_100><loc_400>"
    asked = {"detect <i>": box, "what text on point <loc_500><loc_600>": "x", "detect y": "<loc"}
    rows = (json.dumps({"image": "a.png", "question": q, "answer": a}) for q, a in asked.items())
    put(tmp_path / "set/qa_samples.jsonl", "\n".join(rows))
    htrseg.view(tmp_path / "set", tmp_path / "report")
    visit(tab, tmp_path / "report")
    items = tab.locator("#questions .item")
    expect(items).to_have_text([question + answer for question, answer in asked.items()])
    items.first.focus()
    assert marked(tab, "answer") == (100.5, 100.25, 300.5, 200.25)
    tab.keyboard.press("Tab")
    assert marked(tab, "dots") == (500.5, 300.25, 500.5, 300.25)


def test_a_long_index_loads_and_draws_little(tab, tmp_path):
    pages = [site.Listed(f"p{n}", n / 1000) for n in range(600)]
    files = site.static_files()
    for listed in pages:
        one = page(line((0, 0, 99, 9), f"text of {listed.name}."))
        files |= site.page_files(listed.name, describe(one, None, None, ()), summarize(one, None))
    for made in (files.items(), site.index_files(tmp_path, "many", pages, [], [])):
        for path, data in made:
            put(tmp_path / path).write_bytes(data)
    visit(tab, tmp_path)
    assert sum("/pages/" in url or "/text-" in url for url in tab.requests) == 1
    tab.press("#list", "End")
    expect(tab.locator("#row-599")).to_be_in_viewport()
    assert tab.locator("#rows > *").count() < 30
    search(tab, "of p512.")
    expect(tab.locator(".written")).to_have_text("text of p512.")


def test_a_sideways_page_is_shown_upright(tab, tmp_path):
    downwards = line((300, 10, 340, 190), "downwards")
    downwards.baseline = downwards.polygon[[0, 3]]
    save(tmp_path / "in", "sideways", 0.5, downwards)
    htrseg.view(tmp_path / "in", tmp_path / "report")
    visit(tab, tmp_path / "report")
    start, end = on_screen(tab, 320, 20), on_screen(tab, 320, 180)
    assert start[0] < end[0] and start[1] == pytest.approx(end[1])
    tab.mouse.move(*end)
    expect(tab.locator("#mark-line")).to_have_attribute("d", re.compile("M"))
    assert marked(tab, "line") == (300, 10, 340, 190)
