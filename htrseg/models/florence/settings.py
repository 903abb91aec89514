"""What a model file holds beside the weights."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from htrseg.models.florence.library import huggingface_hub, transformers
from htrseg.models.learning import Section

_CONFIGS = {"vision": "Florence2VisionConfig", "text": "BartConfig"}


class Picture(Section):
    """The whole page is stretched to this size, as a location is a share of its sides."""

    width: PositiveInt
    height: PositiveInt
    mean: list[float] = Field([0.485, 0.456, 0.406], min_length=3, max_length=3)
    std: list[PositiveFloat] = Field([0.229, 0.224, 0.225], min_length=3, max_length=3)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height


class Shape(Section):
    picture: Picture
    vision: dict[str, Any]
    text: dict[str, Any]
    tied: bool = True
    """The output layer is the tokens' embedding."""

    def config(self) -> Any:
        return transformers.Florence2Config(
            vision_config=transformers.Florence2VisionConfig(**self.vision),
            text_config=transformers.BartConfig(**self.text),
            tie_word_embeddings=self.tied,
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for part, values in (("vision", self.vision), ("text", self.text)):
            if others := values.keys() - own_values(part, values).keys():
                raise ValueError(f"{part}.{min(others)} is no key of {_CONFIGS[part]}")
        try:
            config = self.config()
        except huggingface_hub.errors.StrictDataclassError as error:
            raise ValueError(" ".join(str(error).split())) from error
        if config.vision_config.projection_dim != config.text_config.d_model:
            raise ValueError("vision.projection_dim must equal text.d_model")
        return self


class Settings(Section):
    answer_tokens: int = Field(ge=3)
    beams: PositiveInt
    shape: Shape | None
    """None in a recipe that takes it from the base."""
    alphabet: str = ""
    """The tokenizer, as the text of a `tokenizer.json`."""


def own_values(part: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys that every config has, which hold paths and can name code to download."""
    keys = getattr(transformers, _CONFIGS[part]).__annotations__
    return {key: value for key, value in values.items() if key in keys}
