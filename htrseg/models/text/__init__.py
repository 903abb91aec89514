"""The default recognizer: a convolutional CTC network over straightened lines."""

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import open_engine
from htrseg.models.interfaces import Use
from htrseg.models.text.recognizer import TextRecognizer


def load_recognizer(model: ModelFile, use: Use) -> TextRecognizer:
    engine = open_engine(model, f"{__name__}.network", use)
    return TextRecognizer(engine, model.settings, model.language if use.language_model else None)
