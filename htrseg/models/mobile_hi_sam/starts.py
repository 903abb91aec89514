"""The first weights of the prompt encoder and the decoders."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from htrseg.models.hi_sam.decoders import SAM_WIDTHS, Decoder
from htrseg.models.mobile_hi_sam.network import MobileHiSam
from htrseg.models.mobile_sam.base import Base

_ATTENTION_GAIN = 2.5


def start_as_sam(network: MobileHiSam, base: Base) -> None:
    """Each decoder takes what fits it of SAM's own, which MobileSAM's file holds."""
    sams = Decoder(efficient=False)
    base.fill(sams, "mask_decoder.")
    base.fill(network.prompt_encoder, "prompt_encoder.")
    state = sams.state_dict()
    network.mask_decoder.load_state_dict(state, strict=False)
    fitting = ["transformer.", "iou_token."]
    if network.widths == SAM_WIDTHS:
        fitting += ["output_upscaling.", "output_hypernetworks_mlps.0."]
    head: Any
    for head in network.hi_decoder.values():
        taken = {name: value for name, value in state.items() if name.startswith(tuple(fitting))}
        tokens = sams.mask_tokens.weight[: head.mask_tokens.num_embeddings]
        head.load_state_dict(head.state_dict() | taken | {"mask_tokens.weight": tokens})


@torch.no_grad()
def start_afresh(network: MobileHiSam, frequencies: Sequence[float]) -> None:
    """So that a point and the cells near it attend to each other from the first step."""
    codes = network.prompt_encoder.pe_layer.positional_encoding_gaussian_matrix
    codes *= codes.new_tensor(frequencies)[:, None]
    for module in network.prompt_encoder.modules():
        if isinstance(module, nn.Embedding):
            module.weight.zero_()
    attention: Any
    for name, attention in network.hi_decoder.named_modules():
        if name.endswith(("token_to_image", "image_to_token")):
            attention.k_proj.weight.copy_(attention.q_proj.weight.mul_(_ATTENTION_GAIN))
