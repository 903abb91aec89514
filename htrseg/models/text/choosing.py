"""Decides what stands in each of a line's slots, and how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from htrseg.models.slots import Choice, likeliest
from htrseg.models.text.beam import BeamSearch
from htrseg.models.text.ngrams import Ngrams


@dataclass(frozen=True)
class Chooser:
    search: BeamSearch | None
    weight: float
    doubt_scale: float
    """Errors for each that the network expects, as measured on validation pages."""

    @classmethod
    def of(cls, settings: Mapping[str, Any], tables: Mapping[str, NDArray[Any]]) -> Self:
        weight = settings.get("language_weight", 0)
        search = BeamSearch(Ngrams.of(tables, settings["alphabet"])) if tables and weight else None
        return cls(search, weight, settings.get("doubt_scale", 1))

    def __call__(self, chances: NDArray[np.float32]) -> Choice:
        """From (slots, classes)."""
        if not self.search or not self.weight:
            return likeliest(chances, self.doubt_scale)
        classes, oddness = self.search.choose(chances, self.weight)
        own = chances[np.arange(len(classes)), classes]
        # Where the language model overrules the network, it is right about half of the time.
        sureness = ((1 + own**2) / 2).astype(np.float32)
        return Choice(classes, sureness, self.doubt_scale * oddness * float((1 - own).sum()))
