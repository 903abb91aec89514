"""The default ink model: a small network that sees a page in tiles, at the scan's own size."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.ink.tiles import TiledInk
from htrseg.models.interfaces import Use


def load_binarizer(model: ModelFile, use: Use) -> TiledInk:
    return TiledInk(open_engine(model, f"{__name__}.network", use))
