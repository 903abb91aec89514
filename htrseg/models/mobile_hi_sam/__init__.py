"""Mobile-Hi-SAM (Daga et al.): Hi-SAM's procedure, on MobileSAM's encoder and a head a level."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam import RANGES
from htrseg.models.hi_sam.predictor import Predictor
from htrseg.models.hi_sam.segmenter import HiSamSegmenter
from htrseg.models.interfaces import Use
from htrseg.models.mobile_hi_sam.network import MobileHiSam
from htrseg.models.torch_bridge import load_tensors, placed

__all__ = ["RANGES", "load_segmenter"]


def load_segmenter(model: ModelFile, use: Use) -> HiSamSegmenter:
    network = MobileHiSam(model.settings)
    load_tensors(network, model.tensors)
    return HiSamSegmenter(Predictor(placed(network, use)), model.settings, use.protocol)
