"""MobileSAM's encoder under a multi-scale decoder (Daga et al.), which gives a map a level."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.interfaces import Use
from htrseg.models.lines import RANGES
from htrseg.models.mobile_sam.network import MultiScale
from htrseg.models.mobile_sam.segmenter import MapSegmenter, mapper
from htrseg.models.torch_bridge import load_tensors, placed

__all__ = ["RANGES", "load_segmenter"]


def load_segmenter(model: ModelFile, use: Use) -> MapSegmenter:
    network = MultiScale(model.settings)
    load_tensors(network, model.tensors)
    return MapSegmenter(mapper(placed(network, use)), model.settings)
