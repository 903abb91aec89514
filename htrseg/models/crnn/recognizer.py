"""Reads lines with the CRNN. It gives no words, as it squeezes each line to its canvas."""

from collections.abc import Sequence
from typing import Any

import torch

from htrseg.crops import cut_lines
from htrseg.direction import in_logical_order
from htrseg.imaging import Grey, Scan
from htrseg.models.crnn.canvas import grey_of, on_canvas
from htrseg.models.crnn.network import Crnn
from htrseg.models.ctc import best_path
from htrseg.models.slots import Reading
from htrseg.models.torch_bridge import Placed
from htrseg.page import Line


class CrnnRecognizer:
    def __init__(self, placed: Placed[Crnn], settings: dict[str, Any]) -> None:
        self._placed, self._settings = placed, settings

    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        crops = cut_lines(grey_of(scan), lines, self._settings["crop"])
        return [None if crop is None else self._read(crop) for crop in crops]

    def _read(self, crop: Grey) -> Reading:
        canvas = torch.from_numpy(on_canvas(crop, self._settings["size"])).to(self._placed.device)
        with self._placed.running() as network:
            logits = network(canvas[None])["main"][:, 0].float().cpu().numpy()
        text, _, probabilities = best_path(logits, self._settings["alphabet"])
        confidence = float(probabilities.mean()) if text else 0.0
        return Reading(in_logical_order(text.strip()), confidence, [])
