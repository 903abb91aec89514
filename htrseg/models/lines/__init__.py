"""The default segmenter: a thin core along each line, and the line's shape as seen from it."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.interfaces import ThresholdRange, Use
from htrseg.models.lines.segmenter import LineSegmenter

RANGES = (
    ThresholdRange("how sure the network is of a line", 0.3, 0.95),
    ThresholdRange("the share of a line that a better line may cover", 0.3, 0.95),
)


def load_segmenter(model: ModelFile, use: Use) -> LineSegmenter:
    return LineSegmenter(open_engine(model, f"{__name__}.network", use), model.settings, use.words)
