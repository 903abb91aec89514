"""Charts as PNG files. They use no window and none of pyplot's shared state."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray


def draw_curves(records: Sequence[Mapping[str, Any]], titles: Mapping[str, str]) -> bytes:
    """A panel over the epochs for each key of the records."""
    figure = Figure((4 * len(titles), 3.2), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, len(titles)), titles.items(), strict=True):
        points = np.array([(r["epoch"], r[key]) for r in records if key in r]).reshape(-1, 2)
        axes.plot(*points.T, marker="." if len(points) < 50 else "")
        axes.set(title=title, xlabel="Epoch")
        axes.grid(alpha=0.3)
    return _png(figure)


def draw_heat_map(
    values: NDArray[np.float64],
    scores: Sequence[float],
    nmss: Sequence[float],
    chosen: tuple[int, int],
    title: str,
    higher_is_better: bool,
) -> bytes:
    """`values` has a row for each score threshold. Better cells are brighter."""
    figure = Figure((9, 7), layout="constrained")
    axes = figure.subplots()
    colours = "viridis" if higher_is_better else "viridis_r"
    figure.colorbar(axes.imshow(values, colours, origin="lower", aspect="auto"), label=title)
    axes.set_xticks(range(len(nmss)), [f"{value:.3g}" for value in nmss])
    axes.set_yticks(range(len(scores)), [f"{value:.3g}" for value in scores])
    axes.add_patch(Rectangle((chosen[1] - 0.5, chosen[0] - 0.5), 1, 1, fill=False, ec="red", lw=2))
    axes.set(
        xlabel="NMS threshold", ylabel="Score threshold", title=f"{title} {values[chosen]:.4f}"
    )
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()
