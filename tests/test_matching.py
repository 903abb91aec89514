import numpy as np
import pytest
from page_files import line
from scipy.optimize import linear_sum_assignment

from htrseg.metrics.matching import line_iou, match_lines


@pytest.mark.parametrize("seed", range(30))
def test_matching_a_crowded_page_is_as_good_as_the_whole_assignment(seed):
    """On a coarse grid, so that there are ties and equal boxes."""
    random = np.random.default_rng(seed)
    truth, predicted = (
        [
            line((x, y, x + w, y + h))
            for x, y, w, h in random.integers(0, [9, 3 + seed, 9, 4], (n, 4))
        ]
        for n in random.integers(1, 80, 2)
    )
    iou, matches = line_iou(truth, predicted), match_lines(truth, predicted)
    assert len({i for i, _, _ in matches}) == len({j for _, j, _ in matches}) == len(matches)
    assert all(iou[i, j] == overlap > 0 for i, j, overlap in matches)
    assert sum(m[2] for m in matches) == pytest.approx(iou[linear_sum_assignment(-iou)].sum())
