"""The default recognizer: a convolutional CTC network over straightened lines."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.text.recognizer import TextRecognizer


def load(model: ModelFile, device: str, threads: int) -> TextRecognizer:
    engine = open_engine(model, f"{__name__}.network", device, threads)
    return TextRecognizer(engine, model.settings)
