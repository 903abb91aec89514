"""What stands between paragraphs and is no writing: staves, rows of flowers and woodcuts."""

import numpy as np

from htrseg.geometry import box_outline
from htrseg.page import Points
from htrseg.synth.chance import Random, pick


def figure(width: float, unit: float, random: Random) -> list[Points]:
    """Strokes that begin at the origin and go right and down. `unit` is the text's x-height."""
    return pick((_stave, _flowers, _flowers, _woodcut), random)(width, unit, random)


def _stave(width: float, unit: float, random: Random) -> list[Points]:
    step, count = unit * random.uniform(0.6, 1.4), int(random.integers(4, 6))
    strokes = [np.linspace((0, n * step), (width, n * step), 24) for n in range(count)]
    turn = np.linspace(0, 2 * np.pi, pick((5, 5, 12), random))
    head = np.column_stack([np.sin(turn), np.cos(turn)]) * step / 2
    rings, x = pick(((1,), (1, 0.8), (1, 0.7, 0.4, 0.1)), random), 0.0
    while (x := x + step * random.uniform(1.4, 4)) < width - step:
        note = np.array([x, step * random.integers(2 * count - 1) / 2])
        strokes += [note + head * size for size in rings]
        if random.random() < 0.6:
            strokes.append(
                note + np.outer([0.5, 2.2], [0, step]) * (1 if note[1] < 2 * step else -1)
            )
    return strokes


def _flowers(width: float, unit: float, random: Random) -> list[Points]:
    """One mirrored sort, set again and again."""
    size = unit * random.uniform(1.2, 4)
    halves = [_curl(random) * size for _ in range(random.integers(2, 6))]
    sort = [half * (side, 1) + size / 2 for half in halves for side in (1, -1)]
    most = max(1, int(width / size))
    count = min(most, pick((1, 2, 3, most, most), random))
    return [
        s + np.array([width / 2 + (n - count / 2) * size, 0]) for n in range(count) for s in sort
    ]


def _woodcut(width: float, unit: float, random: Random) -> list[Points]:
    size = np.array([width * random.uniform(0.3, 1), unit * random.uniform(4, 12)])
    places = random.uniform(unit, size - unit, (int(size.prod() / unit**2 / 2), 2))
    strokes = [(_curl(random) * unit * random.uniform(1, 5) + p).clip(0, size) for p in places]
    return [*strokes, box_outline(0, 0, *size)[[0, 1, 2, 3, 0]]]


def _curl(random: Random) -> Points:
    """Within a unit square around the origin."""
    first, last = random.normal(0, 0.6, 2)  # how sharply it turns
    heading = random.uniform(0, 7) + np.cumsum(np.linspace(first, last, 14))
    path = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0) / 20
    return (path + random.uniform(-0.2, 0.2, 2)).clip(-0.5, 0.5)
