"""Which lines are covered by better ones, for any threshold, with each overlap measured once."""

from collections.abc import Sequence

import numpy as np

from htrseg.page import Points


class Overlaps:
    def __init__(self, outlines: Sequence[Points]) -> None:
        """The best line first."""
        import shapely

        self._shapes = shapely.make_valid(np.array([shapely.Polygon(o) for o in outlines], object))
        pairs = shapely.STRtree(self._shapes).query(self._shapes)
        pairs = pairs[:, pairs[0] > pairs[1]]
        self._later, self._earlier = later, earlier = pairs[:, np.lexsort(pairs[::-1])]
        boxes = shapely.bounds(self._shapes)
        span = np.minimum(boxes[later, 2:], boxes[earlier, 2:])
        span -= np.maximum(boxes[later, :2], boxes[earlier, :2])
        self._areas = shapely.area(self._shapes)[later]
        # Intersecting polygons is slow, and most neighbours are cleared by their boxes.
        self._common, self._exact = span.prod(1), np.zeros(len(later), bool)

    def covered(self, most: float) -> set[int]:
        """The lines of which a better, kept line covers more than a share."""
        import shapely

        if (due := (self._common > most * self._areas) & ~self._exact).any():
            pair = self._shapes[self._later[due]], self._shapes[self._earlier[due]]
            self._common[due], self._exact[due] = shapely.area(shapely.intersection(*pair)), True
        over = self._common > most * self._areas
        dropped: set[int] = set()
        for line, better in zip(
            self._later[over].tolist(), self._earlier[over].tolist(), strict=True
        ):
            if better not in dropped:
                dropped.add(line)
        return dropped
