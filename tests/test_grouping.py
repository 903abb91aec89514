"""The Text Grouping Adapter: what it is shown, how it clusters, and that it learns."""

import numpy as np
import pytest
from page_files import image, line, page_xml
from program import call

import htrseg
from htrseg.imaging import Scan
from htrseg.models import registry
from htrseg.models.tga.grouper import cluster
from htrseg.models.tga.sheet import NEIGHBOURS, SIDE, Sheet, neighbours_in
from htrseg.page import Line, Page, Region
from htrseg.ribbon import ribbons

PAPER = np.full((600, 400), 255, np.uint8)


def sizes(numbers):
    return [numbers.count(number) for number in dict.fromkeys(numbers)]


def indented(counts):
    """Boxes of evenly spaced lines, whose paragraphs show only by indents and short last lines."""
    rows = [(row == 0, row == count - 1) for count in counts for row in range(count)]
    return [
        (20 + 40 * first, 20 + 24 * n, 380 - 150 * last, 38 + 24 * n)
        for n, (first, last) in enumerate(rows)
    ]


def packed(lines):
    return Sheet.of(PAPER, ribbons(lines)).packed()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("tga"), np.random.default_rng(0)
    for n in range(24):
        counts = random.integers(2, 8, 3)
        lines = (line(box) for box in indented(counts))
        regions = [Region(lines=[next(lines) for _ in range(count)]) for count in counts]
        scan = image(folder / f"data/{n}.png", (400, 600 + n))
        page = Page(width=400, height=600 + n, image_name=scan.name, regions=regions)
        htrseg.write(page, scan.with_suffix(".xml"))
    changes = [
        "data.batch=2",
        "data.augment=0.3",
        "validations=1",
        "model.layers=1",
        "data.mask_weight=0.2",
    ]
    return htrseg.train(
        "tga", data=folder / "data", output=folder / "run", epochs=14, changes=changes
    ).model


def test_one_wrong_link_does_not_merge_two_paragraphs():
    near = np.array([[0, 1, 2, 3], [1, 0, 2, 3], [2, 3, 1, 0], [3, 2, 1, 0]])
    votes = np.array([[0.5, 0.4, -0.4, -0.4]] * 4)
    votes[1, 2] = 0.3
    assert sizes(cluster(near, votes)) == [2, 2]
    assert sizes(cluster(near, abs(votes))) == [4]
    assert sizes(cluster(near, -abs(votes))) == [1, 1, 1, 1]


def test_neighbours_are_near_by_their_gaps_and_not_by_their_middles():
    boxes = [(0, 0, 300, 10), (0, 20, 20, 30), (100, 50, 200, 60)]
    near = neighbours_in(packed([line(box) for box in boxes]))
    assert near[0].tolist() == [0, 1, 2] + [0] * (NEIGHBOURS - 3)


def test_neighbours_on_a_long_page():
    tops = np.arange(300) ** 2  # ever further apart, so that the line above is the nearest
    near = neighbours_in(packed([line((0, top, 300, top + 10)) for top in tops]))
    assert near[1:, 1].tolist() == list(range(299))


def test_geometry_does_not_depend_on_the_size_of_the_scan():
    boxes = np.array(indented([3, 2]))
    large = Sheet.of(np.kron(PAPER, np.ones((3, 3), np.uint8)), ribbons(list(map(line, 3 * boxes))))
    small = packed(list(map(line, boxes)))
    first = np.s_[:, SIDE]  # the other lines have neighbours at equal distances, in any order
    np.testing.assert_allclose(large.packed()[first], small[first], atol=0.01)


def test_a_files_lines_are_regrouped_at_indents(model, tmp_path):
    rows = [(box, f"line {n}") for n, box in enumerate(indented([4, 6, 3]))]
    image(tmp_path / "page.png", (400, 600))
    xml = page_xml(tmp_path / "page.xml", rows, (400, 600))
    result = call("transcribe", xml, "-o", tmp_path / "out", "--grouping", model, "--workers", 1)
    assert result.exit_code == 0
    page = htrseg.read(tmp_path / "out/page.xml")
    assert [len(region.lines) for region in page.regions] == [4, 6, 3]
    assert [(each.id, each.text) for each in page.lines] == [
        (f"l{n}", f"line {n}") for n in range(13)
    ]


def test_a_segmenters_lines_are_grouped(model, sample):
    scan = min((sample / "val").glob("*.jpg"))
    plain, grouped = htrseg.segment(scan), htrseg.segment(scan, grouping=model)
    assert len(grouped.lines) == len(plain.lines) > 0
    numbers = registry.load_grouper(model).paragraphs(Scan(scan), plain.lines)
    places = {each.polygon.tobytes(): n for each, n in zip(plain.lines, numbers, strict=True)}
    groups = [{places[each.polygon.tobytes()] for each in r.lines} for r in grouped.regions]
    assert all(len(group) == 1 for group in groups)
    assert len(groups) <= len(set(numbers)) + 1  # one may be parted between the two columns


def test_pages_with_few_and_odd_lines(model):
    paragraphs, scan = registry.load_grouper(model).paragraphs, Scan(PAPER)
    assert paragraphs(scan, []) == []
    assert paragraphs(scan, [line((0, 0, 90, 20))]) == [0]
    odd = [Line(), line((5, 5, 5, 5)), *[line((-900, -900, -800, -880))] * 2]
    with np.errstate(all="raise", under="ignore"):
        numbers = paragraphs(scan, odd + [line(box) for box in indented([4, 4])])
    assert numbers[:2] == [0, 1]
    assert not {0, 1} & set(numbers[2:])


def test_a_model_of_another_role_is_refused(sample, tmp_path):
    with pytest.raises(htrseg.InputError, match="a grouper is needed"):
        htrseg.segment(min((sample / "val").glob("*.jpg")), grouping="lines")
