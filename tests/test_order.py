"""Lines are made in the order in which a reader takes them, then shuffled."""

import numpy as np
import pytest

from htrseg.page import Line
from htrseg.pipeline.order import arrange


def line(left, right, y, in_row=False):
    polygon = np.array([[left, y - 22], [right, y - 22], [right, y + 8], [left, y + 8]], float)
    return Line(polygon=polygon, baseline=np.array([[left, y], [right, y]], float), in_row=in_row)


def column(left, right, top, count):
    return [line(left, right, top + 32 * row) for row in range(count)]


def turn(lines, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    for each in lines:
        each.polygon, each.baseline = (p @ [[c, s], [-s, c]] for p in (each.polygon, each.baseline))
    return lines


LAYOUTS = {
    "double page": lambda: [column(x, x + 300, 100, 20) for x in (0, 320, 800, 1120)],
    "title between columns": lambda: [
        column(0, 300, 100, 8),
        column(320, 620, 100, 8),
        [line(0, 620, 460)],
        column(0, 300, 560, 8),
        column(320, 620, 560, 8),
    ],
    "running title and catchword": lambda: [
        [line(400, 500, 0)],
        column(0, 300, 100, 20),
        column(320, 620, 100, 20),
        [line(200, 300, 850)],
    ],
    "note in the left margin": lambda: [column(200, 900, 100, 20), column(20, 170, 300, 3)],
    "note in the right margin": lambda: [column(0, 700, 100, 20), column(730, 850, 300, 3)],
    "line in two pieces": lambda: [
        [*column(0, 600, 100, 4), line(0, 280, 230), line(320, 600, 226), *column(0, 600, 260, 4)]
    ],
    "vertical note": lambda: [column(200, 900, 100, 20), turn(column(-600, -100, 50, 2), -90)],
    "table read across": lambda: [
        cell
        for y in range(100, 700, 120)
        for cell in ([line(0, 80, y, True)], [line(120, 300, y, True)], column(340, 900, y, 3))
    ],
}


@pytest.mark.parametrize("degrees", [0, 4, -25, 90, 180])
@pytest.mark.parametrize("name", LAYOUTS)
def test_regions_and_order(name, degrees):
    regions = LAYOUTS[name]()
    lines = turn([each for region in regions for each in region], degrees)
    shuffled = [lines[i] for i in np.random.default_rng(0).permutation(len(lines))]
    assert [region.lines for region in arrange(shuffled)] == regions


def test_a_line_that_overruns_the_gutter_stays_in_its_column():
    lines = column(0, 300, 100, 20) + column(320, 620, 100, 20)
    lines[9] = line(0, 400, 100 + 32 * 9)
    assert [each for region in arrange(lines[::-1]) for each in region.lines] == lines


@pytest.mark.parametrize("count", [0, 1, 2, 5, 40, 3000])
def test_noise_loses_no_line(count):
    random = np.random.default_rng(count)
    lines = [Line()]
    for x, y, length, degrees in random.uniform(1, [3000, 3000, 400, 360], (count, 4)):
        lines += turn([line(x, x + length, y, bool(random.integers(2)))], degrees * (x > 2000))
    arranged = [each for region in arrange(lines) for each in region.lines]
    assert sorted(map(id, arranged)) == sorted(map(id, lines))
