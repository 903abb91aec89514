"""The `transformers` model, with the image encoded apart from the questions about it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.imaging import Colour
from htrseg.models.engine import check_tensors
from htrseg.models.florence.library import transformers
from htrseg.models.florence.settings import Settings, Shape
from htrseg.models.florence.vocabulary import PADDING
from htrseg.models.torch_bridge import own_state


class Florence(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._picture = shape.picture
        config = shape.config()
        self.florence: Any = transformers.Florence2ForConditionalGeneration(config)
        self._text = text = config.text_config
        # BART's own would force an end where the tokens run out, and so hide the cut.
        self.florence.generation_config = transformers.GenerationConfig(
            decoder_start_token_id=text.decoder_start_token_id,
            eos_token_id=text.eos_token_id,
            pad_token_id=text.pad_token_id,
        )
        stored = dict(self.named_parameters()) | dict(self.named_buffers())
        self.borrowed = self.state_dict().keys() - stored.keys()  # the embedding's other names

    def see(self, images: Tensor) -> Tensor:
        """From bytes (N, H, W, 3) to the images' tokens (N, T, D)."""
        pixels = images / 255
        mean, std = map(pixels.new_tensor, (self._picture.mean, self._picture.std))
        pixels = ((pixels - mean) / std).permute(0, 3, 1, 2)
        return self.florence.get_image_features(pixels).pooler_output

    def forward(self, images: Tensor, about: Tensor, questions: Tensor, answers: Tensor) -> Tensor:
        """Logits (B, A, V) of the answers (B, A), each token given those before it.

        `about` (B,) says which image each question (B, Q) is about.
        """
        before = self._filled(answers).roll(1, dims=1)
        before[:, 0] = self._text.decoder_start_token_id
        prompts = self._prompts(self.see(images)[about], questions)
        return self.florence(**prompts, decoder_input_ids=before, use_cache=False).logits

    def write(self, seen: Tensor, questions: Tensor, most_tokens: int, beams: int) -> Tensor:
        """The answers (B, A) to questions (B, Q) about one image's tokens (1, T, D)."""
        prompts = self._prompts(seen.expand(len(questions), -1, -1), questions)
        written = self.florence.generate(
            encoder_outputs=self.florence.get_encoder()(**prompts),
            attention_mask=prompts["attention_mask"],
            max_new_tokens=most_tokens,
            num_beams=beams,
        )
        return written[:, 1:]

    def _prompts(self, seen: Tensor, questions: Tensor) -> dict[str, Tensor]:
        words = self.florence.get_input_embeddings()(self._filled(questions))
        heeded = nn.functional.pad(questions != PADDING, (seen.shape[1], 0), value=True)
        return {
            "inputs_embeds": torch.cat([seen.to(words.dtype), words], dim=1),
            "attention_mask": heeded.long(),
        }

    def _filled(self, tokens: Tensor) -> Tensor:
        return tokens.masked_fill(tokens == PADDING, self._text.pad_token_id)


def network_of(settings: Settings, tensors: Mapping[str, NDArray[Any]]) -> Florence:
    """It takes the arrays themselves, and spends no time on random weights."""
    assert settings.shape
    with torch.device("meta"):
        network = Florence(settings.shape)
    check_tensors({name: value.shape for name, value in own_state(network).items()}, tensors)
    state = {name: torch.from_numpy(tensor) for name, tensor in tensors.items()}
    network.load_state_dict(state, strict=False, assign=True)
    network.florence.tie_weights()
    return network


def question_tokens(settings: Settings) -> int:
    """The places that the image leaves for a question. An answer has all the places."""
    assert settings.shape
    config, picture = settings.shape.config(), settings.shape.picture
    stride = math.prod(config.vision_config.patch_stride)
    cells = math.ceil(picture.width / stride) * math.ceil(picture.height / stride)
    places = config.text_config.max_position_embeddings
    if (needed := max(settings.answer_tokens, cells + 2)) > places:
        raise InputError(f"the model has {places} places for tokens, but needs {needed}")
    return places - cells - 1  # One token is the mean of the cells.


def stretched(image: Colour, size: tuple[int, int]) -> Colour:
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
