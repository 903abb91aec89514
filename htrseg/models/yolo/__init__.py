"""YOLO and RT-DETR, through `ultralytics`."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.interfaces import ThresholdRange, Use
from htrseg.models.torch_bridge import placed
from htrseg.models.yolo.checkpoints import network_of, unpickle
from htrseg.models.yolo.segmenter import BoxSegmenter

__all__ = ["load_segmenter", "unpickle"]

RANGES = (
    ThresholdRange("the detector's confidence", 0.05, 0.7),
    ThresholdRange("the IoU of two boxes above which the worse is dropped", 0.15, 0.8),
)


def load_segmenter(model: ModelFile, use: Use) -> BoxSegmenter:
    network = network_of(model).fuse(verbose=False)
    return BoxSegmenter(placed(network, use, may_halve=False), model.settings)  # bf16 blurs boxes
