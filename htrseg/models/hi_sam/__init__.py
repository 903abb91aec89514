"""Hi-SAM (Ye et al., 2025): SAM with adapters, which finds ink and then its lines."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam.checkpoints import adopt, network_of
from htrseg.models.hi_sam.patches import PatchedInk
from htrseg.models.hi_sam.predictor import Predictor
from htrseg.models.hi_sam.segmenter import HiSamSegmenter
from htrseg.models.interfaces import ThresholdRange, Use
from htrseg.models.torch_bridge import placed

__all__ = ["adopt", "load_binarizer", "load_segmenter"]

RANGES = (
    ThresholdRange("the IoU that the network expects of a line", 0.3, 0.95),
    ThresholdRange("the least score after overlaps have lowered it", 0.3, 0.95),
)


def load_segmenter(model: ModelFile, use: Use) -> HiSamSegmenter:
    predictor = Predictor(placed(network_of(model, use.base, hierarchy=True), use))
    return HiSamSegmenter(predictor, model.settings, use.protocol)


def load_binarizer(model: ModelFile, use: Use) -> PatchedInk:
    return PatchedInk(Predictor(placed(network_of(model, use.base, hierarchy=False), use)))
