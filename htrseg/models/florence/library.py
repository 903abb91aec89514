"""Imports `transformers`, which is an extra, so that it sends no telemetry."""

import os

from htrseg.errors import InputError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # It is read when the hub's client is imported.
try:
    import huggingface_hub
    import tokenizers
    import transformers
except ModuleNotFoundError as error:
    raise InputError("the generative grounder needs an extra: pip install 'htrseg[hf]'") from error

__all__ = ["huggingface_hub", "tokenizers", "transformers"]
