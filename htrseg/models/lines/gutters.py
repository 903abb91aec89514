"""Cuts a core that runs on across a gutter, or into a marginal note."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from htrseg.models.lines import maps
from htrseg.models.lines.core import Core, connected_cores, owners_of
from htrseg.page import Points

_NEIGHBOUR_SCORE, _LINE_SCORE, _FIRM_LOGIT = 0.6, 0.7, 2.2
_BEFORE, _AFTER = -0.1, 1.2  # in line heights from the dip, as are the steps
_STEPS = np.r_[-5.5:-0.4:0.08, 0.4:5.5:0.08]
# A logistic fit, on the training pages, to whether the cut gives more true lines.
_PER_START, _PER_STEP, _PER_LOGIT, _NEEDED = 0.35, 5.7, -1.7, 1.3


def cut_at_gutters(cores: Sequence[Core], output: NDArray[np.float32]) -> list[Core]:
    """A weak place is a gutter if the lines around start there, or the writing changes size."""
    owners = owners_of(cores, [core.score > _NEIGHBOUR_SCORE for core in cores], output)
    pending, whole = list(cores)[::-1], []
    while pending:
        core = pending.pop()
        dip = core.weakest() if core.score > _LINE_SCORE else None
        if dip and dip.logit < _FIRM_LOGIT:
            along, up = core.frame * core.height
            before, after = (_crossed(owners, dip.point + x * along, up) for x in (_BEFORE, _AFTER))
            evidence = _PER_START * len(after - before) + _PER_STEP * dip.step
            if evidence + _PER_LOGIT * dip.logit > _NEEDED:
                pending += connected_cores(output, dip.rest)
                continue
        whole.append(core)
    return whole


def _crossed(owners: NDArray[np.int32], point: Points, up: Points) -> set[int]:
    """The cores above and below a point."""
    cells = ((point + _STEPS[:, None] * up) // maps.STRIDE).astype(np.intp)
    x, y = cells.clip(0, np.array(owners.shape[::-1]) - 1).T
    return set(owners[y, x].tolist()) - {-1}
