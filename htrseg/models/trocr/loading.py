"""Builds the recognizer from a folder, without the network and without running code from it."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.models.trocr.modeling_trocr import TrOCRSinusoidalPositionalEmbedding
from transformers.utils import logging

from htrseg.errors import InputError
from htrseg.models.interfaces import Use
from htrseg.models.torch_bridge import placed
from htrseg.models.trocr.recognizer import TrocrRecognizer

_OFFLINE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_MOST_TOKENS = 256
_UNUSED = "encoder.pooler."


def load(folder: Path, use: Use) -> TrocrRecognizer:
    try:
        with _quiet():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_OFFLINE)
            pixels = transformers.AutoImageProcessor.from_pretrained(folder, **_OFFLINE)
            network = _network(folder)
    except pickle.UnpicklingError as error:
        raise InputError(
            "its weights are damaged, or hold more than tensors and so could run code"
        ) from error
    except Exception as error:  # the libraries' errors have no common class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"it cannot be loaded: {cause}") from error
    network.generation_config = _greedy(network, tokenizer)
    return TrocrRecognizer(placed(network, use), pixels, tokenizer)


def _network(folder: Path) -> Any:
    kind: Any = transformers.VisionEncoderDecoderModel
    network, report = kind.from_pretrained(
        folder,
        dtype=torch.float32,
        weights_only=True,
        ignore_mismatched_sizes=True,  # so that they are named here, and not in its log
        output_loading_info=True,
        **_OFFLINE,
    )
    if missing := [name for name in report["missing_keys"] if not name.startswith(_UNUSED)]:
        raise InputError(f"the tensor {min(missing)} is missing")  # It would be left random.
    if mismatched := report["mismatched_keys"]:
        name, found, expected = min(mismatched)
        raise InputError(f"the tensor {name} is {tuple(found)}, not {tuple(expected)}")
    for part in network.modules():  # Loading leaves these tables without values.
        if isinstance(part, TrOCRSinusoidalPositionalEmbedding):
            part.weights = part.get_embedding(
                len(part.weights), part.embedding_dim, part.padding_idx
            )
    return network


def _greedy(network: Any, tokenizer: Any) -> Any:
    """Published settings cut lines off at 20 tokens, forbid repeats, or switch the cache off."""
    # The model's own config comes first: fine-tuning follows that, and leaves the others stale.
    sources = network.config, network.generation_config, network.config.decoder, tokenizer
    tokens = {}
    for name in ("decoder_start_token_id", "eos_token_id"):
        given = (getattr(source, name, None) for source in sources)
        tokens[name] = next((token for token in given if token is not None), None)
        if tokens[name] is None:
            raise InputError(f"its config.json has no {name}")
    positions = getattr(network.config.decoder, "max_position_embeddings", _MOST_TOKENS)
    return transformers.GenerationConfig(
        **tokens,
        pad_token_id=tokenizer.pad_token_id,
        max_length=min(positions - 2, _MOST_TOKENS),  # RoBERTa's positions start at 2.
        use_cache=True,
        output_logits=True,
        return_dict_in_generate=True,
    )


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
