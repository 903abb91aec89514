"""The default segmenter: a thin core along each line, and the line's shape as seen from it."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.lines.segmenter import LineSegmenter


def load(model: ModelFile, device: str, threads: int) -> LineSegmenter:
    return LineSegmenter(open_engine(model, f"{__name__}.network", device, threads), model.settings)
