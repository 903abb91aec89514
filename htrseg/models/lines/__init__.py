"""The default segmenter: a thin core along each line, and the line's shape as seen from it."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.interfaces import Use
from htrseg.models.lines.segmenter import LineSegmenter


def load_segmenter(model: ModelFile, use: Use) -> LineSegmenter:
    return LineSegmenter(open_engine(model, f"{__name__}.network", use), model.settings)
