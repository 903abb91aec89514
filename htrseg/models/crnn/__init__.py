"""The CRNN of Retsinas et al. (2022), as the line study uses it."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.crnn.checkpoints import adopt
from htrseg.models.crnn.network import build
from htrseg.models.crnn.recognizer import CrnnRecognizer
from htrseg.models.interfaces import Use
from htrseg.models.torch_bridge import load_tensors, placed

__all__ = ["adopt", "load_recognizer"]


def load_recognizer(model: ModelFile, use: Use) -> CrnnRecognizer:
    network = build(model.settings)
    load_tensors(network, model.tensors)
    return CrnnRecognizer(placed(network, use), model.settings)
