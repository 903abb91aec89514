"""Teaches each frame the extent of the character that CTC puts there."""

import itertools
import unicodedata

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from htrseg.characters import characters_of
from htrseg.crops import Band
from htrseg.direction import ink_order, runs_leftwards, without_controls
from htrseg.metrics.matching import outlined
from htrseg.models.ctc import BLANK
from htrseg.models.slots import END, START
from htrseg.models.text.decoding import EXTENT_UNIT
from htrseg.page import Line
from htrseg.ribbon import Ribbon


def true_extents(
    line: Line, text: str, band: Band, ribbon: Ribbon, scale: float
) -> NDArray[np.float64] | None:
    """(len(text), 4), NaN for spaces and accents; None unless the line's glyphs spell its text.

    `text` is in the order of the ink, and the glyphs are in logical order.
    """
    glyphs = outlined([glyph for word in line.words for glyph in word.glyphs])
    if not glyphs:
        return None
    spelt = [unicodedata.normalize("NFD", without_controls(g.text).strip()) for g in glyphs]
    characters = characters_of(unicodedata.normalize("NFD", line.text))
    written = [without_controls(character).strip() for character in characters]
    if "".join(spelt) != "".join(written):
        return None
    logical = []
    boxes = ribbon.extents([glyph.polygon * scale - band.origin for glyph in glyphs])
    for letters, box in zip(map(characters_of, spelt), boxes, strict=True):
        borders = np.linspace(box[START], box[END], len(letters) + 1)  # a ligature has several
        spans = list(itertools.pairwise(borders))[:: -1 if runs_leftwards("".join(letters)) else 1]
        for letter, span in zip(letters, spans, strict=True):
            logical += [[*span, *box[2:]]] + [[np.nan] * 4] * (len(letter) - 1)
    starts = [0, *itertools.accumulate(map(len, written))]
    rows = [row for n, _ in ink_order(characters) for row in logical[starts[n] : starts[n + 1]]]
    extents = np.full((len(text), 4), np.nan)
    extents[[code != " " for code in text]] = rows
    return extents


def extent_loss(reach: Tensor, scores: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """From the network's extents (B, T, 4) and its log probabilities (B, T, classes)."""
    lengths = batch["lengths"]
    labels, wanted = (
        torch.nn.utils.rnn.pad_sequence(list(batch[key].split(lengths.tolist())), True, fill)
        for key, fill in (("labels", BLANK), ("extents", torch.nan))
    )
    known = ~wanted[..., 0].isnan()
    shares = _occupancy(scores.detach(), labels, lengths) * known[:, None]
    weight = shares.sum(2, keepdim=True)
    target = shares @ wanted.nan_to_num() / weight.clamp(min=1e-6)
    frames = torch.arange(reach.shape[1], device=reach.device)[:, None] + 0.5
    target[..., :2] -= frames * batch["images"].shape[2] / reach.shape[1]
    return (weight * (reach - target / EXTENT_UNIT).abs()).sum() / (weight.sum() + 50)


def _occupancy(scores: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
    """(B, T, L): how likely each frame is to stand for each of a line's labels (B, L).

    With a class for each place in the text, that is what CTC's gradient subtracts.
    """
    count, frames, _ = scores.shape
    classes = functional.pad(labels, (1, 0), value=BLANK)[:, None].expand(-1, frames, -1)
    logits = scores.gather(2, classes).requires_grad_()
    places = torch.arange(1, labels.shape[1] + 1, device=labels.device).expand(count, -1)
    loss = functional.ctc_loss(
        logits.log_softmax(2).transpose(0, 1),
        places,
        torch.full((count,), frames),
        lengths,
        reduction="none",
        zero_infinity=True,
    )
    (gradient,) = torch.autograd.grad(loss.sum(), logits)
    occupancy = (logits.softmax(2) - gradient) * (loss > 0)[:, None, None]
    return occupancy[..., 1:].detach().clamp(min=0)
