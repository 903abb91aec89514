"""Real files from many tools, against their known readings and the official schemas."""

import json
import random

import numpy as np
import pytest
from lxml import etree

from htrseg.formats import format_of, read, read_pages, serialize, sniff
from htrseg.page import Line, Region, Word


@pytest.fixture(scope="module")
def samples(shared):
    folder = shared / "formats/samples"
    expected = json.loads((folder / "expected.json").read_bytes())
    return {folder / name: values for name, values in expected.items()}


def own_schema(page):
    return "alto4.4" if format_of(page) == "alto" else format_of(page)


def texts(page):
    return [[line.text for line in region.lines] for region in page.regions]


def test_samples_read_as_expected(samples):
    for path, expected in samples.items():
        page, pages = read(path), read_pages(path)
        first = next((line for line in page.lines if line.id == expected["first_line_id"]), None)
        found = {
            "format": sniff(path),
            "unit": page.unit,
            "pages": len(pages),
            "width": page.width,
            "height": page.height,
            "lines": len(page.lines),
            "lines_all_pages": sum(len(each.lines) for each in pages),
            "lines_with_text": sum(bool(line.text) for line in page.lines),
            "lines_with_baseline": sum(len(line.baseline) > 0 for line in page.lines),
        }
        if page.lines:
            found["first_line_text"] = (first or page.lines[0]).text
        if sniff(path) == "page":
            found["lines_with_polygon"] = sum(len(line.polygon) > 0 for line in page.lines)
        assert found == {key: expected.get(key, found[key]) for key in found}, path.name
        assert expected["first_nonempty_text"] in [None, *(line.text for line in page.lines)]


@pytest.mark.parametrize("format", ["page", "page2019", "alto", "json"])
def test_conversions_are_valid_and_keep_the_lines(samples, format, schema_errors, reread):
    for path in samples:
        for page in read_pages(path):
            page.source = None
            data = serialize(page, format)
            assert format == "json" or not schema_errors(data, format), path.name
            again = reread(data)
            assert texts(again) == texts(page), path.name
            assert (again.width, again.height, again.unit) == (page.width, page.height, page.unit)
            for old, new in zip(page.lines, again.lines, strict=True):
                assert new.kind == old.kind
                if len(old.polygon) >= 3:
                    np.testing.assert_allclose(new.polygon, old.polygon.clip(0), atol=0.5)
                if len(old.baseline) >= 2:
                    np.testing.assert_allclose(new.baseline, old.baseline.clip(0), atol=0.5)


def test_an_unchanged_page_is_the_same_document(samples):
    for path in samples:
        if "2010" not in path.name:
            written = etree.fromstring(serialize(read(path)))
            original = etree.fromstring(path.read_bytes())
            assert etree.tostring(written) == etree.tostring(original), path.name


def test_older_versions_become_valid_in_the_named_one(samples, schema_errors, reread):
    for path, expected in samples.items():
        if expected["schema_valid"] is None:
            page = read_pages(path)[0]
            data = serialize(page, format_of(page))
            assert not schema_errors(data, own_schema(page)), path.name
            assert texts(reread(data)) == texts(page)


def new_line(rng):
    x, y = rng.randrange(300), rng.randrange(300)
    box = np.array([[x, y], [x + 90, y], [x + 90, y + 20], [x, y + 20]], float)
    words = [Word(text=text, polygon=box, confidence=0.5) for text in ("new", f"w{x}")]
    return Line(polygon=box, text=f"new w{x}", words=words, score=0.25, confidence=0.75, kind="k")


def edit(page, rng):
    region = rng.choice(page.regions) if page.regions else Region()
    line = rng.choice(page.lines) if page.lines else Line()
    match rng.randrange(10):
        case 0:
            line.text = f"typed {rng.random()}"
        case 1:
            found = new_line(rng)
            line.text, line.words, line.confidence = found.text, found.words, 0.125
        case 2:
            region.lines.insert(rng.randint(0, len(region.lines)), new_line(rng))
        case 3:
            region.lines = region.lines[1:]
        case 4:
            rng.shuffle(region.lines)
        case 5:
            rng.shuffle(page.regions)
        case 6:
            page.regions = [other for other in page.regions if other is not region]
        case 7:
            page.regions.insert(0, Region(lines=[new_line(rng)], kind="marginalia"))
        case 8 if region.lines:
            rng.choice(page.regions).lines.insert(0, region.lines.pop())
        case 9 if len(line.words) > 1:
            line.words.pop(rng.choice([0, -1]))
            line.text = " ".join(word.text for word in line.words if word.text).strip()
    line.polygon = line.polygon + 1


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_are_read_back_and_add_no_schema_error(samples, seed, schema_errors, reread):
    rng = random.Random(seed)
    for path in samples:
        page = read(path)
        before = schema_errors(serialize(page, format_of(page)), own_schema(page))
        if seed == 0:
            page.regions = [Region(lines=[new_line(rng)]) for _ in range(2)]
        for _ in range(4 * seed):
            edit(page, rng)
        data = serialize(page, format_of(page))
        assert schema_errors(data, own_schema(page)) <= before, path.name
        again = reread(data)
        assert texts(again) == texts(page), path.name
        assert [line.score for line in again.lines] == [line.score for line in page.lines]
