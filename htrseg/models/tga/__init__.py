"""The Text Grouping Adapter (Bi et al., 2024): groups any segmenter's lines into paragraphs."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.interfaces import Use
from htrseg.models.tga.grouper import LineGrouper


def load_grouper(model: ModelFile, use: Use) -> LineGrouper:
    return LineGrouper(open_engine(model, f"{__name__}.network", use), model.settings)
