"""What a style's file in `configs/synth/` may set. The files say what each key means."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def _rising[Span: (tuple[int, int], tuple[float, float])](span: Span) -> Span:
    if span[0] > span[1]:
        raise ValueError("the smaller number comes first")
    return span


_RISING = AfterValidator(_rising)
Chance = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10_000)]
Side = Annotated[int, Field(ge=32, le=8000)]
PageSide = Annotated[int, Field(ge=400, le=8000)]
Few = Annotated[int, Field(ge=1, le=100)]
Size = Annotated[float, Field(ge=4, le=400)]
Shade = Annotated[int, Field(ge=0, le=255)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class PageSettings(_Settings):
    height: Annotated[tuple[PageSide, PageSide], _RISING]
    x_height: Annotated[tuple[Size, Size], _RISING]
    handwritten: Chance
    spread: Chance
    columns: Chance
    marginalia: Chance
    glosses: Chance
    figures: Chance
    tables: Chance
    rotation: float = Field(ge=0, le=45)
    curved: Chance
    damage: float = Field(ge=0, le=2)


class StringSettings(_Settings):
    width: Side
    height: Side
    strings: Annotated[tuple[Few, Few], _RISING]
    length: Annotated[tuple[Few, Few], _RISING]
    alphabet: str = Field(pattern=r"^\S+$")
    size: Annotated[tuple[Size, Size], _RISING]
    colour: Annotated[tuple[Shade, Shade], _RISING]
    rotation: float = Field(ge=0, le=180)
    tries: int = Field(ge=1, le=10_000)
    questions: Count
    absent_characters: Count
    absent_strings: Count
    near_misses: Count
    answer_tokens: int | None = Field(ge=10)
