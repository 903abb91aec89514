import numpy as np
import pytest

from htrseg.imaging import Scan
from htrseg.models.lines import maps
from htrseg.models.lines.segmenter import LineSegmenter
from htrseg.models.registry import load_segmenter


@pytest.mark.parametrize("shape", [(30_000, 20), (20, 30_000), (6000, 150)])
def test_a_book_spine_is_not_blown_up(shape, monkeypatch):
    """Scaling its short side to a usual width would ask the network for gigapixels."""
    segmenter, sizes = load_segmenter(), []
    assert isinstance(segmenter, LineSegmenter)
    channels = len(segmenter._engine(np.zeros((1, 64, 64), np.uint8))[0])

    def finds_nothing(images):
        sizes.append(images.size)
        return np.full((1, channels, *np.floor_divide(images.shape[1:], maps.STRIDE)), -9, "f4")

    monkeypatch.setattr(segmenter, "_engine", finds_nothing)
    assert segmenter.candidates(Scan(np.full(shape, 200, np.uint8))) == []
    assert 0 < max(sizes) < 15_000_000
