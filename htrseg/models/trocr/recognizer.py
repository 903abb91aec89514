"""Reads lines with TrOCR. It gives no words, as its decoder does not say where it looks."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image

from htrseg.crops import cut_lines
from htrseg.imaging import Scan
from htrseg.models.slots import Reading
from htrseg.models.torch_bridge import Placed
from htrseg.page import Line


class TrocrRecognizer:
    def __init__(self, placed: Placed[Any], pixels: Any, tokenizer: Any) -> None:
        self._placed, self._pixels, self._tokenizer = placed, pixels, tokenizer

    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        """One at a time: in a batch, rounding would let a line's neighbours change its text."""
        with self._placed.running():
            crops = colour_crops(scan, lines)
            return [None if crop is None else self._read(crop) for crop in crops]

    def _read(self, crop: Image.Image) -> Reading:
        network = self._placed.network
        image = self._pixels(crop, return_tensors="pt").pixel_values.to(self._placed.device)
        written = network.generate(image)
        tokens = written.sequences[0, 1:].tolist()
        raw = self._tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        text = unicodedata.normalize("NFC", " ".join(raw.split()))
        if not text or tokens[-1] not in np.ravel(network.generation_config.eos_token_id):
            return Reading(text, 0.0, [])  # One that never ends is sure of each repetition.
        chances = torch.cat(written.logits).float().softmax(dim=1).amax(dim=1).cpu().numpy()
        spelt = ~np.isin(tokens, self._tokenizer.all_special_ids)
        return Reading(text, float(chances[spelt].mean()), [])


def colour_crops(scan: Scan, lines: Sequence[Line]) -> list[Image.Image | None]:
    channels = [cut_lines(channel, lines, "straightened") for channel in cv2.split(scan.colour)]
    return [
        None if cuts[0] is None else Image.fromarray(cv2.merge(cuts))
        for cuts in zip(*channels, strict=True)
    ]
