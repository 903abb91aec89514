"""TrOCR (Li et al., 2021) and its kin: an image encoder and a text decoder, on `transformers`."""

from pathlib import Path

from htrseg.formats.model_file import ModelFile
from htrseg.formats.pretrained import read_config
from htrseg.models.files import need_transformers
from htrseg.models.interfaces import Recognizer, Use


def open_folder(folder: Path) -> ModelFile:
    """The weights stay on disk until a worker loads them."""
    config = read_config(folder)
    parts = {part: config.get(part) for part in ("encoder", "decoder")}
    settings = {part: own.get("model_type") for part, own in parts.items() if isinstance(own, dict)}
    return ModelFile("trocr", settings, {}, {}, path=folder)


def load_recognizer(model: ModelFile, use: Use) -> Recognizer:
    need_transformers()
    from htrseg.models.trocr.loading import load

    assert model.path
    return load(model.path, use)
