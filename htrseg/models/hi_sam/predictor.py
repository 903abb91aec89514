"""Runs the network on a page, between NumPy arrays."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from htrseg.imaging import Colour
from htrseg.models.hi_sam.decoders import LINE, PARAGRAPH
from htrseg.models.hi_sam.encoder import SIDE
from htrseg.models.hi_sam.network import Prompted
from htrseg.models.torch_bridge import Placed
from htrseg.page import Points

type Logits = NDArray[np.float32]


@dataclass(frozen=True)
class Answer:
    """What one prompt gave. Each mask is a square over the canvas, padding included."""

    score: float
    line: Logits
    paragraph: NDArray[np.bool_]
    words: Logits | None


def on_canvas(image: Colour) -> Colour:
    """With its long side scaled to the network's."""
    scale = SIDE / max(image.shape[:2])
    height, width = (max(1, int(length * scale + 0.5)) for length in image.shape[:2])
    return np.array(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))


class Predictor:
    def __init__(self, placed: Placed[Prompted]) -> None:
        self._placed, self._device = placed, placed.device

    def look(self, image: Colour) -> tuple[Tensor, Logits]:
        """The embedding, and the ink of the page as it lies on the canvas, without the padding."""
        canvas = on_canvas(image)
        with self._placed.running() as network:
            embedding = network.embed(torch.from_numpy(canvas).to(self._device))
            ink = network.strokes(embedding)["ink"][0, : canvas.shape[0], : canvas.shape[1]]
        return embedding, ink.float().cpu().numpy()

    def ask(self, embedding: Tensor, point: Points, words: bool) -> Answer:
        """One at a time: a CPU gains nothing from more, and each answer guides the next prompt."""
        with self._placed.running() as network:
            points = torch.tensor(point[None], dtype=torch.float32, device=self._device)
            found = network.hierarchy(embedding, points, words)
        arrays = {name: value[0].float().cpu().numpy() for name, value in found.items()}
        masks, score = arrays["masks"], float(arrays["scores"][LINE])
        return Answer(score, masks[LINE].copy(), masks[PARAGRAPH] > 0, arrays.get("words"))
