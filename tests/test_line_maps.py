"""From true lines to the maps of `lines`, and back."""

import cv2
import numpy as np
import pytest

from htrseg import Line
from htrseg.geometry import bounds
from htrseg.models.lines import maps, targets
from htrseg.models.lines.decoding import decode, writing_height
from htrseg.models.lines.levels import Levels
from htrseg.ribbon import ribbons


def level_line(left, right, y, size=1):
    top, bottom = y - 15 * size, y + 7 * size
    polygon = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)
    return Line(polygon=polygon, baseline=np.array([[left, y], [right, y]], float))


def maps_of(lines):
    table = targets.core_points(ribbons(lines), 22, [False] * len(lines), [Levels()] * len(lines))
    output = targets.draw(table, 640, 320).astype(np.float32)
    output[[maps.CORE, maps.ROW]] = 10 * output[[maps.CORE, maps.ROW]] - 5
    return output


def run_on(output, y, left, right):
    """Fills the gap in a core faintly, as a network that is in two minds does."""
    row, gap = (y - 4) // 2, slice(left // 2 - 2, right // 2 + 2)
    output[:, row, gap] = output[:, row, left // 2 - 5, None]
    output[maps.CORE, row, gap] = np.abs(np.linspace(-3, 3, gap.stop - gap.start))


def spans_at(output, y):
    lines = [line for line in decode(output) if abs(line.baseline[:, 1].mean() - y) < 4]
    return np.array(sorted(line.baseline[[0, -1], 0].tolist() for line in lines))


@pytest.mark.parametrize("degrees", [0, 30, 90, 180, 250])
def test_perfect_maps_decode_to_the_true_lines(degrees):
    # The first two touch end to end, as table cells do.
    lines = [level_line(-150, 0, 0), level_line(0, 150, 0), level_line(-150, 150, 22)]
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.array([[c, -s, 200], [s, c, 200]])
    cores = targets.transformed(
        targets.core_points(ribbons(lines), 22, [True, False, False], [Levels()] * 3), matrix
    )
    output = targets.draw(cores, 400, 400).astype(np.float32)
    output[[maps.CORE, maps.ROW]] = 10 * output[[maps.CORE, maps.ROW]] - 5
    found = decode(output)
    assert len(found) == 3 and sum(line.in_row for line in found) == 1
    assert writing_height(output) == pytest.approx(22, rel=0.01)
    for line in lines:
        polygon, ends = (p @ matrix[:, :2].T + 200 for p in (line.polygon, line.baseline))
        best = min(found, key=lambda other: np.abs(other.baseline[[0, -1]] - ends).max())
        assert best.baseline[[0, -1]] == pytest.approx(ends, abs=3)
        assert bounds(best.polygon) == pytest.approx(bounds(polygon), abs=3)


def test_perfect_maps_decode_to_the_true_words_and_paragraphs():
    lines = [level_line(40, 340, y) for y in (60, 85, 110)]
    words = np.array([[0, 90, -4, 12], [100, 200, 0, 8], [212, 300, 0, 14]], float)
    ends = [(True, False), (False, True), (True, True)]
    levels = [Levels(words[:, :2], words, *both) for both in ends]
    cores = targets.core_points(ribbons(lines), 22, [False] * 3, levels)
    output = np.nan_to_num(targets.draw(cores, 400, 160).astype(np.float32))
    logits = [maps.CORE, maps.ROW, maps.GAP, maps.OPENS, maps.CLOSES]
    output[logits] = 10 * output[logits] - 5
    first, second, third = decode(output, ["word", "paragraph"])
    assert first.paragraph == second.paragraph != third.paragraph
    expected = [(40, 48, 130, 64), (140, 52, 240, 60), (252, 46, 340, 60)]
    found = np.array([bounds(word.polygon) for word in first.words])
    assert found == pytest.approx(np.array(expected), abs=4.1)


def test_a_line_is_cut_at_each_gutter_that_it_runs_across():
    columns = [(20, 200), (212, 400), (412, 600)]
    output = maps_of([level_line(*column, y) for column in columns for y in range(40, 290, 24)])
    run_on(output, 160, 200, 212)
    run_on(output, 160, 400, 412)
    assert spans_at(output, 160) == pytest.approx(np.array(columns), abs=8)


def test_a_weak_place_in_running_text_is_no_gutter():
    lines = [level_line(20, 400, y) for y in range(40, 290, 24) if y != 160]
    output = maps_of([*lines, level_line(20, 200, 160), level_line(212, 400, 160)])
    run_on(output, 160, 200, 212)
    assert spans_at(output, 160) == pytest.approx(np.array([(20, 400)]), abs=3)


def test_a_line_is_cut_where_it_runs_into_a_small_note():
    output = maps_of([level_line(20, 300, 160), level_line(312, 400, 158, size=0.6)])
    run_on(output, 160, 300, 312)
    assert spans_at(output, 160) == pytest.approx(np.array([(20, 300), (312, 400)]), abs=8)


def test_a_gloss_whose_core_touches_its_line_stays_a_line_of_its_own():
    output = maps_of([level_line(20, 400, 160), level_line(100, 200, 146, size=0.6)])
    between = np.s_[72:77, 70:74]  # rows from the gloss's core to the line's
    output[maps.CORE][between], output[maps.ALONG_X][between] = 2, 1
    baselines = np.linspace(146, 160, 5) - (2 * np.arange(72, 77) + 1)
    output[maps.TO_BASELINE][between] = baselines[:, None] / maps.UNIT
    assert spans_at(output, 160) == pytest.approx(np.array([(20, 400)]), abs=3)
    assert spans_at(output, 146) == pytest.approx(np.array([(100, 200)]), abs=3)


@pytest.mark.parametrize("seed", range(12))
def test_any_maps_decode_to_finite_lines(seed):
    random = np.random.default_rng(seed)
    clouds = [random.standard_normal(random.integers(2, 40, 2), np.float32) for _ in range(13)]
    output = np.array([cv2.resize(cloud, (160, 120)) for cloud in clouds])
    output[maps.CORE] *= 3
    lines = decode(output, ["word", "paragraph"])
    assert lines and all(np.isfinite(n.polygon).all() and 0 <= n.score <= 1 for n in lines)
