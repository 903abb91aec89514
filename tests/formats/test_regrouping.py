"""A file whose lines are grouped anew loses nothing."""

import json
import random
from types import SimpleNamespace

import pytest
from lxml import etree
from page_files import line

from htrseg.formats import format_of, read, serialize
from htrseg.page import Line, Page, Region
from htrseg.pipeline.grouping import regroup


def numbering(numbers):
    return SimpleNamespace(paragraphs=lambda scan, lines: numbers(len(lines)))


def test_regions_pass_to_their_first_paragraph_and_keep_their_types():
    a, b, c, d, e = (line((0, 20 * n, 90, 20 * n + 10), text) for n, text in enumerate("abcde"))
    page = Page(
        regions=[
            Region(id="one", kind="main", lines=[a, b, c]),
            Region(id="picture"),
            Region(id="two", kind="main", lines=[d]),
            Region(id="note", kind="margin", lines=[e]),
            Region(id="unplaced", kind="main", lines=[Line(text="f")]),
        ]
    )
    regroup(page, None, numbering(lambda _: [0, 1, 1, 1, 1, 1]))
    assert [(r.id, r.kind, "".join(each.text for each in r.lines)) for r in page.regions] == [
        ("one", "main", "a"),
        ("", "main", "bcd"),
        ("picture", "", ""),
        ("note", "margin", "e"),
        ("unplaced", "main", "f"),
    ]
    assert sorted(page.regions[1].polygon.tolist()) == [[0, 20], [0, 70], [90, 20], [90, 70]]


def contents(page):
    return sorted(
        (
            each.id,
            each.text,
            region.kind,
            each.polygon.tolist(),
            [(w.id, w.text) for w in each.words],
        )
        for region in page.regions
        for each in region.lines
    )


def table_cells(data):
    cells = etree.fromstring(data).iterfind(".//{*}TableRegion//{*}TextLine")
    return {(node.getparent().get("id"), node.get("id")) for node in cells}


@pytest.mark.parametrize("most", [1, 5])
def test_real_files_stay_whole_and_valid(shared, schema_errors, reread, most):
    folder, chance, changed = shared / "formats/samples", random.Random(most), 0
    grouper = numbering(lambda count: [chance.randrange(most) for _ in range(count)])
    for name in json.loads((folder / "expected.json").read_bytes()):
        page = read(folder / name)
        schema, before = format_of(page).replace("alto", "alto4.4"), serialize(page)
        regroup(page, None, grouper)
        after = serialize(page)
        again = reread(after)
        assert [each.text for each in again.lines] == [each.text for each in page.lines], name
        assert contents(again) == contents(reread(before)), name
        assert table_cells(after) == table_cells(before), name
        # In a file that was invalid, one fault may have hidden another.
        assert schema_errors(before, schema) or not schema_errors(after, schema), name
        changed += after != before
    assert changed > 10
