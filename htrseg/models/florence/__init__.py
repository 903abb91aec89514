"""Florence-2 (Xiao et al., 2024), which writes out the answers to questions about a page."""

from htrseg.formats.configs import checking
from htrseg.formats.model_file import ModelFile
from htrseg.models.florence.grounder import GenerativeGrounder
from htrseg.models.florence.network import network_of
from htrseg.models.florence.settings import Settings
from htrseg.models.florence.vocabulary import Vocabulary
from htrseg.models.interfaces import Use
from htrseg.models.torch_bridge import placed


def load_grounder(model: ModelFile, use: Use) -> GenerativeGrounder:
    with checking("the model file", "htrseg models FILE"):
        settings = Settings(**model.settings)
    network = placed(network_of(settings, model.tensors), use)
    return GenerativeGrounder(network, Vocabulary(settings.alphabet), settings)
