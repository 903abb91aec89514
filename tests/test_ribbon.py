import numpy as np
import pytest

from htrseg.models.lines.overlaps import Overlaps
from htrseg.page import Line
from htrseg.ribbon import ribbons, smooth, straighten


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def turned(points, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[c, s], [-s, c]]) + 500


@pytest.mark.parametrize("degrees", [0, 17, 90, 180, -90])
def test_a_box_has_its_own_measures_at_any_angle(degrees):
    baseline = np.array([[20.0, 30], [150, 30]])  # shorter than the outline
    line = Line(polygon=turned(box(0, 0, 200, 40), degrees), baseline=turned(baseline, degrees))
    (ribbon,) = ribbons([line])
    assert (ribbon.length, ribbon.height, ribbon.middle) == pytest.approx((200, 40, 10))
    assert ribbon.points[[0, -1]] == pytest.approx(turned(np.array([[0, 30], [200, 30]]), degrees))
    extents, outline = np.array([[50.0, 80, -10, 30]]), turned(box(50, 0, 80, 40), degrees)
    assert ribbon.boxes(extents)[0] == pytest.approx(outline)
    assert ribbon.extents([outline]) == pytest.approx(extents)


def test_lines_with_half_their_geometry_get_a_ribbon_and_those_with_none_do_not():
    outline = Line(polygon=box(0, 0, 300, 30))
    upright = Line(polygon=box(0, 0, 30, 300))
    bare = [Line(baseline=np.array([[0.0, y], [300, y]])) for y in (100, 150, 200)]
    flat = Line(polygon=box(0, 5, 300, 5))
    found = ribbons([outline, upright, bare[0], flat, Line()])
    assert [ribbon and round(ribbon.height) for ribbon in found] == [30, 30, 30, None, None]
    assert found[0].along[0] == pytest.approx([1, 0])
    assert found[1].along[0] == pytest.approx([0, -1])
    assert [ribbon.height for ribbon in ribbons(bare)] == pytest.approx([50] * 3)


def test_any_scribble_gives_a_finite_ribbon_or_none():
    random = np.random.default_rng(0)
    for _ in range(500):
        polygon, baseline = (random.integers(0, 12, (random.integers(7), 2)) for _ in range(2))
        (ribbon,) = ribbons([Line(polygon=polygon * 5.0, baseline=baseline * 5.0)])
        if ribbon:
            assert ribbon.length > 0 and ribbon.height >= 1
            assert np.isfinite(ribbon.grid(np.linspace(-5, 70, 9), np.array([9.0, -9]))).all()


@pytest.mark.parametrize("scale", [1, 3])
def test_straightening_a_level_band_is_cropping(scale):
    image = np.random.default_rng(0).integers(0, 256, (60, 100), np.uint8)
    grid = np.stack(np.meshgrid(np.arange(10, 91, 8), np.arange(5, 46, 8)), axis=2) * scale
    large = image.repeat(scale, 0).repeat(scale, 1)
    assert np.array_equal(straighten(large, grid.astype(float)), image[5:45, 10:90])


def test_a_curved_line_comes_out_straight():
    x = np.arange(0, 601, 10.0)
    curve = np.stack([x, 100 + 25 * np.sin(x / 100)], axis=1)
    rows, columns = np.mgrid[:200, :600] + 0.5
    image = (np.abs(rows - 100 - 25 * np.sin(columns / 100)) < 2).astype(np.uint8) * 255
    polygon = np.vstack([curve - (0, 20), curve[::-1] + np.array([0, 20])])
    (ribbon,) = ribbons([Line(polygon=polygon, baseline=curve)])
    strip = straighten(image, ribbon.grid(np.arange(8.0, 600, 8), np.arange(20.0, -21, -8)))
    assert np.abs(np.arange(0.5, 40) @ strip / strip.sum(0) - 20).max() < 1


def test_smoothing_spreads_a_spike_as_a_gaussian():
    assert smooth(np.eye(9)[4], 1)[2:7] == pytest.approx(
        [0.054, 0.244, 0.403, 0.244, 0.054], abs=1e-3
    )


def test_only_kept_lines_cover_others():
    overlaps = Overlaps([box(x, 0, x + 100, 10) for x in (0, 30, 60)])
    assert [overlaps.covered(most) for most in (0.8, 0.5, 0.3, 0.8)] == [set(), {1}, {1, 2}, set()]
